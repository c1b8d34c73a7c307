// Hands a test runner's invocation to the gate, which starts it again for each mutant.
// The protocol is described in gate/execution/evidence/trials.py.
"use strict";
const path = require("path");
const { config, getRealPath, invocation } = require("../channel.cjs");

const CLIENT = `require("net").connect(process.env.SOCKET).resume().write(require("fs").readFileSync(0))`;

// If the gate asks for the invocation, wait until it has run all trials, and exit.
function offerInvocation(editArguments = (argv) => argv) {
  if (!config.trialSocket) return;
  const environment = {
    ...invocation.environment,
    NODE_COMPILE_CACHE: path.join(path.dirname(config.trialSocket), "compile-cache"),
    NODE_V8_COVERAGE: undefined,
    TS_NODE_LOG_ERROR: "true", // A mutant need not type-check.
  };
  // The runners' hooks are synchronous, so a child process does the waiting.
  require("child_process").spawnSync(process.execPath, ["-e", CLIENT], {
    input: JSON.stringify(["javascript", editArguments(invocation.argv), invocation.cwd, environment, false]) + "\n",
    env: { SOCKET: config.trialSocket },
  });
  process.exit(0);
}

function isTestSelected(file, name) {
  const names = config.runsMutants && config.selection[getRealPath(file)];
  return !names?.length || names.includes(name);
}

// Return a regex for the full names of a trial's tests, or undefined if it runs a whole file.
function createNamePattern() {
  const nameLists = Object.values(config.selection);
  if (nameLists.some((names) => !names.length)) return undefined;
  const toPattern = (name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("::", "(?: | > |::)");
  return `(?:^| )(?:${nameLists.flat().map(toPattern).join("|")})$`;
}

// In a trial, return the error's type, summary and stack, which `is_assertion_failure` examines.
function describeFailure(error, isMatcherFailure = false) {
  if (!config.runsMutants) return undefined;
  const frames = String(error?.stack).match(/^ +at .*/gm) ?? [];
  const summary = String(error?.message).split("\n")[0].slice(0, 200);
  return [`${isMatcherFailure ? "AssertionError" : error?.name}: ${summary}`, ...frames].join("\n");
}

module.exports = { offerInvocation, isTestSelected, createNamePattern, describeFailure };
