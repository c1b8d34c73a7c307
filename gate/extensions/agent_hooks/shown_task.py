"""Passes the task of `gate task show --task` to the stop hook, whose command line is fixed."""

from pathlib import Path

from gate.support.cache import Cache, calculate_digest


class ShownTask:
    """One path for each checkout. It expires when the change gets another merge base."""

    def __init__(self, root: Path, merge_base: str) -> None:
        self._cache = Cache("shown-task", str | None)
        self._key = calculate_digest(root, merge_base)

    def save_path(self, path: Path | None) -> None:
        self._cache.put(self._key, path and str(path.absolute()))

    def load_path(self) -> Path | None:
        return Path(path) if (path := self._cache.get(self._key)) else None
