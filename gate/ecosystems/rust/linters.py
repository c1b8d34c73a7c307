"""`cargo clippy`, `cargo check` and `cargo fmt`."""

import re
from collections import defaultdict

from gate.ecosystems.rust import output
from gate.plugins.formatting import create_format_diagnostics, list_replaced_lines
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.run_context import RunContext
from gate.plugins.tools import Autofix, Linter, LinterOutput
from gate.support.code_text import compile_regex

# Older versions print `at line 1:`.
_RUSTFMT_HUNK = r"(?m)^Diff in (.+?)(?::| at line )(\d{1,9}):\n((?:[-+ ].*\n?)*+)"
_CHARACTER_SET_ESCAPE = "\x1b(B"
_NEWLINE_MESSAGE = "Incorrect newline style in "
_LIST_OPTIONS = ("-l", "--files-with-diff", "--message-format=short")
"""These replace the diff with the names of the files."""


def _parse_cargo_logs(context: RunContext, linter_output: LinterOutput) -> ParsedReport:
    levels = ("error", "warning") if linter_output.includes_warnings else ("error",)
    results = ParsedReport()
    for log in context.list_logs("cargo"):
        messages = output.filter_compiler_messages(output.read_cargo_log(log)[0], *levels)
        # A file is compiled once per target, with the same messages each time.
        unique_messages = {entry["message"]["rendered"]: entry for entry in messages}.values()
        diagnostics = [
            output.parse_compiler_message(entry, context.paths) for entry in unique_messages
        ]
        has_compile_error = any(re.fullmatch(r"E\d+|", entry.code) for entry in diagnostics)
        results.merge(ParsedReport(diagnostics=diagnostics, is_partial=has_compile_error))
    return results


def _parse_rustfmt_diffs(context: RunContext, linter_output: LinterOutput) -> ParsedReport:
    if not ("Diff in " in linter_output.text or _NEWLINE_MESSAGE in linter_output.text):
        return ParsedReport()
    text = linter_output.text.replace(_CHARACTER_SET_ESCAPE, "")
    # For a file in which only the line endings are wrong, rustfmt prints no diff.
    paths = compile_regex(rf"(?m)^{_NEWLINE_MESSAGE}(.+)").findall(text)
    lines_by_path: dict[str, list[int]] = defaultdict(list, {path: [] for path in paths})
    for path, first_line, hunk in compile_regex(_RUSTFMT_HUNK).findall(text):
        lines_by_path[path] += list_replaced_lines(hunk, int(first_line))
    diagnostics = create_format_diagnostics("rustfmt", lines_by_path, context.paths)
    return ParsedReport(diagnostics=diagnostics or None)


LINTERS = (
    Linter(
        names=("clippy",),
        # The hook also removes `--fix`.
        prepare_run=lambda context, _request: context.wrap_program("cargo", hook="cargo"),
        parse_output=_parse_cargo_logs,
        location_pattern=r"(?m)^ *--> .*\.rs:\d+:\d+$",
    ),
    Linter(
        names=("rustfmt", "cargo fmt", "nightly fmt"),
        autofixes=(
            Autofix("cargo fmt", add=("--check",), remove=_LIST_OPTIONS),
            # A shim would also affect the build scripts that format generated code.
            Autofix("rustfmt", add=("--check",), remove=_LIST_OPTIONS, uses_shim=False),
        ),
        parse_output=_parse_rustfmt_diffs,
    ),
)
