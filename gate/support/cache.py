"""A store of JSON records under `XDG_CACHE_HOME`. Deleting it only makes the next check slower."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from gate import __version__


def get_cache_directory() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scoregate"


def calculate_digest(*parts: Any) -> str:
    """Return a stable hash of JSON-like values. Other values are converted with `str`."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


class Cache:
    def __init__(self, namespace: str, record_type: Any = Any) -> None:
        self._directory = get_cache_directory() / __version__ / namespace
        self._record_type = record_type

    def get(self, key: str) -> Any:
        """Return the record, or None if it is missing or corrupt."""
        with suppress(OSError, msgspec.DecodeError):
            checksum, _, body = (self._directory / key).read_bytes().partition(b"\n")
            if checksum == _calculate_checksum(key, body):
                return msgspec.json.decode(body, type=self._record_type)
        return None

    def put(self, key: str, record: Any) -> None:
        """Store `record`, unless the cache is read-only or a file name in it is not UTF-8."""
        with suppress(OSError, UnicodeEncodeError):
            body = msgspec.json.encode(record)
            self._directory.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._directory) as file:
                file.write(_calculate_checksum(key, body) + b"\n" + body)
                file.flush()
                # The rename is atomic, so a concurrent check never reads a partial record.
                Path(file.name).replace(self._directory / key)

    def delete(self, key: str) -> None:
        with suppress(OSError):
            (self._directory / key).unlink()

    def read_timestamp(self, key: str) -> int | None:
        """Return the entry's change time, which, unlike the modification time, cannot be set."""
        with suppress(OSError):
            return (self._directory / key).stat().st_ctime_ns
        return None

    def read_timestamps(self) -> dict[str, int | None]:
        with suppress(OSError):
            return {file.name: self.read_timestamp(file.name) for file in self._directory.iterdir()}
        return {}


def _calculate_checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).hexdigest().encode()
