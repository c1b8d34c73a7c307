"""`gate action`: the entry point of the container action and the runner action."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gate.cli import EXIT_ERROR
from gate.github.action import run_action
from gate.github.container import switch_to_owner, trust_checkout
from gate.github.job import Job


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--container", action="store_true", help="set by the container image")


def run_subcommand(options: Namespace) -> int:
    if options.container:
        switch_to_owner(Path.cwd())
    job = Job.from_environment(os.environ)
    trust_checkout(job)
    is_enforced = job.is_enforced  # rejects an invalid input before any work starts
    outcome = run_action(job, in_container=options.container)
    if outcome is None or outcome.is_success or not is_enforced:
        return 0
    return 1 if outcome.result else EXIT_ERROR
