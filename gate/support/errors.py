"""The error for expected failures. The suggestion texts are part of waiver fingerprints."""

from collections.abc import Iterable, Mapping
lazy from difflib import get_close_matches


class GateError(Exception):
    """Ends the command with exit code 2. The message gives the cause and, if known, the fix."""


def describe_error(error: BaseException, environment: Mapping[str, str]) -> str:
    """Return the message for `error`. With `GATE_DEBUG`, re-raise an unexpected error instead."""
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    if isinstance(error, GateError | OSError):
        return str(error)
    if environment.get("GATE_DEBUG"):
        raise error
    return f"This is a bug in the gate: {error!r}. GATE_DEBUG=1 shows the traceback."


def suggest_alternative(value: str, valid_values: Iterable[str]) -> str:
    """Return a sentence with the choice closest to `value`, or all choices if none is close."""
    choices = sorted(valid_values)
    if matches := get_close_matches(value.lower(), choices, n=1):
        return f"Did you mean `{matches[0]}`?"
    return f"Use one of: {', '.join(choices)}."
