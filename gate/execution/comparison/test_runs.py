"""Decides which further runs a test command needs: a selection if that suffices, else all tests."""

from copy import replace

from gate.execution.comparison.base_restarts import BaseRestarter, merge_runs
from gate.execution.comparison.failures import (
    ResultIndex,
    classify_failures,
    index_repetition,
    index_reported_failures,
)
from gate.execution.comparison.missing_results import find_missing_results
from gate.execution.comparison.reordering import find_reordered_failures
from gate.execution.comparison.repeated_ids import list_added_failures, still_passes
from gate.execution.comparison.requests import RunRequester, select_suites
from gate.execution.comparison.sharding import ShardDetector
from gate.execution.comparison.test_identity import TestIdentifier
from gate.execution.comparison.test_locator import TestLocator
from gate.model.change import Change
from gate.model.runs import CommandComparison, Run, Selection
from gate.model.test_id import TestId
from gate.syntax.index import SyntaxIndex

_NO_TESTS = Selection()


class TestRunPlanner:
    """The selection None runs all tests."""

    def __init__(self, change: Change, index: SyntaxIndex, runs: RunRequester) -> None:
        self._change = change
        self._runs = runs
        self._partition = runs.partition
        self._old_paths = {new: old for old, new in change.renames.items()}
        self._base_locator = TestLocator(index, change.base)
        self._head_locator = TestLocator(index, change.head)
        locators = self._base_locator, self._head_locator
        self._identifier = TestIdentifier(change.renames, runs.partition, *locators)
        self._shards = ShardDetector(change, runs.partition, *locators)

    def compare(self, comparison: CommandComparison) -> CommandComparison:
        edited_suites = self._select_edited_suites()
        if edited_suites != _NO_TESTS:
            base_tests = self._runs.run_base_tests(edited_suites)
            if edited_suites and base_tests.tests is not None and _fails_unexplained(base_tests):
                # The selection itself may fail a step of the command.
                edited_suites, base_tests = None, self._runs.run_base_tests()
            comparison = replace(comparison, base_tests=base_tests)
        selection = self._select_for_base(comparison)
        if selection == _NO_TESTS:
            return comparison
        full_base = None
        if selection is not None:
            base = self._runs.run_base(selection)
            if result := self._compare_selection(self._pair(replace(comparison, base=base))):
                return result
            full_base = base if self._ignores(base, selection, comparison.head) else None
        restarter = BaseRestarter(comparison, self._old_paths, self._runs.run_base)
        return self._compare_all(self._pair(restarter.run_all(full_base)), edited_suites)

    def find_reordered_failures(self, comparison: CommandComparison) -> frozenset[TestId]:
        locators = self._base_locator, self._head_locator
        return find_reordered_failures(comparison, self._runs, *locators)

    def _select_edited_suites(self) -> Selection | None:
        """Select the suites whose base version must run on the head's code.

        They run whole: a test may fail only on the state that another test leaves behind.
        """
        partition = self._partition
        if not partition.production_files:
            return _NO_TESTS
        if partition.test_support_files or partition.inline_test_files:
            return None
        paths = [file.old.path for file in partition.edited_test_files if file.old]
        return select_suites({*paths, *self._base_locator.find_importers(paths)})

    def _select_for_base(self, comparison: CommandComparison) -> Selection | None:
        """Select the tests whose results on the base are needed."""
        head, partition = comparison.head, self._partition
        runs = list(filter(None, comparison.runs))
        if any(_fails_unexplained(run) or run.error or run.uninstrumented for run in runs):
            return None
        if head.tests is None and partition.test_support_files:
            return None
        failures = [test for run in runs for test in run.failures]
        if head.failures:  # A failing test may have moved from an edited file.
            old_paths = (file.old.path for file in partition.test_files if file.old)
            failing = select_suites([*(test.suite for test in failures), *old_paths])
        else:
            failing = self._base_locator.select_definitions(failures)
        missing = _NO_TESTS
        if head.tests and (partition.production_files or partition.test_files):
            missing = find_missing_results(head, self._change, partition, self._head_locator)
        old_suites = (self._old_paths.get(s, s) for s in failing.suites | missing.suites)
        return Selection(frozenset(old_suites), failing.tests | missing.tests)

    def _compare_selection(self, comparison: CommandComparison) -> CommandComparison | None:
        """Return None if a result may depend on the suites that did not run."""
        if _needs_full_base(comparison) or self._shards.may_be_sharded(comparison):
            return None
        if not _is_conclusive(comparison):
            failing_suites = select_suites(test.suite for test in comparison.head.failures)
            rerun = self._runs.rerun_head(failing_suites)
            comparison = self._pair(replace(comparison, head_rerun=rerun))
        if not _is_conclusive(comparison):
            return None
        return self._confirm_regressions(comparison, is_isolated=True)

    def _ignores(self, base: Run, selection: Selection, head: Run) -> bool:
        """Return whether the runner ran all of the base's suites despite `selection`."""
        suites = {test.suite for test in base.tests or ()}
        changed_paths = self._change.by_path
        return not suites <= selection.all_suites and all(
            test.suite in suites or test.suite in changed_paths for test in head.tests or ()
        )

    def _compare_all(
        self, comparison: CommandComparison, edited_suites: Selection | None
    ) -> CommandComparison:
        if self._shards.has_shifted(comparison):
            comparison = self._complete_shard(comparison)
        if not _is_conclusive(comparison):
            comparison = self._pair(replace(comparison, head_rerun=self._runs.rerun_head()))
        has_failures = comparison.base_tests and comparison.base_tests.failures
        lacks_results = comparison.has_shifted_shard and self._partition.production_files
        if edited_suites is not None and (has_failures or lacks_results):
            comparison = self._pair(replace(comparison, base_tests=self._runs.run_base_tests()))
        return self._confirm_regressions(comparison, is_isolated=False)

    def _complete_shard(self, comparison: CommandComparison) -> CommandComparison:
        """Add the base's results for the failing tests that only the head's share includes."""
        comparison = replace(comparison, has_shifted_shard=True)
        gained_failures = self._shards.list_gained_tests(comparison, comparison.head.failures)
        if not (comparison.base and gained_failures):
            return comparison
        results = index_repetition(self._runs.run_head_tests(), comparison.head)
        failures = (
            f for test in gained_failures for f in results.get_failures(*test.key) if f.name
        )
        base = merge_runs(comparison.base, Run(tests=tuple(failures)))
        return self._pair(replace(comparison, base=base))

    def _pair(self, comparison: CommandComparison) -> CommandComparison:
        """Update `head_ids`, which depends on every run."""
        return replace(comparison, head_ids=self._identifier.pair_with_head(comparison))

    def _confirm_regressions(
        self, comparison: CommandComparison, *, is_isolated: bool
    ) -> CommandComparison:
        """Rerun the base's tests that the head's code breaks, and count flaky ones as passed.

        With `is_isolated`, they are known to pass on the base without the other tests.
        """
        if not (run := comparison.base_tests):
            return comparison
        base, results = index_repetition(comparison.base, run), ResultIndex(run)
        reported = index_reported_failures(comparison)
        regressions = [
            test
            for key in dict.fromkeys(failure.key for failure in run.failures)
            if any(result.outcome == "passed" for result in base.get_own_results(*key))
            and not reported.get_failures(*comparison.get_head_id(base.get_results(*key)[0]))
            for test in list_added_failures(base.get_results(*key), results.get_results(*key))
        ]
        if not regressions:
            return comparison
        flaky_tests = set(regressions)
        if is_isolated:
            selection = self._base_locator.select_definitions(regressions)
            rerun = index_repetition(self._runs.run_base_tests(selection), run)
            flaky_tests = {test for test in flaky_tests if not rerun.get_failures(*test.key)}
        if flaky_tests:  # A test that passes in isolation may still fail after other tests.
            rerun = index_repetition(self._runs.run_base_tests(), run)
            flaky_tests = {
                test
                for test in flaky_tests
                if still_passes(base.get_results(*test.key), rerun.get_own_results(*test.key))
            }
        tests = (t._replace(outcome="passed") if t in flaky_tests else t for t in run.tests or ())
        failure_count = len(run.failures) - len(flaky_tests)
        confirmed_run = replace(run, tests=tuple(tests), exit_code=failure_count)
        return replace(comparison, base_tests=confirmed_run)


def _fails_unexplained(run: Run) -> bool:
    return not (run.succeeded or run.failures)


def _needs_full_base(comparison: CommandComparison) -> bool:
    """Return whether a selection of the base's suites stopped early, or would excuse a failure.

    An order-dependent test fails when its suite runs alone, so a regression would look old.
    """
    base, head = comparison.base or Run(), ResultIndex(comparison.head)
    base_tests = index_repetition(comparison.base_tests, base)
    return base.is_partial or any(
        not head.has_passed(*comparison.get_head_id(test)) or base_tests.get_failures(*test.key)
        for test in base.failures
    )


def _is_conclusive(comparison: CommandComparison) -> bool:
    """Return whether no further run can change the classification of the head's failures."""
    if failures := classify_failures(comparison):
        return all(failure.is_confirmed for failure in failures)
    return comparison.head.succeeded
