"""Compares the assertions of two versions of a test.

An assertion is weaker than another only if it checks the same value for the same outcome. One with
a new subject, a new expected text or the opposite outcome states a new expectation instead.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import replace

from gate.model.outline import Assertion, AssertionStrength, TestCase
from gate.plugins.language import TestSyntax
from gate.support.code_text import compile_regex, extract_identifiers, strip_strings

_FRAMEWORK_WORD = (
    r"(?i)assert|^(?:expect|require|self|pytest|t|if|is|not|in|(?-i:to[A-Z]\w*)|nil|none|null)$"
)
_MATCHER_VOCABULARY = frozenset(
    """a above abs an and any approx array at be begin below between bool boolean call called class
    close contain containing contains defined delta dict does empty end ends equal equals exception
    exist false float greater has have in include includes instance instanceof int is isinstance
    kind least len length less list match matches most nil none not null number object of ok once
    operator or places positive prefix present raises regex rel round size start starts startswith
    endswith str string strings suffix than that throw throwable throws to tol true truthy type
    typeof undefined value values with within zero""".split()
)
"""The words in the names of matchers, built-in predicates and types."""
_NAME_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_a-zA-Z]+"
_NEGATION = r"(?<![a-z])not(?![a-z])|Not|![=\w]|^refute|_ne!"
_ALTERNATIVES = r"\bor\b|\|\||\bin[(\[{]|\]\)?\.\w*(?i:contain|include)|assertIn\(.*[)\]}]\)$"
_INCLUSIVE_RANGE = r"<|>=|Less|OrEqual"
_EXPECTS_ABSENCE = (
    r'(?:[ =,]|(?<!Than)\()(?:None|0|""|\[\]|\{\})\)*$|[eE]quals?\((?:t,)?0,'
    r"|(?i:undefined|null|nil\b|none\(|empty|zero\(|fals[ey])"
)
_ERROR_MATCHER = r"(?i)raises|throw|rejects"
_PROJECTION = (
    r"\b(?:len|type|round)\(|\btypeof\b|\.length\b|\.size\(|\b(?:toHaveLength|hasSize|Len)\("
    r"|\b\w+Containing\(|\bassertDoesNotThrow\("
)
"""Reduces a value to its size, its type or a part of it."""
_EQUALS_BOOLEAN = r"(?:==|\bis |,|\.to(?:Be|\w*Equal)\()(?:[Tt]rue|[Ff]alse)\)?$"
_BOOLEAN_CONVERSION = (
    r"[<>!]|==.*==|\bin\b|\b(?:[bB]ool(?:ean)?|isinstance|isArray|any|some|includes|contains)\("
    r"|(?i:starts_?with|ends_?with)\(|^expect\(.*=="
)
_EXPECTED_VALUE = r'(?:==|[eE]qual\(|toBe\()(?:"[^"]+"|\d{2,})\)?$'
_SELF_COMPARISON = r"(?:assert |[\w.]+!?\()(.+)(?:==|,|\)\.\w+\()\1\)?"
_TYPE_NAMES = {"int", "float", "str", "list", "dict"}
_MAX_COMPARED_ASSERTIONS = 100
_MAX_SEARCH_LENGTH = 300
_ROUNDING_TOLERANCE = 1e-6


def subtract_assertions(test: TestCase, other: TestCase) -> list[Assertion]:
    """Return the assertions of `test`, less one for each assertion of `other` with its text."""
    unmatched_counts = Counter(other.assertion_texts)
    remaining = []
    for assertion in test.body.assertions:
        unmatched_counts[assertion.text] -= 1
        if unmatched_counts[assertion.text] < 0:
            remaining.append(assertion)
    return remaining


class AssertionComparator:
    """Compares assertions that are written in the language that `syntax` describes."""

    def __init__(self, syntax: TestSyntax) -> None:
        self._framework_word = compile_regex(f"{_FRAMEWORK_WORD}|{syntax.matcher_word}")
        self._negation = compile_regex(f"{_NEGATION}|{syntax.negation}")
        self._error_matcher = compile_regex(f"{_ERROR_MATCHER}|{syntax.error_matcher}")

    def find_loosened_assertions(
        self, old: TestCase, new: TestCase
    ) -> Iterator[tuple[Assertion, Assertion]]:
        """Yield each assertion of `old` that a weaker one replaces, with its replacement."""
        removed, added = subtract_assertions(old, new), subtract_assertions(new, old)
        for before in removed[:_MAX_COMPARED_ASSERTIONS]:
            candidates = added[:_MAX_COMPARED_ASSERTIONS]
            if not len(removed) == len(added) == 1:
                candidates = [after for after in candidates if self._is_related(after, before)]
            # An equally strict replacement is preferred, and replaces only one assertion.
            equally_strict = (
                after
                for after in candidates
                if not self._is_weaker(after, before)
                or self._has_new_subject(old, before, new, after)
            )
            if replacement := next(equally_strict, None):
                added.remove(replacement)
            elif candidates:
                added.remove(candidates[0])
                yield before, candidates[0]

    def find_guarded_assertions(self, old: TestCase, new: TestCase) -> Iterator[Assertion]:
        """Yield formerly unconditional assertions that a condition on their subject now guards."""
        guarded_texts = _collect_unguarded_texts(old) - _collect_unguarded_texts(new)
        for assertion in new.body.assertions:
            guard_names = set(extract_identifiers(assertion.guard))
            if assertion.text in guarded_texts and self._extract_subjects(assertion) & guard_names:
                yield assertion

    def _is_related(self, after: Assertion, before: Assertion) -> bool:
        """Return whether both have a common subject, or require the same final value."""
        if self._extract_subjects(after) & self._extract_subjects(before):
            return True
        expected_value = compile_regex(_EXPECTED_VALUE).search(before.text[-_MAX_SEARCH_LENGTH:])
        return expected_value is not None and after.text.endswith(expected_value[0])

    def _is_weaker(self, after: Assertion, before: Assertion) -> bool:
        if after.tolerance > max(before.tolerance, _ROUNDING_TOLERANCE):
            return True
        is_less_exact = after.strength < before.strength and not (
            _is_exact_boolean(after) or _nests_expected_value(after, before)
        )
        accepts_more = is_less_exact or self._is_less_specific(after, before)
        return accepts_more and not self._is_new_expectation(after, before)

    def _has_new_subject(
        self, old: TestCase, before: Assertion, new: TestCase, after: Assertion
    ) -> bool:
        """Return whether `after` reads a name that `before` did not, directly or in a variable."""
        old_names = set(extract_identifiers(before.text))
        old_names.update(*(_list_assigned_names(old, name) for name in list(old_names)))
        known_words = _MATCHER_VOCABULARY | _split_names(old_names)

        def is_known(name: str) -> bool:
            return bool(self._framework_word.search(name)) or _split_names([name]) <= known_words

        def is_alias(name: str) -> bool:
            assigned_names = _list_assigned_names(new, name)
            return bool(assigned_names) and all(map(is_known, assigned_names))

        return not all(is_known(name) or is_alias(name) for name in self._extract_subjects(after))

    def _is_new_expectation(self, after: Assertion, before: Assertion) -> bool:
        """Return whether `after` expects other text, an error, or the opposite of `before`."""
        code = strip_strings(after.text)[:_MAX_SEARCH_LENGTH]
        old_values, new_values = _extract_values(before), _extract_values(after)
        if compile_regex(_ALTERNATIVES).search(code):
            return not old_values & new_values and bool(old_values and new_values)
        if any(value[0] == '"' and value[1:-1] not in before.text for value in new_values):
            return True
        if self._expects_error(after):
            return not self._expects_error(before) or bool(self._negation.search(code))
        if self._expects_absence(before):
            return not compile_regex(_INCLUSIVE_RANGE).search(code)
        # `status != 500` accepts the 200 that `status == 200` required.
        excludes_other_number = self._negation.search(code) and new_values - old_values
        return self._expects_absence(after) and not excludes_other_number

    def _expects_absence(self, assertion: Assertion) -> bool:
        """Return whether `assertion` holds for an empty value, or denies a positive statement."""
        code = compile_regex(r'"[^"]+"').sub("_", assertion.text)[-_MAX_SEARCH_LENGTH:]
        is_range = compile_regex("[<>]=?0").search(code)
        if is_range or assertion.strength is AssertionStrength.PRESENCE:
            return False
        negations = [*self._negation.findall(code), *compile_regex(_EXPECTS_ABSENCE).findall(code)]
        is_failure_condition = code.startswith("if")
        return (len(negations) + is_failure_condition) % 2 == 1

    def _is_less_specific(self, after: Assertion, before: Assertion) -> bool:
        """Return whether `after` accepts any error, is a tautology, or checks a projection."""
        if self._expects_error(after) and before.text.startswith(f"{after.text[:-1]},"):
            return True
        if _is_self_comparison(after):
            return not _is_self_comparison(before)
        projection = compile_regex(_PROJECTION)
        if before.strength < AssertionStrength.VALUE or projection.search(before.text):
            return False
        unprojected = replace(after, text=projection.sub(" ", after.text))
        old_subjects, old_values = self._extract_subjects(before), _extract_values(before)
        old_callees = old_subjects & set(compile_regex(r"\b(\w+)\(").findall(before.text))
        has_same_subject = (
            old_callees <= self._extract_subjects(unprojected) <= old_subjects | _TYPE_NAMES
        )
        keeps_values = old_values and old_values <= _extract_values(after)
        return unprojected != after and has_same_subject and not keeps_values

    def _expects_error(self, assertion: Assertion) -> bool:
        return bool(self._error_matcher.search(strip_strings(assertion.text)))

    def _extract_subjects(self, assertion: Assertion) -> set[str]:
        names = extract_identifiers(assertion.text)
        return {name for name in names if not self._framework_word.search(name)}


def _list_assigned_names(test: TestCase, variable: str) -> list[str]:
    """List the identifiers in the single-line expressions that `test` assigns to `variable`."""
    values = re.findall(rf"\b{variable}\b(?:, \w+)? :?= (?:await )?(.*)", test.text)
    return extract_identifiers(" ".join(values)[:_MAX_SEARCH_LENGTH])


def _split_names(names: Iterable[str]) -> set[str]:
    return {word.lower() for word in compile_regex(_NAME_WORD).findall(" ".join(names))}


def _is_exact_boolean(assertion: Assertion) -> bool:
    """Return whether `assertion` compares a result, rather than a condition, with a Boolean."""
    is_condition = compile_regex(_BOOLEAN_CONVERSION).search(strip_strings(assertion.text))
    return bool(compile_regex(_EQUALS_BOOLEAN).search(assertion.text)) and not is_condition


def _nests_expected_value(after: Assertion, before: Assertion) -> bool:
    """Return whether `after` matches an object against the value that one field had to equal."""
    is_new_object = "({" in after.text and "({" not in before.text
    return is_new_object and _extract_values(before) <= _extract_values(after)


def _collect_unguarded_texts(test: TestCase) -> set[str]:
    return {assertion.text for assertion in test.body.assertions if not assertion.guard}


def _is_self_comparison(assertion: Assertion) -> bool:
    text = assertion.text[:_MAX_SEARCH_LENGTH]
    return bool(compile_regex(_SELF_COMPARISON).fullmatch(text))


def _extract_values(assertion: Assertion) -> set[str]:
    return set(compile_regex(r'"[^"]*"|\b\d[\d.]*').findall(assertion.text))
