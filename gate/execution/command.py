"""Run one command with instrumentation, and parse its results."""

import re
import tempfile
from copy import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gate.execution import linters, script_steps
from gate.execution.coverage_threshold import fails_only_on_coverage
from gate.execution.evidence.trace_log import parse_trace
from gate.execution.failure_excerpt import extract_failure_excerpt
from gate.execution.missing_tool import detect_missing_tool
from gate.execution.reports.collector import ReportCollector
from gate.execution.results import RunBuilder
from gate.model.runs import LINT_STAGES, PREPARATION_STAGES, TEST_STAGES, Run, RunRequest, Workspace
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.registry import Registry
from gate.plugins.run_context import HOOKS_DIRECTORY, RunContext
from gate.support.process import ProcessResult, ShellRunner

_MAX_OUTPUT_LINES = 30
_MAX_OUTPUT_CHARACTERS = 64 * 1024
_EXCEPTION_LINE = r"(?:Error|Exception)(?: \[\w+\])?: .*"


class _Attempt(NamedTuple):
    run: Run
    crashed: bool
    """It failed in a way that the instrumentation could have caused."""
    crashed_in_hook: bool
    """It failed before the first test result, with a hook's path in its output."""
    exception_lines: set[str]
    reported_pass_count: int
    """The number of passed tests in `command.report`, which needs no instrumentation."""


def execute_command(
    request: RunRequest,
    registry: Registry,
    workspace: Workspace,
    shell: ShellRunner,
    temp_directory: Path,
) -> Run:
    """Run `request.command` in `workspace`, which must contain `request.tree`.

    If the instrumentation crashes a test runner, return the result of a run without it.
    """
    run_attempt = partial(_run_attempt, registry, workspace, shell, temp_directory)
    first_attempt = run_attempt(request, is_instrumented=True)
    # A linter's instrumentation disables autofix, so a linter never runs without it.
    if not first_attempt.crashed or request.command.stage not in TEST_STAGES:
        return first_attempt.run
    full_request = request._replace(selection=None)
    fallback = run_attempt(full_request, is_instrumented=False)
    if not _is_instrumentation_fault(first_attempt, fallback):
        return first_attempt.run
    if request.probes:
        return execute_command(
            request._replace(probes=None), registry, workspace, shell, temp_directory
        )
    # The retry rules out flakiness, the selection, and files that the first attempt left behind.
    retry = run_attempt(full_request, is_instrumented=True)
    if not _is_instrumentation_fault(retry, fallback):
        return first_attempt.run
    return replace(fallback.run, uninstrumented=True)


def _is_instrumentation_fault(instrumented: _Attempt, fallback: _Attempt) -> bool:
    if not instrumented.crashed or fallback.run.timed_out:
        return False
    # A hook's frame is also on the stack of exceptions that the project raises.
    has_new_exception = not instrumented.exception_lines <= fallback.exception_lines
    return (
        (instrumented.crashed_in_hook and has_new_exception)
        # A successful `fallback` alone is no evidence: a test may call `exit(0)` in both runs.
        or instrumented.run.exit_code != fallback.run.exit_code
        or fallback.reported_pass_count > instrumented.reported_pass_count
    )


def _run_attempt(
    registry: Registry,
    workspace: Workspace,
    shell: ShellRunner,
    temp_directory: Path,
    request: RunRequest,
    *,
    is_instrumented: bool,
) -> _Attempt:
    command, has_selection = request.command, request.selection is not None
    builder = RunBuilder(command, workspace, request.tree, registry)
    scratch_directory = Path(tempfile.mkdtemp(dir=temp_directory))
    environment = {**shell.environment, **workspace.env}
    context = RunContext(command.run or "", builder.paths, scratch_directory, environment)
    if is_instrumented:
        instrument_run(context, request, registry)
    else:
        for runner in registry.test_runners:
            runner.prepare_uninstrumented_run(context)
    # Instrumenting may modify an earlier run's reports, so the collector is created after it.
    collector = ReportCollector(command, context.paths, registry.output_dialects)

    script = script_steps.add_exit_trap(context)
    # The tests may need a server that the setup or the build starts.
    daemon_label = command.stage if command.stage in PREPARATION_STAGES else None
    directory = workspace.root / command.cwd
    process = shell.run(script, directory, command.timeout, context.environment, daemon_label)

    results = ParsedReport()
    if is_instrumented:
        results = _parse_results(context, request, process, registry)
    output_tail = process.output.rstrip()[-_MAX_OUTPUT_CHARACTERS:]
    run = Run(
        exit_code=process.exit_code,
        output="\n".join(output_tail.split("\n")[-_MAX_OUTPUT_LINES:]),
        seconds=process.seconds,
        timed_out=process.timed_out,
        missing_tool=detect_missing_tool(process, results, registry.output_dialects),
    )
    if request.probes and is_instrumented:
        run = replace(run, trace=parse_trace(context, results.tests or ()))
    failure = script_steps.FailedScript(context, process, results, registry)
    results.is_partial |= process.timed_out or (not run.succeeded and failure.has_pending_steps())
    # A runner that reported tests may print the path of a report in `scratch_directory`, so
    # only the narrower `hook_import_directory` then indicates a crash in a hook.
    hook_directory = context.hook_import_directory if results.tests else scratch_directory
    mentions_hook = any(str(path) in process.output for path in (HOOKS_DIRECTORY, hook_directory))
    crashed = _has_crashed(run, results, context, mentions_hook, has_selection)
    crashed_in_hook = mentions_hook and not (run.succeeded or results.tests)

    # After a failure or with a selection, the step that writes coverage may not have run.
    file_results = collector.collect(requires_coverage=run.succeeded and not has_selection)
    pass_count = sum(test.outcome == "passed" for test in file_results.tests or ())
    results.override_with(file_results)
    if crashed and results.tests == []:
        results.errors.append("it failed before any test ran")
    if command.stage in TEST_STAGES and not (
        run.succeeded or run.timed_out or results.has_failures
    ):
        run = replace(run, failure_excerpt=extract_failure_excerpt(process.output))
    run = builder.build(run, results, requires_tests=not has_selection)
    if not request.is_whole_commit and fails_only_on_coverage(run, output_tail):
        crashed = False
        if failure.ends_with_coverage_check():
            run = replace(run, exit_code=0, failure_excerpt="")
        else:
            run = replace(run, may_fail_on_coverage=True)
    exception_lines = set(re.findall(_EXCEPTION_LINE, output_tail))
    return _Attempt(run, crashed, crashed_in_hook, exception_lines, pass_count)


def instrument_run(
    context: RunContext, request: RunRequest, registry: Registry, **hook_options: object
) -> None:
    if request.command.stage in LINT_STAGES + TEST_STAGES:
        for tool in registry.workspace_tools:
            tool.prepare_run(context)
    if request.command.stage in LINT_STAGES:
        linters.prepare_run(context, request, registry)
    elif request.command.stage in TEST_STAGES:
        context.list_child_scripts = partial(script_steps.list_child_scripts, request, registry)
        for runner in registry.test_runners:
            runner.prepare_run(context, request)
    context.write_hook_config(request, **hook_options)


def _parse_results(
    context: RunContext, request: RunRequest, process: ProcessResult, registry: Registry
) -> ParsedReport:
    if request.command.stage in LINT_STAGES:
        return linters.parse_results(context, request, process, registry)
    results = ParsedReport()
    if request.command.stage in TEST_STAGES:
        for runner in registry.test_runners:
            results.merge(runner.parse_results(context, process))
    return results


def _has_crashed(
    run: Run, results: ParsedReport, context: RunContext, mentions_hook: bool, has_selection: bool
) -> bool:
    """Return whether a runner ended abnormally, or no test result explains the failure."""
    if run.timed_out or run.missing_tool:
        return False
    if results.errors:
        return True
    if run.succeeded:
        # `runner || true` hides the exit code of a runner that crashed at startup.
        return mentions_hook and not results.tests
    if mentions_hook:
        return True
    if results.tests is None:
        return context.has_marker("attached")
    # A selection alone can fail a command, for example one with a coverage threshold.
    if results.has_failures or has_selection:
        return False
    return bool(results.tests) or results.is_partial or not context.has_marker("no-tests-found")
