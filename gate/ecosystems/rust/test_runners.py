"""`cargo test`, instrumented through a shim that logs its output."""

import posixpath
import re
from functools import lru_cache
from pathlib import Path, PurePath

from gate.ecosystems.rust import libtest, output
from gate.model.roles import FileRoles
from gate.model.runs import RunRequest, TestResult
from gate.model.tree import FileTree
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.path_resolver import PathResolver
from gate.plugins.run_context import RunContext
from gate.plugins.tools import SupportEntry, TestRunner
from gate.support.process import ProcessResult

_TARGET_HEADER = (
    r" +(?:Running .* \((?P<binary>.+)\)|Running `(?P<command>.+)`|Doc-tests (?P<library>\S+))"
)


class CargoTestRunner(TestRunner):
    """A suite is the root file of a target: a crate, or one file of integration tests."""

    names = ("cargo test",)
    support = (
        SupportEntry(
            "cargo test", "src/lib.rs::tests::cuts", "its output, through a shim on `PATH`", "1.95"
        ),
    )

    def prepare_run(self, context: RunContext, request: RunRequest) -> None:
        context.wrap_program("cargo", hook="cargo")

    def parse_results(self, context: RunContext, process: ProcessResult) -> ParsedReport:
        results = ParsedReport()
        for log in context.list_logs("cargo"):
            results.merge(_parse_log(log, context.paths))
        return results

    def list_suite_files(self, suite: str, tree: FileTree, roles: FileRoles) -> list[str] | None:
        if not suite.endswith(".rs"):
            return None
        directory, name = posixpath.split(suite)
        if name not in ("lib.rs", "main.rs"):
            return [suite]
        prefix = f"{directory}/".lstrip("/")
        return [path for path in _find_files_with_tests(tree) if path.startswith(prefix)]


@lru_cache(maxsize=2)
def _find_files_with_tests(tree: FileTree) -> list[str]:
    """List the Rust files with a test attribute. Cached per tree, since every crate needs them."""
    return tree.find_files_containing(["test]", "test("], lambda path: path.endswith(".rs"))


def _parse_log(log: Path, paths: PathResolver) -> ParsedReport:
    messages, lines = output.read_cargo_log(log)
    compile_failures: dict[str, TestResult] = {}
    for entry in output.filter_compiler_messages(messages, "error"):
        suite, error = _get_suite(entry, paths), output.parse_compiler_message(entry, paths)
        text = entry["message"]["rendered"]
        failure = TestResult(suite, "", "failed", text, error.path, error.line)
        compile_failures.setdefault(suite, failure)
    if compile_failures:
        return ParsedReport(list(compile_failures.values()), is_partial=True, invocation_count=1)

    results = ParsedReport(invocation_count=1)
    for suite, section in _split_by_target(lines, _map_targets_to_suites(messages, paths)):
        results.merge(libtest.parse_output(suite, section, paths))
    return results


def _get_suite(entry: output.CargoMessage, paths: PathResolver) -> str:
    root_file: str = entry["target"]["src_path"]
    return paths.get_relative_path(root_file) or root_file


def _map_targets_to_suites(
    messages: list[output.CargoMessage], paths: PathResolver
) -> dict[str, str]:
    """Map the name of each test binary, and of each library with doctests, to its suite."""
    suites: dict[str, str] = {}
    for entry in (entry for entry in messages if entry["reason"] == "compiler-artifact"):
        if entry["executable"]:
            suites.setdefault(PurePath(entry["executable"]).name, _get_suite(entry, paths))
        if entry["target"]["doctest"]:
            suites[entry["target"]["name"].replace("-", "_")] = _get_suite(entry, paths)
    return suites


def _split_by_target(lines: list[str], suites: dict[str, str]) -> list[tuple[str, list[str]]]:
    sections: list[tuple[str, list[str]]] = []
    for line in lines:
        header = re.fullmatch(_TARGET_HEADER, line)
        words = header[header.lastindex or 0].split() if header else []
        # With `--verbose` the header is a command line, whose first or last word is the binary.
        names = (PurePath(word).name for word in words[:1] + words[-1:])
        if suite := next((suites[name] for name in names if name in suites), None):
            sections.append((suite, []))
        elif sections:
            sections[-1][1].append(line)
    return sections
