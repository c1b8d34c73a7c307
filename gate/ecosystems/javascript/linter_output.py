"""Parses the default output of Biome, oxlint and Prettier. Their other formats are generic."""

import json
import re

from gate.model.runs import Diagnostic
from gate.plugins.formatting import create_format_diagnostics, parse_unified_hunks
from gate.plugins.parsed_report import ParsedReport, parse_line_number
from gate.plugins.run_context import RunContext
from gate.plugins.tools import FormatMessage, LinterOutput
from gate.support.code_text import compile_regex

# The message is part of fingerprints: it is that of Biome's GitHub annotation.
_BIOME_FORMAT_MESSAGE = "File content differs from formatting output"
BIOME_FORMAT_ANNOTATION = rf"(?m)^::error title=format,.*::{_BIOME_FORMAT_MESSAGE}$"
BIOME_FORMAT_MESSAGES = FormatMessage(
    f"{_BIOME_FORMAT_MESSAGE}|Formatter would have printed the following", "biome format --write"
)

_BIOME_DIAGNOSTIC = (
    r"(?m)^(?P<path>\S.{0,500}?)(?::(?P<line>\d+):\d+)? "
    r"(?P<code>(?:lint|assist|suppressions|syntax)/\S+|parse|format|organizeImports|plugin)"
    r" +(?:FIXABLE +)?━+\n\n +(?P<severity>[×✖!⚠]) (?P<message>.*)(?P<details>(?:\n(?: .*)?$)*+)"
)
# A line of the diff that has only its old number, and is not an insertion.
_BIOME_REPLACED_LINE = r"(?m)^ +(\d{1,9}) +│ (?!\+ )"
_BIOME_LINE_BEFORE_INSERTION = r"(?m)^ +(\d{1,9}) +\d+ │.*\n +\d+ │ \+ "
_BIOME_TRUNCATION = r"(?m)^ +\d+ more lines truncated$"
_OXLINT_DIAGNOSTIC = (
    r"(?m)^  (?P<severity>[x×!⚠]) (?:(?P<code>[\w@/-]+\([\w/-]+\)): )?(?P<message>.*)\n"
    r"(?:  [|│].*\n)*+ +(?:,-|╭─)\[(?P<path>.+):(?P<line>\d+):\d+\]$"
)
_OXLINT_SUMMARY = r"(?m)^Found \d+ warnings? and (\d{1,9}) errors?\.$"
_PRETTIER_SYNTAX_ERROR = (
    r"(?m)^\[error\] (?P<path>.{1,500}?): (?P<code>\w*SyntaxError): (?P<message>.*) "
    r"\((?P<line>\d+):\d+\)$"
)
_PRETTIER_WARNING = r"(?m)^\[warn\] (.+)"
_WARNING_SYMBOLS = ("!", "⚠")


def parse_biome_output(context: RunContext, output: LinterOutput) -> ParsedReport:
    if "━" not in output.text:
        return ParsedReport()
    # On GitHub Actions, `biome ci` also prints each diagnostic as an annotation.
    has_annotations = bool(compile_regex(r"(?m)^::\w+ title=").search(output.text))
    diagnostics = []
    for match in compile_regex(_BIOME_DIAGNOSTIC).finditer(output.text):
        if match["code"] == "format":
            diagnostics.append(_parse_biome_diff(context, match["path"], match["details"]))
        elif not has_annotations and _is_reported(match, output):
            diagnostics.append(_create_diagnostic(context, match))
    is_truncated = "\nDiagnostics not shown: " in output.text
    return ParsedReport(
        diagnostics=diagnostics or None,
        errors=["Biome omits diagnostics without `--max-diagnostics=none`"] * is_truncated,
    )


def _parse_biome_diff(context: RunContext, path: str, diff: str) -> Diagnostic:
    lines = {int(number) for number in compile_regex(_BIOME_REPLACED_LINE).findall(diff)}
    lines |= {int(n) + 1 for n in compile_regex(_BIOME_LINE_BEFORE_INSERTION).findall(diff)}
    return context.paths.create_diagnostic(path, 1, "", _BIOME_FORMAT_MESSAGE)._replace(
        formatter=BIOME_FORMAT_MESSAGES.formatter,
        unformatted_lines=tuple(sorted(lines)),
        is_diff_truncated=bool(compile_regex(_BIOME_TRUNCATION).search(diff)),
    )


def parse_oxlint_output(context: RunContext, output: LinterOutput) -> ParsedReport:
    if "\nFinished in " not in output.text:
        return ParsedReport()
    matches = list(compile_regex(_OXLINT_DIAGNOSTIC).finditer(output.text))
    diagnostics = [_create_diagnostic(context, m) for m in matches if _is_reported(m, output)]
    # An error in a very long line is printed without its location.
    error_count = sum(map(int, compile_regex(_OXLINT_SUMMARY).findall(output.text)))
    parsed_error_count = sum(match["severity"] not in _WARNING_SYMBOLS for match in matches)
    return ParsedReport(
        diagnostics=diagnostics or None,
        is_partial=bool(matches) and parsed_error_count < error_count,
    )


def parse_prettier_output(context: RunContext, output: LinterOutput) -> ParsedReport:
    events = (
        line for log in context.list_logs("prettier") for line in log.read_bytes().splitlines()
    )
    lines_by_path = {path: parse_unified_hunks(diff) for path, diff in map(json.loads, events)}
    if not lines_by_path and "[warn] Code style issues " in output.text:  # it ran without the hook
        warnings = compile_regex(_PRETTIER_WARNING).findall(output.text)
        lines_by_path = {path: iter(()) for path in warnings if context.paths.resolve(path)}
    diagnostics = create_format_diagnostics("prettier --write", lines_by_path, context.paths)
    if "[error] " in output.text:
        matches = compile_regex(_PRETTIER_SYNTAX_ERROR).finditer(output.text)
        diagnostics += [_create_diagnostic(context, match) for match in matches]
    return ParsedReport(diagnostics=diagnostics or None)


def _is_reported(match: re.Match[str], output: LinterOutput) -> bool:
    return output.includes_warnings or match["severity"] not in _WARNING_SYMBOLS


def _create_diagnostic(context: RunContext, match: re.Match[str]) -> Diagnostic:
    line = parse_line_number(match["line"])
    return context.paths.create_diagnostic(
        match["path"], line, match["code"] or "", match["message"]
    )
