"""Removes the text that differs between runs from test names and failure messages."""

import re

from gate.model.runs import TestResult
from gate.model.test_id import TestId
from gate.support.code_text import compile_regex, extract_words

_VOLATILE_TEXT = r"0x[0-9a-f]+|\S*/(?:tmp|T)/\S*|(?<=[:(])\d+|\d+(?:\.\d+)? ?m?s\b"
"""Addresses, temporary paths, line numbers and durations. Waiver fingerprints depend on it."""
_GENERATED_VALUE = (
    r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?:\d{4}-\d\d-\d\d[T _])?\d\d:\d\d(?::\d\d)?(?:[.,]\d+)?"
    r"|(?<![0-9a-f])(?=[a-f]{0,32}\d)[0-9a-f]{8,}(?:\.\d+)?"
)
"""A UUID, a time, or a long decimal or hexadecimal number."""
_STACK_FRAME = r"(?m)^[ \t]+at .*\n?"
_PLACEHOLDER = "<random>"


def normalize_failure_message(test: TestResult) -> str:
    """Return the first line of the message, without addresses, line numbers and durations."""
    return compile_regex(_VOLATILE_TEXT).sub("", test.message.strip().partition("\n")[0])


def mask_generated_values(text: str) -> str:
    return compile_regex(_GENERATED_VALUE).sub(_PLACEHOLDER, text)


def get_comparable_message(test: TestResult) -> str:
    """Return the text that is equal for two failures with the same cause."""
    first_line = test.message.strip().partition("\n")[0]
    return normalize_failure_message(test._replace(message=mask_generated_values(first_line)))


def get_comparable_details(test: TestResult) -> str:
    """Return the whole message, without stack frames and the text that differs between runs."""
    message = mask_generated_values(compile_regex(_STACK_FRAME).sub("", test.message))
    return compile_regex(_VOLATILE_TEXT).sub("", message).strip()


def get_outcome_key(test: TestResult) -> tuple[str, str]:
    return test.outcome, get_comparable_message(test)


def create_signature(test: TestResult, repetition: TestResult | None = None) -> str:
    """Return the id and the message of `test`. The format is part of waiver fingerprints.

    Text is masked only if it differs in `repetition`, the same test's result in another run. A
    fixed UUID therefore stays in the signature. A subtest has the id of its test.
    """
    test_id, message = str(test.key.without_subtest), normalize_failure_message(test)
    if repetition is None:
        return f"{test_id} {message}"
    repeated_id = str(TestId(test.suite, repetition.name).without_subtest)
    if repeated_id != test_id:
        masked_id, masked_repeated_id = map(mask_generated_values, (test_id, repeated_id))
        random_words = extract_words(masked_id) - extract_words(masked_repeated_id)
        tokens = re.split(r"(\w+)", f"{masked_id} {get_comparable_message(test)}")
        return "".join(_PLACEHOLDER if token in random_words else token for token in tokens)
    has_same_cause = get_comparable_message(repetition) == get_comparable_message(test)
    if has_same_cause and normalize_failure_message(repetition) != message:
        message = get_comparable_message(test)
    return f"{test_id} {message}"
