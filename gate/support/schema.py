"""Validates values against a JSON Schema. The violation texts are part of waiver fingerprints."""

import json
import re
from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct
lazy from jsonschema import Draft202012Validator
lazy from referencing import Registry

from gate.support.cache import Cache, calculate_digest
from gate.support.errors import GateError, suggest_alternative
from gate.support.formatting import truncate_text

_TYPE_NAMES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "nothing",
    "number": "a number",
    "object": "a mapping",
    "string": "text",
}


class Violation(Struct, frozen=True):
    field: str
    """The path of the invalid value, such as `cases[0].id`. It is empty for the root."""
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


@cache
def load_schema(name: str) -> dict[str, Any]:
    """Load `schemas/NAME.schema.json`."""
    path = Path(__file__).parents[1] / "schemas" / f"{name}.schema.json"
    schema: dict[str, Any] = json.loads(path.read_bytes())
    return schema


def find_violations(
    value: Any, schema: dict[str, Any], limit: int | None = None
) -> list[Violation]:
    """Validate `value`. References to other schemas are never fetched."""
    errors = islice(Draft202012Validator(schema, registry=Registry()).iter_errors(value), limit)
    return [Violation(_format_path(e.absolute_path), _describe_error(e)) for e in errors]


def require_schema(value: Any, schema: dict[str, Any], source: str) -> None:
    if violations := find_violations(value, schema, limit=10):
        raise GateError("\n".join(f"{source}: {violation}" for violation in violations))


def validate(value: Any, schema_name: str, source: str) -> None:
    # Cache the result: importing the validator is slow, and a policy rarely changes.
    valid_values, key = Cache("valid"), calculate_digest(repr(value), load_schema(schema_name))
    if valid_values.get(key):
        return
    require_schema(value, load_schema(schema_name), source)
    valid_values.put(key, True)


def _format_path(path: Iterable[str | int]) -> str:
    segments = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
    return "".join(segments).removeprefix(".")


def _describe_error(error: Any) -> str:
    """`error` is a `jsonschema.ValidationError`."""
    constraint, schema, value = error.validator_value, error.schema, error.instance
    quoted = truncate_text(json.dumps(value, ensure_ascii=False, default=str), 60)
    match error.validator:
        case "additionalProperties" if "patternProperties" not in schema:
            properties = schema.get("properties", {})
            key = next(str(key) for key in value if key not in properties)
            return f"unknown key `{key}`. {suggest_alternative(key, properties)}"
        case "enum":
            suggestion = suggest_alternative(str(value), map(str, constraint))
            return f"{quoted} is not allowed. {suggestion}"
        case "type":
            types = [constraint] if isinstance(constraint, str) else constraint
            expected = " or ".join(_TYPE_NAMES[name] for name in types if name != "null")
            is_quoted_literal = isinstance(value, str) and re.fullmatch(r"[\d.]+|true|false", value)
            hint = " Remove the quotes." if is_quoted_literal else ""
            return f"expected {expected or 'nothing'}, found {quoted}.{hint}"
        case "maxItems":
            return f"the list is longer than the limit of {constraint:,} entries."
        case "anyOf" | "oneOf" | "not" if "description" in schema:
            return f"{quoted} does not fit. {schema['description']}"
    return truncate_text(error.message, 200)
