"""CTest, through a shim that requests its JUnit report."""

from gate.execution.reports.compile_errors import parse_compile_errors
from gate.execution.reports.formats import parse_report
from gate.model.runs import RunRequest
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.run_context import RunContext
from gate.plugins.tools import SupportEntry, TestRunner
from gate.support.process import ProcessResult

_EXCLUDING_OPTION = (
    r"-[NSDTh]|-SP|--(?:output-junit|show-only|script|dashboard|build-and-test|version|help).*"
)
_COMPILE_ERROR = r"(?m)^(/[^:\n]+):(\d{1,9}):(?:\d+:)? (?:fatal )?error: (.*)"


class CTestRunner(TestRunner):
    """The report names no file, so all tests belong to the project's `CMakeLists.txt`."""

    names = ("ctest",)
    support = (
        SupportEntry(
            "CTest", "CMakeLists.txt::adds", "its JUnit report, through a shim on `PATH`", "3.25"
        ),
    )

    def prepare_run(self, context: RunContext, request: RunRequest) -> None:
        context.wrap_program(
            "ctest",
            hook="report_option",
            subcommand=[],
            options=["--output-junit", "{}.xml"],
            excluding_option=_EXCLUDING_OPTION,
        )

    def parse_results(self, context: RunContext, process: ProcessResult) -> ParsedReport:
        results = ParsedReport()
        for log in context.list_logs("ctest"):
            if (file := log.with_suffix(".xml")).exists():  # CTest writes it from version 3.21.
                report = parse_report(file, context.paths, [])
                path = context.paths.resolve("CMakeLists.txt")
                tests = report.tests or ()
                report.tests = [test._replace(suite=path or "ctest", path=path) for test in tests]
                report.is_partial = report.has_failures and "--stop-on-failure" in log.read_text()
                report.invocation_count = 1
                results.merge(report)
        # The old failures of one invocation must not explain the exit code of another.
        lacks_report = 0 < results.invocation_count < len(context.list_logs("ctest"))
        results.is_partial |= lacks_report and process.exit_code != 0
        builds_tests = "cmake --build" in context.script and "ctest" in context.script
        if process.exit_code and builds_tests and results.tests is None:
            failures = parse_compile_errors(_COMPILE_ERROR, process.output, context.paths)
            return ParsedReport(failures or None, is_partial=True)
        return results
