"""Extracts what matching by wording compares, from a criterion and from a test."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from gate.analysis.criteria.contradictions import Phrase, parse_phrase
from gate.analysis.criteria.prohibitions import Prohibition, parse_prohibitions
from gate.analysis.criteria.terms import extract_terms, is_number, list_terms, split_words
from gate.model.outline import TestCase
from gate.support.code_text import compile_regex

type Features = frozenset[str]
"""Terms, and bigrams: two adjacent terms, sorted and joined by a space."""

_MAX_CRITERION_LENGTH = 2000
_MAX_TITLE_LENGTH = 300

_ID_PREFIX = r"^(?:[A-Z][\w-]{0,10}\d[\w.-]{0,10}[:：]?|\d+\.\d+) "
_ISSUE_NUMBER = r"#\d+"
_QUOTATION = r"`([^`]+)`|[\"“]([^\"“”]+)[\"”]"
_PLACEHOLDER_OR_PROGRAM = r"<[^<>]*>|^[a-z]+ (?=[a-z-]{2})"
_PROPER_NOUN = r"(?<=[a-z,] )[A-Z][a-z]+\b"
_DOCUMENT_NAME = r"(?i)\b(?:help|readme|changelog|guides?|documentation)\b"
_PRESERVATION = r"\b(?:unchanged|unaffected)\b"
_REMARK = (
    r"(`[^`]*`)|\((?:e\.g\.|for example|such as)[^()]*\)"
    r"|,? (?:because|since|so|rather than|instead of) (?:(?! AND | THEN |[.;] ).)*"
)
"""An example or a rationale, which no test has to check."""
_SCENARIO = r"(?:(.*?): (?=GIVEN |WHEN ))?(.*?) THEN (.*)"
_CLAUSE_BOUNDARY = (
    r"(`[^`]*`|\([^()]*\))|[.;] | (?i:and|but) "
    r"|, (?!(?:in|at|with|without|also|including|so|which|each|all|or|even)\b)"
)
_NEGATIVE_CASE = (
    r"\b(?:(?:reject|refus|fail|error|throw|rais|malformed|missing|unknown|skip|ignor|omit"
    r"|exclud)\w*|invalid|no|not|cannot|never|without(?! \w+ing\b)|empty)\b"
)
"""Excludes "without blocking", which adds a guarantee to a positive case."""
_DOCSTRING = r"\A[^\"']*?[rR]?(?:\"{3}|'{3})\s*([^\n\"]+)"


class TestWording(NamedTuple):
    titles: tuple[Phrase, ...]
    """Its name, and the first line of its docstring."""
    qualified_titles: tuple[Phrase, ...]
    """Each title, after the name of its innermost group."""
    title_terms: tuple[frozenset[str], ...]
    title_words: tuple[tuple[str, ...], ...]
    checked_features: Features
    """Those of its qualified titles and its assertions."""
    added_terms: frozenset[str]
    """Those of the lines that the change adds to it."""
    vocabulary: Features
    """Those of its titles, its groups, its file name and its source."""
    is_negative_case: bool
    """Whether its name has a word for an error or an absence."""


class CriterionWording(NamedTuple):
    phrase: Phrase
    terms: frozenset[str]
    bigrams: frozenset[str]
    heading_terms: frozenset[str]
    """Those of a scenario's title."""
    outcome_terms: frozenset[str]
    """Those of a scenario's THEN part, or all of `terms`."""
    clauses: tuple[frozenset[str], ...]
    literals: tuple[frozenset[str], ...]
    """The terms of each expression that a test cannot paraphrase."""
    numbers: frozenset[str]
    prohibitions: tuple[Prohibition, ...]
    is_negative_case: bool


def parse_test(path: str, case: TestCase, added_text: str) -> TestWording:
    docstring = compile_regex(_DOCSTRING).match(case.text)
    titles = [case.name, docstring[1]] if docstring else [case.name]
    titles = [compile_regex(_ISSUE_NUMBER).sub("", title[:_MAX_TITLE_LENGTH]) for title in titles]
    # A number in a group's name is usually a version, and not a value under test.
    group = re.sub(r"\d", "", "".join(case.scope[-1:])[:_MAX_TITLE_LENGTH])
    checked_features = _extract_features(group, *titles, *case.assertion_texts)
    return TestWording(
        tuple(map(parse_phrase, titles)),
        tuple(parse_phrase(f"{group}; {title}") for title in titles),
        tuple(map(extract_terms, titles)),
        tuple(tuple(split_words(title)) for title in titles),
        checked_features,
        extract_terms(added_text),
        checked_features | _extract_features(path.rpartition("/")[2], *case.scope, case.text),
        _is_negative_case(titles[0]),
    )


def parse_criterion(description: str) -> CriterionWording:
    text = compile_regex(_ID_PREFIX).sub("", description)
    if len(text) > _MAX_CRITERION_LENGTH:
        text = ""
    text = compile_regex(_REMARK).sub(lambda match: match[1] or "", text)
    scenario = compile_regex(_SCENARIO).fullmatch(text)
    title, conditions, outcome = scenario.groups("") if scenario else ("", "", text)
    # The conditions of a scenario only select the case, so they count as one clause.
    clauses = (extract_terms(f"{title} {conditions}"), *_list_clause_terms(outcome))
    literals = dict.fromkeys(map(extract_terms, _list_literals(outcome)))
    terms = extract_terms(text)
    return CriterionWording(
        parse_phrase(text),
        terms,
        _extract_features(text) - terms,
        extract_terms(title),
        extract_terms(outcome) or terms,
        tuple(filter(None, clauses)),
        tuple(filter(None, literals)),
        frozenset(filter(is_number, list_terms(outcome))),
        tuple(parse_prohibitions(text)),
        _is_negative_case(text) or "only" in terms,
    )


def _is_negative_case(text: str) -> bool:
    return bool(compile_regex(_NEGATIVE_CASE).search(" ".join(split_words(text))))


def _extract_features(*texts: str) -> Features:
    features: set[str] = set()
    for terms in map(list_terms, texts):
        features.update(terms)
        features.update(" ".join(sorted(pair)) for pair in pairwise(terms) if pair[0] != pair[1])
    return frozenset(features)


def _list_clause_terms(text: str) -> Iterator[frozenset[str]]:
    """Yield the terms that each clause adds to those before it."""
    lines = compile_regex(_CLAUSE_BOUNDARY).sub(lambda match: match[1] or "\n", text)
    seen: frozenset[str] = frozenset()
    for clause in lines.split("\n"):
        terms = extract_terms(clause)
        yield terms - seen
        seen |= terms


def _list_literals(text: str) -> Iterator[str]:
    """Yield the code spans, quotations, names and numbers."""
    for groups in compile_regex(_QUOTATION).findall(text):
        yield compile_regex(_PLACEHOLDER_OR_PROGRAM).sub("", "".join(groups))
    yield from compile_regex(_PROPER_NOUN).findall(text)
    yield from filter(is_number, list_terms(text))
    # A test of some behavior does not check that the help describes it.
    yield from compile_regex(_DOCUMENT_NAME).findall(text)
    # Nor does it check that some other behavior is unchanged.
    yield from compile_regex(_PRESERVATION).findall(text)
