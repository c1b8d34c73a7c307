"""Scores how well each test resembles a criterion, with a linear model over their shared words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product, starmap
from math import fsum, log1p, sqrt, sumprod
from typing import NamedTuple

from gate.analysis.criteria.contradictions import (
    differs_by_negation,
    has_substitution,
    is_contradiction,
)
from gate.analysis.criteria.prohibitions import violates_prohibition
from gate.analysis.criteria.wording import CriterionWording, Features, TestWording

_TITLE_SMOOTHING = 1
"""Added to a title's total weight, because a short title such as "creates a path" fits anything."""
_HALF_WEIGHT_INDEX = 3
"""A title starts with the behavior and ends with details. The term at this index has weight 1/2."""


class Comparison(NamedTuple):
    """The model's inputs for one criterion and one test."""

    checked_overlap: float
    """The log of the weight of the criterion's terms in the test's titles and assertions."""
    bigram_overlap: float
    """The log of the weight of the criterion's bigrams anywhere in the test."""
    added_share: float
    """The weighted share of the criterion's terms in the lines that the change adds to the test."""
    heading_share: float
    """The share of the criterion's `heading_terms` in the test's titles and assertions."""
    outcome_share: float
    """The share of the criterion's `outcome_terms` anywhere in the test."""
    title_share: float
    """The weighted share of the terms of the test's title that are in the criterion."""
    is_unstated_negative_case: float
    has_conflict: float


_WEIGHTS = Comparison(
    checked_overlap=1.8,
    bigram_overlap=2.1,
    added_share=4.4,
    heading_share=3.2,
    outcome_share=2.2,
    title_share=5.0,
    is_unstated_negative_case=-1.6,
    has_conflict=-1.2,
)
"""A conditional logit model of which test checks a criterion, fitted to model-labelled commits.

The softmax of a criterion's scores is therefore a probability for each test.
"""


def score_tests(
    criteria: Sequence[CriterionWording], tests: Sequence[TestWording]
) -> dict[CriterionWording, dict[int, float]]:
    """Return for each distinct criterion the scores of its candidates, by index in `tests`."""
    comparer = WordingComparer(criteria, tests)
    return {
        criterion: {i: sumprod(_WEIGHTS, inputs) for i, inputs in comparer.compare_tests(criterion)}
        for criterion in dict.fromkeys(criteria)
    }


class WordingComparer:
    def __init__(self, criteria: Sequence[CriterionWording], tests: Sequence[TestWording]) -> None:
        self._tests = tests
        criterion_counts = Counter(f for c in set(criteria) for f in c.terms | c.bigrams)
        test_counts = Counter(f for t in tests for f in t.vocabulary if f in criterion_counts)
        # A feature that many criteria or tests have distinguishes none of them.
        self._weights = {
            feature: 1 / sqrt(count * max(1, test_counts[feature]))
            for feature, count in criterion_counts.items()
        }

    def compare_tests(self, criterion: CriterionWording) -> Iterator[tuple[int, Comparison]]:
        """Yield the index and the comparison of each test with a title term in `criterion`."""
        terms, heading = criterion.terms, criterion.heading_terms or criterion.terms
        total_weight = self._sum_weights(terms)
        for index, test in enumerate(self._tests):
            title_share = max(_calculate_title_share(title.terms, terms) for title in test.titles)
            if not title_share:
                continue
            comparison = Comparison(
                log1p(self._sum_weights(terms & test.checked_features)),
                log1p(self._sum_weights(criterion.bigrams & test.vocabulary)),
                self._sum_weights(terms & test.added_terms) / total_weight,
                calculate_share(heading, test.checked_features),
                calculate_share(criterion.outcome_terms, test.vocabulary),
                title_share,
                is_unstated_negative_case(criterion, test),
                has_conflict(criterion, test),
            )
            yield index, comparison

    def _sum_weights(self, features: Features) -> float:
        return fsum(map(self._weights.__getitem__, features))


def _calculate_title_share(title: Sequence[str], terms: Features) -> float:
    weights = {term: 1 / (1 + title.index(term) / _HALF_WEIGHT_INDEX) for term in title}
    shared_weight = fsum(weight for term, weight in weights.items() if term in terms)
    return shared_weight / (fsum(weights.values()) + _TITLE_SMOOTHING)


def has_conflict(criterion: CriterionWording, test: TestWording) -> bool:
    phrase = criterion.phrase
    if any(starmap(violates_prohibition, product(test.title_words, criterion.prohibitions))):
        return True
    return any(differs_by_negation(phrase, title) for title in test.qualified_titles) or any(
        is_contradiction(phrase, title) or has_substitution(phrase, title, test.vocabulary)
        for title in test.titles
    )


def is_unstated_negative_case(criterion: CriterionWording, test: TestWording) -> bool:
    """Return whether `test` is about an error or an absence, and `criterion` is not."""
    return test.is_negative_case and not criterion.is_negative_case


def calculate_share(terms: Features, vocabulary: Features) -> float:
    return len(terms & vocabulary) / len(terms)
