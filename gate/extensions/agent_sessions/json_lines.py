"""Streams JSON Lines. A log may be truncated mid-line, and its fields vary between versions."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from gate.support.errors import GateError

MAX_LINE_BYTES = 8 * 2**20
_MAX_COUNT = 10**12

Record = dict[str, Any]


class RecordReader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.skipped_line_count = 0
        """Lines that exceed `MAX_LINE_BYTES` or are not a JSON object."""

    def __iter__(self) -> Iterator[Record]:
        for line in self._read_lines():
            try:
                record = json.loads(line)
            except ValueError, RecursionError:
                record = None
            if isinstance(record, dict):
                yield record
            elif line.strip():
                self.skipped_line_count += 1

    def _read_lines(self) -> Iterator[bytes]:
        try:
            with self.path.open("rb") as file:
                while line := file.readline(MAX_LINE_BYTES):
                    if len(line) < MAX_LINE_BYTES or line.endswith(b"\n"):
                        yield line
                        continue
                    self.skipped_line_count += 1
                    while line and not line.endswith(b"\n"):
                        line = file.readline(MAX_LINE_BYTES)
        except OSError as error:
            raise GateError(f"Cannot read {self.path}: {error.strerror}.") from error


def get_count(record: Record, key: str) -> int:
    """Return `record[key]`, or 0 if it is missing, not a number or out of range."""
    value = record.get(key)
    return int(value) if isinstance(value, int | float) and 0 <= value < _MAX_COUNT else 0


def parse_time(record: Record) -> float | None:
    try:
        return datetime.fromisoformat(record["timestamp"]).timestamp()
    except KeyError, TypeError, ValueError:
        return None
