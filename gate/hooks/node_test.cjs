// Record the events of node:test, in the process that runs a test file.
//
// It listens to the stream that reporters read. An additional reporter would conflict with the
// project's, since Node requires a destination for each reporter if there are several.
"use strict";
const fs = require("fs");
const { Readable, Stream } = require("stream");
const channel = require("./channel.cjs");
const traceLog = require("./javascript/trace_log.cjs");
const trials = require("./javascript/trials.cjs");
const { formatError } = require("./node_errors.cjs");

const COVERAGE_OPTION = "--experimental-test-coverage";

const groups = [];
const runningTests = [];
let isConcurrent = false;
let isRecording = false;
let hasFailures = false;

function install(program) {
  const isFileWorker = Boolean(process.env.NODE_TEST_CONTEXT);
  if (!isFileWorker && process.execArgv.includes("--test") && !/isolation[= ]none/.test(process.execArgv.join(" "))) {
    // This process only spawns a worker per test file. If it finds no files, its log shows that no test ran.
    offerInvocation();
    if (process.execArgv.includes(COVERAGE_OPTION)) excludeHooksFromCoverage();
    channel.openLog("node");
    channel.writeEvent("end", false);
    if (channel.selectedFiles) skipUnselectedFiles();
    return;
  }
  if (isFileWorker) {
    if (!channel.isSelected(program)) process.exit(0);
    startRecording(program);
  }
  Object.defineProperty(Readable.prototype, "emit", {
    configurable: true,
    writable: true,
    value: function emit(type, data) {
      if (typeof type === "string" && type.startsWith("test:") && this.constructor.name === "TestsStream") {
        if (!isRecording && process.env.SCOREGATE_HOOK_CONFIG) startRecording(program);
        if (isRecording) recordEvent(type, data, isFileWorker ? program : data?.file || program);
      }
      return Stream.prototype.emit.apply(this, arguments);
    },
  });
}

// Spawn `true` instead of Node for an unselected file, whose worker would exit immediately.
function skipUnselectedFiles() {
  const { prototype } = require("child_process").ChildProcess;
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const isFileWorker = options.envPairs?.some((pair) => pair.startsWith("NODE_TEST_CONTEXT="));
    const isUnselected = isFileWorker && !options.args.some(channel.isSelected);
    return spawn.call(this, isUnselected ? { ...options, file: "true", args: ["true"] } : options);
  };
}

// Node would list the hooks in the project's report, and count them towards its thresholds.
function excludeHooksFromCoverage() {
  const { readFileSync } = fs;
  const hooksUrl = require("url").pathToFileURL(__dirname).href;
  fs.readFileSync = (name, ...rest) => {
    const content = readFileSync(name, ...rest);
    if (!/\/coverage-[\d-]+\.json$/.test(name)) return content;
    const coverage = JSON.parse(content);
    return JSON.stringify({ ...coverage, result: coverage.result.filter(({ url }) => !url.startsWith(hooksUrl)) });
  };
}

function offerInvocation() {
  trials.offerInvocation((argv) => argv.filter((arg) => arg !== COVERAGE_OPTION));
}

function startRecording(program) {
  offerInvocation();
  isRecording = true;
  traceLog.recordRunner();
  channel.openLog("node");
  channel.removeInstrumentation();
  channel.writeEvent("begin", program, "");
  let crash;
  let isEventLoopDrained = process.execArgv.includes("--test-force-exit");
  process.on("uncaughtExceptionMonitor", (error) => (crash = error));
  process.on("beforeExit", () => (isEventLoopDrained = true));
  process.on("exit", (code) => {
    if (code && !hasFailures) channel.writeResult(program, [], "failed", crash ? formatError(crash) : `exit code ${code}`);
    if (isEventLoopDrained || code) channel.writeEvent("end", !isEventLoopDrained && groups.length > 0);
  });
}

// Unlike `test:start` and the results, these two events are not delayed to keep the tests in order.
function trackRunningTest(type, { name, nesting }, suite) {
  isConcurrent ||= type === "test:dequeue" && runningTests.length !== nesting;
  runningTests.splice(nesting, Infinity, ...(type === "test:dequeue" ? [name] : []));
  const isInTest = isConcurrent || runningTests.length > 0;
  traceLog.setTest(isInTest ? [suite, isConcurrent ? "" : runningTests.join("::")] : null);
}

function recordEvent(type, data, suite) {
  if (type === "test:dequeue" || type === "test:complete") trackRunningTest(type, data, suite);
  if (type === "test:start") groups.splice(data.nesting, Infinity, data.name);
  if (type !== "test:pass" && type !== "test:fail") return;
  const names = [...groups.slice(0, data.nesting), data.name];
  const error = data.details?.error;
  const line = data.file?.endsWith(suite) ? data.line : null;
  const skipReason = data.skip || data.todo;
  if (skipReason) {
    channel.writeResult(suite, names, "skipped", skipReason === true ? (data.todo ? "todo" : "") : skipReason, line);
  } else if (type === "test:fail") {
    if (data.details?.type === "suite" && error?.failureType === "subtestsFailed") return;
    hasFailures = true;
    const cause = error?.cause ?? error;
    channel.writeResult(suite, names, "failed", trials.describeFailure(cause) ?? formatError(cause), line);
  } else if (data.details?.type !== "suite") {
    // `expectFailure` holds the reason, which may be an empty string.
    if ((data.expectFailure ?? false) === false) channel.writeResult(suite, names, "passed", "", line);
    else channel.writeResult(suite, names, "skipped", "expected failure", line);
  }
}

module.exports = { install };
