"""Classifies a lost test from results alone, if its definition is not found in any source file."""

from functools import cached_property
lazy from difflib import SequenceMatcher

from gate.analysis.tests.regressions import TestRegression
from gate.execution.comparison.failures import ResultIndex
from gate.execution.comparison.partition import ChangePartition
from gate.model.change import Change
from gate.model.facts.tests import RegressionKind
from gate.model.runs import CommandComparison, TestResult
from gate.support.code_text import extract_words

_MIN_NAME_SIMILARITY = 0.6


class LostTestClassifier:
    """A lost test passes on the base, fails on the head's code, and has no result on the head."""

    def __init__(
        self, comparison: CommandComparison, change: Change, partition: ChangePartition
    ) -> None:
        self._comparison = comparison
        self._change = change
        self._partition = partition

    def classify(self, regression: TestRegression) -> RegressionKind | None:
        """Return None if the test is removed together with the code under test."""
        test, removed_names = regression.results[0], self._partition.removed_names
        is_in_error = not removed_names.isdisjoint(extract_words(regression.error))
        is_in_id = any(name.lower() in test.id.lower() for name in removed_names)
        # A load error is shared by all tests of a file, so it does not show what this one uses.
        if is_in_error and (regression.is_loaded or is_in_id):
            return None
        if self._consume_replacement(test) or is_in_id or not regression.is_loaded:
            return RegressionKind.REMOVED_OR_RENAMED
        return RegressionKind.DELETED

    def _consume_replacement(self, lost: TestResult) -> bool:
        """Match `lost` with an added test that has a similar name. Each replaces only one."""
        for added in self._added_tests:
            if _calculate_similarity(lost, added) >= _MIN_NAME_SIMILARITY:
                self._added_tests.remove(added)
                return True
        return False

    @cached_property
    def _added_tests(self) -> list[TestResult]:
        """The tests that pass on the head and that the base is known not to have."""
        base = ResultIndex(self._comparison.base, self._comparison.head_ids)
        base_suites = {suite for suite, _ in base.by_test}
        return [
            test
            for test in self._comparison.head.tests or ()
            if test.outcome == "passed" and not base.get_results(test.suite, test.name)
            # The base may have run only a selection of the unchanged files.
            if test.suite in base_suites or not test.path or test.path in self._change.by_path
        ]


def _calculate_similarity(first: TestResult, second: TestResult) -> float:
    """Compare the innermost names, because the tests of one group share all other parts."""
    first_name, second_name = (test.name.rpartition("::")[2] for test in (first, second))
    return SequenceMatcher(None, first_name, second_name).ratio()
