"""Detects a test title that states what a criterion forbids.

`Phrase.negations` has only the first terms after a negation, and a long criterion often affirms
the same verb in another clause. A prohibition has the whole negated clause instead.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from gate.analysis.criteria.terms import (
    extract_terms,
    is_negation,
    normalize_word,
    split_words,
    stem_word,
)
from gate.support.code_text import compile_regex

_NEGATED_VERB = (
    r"\b(?:not|never|cannot|no longer) (?:, [^,]* , |\( [^()]* \) )?"
    r"(?:(?:be|been|get|ever|even|also|able to|allowed to|permitted to|possible to|attempt to"
    r"|try to|(?!\w*pp?ly )\w+ly) )*"
    r"(?=(?P<clause>(?P<verbs>\w+(?:(?: , \w+)*(?: ,)? n?or (?!an? |the )\w+)?).*))"
)
"""As in "must not be able to modify , rename or delete files"."""
_NEGATED_SUBJECT = (
    r"\bno (?=(?P<clause>(?:\w+ ){1,5}?(?:is|are|(?:must|shall|should|may|will) be) "
    r"(?P<verbs>\w+).*))"
)
"""As in "no file is created"."""
_CLAUSE_END = r"[,;:(.]|and|but|then|so|because|not|never"
_DELEGATING_VERB = r"allow|permit|let|caus"
_DENIAL = (
    "reject forbid block prevent ignore raise fail error exclude hide stop suppress redact only "
    "instead rather keep leave"
)
"""Words with which a title can state a prohibition without a negation."""


class Prohibition(NamedTuple):
    verbs: frozenset[str]
    own_terms: frozenset[str]
    """The terms of its clause that the criterion has nowhere else. They identify the case."""
    other_terms: frozenset[str]
    other_negated_terms: frozenset[str]
    """The first term after each of the criterion's other negations."""


def parse_prohibitions(text: str) -> Iterator[Prohibition]:
    sentence = " ".join(split_words(text))
    regexes = map(compile_regex, (_NEGATED_VERB, _NEGATED_SUBJECT))
    for match in (match for regex in regexes for match in regex.finditer(sentence)):
        verbs = match["verbs"].split()
        words = match["clause"].replace(match["verbs"], match["verbs"].replace(",", ""), 1).split()
        clause = list(takewhile(lambda word: not compile_regex(_CLAUSE_END).fullmatch(word), words))
        other_words = [*sentence[: match.start()].split(), *words[len(clause) :]]
        other_terms = extract_terms(" ".join(other_words))
        if compile_regex(_DELEGATING_VERB).fullmatch(stem_word(verbs[0])) and "to" in clause[:-1]:
            verbs.append(clause[clause.index("to") + 1])  # "not allow guests to pay"
        yield Prohibition(
            frozenset(_normalize_verb(verb) for verb in verbs if verb not in (",", "or", "nor")),
            extract_terms(" ".join(clause)) - other_terms,
            other_terms,
            frozenset(_list_negated_terms(other_words + clause)),
        )


def violates_prohibition(title_words: Sequence[str], prohibition: Prohibition) -> bool:
    """Return whether a title affirms a verb of `prohibition` for the prohibited case."""
    terms = frozenset(map(_normalize_verb, title_words))
    if terms.isdisjoint(prohibition.verbs) or terms.isdisjoint(prohibition.own_terms):
        return False
    if any(own.verbs & prohibition.verbs for own in parse_prohibitions(" ".join(title_words))):
        return False
    is_denied = terms & extract_terms(_DENIAL) - prohibition.own_terms - prohibition.other_terms
    # A negation that repeats a condition of the criterion does not negate the verb.
    negated_terms = set(_list_negated_terms(title_words))
    return not (is_denied or negated_terms - (prohibition.other_negated_terms - prohibition.verbs))


def _normalize_verb(word: str) -> str:
    """A stop word such as "run" or "call" counts as a verb."""
    return normalize_word(word) or stem_word(word)


def _list_negated_terms(words: Sequence[str]) -> Iterator[str]:
    """Yield the first term after each negation, or the negation if it has none."""
    for index, word in enumerate(words):
        if is_negation(word):
            yield next(filter(None, map(normalize_word, words[index + 1 :])), word)
