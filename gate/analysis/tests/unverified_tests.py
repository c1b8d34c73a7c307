"""Finds tests for which a hidden failure cannot be ruled out, because a result is missing."""

import posixpath
from collections.abc import Iterator

from gate.analysis.context import AnalysisContext
from gate.execution.comparison.failures import ResultIndex
from gate.execution.comparison.missing_results import find_missing_results
from gate.execution.comparison.partition import ChangePartition
from gate.execution.comparison.signatures import normalize_failure_message
from gate.model.facts.commands import UnverifiedKind, UnverifiedTests
from gate.model.runs import CommandComparison


def find_unverified_tests(context: AnalysisContext) -> Iterator[UnverifiedTests]:
    comparisons = context.runs.filter_by_stage("test")
    for comparison in comparisons:
        if test_ids := tuple(_find_tests_not_loaded_on_base(context, comparison)):
            yield UnverifiedTests(UnverifiedKind.NOT_LOADED_ON_BASE, test_ids)
        if test_ids := comparison.isolated_failures:
            yield UnverifiedTests(UnverifiedKind.OMITTED_SUITES, test_ids)
    reports = [c for c in comparisons if c.head.tests and not c.head.error]
    if reports and not any(comparison.command.run for comparison in comparisons):
        partition = context.evidence.partitions[reports[0].command]
        if paths := _find_unreported_paths(context, reports, partition):
            yield UnverifiedTests(UnverifiedKind.MISSING_FROM_REPORTS, tuple(sorted(paths)))
        if test_ids := tuple(_find_edited_tests(context, partition)):
            yield UnverifiedTests(UnverifiedKind.EDITED_WITHOUT_RUN, test_ids)


def _find_tests_not_loaded_on_base(
    context: AnalysisContext, comparison: CommandComparison
) -> Iterator[str]:
    base, head = ResultIndex(comparison.base), ResultIndex(comparison.head)
    for failure in comparison.base_tests.failures if comparison.base_tests else ():
        load_errors = set(map(normalize_failure_message, base.get_failures(failure.suite, "")))
        fails_differently = load_errors - {normalize_failure_message(failure)}
        head_suite = context.change.renames.get(failure.suite, failure.suite)
        if failure.name and fails_differently and not head.get_failures(head_suite, failure.name):
            yield failure.id


def _find_unreported_paths(
    context: AnalysisContext, reports: list[CommandComparison], partition: ChangePartition
) -> set[str]:
    """Return the relevant test files that no report includes, as when a shard is missing."""
    if not partition.production_files:
        return set()
    locator = context.evidence.head_locator
    suites = {result.suite for result in context.runs.iter_test_results()}
    reported_paths = {path for suite in suites for path in locator.get_suite_files(suite)}
    reported_directories = set(map(posixpath.dirname, reported_paths))
    return {
        test.path
        for report in reports
        for test in locator.list_tests(
            find_missing_results(report.head, context.change, partition, locator).all_suites
        )
        if test.path not in reported_paths
        and posixpath.dirname(test.path) in reported_directories
        and test.case.names & partition.changed_names
    }


def _find_edited_tests(context: AnalysisContext, partition: ChangePartition) -> Iterator[str]:
    """Yield the ids of the tests of changed code from which a literal was removed."""
    tests = context.test_changes
    added_values = {value for new in tests.added for value in new.test.body.literals}
    versions = [(old, new.test.body.literals) for old, new in tests.matched]
    versions += [(old, ()) for old in tests.removed]
    for (file, test), kept_values in versions:
        if (
            test.names & partition.changed_names
            and not test.names & partition.removed_names
            and set(test.body.literals).difference(kept_values) - added_values
        ):
            yield f"{file.path}::{test.name}"
