// Record the events of a Jest run, and apply the selection.
//
// The reporter is added to the configuration once Jest has read it: on the command line, it
// would replace the project's reporters.
"use strict";
const Module = require("module");
const channel = require("./channel.cjs");
const traceLog = require("./javascript/trace_log.cjs");
const trials = require("./javascript/trials.cjs");

const WORKER_CRASH = /^(A jest worker process|Jest worker (encountered|ran out of memory)|Call retries were exceeded)/;
const NO_RUN_OPTION = /^(--(listTests|list-tests|showConfig|clearCache|init|version|help)|-[vh])\b/;

let originalConfigs;

function install(program) {
  // Under any other program, only reading a configuration shows that it is Jest.
  const isJest = /\/jest(-cli)?\/bin\/jest\.js$/.test(program);
  if (isJest && !process.argv.some((arg) => NO_RUN_OPTION.test(arg))) trials.offerInvocation();
  const load = Module._load;
  Module._load = function (request) {
    const loaded = load.apply(this, arguments);
    if (!process.env.SCOREGATE_HOOK_CONFIG) return loaded;
    if (request === "jest-config") return overrideExport(loaded, "readConfigs", readConfigs);
    return request === "@jest/core" && channel.config.warmSocket ? overrideExport(loaded, "runCLI", runTrials) : loaded;
  };
}

// `override` takes the module's exports before the arguments of the function `name`.
function overrideExport(loaded, name, override) {
  return new Proxy({}, { get: (_, key) => (key === name ? override.bind(null, loaded) : loaded[key]) });
}

function runTrials({ runCLI, getVersion }, ...args) {
  return require("./javascript/warm_jest.cjs").repeatTrials(() => runCLI(...args), getVersion(), () => originalConfigs);
}

async function readConfigs(jestConfig, ...args) {
  if (originalConfigs && channel.config.warmSocket) return instrumentConfigs(originalConfigs);
  const configs = await jestConfig.readConfigs(...args);
  if (configs.globalConfig.listTests || !process.env.SCOREGATE_HOOK_CONFIG) return configs;
  trials.offerInvocation();
  channel.writeMarker("attached");
  channel.removeInstrumentation();
  originalConfigs = configs;
  return instrumentConfigs(configs);
}

function instrumentConfigs({ globalConfig, configs, ...rest }) {
  const hasSelection = Boolean(channel.selectedFiles) && !globalConfig.shard;
  globalConfig = {
    ...globalConfig,
    reporters: [...(globalConfig.reporters || [["default", {}]]), [__filename, {}]],
    seed: process.argv.some((arg) => /^--seed\b/.test(arg)) ? globalConfig.seed : channel.seed,
    watch: false,
    watchAll: false,
    passWithNoTests: globalConfig.passWithNoTests || hasSelection,
    collectCoverage: globalConfig.collectCoverage && !channel.selectedFiles,
  };
  configs = configs.map((config) => ({ ...config, testLocationInResults: true }));
  if (hasSelection) configs = configs.map(ignoreUnselectedFiles);
  if (traceLog.hasProbes) configs = configs.map(traceProject);
  return { ...rest, ...(channel.config.runsMutants ? configureTrial(globalConfig, configs) : { globalConfig, configs }) };
}

function ignoreUnselectedFiles(config) {
  const escapedPaths = [...channel.selectedFiles].map((name) => name.replace(/[^\w/]/g, "\\$&"));
  const patterns = [...config.testPathIgnorePatterns, `^(?!(?:${escapedPaths.join("|")})$)`];
  // The configuration's JSON is in the key of each cached transform, which no selection affects.
  Object.defineProperty(patterns, "toJSON", { value: () => config.testPathIgnorePatterns });
  return { ...config, testPathIgnorePatterns: patterns };
}

function traceProject(config) {
  traceLog.recordRunner();
  // Under another test runner, no statement is attributed to a test.
  if (!config.testRunner.includes("/jest-circus/")) return config;
  return { ...config, testRunner: require.resolve("./javascript/jest_runner.cjs"), wrappedTestRunner: config.testRunner };
}

// A trial runs its tests in one process, without type checks or a daemon.
function configureTrial(globalConfig, configs) {
  const disableDiagnostics = ([pattern, file, options]) => [pattern, file, file.includes("/ts-jest/") ? { ...options, diagnostics: false } : options];
  return {
    globalConfig: {
      ...globalConfig,
      bail: 0,
      maxWorkers: 1,
      reporters: [[__filename, {}]],
      testNamePattern: trials.createNamePattern() ?? globalConfig.testNamePattern,
      watchman: false,
    },
    configs: configs.map((config) => ({ ...config, transform: config.transform.map(disableDiagnostics) })),
  };
}

class Reporter {
  constructor({ bail }) {
    this.bail = bail;
  }

  onRunStart() {
    channel.openLog("jest");
  }

  onTestStart(test) {
    channel.writeEvent("begin", test.path, "");
  }

  onTestResult(_, { testFilePath, testResults, testExecError, failureMessage }) {
    if (testExecError) {
      const message = testExecError.message || failureMessage || "";
      if (WORKER_CRASH.test(message)) this.workerCrashed = true;
      channel.writeResult(testFilePath, [], "failed", message.replace(/^\s*● Test suite failed to run\s*/, ""));
    }
    for (const test of testResults) {
      const outcome = ["passed", "failed"].includes(test.status) ? test.status : "skipped";
      const message = test.status === "todo" ? "todo" : formatFailures(test);
      const retried = outcome === "passed" && test.invocations > 1;
      const names = [...test.ancestorTitles, test.title];
      channel.writeResult(testFilePath, names, outcome, message, test.location?.line, retried);
    }
  }

  onRunComplete(_, { numFailedTests }) {
    channel.writeEvent("end", this.workerCrashed || (this.bail > 0 && numFailedTests >= this.bail));
  }

  getLastError() {}
}

function formatFailures({ failureMessages: [firstMessage = "", ...otherMessages], failureDetails }) {
  const [, name, message] = firstMessage.replace(/\x1b\[[0-9;]*m/g, "").match(/^(?:(\w*Error)\b[^:\n]*: )?(.*)/);
  // Jest rewrites the message of `node:assert`.
  const isMatcherFailure = failureDetails?.some((error) => error?.matcherResult || error?.code === "ERR_ASSERTION");
  const description = trials.describeFailure({ name, message, stack: firstMessage }, isMatcherFailure);
  return description ?? formatMessage([firstMessage, ...otherMessages].join("\n"));
}

// Jest's first line names the matcher, so the expected and received values are moved to the top.
function formatMessage(message) {
  const plainMessage = message.replace(/\x1b\[[0-9;]*m/g, "").replace(/\n +at .*node(_modules|:).*/g, "");
  const values = plainMessage.match(/^(Expected.*: .*)\n(Received.*: .*)$/m);
  return values ? `${values[1]}, ${values[2]}\n${plainMessage}` : plainMessage;
}

module.exports = Object.assign(Reporter, { install });
