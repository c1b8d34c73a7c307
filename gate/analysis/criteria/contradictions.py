"""Detects phrases that share their words and state different things."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from gate.analysis.criteria.terms import (
    extract_terms,
    is_negation,
    is_number,
    normalize_word,
    split_words,
)
from gate.support.code_text import compile_regex

_NEGATION_END = r"[,;:().]|and|but|when|if|while|then|so|unless|until|because|after|before|for|on"
_AUXILIARY = "is|are|was|were|has|have|can|may|must|shall|should|will"
_MAX_NEGATED_TERMS = 3
_DIRECTION = "to|into|than|over|before|after"
_OPPOSITES = (
    "accept allow permit / reject forbid block prevent ignore raise",
    "succeed pass / fail",
    "add create keep / remove",
    "add / subtract",
    "show / hide",
    "include / exclude omit",
    "enable / disable",
    "increase / decrease reduce",
    "open / close",
    "start / stop",
    "before / after",
    "first / last",
    "next / previous",
    "new newest / old oldest",
    "max / min",
    "above over more greater longer / below under less fewer shorter",
    "ascending / descending",
    "positive / negative",
    "true / false",
    "up / down",
    "left / right",
    "upper uppercase / lower lowercase",
    "import / export",
    "read / write",
    "present existing / missing absent",
    "required / optional",
    "public / private",
    "same / different",
)
_NEGATIVE_PREFIXES = ("un", "in", "im", "dis", "de")


class Phrase(NamedTuple):
    terms: tuple[str, ...]
    """In their original order, without stop words."""
    negations: tuple[tuple[str, ...], ...]
    """The terms in the scope of each negation."""
    affirmed: frozenset[str]
    """The terms that occur outside every negation."""
    ordered_pairs: frozenset[tuple[str, str]]
    """The terms on both sides of a word such as "to", whose order carries meaning."""


def parse_phrase(text: str) -> Phrase:
    terms: list[str] = []
    negations: list[list[str]] = []
    affirmed: set[str] = set()
    ordered_pairs = set()
    remaining_negated_count, origin, negation = 0, None, None
    for word in split_words(text):
        if is_negation(word):
            negation = word
            # "Sends nothing" negates the preceding verb.
            negations.append(terms[-1:] if word == "nothing" else [])
            affirmed.difference_update(negations[-1])
            # "Non-admin owners" negates only "admin".
            is_narrow = word == "non" or bool(negations[-1])
            remaining_negated_count = 1 if is_narrow else _MAX_NEGATED_TERMS
            continue
        # In "without a token the request fails", the article ends the negation.
        starts_clause = word == "the" and remaining_negated_count < _MAX_NEGATED_TERMS
        # "An order without notes is shipped" affirms the verb, unlike "no order is shipped".
        starts_predicate = negation == "without" and compile_regex(_AUXILIARY).fullmatch(word)
        if starts_clause or starts_predicate or compile_regex(_NEGATION_END).fullmatch(word):
            remaining_negated_count = 0
        is_direction = compile_regex(_DIRECTION).fullmatch(word)
        if is_direction and terms:
            origin = terms[-1]
        if term := normalize_word(word):
            if origin and not is_direction:
                ordered_pairs.add((origin, term))
                origin = None
            if remaining_negated_count:
                negations[-1].append(term)
            else:
                affirmed.add(term)
            # "Without losing the text" negates the action, and not its object.
            is_action = word.endswith("ing")
            remaining_negated_count = 0 if is_action else max(0, remaining_negated_count - 1)
            terms.append(term)
    return Phrase(
        tuple(terms),
        tuple(map(tuple, filter(None, negations))),
        frozenset(affirmed),
        frozenset(ordered_pairs),
    )


def is_contradiction(first: Phrase, second: Phrase) -> bool:
    """Return whether the phrases differ by a negation, an opposite, a number or a direction."""
    first_only = set(first.terms).difference(second.terms)
    second_only = set(second.terms).difference(first.terms)
    reversed_pairs = {(end, start) for start, end in first.ordered_pairs} - first.ordered_pairs
    return (
        differs_by_negation(first, second)
        or _has_opposite(first, second)
        or _has_opposite(second, first)
        or (any(map(is_number, first_only)) and any(map(is_number, second_only)))
        or bool(reversed_pairs & second.ordered_pairs)
    )


def differs_by_negation(first: Phrase, second: Phrase) -> bool:
    return _negates(first, second) or _negates(second, first)


def has_substitution(statement: Phrase, title: Phrase, vocabulary: Collection[str]) -> bool:
    """Return whether `title` restates `statement` but for one replaced term.

    That is a sibling case, such as "unknown coupon" for "expired coupon". A term of `statement`
    that is in the test's `vocabulary` does not count as replaced.
    """
    if len(set(title.terms).difference(statement.terms)) != 1:
        return False
    inserted = set(_list_gaps(title.terms, statement.terms))
    return not inserted.isdisjoint(_list_gaps(statement.terms, vocabulary))


def _list_gaps(terms: Sequence[str], known_terms: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield the terms before and after each run that is not in `known_terms`. An end is ""."""
    padded = ("", *terms, "")
    indexes = (index for index, term in enumerate(padded) if not term or term in known_terms)
    for start, stop in pairwise(indexes):
        if stop - start > 1:
            yield padded[start], padded[stop]


def _negates(first: Phrase, second: Phrase) -> bool:
    """Return whether `first` negates something that `second` only affirms."""
    negated = frozenset().union(*second.negations)
    return any(
        scope[0] in second.affirmed - first.affirmed and negated.isdisjoint(scope)
        for scope in first.negations
    )


def _has_opposite(first: Phrase, second: Phrase) -> bool:
    """A negated opposite, such as "not present" for "missing", is a synonym."""
    second_only = set(second.terms).difference(first.terms)
    return any(
        _is_negated(term, first) == _is_negated(opposite, second)
        for term in set(first.terms).difference(second.terms)
        for opposite in second_only.intersection(_list_opposites(term))
    )


def _is_negated(term: str, phrase: Phrase) -> bool:
    """The rest of a scope is uncertain: "without a code is accepted" does not negate "accepted"."""
    return term not in phrase.affirmed and any(scope[0] == term for scope in phrase.negations)


def _list_opposites(term: str) -> Iterator[str]:
    yield from (prefix + term for prefix in _NEGATIVE_PREFIXES)
    yield from _get_opposites().get(term, ())


@cache
def _get_opposites() -> dict[str, frozenset[str]]:
    opposites: dict[str, frozenset[str]] = {}
    for entry in _OPPOSITES:
        left, right = map(extract_terms, entry.split("/"))
        opposites |= {term: right.union(opposites.get(term, ())) for term in left}
    return opposites
