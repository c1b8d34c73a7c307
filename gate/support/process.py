"""Runs shell commands with a timeout and an output limit, and without the gate's secrets."""

import os
import re
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from gate.support import process_tags
from gate.support.process_tags import GRACE_PERIOD_SECONDS
from gate.support.watchdog import WATCHDOG

MAX_OUTPUT_BYTES = 64 * 1024 * 1024

_CHUNK_BYTES = 64 * 1024
_POLL_SECONDS = 0.05
_ISOLATED_PYTHON_TIMEOUT_SECONDS = 60
_MIN_SECRET_LENGTH = 8
_SECRET_VARIABLE = re.compile(
    r"(GITHUB|GH)_(ENTERPRISE_)?TOKEN|GATE_MODEL_KEY|(INPUT|ACTIONS)_.*(TOKEN|KEY)"
)
_RUNNER_VARIABLE = re.compile(r"(INPUT|ACTIONS)_.*|GITHUB_(ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)")
_ANSI_ESCAPE = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")


class ProcessResult(NamedTuple):
    exit_code: int
    output: str
    """Standard output and error together, without ANSI escape sequences."""
    seconds: float
    timed_out: bool = False
    is_truncated: bool = False
    """The middle of the output was dropped, so it cannot be read as a full report."""


class CancelledError(Exception):
    """The gate is shutting down."""


class ShellRunner:
    """Runs commands, from any thread, until it is cancelled."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = _remove_secrets(environment)
        self.daemon_labels: set[str] = set()
        """The `daemon_label` of each command that has left a daemon, terminated or not."""
        self._daemon_tags: set[int] = set()
        self._running_tags: set[int] = set()
        self._finished_tags: set[int] = set()
        self._tag_lock = threading.Lock()
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    def create_child(self) -> ShellRunner:
        """Return a runner that is cancelled with this one, but tracks its processes separately."""
        child = ShellRunner(self.environment)
        child._cancelled = self._cancelled
        return child

    def list_processes(self) -> list[int]:
        """Return the ids of the running commands' processes. It is empty except on Linux."""
        with self._tag_lock:
            return process_tags.list_tagged_processes(self._running_tags)

    def terminate_daemons(self) -> None:
        process_tags.terminate_tagged_processes(self._daemon_tags)
        self._daemon_tags.clear()

    def run(
        self,
        script: str,
        cwd: Path,
        timeout: float,
        env: Mapping[str, str] | None = None,
        daemon_label: str | None = None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> ProcessResult:
        """Run `script` in bash. Its process group is terminated before the call returns.

        Its daemons are terminated once no command is running or, with a `daemon_label`, by
        `terminate_daemons`. It times out early if `should_stop` returns True.
        """
        start_time = time.monotonic()
        argv = ["bash", "--noprofile", "--norc", "-e", "-o", "pipefail", "-c", script]
        with (
            self._track_daemons(daemon_label) as tag,
            subprocess.Popen(
                process_tags.tag_command(argv, tag),
                cwd=cwd,
                env={**self.environment, "PWD": str(cwd), **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            ) as process,
            WATCHDOG.guard(process.pid),
        ):
            assert process.stdout
            output = _OutputBuffer(process.stdout.fileno())
            try:
                while process.poll() is None and time.monotonic() - start_time < timeout:
                    if self._cancelled.is_set():
                        raise CancelledError
                    if should_stop():
                        break
                    if not output.read(_POLL_SECONDS) and output.is_closed:
                        with suppress(subprocess.TimeoutExpired):
                            process.wait(_POLL_SECONDS)
                timed_out = process.poll() is None
            finally:
                _terminate_process_group(process)
            output.drain()
        seconds = time.monotonic() - start_time
        text = output.decode()
        return ProcessResult(process.returncode, text, seconds, timed_out, output.is_truncated)

    @contextmanager
    def _track_daemons(self, label: str | None) -> Iterator[int]:
        """Concurrent commands may share a daemon, as those of Gradle and Nx do."""
        tag = process_tags.create_tag()
        with self._tag_lock:
            self._running_tags.add(tag)
        try:
            yield tag
        finally:
            with self._tag_lock:
                self._running_tags.remove(tag)
                if label is None:
                    self._finished_tags.add(tag)
                elif process_tags.list_tagged_processes([tag]):
                    self._daemon_tags.add(tag)
                    self.daemon_labels.add(label)
                if not self._running_tags:
                    process_tags.terminate_tagged_processes(self._finished_tags)
                    self._finished_tags.clear()


class _OutputBuffer:
    """Buffers a stream. Beyond `MAX_OUTPUT_BYTES` bytes, it keeps only the start and the end."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._data = bytearray()
        self.is_closed = self.is_truncated = False

    def read(self, timeout: float) -> bool:
        if self.is_closed or not select.select([self._descriptor], [], [], timeout)[0]:
            return False
        chunk = os.read(self._descriptor, _CHUNK_BYTES)
        self.is_closed = not chunk
        self._data += chunk
        if len(self._data) > MAX_OUTPUT_BYTES:
            del self._data[MAX_OUTPUT_BYTES - _CHUNK_BYTES : -_CHUNK_BYTES]
            self.is_truncated = True
        return bool(chunk)

    def drain(self) -> None:
        # A daemon that left the process group may keep the pipe open and write forever.
        deadline = time.monotonic() + GRACE_PERIOD_SECONDS
        while self.read(0) and time.monotonic() < deadline:
            pass

    def decode(self) -> str:
        return remove_ansi_escapes(self._data).decode(errors="replace").replace("\r\n", "\n")


def run_isolated_python(script: str, import_directory: Path, stdin: bytes) -> bool:
    """Return whether `script` succeeds in a new interpreter, which may crash without a core dump.

    It imports only from the standard library and `import_directory`, and has `sys` in scope.
    """
    prelude = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); "
        "sys.path.append(sys.argv[1])"
    )
    try:
        subprocess.run(
            [sys.executable, "-I", "-S", "-c", f"{prelude}\n{script}", import_directory],
            input=stdin,
            env=_remove_secrets(os.environ),
            capture_output=True,
            timeout=_ISOLATED_PYTHON_TIMEOUT_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        return False
    return True


def remove_ansi_escapes(data: bytes | bytearray) -> bytes:
    return _ANSI_ESCAPE.sub(b"", data)


def _terminate_process_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_PERIOD_SECONDS)
        os.killpg(process.pid, signal.SIGKILL)


def _remove_secrets(environment: Mapping[str, str]) -> dict[str, str]:
    """Remove the Actions runner's variables, and the gate's secrets under any name."""
    secrets = [
        value
        for name, value in environment.items()
        if _SECRET_VARIABLE.fullmatch(name) and len(value) >= _MIN_SECRET_LENGTH
    ]
    return {
        name: value
        for name, value in environment.items()
        if not (_SECRET_VARIABLE.fullmatch(name) or _RUNNER_VARIABLE.fullmatch(name))
        and not any(secret in value for secret in secrets)
    }
