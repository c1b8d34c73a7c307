"""Parses other tools' configuration files to plain values.

The error messages in this module are part of waiver fingerprints.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any
lazy import configparser
lazy from html.entities import name2codepoint
lazy from xml.etree.ElementTree import Element, fromstring

from gate.support.documents import decode_text, get_mapping, parse_document
from gate.support.errors import GateError
lazy from gate.support.tagged_yaml import load_documents

MAX_INI_LINES = 10_000
REFERENCE_TAG = "!reference"
"""A YAML tag that refers to another value. An unresolved reference is text that starts with it."""

_JSON_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_JSON_COMMENT = _JSON_STRING + r"|//.*|(?s:/\*.*?(?:\*/|\Z))"
_JSON_TRAILING_COMMA = _JSON_STRING + r"|,(?=\s*+[]}])"


def load_config(data: bytes, path: str, syntax: str = "") -> dict[str, Any]:
    """Parse `data` to a mapping, or raise `GateError`.

    `syntax` is json (with comments), toml, yaml, ini or xml. It defaults to `path`'s extension.
    """
    syntax = syntax or path.rpartition(".")[2]
    if syntax == "toml":
        return get_table(parse_document(data, f"{path.removesuffix('.toml')}.toml"))
    try:
        return get_table(_PARSERS.get(syntax, _parse_yaml)(decode_config(data, path)))
    except (ValueError, SyntaxError, RecursionError) as error:
        raise GateError(f"{path}: {error}") from error


def load_if_valid(data: bytes | None, path: str, syntax: str = "") -> dict[str, Any]:
    """Like `load_config`, but a missing or invalid file is empty: its tool reports the error."""
    try:
        return load_config(data or b"", path, syntax)
    except GateError:
        return {}


def decode_config(data: bytes, path: str) -> str:
    """Replace invalid bytes: other tools accept other encodings, and only ASCII is significant."""
    return decode_text(data, path, errors="replace")


def get_table(value: Any, *keys: str) -> dict[str, Any]:
    """Return `get_mapping(value, *keys)` with every key converted to a string."""
    return {str(key): item for key, item in get_mapping(value, *keys).items()}


def flatten_config(
    value: Any, key: str = "", qualify_key: Callable[[str, dict[str, Any]], str] | None = None
) -> Iterator[tuple[str, str]]:
    """Yield each scalar under `value` with its key. `qualify_key` can extend a table's key."""
    if isinstance(value, dict):
        prefix = qualify_key(key, value) if qualify_key else key
        for name, item in value.items():
            yield from flatten_config(item, f"{prefix}.{name}", qualify_key)
    elif isinstance(value, list):
        for item in value:
            yield from flatten_config(item, key, qualify_key)
    elif value is not None:
        yield key, str(value).lower() if isinstance(value, bool) else str(value)


def as_list(value: Any) -> list[Any]:
    """Convert a setting that holds zero, one or several values to a list."""
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def as_strings(value: Any) -> list[str]:
    return [item for item in as_list(value) if isinstance(item, str)]


def normalize_words(text: str) -> str:
    """Keep only the words of `text`, so that `--fail-under=90` is found in `fail_under = 90`."""
    return re.sub(r"[\W_]+", " ", f" {text.lower()} ")


def parse_commented_json(text: str) -> Any:
    without_comments = re.sub(_JSON_COMMENT, r"\1", text)
    return json.loads(re.sub(_JSON_TRAILING_COMMA, r"\1", without_comments).strip() or "{}")


def _parse_yaml(text: str) -> Any:
    """Merge all documents, since a CI pipeline can have its header in a separate one."""
    pairs = [pair for document in load_documents(text) for pair in get_table(document).items()]
    if len(merged := dict(pairs)) < len(pairs):  # The tool may use either value.
        raise ValueError("two of its documents give the same key. Keep one.")
    return merged


def _parse_ini(text: str) -> Any:
    if text.count("\n") > MAX_INI_LINES:  # `configparser` collects errors in quadratic time.
        raise ValueError(f"it is longer than the limit of {MAX_INI_LINES:,} lines.")
    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
    try:
        # Its regex for an option takes quadratic time in a run of spaces.
        parser.read_string(re.sub(r"(?<=\S)[^\S\n]{2,}", " ", text))
    except configparser.Error as error:
        raise ValueError(error.message.split("\n")[0]) from error
    return {name: dict(parser[name]) for name in parser.sections()}


def _parse_xml(text: str) -> Any:
    def replace_entity(entity: re.Match[str]) -> str:
        return f"&#{name2codepoint[entity[1]]};" if entity[1] in name2codepoint else entity[0]

    def convert_element(element: Element) -> Any:
        """Return its text, or its children by tag, with a list for a repeated tag."""
        children: dict[str, list[Any]] = {}
        for child in element:
            children.setdefault(child.tag.rpartition("}")[2], []).append(convert_element(child))
        values = {tag: items[0] if len(items) == 1 else items for tag, items in children.items()}
        return values or (element.text or "").strip()

    # Some build tools accept HTML entities.
    return convert_element(fromstring(re.sub(r"&(\w+);", replace_entity, text).lstrip()))


_PARSERS: dict[str, Callable[[str], Any]] = {
    "json": parse_commented_json,
    "ini": _parse_ini,
    "xml": _parse_xml,
}
