"""Wrap `ruff format`: also print its diff, which older versions and most output formats omit."""

from __future__ import annotations

import subprocess

from .process import exec_program, write_output

_INCOMPATIBLE_OPTIONS = ("--diff", "--stdin-filename", "--help", "-h", "-")


def main(argv: list[str]) -> None:
    options = {argument.partition("=")[0] for argument in argv}
    if argv[1:2] == ["format"] and options.isdisjoint(_INCOMPATIBLE_OPTIONS):
        command = [*argv[:2], "--diff", *argv[2:]]
        diff = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout
        write_output(diff, to_stderr=True)
    exec_program(argv)
