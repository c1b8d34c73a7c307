// Logs the statements and mutants that a thread executes, and for which test.
// The events are described in gate/execution/evidence/trace_log.py.
"use strict";
// Bound on load, because tests mock them.
const { existsSync, openSync, writeSync } = require("fs");
const { queueMicrotask } = globalThis;
const { stringify } = JSON;

let directory = process.env.SCOREGATE_TRACE;
// A process that a test started belongs to that test. Outside a test runner, the variable is unset.
const inheritedTest = JSON.parse(process.env.SCOREGATE_TEST ?? "null");
const loggedEvents = new Set();
const loggedNumbers = new Set();
let descriptor;
let findTest = () => null;
let isInRunner = "SCOREGATE_TEST" in process.env;
let lastTest = null;
let testNumbers = new Set();
let pendingNumbers = [];

function writeEvent(...fields) {
  try {
    descriptor ??= openSync(`${directory}/trace-${process.pid}.log`, "a");
    writeSync(descriptor, stringify(fields) + "\n");
  } catch {
    // The process dropped its privileges, or outlived the run.
  }
}

function writeEventOnce(...fields) {
  const key = fields.join();
  if (directory && !loggedEvents.has(key)) writeEvent(...fields);
  loggedEvents.add(key);
}

// Log to `newDirectory` from now on, also in the workers and child processes that start later.
function setDirectory(newDirectory) {
  process.env.SCOREGATE_TRACE = directory = newDirectory;
  descriptor = undefined;
  loggedEvents.clear();
}

function recordHit(number) {
  const test = getTest();
  if (test !== lastTest) {
    flushHits();
    lastTest = test;
    testNumbers = new Set();
  }
  if (testNumbers.has(number)) return;
  testNumbers.add(number);
  pendingNumbers.push(number);
  // A first hit is written at once, since the process may be killed. Later ones are batched.
  if (!loggedNumbers.has(number)) flushHits();
  else if (pendingNumbers.length === 1) queueMicrotask(flushHits);
  loggedNumbers.add(number);
}

function flushHits() {
  if (pendingNumbers.length) writeEvent("hit", lastTest, pendingNumbers);
  pendingNumbers = [];
}

// Return `[FILE, NAME]`, which is the same array while one test runs, or null outside a test.
const getTest = () => inheritedTest ?? findTest();

module.exports = {
  get directory() {
    return directory;
  },
  setDirectory,
  hasProbes: Boolean(directory) && existsSync(`${directory}/javascript-probes.json`),
  getTest,
  recordHit,
  writeEventOnce,
  isInRunner: () => isInRunner,
  setTest(test) {
    findTest = () => test;
  },
  setTestFinder(finder) {
    findTest = finder;
  },
  recordRunner() {
    isInRunner = true;
    writeEventOnce("runner", "javascript");
  },
  recordUntraced(reason, subject = "javascript") {
    writeEventOnce("untraced", subject, reason);
  },
};
