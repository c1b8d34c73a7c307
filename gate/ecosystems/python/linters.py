"""Python's linters, type checkers and formatters."""

from gate.model.runs import RunRequest
from gate.plugins.formatting import UNIFIED_HUNKS, create_format_diagnostics, parse_unified_hunks
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.run_context import RunContext
from gate.plugins.tools import Autofix, FormatMessage, Linter, LinterOutput
from gate.support.code_text import compile_regex
from gate.support.shell import split_commands

_LAUNCHERS = ("uvx",)
_ISORT_MESSAGE = " Imports are incorrectly sorted and/or formatted."
_ISORT_ERROR = rf"(?m)^ERROR: (.+){_ISORT_MESSAGE}$"
_ISORT_DIFF = rf"(?m)^--- ([^\t\n]+):before\t.*\n\+\+\+ .*\n({UNIFIED_HUNKS})"


def _prepare_ruff(context: RunContext, request: RunRequest) -> None:
    if request.command.report:
        return
    # Only the slower full format shows every line that the formatter would change.
    may_format = any("ruff check" not in step.text for step in split_commands(context.script))
    context.environment["RUFF_OUTPUT_FORMAT"] = "full" if may_format else "concise"
    if may_format:
        context.wrap_program("ruff", hook="ruff_format")


def _parse_isort_output(context: RunContext, output: LinterOutput) -> ParsedReport:
    if _ISORT_MESSAGE not in output.text:
        return ParsedReport()
    diffs = dict(compile_regex(_ISORT_DIFF).findall(f"{output.text}\n"))
    lines_by_path = {
        path: parse_unified_hunks(diffs.get(path, ""))
        for path in compile_regex(_ISORT_ERROR).findall(output.text)
    }
    diagnostics = create_format_diagnostics("isort", lines_by_path, context.paths)
    return ParsedReport(diagnostics=diagnostics or None)


def _prepare_mypy(context: RunContext, _request: RunRequest) -> None:
    # With `pretty`, the wrapping of a message would depend on the width of its line number.
    context.environment["MYPY_FORCE_TERMINAL_WIDTH"] = "100000"


LINTERS = (
    Linter(
        names=("ruff",),
        autofixes=(
            Autofix(
                "ruff check", ("--no-fix", "--no-fix-only"), ("--fix", "--fix-only"), _LAUNCHERS
            ),
            Autofix("ruff format", add=("--check",), launchers=_LAUNCHERS),
        ),
        format_message=FormatMessage(
            "File would be reformatted", "ruff format", has_first_line=True
        ),
        crash_patterns=(r"ruff failed$", r"error: Ruff crashed"),
        prepare_run=_prepare_ruff,
    ),
    Linter(
        names=("mypy",),
        crash_patterns=(r".{0,200}: error: INTERNAL ERROR",),
        abort_patterns=(r"errors prevented further checking",),
        prepare_run=_prepare_mypy,
    ),
    Linter(names=("flake8",), crash_patterns=(r"Traceback \(most recent call last\):",)),
    Linter(names=("pyright",)),
    Linter(autofixes=(Autofix("black", ("--check", "--diff"), launchers=_LAUNCHERS),)),
    Linter(
        names=("isort",),
        autofixes=(Autofix("isort", ("--check", "--diff"), ("--check-only",), _LAUNCHERS),),
        parse_output=_parse_isort_output,
    ),
)
