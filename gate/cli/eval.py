"""`gate eval`: evaluates PlanGate's eight aspects for one or more tasks."""

import re
import sys
import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from gate.cli import EXIT_ERROR, print_error, write_stdout
from gate.extensions.agent_sessions.reader import read_session
from gate.extensions.plangate.audit_logs import HOOK_LOG, SKIP_LOG, parse_audit_logs
from gate.extensions.plangate.boundary import Boundary, read_boundary
from gate.extensions.plangate.evaluation import (
    RESULT_FILE,
    Evaluation,
    EvaluationContext,
    evaluate_task,
    read_baseline,
)
from gate.extensions.plangate.model import TASK_ID_PATTERN, WORKING_DIRECTORY, TaskDirectory
from gate.extensions.plangate.report import render_report
from gate.git.changes import find_revisions, gather_change
from gate.git.repository import open_repository
from gate.git.tree import DiskDirectory
from gate.model.tree import decode_source
from gate.pipeline import REGISTRY
from gate.reporters import format_json
from gate.support.documents import read_file
from gate.support.errors import GateError
from gate.support.formatting import format_count
from gate.support.progress import PROGRESS

_MAX_LOG_BYTES = 32 * 2**20


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "tasks", nargs="+", metavar="TASK", help="an id such as TASK-0042, or the task's directory"
    )
    add_argument("--baseline", metavar="TASK", help="compare with this task")
    add_argument("--profile", metavar="KEY", help="the model profile to record in the result")
    add_argument("--session-log", type=Path, metavar="FILE", help="a Codex or Claude Code log")
    add_argument(
        "--no-write", action="store_true", help="print eval-result.md and .json, and write nothing"
    )
    add_argument(
        "--base", metavar="REF", help="check scope by the working tree's changes since this branch"
    )
    add_argument(
        "--format", choices=("text", "json"), default="text", help="json: print only the JSON"
    )


def run_subcommand(options: Namespace) -> int:
    checkout = _find_checkout(Path.cwd())
    tasks = list(dict.fromkeys(_resolve_task(checkout, name) for name in options.tasks))
    if options.session_log and len(tasks) > 1:
        raise GateError("`--session-log` applies to one task. Evaluate that task separately.")
    context = _gather_context(checkout, options)
    boundaries = _read_valid_boundaries(tasks) if options.base else []
    evaluations = []
    for task in tasks:
        try:
            other_boundaries = [other for other in boundaries if other.task_path != task.path]
            evaluation = evaluate_task(task, context, other_boundaries)
            _publish_evaluation(checkout, task, evaluation, options)
            evaluations.append(evaluation)
        except (GateError, OSError) as error:
            print_error(str(error))
    if options.format == "json" and (evaluations or len(options.tasks) > 1):
        write_stdout(format_json(evaluations if len(options.tasks) > 1 else evaluations[0]))
    if len(evaluations) < len(tasks):
        return EXIT_ERROR
    return int(any(evaluation["release_blocker_violations"] for evaluation in evaluations))


def _find_checkout(start: Path) -> DiskDirectory:
    for directory in (start, *start.parents):
        if (directory / WORKING_DIRECTORY).is_dir():
            return DiskDirectory(directory)
    raise GateError(
        f"No {WORKING_DIRECTORY}/ in this directory or a parent. Run this in a PlanGate repository."
    )


def _resolve_task(checkout: DiskDirectory, name: str) -> TaskDirectory:
    path = Path(name).resolve()
    task_id = path.name if path.parent == checkout.root / WORKING_DIRECTORY else name
    if not re.fullmatch(TASK_ID_PATTERN, task_id):
        raise GateError(f"`{name}` is not a task id. Pass an id such as `TASK-0042`.")
    return TaskDirectory(checkout, f"{WORKING_DIRECTORY}/{task_id}")


def _read_valid_boundaries(tasks: list[TaskDirectory]) -> list[Boundary]:
    boundaries = []
    for task in tasks:
        with suppress(GateError):  # the evaluation of that task reports the error
            boundaries.append(read_boundary(task))
    return boundaries


def _gather_context(checkout: DiskDirectory, options: Namespace) -> EvaluationContext:
    session = read_session(options.session_log) if options.session_log else None
    if session and session.skipped_line_count:
        lines = format_count(session.skipped_line_count, "unreadable line")
        print_error(f"Skipped {lines} of the session log.")
    baseline_task = _resolve_task(checkout, options.baseline) if options.baseline else None
    return EvaluationContext(
        evaluated_at=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        audit_logs=parse_audit_logs(_read_log(checkout, HOOK_LOG), _read_log(checkout, SKIP_LOG)),
        roles=REGISTRY.roles,
        profile=options.profile,
        changed_paths=_list_changed_paths(checkout.root, options.base) if options.base else None,
        session=session,
        baseline=read_baseline(baseline_task) if baseline_task else None,
    )


def _read_log(checkout: DiskDirectory, path: str) -> str:
    file = checkout.resolve_path(path)
    return decode_source(read_file(file, _MAX_LOG_BYTES)) if file and file.is_file() else ""


def _list_changed_paths(root: Path, base: str) -> list[str]:
    """Return paths relative to `root`, which may be a subdirectory of the repository."""
    with open_repository(root) as repository:
        change = gather_change(repository, find_revisions(repository, base, None), REGISTRY.roles)
        files = (repository.root / path for path in sorted(change.by_path))
        return [file.relative_to(root).as_posix() for file in files if file.is_relative_to(root)]


def _publish_evaluation(
    checkout: DiskDirectory, task: TaskDirectory, evaluation: Evaluation, options: Namespace
) -> None:
    outputs = {"eval-result.md": render_report(evaluation), RESULT_FILE: format_json(evaluation)}
    if options.no_write:
        report = "".join(f"=== {name} ===\n{text}" for name, text in outputs.items())
    else:
        for name, text in outputs.items():
            path = task.get_path(name)
            if (checkout.root / path).is_symlink():
                raise GateError(f"{path} is a symbolic link. Remove it, or use `--no-write`.")
            (checkout.root / path).write_bytes(text.encode(errors="backslashreplace"))
        report = f"Written: {task.get_path('eval-result')}.{{md,json}}\n"
    if options.format == "text":
        write_stdout(report)
    if blockers := evaluation["release_blocker_violations"]:
        warning = f"WARNING: {len(blockers)} release blocker violation(s) in {task.id}"
        with PROGRESS.pause():
            print(warning, file=sys.stderr)
