"""Restores a directory to an earlier state, if files were only added to it since."""

import os
import stat
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class _FileState(NamedTuple):
    mode: int
    change_time: int | None
    """None for a directory, whose time changes with every new entry."""


class DirectorySnapshot:
    """Records modes and ctimes, not content: it can delete new files but cannot undo an edit."""

    def __init__(self, root: Path) -> None:
        self._root = root
        wait_for_next_timestamp(root)
        self._states = _read_states(root)

    def restore(self) -> bool:
        """Delete all new files. Return whether the directory then equals the snapshot."""
        states = _read_states(self._root)
        if not self._states.items() <= states.items():
            return False
        try:
            for path in sorted(states.keys() - self._states.keys(), reverse=True):
                remove = os.rmdir if stat.S_ISDIR(states[path].mode) else os.unlink
                remove(path)
        except OSError:
            return False
        return True


def wait_for_next_timestamp(directory: Path) -> int:
    """Wait until the file system's coarse clock advances, and return the new ctime."""
    marker = directory / "clock"
    marker.write_text("start")
    start_time = marker.stat().st_ctime_ns
    while marker.stat().st_ctime_ns == start_time:
        time.sleep(0.001)
        marker.write_text("end")
    return marker.stat().st_ctime_ns


def _read_states(root: Path) -> dict[str, _FileState]:
    states = {}
    for parent, directories, files in os.walk(root):
        for path in (f"{parent}/{name}" for name in (*directories, *files)):
            with suppress(OSError):
                status = os.lstat(path)
                change_time = None if stat.S_ISDIR(status.st_mode) else status.st_ctime_ns
                states[path] = _FileState(status.st_mode, change_time)
    return states
