// Runs further trials in a runner that has finished its first one.
// The protocol is described in gate/execution/evidence/warm_runner.py.
"use strict";
const { connect } = require("net");
const { getHeapStatistics } = require("v8");
const channel = require("../channel.cjs");
const mutants = require("./mutants.cjs");
const log = require("./trace_log.cjs");

// A runner may leak memory, and running out of it would count as a mutant's crash.
const MAX_HEAP_SHARE = 0.25;

// Yield the files to reload for each trial. `getStatus` returns null if the runner is not reusable.
async function* receiveTrials(getStatus) {
  for (let status; hasFreeHeap() && (status = await getStatus()); ) {
    const configFile = await exchangeMessages([status.processIds, status.pinnedFiles.map(channel.getRealPath)]);
    if (!configFile) return;
    const previousFiles = channel.config.mutatedFiles;
    channel.loadConfig(configFile);
    log.setDirectory(channel.getDirectory());
    mutants.reset();
    yield [...previousFiles, ...channel.config.mutatedFiles];
  }
}

function hasFreeHeap() {
  const heap = getHeapStatistics();
  return heap.used_heap_size < MAX_HEAP_SHARE * heap.heap_size_limit;
}

function exchangeMessages(message) {
  return new Promise((resolve) => {
    let reply = "";
    const socket = connect(channel.config.warmSocket).setEncoding("utf8");
    socket.on("data", (chunk) => (reply += chunk));
    socket.on("error", () => (reply = ""));
    socket.on("close", () => resolve(reply));
    socket.write(`${JSON.stringify(message)}\n`);
  });
}

module.exports = { receiveTrials };
