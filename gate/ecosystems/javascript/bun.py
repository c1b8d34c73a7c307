"""`bun test`, through the JUnit report that `BUN_OPTIONS` requests."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from gate.ecosystems.javascript.assertion_failures import is_assertion_failure
from gate.execution.event_log import parse_event_logs, read_events
from gate.execution.reports.formats import parse_report
from gate.model.roles import FileRoles
from gate.model.runs import RunRequest, TestResult
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.path_resolver import PathResolver
from gate.plugins.run_context import HOOKS_DIRECTORY, RANDOM_SEED, RunContext
from gate.plugins.tools import (
    JUnitClass,
    OutputDialect,
    SupportEntry,
    TestContainer,
    TestRunner,
)
from gate.support.process import ProcessResult

_QUEUE_FILE = "bun-queue"
_LATEST_REPORT = "bun.xml"
_LOAD_FAILURE_NAME = "(unhandled error)"
_TEST_EXTENSIONS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_INVOCATION = r"\bbun test\b[^\n;&|]*"
_EXPECTED_FAILURE = r"\b(?:test|it)[\w.]*\.failing\b"
_COMPARED_VALUES = r"(?m)^(Expected.*: .*)\n(Received.*: .*)$"


class BunTestRunner(TestRunner):
    names = ("bun test",)
    support = (
        SupportEntry(
            "Bun",
            "test/cart.test.js::sums::adds",
            "its JUnit report, through `BUN_OPTIONS`",
            "1.5",
            supports_test_evidence=True,
        ),
    )

    def prepare_run(self, context: RunContext, request: RunRequest) -> None:
        # Bun writes one JUnit report, so the gate's would replace the project's.
        if request.command.report or "junit" in context.paths.read_text("bunfig.toml"):
            return
        (context.scratch_directory / _QUEUE_FILE).touch()
        preload = _escape_spaces(HOOKS_DIRECTORY / "bun.cjs")
        report = _escape_spaces(context.scratch_directory / _LATEST_REPORT)
        options = f"--preload={preload} --reporter=junit --reporter-outfile={report}"
        if _always_shuffles_without_seed(context):
            options += f" --seed={RANDOM_SEED}"
        context.prepend_to_variable("BUN_OPTIONS", options)

    def parse_results(self, context: RunContext, process: ProcessResult) -> ParsedReport:
        results = parse_event_logs(context, "bun")
        queue_file = context.scratch_directory / _QUEUE_FILE
        directories = dict(read_events(queue_file)) if queue_file.exists() else {}
        for position, (process_id, directory) in enumerate(directories.items(), 1):
            name = _LATEST_REPORT if position == len(directories) else f"bun-{process_id}.xml"
            if (report := context.scratch_directory / name).exists():
                results.merge(_parse_report(report, directory, context.paths))
                results.is_partial |= "Bailed out after" in process.output
            else:  # Bun crashed, or the command chose another reporter.
                results.is_partial |= process.exit_code != 0
        return results

    def is_assertion_failure(self, test: TestResult, paths: PathResolver, roles: FileRoles) -> bool:
        return is_assertion_failure(test, paths, roles)


def _always_shuffles_without_seed(context: RunContext) -> bool:
    """Return whether every `bun test` of the command needs `--seed`, which turns on shuffling.

    The hook seeds each other invocation, but no hook runs in the parent of `--parallel` workers.
    """
    if not any(path.endswith(_TEST_EXTENSIONS) for path in context.paths.tree.paths):
        return False
    script = "\n".join((context.script, *context.list_child_scripts()))
    invocations = re.findall(_INVOCATION, script)
    if not invocations:
        return False
    settings = context.paths.read_text("bunfig.toml")
    if re.search(r"--seed\b|(?m:^) *seed *=", f"{script}\n{settings}"):
        return False
    is_random_by_default = bool(re.search(r"(?m)^ *randomize *= *true", settings))
    return is_random_by_default or all("--randomize" in invocation for invocation in invocations)


def _escape_spaces(path: Path) -> str:
    return str(path).replace(" ", "\\ ")


def _parse_report(file: Path, directory: str, paths: PathResolver) -> ParsedReport:
    """Parse the report of an invocation whose working directory was `directory`."""

    def resolve_class(junit_class: JUnitClass, paths: PathResolver) -> TestContainer:
        path = paths.get_relative_path(Path(directory, junit_class.file))
        # The outermost suite is the file.
        return TestContainer(path or junit_class.file, path, junit_class.suite_names[1:])

    read_lines = cache(lambda path: paths.tree.read_text(path).split("\n"))
    report = parse_report(file, paths, [OutputDialect(resolve_junit_class=resolve_class)])
    report.tests = [_normalize_result(test, read_lines) for test in report.tests or ()]
    report.invocation_count = 1
    return report


def _normalize_result(test: TestResult, read_lines: Callable[[str], list[str]]) -> TestResult:
    # The report lists an expected failure as passed, so only the test's source identifies it.
    if test.outcome == "passed" and test.path and test.line:
        declaration = "".join(read_lines(test.path)[test.line - 1 : test.line])
        if re.search(_EXPECTED_FAILURE, declaration):
            return test._replace(outcome="skipped", message="expected failure")
    # The first line names only the matcher, so the compared values are moved to the top.
    if values := re.search(_COMPARED_VALUES, test.message):
        test = test._replace(message=f"{values[1]}, {values[2]}\n{test.message}")
    return test._replace(name="") if test.name == _LOAD_FAILURE_NAME else test
