"""PHPUnit, through the JUnit report that a prepended script requests."""

import json
import os
import re

from gate.execution.reports.formats import parse_report
from gate.model.runs import RunRequest, TestResult
from gate.model.test_id import TestId
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.path_resolver import PathResolver
from gate.plugins.run_context import HOOKS_DIRECTORY, RunContext
from gate.plugins.tools import JUnitClass, OutputDialect, SupportEntry, TestContainer, TestRunner
from gate.support.process import ProcessResult

_DATA_SET = r"(?s) with data set (.*)"
_REPEATED_NAME = r"\A[\w\\]+::\w+.*\n"
_RISKY_TEST_ERROR = rb'<error type="PHPUnit\\Framework\\(?:Risky|Output|\w*Cover)\w+">[^<]*</error>'


class PhpUnitRunner(TestRunner):
    names = ("phpunit",)
    support = (
        SupportEntry(
            "PHPUnit",
            "tests/CartTest.php::CartTest::testAdds[#0]",
            "its JUnit report, through `PHP_INI_SCAN_DIR`",
            "9.6",
        ),
    )

    def prepare_run(self, context: RunContext, request: RunRequest) -> None:
        directory = context.scratch_directory / "php"
        directory.mkdir()
        hook = HOOKS_DIRECTORY / "phpunit.php"
        (directory / "scoregate.ini").write_text(f'auto_prepend_file="{hook}"\n')
        # An empty entry stands for PHP's default directory, which enables its extensions.
        default_entry = "" if "PHP_INI_SCAN_DIR" in context.environment else os.pathsep
        context.prepend_to_variable("PHP_INI_SCAN_DIR", f"{directory}{default_entry}", os.pathsep)

    def parse_results(self, context: RunContext, process: ProcessResult) -> ParsedReport:
        results = ParsedReport()
        dialects = [OutputDialect(resolve_junit_class=_resolve_class)]
        for log in context.list_logs("phpunit"):
            file = log.with_suffix(".xml")
            if not (file.exists() and file.stat().st_size):
                errors = ["phpunit ended before its tests did"]
                results.merge(ParsedReport([], errors=errors, is_partial=True))
                continue
            # Before version 10, the report shows a risky test as an error, although it passes.
            file.write_bytes(re.sub(_RISKY_TEST_ERROR, b"", file.read_bytes()))
            report = parse_report(file, context.paths, dialects)
            report.tests = list(map(_normalize_result, report.tests or ()))
            report.is_partial = (
                report.has_failures and json.loads(log.read_text())["stopsAtFailure"]
            )
            report.invocation_count = 1
            results.merge(report)
        return results

    def strip_parameters(self, test_id: TestId) -> TestId:
        if not test_id.suite.endswith(".php"):
            return test_id
        return TestId(test_id.suite, test_id.name.partition("[")[0])


def _resolve_class(junit_class: JUnitClass, paths: PathResolver) -> TestContainer | None:
    """Drop the namespace, which the file implies."""
    path = paths.resolve(junit_class.file)
    return TestContainer(path, path, (junit_class.name.rpartition(".")[2],)) if path else None


def _normalize_result(test: TestResult) -> TestResult:
    return test._replace(
        name=re.sub(_DATA_SET, lambda match: f"[{match[1].strip('"')}]", test.name),
        message=re.sub(_REPEATED_NAME, "", test.message),
    )
