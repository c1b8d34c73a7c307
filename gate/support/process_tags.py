"""Finds and terminates all descendants of a command, including those in other sessions.

A command's tag is a unique soft limit on file locks, which Linux inherits and never enforces.
Unlike a process group or an environment variable, it survives `setsid`, `env -i` and the process
titles with which servers overwrite their environment. No other process has the same tag.
"""

import os
import signal
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from pathlib import Path
lazy from resource import prlimit

GRACE_PERIOD_SECONDS = 1.0
"""The time between SIGTERM and SIGKILL."""
TAG_PREFIX = int.from_bytes(os.urandom(5)) | 1 << 40
"""The high bits of every tag that this process creates."""

_COUNTER_BITS = 20
_RLIMIT_LOCKS = 10
"""The `resource` module does not define it."""
_POLL_SECONDS = 0.01

_tag_counter = count()


def get_tag_range(prefix: int) -> range:
    return range(prefix << _COUNTER_BITS, (prefix + 1) << _COUNTER_BITS)


def create_tag() -> int:
    return get_tag_range(TAG_PREFIX)[next(_tag_counter)]


def tag_command(argv: list[str], tag: int) -> list[str]:
    """Return a command that executes `argv` with `tag`. Other systems have no such limit."""
    if sys.platform != "linux":
        return argv
    return ["bash", "--posix", "-c", f'ulimit -S -x {tag}; exec "$@"', "bash", *argv]


def list_tagged_processes(tags: Collection[int]) -> list[int]:
    if sys.platform != "linux" or not tags:
        return []
    pids = []
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):  # noqa: PTH208
        with suppress(OSError):  # it has exited, or belongs to another user
            if prlimit(pid, _RLIMIT_LOCKS)[0] in tags and not _is_zombie(pid):
                pids.append(pid)
    return pids


def terminate_tagged_processes(tags: Collection[int]) -> None:
    """Send SIGTERM once, then SIGKILL until none is left: a process may fork while it exits."""
    pids = list_tagged_processes(tags)
    _send_signal(pids, signal.SIGTERM)
    kill_time = time.monotonic() + GRACE_PERIOD_SECONDS
    # A process in uninterruptible sleep may never exit.
    while pids and time.monotonic() < kill_time + GRACE_PERIOD_SECONDS:
        time.sleep(_POLL_SECONDS)
        pids = list_tagged_processes(tags)
        if time.monotonic() >= kill_time:
            _send_signal(pids, signal.SIGKILL)


def _send_signal(pids: list[int], number: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


def _is_zombie(pid: int) -> bool:
    return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].startswith(b"Z")
