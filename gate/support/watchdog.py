"""Terminates the commands and removes the temporary directories of a gate that receives SIGKILL.

While there is anything to clean up, a shell in another session reads the list of it from a pipe.
If the pipe closes, the gate has died, and the shell runs this module with the last list.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from gate.support import process_tags

_SCRIPT = 'while read -r line; do resources=$line; done; exec "$@" "$resources"'
_REMOVAL_ATTEMPTS = 10
_REMOVAL_THREADS = 32

type _Resource = int | str
"""The id of a process group, or the path of a directory."""


class _Watchdog:
    def __init__(self) -> None:
        self._resources: list[_Resource] = []
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    @contextmanager
    def guard(self, resource: _Resource) -> Iterator[None]:
        """Clean up `resource` if the gate dies before the block exits."""
        try:
            with self._lock:
                self._resources.append(resource)
                self._send_resources()
            yield
        finally:
            with self._lock:
                self._resources.remove(resource)
                self._send_resources()

    def _send_resources(self) -> None:
        if self._resources:
            self._process = self._process or _start_shell()
            assert self._process.stdin
            with suppress(BrokenPipeError):  # a command has killed the shell
                self._process.stdin.write(f"{json.dumps(self._resources)}\n".encode())
        elif self._process:
            with self._process as process:
                process.kill()
            self._process = None


WATCHDOG = _Watchdog()


@contextmanager
def create_temp_directory(parent: Path | None = None) -> Iterator[Path]:
    """Yield a directory that is removed when the block exits or the gate dies."""
    directory = tempfile.mkdtemp(prefix="scoregate-", dir=parent)
    with WATCHDOG.guard(directory):
        try:
            yield Path(directory).resolve()
        finally:
            _remove_directory(Path(directory))


def _start_shell() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-E", "-S", "-m", __name__, str(process_tags.TAG_PREFIX)]
    return subprocess.Popen(
        ["/bin/sh", "-c", _SCRIPT, "scoregate-watchdog", *command],
        bufsize=0,
        cwd=Path(__file__).parents[2],  # `-m` imports from here, and so not from the checkout
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _remove_directory(directory: Path) -> None:
    """Retry, since an orphaned git may still write there, and Go's module cache is read-only."""
    _remove_wide_trees(directory)
    for _ in range(_REMOVAL_ATTEMPTS):
        shutil.rmtree(directory, ignore_errors=True)
        if not directory.exists():
            return
        for parent, names, _ in directory.walk():
            for name in names:
                with suppress(OSError):
                    (parent / name).chmod(0o700)


def _remove_wide_trees(directory: Path) -> None:
    """Remove trees such as `node_modules` concurrently, since each deletion waits for the disk."""
    with ThreadPoolExecutor(_REMOVAL_THREADS) as pool:
        for parent, names, _ in directory.walk():
            if len(names) >= _REMOVAL_THREADS:
                while names:
                    pool.submit(shutil.rmtree, parent / names.pop(), ignore_errors=True)


def _clean_up(tag_prefix: int, resources: list[_Resource]) -> None:
    process_tags.terminate_tagged_processes(process_tags.get_tag_range(tag_prefix))
    # Tags exist only on Linux.
    for group_id in (resource for resource in resources if isinstance(resource, int)):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group_id, signal.SIGTERM)
            time.sleep(process_tags.GRACE_PERIOD_SECONDS)
            os.killpg(group_id, signal.SIGKILL)
    for path in (resource for resource in resources if isinstance(resource, str)):
        _remove_directory(Path(path))


if __name__ == "__main__":
    _clean_up(int(sys.argv[1]), json.loads(sys.argv[2]))
