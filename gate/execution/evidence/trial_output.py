"""Removes the files that trials have created, which can hide the effect of a later mutant."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gate.plugins.registry import Registry


class TrialOutput:
    """Whatever is added to `directories` from now on, except to tool caches and packages."""

    def __init__(self, directories: Sequence[Path], registry: Registry) -> None:
        self._directories = directories
        self._registry = registry
        self._initial_paths = set(self._iter_paths())

    def list_paths(self) -> list[Path]:
        return list(map(Path, set(self._iter_paths()) - self._initial_paths))

    def has_deletions(self) -> bool:
        """Return whether a file that existed at first is missing, which nothing restores."""
        return not self._initial_paths.issubset(self._iter_paths())

    def remove_files(self) -> None:
        for path in self.list_paths():
            if path.is_dir(follow_symlinks=False):
                shutil.rmtree(path, ignore_errors=True)
            else:
                with suppress(OSError):
                    path.unlink()

    def _iter_paths(self) -> Iterator[str]:
        for directory in self._directories:
            for parent, names, files in os.walk(directory):
                names[:] = (name for name in names if not self._is_exempt(parent, name))
                yield from (f"{parent}/{name}" for name in (*names, *files))

    def _is_exempt(self, parent: str, name: str) -> bool:
        registry = self._registry
        return registry.is_tool_cache(f"{parent}/{name}") or registry.roles.is_installed(f"{name}/")
