"""Write to the Actions runner: workflow commands, step outputs and the job summary."""

import os
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

from gate.support.formatting import truncate_text
from gate.support.terminal import sanitize_text

MAX_SUMMARY_BYTES = 1_000_000
"""The runner discards a summary that exceeds 1 MiB."""

_MAX_MESSAGE_LENGTH = 4000
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def write_annotation(level: str, message: str, **properties: str | int | None) -> None:
    parameters = ",".join(
        f"{name}={str(value).translate(_PROPERTY_ESCAPES)}"
        for name, value in properties.items()
        if value
    )
    text = truncate_text(sanitize(message), _MAX_MESSAGE_LENGTH).translate(_MESSAGE_ESCAPES)
    print(f"::{level} {parameters}::{text}", flush=True)


def log_text(text: str) -> None:
    with disable_workflow_commands():
        print(sanitize(text), flush=True)


@contextmanager
def disable_workflow_commands() -> Iterator[None]:
    """Also redirect stderr to stdout, so that all output stays between the two markers."""
    token = uuid.uuid4().hex
    print(f"::stop-commands::{token}", flush=True)
    try:
        with redirect_stderr(sys.stdout):
            yield
    finally:
        print(f"\n::{token}::", flush=True)


def set_outputs(outputs: Mapping[str, str]) -> None:
    delimiter = uuid.uuid4().hex
    entries = (f"{name}<<{delimiter}\n{value}\n{delimiter}\n" for name, value in outputs.items())
    _append_to_file("GITHUB_OUTPUT", "".join(entries))


def append_summary(markdown: str) -> None:
    _append_to_file("GITHUB_STEP_SUMMARY", markdown)


def sanitize(text: str) -> str:
    return sanitize_text(text, os.environ)


def _append_to_file(path_variable: str, text: str) -> None:
    if path := os.environ.get(path_variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)
