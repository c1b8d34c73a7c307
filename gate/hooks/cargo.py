"""Wrap Cargo: request JSON messages, log them, and print them in Cargo's text format."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress

from .channel import CONFIG_VARIABLE, Channel
from .process import exec_program, run_program, write_output

_STDERR_LINE = re.compile(rb"\x1b|(?= *[A-Z][a-z-]+ ).{12} |error|warning")
# With `--quiet`, tests print dots instead of names.
_REMOVED_OPTION = r"-q|--quiet|--no-fail-fast|--keep-going|--fix|--allow-(dirty|staged|no-vcs)"


def main(argv: list[str]) -> int:
    if CONFIG_VARIABLE not in os.environ or {"--no-run", "--list", "--help", "-h"} & set(argv):
        exec_program(argv)
    channel = Channel()
    arguments = [argument for argument in argv if not re.fullmatch(_REMOVED_OPTION, argument)]
    operand_indexes = (
        index for index, word in enumerate(arguments) if index and word[:1] not in "+-"
    )
    subcommand_index = next(operand_indexes, 0)
    subcommands = ("test", "t") if channel.runs_tests else ("clippy", "check", "c")
    if arguments[subcommand_index] == "fmt" and not channel.runs_tests and "--check" not in argv:
        argv.insert(argv.index("fmt") + 1, "--check")  # as in `cargo +nightly fmt`
    if arguments[subcommand_index] not in subcommands:
        exec_program(argv)

    command, arguments = arguments[: subcommand_index + 1], arguments[subcommand_index + 1 :]
    command.append("--no-fail-fast" if channel.runs_tests else "--keep-going")
    prints_json = any(re.match(r"(--message-format=)?json", argument) for argument in argv)
    if not prints_json:
        arguments = ["--message-format=json", *_remove_message_format(arguments)]

    def handle_line(line: bytes) -> None:
        channel.write_bytes(line)
        if prints_json or not line.startswith(b'{"reason":'):
            write_output(line, to_stderr=bool(_STDERR_LINE.match(line)))
        else:
            with suppress(ValueError):
                rendered = json.loads(line).get("message", {}).get("rendered") or ""
                write_output(rendered.encode(), to_stderr=True)

    channel.open_log("cargo")
    channel.remove_instrumentation()
    os.environ["CARGO_TERM_QUIET"] = "false"
    return run_program([*command, *arguments], handle_line)


def _remove_message_format(arguments: list[str]) -> list[str]:
    return [
        argument
        for index, argument in enumerate(arguments)
        if not argument.startswith("--message-format")
        and arguments[index - 1 : index] != ["--message-format"]
    ]
