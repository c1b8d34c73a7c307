// A Jest `testRunner` that tells the tracer which test runs, and delegates to jest-circus.
"use strict";
const log = require("./trace_log.cjs");

function runTestFile(globalConfig, config, environment, runtime, testPath, ...rest) {
  const { handleTestEvent } = environment;
  let isConcurrent = false;
  environment.handleTestEvent = function ({ name, test }, state) {
    if (name === "run_start" && (isConcurrent = hasConcurrentTests(state.rootDescribeBlock))) log.setTest([testPath, ""]);
    if (name === "test_start" && !isConcurrent) log.setTest([testPath, listNames(test).join("::")]);
    if (name === "run_finish" || (/^test_(done|skip|todo)$/.test(name) && !isConcurrent)) log.setTest(null);
    return handleTestEvent?.apply(this, arguments);
  };
  const circus = require(config.wrappedTestRunner);
  return (circus.default ?? circus)(globalConfig, config, environment, runtime, testPath, ...rest);
}

const hasConcurrentTests = (block) => block.concurrent || block.children?.some(hasConcurrentTests);
const listNames = (block) => (block.parent ? [...listNames(block.parent), block.name] : []);

module.exports = runTestFile;
