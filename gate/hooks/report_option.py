"""Wrap a test runner, and add the option that makes it write a report for the gate."""

from __future__ import annotations

import os
import re

from .channel import CONFIG_VARIABLE, Channel
from .process import exec_program


def main(argv: list[str], subcommand: list[str], options: list[str], excluding_option: str) -> None:
    """Insert `options` after `subcommand`, unless an argument matches `excluding_option`.

    In `options`, `{}` stands for the path of this invocation's log, without its extension.
    """
    index = 1 + len(subcommand)
    is_excluded = any(re.fullmatch(excluding_option, argument) for argument in argv)
    if CONFIG_VARIABLE in os.environ and argv[1:index] == subcommand and not is_excluded:
        channel = Channel()
        log = channel.open_log(argv[0])
        channel.write_event(*argv)
        channel.remove_instrumentation()
        argv[index:index] = [option.format(log.with_suffix("")) for option in options]
    exec_program(argv)
