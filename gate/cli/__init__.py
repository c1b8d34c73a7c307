"""The `gate` command: a module per subcommand, with `add_arguments` and `run_subcommand`."""

import argparse
import atexit
import gc
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from gate import __version__
from gate.cli import signals
from gate.support.errors import GateError, describe_error
from gate.support.progress import PROGRESS
lazy from gate.support.terminal import sanitize_text

COMMANDS = {
    "check": "check a change against its base",
    "action": "check a pull request in GitHub Actions",
    "hook": "check the working tree when a coding agent stops",
    "init": "write a policy and workflows for this repository",
    "task": "write a task file, or show the task of this change",
    "explain": "describe a rule, or list all rules",
    "replay": "run the gate on past commits",
    "trend": "show scores over time",
    "eval": "evaluate PlanGate tasks",
    "evidence": "verify a promotion bundle, or export trigger cases",
}
EXIT_ERROR = 2

_THREAD_SWITCH_SECONDS = 0.0005
"""Threads feed git and the workers, which idle while such a thread waits for the GIL."""


def launch() -> NoReturn:
    """Configure the process, run `main` and exit."""
    gc.set_threshold(1_000_000)  # nearly every object lives until the process ends
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    sys.unraisablehook = signals.retry_interrupt
    exit_code = main()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):  # unwritable output would turn the exit code into 120
            stream.close()
    # The exit handlers wait for the threads of a killed worker pool, which may be deadlocked.
    if threading.active_count() == 1:
        atexit._run_exitfuncs()
    # Finalization would free every object, which takes 5% of a small check's time.
    os._exit(exit_code)


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse_arguments(sys.argv[1:] if arguments is None else arguments)
    signals.install_handlers()
    try:
        with PROGRESS.enable(f"gate {options.command}"):
            return int(options.run_subcommand(options))
    except (Exception, KeyboardInterrupt) as error:
        # An uncaught exception would exit with 1, which is the exit code of a `fail` verdict.
        notes = getattr(error, "__notes__", ())
        print_error("\n".join([describe_error(error, os.environ), *notes]))
    return EXIT_ERROR


def print_error(message: str) -> None:
    with PROGRESS.pause(), suppress(OSError):  # the exit code still reports the error
        print(f"gate: {sanitize_text(message, os.environ)}", file=sys.stderr)


def write_stdout(text: str) -> None:
    """Write `text` as UTF-8, regardless of the locale."""
    if not sys.stdout:
        raise GateError("Cannot write the result: standard output is closed.")
    with PROGRESS.pause():
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
        sys.stdout.buffer.flush()


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="gate",
        description="Did a pull request do what was asked, only that, and does it work?",
    )
    parser.add_argument("--version", action="version", version=f"scoregate {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    # Declaring and importing only the selected command shortens start-up.
    selected = [name for name in arguments[:1] if name in COMMANDS]
    for name in selected or COMMANDS:
        summary = COMMANDS[name]
        description = f"{summary[0].upper()}{summary[1:]}."
        subparser = subparsers.add_parser(name, help=summary, description=description)
        if selected:
            module = import_module(f"gate.cli.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run_subcommand=module.run_subcommand, command=name)
    return parser.parse_args(arguments)


def parse_positive_int(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise argparse.ArgumentTypeError(f"expected a positive integer, found `{text}`")
    return int(text)
