"""Reads text, YAML, JSON and TOML documents. The error texts are part of waiver fingerprints."""

import hashlib
import json
import re
from pathlib import Path, PurePosixPath
from typing import Any

lazy import tomli

from gate.support.errors import GateError
from gate.support.limits import check_task_lists
lazy from gate.support import strict_yaml

MAX_BYTES = 2 * 1024 * 1024
JSON_STRUCTURE_ERRORS = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
)
"""The exceptions that reading JSON with an unexpected structure can raise."""

# Text pasted from a web page has no-break spaces where the syntax requires plain spaces.
_LAYOUT_NBSP = re.compile(r"(?m)(?:^|(?<=[-:=, ]))\xa0++|\xa0(?==|$)")


class DocumentSyntaxError(GateError):
    """Its arguments are the document's name and the parser's error message."""

    @property
    def reason(self) -> str:
        return str(self.args[1])

    def __str__(self) -> str:
        return ": ".join(self.args)


def read_file(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            return _require_max_size(file.read(limit + 1), str(path), limit)
    except OSError as error:
        raise GateError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path) -> str:
    return decode_text(read_file(path), str(path))


def _require_max_size(data: bytes, name: str, limit: int = MAX_BYTES) -> bytes:
    if len(data) > limit:
        raise GateError(f"{name} is larger than the limit of {limit // 2**20} MiB.")
    return data


def decode_text(data: bytes, name: str, errors: str = "strict") -> str:
    """Decode `data` and normalize its line endings to LF."""
    try:
        text = _require_max_size(data, name).decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise GateError(f"{name}, line {line}: not UTF-8. Save the file as UTF-8.") from error
    return _normalize_line_endings(text)


def decode_leniently(data: bytes | None) -> str:
    """Like `decode_text`, for possibly missing, corrupt or truncated `data` of any size."""
    text = data.decode(json.detect_encoding(data), errors="replace") if data else ""
    return _normalize_line_endings(text)


def _normalize_line_endings(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def calculate_line_ending_digests(data: bytes) -> list[str]:
    """Return the SHA-256 of `data` with LF and with CRLF, since git and editors convert them."""
    lf_data = data.replace(b"\r\n", b"\n")
    return [hashlib.sha256(form).hexdigest() for form in (lf_data, lf_data.replace(b"\n", b"\r\n"))]


def get_mapping(value: Any, *keys: str) -> dict[Any, Any]:
    """Return the mapping nested under `keys`, or an empty one if there is no such mapping."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def parse_document(data: bytes, name: str, *, is_task: bool = False) -> Any:
    """Parse `data` in the format that the extension of `name` indicates, by default YAML.

    `is_task` adds the limit on the length of a task's lists.
    """
    text = _LAYOUT_NBSP.sub(lambda spaces: " " * len(spaces[0]), decode_text(data, name))
    if text.lstrip().startswith("```"):
        raise GateError(f"{name} starts with a Markdown code fence. Remove the ``` lines.")
    try:
        document = _parse_text(text, PurePosixPath(name).suffix.lower(), is_task=is_task)
        if is_task:
            check_task_lists(document)
    except RecursionError as error:
        raise GateError(f"{name} is nested too deeply.") from error
    except ValueError as error:
        raise DocumentSyntaxError(name, str(error)) from error
    return document


def _parse_text(text: str, extension: str, *, is_task: bool) -> Any:
    if extension == ".json":
        return parse_json(text)
    if extension == ".toml":
        return tomli.loads(text)
    return strict_yaml.parse_single_document(text, is_task=is_task)


def parse_json(text: str) -> Any:
    """Raise ValueError if `text` is invalid, or gives one key different values."""
    return json.loads(text, object_pairs_hook=_reject_conflicting_keys)


def _reject_conflicting_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping and mapping[key] != value:
            raise ValueError(f"the key `{key}` is given twice. Keep one.")
        mapping[key] = value
    return mapping
