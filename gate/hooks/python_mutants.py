"""The functions that mutated Python code calls, through the builtin name `__scoregate__`."""

from __future__ import annotations

import sys
from os import F_OK, access  # Bound at import, because tests patch `os`.
from typing import Any

from .cache_detection import may_store_result
from .loop_limit import LOOP_LIMIT
from .trace_log import LOG

_NUMBER_TYPES = (
    "builtins.int",
    "builtins.float",
    "decimal.Decimal",
    "fractions.Fraction",
    "numpy.float64",
    "numpy.int64",
)
"""By name, so that no module has to be imported."""

_MAX_STACK_CHECKS = 20
"""For each statement and test, since a mutant may be in a hot loop."""

_logged_events: set[tuple[int, str]] = set()
_stack_check_counts: dict[tuple[int, str], int] = {}


def mark(number: int, value: object = None) -> object:
    """Log that the mutant of statement `number` was executed."""
    _log_once(number, "fixed")
    count = _stack_check_counts[number, LOG.test] = (
        _stack_check_counts.get((number, LOG.test), 0) + 1
    )
    if count <= _MAX_STACK_CHECKS and may_store_result(sys._getframe(1)):
        LOG.write_event("cached", number)
    return value


def enter(number: int) -> int:
    """Log that the mutant of statement `number` was loaded, even if its expression then raises."""
    _log_once(number, "")
    return number


def alter(number: int, value: object) -> object:
    """Return another value of the same type, or `value` itself if its type is not supported."""
    variant, altered_value = _choose_variant(value)
    _log_once(number, variant)
    return altered_value


def _choose_variant(value: Any) -> tuple[str, object]:
    """The names are the keys of `variants` in `gate/ecosystems/python/statements.py`."""
    if type(value) is bool:
        return "boolean", not value
    is_number = f"{type(value).__module__}.{type(value).__name__}" in _NUMBER_TYPES
    if is_number and value + 1 != value:
        return "number", value + 1
    # A suffix would survive every assertion on a substring, so the whole value is replaced.
    if type(value) is str and value != "X":
        return "string", "X"
    if type(value) is bytes and value != b"X":
        return "bytes", b"X"
    if type(value) in (list, dict, set) and value:
        return type(value).__name__, type(value)()
    return "", value


def _log_once(number: int, variant: str) -> None:
    if (number, variant) not in _logged_events:
        if access(f"{LOG.directory}/unconfined.marker", F_OK):
            raise RuntimeError("Scoregate runs a mutant only in the processes of a test runner")
        _logged_events.add((number, variant))
        LOOP_LIMIT.watch_stack(sys._getframe(2))
        LOG.write_event("mutant", number, f'"{variant}"')
