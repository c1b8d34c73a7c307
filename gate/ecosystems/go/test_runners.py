"""`go test`, instrumented through a shim that logs its JSON events."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gate.ecosystems.go.output import ModuleIndex
from gate.ecosystems.go.overlay import write_overlay
from gate.model.roles import FileRoles
from gate.model.runs import Outcome, RunRequest, TestResult
from gate.model.tree import FileTree
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.path_resolver import PathResolver
from gate.plugins.run_context import RunContext
from gate.plugins.tools import SupportEntry, TestRunner
from gate.support.process import ProcessResult

_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_STATUS_LINE = r"\s*(?:=== [A-Z]+ |--- [A-Z]+: |FAIL\b|PASS$|# |exit status )"
_LOCATION = r"([^\s:]+\.go):(\d{1,9})(?::\d+)?: "
_TEST_CODE_PATH = r"^(?!vendor/).*(?:test|e2e|integration).*\.go$"
_PROGRAM_LAUNCHER = rb'/(?:exec|testscript|icmd|gexec)"'
_DEFAULT_FAILURE_MESSAGE = "a subtest failed, or the test gave no reason"
"""Do not reword this message: it is part of waiver fingerprints."""


class GoTestRunner(TestRunner):
    """A suite is the directory of a package."""

    names = ("go test",)
    support = (
        SupportEntry(
            "go test",
            "store::TestFee::zero",
            "`-json`, through a shim on `PATH`",
            "Go 1.26",
            selectable_units="files, tests",
            supports_test_evidence=True,
        ),
    )

    def prepare_run(self, context: RunContext, request: RunRequest) -> None:
        overlay = write_overlay(context, request) if request.probes or request.mutation else None
        starts_programs = overlay and request.probes and _do_tests_start_programs(request.tree)
        context.wrap_program(
            "go",
            hook="go",
            overlay=overlay and str(overlay),
            program_root=str(context.paths.root) if starts_programs else None,
        )

    def parse_results(self, context: RunContext, process: ProcessResult) -> ParsedReport:
        results = ParsedReport()
        for log in context.list_logs("go"):
            results.merge(_LogParser(context.paths).parse(log))
        return results

    def is_assertion_failure(self, test: TestResult, paths: PathResolver, roles: FileRoles) -> bool:
        """`t.Error` and assertion libraries print their location. So does `t.Log`.

        Other output may precede them, and a panic may follow them.
        """
        locations = [(test.path, test.line)] + [
            (paths.resolve(file, test.suite), int(line))
            for file, line in re.findall(_LOCATION, test.message)
        ]
        return bool(test.name) and any(
            roles.is_test(path) and not _only_logs(paths.tree.read_text(path), line)
            for path, line in locations
            if path and line
        )

    def list_suite_files(self, suite: str, tree: FileTree, roles: FileRoles) -> list[str] | None:
        directory = "" if suite == "." else suite
        names = tree.directories.get(directory, ()) if suite else ()
        paths = (posixpath.join(directory, name) for name in names if name.endswith(".go"))
        return list(filter(roles.is_test, paths)) or None


def _do_tests_start_programs(tree: FileTree) -> bool:
    paths = (path for path in tree.paths if re.search(_TEST_CODE_PATH, path))
    return any(re.search(_PROGRAM_LAUNCHER, data) for _, data in tree.read_many(paths))


def _only_logs(source: str, line: int) -> bool:
    """Return whether `line` calls `t.Log`, and the rest of its block does not call `t.Fail`."""
    text = "\n".join(source.split("\n")[line - 1 :])
    return bool(re.match(r".*\.Logf?\((?![^}]*\.Fail(?:Now)?\()", text))


class _LogParser:
    def __init__(self, paths: PathResolver) -> None:
        self._paths = paths
        self._modules = ModuleIndex(paths)
        self._tests: list[TestResult] = []
        self._is_partial = False
        self._output: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._running_tests: dict[str, dict[str, None]] = defaultdict(dict)
        self._packages_with_failed_tests: set[str] = set()

    def parse(self, log: Path) -> ParsedReport:
        for event in _read_events(log):
            action, test = event.get("Action"), event.get("Test", "")
            package = event.get("Package") or event.get("ImportPath", "")
            if "Output" in event:
                self._output[package, test].append(event["Output"])
            elif action == "run" and not test.startswith("Benchmark"):
                self._running_tests[package][test] = None
            elif action in _OUTCOMES:
                self._handle_end_event(
                    package, test, _OUTCOMES[action], event.get("FailedBuild", "")
                )
        return ParsedReport(self._tests, is_partial=self._is_partial, invocation_count=1)

    def _handle_end_event(
        self, package: str, test: str, outcome: Outcome, failed_build: str
    ) -> None:
        """Handle the end of `test`, or of the whole package if `test` is empty."""
        output = self._output.pop((package, test), [])
        if outcome == "failed" and any(line.startswith("panic: ") for line in output):
            self._is_partial = True
        if test:
            self._running_tests[package].pop(test, None)
            self._add_result(package, test, outcome, output)
            if outcome == "failed":
                self._packages_with_failed_tests.add(package)
        elif unfinished_tests := self._running_tests.pop(package, None):  # timeout or `os.Exit`
            self._is_partial = True
            for name in unfinished_tests:
                self._add_result(package, name, "failed", self._output[package, name] + output)
        elif outcome == "failed" and package not in self._packages_with_failed_tests:
            self._add_result(package, "", "failed", self._output[failed_build, ""] + output)

    def _add_result(self, package: str, test: str, outcome: Outcome, output: list[str]) -> None:
        suite = self._modules.get_package_directory(package) or package
        result = TestResult(suite, test.replace("/", "::"), outcome)
        if outcome != "passed":
            lines = (line.strip() for line in output if not re.match(_STATUS_LINE, line))
            message = "\n".join(lines).strip()
            location = re.match(_LOCATION, message)
            if location and (path := self._paths.resolve(location[1], suite)):
                message = message[location.end() :]
                result = result._replace(path=path, line=int(location[2]))
            elif not message and outcome == "failed":
                message = _DEFAULT_FAILURE_MESSAGE
            result = result._replace(message=message)
        self._tests.append(result)


def _read_events(log: Path) -> Iterator[dict[str, Any]]:
    with log.open("rb") as lines:
        yield from (json.loads(line) for line in lines if line.endswith(b"}\n"))
