// Records the line that declares each Mocha test, which distinguishes tests with equal titles.
"use strict";
const path = require("path");

const LINE = "scoregateLine";

function recordLines({ Suite, Test }) {
  const { addTest } = Suite.prototype;
  Suite.prototype.addTest = function (test) {
    if (test.file) Object.defineProperty(test, LINE, { value: findCallerLine(test.file), configurable: true });
    return addTest.call(this, test);
  };
  // A worker of `--parallel` sends this copy to the main process.
  const { serialize } = Test.prototype;
  Test.prototype.serialize = function () {
    return { ...serialize.call(this), [LINE]: getLine(this) };
  };
}

// Unlike call sites, the formatted stack has the lines of a TypeScript loader's source map.
function findCallerLine(file) {
  const name = path.basename(file);
  const frames = String(new Error().stack).matchAll(/([^/\n]+?)(?:\?[^/\n]*?)?:(\d+):\d+\)?$/gm);
  for (const [, frameName, line] of frames) {
    if (frameName === name || frameName === encodeURI(name)) return Number(line);
  }
  return null;
}

// A retry is a clone of the declared test.
const getLine = (runnable) => runnable[LINE] ?? runnable.retriedTest?.()?.[LINE] ?? null;

module.exports = { recordLines, getLine };
