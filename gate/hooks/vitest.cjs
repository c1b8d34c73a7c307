// Record the events of a Vitest run, and apply the selection.
"use strict";
const { readFileSync } = require("fs");
const Module = require("module");
const path = require("path");
const { pathToFileURL } = require("url");
const channel = require("./channel.cjs");
const traceLog = require("./javascript/trace_log.cjs");
const trials = require("./javascript/trials.cjs");

let program;
let replacesReporters;
let warmVitest;
const configuredNamePatterns = new Map();

function install(bin) {
  const args = process.argv.slice(2);
  if (args.some((arg) => /^(list|bench|init|--version|-v|--help|-h)$/.test(arg))) return;
  trials.offerInvocation((argv) => disableFeature(argv, "typecheck"));
  if (channel.selectedFiles) process.argv = disableFeature(process.argv, "coverage");
  traceLog.recordRunner();
  channel.writeMarker("attached");
  program = bin;
  if (channel.config.warmSocket) warmVitest = require("./javascript/warm_vitest.cjs");
  const end = args.includes("--") ? process.argv.indexOf("--") : process.argv.length;
  if (parseInt(require(path.join(bin, "../package.json")).version) >= 5) {
    // From version 5, `--reporter` overwrites the configured reporters, so they cannot be restored.
    const { runMain } = Module;
    Module.runMain = () => runMain(path.join(__dirname, "vitest_entry.mjs"));
  } else {
    replacesReporters = !args.some((arg) => /^--reporter\b/.test(arg));
    // Vite 6 refuses to load a file outside the project, but leaves a data URL to Node.js.
    const source = readFileSync(path.join(__dirname, "vitest_reporter.mjs"), "base64");
    process.argv.splice(end, 0, `--reporter=data:text/javascript;base64,${source}`);
  }
  if (!args.includes("--run")) process.argv.splice(end, 0, "--run"); // Disable watch mode.
  globalThis[Symbol.for("scoregate.reporter")] = Reporter;
  channel.removeInstrumentation();
}

function disableFeature(argv, name) {
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const options = argv.slice(0, end).filter((arg) => !new RegExp(`^--${name}(\\.enabled)?(=\\w+)?$`).test(arg));
  return [...options, `--${name}.enabled=false`, ...argv.slice(end)];
}

function configureTracing(vitest) {
  const namePattern = channel.config.runsMutants && trials.createNamePattern();
  for (const { config } of [vitest, ...vitest.projects]) {
    if (channel.config.runsMutants) config.bail = 0;
    if (!configuredNamePatterns.has(config)) configuredNamePatterns.set(config, config.testNamePattern);
    config.testNamePattern = namePattern ? new RegExp(namePattern) : configuredNamePatterns.get(config);
    const isNodePool = /^(forks|threads|vmForks|vmThreads|typescript)$/.test(config.pool ?? "forks");
    if (config.browser?.enabled || !isNodePool) traceLog.recordUntraced("Vitest runs some tests outside Node.js");
  }
}

class Reporter {
  async onInit(vitest) {
    setSeed(vitest);
    if (!channel.config.runsMutants) includeLocations(vitest);
    this.beginRun(vitest);
    warmVitest?.keepWarm(vitest, () => this.beginRun(vitest));
    this.bail = vitest.config.bail;
    this.failsWithoutTests = !vitest.config.passWithNoTests;
    const hasSelection = Boolean(channel.selectedFiles) && !vitest.config.shard;
    if (hasSelection) vitest.config.passWithNoTests = true;
    interceptTestFiles(vitest, (files) => {
      this.fileCount = (this.fileCount ?? 0) + files.length;
      return hasSelection ? files.filter(channel.isSelected) : files;
    });
    if (channel.config.runsMutants) vitest.reporters = [this]; // A trial's output is not read.
    else if (replacesReporters) await restoreReporters(vitest);
    // Vitest 1 does not notify reporters if it finds no files.
    process.on("exit", () => this.started || this.onFinished());
  }

  beginRun(vitest) {
    this.finished = false;
    channel.openLog("vitest");
    configureTracing(vitest);
  }

  onPathsCollected() {
    this.started = true;
  }

  onTestRunStart() {
    this.started = true;
  }

  // Vitest 1 and 2 call `onFinished`, Vitest 4 and later call `onTestRunEnd`, and Vitest 3 calls both.
  onFinished(files = [], errors = []) {
    if (this.finished) return;
    this.finished = true;
    for (const file of files) recordTask(file, file.filepath, []);
    for (const error of errors) {
      channel.writeResult(error.VITEST_TEST_PATH || "vitest", ["unhandled error"], "failed", formatError(error));
    }
    if (this.fileCount === 0 && this.failsWithoutTests) channel.writeMarker("no-tests-found");
    const bailed = this.bail > 0 && files.some((file) => file.result?.state === "fail");
    channel.writeEvent("end", bailed || (errors.length > 0 && !files.every(isFinished)));
  }

  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }
}

// Vitest reports a worker crash as an unhandled error, and the worker's file never reaches a final state.
const isFinished = (file) => ["pass", "fail", "skip", "todo"].includes(file.result?.state ?? file.mode);

// The default seed is the time at which Vitest read its configuration. Any other is the project's.
function setSeed(vitest) {
  for (const { sequence } of [vitest, ...vitest.projects].map(({ config }) => config)) {
    if (sequence?.seed >= Math.floor(performance.timeOrigin) && sequence.seed <= Date.now()) sequence.seed = channel.seed;
  }
}

// Only its line distinguishes a test from another with an equal title.
function includeLocations(vitest) {
  for (const { config } of [vitest, ...vitest.projects]) config.includeTaskLocation = true;
}

function interceptTestFiles(vitest, selectFiles) {
  for (const project of vitest.projects) {
    const glob = project.globTestFiles.bind(project);
    project.globTestFiles = async (...filters) => {
      const result = await glob(...filters);
      if (Array.isArray(result)) return selectFiles(result);
      return { ...result, testFiles: selectFiles(result.testFiles) };
    };
  }
}

// A reporter on the command line replaces those of the configuration, so they are restored.
async function restoreReporters(vitest) {
  const load = (name, parent) => import(pathToFileURL(Module.createRequire(parent).resolve(name)));
  const { ReportersMap } = await load("vitest/reporters", program);
  const configured = [(vitest.vite || vitest.server).config.test?.reporters || []].flat();
  for (const entry of configured.length ? configured : ["default"]) {
    const [name, options = {}] = [entry].flat();
    let reporter = name;
    if (typeof name === "string") {
      const moduleName = name === "html" ? "@vitest/ui/reporter" : name;
      const ReporterClass = ReportersMap[name] || (await (vitest.import ? vitest.import(moduleName) : vitest.runner.executeId(moduleName))).default;
      reporter = new ReporterClass(options);
    }
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
}

function recordTask(task, file, names) {
  const { state, errors = [], retryCount, note } = task.result || {};
  const message = errors.map(formatError).join("\n");
  const line = task.location?.line;
  if (task.tasks) {
    if (state === "fail" && errors.length) channel.writeResult(file, names, "failed", message, line);
    for (const child of task.tasks) recordTask(child, file, [...names, child.name]);
  } else if (state === "pass") {
    if (task.fails) channel.writeResult(file, names, "skipped", "expected failure", line);
    else channel.writeResult(file, names, "passed", "", line, retryCount > 0);
  } else if (state === "fail") {
    channel.writeResult(file, names, "failed", message, line);
  } else if (state === "skip" || task.mode !== "run") {
    channel.writeResult(file, names, "skipped", task.mode === "todo" ? "todo" : note, line);
  }
}

const formatError = (error) =>
  trials.describeFailure(error, "expected" in error && error.expected !== "undefined") ??
  `${error.name || "Error"}: ${error.message}\n${error.diff || ""}`;

module.exports = { install };
