"""Matches a task's criteria to tests by their wording. It prefers no match to a wrong one."""

from collections.abc import Iterable, Mapping, Sequence
from math import log1p
from statistics import fmean
from typing import NamedTuple

from gate.analysis.criteria.competition import Competition
from gate.analysis.criteria.similarity import (
    calculate_share,
    has_conflict,
    is_unstated_negative_case,
    score_tests,
)
from gate.analysis.criteria.wording import CriterionWording, Features, TestWording

# A logistic regression of whether the best test is right, in units of that test's score.
_COMPETITION_WEIGHT = -2.5
_LENGTH_WEIGHT = -1.3
_LITERAL_WEIGHT = 2.3
_MIN_CONFIDENCE = 8.0
"""A match at this threshold is right with a probability of about 72%."""

_MIN_RELATED_SCORE = 8.0
"""A test with a lower score is not named."""
_MAX_SCORE_DEFICIT = 5.0
"""A test that scores this much higher for another criterion was written for that one."""
_MIN_SHARED_TITLE_TERMS = 2
_MAX_MATCHED_TESTS = 3
_MAX_SHORT_CRITERION_TERMS = 7
_MIN_SHORT_CRITERION_SHARE = 0.6
_MAX_MISSING_CLAUSE_SHARE = 0.4
"""A test usually paraphrases some clause of a long criterion."""


class WordingMatch(NamedTuple):
    test_indexes: tuple[int, ...]
    """The most similar test first."""
    is_complete: bool
    """If false, the test is related to the criterion and may check only a part of it."""


def match_criteria(
    criteria: Sequence[CriterionWording], tests: Sequence[TestWording]
) -> list[WordingMatch | None]:
    """Return the match of each of `criteria`, which compete for `tests`."""
    scores = score_tests(criteria, tests)
    competition = Competition(scores)
    return [_match_criterion(c, tests, scores[c], competition) for c in criteria]


def _match_criterion(
    criterion: CriterionWording,
    tests: Sequence[TestWording],
    scores: Mapping[int, float],
    competition: Competition,
) -> WordingMatch | None:
    competitor_counts = {
        index: competition.estimate_competitor_count(criterion, index)
        for index, score in scores.items()
        if score >= _MIN_RELATED_SCORE
    }
    related = sorted(
        competitor_counts,
        key=lambda index: scores[index] + _COMPETITION_WEIGHT * log1p(competitor_counts[index]),
        reverse=True,
    )
    consistent = (index for index in related if not has_conflict(criterion, tests[index]))
    best = next(consistent, None)
    if best is None or _count_shared_title_terms(criterion, tests[best]) < _MIN_SHARED_TITLE_TERMS:
        return None

    partial_match = WordingMatch((best,), is_complete=False)
    if (
        # If the most similar test conflicts, the next one is probably of a neighboring case too.
        best != related[0]
        or competition.calculate_score_deficit(criterion, best) > _MAX_SCORE_DEFICIT
        or is_unstated_negative_case(criterion, tests[best])
        or not (indexes := _cover_clauses(criterion, tests, best, consistent))
    ):
        return partial_match

    vocabulary = frozenset().union(*(tests[index].vocabulary for index in indexes))
    confidence = _calculate_confidence(criterion, vocabulary, scores[best], competitor_counts[best])
    if confidence >= _MIN_CONFIDENCE and _has_required_terms(criterion, vocabulary):
        return WordingMatch(indexes, is_complete=True)
    return partial_match


def _count_shared_title_terms(criterion: CriterionWording, test: TestWording) -> int:
    return max(len(title & criterion.terms) for title in test.title_terms)


def _calculate_confidence(
    criterion: CriterionWording, vocabulary: Features, score: float, competitor_count: float
) -> float:
    """A longer criterion needs a higher `score`, because it overlaps any test more."""
    shares = [calculate_share(literal, vocabulary) for literal in criterion.literals]
    return (
        score
        + _COMPETITION_WEIGHT * log1p(competitor_count)
        + _LENGTH_WEIGHT * log1p(len(criterion.terms))
        + _LITERAL_WEIGHT * fmean(shares or [1])
    )


def _cover_clauses(
    criterion: CriterionWording, tests: Sequence[TestWording], best: int, others: Iterable[int]
) -> tuple[int, ...]:
    """Return `best` and those of `others` that check what it omits, or () if too much remains."""
    indexes = [best]
    missing = [clause for clause in criterion.clauses if not _checks_clause(tests[best], clause)]
    for index in others:
        if _can_omit(criterion, missing) or len(indexes) == _MAX_MATCHED_TESTS:
            break
        if (remaining := [c for c in missing if not _names_clause(tests[index], c)]) != missing:
            indexes.append(index)
            missing = remaining
    return tuple(indexes) if _can_omit(criterion, missing) else ()


def _checks_clause(test: TestWording, clause: Features) -> bool:
    """A few words in a test's setup do not show that it checks `clause`."""
    is_asserted = not clause.isdisjoint(test.checked_features)
    return is_asserted or calculate_share(clause, test.vocabulary) > 1 / 2


def _names_clause(test: TestWording, clause: Features) -> bool:
    return any(calculate_share(clause, title) >= 1 / 2 for title in test.title_terms)


def _can_omit(criterion: CriterionWording, clauses: Sequence[Features]) -> bool:
    if _is_short(criterion):
        return not clauses
    return sum(map(len, clauses)) < _MAX_MISSING_CLAUSE_SHARE * sum(map(len, criterion.clauses))


def _has_required_terms(criterion: CriterionWording, vocabulary: Features) -> bool:
    # A test with no term of the second half shares the criterion's subject, but not its predicate.
    ordered_terms = criterion.phrase.terms
    second_half = frozenset(ordered_terms[(len(ordered_terms) + 1) // 2 :])
    groups = (second_half, criterion.numbers, criterion.heading_terms)
    if any(group and group.isdisjoint(vocabulary) for group in groups):
        return False
    if not _is_short(criterion):
        return True
    return calculate_share(criterion.terms, vocabulary) >= _MIN_SHORT_CRITERION_SHARE and all(
        calculate_share(literal, vocabulary) >= 1 / 2 for literal in criterion.literals
    )


def _is_short(criterion: CriterionWording) -> bool:
    return len(criterion.terms) <= _MAX_SHORT_CRITERION_TERMS
