"""Hands a test runner's invocation to the gate, which then runs it once for each mutant.

The protocol is described in `gate/execution/evidence/trials.py`.
"""

from __future__ import annotations

import json
import os
import socket
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

_PR_SET_NO_NEW_PRIVS = 38
_RESTRICT_SELF = 446
_MAX_RULESETS = 2


class TrialClient:
    def __init__(self, socket_path: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(socket_path)

    def offer_invocation(
        self,
        runtime: str,
        argv: Sequence[str],
        cwd: str,
        environment: Mapping[str, str],
        *,
        can_fork: bool = False,
        package_directories: Sequence[str] = (),
        cache_directories: Sequence[str] = (),
    ) -> Iterator[dict[str, Any]]:
        """Yield the gate's requests until it is done.

        It sends none unless `can_fork` is set, which also confines this thread and its forks.
        """
        directories = package_directories, cache_directories
        self.send_message([runtime, argv, cwd, dict(environment), can_fork, *directories])
        if can_fork:
            for ruleset in socket.recv_fds(self._socket, 1, _MAX_RULESETS)[1]:
                _restrict_thread(ruleset)
        with self._socket, self._socket.makefile("rb") as requests:
            yield from map(json.loads, requests)

    def send_message(self, message: object) -> None:
        self._socket.sendall(f"{json.dumps(message)}\n".encode())


def _restrict_thread(ruleset: int) -> None:
    """Apply the Landlock ruleset with the descriptor `ruleset`."""
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)
    arguments = map(ctypes.c_long, (1, 0, 0, 0))
    if libc.prctl(_PR_SET_NO_NEW_PRIVS, *arguments) or libc.syscall(_RESTRICT_SELF, ruleset, 0):
        raise OSError(ctypes.get_errno(), "landlock_restrict_self failed")
    os.close(ruleset)


def wait_for_trials(socket_path: str, runtime: str, cache_directories: Sequence[str]) -> None:
    """Offer this process, which is a shim, and return when the gate has run its trials."""
    argv = [sys.executable, *sys.orig_argv[1:]]
    requests = TrialClient(socket_path).offer_invocation(
        runtime, argv, str(Path.cwd()), os.environ, cache_directories=cache_directories
    )
    list(requests)
