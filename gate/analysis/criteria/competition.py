"""Measures how strongly a task's other criteria claim a test."""

from collections import defaultdict
from collections.abc import Mapping
from math import exp, fsum

from gate.analysis.criteria.wording import CriterionWording


class Competition:
    def __init__(self, scores: Mapping[CriterionWording, Mapping[int, float]]) -> None:
        """`scores` is the result of `score_tests`."""
        self._scores = scores
        self._probabilities = {criterion: _apply_softmax(row) for criterion, row in scores.items()}
        self._criteria_by_test: defaultdict[int, list[CriterionWording]] = defaultdict(list)
        for criterion, row in scores.items():
            for test_index in row:
                self._criteria_by_test[test_index].append(criterion)

    def estimate_competitor_count(self, criterion: CriterionWording, test_index: int) -> float:
        """Return the expected number of other criteria that select the test."""
        competitors = (other for other in self._criteria_by_test[test_index] if other != criterion)
        return fsum(self._probabilities[other][test_index] for other in competitors)

    def calculate_score_deficit(self, criterion: CriterionWording, test_index: int) -> float:
        """Return the test's highest score for any criterion, minus its score for `criterion`."""
        criteria = self._criteria_by_test[test_index]
        highest_score = max(self._scores[other][test_index] for other in criteria)
        return highest_score - self._scores[criterion][test_index]


def _apply_softmax(scores: Mapping[int, float]) -> dict[int, float]:
    total = fsum(map(exp, scores.values()))
    return {index: exp(score) / total for index, score in scores.items()}
