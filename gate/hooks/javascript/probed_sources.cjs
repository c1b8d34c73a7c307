// Gives module loaders the probed text of a changed file, and every other reader the file itself.
//
// Node's loaders, Jest, Vite and the TypeScript loaders all read through `fs`, so this identifies
// the caller of a read. Where a test may run a changed file's code in another way, it logs that.
"use strict";
const fs = require("fs");
const path = require("path");
const { fileURLToPath } = require("url");
const log = require("./trace_log.cjs");

const { readFileSync } = fs;
// See gate/ecosystems/javascript/probes.py.
const { root, files, packages } = JSON.parse(readFileSync(`${log.directory}/javascript-probes.json`, "utf8"));

const HOOKS_DIRECTORY = path.dirname(__dirname);
// These match a stack frame in the form `FUNCTION FILE`.
const FS_WRAPPER = /\/(graceful-fs|fs-extra|universalify)\/|\/\.pnp\.| node:(fs|internal\/(fs|util|modules\/helpers))\b/;
const LOADER = / node:internal\/modules\/|\/(jest-runtime|@jest\/transform|tsx|ts-jest|ts-node|jiti|@swc-node|@oxc-node)\//;
const VITE_LOADER = /^(loadAndTransform|doTransform) .*\/(rolldown-)?vite\/dist\//;
// Vitest hashes the text for its cache. It also writes a file with inline snapshots back.
const VITEST_LOADER = /^(?!\S*Snapshot)\S* .*\/vitest\/dist\//;
// V8's offsets refer to the probed text.
const V8_COVERAGE_READER = / node:internal\/test_runner\/coverage|\/(v8-to-istanbul|monocart-coverage-reports)\//;
const STATIC_READER = / node:|\/node_modules\/(@?(jest|vitest|istanbul|eslint|typescript|prettier)|[\w-]*source-map|@cspotcode|c8\/|nyc\/)/;
const TYPESCRIPT = /\/node_modules\/(typescript|lodash\.memoize)\/| (null|undefined)$/;
const SCRIPT = /\.[cm]?[jt]sx?$/;
const BROWSER_DRIVER = /\/node_modules\/(\.bin\/)?(@?playwright|puppeteer|selenium-webdriver|webdriverio|@?wdio|cypress|karma)\b/;
// Vite bundles its configuration into a temporary file.
const COMPILED_SCRIPT = /(?<!\.timestamp-[\w-]+)\.[cm]?js$/;
const ROOT_OUTPUT_DIRECTORY = /^\/(dist|build|out)\b/;

let sourcePaths;
const versionsByDirectory = new Map();

function install() {
  if (globalThis.Bun) installBunPlugin();
  checkBrowserDriver(process.argv[1]);
  fs.readFileSync = function readProbedSync(name) {
    const substitute = findSubstitute(name, readProbedSync);
    try {
      return substitute(readFileSync.apply(this, arguments));
    } catch (error) {
      Error.captureStackTrace(error, readProbedSync); // A failure must read as it does on the base.
      throw error;
    }
  };
  const { readFile } = fs.promises;
  fs.promises.readFile = function readProbed(name) {
    const substitute = findSubstitute(name, readProbed);
    const result = readFile.apply(this, arguments);
    return substitute === keepContent ? result : result.then(substitute);
  };
  const readWithCallback = fs.readFile;
  fs.readFile = function readOriginal(name) {
    const file = resolveFile(name);
    if (file in files) recordBypass(file, findCaller(readOriginal));
    return readWithCallback.apply(this, arguments);
  };
}

function installBunPlugin() {
  const filter = new RegExp(`^(${Object.keys(files).map((file) => file.replace(/[^\w/]/g, "\\$&")).join("|")})$`);
  const load = ({ path: file }) => ({ contents: insertProbes(file, readFileSync(file, "utf8")) });
  Bun.plugin({ name: "scoregate-probes", setup: (builder) => void builder.onLoad({ filter }, load) });
}

const keepContent = (content) => content;

function resolveFile(name) {
  const file = name?.protocol === "file:" ? fileURLToPath(name) : name;
  return typeof file === "string" && SCRIPT.test(file) ? path.resolve(file) : "";
}

// Return the function that converts the content of the file `name` for the caller of `reader`.
function findSubstitute(name, reader) {
  const file = resolveFile(name);
  if (!(file in files)) {
    if (file) checkModule(file, () => isLoader(findCaller(reader)));
    return keepContent;
  }
  const caller = findCaller(reader);
  if (isLoader(caller) || V8_COVERAGE_READER.test(caller)) return (content) => insertProbes(file, content);
  recordBypass(file, caller);
  return keepContent;
}

function isLoader(caller) {
  // Outside Vitest, Vite serves modules to a browser.
  return LOADER.test(caller) || VITEST_LOADER.test(caller) || (VITE_LOADER.test(caller) && log.isInRunner());
}

function insertProbes(file, content) {
  const { path: relativePath, source } = files[file];
  const [original, probed] = JSON.parse(readFileSync(source, "utf8"));
  const text = content.toString().replace(/^\uFEFF|\r(?=\n)/g, "");
  if (text === original) return typeof content === "string" ? probed : Buffer.from(probed);
  log.recordUntraced("the test command modifies it", relativePath);
  return content;
}

// A test may evaluate or bundle the text that it reads. A linter or a build step runs outside the runner.
function recordBypass(file, caller) {
  if (STATIC_READER.test(caller) || !log.isInRunner()) return;
  const packageName = caller.match(/.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/)?.[1];
  log.recordUntraced(`${packageName ? `\`${packageName}\`` : "a test"} reads it without a module loader`, files[file].path);
}

// Detect a module that may run a changed file's code without its probes. `isLoaded` is slow.
function checkModule(file, isLoaded) {
  if (log.isInRunner()) checkBrowserDriver(file);
  for (const { directory, name, paths } of packages) {
    const isCopy = log.isInRunner() && name && isInstalledCopy(file, directory, name);
    const isInPackage = file.startsWith(directory) || ROOT_OUTPUT_DIRECTORY.test(file.slice(root.length));
    if ((isCopy || (isInPackage && isBuildOutput(file))) && isLoaded()) {
      const reason = `the tests load ${isCopy ? "an installed copy of its package" : "build output"}`;
      for (const relativePath of paths) log.recordUntraced(reason, relativePath);
    }
  }
}

// Another version of the package, such as a release that a dependency uses, has none of the changed code.
function isInstalledCopy(file, directory, name) {
  const suffix = `/node_modules/${name}/`;
  const index = file.lastIndexOf(suffix);
  if (index < root.length) return false;
  const [version, installedVersion] = [directory, file.slice(0, index) + suffix].map(getVersion);
  return !version || !installedVersion || version === installedVersion;
}

function getVersion(directory) {
  if (!versionsByDirectory.has(directory)) versionsByDirectory.set(directory, readVersion(directory));
  return versionsByDirectory.get(directory);
}

function readVersion(directory) {
  try {
    return JSON.parse(readFileSync(`${directory}package.json`, "utf8")).version;
  } catch {
    return undefined;
  }
}

// Bun's loader does not read through `fs`.
function checkLoadedModules() {
  for (const file of Object.keys(require.cache)) checkModule(file, () => true);
}

function checkBrowserDriver(file) {
  if (BROWSER_DRIVER.test(file)) log.recordUntraced("some tests may run it in a browser");
}

function isBuildOutput(file) {
  const isInstalled = file.includes("/node_modules/", root.length) || file.startsWith(HOOKS_DIRECTORY);
  if (isInstalled || !file.startsWith(`${root}/`) || !COMPILED_SCRIPT.test(file)) return false;
  sourcePaths ??= readFileSync(`${log.directory}/javascript-sources`, "utf8");
  return !sourcePaths.includes(`\0${file.slice(root.length + 1)}\0`);
}

function findCaller(reader) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const target = {};
  Reflect.set(Error, "prepareStackTrace", (_, sites) => sites.map((site) => `${site.getFunctionName()} ${site.getFileName()}`));
  Reflect.set(Error, "stackTraceLimit", 100);
  Error.captureStackTrace(target, reader);
  const frames = [target.stack].flat();
  Reflect.set(Error, "prepareStackTrace", prepareStackTrace);
  Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  const callers = frames.filter((frame) => !FS_WRAPPER.test(frame) && !frame.includes(HOOKS_DIRECTORY));
  // TypeScript reads for the tool that calls its API, such as ts-jest, or else for `tsc`.
  const client = TYPESCRIPT.test(callers[0]) && callers.find((frame) => !TYPESCRIPT.test(frame) && !frame.includes(" node:"));
  return client || (callers[0] ?? "");
}

module.exports = { install, checkLoadedModules };
