"""Parse the diagnostics that linters and type checkers print as text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from gate.execution.reports.format_diffs import BLACK, RUFF
from gate.model.runs import Diagnostic
from gate.plugins.parsed_report import InvalidReportError, ParsedReport, parse_line_number
from gate.plugins.path_resolver import PathResolver
from gate.plugins.tools import OutputDialect
from gate.support.code_text import compile_regex
from gate.support.process import remove_ansi_escapes

_MAX_LINE_LENGTH = 2000

_PATH = r"(?P<path>(?:[A-Za-z]:[\\/])?[^\s:][^:]*?)"
_DIAGNOSTIC_PATTERNS = (
    # a.ts:1:2 - error text
    rf" *{_PATH}:(?P<line>\d+):\d+ - (?P<text>(?:error|warning|information)\b.*)",
    # a.py:1:2: text
    rf"(?:vet: )?{_PATH}:(?:cell \d+:)?(?P<line>\d+)(?::\d+){{0,3}}: +(?P<text>.*)",
    # a.ts(1,2): error text
    rf"{_PATH}\((?P<line>\d+),\d+\): (?P<text>(?:error|warning) .*)",
)
_CODE_PATTERNS = (
    r"(?P<code>[A-Z]+\d+|unformatted):? (?:\[\*\] )?(?P<message>.*)",
    r"(?P<code>[a-z]+(?:-[a-z]+)+): (?:\[\*\] )?(?P<message>.*)",
    r"(?P<message>.*\S)  \[(?P<code>[\w-]+)\]",
    r"(?P<message>.*) \((?P<code>report\w+)\)",
)
_SEVERITY = r"(error|warning|note|information|help)(?:\[([\w-]+)\])?:? +"
_LOCATION_BELOW_MESSAGE = rf" *--> {_PATH}:(?:cell \d+:)?(?P<line>\d+):\d+"
_MESSAGE_BELOW_PATH = r" +(\d+):\d+ +(error|warning) +(.*)"
_WORKFLOW_ANNOTATION = r"::(error|warning) (.*?)::(.*)"
_UNFORMATTED_FILE = r"Would reformat: (.+)|would reformat (.+)"
_SUCCESS_MESSAGE = r"All checks passed|Success: no issues|0 (errors|issues)"


class _RawDiagnostic(NamedTuple):
    path: str
    line: str
    text: str
    code: str = ""
    formatter: str = ""


def parse_text_report(
    file: Path, paths: PathResolver, dialects: Sequence[OutputDialect]
) -> ParsedReport:
    text = remove_ansi_escapes(file.read_bytes()).decode("utf-8-sig", errors="replace")
    text = text.replace("\r\n", "\n")
    diagnostics = parse_diagnostics(text, paths, dialects)
    if not diagnostics and not re.match(_SUCCESS_MESSAGE, text):
        raise InvalidReportError("is in no known format")
    return ParsedReport(diagnostics=diagnostics)


def parse_diagnostics(
    text: str,
    paths: PathResolver,
    dialects: Sequence[OutputDialect],
    *,
    include_warnings: bool = True,
) -> list[Diagnostic]:
    severities = ("error", "warning") if include_warnings else ("error",)
    diagnostics = []
    for path, line, message, code, formatter in _scan_lines(text, dialects):
        if severity := compile_regex(_SEVERITY).match(message):
            if severity[1] not in severities:
                continue
            message, code = message[severity.end() :], severity[2] or code
        if match := _match_any(_CODE_PATTERNS, message):
            message, code = match["message"].replace("\N{NO-BREAK SPACE}", ""), match["code"]
        # Timestamps, network addresses and stack frames also match `path:line`.
        if paths.resolve(path) or (code and " " not in path):
            line_number = parse_line_number(line)
            diagnostic = paths.create_diagnostic(path, line_number, code, message)
            diagnostics.append(diagnostic._replace(formatter=formatter))
    return diagnostics


def _scan_lines(text: str, dialects: Sequence[OutputDialect]) -> Iterator[_RawDiagnostic]:
    patterns = list(_DIAGNOSTIC_PATTERNS)
    for dialect in dialects:
        patterns += dialect.diagnostic_patterns
    heading = ""
    # Join pyright's continuation lines, since the last one ends in the rule code.
    text = text.replace("\n  \N{NO-BREAK SPACE}", " ")
    for line_match in re.finditer(".+", text):
        line = line_match[0][:_MAX_LINE_LENGTH].rstrip()
        if match := compile_regex(_LOCATION_BELOW_MESSAGE).fullmatch(line):
            yield _RawDiagnostic(match["path"], match["line"], heading)
        elif match := compile_regex(_MESSAGE_BELOW_PATH).fullmatch(line):
            message, separator, code = match[3].rpartition("  ")
            message, code = (message.rstrip(), code) if separator else (code, "")
            yield _RawDiagnostic(heading, match[1], f"{match[2]}: {message}", code)
        elif match := compile_regex(_WORKFLOW_ANNOTATION).fullmatch(line):
            fields = dict(field.partition("=")[::2] for field in match[2].split(","))
            message = unquote(match[3]).partition("\n")[0]
            message = re.sub(r"^[^:]*:\d+:\d+: ", "", message)
            path = unquote(fields.get("file", ""))
            yield _RawDiagnostic(path, fields.get("line", ""), f"{match[1]}: {message}")
        elif match := compile_regex(_UNFORMATTED_FILE).fullmatch(line):
            path, formatter = (match[1], RUFF) if match[1] else (match[2], BLACK)
            yield _RawDiagnostic(path, "", "The file is not formatted.", "format", formatter)
        elif match := _match_any(patterns, line):
            yield _RawDiagnostic(match["path"], match["line"], match["text"])
        elif line and not line[0].isspace():
            heading = line


def _match_any(patterns: Iterable[str], text: str) -> re.Match[str] | None:
    matches = (compile_regex(pattern).fullmatch(text) for pattern in patterns)
    return next(filter(None, matches), None)
