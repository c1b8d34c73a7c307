"""Run the program that a shim wraps."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import NoReturn


def exec_program(argv: list[str]) -> NoReturn:
    # Python ignores SIGPIPE, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execvp(argv[0], argv)


def run_program(argv: list[str], handle_line: Callable[[bytes], None]) -> int:
    """Pass each line of stdout and stderr to `handle_line`, in order. Return the exit code."""
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        for line in process.stdout or ():
            handle_line(line)
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def write_output(data: bytes, *, to_stderr: bool = False) -> None:
    stream = (sys.stderr if to_stderr else sys.stdout).buffer
    stream.write(data)
    stream.flush()
