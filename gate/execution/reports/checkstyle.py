"""Parse Checkstyle XML, which many linters can write."""

from pathlib import Path

from gate.execution.reports import xml
from gate.plugins.parsed_report import ParsedReport, parse_line_number
from gate.plugins.path_resolver import PathResolver


def parse_checkstyle(file: Path, paths: PathResolver) -> ParsedReport:
    diagnostics = [
        paths.create_diagnostic(
            ancestors[-1].get("name"),
            parse_line_number(error.get("line")),
            error.get("source", "").removeprefix("eslint.rules."),
            error.get("message") or error.text or "",
        )
        for error, ancestors in xml.iter_elements(file, ("error", "exception"))
        if error.get("severity") != "ignore"
    ]
    return ParsedReport(diagnostics=diagnostics)
