"""Compares each command's result on the head with the base's, and classifies the difference."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from gate.analysis.context import AnalysisContext
from gate.analysis.diagnostics import compare_diagnostics
from gate.analysis.tests.own_runners import may_expect_failures
from gate.execution.comparison.failures import ClassifiedFailure, ResultIndex, classify_failures
from gate.execution.comparison.settings import changes_dependencies
from gate.execution.comparison.signatures import create_signature
from gate.execution.infrastructure import detect_infrastructure_failure
from gate.model.facts.commands import (
    CommandOutcome,
    FailedCommand,
    FailedTest,
    FailureKind,
    InconclusiveCommand,
    InconclusiveKind,
    NewDiagnostic,
    TestFailureKind,
    UntestedFiles,
    UntestedReason,
    UnverifiedFormatting,
    UnverifiedKind,
    UnverifiedTests,
)
from gate.model.roles import is_doc, is_example, is_migration
from gate.model.runs import PREPARATION_STAGES, CommandComparison, Run, TestResult
from gate.support.formatting import format_code_list
from gate.support.patterns import PathPatterns


def classify_commands(context: AnalysisContext) -> Iterator[CommandOutcome]:
    for comparison in context.runs.comparisons:
        stage, head = comparison.command.stage, comparison.head
        if head.timed_out:
            yield _create_outcome(FailureKind.TIMEOUT, comparison)
        elif stage in PREPARATION_STAGES and not head.succeeded:
            yield _classify_build_failure(context, comparison)
        elif stage in ("lint", "typecheck"):
            yield from _classify_diagnostics(context, comparison)
        elif stage == "test" and not comparison.has_no_tests:
            yield from _classify_tests(context, comparison)
        if stage == "test" and _breaks_instrumentation(comparison):
            yield _create_outcome(InconclusiveKind.INSTRUMENTATION_CRASH, comparison)
        if (base := comparison.base) and base.may_fail_on_head_code:
            kind, paths = InconclusiveKind.BASE_LOADS_HEAD_CODE, base.opened_checkout_paths
            yield InconclusiveCommand(
                kind, comparison.command, base.evidence, format_code_list(paths)
            )
        elif test_ids := _list_unwatched_base_failures(comparison):
            yield UnverifiedTests(UnverifiedKind.UNWATCHED_CHECKOUT, test_ids)
    yield from _find_untested_files(context)


def _list_unwatched_base_failures(comparison: CommandComparison) -> tuple[str, ...]:
    """Return the base's failures that an undetected read of the head's code may have caused."""
    base = comparison.base
    if not (base and base.has_unwatched_checkout):
        return ()
    head = ResultIndex(comparison.head)
    failures = (t for t in base.failures if not head.has_passed(*comparison.get_head_id(t)))
    return tuple(sorted({test.id for test in failures}))


def _create_outcome(
    kind: FailureKind | InconclusiveKind, comparison: CommandComparison, cause: str = ""
) -> CommandOutcome:
    if isinstance(kind, FailureKind):
        return FailedCommand(kind, comparison.command, comparison.head.evidence)
    # A run that crashed or stopped early names the cause at the end of its output.
    head = comparison.head
    output = head.evidence if kind is InconclusiveKind.FAILS_ON_BOTH_SIDES else head.output
    return InconclusiveCommand(kind, comparison.command, output, cause)


def _classify_build_failure(
    context: AnalysisContext, comparison: CommandComparison
) -> CommandOutcome:
    if failure := detect_infrastructure_failure(
        comparison.head, context.change.head, context.roles
    ):
        return _create_outcome(InconclusiveKind.INFRASTRUCTURE_FAILURE, comparison, failure.cause)
    if comparison.base and not comparison.base.succeeded:
        return _create_outcome(FailureKind.BUILD_ON_BOTH_SIDES, comparison)
    return _create_outcome(FailureKind.BUILD, comparison)


def _classify_exit_code(comparison: CommandComparison) -> CommandOutcome:
    """Classify a command that failed without reporting any test or diagnostic."""
    if comparison.head_rerun and comparison.head_rerun.succeeded:
        return _create_outcome(FailureKind.FLAKY, comparison)
    if comparison.base and not comparison.base.succeeded:
        return _create_outcome(InconclusiveKind.FAILS_ON_BOTH_SIDES, comparison)
    return _create_outcome(FailureKind.NEW, comparison)


def _classify_diagnostics(
    context: AnalysisContext, comparison: CommandComparison
) -> Iterator[CommandOutcome]:
    command, head, base = comparison.command, comparison.head, comparison.base
    if head.error:
        yield _create_outcome(InconclusiveKind.UNUSABLE_RESULT, comparison, head.error)
    elif not head.diagnostics:
        if not head.succeeded:
            yield _classify_exit_code(comparison)
    elif base and (base.timed_out or base.error or not (base.succeeded or base.diagnostics)):
        yield InconclusiveCommand(InconclusiveKind.NO_BASE_DIAGNOSTICS, command, base.output)
    else:
        yield from _classify_comparable_diagnostics(context, comparison)


def _classify_comparable_diagnostics(
    context: AnalysisContext, comparison: CommandComparison
) -> Iterator[CommandOutcome]:
    command, head, base = comparison.command, comparison.head, comparison.base
    diagnostics, unverified = compare_diagnostics(comparison, context.change, context.index)
    for diagnostic in unverified:
        yield UnverifiedFormatting(command, diagnostic)
    if diagnostics:
        files = context.change.by_path
        get_added_lines = cache(lambda path: files[path].get_added_lines() if path in files else {})
        for diagnostic in diagnostics:
            added_line = get_added_lines(diagnostic.path).get(diagnostic.line or 0, "")
            yield NewDiagnostic(command, diagnostic, added_line)
    elif base and base.succeeded and not head.succeeded:
        yield _create_outcome(FailureKind.NEW, comparison)
    elif head.is_partial:
        yield _create_outcome(InconclusiveKind.STOPPED_AT_OLD_DIAGNOSTICS, comparison)


def _classify_tests(
    context: AnalysisContext, comparison: CommandComparison
) -> Iterator[CommandOutcome]:
    failures = classify_failures(comparison)
    if may_expect_failures(context, comparison, failures) and (
        test_ids := _list_unexcused_failures(comparison.head, failures)
    ):
        yield UnverifiedTests(UnverifiedKind.ACCEPTED_BY_OWN_RUNNER, test_ids)
        return
    # Some runners fail a test along with its subtest. Only the subtest is reported.
    parents = {
        (failure.test.id[: separator.start()], failure.kind)
        for failure in failures
        for separator in re.finditer("::|/", failure.test.id)
    }
    if reordered := comparison.reordered_failures:
        yield UnverifiedTests(UnverifiedKind.REORDERED, tuple(sorted(map(str, reordered))))
    for failure in (failure for failure in failures if failure.test.key not in reordered):
        if not (failure.test.name and (failure.test.id, failure.kind) in parents):
            kind = TestFailureKind[failure.kind.upper()]
            yield FailedTest(kind, _add_location(context, failure.test), failure.signature)
    for result in comparison.head.tests or ():
        if result.retried and result.outcome == "passed":
            located = _add_location(context, result)
            yield FailedTest(TestFailureKind.RETRIED, located, create_signature(result))
    if not any(f.kind in ("new", "incomparable") and f.test.key not in reordered for f in failures):
        yield from _classify_without_new_failures(context, comparison, failures)


def _list_unexcused_failures(head: Run, failures: Sequence[ClassifiedFailure]) -> tuple[str, ...]:
    """Old failures are excused only if the run is complete and some test passes."""
    excuses_old = not head.is_partial and _has_passing_test(head)
    return tuple(sorted(f.test.id for f in failures if not (excuses_old and f.kind == "old")))


def _has_passing_test(run: Run) -> bool:
    return any(result.outcome == "passed" for result in run.tests or ())


def _add_location(context: AnalysisContext, result: TestResult) -> TestResult:
    has_location = result.path and result.line
    if not has_location and (location := context.evidence.head_locator.locate_test(result)):
        return result._replace(path=location.path, line=location.case.lines.start)
    return result


def _classify_without_new_failures(
    context: AnalysisContext, comparison: CommandComparison, failures: Sequence[ClassifiedFailure]
) -> Iterator[CommandOutcome]:
    """The absence of a new failure is a pass only if the run is complete and comparable."""
    head, base, rerun = comparison.head, comparison.base, comparison.head_rerun
    kinds = {failure.kind for failure in failures}
    if head.error:
        yield _create_outcome(InconclusiveKind.UNUSABLE_RESULT, comparison, head.error)
    elif not failures:
        if not head.succeeded:
            yield _classify_exit_code(comparison)
        elif head.tests is None and not head.uninstrumented and base and base.tests:
            yield _create_outcome(InconclusiveKind.NO_TESTS_ON_HEAD, comparison)
    elif head.is_partial and not (rerun and rerun.succeeded):
        yield _create_outcome(InconclusiveKind.STOPPED_AT_OLD_FAILURE, comparison)
    elif kinds == {"old"} and _has_new_exit_code(comparison):
        yield _classify_exit_code(comparison)
    elif kinds == {"old"} and not _has_passing_test(head):
        yield _create_outcome(InconclusiveKind.NO_PASSING_TEST, comparison)
    elif "old" in kinds and (kind := _find_shared_cause(context)):
        test_ids = dict.fromkeys(str(failure.test.key.without_subtest) for failure in failures)
        yield UnverifiedTests(kind, tuple(test_ids))


def _find_shared_cause(context: AnalysisContext) -> UnverifiedKind | None:
    """Return a part of the change that the base's run had too, and that may have made it fail."""
    has_setup = context.runs.filter_by_stage("setup")
    if not has_setup and changes_dependencies(context.change.files, context.registry):
        return UnverifiedKind.SHARED_DEPENDENCIES
    if context.runs.base_fails_on_head_runtime:
        return UnverifiedKind.SHARED_RUNTIME
    paths = (path for path in context.change.by_path if not (is_doc(path) or is_example(path)))
    return UnverifiedKind.SHARED_DATABASE if any(map(is_migration, paths)) else None


def _has_new_exit_code(comparison: CommandComparison) -> bool:
    """Old failures cannot explain the head's exit code if the base succeeds despite them."""
    base_succeeded = bool(comparison.base and comparison.base.succeeded)
    return base_succeeded and not (comparison.head.succeeded or comparison.has_shifted_shard)


def _breaks_instrumentation(comparison: CommandComparison) -> bool:
    """Return whether a hook that works on the base fails on the head and may hide failures."""
    base = comparison.base
    head_code_runs = (comparison.head, comparison.head_rerun, comparison.base_tests)
    works_on_base = bool(base and base.tests and not base.uninstrumented)
    return works_on_base and any(map(_may_hide_failures, head_code_runs))


def _may_hide_failures(run: Run | None) -> bool:
    if not (run and run.uninstrumented):
        return False
    # Without the hook, a passing run with no report may have run no tests, and the report of a
    # failing run may be incomplete because of an option such as `-x`.
    return not run.tests if run.succeeded else bool(run.tests)


def _find_untested_files(context: AnalysisContext) -> Iterator[UntestedFiles]:
    runs = context.runs
    skipping_commands = [
        comparison.command
        for comparison in runs.filter_by_stage("test")
        if comparison.head.skips_all_tests
    ]
    scopes = [
        PathPatterns(command.paths)
        for command in runs.test_commands
        if command not in skipping_commands
    ]
    if not all(scopes):  # a command without `paths` covers every file
        return
    paths, reason = context.list_changed_code(), UntestedReason.NO_TEST_RUN
    if scopes:
        source_paths = filter(context.roles.is_source, paths)
        paths = [path for path in source_paths if not any(path in scope for scope in scopes)]
        reason = UntestedReason.OUTSIDE_COMMAND_PATHS
    if skipping_commands:
        reason = UntestedReason.ALL_TESTS_SKIPPED
    if paths:
        yield UntestedFiles(reason, tuple(paths))
