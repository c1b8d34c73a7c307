// Give each invocation of `bun test` its own JUnit report. Bun preloads it through `BUN_OPTIONS`.
//
// That variable names one report for all invocations, and Bun writes it after the last hook has
// run. So they run one at a time, and each renames the report of its predecessor.
"use strict";
const { appendFileSync, existsSync, readFileSync, renameSync } = require("fs");
const path = require("path");
const { afterAll, afterEach, beforeEach, expect } = require("bun:test");
const traceLog = require("./javascript/trace_log.cjs");

const TEST_FILE = /[._](test|spec)\.[cm]?[jt]sx?$/;
// A trial has its own directory for the queue and the report.
const TRIAL_SCRIPT = 'directory=${SCOREGATE_HOOK_CONFIG%/*}; : >"$directory/bun-queue"; exec "$@" --reporter-outfile="$directory/bun.xml"';

function install() {
  require("./javascript/tracer.cjs");
  const directory = path.dirname(process.env.SCOREGATE_HOOK_CONFIG);
  const channel = require("./channel.cjs");
  let currentTest = "";
  try {
    beforeEach(() => {
      currentTest = expect.getState?.().currentTestName ?? "";
    });
  } catch {
    return; // This process is not `bun test`.
  }
  setRandomSeed(channel.seed);
  if (traceLog.directory) traceTests(channel);
  channel.removeInstrumentation();
  waitForPredecessors(directory);
  // The runner emits this event only if the tests call `process.exit`.
  process.on("exit", () => {
    channel.openLog("bun");
    channel.writeEvent("begin", Bun.main, currentTest);
  });
}

// `--seed` also turns on the random order, so `BUN_OPTIONS` has it only if every invocation shuffles.
function setRandomSeed(seed) {
  const args = readArguments();
  const settings = existsSync("bunfig.toml") ? Bun.TOML.parse(readFileSync("bunfig.toml", "utf8")).test : {};
  const isRandom = args.includes("--randomize") || settings?.randomize;
  const hasSeed = [...args, ...process.env.BUN_OPTIONS.split(" ")].some((arg) => /^--seed(=|$)/.test(arg)) || settings?.seed !== undefined;
  // Without `/proc`, the other arguments are unknown. A worker's order comes from its parent.
  if (isRandom && !hasSeed && existsSync("/proc/self") && !process.env.BUN_TEST_WORKER_ID) {
    process.execve?.(process.execPath, [process.execPath, ...args, `--seed=${seed}`], process.env);
  }
}

function traceTests(channel) {
  const trials = require("./javascript/trials.cjs");
  trials.offerInvocation(() => ["sh", "-c", TRIAL_SCRIPT, "sh", process.execPath, ...readArguments().filter(isTrialArgument)]);
  if (channel.config.runsMutants) {
    const load = ({ path: file }) => ({ contents: channel.isSelected(file) ? readFileSync(file, "utf8") : "" });
    Bun.plugin({ name: "scoregate-selection", setup: (builder) => void builder.onLoad({ filter: TEST_FILE }, load) });
  }
  traceLog.recordRunner();
  let runningCount = 0;
  // Concurrent tests cannot be told apart.
  beforeEach(() => traceLog.setTest([Bun.main, (runningCount++ === 0 && expect.getState?.().currentTestName) || ""]));
  afterEach(() => void (--runningCount === 0 && traceLog.setTest(null)));
  if (traceLog.hasProbes) afterAll(require("./javascript/probed_sources.cjs").checkLoadedModules);
}

// Bun removes its own arguments from `process.argv`.
function readArguments() {
  const file = `/proc/${process.env.BUN_TEST_WORKER_ID ? process.ppid : process.pid}/cmdline`;
  return existsSync(file) ? readFileSync(file, "utf8").split("\0").slice(1, -1) : ["test"];
}

function isTrialArgument(arg) {
  return !/^--(coverage|parallel|bail)(=|$)/.test(arg);
}

// Each line of the queue is `[PROCESS_ID, WORKING_DIRECTORY]`.
function waitForPredecessors(directory) {
  const queueFile = path.join(directory, "bun-queue");
  const readQueue = () => readFileSync(queueFile, "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line)[0]);
  // The parent of a `--parallel` worker writes the report.
  const processId = process.env.BUN_TEST_WORKER_ID ? process.ppid : process.pid;
  const isQueued = readQueue().some((id) => id === processId || id === process.ppid);
  if (!isQueued) appendFileSync(queueFile, JSON.stringify([processId, process.cwd()]) + "\n");
  const queue = [...new Set(readQueue())];
  const predecessors = queue.slice(0, Math.max(queue.indexOf(processId), 0));
  while (predecessors.some(isRunning)) Bun.sleepSync(10);
  const report = path.join(directory, "bun.xml");
  if (!isQueued && existsSync(report)) renameSync(report, path.join(directory, `bun-${predecessors.at(-1)}.xml`));
}

function isRunning(processId) {
  try {
    return process.kill(processId, 0);
  } catch {
    return false;
  }
}

if (process.env.SCOREGATE_HOOK_CONFIG) install();
