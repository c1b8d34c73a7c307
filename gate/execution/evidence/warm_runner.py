"""Keeps a runner that cannot fork alive between trials, with its configuration and caches loaded.

The process starts as for any trial. After each trial, its hook either lets it exit, or connects to
the `warmSocket` of its configuration, sends a `_Status` and waits for the path of the next one.
"""

import json
import math
import socket
import threading
import time
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gate.execution.evidence.confinement import Confinement
from gate.plugins.run_context import HOOK_CONFIG_VARIABLE
from gate.support.process import ProcessResult, ShellRunner

_POLL_SECONDS = 0.01
_STATUS_TIMEOUT_SECONDS = 10


class _Status(NamedTuple):
    process_ids: Collection[int] = ()
    """The runner's own processes. Any other one was left by a test."""
    pinned_files: Collection[str] = ()
    """The files that the runner itself has loaded, and therefore cannot reload."""


class WarmRunner:
    """Runs `script` in `cwd`, in at most one process at a time."""

    def __init__(
        self,
        script: str,
        cwd: Path,
        socket_path: Path,
        shell: ShellRunner,
        confinement: Confinement,
    ) -> None:
        self.socket_path = socket_path
        self._script = script
        self._cwd = cwd
        self._shell = shell.create_child()
        self._executor = confinement.create_executor()
        self._stop_event = threading.Event()
        self._process: Future[ProcessResult] | None = None
        self._connection: socket.socket | None = None
        self._status = _Status()
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(socket_path))
        self._listener.listen()

    def can_load(self, files: Collection[str]) -> bool:
        """Return whether a process is waiting for a trial, and would read `files` again."""
        return bool(self._connection) and not any(f in self._status.pinned_files for f in files)

    def run_trial(
        self,
        environment: Mapping[str, str],
        mutated_files: Collection[str],
        timeout: float,
        should_stop: Callable[[], bool],
    ) -> ProcessResult:
        """Start a process with `environment`, unless the waiting one can load `mutated_files`."""
        start_time = time.monotonic()
        if self.can_load(mutated_files):
            self._send_config_path(environment[HOOK_CONFIG_VARIABLE])
        else:
            self._start_process(environment)
        assert self._process
        process = self._process
        while not (process.done() or self._receive_status()):
            if time.monotonic() - start_time >= timeout or should_stop():
                self.stop_process()
        result = process.result() if process.done() else ProcessResult(0, "", 0)
        has_orphans = set(self._shell.list_processes()).difference(self._status.process_ids)
        if has_orphans or not self.can_load(mutated_files):
            self.stop_process()
        return result._replace(seconds=time.monotonic() - start_time)

    def stop_process(self) -> None:
        """Terminate the process and all its descendants."""
        process, self._process = self._process, None
        self._stop_event.set()
        if process:
            process.result()
        self._listener.setblocking(False)
        with suppress(BlockingIOError):  # It may have connected just before it was terminated.
            self._listener.accept()[0].close()
        if self._connection:
            self._connection.close()
        self._connection = None

    def close(self) -> None:
        with self._listener, self._executor:
            self.socket_path.unlink()
            self.stop_process()

    def _start_process(self, environment: Mapping[str, str]) -> None:
        self.stop_process()
        self._stop_event.clear()
        self._process = self._executor.submit(
            self._shell.run,
            self._script,
            self._cwd,
            math.inf,
            environment,
            should_stop=self._stop_event.is_set,
        )

    def _send_config_path(self, path: str) -> None:
        assert self._connection
        with self._connection, suppress(ConnectionError):  # The process may have exited.
            self._connection.sendall(path.encode())
        self._connection = None

    def _receive_status(self) -> bool:
        self._listener.settimeout(_POLL_SECONDS)
        with suppress(TimeoutError):
            self._connection, _ = self._listener.accept()
        if not self._connection:
            return False
        self._connection.settimeout(_STATUS_TIMEOUT_SECONDS)
        with self._connection.makefile("rb") as stream:
            self._status = _Status(*json.loads(stream.readline() or "[]"))
        return True
