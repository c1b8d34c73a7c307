"""Distinguishes placeholders from randomly generated secrets."""

import re
from itertools import pairwise
from string import ascii_lowercase

_WORDS = "example sample dummy fake placeholder your redacted changeme invalid mock test xxxxx"
# Only lower, upper and title case: a case-insensitive match would hit too many real tokens.
_PLACEHOLDER_WORD = re.compile(
    "|".join(
        convert_case(word)
        for word in _WORDS.split()
        for convert_case in (str.lower, str.upper, str.title)
    )
)
_ONLY_WORDS = re.compile(r"(?:[A-Z]?[a-z]{2,}+|a?[-_.])++")
_TEMPLATE_OR_ELLIPSIS = re.compile(
    r"\$\{|\$\(|\{\{|%\(|^\$[A-Za-z_]+$|^<.*>$|^\{.*\}$|^%\w+%?$|\.\.\.|…"
)
_SERIES = f"{ascii_lowercase} {ascii_lowercase[::-1]} qwertyuiop asdfghjkl"
_MIN_SERIES_LENGTH = 9
"""One in a billion random tokens has such a run of letters. Hexadecimal digits cannot form one."""


def is_placeholder(value: str) -> bool:
    """Return whether `value` is a template, an example, a sequence or a repetition."""
    if _TEMPLATE_OR_ELLIPSIS.search(value) or _PLACEHOLDER_WORD.search(value):
        return True
    deltas = [ord(after) - ord(before) for before, after in pairwise(value.lower())]
    trigrams = {value[start : start + 3] for start in range(len(value))}
    is_sequence = 2 * (deltas.count(0) + deltas.count(1)) >= len(value)
    is_repetitive = 2 * len(trigrams) < len(value)
    return is_sequence or is_repetitive


def looks_random(value: str) -> bool:
    prefix = value[:80]  # a longer value would contain a placeholder word by chance
    return not (is_placeholder(prefix) or _ONLY_WORDS.fullmatch(prefix) or _is_typed_series(prefix))


def _is_typed_series(value: str) -> bool:
    """Return whether `value` follows the alphabet, as `zyxwvutsr` and `abc123def456ghi` do."""
    letters = "".join(filter(str.isalpha, value.lower()))
    starts = range(len(letters) - _MIN_SERIES_LENGTH + 1)
    return any(letters[start : start + _MIN_SERIES_LENGTH] in _SERIES for start in starts)
