"""Removes secrets from every string of a result, and limits the length of each."""

from collections.abc import Callable
from functools import cache
from typing import Any

from gate.model.findings import Dimension
from gate.model.result import CheckResult
from gate.model.tree import FileTree
from gate.rules import RULES_BY_ID
from gate.support.formatting import truncate_text
from gate.support.secrets import Redactor, redact

MAX_TEXT_LENGTH = 2000

_ENUM_VALUES = {
    *RULES_BY_ID,
    *Dimension,
    *"borderline unverified self-declared needs-changes".split(),
}


def redact_result(result: CheckResult, redactor: Redactor, head: FileTree) -> CheckResult:
    @cache
    def redact_field(raw_text: str) -> str:
        text = raw_text.encode(errors="backslashreplace").decode()
        redacted = redactor.redact(text)
        # A password that equals a path, a rule id or a verdict must not corrupt that field.
        if redacted != text and (text in _ENUM_VALUES or text in head.paths):
            redacted = redact(text)
        # Truncate last: the redactor would not recognize a truncated secret.
        return truncate_text(redacted, MAX_TEXT_LENGTH)

    redacted_result: CheckResult = _map_strings(result, redact_field)
    return redacted_result


def _map_strings(value: Any, convert: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return convert(value)
    if isinstance(value, dict):
        return {key: _map_strings(item, convert) for key, item in value.items()}
    if isinstance(value, list):
        return [_map_strings(item, convert) for item in value]
    return value
