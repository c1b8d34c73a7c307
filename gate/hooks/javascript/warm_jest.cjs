// Repeats trials in one Jest process. Each test file has a new context and module registry.
"use strict";
const { receiveTrials } = require("./warm_runner.cjs");

const VERIFIED_VERSION = /^(2[789]|30)\./;
// Test files share these with Jest, and a test that fails may not undo its patches.
const SHARED_MODULES = ["child_process", "crypto", "dns", "fs", "fs/promises", "http", "https", "net", "os", "path", "util"];

// Call `runTests` for the first trial and for each further one, and return its last result.
async function repeatTrials(runTests, version, getConfigs) {
  const initialState = await captureState();
  let result = await runTests();
  const getStatus = async () => {
    const state = await captureState();
    const isUnchanged = state.length === initialState.length && state.every((value, index) => Object.is(value, initialState[index]));
    const pinnedFiles = Object.keys(require.cache).filter((file) => !file.includes("/node_modules/"));
    return isUnchanged ? { processIds: [process.pid], pinnedFiles } : null;
  };
  if (VERIFIED_VERSION.test(version) && isReusable(getConfigs())) {
    for await (const _ of receiveTrials(getStatus)) result = await runTests();
  }
  // After a failure, a handle that a test did not close would only delay the result.
  if (!result.results.success) process.exit(1);
  return result;
}

// The module of a global setup would keep its state.
function isReusable({ globalConfig, configs }) {
  const hasDefaultRunners = configs.every(({ runner, testRunner }) => /jest-runner\b(?!-)/.test(runner) && testRunner.includes("/jest-circus/"));
  return hasDefaultRunners && ![globalConfig, ...configs].some((config) => config.globalSetup || config.globalTeardown);
}

// Return the state of the process that a test can change: open handles, timers and patches.
async function captureState() {
  const writeMethods = [process.stdout.write, process.stderr.write]; // This also creates their handles.
  await new Promise((resolve) => setTimeout(resolve)); // Handles that are closing need one iteration.
  const descriptors = SHARED_MODULES.flatMap((name) => Object.values(Object.getOwnPropertyDescriptors(require(name))));
  return [process.cwd(), ...writeMethods, ...process.getActiveResourcesInfo().sort(), ...descriptors.map(({ value, get }) => value ?? get)];
}

module.exports = { repeatTrials };
