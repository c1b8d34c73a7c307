"""Runs each mutant in a fork of a test runner that has already imported the project."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType

from .channel import Channel
from .loop_limit import LOOP_LIMIT
from .startup import INVOCATION
from .trace_log import LOG
from .trial_client import TrialClient

_POLL_SECONDS = 0.001
_LIMIT_SIGNALS = (signal.SIGPROF, signal.SIGKILL)
"""From `LoopLimit`, and from the kernel when a loop exhausts the memory."""


def serve_trials(channel: Channel, load_selected_tests: Callable[[], object]) -> None:
    """Return in each child, with `channel` set up for its trial, and at last in the parent.

    In the parent, `channel` then selects no test. A child must not return from the runner.
    """
    assert channel.trial_socket
    client = TrialClient(channel.trial_socket)
    functions = _index_functions()
    # Only the main thread handles signals, and a Python without ctypes cannot confine itself.
    can_fork = threading.current_thread() is threading.main_thread() and bool(find_spec("_ctypes"))
    directories = [entry for entry in map(str, sys.path) if entry.endswith("-packages")]
    for request in client.offer_invocation(
        "python", *INVOCATION, can_fork=can_fork, package_directories=directories
    ):
        if "preload" in request:
            channel.selection = request["preload"]
            load_selected_tests()
            functions = _index_functions()
            client.send_message(True)
            continue
        gc.freeze()  # A collection in the child would copy every memory page.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about threads; the control run shows if they matter
            child_id = os.fork()
        if not child_id:
            os.setpgid(0, 0)
            channel.load_config(request["config"])
            channel.is_forked_trial = True
            LOG.directory = str(Path(request["config"]).parent)
            LOOP_LIMIT.start(request["cpuLimit"])
            for path in request["mutatedFiles"]:
                _load_mutant(path, functions.get(path, []))
            return
        client.send_message(_wait_for_child(child_id, request["timeout"]))
    channel.selection = {}


def _wait_for_child(child_id: int, timeout: float) -> bool:
    """Return whether the child ended within `timeout` seconds and within its `LoopLimit`.

    If not, kill its process group: a process that it started may be running the mutant too.
    """
    deadline = time.monotonic() + timeout
    # A signal to the test command's process group does not reach the child's.
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    ended_id, is_in_time = 0, False
    try:
        while not ended_id and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            ended_id, status = os.waitpid(child_id, os.WNOHANG)
            is_killed = os.WIFSIGNALED(status) and os.WTERMSIG(status) in _LIMIT_SIGNALS
            is_in_time = bool(ended_id) and not is_killed
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
        if not is_in_time:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child_id, signal.SIGKILL)
        if not ended_id:
            os.kill(child_id, signal.SIGKILL)  # It may not have created its group yet.
            os.waitpid(child_id, 0)
    return is_in_time


def _index_functions() -> dict[str, list[FunctionType]]:
    """Return every live function, by the real path of its file."""
    functions: dict[str, list[FunctionType]] = {}
    gc.unfreeze()
    for value in gc.get_objects():
        if type(value) is FunctionType:
            functions.setdefault(value.__code__.co_filename, []).append(value)
    return {os.path.realpath(file): values for file, values in functions.items()}


def _load_mutant(path: str, functions: list[FunctionType]) -> None:
    """Give `functions` the code that is now in `path`. A module not yet imported reads the file."""
    if not functions:
        return
    module_code = compile(
        Path(path).read_bytes(), functions[0].__code__.co_filename, "exec", dont_inherit=True
    )
    all_code = list(_walk_code(module_code))
    key_counts = Counter(map(_get_key, all_code))
    mutated_code = {
        _get_key(code): code
        for code in all_code
        if key_counts[_get_key(code)] == 1
        and any("__scoregate__" in nested.co_names for nested in _walk_code(code))
    }
    for function in functions:
        with suppress(KeyError, ValueError):  # `ValueError`: the mutant removed a free variable
            function.__code__ = mutated_code[_get_key(function.__code__)]


def _get_key(code: CodeType) -> tuple[str, int]:
    return code.co_name, code.co_firstlineno


def _walk_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _walk_code(constant)
