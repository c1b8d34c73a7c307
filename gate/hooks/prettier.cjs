// Makes Prettier check instead of write, and logs each unformatted file with its diff.
"use strict";
const { spawnSync } = require("child_process");
const { readFileSync, statSync } = require("fs");
const { createRequire } = require("module");
const path = require("path");
const { parseArgs, stripVTControlCharacters } = require("util");
const channel = require("./channel.cjs");

const CHECK_OPTION = /^(--check|--list-different|-[a-z]*[cl][a-z]*)$/;
// The options that do not affect how a file is formatted.
const NEUTRAL_OPTION =
  /^([clu]|check|list-different|ignore-.*|cache.*|log-?level|no-error-on-.*|(no-)?color|with-node-.*)$/;

function install(program) {
  const original = process.argv.slice(2);
  const options = original
    .map((argument) => (/^-[a-z]+$/.test(argument) ? argument.replace("w", "") : argument))
    .filter((argument, index) => argument !== "--write" && original[index] !== "-w");
  const isWriting = options.join() !== original.join();
  if (!options.some((argument) => CHECK_OPTION.test(argument))) {
    if (!isWriting) return;
    options.unshift("--check");
  }
  process.argv.splice(2, Infinity, ...options);

  const output = [];
  for (const stream of [process.stdout, process.stderr]) {
    const write = stream.write;
    stream.write = (chunk, ...rest) => (output.push(chunk), write.call(stream, chunk, ...rest));
  }
  process.once("beforeExit", async () => {
    channel.openLog("prettier");
    for (const file of listFiles(output.join(""))) {
      // The file is still reported if its diff cannot be determined.
      channel.writeEvent(file, await createDiff(program, options, file).catch(() => ""));
    }
  });
}

function listFiles(output) {
  const names = stripVTControlCharacters(output).replace(/^\[warn\] /gm, "").split("\n");
  return names.filter(isFile).map((name) => path.resolve(name));
}

function isFile(name) {
  try {
    return statSync(name).isFile();
  } catch {
    return false;
  }
}

async function createDiff(program, commandLine, file) {
  const prettier = createRequire(program)("prettier");
  const { config, editorconfig, plugins, overrides } = await parseOptions(prettier, commandLine);
  const configuration = config !== false && (await prettier.resolveConfig(file, { config, editorconfig }));
  const input = await prettier.format(readFileSync(file, "utf8"), {
    ...configuration,
    ...overrides,
    ...(plugins && { plugins }),
    filepath: file,
  });
  const diff = spawnSync("diff", ["-a", "-U1", file, "-"], { input, maxBuffer: Infinity });
  return diff.status === 1 ? diff.stdout.toString() : "";
}

// Converts the command line to the options of Prettier's API. Throws if one has no equivalent.
async function parseOptions(prettier, args) {
  const toKebabCase = (name) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  const { options: supported } = await prettier.getSupportInfo();
  const formatOptions = new Map(supported.map((option) => [toKebabCase(option.name), option]));
  const options = { config: { type: "string" }, plugin: { type: "string", multiple: true } };
  for (const [name, { type }] of formatOptions) {
    if (type !== "boolean") options[name] = { type: "string" };
  }
  const { values } = parseArgs({ args, options, strict: false });
  const { config, plugin, "no-config": noConfig, "no-editorconfig": noEditorconfig, ...rest } = values;
  const overrides = {};
  for (const [name, value] of Object.entries(rest)) {
    if (NEUTRAL_OPTION.test(name)) continue;
    const option = formatOptions.get(name.replace(/^no-/, ""));
    if (!option) throw new Error(`Unknown option --${name}`);
    if (option.type === "boolean") {
      overrides[option.name] = !name.startsWith("no-") && value !== "false";
    } else {
      overrides[option.name] = option.type === "int" ? Number(value) : value;
    }
  }
  return { config: noConfig ? false : config, editorconfig: !noEditorconfig, plugins: plugin, overrides };
}

module.exports = { install };
