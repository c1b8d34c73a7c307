// Edit the arguments of `turbo run`, so that one failed task does not cancel the others.
// Every Node process of a command preloads it.
"use strict";
const { existsSync, readFileSync, realpathSync } = require("fs");
const path = require("path");

// These would override, or conflict with, the variables that the gate sets.
const REMOVED_FLAG = /^--(no-cache|remote-only|remote-cache-read-only|continue)(=|$)|^--(cache|env-mode)=/;
const REMOVED_OPTION = /^--(cache|env-mode)$/;

function install(program) {
  const end = process.argv.includes("--") ? process.argv.indexOf("--") : process.argv.length;
  const args = process.argv.slice(2, end);
  if (args[0] !== "run" && !isTask(args[0])) return;
  const kept = args.filter(
    (arg, index) => !REMOVED_FLAG.test(arg) && !REMOVED_OPTION.test(arg) && !REMOVED_OPTION.test(args[index - 1]),
  );
  const [major, minor] = require(path.join(program, "../../package.json")).version.split(".").map(Number);
  const ownOption = args.find((arg) => arg === "--continue" || arg === "--continue=always");
  // Before version 2.4, `--continue` also starts the tasks that depend on a failed one.
  const option = ownOption ?? (major * 100 + minor >= 204 && "--continue=dependencies-successful");
  if (option) {
    kept.push(option);
    require("./channel.cjs").writeMarker("continues-after-failure");
  }
  process.argv.splice(2, args.length, ...kept);
}

function isTask(name) {
  return ["turbo.json", "turbo.jsonc"].filter(existsSync).some((file) => readFileSync(file, "utf8").includes(`"${name}":`));
}

if (process.env.SCOREGATE_HOOK_CONFIG && /\/(\.bin|turbo\/bin)\/turbo$/.test(process.argv[1])) {
  install(realpathSync(process.argv[1]));
}
