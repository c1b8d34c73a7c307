// Keeps the Node linters from modifying files, and from omitting diagnostics.
"use strict";

// The largest value that every version of Biome accepts.
const BIOME_MAX_DIAGNOSTICS = "--max-diagnostics=65535";

function install(program) {
  if (/\/(eslint|stylelint)\.[cm]?js$/.test(program)) {
    removeOptions(/^--fix$/);
  } else if (/\/bin\/oxlint$/.test(program)) {
    removeOptions(/^--(fix(-suggestions|-dangerously)?|silent)$/);
  } else if (/\/@biomejs\/biome\/bin\/biome$/.test(program)) {
    editBiomeArguments();
  } else if (/\/(bin-)?prettier\.c?js$/.test(program)) {
    require("./prettier.cjs").install(program);
  }
}

function editBiomeArguments() {
  if (!["check", "ci", "format", "lint"].includes(process.argv[2])) return;
  const takesValue = /^--(max-diagnostics|reason)$/;
  process.argv = process.argv.filter((_, index, argv) => !takesValue.test(argv[index - 1]));
  removeOptions(/^--(write|fix|apply(-unsafe)?|unsafe|suppress|(max-diagnostics|reason)(=.*)?)$/);
  process.argv.splice(3, 0, BIOME_MAX_DIAGNOSTICS);
}

function removeOptions(pattern) {
  process.argv = process.argv.filter((argument) => !pattern.test(argument));
}

module.exports = { install };
