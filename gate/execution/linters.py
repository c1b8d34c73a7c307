"""Instrument a lint or typecheck command, and parse its output."""

import re
from collections import defaultdict
from collections.abc import Iterable

from gate.execution.reports.format_diffs import add_unformatted_lines
from gate.execution.reports.pre_commit import add_failed_hooks
from gate.execution.reports.text import parse_diagnostics
from gate.model.runs import Diagnostic, RunRequest
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.registry import Registry
from gate.plugins.run_context import RunContext
from gate.plugins.tools import LinterOutput
from gate.support.code_text import compile_regex
from gate.support.process import ProcessResult
from gate.support.shell import edit_arguments

_SIGNAL_EXIT_CODES = (134, 137, 139)
"""What a shell returns for SIGABRT, SIGKILL and SIGSEGV."""


def prepare_run(context: RunContext, request: RunRequest, registry: Registry) -> None:
    _disable_autofix(context, registry)
    for linter in registry.linters:
        if linter.prepare_run:
            linter.prepare_run(context, request)


def _disable_autofix(context: RunContext, registry: Registry) -> None:
    """Disable autofix options, or the linter would check code that is not in the pull request."""
    edits_by_program = defaultdict(list)
    for autofix in (autofix for linter in registry.linters for autofix in linter.autofixes):
        words = autofix.command.split()
        # The shim repeats this edit, so also remove `autofix.add` to keep it idempotent.
        remove = (*autofix.remove, *autofix.add)
        context.script = edit_arguments(
            context.script, words, add=autofix.add, remove=remove, launchers=autofix.launchers
        )
        if autofix.uses_shim:
            edits_by_program[words[0]].append((words, autofix.add, remove))
    for program, edits in edits_by_program.items():
        context.wrap_program(program, "autofix", edits=edits)


def parse_results(
    context: RunContext, request: RunRequest, process: ProcessResult, registry: Registry
) -> ParsedReport:
    structured_results, output = ParsedReport(), process.output
    includes_warnings = request.command.stage == "lint"
    for linter in registry.linters:
        if linter.parse_output:
            report = linter.parse_output(context, LinterOutput(output, includes_warnings))
            report.linter_names.update(linter.names if report.diagnostics else ())
            structured_results.merge(report)
            if report.diagnostics is not None and linter.location_pattern:
                output = re.sub(linter.location_pattern, "", output)
    if process.is_truncated:
        results = ParsedReport(errors=["it printed more than can be read"])
    else:
        diagnostics = parse_diagnostics(
            output,
            context.paths,
            registry.output_dialects,
            include_warnings=includes_warnings,
        )
        results = _classify_exit(process.exit_code, output, registry)
        diagnostics = identify_formatters(diagnostics, registry)
        results.diagnostics = add_unformatted_lines(diagnostics, output, context.paths) or None
    results.merge(structured_results)
    add_failed_hooks(results, process.output, context)
    return results


def identify_formatters(diagnostics: Iterable[Diagnostic], registry: Registry) -> list[Diagnostic]:
    """Set `formatter` in the diagnostics of generic formats that are about a whole file."""
    messages = [linter.format_message for linter in registry.linters if linter.format_message]

    def identify(diagnostic: Diagnostic) -> Diagnostic:
        for message in () if diagnostic.formatter else messages:
            if compile_regex(message.pattern).search(diagnostic.message):
                lines = (diagnostic.line,) if diagnostic.line and message.has_first_line else ()
                return diagnostic._replace(
                    formatter=message.formatter, unformatted_lines=lines, is_diff_truncated=True
                )
        return diagnostic

    return list(map(identify, diagnostics))


def _classify_exit(exit_code: int, output: str, registry: Registry) -> ParsedReport:
    """Return a report that says whether the tool crashed or stopped early."""
    results = ParsedReport()
    if not exit_code:
        return results
    abort_patterns = (pattern for linter in registry.linters for pattern in linter.abort_patterns)
    results.is_partial = any(re.search(pattern, output) for pattern in abort_patterns)
    crash_patterns = [pattern for linter in registry.linters for pattern in linter.crash_patterns]
    if crash_patterns and (crash := re.search(f"(?m)^(?:{'|'.join(crash_patterns)})", output)):
        results.errors.append(f"the tool crashed (`{crash[0].strip()}`)")
    elif exit_code < 0 or exit_code in _SIGNAL_EXIT_CODES:
        results.errors.append(f"the tool was killed by signal {abs(exit_code) % 128}")
    return results
