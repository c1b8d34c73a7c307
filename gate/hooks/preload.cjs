// Runs at the start of every Node process of a command, and loads the hook for its program.
"use strict";

if (process.env.SCOREGATE_TRACE) require("./javascript/tracer.cjs");

if (process.env.SCOREGATE_HOOK_CONFIG && require("worker_threads").isMainThread) {
  const channel = require("./channel.cjs");
  const program = channel.getRealPath(process.argv[1] || "");
  if (!channel.runsTests) {
    require("./linters.cjs").install(program);
  } else if (/\/vitest\/vitest\.mjs$/.test(program)) {
    require("./vitest.cjs").install(program);
  } else if (/\/mocha\/bin\/_?mocha(\.js)?$/.test(program)) {
    process.argv.splice(2, 0, `--require=${require.resolve("./mocha.cjs")}`);
  } else if (/\/node_modules\/(ava|uvu|jasmine|playwright|@playwright\/test)\//.test(program)) {
    // These have no hook, and a runner that their tests start is not the project's.
    channel.removeInstrumentation();
  } else {
    require("./jest.cjs").install(program);
    require("./node_test.cjs").install(program);
  }
}
