// Record the events of a Mocha run, and apply the selection. Mocha loads it through `--require`.
//
// Mocha accepts one reporter, so this wraps the documented methods `loadFilesAsync` and `run`, and
// subscribes to the runner's events next to the project's reporter.
"use strict";
const { realpathSync } = require("fs");
const { getLine, recordLines } = require("./javascript/mocha_lines.cjs");
const traceLog = require("./javascript/trace_log.cjs");
const { formatError } = require("./node_errors.cjs");

// The workers of `--parallel` also load this module, but inherit no hook configuration.
const channel = process.env.SCOREGATE_HOOK_CONFIG && require("./channel.cjs");
const trials = channel && require("./javascript/trials.cjs");
const loadErrors = new Map();

function loadMocha() {
  const exported = require(realpathSync(process.argv[1]).replace(/\/(bin|lib\/cli|lib\/nodejs)\/[^/]+$/, ""));
  return exported.default ?? exported;
}

function install() {
  trials.offerInvocation((argv) => [...argv, "--no-parallel", "--no-bail"]);
  traceLog.recordRunner();
  const Mocha = loadMocha();
  if (!channel.config.runsMutants) recordLines(Mocha);
  const { prototype } = Mocha;
  const { loadFilesAsync, run } = prototype;
  channel.removeInstrumentation();

  // Mocha would exit at the first file that does not load, and so run no test.
  prototype.loadFilesAsync = async function (...args) {
    const { files } = this;
    for (const file of files) {
      this.files = [file];
      await loadFilesAsync.apply(this, args).catch((error) => {
        if (channel.isSelected(file)) console.error(error);
        loadErrors.set(file, error);
        this.ui(this.options.ui); // A `describe` that threw would enclose the later files' tests.
      });
    }
    this.files = files;
  };

  prototype.run = function (onEnd) {
    // A test may create its own instance of Mocha.
    Object.assign(prototype, { loadFilesAsync, run });
    channel.openLog("mocha");
    const failedFiles = [...loadErrors.keys()].filter(channel.isSelected);
    for (const file of failedFiles) channel.writeResult(file, [], "failed", formatError(loadErrors.get(file)));
    if (this.options.parallel) this.files = this.files.filter(channel.isSelected);
    removeUnselectedTests(this.suite);
    const runner = run.call(this, (failureCount) => onEnd?.(failureCount + failedFiles.length));
    recordEvents(runner, this.options);
    if (channel.config.runsMutants) runner.once("fail", () => endFailedTrial(runner));
    return runner;
  };
}

// Each further test may wait for its timeout, and a failed test may leave a server open.
function endFailedTrial(runner) {
  if (channel.config.stopsAtFailure) runner.abort();
  runner.once("end", () => process.exit(1));
}

// Unselected files are still loaded, because they may define root hooks and globals.
function removeUnselectedTests(suite) {
  const isSelected = (test) => channel.isSelected(test.file) && trials.isTestSelected(test.file, test.titlePath().join("::"));
  suite.tests = suite.tests.filter((test) => isSelected(test) && !loadErrors.has(test.file));
  suite.suites.forEach(removeUnselectedTests);
}

function recordEvents(runner, { bail }) {
  const recordedTests = new Set();
  let testCount = 0;
  let hasFailures = false;

  function record(runnable, outcome, message) {
    const retried = outcome === "passed" && runnable.currentRetry() > 0;
    channel.writeResult(runnable.file ?? runnable.parent?.file ?? "mocha", runnable.titlePath(), outcome, message, getLine(runnable), retried);
    recordedTests.add(getKey(runnable));
    if (runnable.type === "test") testCount += 1;
  }

  // Mocha drops the tests that a failed hook keeps from running. They count as failed instead.
  function recordHookFailure(hook, message) {
    const droppedTests = [];
    hook.parent.eachTest?.((test) => recordedTests.has(getKey(test)) || droppedTests.push(test));
    for (const test of droppedTests) record(test, test.isPending() ? "skipped" : "failed", message);
    if (droppedTests.every((test) => test.isPending())) record(hook, "failed", message);
  }

  runner.on("test", (test) => channel.writeEvent("begin", test.file, test.titlePath().join("::")));
  runner.on("pass", (test) => record(test, "passed"));
  runner.on("pending", (test) => record(test, "skipped"));
  // A reporter's listener converts the compared values to strings.
  runner.prependListener("fail", (runnable, error) => {
    hasFailures = true;
    const message = trials.describeFailure(error) ?? formatError(error);
    if (runnable.type === "hook") recordHookFailure(runnable, message);
    else record(runnable, "failed", message);
  });
  runner.once("end", () => channel.writeEvent("end", hasFailures && Boolean(bail || testCount < runner.total)));
}

// A retry or a parallel worker reports a copy of the test.
const getKey = (runnable) => JSON.stringify([runnable.file, ...runnable.titlePath()]);

// Root hooks also run in the workers of `--parallel`.
const mochaHooks = {
  beforeEach() {
    traceLog.setTest([this.currentTest.file, this.currentTest.titlePath().join("::")]);
  },
  afterEach() {
    traceLog.setTest(null);
  },
};

if (channel) install();
else if (/\/lib\/nodejs\/worker\.c?js$/.test(process.argv[1])) recordLines(loadMocha());
exports.mochaHooks = traceLog.directory && mochaHooks;
