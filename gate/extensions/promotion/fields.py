"""JSON values that carry their location and whether they passed schema validation."""

import json
from collections.abc import Container, Iterable, Iterator
from typing import Any

from gate.support.formatting import truncate_text

_MISSING: Any = object()
_MAX_TEXT_LENGTH = 300


class AlreadyReportedError(Exception):
    """Aborts a check that needs a value whose error has already been reported."""


class Field:
    """A JSON value. Reading an invalid one raises `AlreadyReportedError`, which aborts a check."""

    def __init__(
        self, file_path: str, raw: Any, invalid_names: Container[str] = (), name: str = ""
    ) -> None:
        self.file_path = file_path
        self.raw = raw
        """The value, whether or not it is valid."""
        self.name = truncate_text(name, _MAX_TEXT_LENGTH)
        """The path within the document, such as `cases[0].id`. It is empty for the root."""
        self._invalid_names = invalid_names

    def __getitem__(self, key: str) -> Field:
        raw = self.raw.get(key, _MISSING) if isinstance(self.raw, dict) else _MISSING
        name = f"{self.name}.{key}" if self.name else key
        return Field(self.file_path, raw, self._invalid_names, name)

    def __iter__(self) -> Iterator[Field]:
        if not isinstance(self.raw, list):
            raise AlreadyReportedError
        for index, item in enumerate(self.raw):
            yield Field(self.file_path, item, self._invalid_names, f"{self.name}[{index}]")

    @property
    def is_valid(self) -> bool:
        return self.raw is not _MISSING and self.name not in self._invalid_names

    @property
    def value(self) -> Any:
        if not self.is_valid:
            raise AlreadyReportedError
        return self.raw

    @property
    def quoted(self) -> str:
        return quote_json(self.value)

    def list_items(self) -> list[Field]:
        """Unlike iteration, return an empty list if the value is not a list."""
        return list(self) if isinstance(self.raw, list) else []

    def walk_objects(self) -> Iterator[Field]:
        """Yield each JSON object below this field, depth-first."""
        stack = [self._iter_children()]
        while stack:
            field = next(stack[-1], None)
            if field is None:
                stack.pop()
            elif isinstance(field.raw, dict | list):
                stack.append(field._iter_children())
                if isinstance(field.raw, dict):
                    yield field

    def format_issue(self, message: str) -> str:
        return ": ".join(filter(None, (self.file_path, self.name, message)))

    def _iter_children(self) -> Iterator[Field]:
        return map(self.__getitem__, self.raw) if isinstance(self.raw, dict) else iter(self)


def quote_json(value: Any) -> str:
    return truncate_text(json.dumps(value, ensure_ascii=False), _MAX_TEXT_LENGTH)


def check_unique(fields: Iterable[Field]) -> Iterator[str]:
    first_by_value: dict[Any, Field] = {}
    for field in fields:
        if field.is_valid and (first := first_by_value.setdefault(field.value, field)) is not field:
            message = f"{field.quoted} is also at {first.name}. Each must be unique."
            yield field.format_issue(message)
