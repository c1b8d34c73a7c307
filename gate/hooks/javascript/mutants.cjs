// The functions that mutated code calls. It mirrors python_mutants.py.
"use strict";
// Bound on load, because tests mock them.
const { existsSync, readFileSync, writeFileSync } = require("fs");
const { cpuUsage } = process;
const { isMap, isSet } = require("util").types;
const log = require("./trace_log.cjs");

const IS_SINGLE_PROCESS_RUNNER =
  Boolean(globalThis.Bun) || /mocha|isolation[= ]none/.test([process.argv[1], ...process.execArgv].join(" "));

const LOOP_CHECK_INTERVAL = 100_000;

let lastVariants = [];
let executionCount = 0;
let loopStartUsage;

function reset() {
  lastVariants = [];
  executionCount = 0;
}

// Log that the mutant of statement `number` was executed.
function mark(number, value) {
  if (lastVariants[number] === undefined && isProcessShared()) log.writeEventOnce("cached", number);
  recordExecution(number, "fixed");
  return value;
}

function recordExecution(number, variant) {
  if (lastVariants[number] === undefined && existsSync(`${log.directory}/unconfined.marker`)) {
    throw new Error("Scoregate runs a mutant only in the processes of a test runner");
  }
  if (lastVariants[number] !== variant) log.writeEventOnce("mutant", number, variant);
  lastVariants[number] = variant;
  if (++executionCount % LOOP_CHECK_INTERVAL === 0) checkCpuLimit();
}

// Tell the gate to stop a trial that has looped for longer than its `cpuLimit`.
function checkCpuLimit() {
  if (executionCount === LOOP_CHECK_INTERVAL) loopStartUsage = cpuUsage();
  const { user, system } = cpuUsage(loopStartUsage);
  try {
    const { cpuLimit } = JSON.parse(readFileSync(`${log.directory}/hook-config.json`, "utf8"));
    if (cpuLimit && (user + system) / 1e6 > cpuLimit) writeFileSync(`${log.directory}/endless-loop.marker`, "");
  } catch {
    // The process dropped its privileges, or outlived the run.
  }
}

// Whether the runner keeps modules loaded between test files, and with them any cached result.
function isProcessShared() {
  return IS_SINGLE_PROCESS_RUNNER || globalThis.__vitest_worker__?.config?.isolate === false;
}

// Return another value of the same type, or `value` itself if its type is not supported.
function alter(number, value) {
  const [variant, alteredValue] = chooseVariant(value) ?? ["", value];
  recordExecution(number, variant);
  return alteredValue;
}

// The names are the keys of `variants` in gate/ecosystems/javascript/statements.py. A collection is
// created by its own constructor, which may belong to another context.
function chooseVariant(value) {
  if (typeof value === "boolean") return ["boolean", !value];
  if (typeof value === "number" && value + 1 > value) return ["number", value + 1];
  if (typeof value === "bigint") return ["bigint", value + 1n];
  if (typeof value === "string" && value !== "X") return ["string", "X"];
  if (typeof value !== "object" || value === null) return undefined;
  const prototype = Object.getPrototypeOf(value);
  const type = prototype?.constructor?.name;
  if (type === "Array" && value.length) return ["array", new prototype.constructor()];
  if (type === "Map" && isMap(value) && value.size) return ["map", new prototype.constructor()];
  if (type === "Set" && isSet(value) && value.size) return ["set", new prototype.constructor()];
  const isPlainObject = !prototype || (type === "Object" && !Object.getPrototypeOf(prototype));
  return isPlainObject && Object.keys(value).length ? ["object", Object.create(prototype)] : undefined;
}

module.exports = { mark, alter, reset };
