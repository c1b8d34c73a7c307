// Start Vitest 5 or later with the gate's reporter added to those of the project.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import channel from "./channel.cjs";
import Reporter from "./vitest_reporter.mjs";

function addReporter(vitest) {
  const { report } = vitest;
  vitest.report = function (event) {
    if (event === "onInit") this.reporters.unshift(new Reporter());
    return report.apply(this, arguments);
  };
}

const program = channel.getRealPath(process.argv[1]);
// The `Vitest` class is not exported, but its constructor passes each instance to `setVitest`.
const { PluginHarness } = await import(pathToFileURL(createRequire(program).resolve("vitest/node")));
const { setVitest } = PluginHarness.prototype;
PluginHarness.prototype.setVitest = function (vitest) {
  if (vitest) addReporter(vitest);
  return setVitest.apply(this, arguments);
};
await import(pathToFileURL(program));
