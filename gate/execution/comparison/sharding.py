"""Detects a command that runs only a share of the tests, which it selects by their position.

Such a command runs other tests after a test is added or removed, and others again in a selection.
"""

from collections.abc import Iterable

from gate.execution.comparison.failures import ResultIndex
from gate.execution.comparison.missing_results import find_unreported_suites
from gate.execution.comparison.partition import ChangePartition
from gate.execution.comparison.test_locator import TestLocator
from gate.model.change import Change
from gate.model.runs import CommandComparison, Run, TestResult


class ShardDetector:
    def __init__(
        self,
        change: Change,
        partition: ChangePartition,
        base_locator: TestLocator,
        head_locator: TestLocator,
    ) -> None:
        self._change = change
        self._partition = partition
        self._base_locator = base_locator
        self._head_locator = head_locator

    def may_be_sharded(self, comparison: CommandComparison) -> bool:
        """Return whether a test that both sides define ran on only one of them."""
        unpaired = _list_unpaired_passes(comparison)
        return bool(
            any(test.suite not in self._change.by_path for test in unpaired)
            or _filter_not_run(unpaired, comparison.head, self._head_locator)
            or self.list_gained_tests(comparison, comparison.head.failures)
        )

    def has_shifted(self, comparison: CommandComparison) -> bool:
        """Return whether edits to test modules alone replaced some of the base's share of tests."""
        base, head, partition = comparison.base, comparison.head, self._partition
        if not (base and base.tests and head.tests) or base.is_partial or head.is_partial:
            return False
        if partition.test_support_files or not partition.test_files:
            return False
        if not _filter_not_run(_list_unpaired_passes(comparison), head, self._head_locator):
            return False
        if self.list_gained_tests(comparison, head.tests):
            return True
        omits_tests = base.deselected or find_unreported_suites(
            base.tests, self._change.base, self._change.roles, self._base_locator
        )
        return bool(omits_tests) and len(head.tests) >= len(base.tests)

    def list_gained_tests(
        self, comparison: CommandComparison, head_tests: Iterable[TestResult]
    ) -> list[TestResult]:
        """Return the `head_tests` that the base defines in the same way, but did not run."""
        base = ResultIndex(comparison.base, comparison.head_ids)
        unpaired = [test for test in head_tests if not base.get_results(*test.key)]
        not_run = _filter_not_run(unpaired, comparison.base or Run(), self._base_locator)
        return [t for t in not_run if self._head_locator.has_same_source(t, self._base_locator)]


def _list_unpaired_passes(comparison: CommandComparison) -> list[TestResult]:
    head = ResultIndex(comparison.head)
    return [
        test
        for test in (comparison.base and comparison.base.tests) or ()
        if test.outcome == "passed" and not head.get_results(*comparison.get_head_id(test))
    ]


def _filter_not_run(tests: list[TestResult], run: Run, locator: TestLocator) -> list[TestResult]:
    """Keep the `tests` that the tree of `run` defines, and of which it ran no parameter set."""
    suites = {test.suite for test in tests}
    reported = (locator.locate_test(test) for test in run.tests or () if test.suite in suites)
    reported_keys = {location.key for location in reported if location}
    return [
        test
        for test in tests
        if (location := locator.locate_test(test)) and location.key not in reported_keys
    ]
