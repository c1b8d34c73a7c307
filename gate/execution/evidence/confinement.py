"""Keeps a mutant from damaging the user's files and remote services.

A negated condition can make code ignore a test's temporary directory and clear the real one, or
send the request that a dry run skips. Landlock denies both on Linux, and Seatbelt on macOS.
Without Landlock, `HOME` is also replaced.
"""

import os
import shlex
import socket
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from gate.support import landlock, seatbelt
from gate.support.process import ShellRunner

ALLOWED_PORTS = (range(20), range(1024, 65536))
"""Tests expect a refusal on the lowest ports, and have their servers and databases on the highest.
Those of FTP, SSH, SMTP, HTTP and HTTPS are in between."""
_SEATBELT_DENIED_PORTS = (22, 25, 80, 443, 465, 587)
_PROBE_TIMEOUT_SECONDS = 10
_WRITABLE_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")
"""`/dev/shm` holds POSIX semaphores, which Python's `multiprocessing` needs."""
_HOME_VARIABLES = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")


class Confinement:
    """Limits the trials of one test command to `temp_directory`, which contains the sandbox."""

    def __init__(self, temp_directory: Path, shell: ShellRunner) -> None:
        self._temp_directory = temp_directory
        self._shell = shell
        self.private_home = Path(tempfile.mkdtemp(prefix="home-", dir=temp_directory))
        self._rulesets: list[int] = []
        """Landlock's descriptors. The first one limits writes."""
        if landlock.is_supported():
            self._rulesets.append(landlock.create_write_ruleset())
            if landlock.can_limit_connections():
                self._rulesets.append(landlock.get_port_ruleset(*ALLOWED_PORTS))
        self._allow_writes([temp_directory, *(Path("/dev", name) for name in _WRITABLE_DEVICES)])

    @property
    def protects_home(self) -> bool:
        """If not, every trial needs `private_home`."""
        return bool(self._rulesets)

    def create_script(self, argv: Sequence[str], cache_directories: Iterable[str]) -> str:
        """Return a script that executes `argv`, which may also write to `cache_directories`."""
        directories = [Path(directory) for directory in cache_directories if directory]
        self._allow_writes(directories)
        launcher = [] if self._rulesets else self._find_seatbelt_launcher(directories)
        return f"exec {shlex.join([*launcher, *argv])}"

    def create_executor(self) -> ThreadPoolExecutor:
        """Return an executor whose thread, and every process that it starts, is confined."""
        return ThreadPoolExecutor(1, initializer=partial(landlock.restrict_thread, self._rulesets))

    def send_rulesets(self, connection: socket.socket) -> None:
        """Let a hook confine itself. Without Landlock, it receives no descriptor."""
        socket.send_fds(connection, [b"\n"], self._rulesets)

    def replace_home(self, environment: Mapping[str, str]) -> dict[str, str]:
        names = (name for name in _HOME_VARIABLES if name in environment)
        directories = {name: str(self.private_home / name) for name in names}
        return {**environment, **directories, "HOME": str(self.private_home)}

    def close(self) -> None:
        if self._rulesets:
            os.close(self._rulesets[0])

    def _allow_writes(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if self._rulesets and path.exists():
                landlock.allow_writes(self._rulesets[0], path)

    def _find_seatbelt_launcher(self, cache_directories: Sequence[Path]) -> list[str]:
        """Return no arguments on another system, or inside a sandbox, since those cannot nest."""
        directories = [self._temp_directory, *cache_directories]
        launcher = seatbelt.create_launcher(directories, _SEATBELT_DENIED_PORTS)
        script = shlex.join([*launcher, "true"])
        probe = self._shell.run(script, self._temp_directory, _PROBE_TIMEOUT_SECONDS)
        return [] if probe.exit_code else launcher
