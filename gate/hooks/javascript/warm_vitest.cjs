// Repeats trials in one Vitest instance. Each has new workers, and so no module state.
"use strict";
const diagnostics = require("diagnostics_channel");
const { receiveTrials } = require("./warm_runner.cjs");

const VERIFIED_VERSION = /^[345]\./;
const VERIFIED_POOL = /^(forks|threads|vmForks|vmThreads)$/;

// Tests run in other threads or processes, so these are Vitest's own, such as esbuild's service.
const children = [];
diagnostics.subscribe("child_process", ({ process: child }) => children.push(child));

// Serve trials when the first run is over. `beginTrial` applies a trial's configuration.
function keepWarm(vitest, beginTrial) {
  if (!isReusable(vitest)) return;
  const { close } = vitest;
  vitest.close = async () => {
    vitest.close = close;
    for await (const files of receiveTrials(() => closeWorkers(vitest))) {
      for (const file of files) vitest.invalidateFile(file);
      beginTrial();
      await vitest.runTestSpecifications(await vitest.getRelevantTestSpecifications(vitest.filenamePattern), true);
    }
    return vitest.close();
  };
}

function isReusable(vitest) {
  const { shard, changed, related } = vitest.config; // These apply only to the first run.
  if (!VERIFIED_VERSION.test(vitest.version) || shard || changed || related) return false;
  // A global setup runs only once, and `invalidateFile` would miss a module behind a preserved link.
  return [vitest, ...vitest.projects].every(
    ({ config, vite }) =>
      VERIFIED_POOL.test(config.pool) && !config.browser?.enabled && !config.globalSetup?.length && !vite.config.resolve.preserveSymlinks,
  );
}

// Some pools reuse their workers, or the environment of their first run. Return the status.
async function closeWorkers(vitest) {
  await vitest.pool?.close?.();
  vitest.pool = undefined;
  return {
    processIds: [process, ...children].map(({ pid }) => pid),
    pinnedFiles: [vitest, ...vitest.projects].flatMap(({ vite }) => vite.config.configFileDependencies),
  };
}

module.exports = { keepWarm };
