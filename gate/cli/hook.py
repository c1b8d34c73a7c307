"""`gate hook`: the stop hook of a coding agent. It reads the agent's event from standard input."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import chdir
from pathlib import Path

from gate.cli import print_error, write_stdout
from gate.cli.next_goal import save_next_goal
from gate.extensions.agent_hooks.shown_task import ShownTask
from gate.extensions.agent_hooks.stop import Feedback, StopEvent, respond_to_stop
from gate.git.changes import find_revisions
from gate.git.repository import open_repository
from gate.github.shared_policy import create_local_policy_reader
from gate.model.request import CheckRequest
from gate.model.result import CheckResult
from gate.pipeline import run_check
from gate.reporters import format_json, render_result
from gate.support.errors import GateError, describe_error
from gate.support.terminal import sanitize_text

_EXIT_NON_BLOCKING_ERROR = 1
"""An agent treats exit code 2 as a request to continue."""


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "--base", metavar="REF", help="the branch to merge into (default: the default branch)"
    )
    task_help = (
        "relative to the root (default: the one last shown by `gate task show`, or detected)"
    )
    add_argument("--task", type=Path, metavar="PATH", help=task_help)


def run_subcommand(options: Namespace) -> int:
    try:
        event = StopEvent.parse(sys.stdin.buffer.read())
    except GateError as error:
        print_error(str(error))
        return _EXIT_NON_BLOCKING_ERROR
    response = {} if event.is_interrupted else respond_to_stop(event, _create_feedback(options))
    write_stdout(format_json(response))
    return 0


def _create_feedback(options: Namespace) -> Feedback:
    try:
        result = _check_working_tree(options.base, options.task)
    except Exception as error:
        return Feedback.from_error(sanitize_text(describe_error(error, os.environ), os.environ))
    return Feedback.from_result(result, render_result(result, "text"), save_next_goal(result))


def _check_working_tree(base: str | None, task: Path | None) -> CheckResult:
    with open_repository(Path.cwd()) as repository:
        root, merge_base = repository.root, find_revisions(repository, base, None).merge_base
    request = CheckRequest(
        directory=root,
        base=base,
        task=task or ShownTask(root, merge_base).load_path(),
        read_remote_policy=create_local_policy_reader(),
        use_model_review=False,
    )
    with chdir(root):  # the agent may have changed to a subdirectory
        return run_check(request)
