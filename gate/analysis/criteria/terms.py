"""Reduces English prose and identifiers to comparable terms."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from gate.support.code_text import compile_regex

_TOKEN = (
    r"(?:(?<![\w)\]-])-)?\d+(?:\.\d+)?|[A-Z]{2,}s\b|[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
    r"|[^\W\d_A-Za-z]+|[,;:()]|\.(?!\S)"
)
_THOUSANDS_SEPARATOR = r"(?<=\d)[,_](?=\d{3}(?!\d))"
_NEGATIVE_CONTRACTION = (
    r"(?i)(?:\bca|\bwo)?n['’]t\b|(?<![a-z])(?:ca|do|does|is|are|wo|should)nt(?![a-z])"
)
_NON_ZERO = r"(?i)non[-_]?zero"
"""One word, and neither a negation nor the number 0."""
_NEGATION = "not|no|never|without|nothing|neither|nor|non|cannot|lacks?|skips?|avoids?"
_STOP_WORD = (
    r"[,;:().]|an?|the|and|or|but|so|as|at|by|for|from|in|into|of|on|to|with|via|per|than|through|"
    r"is|are|was|were|be|been|being|has|have|had|do|does|did|can|could|may|must|shall|should|will|"
    r"would|it|its|they|them|their|this|that|these|those|there|which|who|whose|what|where|how|s|"
    r"when|then|given|if|while|also|still|now|own|each|every|any|all|both|one|such|e|g|i|"
    r"tests?|tested|cases?|scenarios?|verif(?:y|ies)|ensures?|cover(?:s|ed|age)?|regressions?|correct(?:ly)?|proper(?:ly)?|"
    r"works?|handles?|handled|supports?|uses?|used|using|makes?|system|returns?|returned|gives?|"
    r"results?|outputs?|modes?|users?|real|actual|expected|specified|exact(?:ly)?|gracefully|"
    r"runs?|running|calls?|called|calling|against|contains?|containing|units?|automated|focused|"
    r"behaviou?rs?|flows?|logic|appears?|pins|pinned|proves?|asserts?|exercises?|implement(?:s|ed)?"
)
_SUFFIXES = (
    r"(?<![su])s$",
    r"(?<=\w\w\w)(?:ed|ing|ly)$",
    r"(?<=\w\w\w[ts])ion$|(?<=\w{4})ment$",
    r"(?<=\w\w)e$",
)
_NUMBER_WORDS = ("zero", "", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SYNONYMS = (
    "reject refuse refusal deny",
    "remove removal delete strip drop",
    "show shown display print render",
    "keep kept preserve retain remain stay unchanged unaffected",
    "create generate",
    "raise throw thrown",
    "succeed success successful",
    "fail failure",
    "hide hidden",
    "send sent",
    "add addition",
    "write written",
    "choose chosen select",
    "exclude omit",
    "missing absent nonexistent",
    "max maximum",
    "doc document documentation",
    "init initialize initialization",
    "config configure configuration",
    "old older legacy",
    "min minimum",
)


def list_terms(text: str) -> list[str]:
    return list(filter(None, map(normalize_word, split_words(text))))


def extract_terms(text: str) -> frozenset[str]:
    return frozenset(list_terms(text))


def is_negation(word: str) -> bool:
    return bool(compile_regex(_NEGATION).fullmatch(word))


def is_number(term: str) -> bool:
    return term[-1].isdigit()


def split_words(text: str) -> Iterator[str]:
    text = compile_regex(_THOUSANDS_SEPARATOR).sub("", text)
    text = compile_regex(_NEGATIVE_CONTRACTION).sub(" not ", text)
    text = compile_regex(_NON_ZERO).sub(" nonzero ", text)
    return map(str.lower, compile_regex(_TOKEN).findall(text))


@lru_cache(maxsize=10_000)
def normalize_word(word: str) -> str | None:
    """Return None for a word that distinguishes no criterion from another."""
    if compile_regex(f"{_STOP_WORD}|{_NEGATION}").fullmatch(word):
        return None
    if word in _NUMBER_WORDS:
        return str(_NUMBER_WORDS.index(word))
    stem = word if is_number(word) else stem_word(word)
    return _get_synonyms().get(stem, stem)


def stem_word(word: str) -> str:
    word = re.sub(r"(?<=\w\w)ie[sd]$", "y", word)
    for suffix in _SUFFIXES:
        word = compile_regex(suffix).sub("", word)
    return re.sub(r"(?<=\w\w)(\w)\1$|(?<=\w{4})at$", r"\1", word)


@cache
def _get_synonyms() -> dict[str, str]:
    groups = (list(map(stem_word, group.split())) for group in _SYNONYMS)
    return {stem: group[0] for group in groups for stem in group}
