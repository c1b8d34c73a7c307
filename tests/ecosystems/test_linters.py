"""Each linter and formatter, run with its autofix option on files that already have a finding."""

import json
import os
from typing import NamedTuple

import pytest

from tests.support.running import get_locations, needs, run_command
from tests.support.tools import (
    TOOLS_DIRECTORY,
    find_node_modules,
    link_node_modules,
    report_missing_tool,
)

DEBIAN = TOOLS_DIRECTORY / "debian/usr"
# Debian's libraries come last, because they include another version of RubyGems.
RUBOCOP_PROGRAM = f"""#!/usr/bin/env ruby
$LOAD_PATH << "{DEBIAN}/lib/ruby/vendor_ruby"
load "{DEBIAN}/bin/rubocop"
"""


class Source(NamedTuple):
    path: str
    with_old_finding: str
    valid_addition: str
    faulty_addition: str
    """One line."""
    other_files: dict


JAVASCRIPT = "export const a = 1;\n"
LINTED_SCRIPT = Source(
    "src/a.js", f"debugger;\n{JAVASCRIPT}", "export const b = 2;\n", "debugger;\n", {}
)
FORMATTED_SCRIPT = LINTED_SCRIPT._replace(
    with_old_finding=f"export const   z = 0;\n{JAVASCRIPT}",
    faulty_addition="export const c  = 3;\n",
)
GO = Source(
    "a/a.go",
    "package a\n\nvar  z = 0\nvar a = 1\n",
    "var b = 2\n",
    "var  c = 3\n",
    {"go.mod": "module example.com/a\n"},
)
RUST = Source(
    "src/lib.rs",
    "pub fn  z() {}\npub fn a() {}\n",
    "pub fn b() {}\n",
    "pub fn  c() {}\n",
    {"Cargo.toml": '[package]\nname = "a"\nedition = "2021"\n'},
)
RUBY = Source(
    "lib/a.rb",
    "puts( 0)\nputs(1)\n",
    "puts(2)\n",
    "puts( 3)\n",
    {".rubocop.yml": "AllCops: {TargetRubyVersion: 3.1, NewCops: disable, UseCache: false}\n"},
)


def create_case(program, script, source):
    return pytest.param(script, source, marks=needs(program), id=script)


def install_rubocop(project, monkeypatch):
    if not (DEBIAN / "bin/rubocop").exists():
        report_missing_tool("RuboCop")
    monkeypatch.setenv("GEM_PATH", f"{DEBIAN}/share/rubygems-integration/all{os.pathsep}")
    program = project.temp_directory / "bin/rubocop"
    program.parent.mkdir()
    program.write_text(RUBOCOP_PROGRAM)
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def install_tool(project, monkeypatch):
    """Return a function that takes a script, and returns the command and files that run it."""

    def install(script):
        if any(tool in script for tool in ("biome", "oxlint", "prettier")):
            link_node_modules(project)
            package = json.dumps({"type": "module", "scripts": {"lint": script}})
            return "npm run lint", {"package.json": package, ".gitignore": "node_modules"}
        if "rubocop" in script:
            install_rubocop(project, monkeypatch)
        return "sh lint.sh", {"lint.sh": f"{script}\n"}

    return install


def list_lint_findings(project, command):
    result = project.check(policy={"toolchain": {"lint": command}})
    rules = ("lint-error", "inconclusive")
    return [(f["rule"], f["path"], f["line"]) for f in result["findings"] if f["rule"] in rules]


@pytest.mark.parametrize(
    ("script", "source"),
    [
        create_case("npm", "biome lint --write --unsafe src", LINTED_SCRIPT),
        create_case("npm", "biome format --write src", FORMATTED_SCRIPT),
        create_case("npm", "GITHUB_ACTIONS=true CI=true biome ci src", FORMATTED_SCRIPT),
        create_case("npm", "oxlint --fix --fix-suggestions --deny-warnings src", LINTED_SCRIPT),
        create_case("npm", "oxlint src && prettier --write --list-different src", FORMATTED_SCRIPT),
        create_case("cargo", "cargo fmt", RUST),
        create_case("go", 'test -z "$(gofmt -l -w .)"', GO),
        create_case("go", "go fmt ./...", GO),
        create_case("ruby", "rubocop -A", RUBY),
    ],
)
def test_reports_the_new_finding_and_not_the_old_one(project, install_tool, script, source):
    command, files = install_tool(script)
    project.start({**files, **source.other_files, source.path: source.with_old_finding})

    project.commit(append={source.path: source.valid_addition})
    assert list_lint_findings(project, command) == []

    project.commit(append={source.path: source.faulty_addition})
    last_line = (source.with_old_finding + source.valid_addition).count("\n") + 1
    assert list_lint_findings(project, command) == [("lint-error", source.path, last_line)]
    assert project.run_shell("git status --porcelain") == ""


@needs("npm")
@pytest.mark.parametrize(
    ("script", "text", "expected"),
    [
        ("biome lint --max-diagnostics 1 src", "debugger;\n" * 25, 25),
        ("GITHUB_ACTIONS=true biome ci src", "debugger;\n", 1),
        ("CI=true oxlint --silent src", "debugger;\n" * 2, 2),
        ("GITHUB_ACTIONS=true oxlint src", "debugger;\n", 1),
        ("oxlint src", "let = = 1\n", 1),
        ("CI=true prettier -w src", "a  = 1;\n", 1),
        ("prettier --no-semi --check src", "a = 1;\n", 1),
        ("prettier --check src", "let = = 1\n", 1),
    ],
)
def test_parses_each_diagnostic_once(project, install_tool, script, text, expected):
    command, files = install_tool(script)
    run = run_command(project.start({**files, "src/a b.js": text}), command, "lint")

    assert [location.partition(":")[0] for location in get_locations(run)] == [
        "src/a b.js"
    ] * expected
    assert (run.error, run.is_partial) == (None, False)
    assert (project.root / "src/a b.js").read_text() == text


@needs("npm")
@pytest.mark.parametrize(
    ("options", "expected"),
    [("--no-semi --tab-width 4", (5, 6)), ("--config-precedence prefer-file", ())],
)
def test_prettier_lines_follow_the_command_line(project, install_tool, options, expected):
    _, files = install_tool("prettier")
    project.start({**files, "a.js": "if (a) {\n    b()\n}\n\n\n    b()\n"})
    run = run_command(project, f"node_modules/.bin/prettier {options} -c a.js", "lint")
    assert [diagnostic.unformatted_lines for diagnostic in run.diagnostics] == [expected]


@needs("npm")
def test_step_after_a_failed_formatter_counts_as_not_run(project, install_tool):
    command, files = install_tool("prettier --check src && eslint src")
    assert run_command(
        project.start({**files, "src/a.js": "a  = 1;\n"}), command, "lint"
    ).is_partial


@needs("npm")
def test_biome_output_with_omitted_diagnostics_is_unusable(project, install_tool):
    _, files = install_tool("biome")
    project.start({**files, "a.js": "debugger;\n" * 25})
    # The standalone binary does not load the hook.
    _, programs = find_node_modules()
    run = run_command(project, f"{programs}/@biomejs/cli-*64/biome lint a.js", "lint")
    assert run.error == "Biome omits diagnostics without `--max-diagnostics=none`"
