// Passes the tracer and the running test on to child processes and worker threads.
"use strict";
const childProcess = require("child_process");
const workerThreads = require("worker_threads");
const log = require("./trace_log.cjs");

const MAX_TEST_LENGTH = 4000;
const TRACER = require.resolve("./tracer.cjs");
const TRACER_OPTIONS = {
  NODE_OPTIONS: `--require ${JSON.stringify(TRACER)}`,
  BUN_OPTIONS: `--preload=${TRACER.replaceAll(" ", "\\ ")}`,
};

function install() {
  const { prototype } = childProcess.ChildProcess;
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    if (!options?.envPairs) return spawn.call(this, options);
    const entries = options.envPairs.map((pair) => pair.split(/=(.*)/s));
    const environment = addVariables(Object.fromEntries(entries), log.getTest());
    return spawn.call(this, { ...options, envPairs: Object.entries(environment).map((entry) => entry.join("=")) });
  };
  for (const name of ["spawnSync", "execSync", "execFileSync"]) wrapSpawner(childProcess, name);
  if (globalThis.Bun) for (const name of ["spawn", "spawnSync"]) wrapSpawner(Bun, name);
  for (const owner of globalThis.Bun ? [workerThreads, globalThis] : [workerThreads]) {
    owner.Worker = new Proxy(owner.Worker, { construct: constructWorker });
  }
}

function wrapSpawner(owner, name) {
  const spawn = owner[name];
  owner[name] = function (...args) {
    const index = args.findIndex((arg) => arg && typeof arg === "object" && !Array.isArray(arg));
    const options = { ...args[index], env: addVariables(args[index]?.env ?? process.env, log.getTest()) };
    return spawn.apply(this, index < 0 ? [...args.filter((arg) => arg != null), options] : args.with(index, options));
  };
}

// A worker belongs to no test, because a pool shares it between tests.
function constructWorker(Worker, [file, options], newTarget) {
  const isShared = options?.env === workerThreads.SHARE_ENV;
  const env = isShared ? options.env : addVariables(options?.env ?? process.env, null);
  const bunOptions = globalThis.Bun && { preload: [TRACER, options?.preload ?? []].flat() };
  return Reflect.construct(Worker, [file, { ...options, ...bunOptions, env }], newTarget);
}

function addVariables(original, test) {
  // A test may run the gate itself, which sets its own directory.
  const environment = { SCOREGATE_TRACE: log.directory };
  for (const name in original) environment[name] = original[name]; // Node also passes inherited keys.
  for (const [name, option] of Object.entries(TRACER_OPTIONS)) {
    if (!environment[name]?.includes(option)) environment[name] = `${option} ${environment[name] ?? ""}`.trim();
  }
  const serializedTest = JSON.stringify(test);
  if (log.isInRunner()) environment.SCOREGATE_TEST = serializedTest.length > MAX_TEST_LENGTH ? "null" : serializedTest;
  return environment;
}

module.exports = { install };
