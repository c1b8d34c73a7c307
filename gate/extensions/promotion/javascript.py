"""JavaScript's semantics for JSON and numbers, which the formats' reference tools rely on."""

import json
from typing import Any, NamedTuple, NoReturn
lazy from decimal import ROUND_HALF_UP, Decimal

_WHITESPACE = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)


class ParsedJson(NamedTuple):
    value: Any
    duplicate_keys: list[str]
    """The keys that an object repeats with different values. The last value is kept."""


def parse_json(text: str) -> ParsedJson:
    """Parse like `JSON.parse`. Raise `ValueError` if `text` is invalid."""
    duplicate_keys: list[str] = []

    def build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            duplicate_keys.extend(key for key, value in pairs if value != mapping[key])
        return mapping

    if text.startswith("\ufeff"):
        raise ValueError("it starts with a byte-order mark. Save it as plain UTF-8")
    value = json.loads(
        text,
        object_pairs_hook=build_object,
        parse_int=_parse_number,
        parse_float=_parse_number,
        parse_constant=_reject_constant,
    )
    return ParsedJson(value, duplicate_keys)


def is_truthy(value: Any) -> bool:
    return isinstance(value, list | dict) or bool(value)


def has_text(value: Any) -> bool:
    """Return whether `value` is a string that is not empty after `trim()`."""
    return isinstance(value, str) and bool(value.strip(_WHITESPACE))


def round_to_hundredths(number: float) -> float:
    """Round like `Number(number.toFixed(2))`: half away from zero."""
    if abs(number) < 1e21:
        return float(Decimal(number).quantize(Decimal("0.01"), ROUND_HALF_UP))
    return number


def _parse_number(text: str) -> int | float:
    number = float(text)
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


def _reject_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")
