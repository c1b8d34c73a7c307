"""Runs all of the base's tests, and restarts a run that stops before it reaches a needed test."""

from collections.abc import Callable, Mapping
from copy import replace

from gate.execution.comparison.failures import ResultIndex
from gate.model.runs import CommandComparison, Run, Selection, TestResult
from gate.model.test_id import TestId

_MAX_RESTARTS = 4


def merge_runs(run: Run, other: Run) -> Run:
    """Add the results of the tests that only `other` reached."""
    results = ResultIndex(run)
    new_tests = (test for test in other.tests or () if not results.get_results(*test.key))
    return replace(run, tests=(*(run.tests or ()), *new_tests), is_partial=other.is_partial)


class BaseRestarter:
    """A restart omits as little as possible, because later tests may depend on the omitted ones.

    It first omits nothing, then the tests that stopped the run, and then their suites.
    """

    def __init__(
        self,
        comparison: CommandComparison,
        old_paths: Mapping[str, str],
        run_base: Callable[[Selection | None], Run],
    ) -> None:
        def get_base_id(test: TestResult) -> TestId:
            return TestId(old_paths.get(test.suite, test.suite), test.name)

        self._comparison = comparison
        self._run_base = run_base
        base_tests = comparison.base_tests or Run()
        self._needed_ids = {*map(get_base_id, comparison.head.failures)}
        self._needed_ids.update(test.key for test in base_tests.failures)
        self._known_ids = {*map(get_base_id, comparison.head.tests or ())}
        self._known_ids.update(test.key for test in base_tests.tests or ())
        self._omitted_tests: set[TestId] = set()
        self._omitted_suites: set[str] = set()

    def run_all(self, first_run: Run | None) -> CommandComparison:
        """Return the comparison with the merged results as `base`. Reuse `first_run` if given."""
        merged_run = last_run = first_run or self._run_base(None)
        isolated_failures: list[str] = []
        for restart_count in range(_MAX_RESTARTS):
            results = ResultIndex(merged_run)
            unreached_ids = {key for key in self._needed_ids if not results.get_results(*key)}
            if not (last_run.is_partial and unreached_ids):
                break
            # A runner that stops a full run at the first failure may not do so with a selection.
            may_continue = not (restart_count or last_run.timed_out or last_run.aborted_suite)
            if not (may_continue or self._omit_cause(last_run, unreached_ids)):
                break
            self._known_ids.update(test.key for test in last_run.tests or ())
            last_run = self._run_base(self._create_selection())
            merged_run = merge_runs(merged_run, last_run)
            if self._omitted_suites:
                isolated_failures += (t.id for t in last_run.failures if t.key in unreached_ids)
        return replace(
            self._comparison, base=merged_run, isolated_failures=tuple(isolated_failures)
        )

    def _omit_cause(self, partial_run: Run, unreached_ids: set[TestId]) -> bool:
        """Omit what stopped `partial_run`. Return False if nothing more can be omitted."""
        causes = {test.key for test in partial_run.failures}
        if partial_run.aborted_suite:
            causes = {TestId(partial_run.aborted_suite, partial_run.aborted_test)}
        if tests := {key for key in causes if key.name} - self._omitted_tests - unreached_ids:
            self._omitted_tests |= tests
            return True
        suites = {key.suite for key in causes} - {key.suite for key in unreached_ids}
        suites -= self._omitted_suites
        self._omitted_suites |= suites
        return bool(suites)

    def _create_selection(self) -> Selection:
        ids = [key for key in self._known_ids if key.suite not in self._omitted_suites]
        split_suites = {key.suite for key in self._omitted_tests}
        # The id of a subtest would select its test.
        omitted = {key.without_subtest for key in self._omitted_tests}
        return Selection(
            suites=frozenset(key.suite for key in ids) - split_suites,
            tests=frozenset(
                key
                for key in ids
                if key.suite in split_suites and key.name and key.without_subtest not in omitted
            ),
        )
