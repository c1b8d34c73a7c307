"""Wrap gofmt and `go fmt`: modify no file, and log the diff, which a script may not print."""

from __future__ import annotations

import os
import shlex
import subprocess
from pathlib import Path

from .channel import Channel
from .process import exec_program

_OUTPUT_OPTIONS = ("-d", "-l", "-w")


def main(argv: list[str]) -> int:
    if argv[0] == "gofmt":
        return _check_files(argv)
    if argv[1:2] != ["fmt"] or "-n" in argv:
        exec_program(argv)
    # `go fmt` starts gofmt by its absolute path, which bypasses the shim. `-n` prints the commands.
    listing = subprocess.run(["go", "fmt", "-n", *argv[2:]], stdout=subprocess.PIPE, text=True)
    commands = map(shlex.split, listing.stdout.splitlines())
    return max([listing.returncode, *map(_check_files, commands)])


def _check_files(argv: list[str]) -> int:
    program, *arguments = argv
    inputs = [argument for argument in arguments if argument not in _OUTPUT_OPTIONS]
    if inputs != arguments and any(map(os.path.exists, inputs)):
        command = [program, "-d", *inputs]
        diff = subprocess.run(command, capture_output=True).stdout
        channel = Channel()
        channel.open_log("gofmt")
        channel.write_event(str(Path.cwd()), diff.decode(errors="replace"))
    return subprocess.call([program, *("-l" if word == "-w" else word for word in arguments)])
