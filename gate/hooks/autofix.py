"""Wrap a linter, and edit its arguments so that it modifies no files."""

from __future__ import annotations

from .process import exec_program


def main(argv: list[str], edits: list[tuple[list[str], list[str], list[str]]]) -> None:
    """Each of `edits` is a command, the arguments to add to it, and the arguments to remove."""
    for command, added, removed in edits:
        if argv[: len(command)] == command:
            arguments = [argument for argument in argv[len(command) :] if argument not in removed]
            argv = [*command, *added, *arguments]
    exec_program(argv)
