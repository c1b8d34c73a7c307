"""Evaluates the PlanGate tasks that a pull request modifies."""

from collections.abc import Iterator
from typing import NamedTuple

from gate.analysis.context import AnalysisContext
from gate.extensions.plangate.approval import read_approval
from gate.extensions.plangate.boundary import (
    Boundary,
    read_boundary,
    read_work_item_patterns,
    validate_patterns,
)
from gate.extensions.plangate.handoff import Handoff
from gate.extensions.plangate.model import (
    APPROVAL,
    HANDOFF,
    WORKING_DIRECTORY,
    Blocker,
    TaskDirectory,
)
from gate.extensions.plangate.release import Release, assess_release
from gate.extensions.plangate.scope import check_scope, is_project_file
from gate.model.change import Change
from gate.model.facts.releases import PlanGateBlocker, SelfApproval
from gate.rules.boundaries import OUT_OF_SCOPE
from gate.support.documents import MAX_BYTES
from gate.support.errors import GateError
from gate.support.formatting import format_count, format_list


class _MergedFiles(NamedTuple):
    """The files after the merge: the base may have changed an approval since the merge base."""

    change: Change

    def read(self, path: str) -> bytes | None:
        tree = self.change.head if path in self.change.by_path else self.change.base_tip
        return tree.read(path)

    def list_files(self, directory: str) -> list[str]:
        changed = self.change.by_path
        base_paths = [p for p in self.change.base_tip.list_files(directory) if p not in changed]
        head_paths = [p for p in self.change.head.list_files(directory) if p in changed]
        return sorted(base_paths + head_paths)


def find_plangate_problems(context: AnalysisContext) -> Iterator[PlanGateBlocker | SelfApproval]:
    change, task_paths = context.change, _list_modified_tasks(context)
    if not task_paths:
        return
    releases: dict[Boundary, Release] = {}
    for task_path in task_paths:
        task = TaskDirectory(_MergedFiles(change), task_path)
        try:
            if TaskDirectory(change.head, task_path).exists():
                release = assess_release(task, change.base_tip)
                releases[_read_agreed_boundary(task, change)] = release
        except GateError as error:
            message, remedy = f"It cannot be evaluated: {error}", "Correct the file that is named."
            yield PlanGateBlocker(task.id, str(error), message, task.get_path(HANDOFF), remedy)

    changed_paths = [p for p in sorted(change.by_path) if not _is_already_blocked(p, context)]
    approved = [boundary for boundary, release in releases.items() if release.approval.is_valid]
    has_any_handoff = any(_has_handoff(release.task, change) for release in releases.values())
    is_in_progress = any(map(is_project_file, change.by_path)) and not has_any_handoff
    for boundary, release in releases.items():
        other_boundaries = [other for other in approved if other != boundary]
        scope = check_scope(boundary, changed_paths, change.roles, other_boundaries)
        yield from _list_problems(change, release.with_scope(scope), is_in_progress)


def read_added_handoff_text(context: AnalysisContext) -> Iterator[tuple[str, str]]:
    """Yield each changed handoff's path and added lines, with all of its headings and fences."""
    for task_path in _list_modified_tasks(context):
        file = context.change.by_path.get(f"{task_path}/{HANDOFF}")
        if file and file.new and file.new.path == f"{task_path}/{HANDOFF}":
            lines = (
                line if number in file.added_line_numbers or line.startswith(("#", "```")) else ""
                for number, line in enumerate(file.new.read_lines(), 1)
            )
            yield file.path, "\n".join(lines)[:MAX_BYTES]


def _list_modified_tasks(context: AnalysisContext) -> list[str]:
    paths = (p for p in context.change.by_path if p.startswith(f"{WORKING_DIRECTORY}/TASK-"))
    return context.task_formats.find_modified_tasks(paths)


def _is_already_blocked(path: str, context: AnalysisContext) -> bool:
    """Return whether `out-of-scope` reports `path`, and the policy does not override that rule."""
    is_out_of_scope = path in context.boundary.out_of_scope and not context.is_task_file(path)
    return is_out_of_scope and OUT_OF_SCOPE.id not in context.policy.rules


def _has_handoff(task: TaskDirectory, change: Change) -> bool:
    """A deleted handoff also counts, so that deleting it does not disable the checks."""
    return task.read(HANDOFF) is not None or task.get_path(HANDOFF) in change.by_path


def _read_agreed_boundary(task: TaskDirectory, change: Change) -> Boundary:
    """Prefer the base's boundary, so that a pull request cannot widen its own scope."""
    base = read_boundary(TaskDirectory(change.base_tip, task.path))
    merged = read_boundary(task)
    # A new task may refer to a work item that the base already has.
    base_work_item = read_work_item_patterns(change.base_tip, merged.work_item_path)
    forbidden = base.forbidden + validate_patterns(base_work_item["forbidden"]) + merged.forbidden
    return (base if base.allowed else merged)._replace(
        forbidden=tuple(dict.fromkeys(forbidden)),
        work_item_path=base.work_item_path or merged.work_item_path,
    )


def _list_problems(
    change: Change, release: Release, is_in_progress: bool
) -> Iterator[PlanGateBlocker | SelfApproval]:
    """`is_in_progress`: `change` edits project files, and none of its tasks has a handoff."""
    task, results = release.task, dict(release.results)
    if not _has_handoff(task, change):
        del results["format_adherence"]
        if is_in_progress:
            message = "Work on it is under way, and it has no handoff to evaluate."
            remedy = f"Write `{HANDOFF}`, or have a maintainer agree to merge this part."
            path = task.get_path(HANDOFF)
            yield PlanGateBlocker(task.id, "no handoff", message, path, remedy, is_advisory=True)
        else:  # the task is still being planned, so nothing is released
            results = {"schema_compliance": results["schema_compliance"]}
    for result in results.values():
        if result.blocker:
            yield PlanGateBlocker(task.id, *result.blocker)
    if blocker := _check_unmet_criteria(release.handoff):
        yield PlanGateBlocker(task.id, *blocker, is_advisory=True)
    approval_path = task.get_path(APPROVAL)
    if release.approval.is_valid and (file := change.by_path.get(approval_path)):
        base_status = read_approval(TaskDirectory(change.base_tip, task.path)).status
        overridden_status = base_status if base_status in ("REJECTED", "BLOCKED") else None
        yield SelfApproval(task.id, approval_path, file, overridden_status)


def _check_unmet_criteria(handoff: Handoff) -> Blocker | None:
    """No criterion blocks a release in PlanGate, but a reviewer should see an unmet one."""
    if 1 in handoff.section_numbers and not handoff.rows:
        message = "Section 1 of the handoff has no table of verdicts, so none was read."
        remedy = "Give each criterion a row in a Markdown table, under `| AC | Verdict |`."
        return Blocker("no verdicts", message, handoff.path, remedy)
    unmet = [f"{r.criterion} ({r.verdict})" for r in handoff.unmet_rows if r.verdict != "warn"]
    if not unmet:
        return None
    criteria = format_count(len(unmet), "criterion", "criteria")
    message = f"The handoff has {criteria} failed or not done."
    remedy = "Meet them, or have a maintainer accept the work without them."
    return Blocker(format_list(unmet), message, handoff.path, remedy)
