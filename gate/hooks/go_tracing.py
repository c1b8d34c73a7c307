"""Adapts an invocation of `go test` to probes and mutants."""

from __future__ import annotations

import os
import re
import subprocess
from functools import lru_cache
from pathlib import Path

from .trace_log import DIRECTORY_VARIABLE

_COVERAGE_OPTION = r"--?cover(?:=true|(?:mode|pkg|profile)(?:=.*)?)?"
_OPTION_BEFORE_VALUE = r"--?cover(?:mode|pkg|profile)"


def enable_tracing(overlay: str, trace_directory: str) -> dict[str, str]:
    """Log that `go test` is traced, and return the variables that apply `overlay`.

    Unlike an argument, `GOFLAGS` also reaches a `go build` that a test runs.
    """
    Path(trace_directory, "trace-go.log").write_text('["runner", "go"]\n')
    option = f"'-overlay={overlay}'" if " " in overlay else f"-overlay={overlay}"
    flags = [*remove_coverage_options(_read_default_flags()), option]
    return {"GOFLAGS": " ".join(flags), DIRECTORY_VARIABLE: trace_directory}


def trace_separately(
    arguments: list[str], overlay: str, trace_directory: str, expected_exit_code: int
) -> None:
    """Run the tests once more, with probes. Only their hits are recorded."""
    process = subprocess.run(
        ["go", "test", *remove_coverage_options(arguments)],
        env={**os.environ, **enable_tracing(overlay, trace_directory)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    if process.returncode != expected_exit_code:
        event = '["untraced", "go", "the test command does not work with tracing"]\n'
        Path(trace_directory, "trace-go-error.log").write_text(event)


def conflicts_with_probes(arguments: list[str]) -> bool:
    """Probes would appear in a coverage profile, and their lock hides data races from `-race`."""
    options = (*arguments, *_read_default_flags())
    return any(re.fullmatch(f"{_COVERAGE_OPTION}|--?race(?:=true)?", word) for word in options)


def remove_coverage_options(arguments: list[str]) -> list[str]:
    return [
        argument
        for previous, argument in zip(["", *arguments], arguments)
        if not re.fullmatch(_COVERAGE_OPTION, argument)
        and not re.fullmatch(_OPTION_BEFORE_VALUE, previous)
    ]


@lru_cache(maxsize=None)
def _read_default_flags() -> list[str]:
    """`go env` also reads the flags that `go env -w` stored."""
    return subprocess.run(["go", "env", "GOFLAGS"], capture_output=True, text=True).stdout.split()
