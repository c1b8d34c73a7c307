"""Compares the source of a test's base version `old` with its head version `new`."""

from collections import Counter

from gate.model.outline import TestCase
from gate.support.code_text import compile_regex, strip_strings

_BLOCK_COMMENT_OR_DOCSTRING = r"""(?s)(?<![\w"'*/])/\*.*?\*/|("{3}|'{3}).*?\1"""


def only_drops_checked_values(old: TestCase, new: TestCase) -> bool:
    """A shorter list in a remaining row, assertion or asserted variable is a new expectation."""
    old_parts, new_parts = ((test.body.parameter_sets, test.assertion_texts) for test in (old, new))
    old_values, new_values = old.body.asserted_values, new.body.asserted_values
    keeps_parts = list(map(len, old_parts)) == list(map(len, new_parts))
    edits_value = old_values != new_values and len(old_values) == len(new_values)
    if keeps_parts and (old_parts != new_parts or edits_value):
        return False
    drops_values = Counter(new.body.literals) < Counter(old.body.literals)
    return drops_values and count_tokens(new) <= count_tokens(old)


def count_tokens(test: TestCase) -> Counter[str]:
    """Count the names and assignments outside strings and comments."""
    # These go first, because an apostrophe in one would start a string.
    code = compile_regex(_BLOCK_COMMENT_OR_DOCSTRING).sub("", test.text)
    code = compile_regex(r"(?:#|//).*").sub("", strip_strings(code))
    return Counter(compile_regex(r"[^\W\d]\w*|=").findall(code))
