// Identifies the running test in a Vitest worker, from the state that Vitest's own API reads.
"use strict";

const testsByTask = new WeakMap();
const concurrencyByFile = new WeakMap();
let latestContext;

// The pools `vmThreads` and `vmForks` keep the state in the context of the test file.
function setContext(context) {
  latestContext = new WeakRef(context);
}

function findTest() {
  const task = (globalThis.__vitest_worker__ ?? latestContext?.deref()?.__vitest_worker__)?.current;
  if (!task?.file?.result) return null; // The file is still being collected.
  if (!testsByTask.has(task)) testsByTask.set(task, identifyTask(task));
  return testsByTask.get(task);
}

function identifyTask(task) {
  const { file } = task;
  if (!concurrencyByFile.has(file)) concurrencyByFile.set(file, hasConcurrentTests(file));
  if (concurrencyByFile.get(file)) return [file.filepath, ""];
  return task.tasks ? null : [file.filepath, findNames(file, task).join("::")];
}

const hasConcurrentTests = (task) => task.concurrent || task.tasks?.some(hasConcurrentTests);

function findNames(file, task) {
  const { suite } = task;
  // In Vitest 1, a top-level test belongs to an unnamed suite that is not among the file's tasks.
  return suite && !file.tasks.includes(task) ? [...findNames(file, suite), task.name] : [task.name];
}

module.exports = { findTest, setContext };
