"""Detects a program of the project that was built before `go test`, and so has no probes."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

from .trace_log import DIRECTORY_VARIABLE

_OUTPUTS_FILE = "go-outputs"
_BUILD_INFO = r"(?m)^(\S.*): go\S+.*\n(?:\tpath\t.*\n)?\tmod\t(\S+)"


def record_output(argv: list[str], trace_directory: str) -> None:
    """Record where `go build -o` or `go install` writes, which may be outside the project."""
    outputs = re.findall(r"\0--?o[=\0]([^\0]+)", "\0".join(argv)) if "build" in argv[1:4] else []
    if "install" in argv[1:4]:
        directory, workspaces = _run_go("env", "GOBIN", "GOPATH").split("\n")[:2]
        outputs.append(directory or f"{workspaces.partition(':')[0]}/bin")
    with Path(trace_directory, _OUTPUTS_FILE).open("a") as file:
        file.writelines(f"{Path(output).absolute()}\n" for output in outputs)


def report_unprobed_binary(root: str, trace_directory: str) -> None:
    """Log that Go is untraced if `root` or a recorded output has a binary of a tested module."""
    outputs_file = Path(trace_directory, _OUTPUTS_FILE)
    outputs = outputs_file.read_text().splitlines() if outputs_file.exists() else []
    binaries = re.findall(_BUILD_INFO, _run_go("version", "-m", root, *outputs))
    modules = _run_go("list", "-m").split() if binaries else []
    if any(
        module in modules and DIRECTORY_VARIABLE.encode() not in Path(path).read_bytes()
        for path, module in binaries
    ):
        event = '["untraced", "go", "the tests may run a binary that was built before them"]\n'
        Path(trace_directory, "trace-go-binary.log").write_text(event)


def _run_go(*arguments: str) -> str:
    return subprocess.run(["go", *arguments], capture_output=True, text=True).stdout
