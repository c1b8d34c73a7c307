// Installs the property that probes and mutants use, in each thread of a traced command.
//
// They reach it as `true.constructor.prototype.__scoregate`: see
// gate/ecosystems/javascript/statements.py. A probe assigns its number, and a mutant calls a method.
"use strict";
const { existsSync } = require("fs");
const { syncBuiltinESMExports } = require("module");
const vm = require("vm");
const log = require("./trace_log.cjs");

const PROPERTY = "__scoregate";

function install() {
  const mutants = log.hasProbes ? undefined : require("./mutants.cjs");
  const vitestTests = log.hasProbes && process.env.VITEST ? require("./vitest_tests.cjs") : undefined;
  const accessor = { configurable: true, get: () => mutants, set: log.recordHit };
  Object.defineProperty(Boolean.prototype, PROPERTY, accessor);
  // Jest and jsdom run code in contexts that have their own built-in objects.
  const { createContext, runInContext } = vm;
  vm.createContext = (...args) => {
    const context = createContext(...args);
    Object.defineProperty(runInContext("true.constructor.prototype", context), PROPERTY, accessor);
    vitestTests?.setContext(context);
    return context;
  };
  require("./child_processes.cjs").install();
  if (log.hasProbes) require("./probed_sources.cjs").install();
  if (vitestTests) log.setTestFinder(vitestTests.findTest);
  syncBuiltinESMExports();
}

if (log.hasProbes || (log.directory && existsSync(`${log.directory}/mutants.marker`))) install();
