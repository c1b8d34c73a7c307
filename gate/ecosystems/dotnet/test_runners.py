"""`dotnet test`, through a shim that adds the TRX logger."""

import re
from pathlib import Path

from gate.execution.reports.compile_errors import parse_compile_errors
from gate.execution.reports.formats import parse_report
from gate.model.runs import RunRequest
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.run_context import RunContext
from gate.plugins.tools import SupportEntry, TestRunner
from gate.support.process import ProcessResult

_COMPILE_ERROR = r"(?m)^[ \t]*(/[^(\n]+)\((\d{1,9}),[\d,]+\): error (.*?)(?: \[/.*\])?$"
_BUILD_ERROR = r"(?m): error (?:MSB|NU|NETSDK)\d+: "
_REPORT_PATH = r"(?m)^Results File: (/.*\.trx)$"
_ABORTED_RUN = "Test Run Aborted"


class DotnetTestRunner(TestRunner):
    """A suite is a test class, with its namespace."""

    names = ("dotnet test",)
    support = (
        SupportEntry(
            "dotnet test",
            "Shop.CartTests::Adds",
            "its TRX reports, through a shim on `PATH`",
            "SDK 10",
        ),
    )

    def prepare_run(self, context: RunContext, request: RunRequest) -> None:
        # Microsoft.Testing.Platform rejects the options of VSTest.
        paths = context.paths
        settings = paths.read_text("global.json") + paths.read_text(paths.root / "global.json")
        if "Microsoft.Testing.Platform" in settings:
            return
        context.wrap_program(
            "dotnet",
            hook="report_option",
            subcommand=["test"],
            options=["--logger", "trx;LogFilePrefix={}"],
            excluding_option=r"-[th?]|--list-tests|--help",
        )

    def parse_results(self, context: RunContext, process: ProcessResult) -> ParsedReport:
        logs = context.list_logs("dotnet")
        results = ParsedReport(invocation_count=len(logs))
        if not logs:
            return results
        for file in _find_reports(context, process.output):
            results.merge(parse_report(file, context.paths, []))
        if not process.exit_code:
            return results
        if failures := parse_compile_errors(_COMPILE_ERROR, process.output, context.paths):
            results.merge(ParsedReport(failures, is_partial=True))
        if _ABORTED_RUN in process.output:
            results.errors.insert(0, "the test host ended before its tests did")
        results.is_partial |= bool(results.errors or re.search(_BUILD_ERROR, process.output))
        return results


def _find_reports(context: RunContext, output: str) -> list[Path]:
    """There is one report for each project and target framework."""
    # The command's own TRX logger replaces the gate's.
    candidates = re.findall(_REPORT_PATH, output) if "Results File: " in output else []
    printed_paths = filter(context.paths.get_relative_path, candidates)
    return sorted({*context.scratch_directory.glob("dotnet-*.trx"), *map(Path, printed_paths)})
