// A hook's channel to the gate: it reads the hook configuration, and writes an event log.
// It mirrors channel.py.
"use strict";
const { openSync, readFileSync, realpathSync, writeFileSync, writeSync } = require("fs");
const path = require("path");

const config = {};
let directory;
let selectedFiles;
loadConfig(process.env.SCOREGATE_HOOK_CONFIG);
// How this process started, before a hook or the runner changed its arguments and environment.
const invocation = config.trialSocket && {
  argv: [process.execPath, ...process.execArgv, ...process.argv.slice(1)],
  cwd: process.cwd(),
  environment: { ...process.env },
};
const { stringify } = JSON;
let logDescriptor;

// A warm runner loads another configuration for each trial.
function loadConfig(file) {
  Object.assign(config, JSON.parse(readFileSync(file, "utf8")));
  directory = path.dirname(file);
  selectedFiles = config.selection && new Set(Object.keys(config.selection));
}

function getRealPath(name) {
  try {
    return realpathSync(name);
  } catch {
    return name;
  }
}

// Reset the environment, so that runners started by tests are not recorded.
function removeInstrumentation() {
  delete process.env.SCOREGATE_HOOK_CONFIG;
  for (const [name, value, separator] of config.prependedValues) {
    let remainder = process.env[name] || "";
    for (const text of [value + separator, separator + value, value]) remainder = remainder.split(text).join("");
    if (remainder) process.env[name] = remainder;
    else delete process.env[name];
  }
}

function openLog(tool) {
  logDescriptor = openSync(path.join(directory, `${tool}-${Date.now()}-${process.pid}.log`), "a");
}

// See `RunContext.has_marker` for the names.
function writeMarker(name) {
  writeFileSync(path.join(directory, `${name}.marker`), "");
}

function writeEvent(...fields) {
  writeSync(logDescriptor, stringify(fields) + "\n");
}

function writeResult(suite, names, outcome, message = "", line = null, retried = false) {
  const plainMessage = String(message).replace(/\x1b\[[0-9;]*m/g, "").slice(0, 8000);
  writeEvent("test", suite, names.join("::"), outcome, plainMessage, line, retried);
}

const isSelected = (name) => !selectedFiles || selectedFiles.has(getRealPath(name));

module.exports = {
  config,
  invocation,
  runsTests: config.runsTests,
  seed: config.seed,
  get selectedFiles() {
    return selectedFiles;
  },
  getDirectory: () => directory,
  loadConfig,
  getRealPath,
  isSelected,
  removeInstrumentation,
  openLog,
  writeMarker,
  writeEvent,
  writeResult,
};
