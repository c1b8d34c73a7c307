"""Selects the handler of a file by its path."""

from collections.abc import Iterable

from gate.model.roles import matches_path


class PathTable[T]:
    """Values by pattern. A pattern is a regex for the last components of a path."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._entries = dict(entries)
        self._any_pattern = "|".join(self._entries)

    def get(self, path: str) -> T | None:
        """Return the value of the first pattern that matches `path`."""
        if self._entries and matches_path(self._any_pattern, path):
            for pattern, value in self._entries.items():
                if matches_path(pattern, path):
                    return value
        return None
