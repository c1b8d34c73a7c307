"""Detects edits inside directories whose files are too many to be part of a cache key."""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gate.model.roles import PathPredicate

_MAX_ENTRIES = 500_000


def find_latest_modification(
    paths: Iterable[Path], checkout: Path, is_cache: PathPredicate
) -> float:
    """Return the newest mtime at or below `paths` in nanoseconds, or infinity if they are too many.

    It does not enter `checkout` through a symlink or a parent: the cache key describes its files.
    Unlike the ctime, the mtime does not change when a package manager adds a hard link.
    """
    pending = [os.path.realpath(path) for path in paths]
    visited = {str(path) for path in (checkout, *checkout.parents)}
    latest_time = entry_count = 0
    while pending and entry_count <= _MAX_ENTRIES:
        if (path := pending.pop()) in visited:
            continue
        visited.add(path)
        with suppress(OSError):  # a broken symlink, or an unreadable directory
            time, entries = _read_path(path, is_cache)
            latest_time = max(latest_time, time)
            entry_count += len(entries)
            for entry in entries:
                if entry.is_symlink():
                    if not Path(target := os.path.realpath(entry)).is_relative_to(checkout):
                        pending.append(target)
                elif entry.is_dir():
                    pending.append(entry.path)
                else:
                    latest_time = max(latest_time, entry.stat().st_mtime_ns)
    return math.inf if pending else latest_time


def _read_path(path: str, is_cache: PathPredicate) -> tuple[int, list[os.DirEntry[str]]]:
    """Return the mtime of `path` and its entries, without caches and the effect of adding one."""
    time, entries = Path(path).stat().st_mtime_ns, []
    with suppress(NotADirectoryError), os.scandir(path) as children:
        for child in children:
            if not (child.is_dir() and (child.name == ".git" or is_cache(child.name))):
                entries.append(child)
            elif child.stat().st_mtime_ns >= time:
                time = 0
    return time, entries
