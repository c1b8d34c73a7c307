"""Compares the skips and other markers of two versions of a test."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from gate.model.facts.tests import WeakeningKind
from gate.model.outline import MarkerEffect, TestCase
from gate.support.code_text import compile_regex, extract_words

_MARKERS_ON_ANY_TEST = {
    MarkerEffect.SKIP: WeakeningKind.SKIPPED,
    MarkerEffect.FOCUS: WeakeningKind.FOCUSED,
}
_MARKERS_ON_EXISTING_TEST = _MARKERS_ON_ANY_TEST | {
    MarkerEffect.CONDITIONAL_SKIP: WeakeningKind.CONDITIONALLY_SKIPPED,
    MarkerEffect.PLATFORM_SKIP: WeakeningKind.SKIPPED_ON_PLATFORM,
    MarkerEffect.EXPECT_FAILURE: WeakeningKind.EXPECTS_FAILURE,
    MarkerEffect.RETRY: WeakeningKind.RETRIED,
}
_CONDITIONAL_SKIPS = (MarkerEffect.CONDITIONAL_SKIP, MarkerEffect.PLATFORM_SKIP)
_OPT_IN_REASON = (
    r'(?i)"[^"]*\b(?:requires?|needs?|downloads?|network|manual(?:ly)?|slow|benchmark|opt-in)\b'
)
"""A new test that is skipped for such a reason is meant to run on demand."""


class Weakening(NamedTuple):
    kind: WeakeningKind
    line: int
    excerpt: str
    detail: str = ""


def compare_markers(old: TestCase | None, new: TestCase) -> Iterator[Weakening]:
    kinds = _MARKERS_ON_EXISTING_TEST if old else _MARKERS_ON_ANY_TEST
    old_markers = old.markers if old else ()
    old_effects = Counter(marker.effect for marker in old_markers)
    old_texts = {marker.text for marker in old_markers}
    added_effects = Counter(marker.effect for marker in new.markers) - old_effects
    for text, line, effect in new.markers:
        is_opt_in = (
            not old and effect is MarkerEffect.SKIP and compile_regex(_OPT_IN_REASON).search(text)
        )
        is_restated = effect in _CONDITIONAL_SKIPS and old and _restates_condition(text, old, new)
        if text in old_texts or is_opt_in or is_restated:
            continue
        expects_failure = effect is MarkerEffect.EXPECT_FAILURE
        was_skipped = old_effects[MarkerEffect.SKIP] and effect is not MarkerEffect.FOCUS
        # A marker that expects an exception can replace an assertion that expected it.
        replaces_assertion = expects_failure and old and _removes_error_assertion(old, new)
        if effect in kinds and added_effects[effect] and not (was_skipped or replaces_assertion):
            yield Weakening(kinds[effect], line, text)
        elif expects_failure and _drops_expected_error(text, old_texts):
            yield Weakening(WeakeningKind.ACCEPTS_ANY_FAILURE, line, text)


def is_skipped(test: TestCase) -> bool:
    return any(marker.effect is MarkerEffect.SKIP for marker in test.markers)


def _restates_condition(marker_text: str, old: TestCase, new: TestCase) -> bool:
    """Return whether a conditional skip of `new` edits, splits or repeats one that `old` had."""
    old_texts, new_texts = (
        [marker.text for marker in test.markers if marker.effect in _CONDITIONAL_SKIPS]
        for test in (old, new)
    )
    added_words = extract_words(marker_text) - extract_words(" ".join(old_texts))
    is_split = len(new_texts) == len(old_texts) + 1 and not set(old_texts) <= set(new_texts)
    return len(new_texts) <= len(old_texts) or is_split or added_words <= {"all", "test"}


def _drops_expected_error(marker_text: str, old_texts: set[str]) -> bool:
    return any(text.startswith(f"{marker_text.rstrip(']')}(expected") for text in old_texts)


def _removes_error_assertion(old: TestCase, new: TestCase) -> bool:
    removed_texts = set(old.assertion_texts) - set(new.assertion_texts)
    return any(map(compile_regex(r"fail\(|[tT]hrows|catch_unwind").search, removed_texts))
