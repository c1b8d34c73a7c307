"""Renders a task as the brief that an agent reads before it starts."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gate.model.policy import Policy
from gate.model.task import Boundary, Criterion, Task
from gate.support.terminal import escape_control_characters


def render_brief(task: Task, boundary: Boundary, policy: Policy, notices: Sequence[str]) -> str:
    return _render_page(_format_task(task, boundary), policy, notices)


def render_missing_task(
    base_name: str, base_locations: Sequence[str], policy: Policy, notices: Sequence[str]
) -> str:
    """`base_locations` are the locations of the tasks on the base branch."""
    locations = [path for path in base_locations if not re.search("archive/|completed/", path)]
    lines = [
        "This change has no task. Select one with `--task`, or create one with `gate task new`.",
        *_format_section(f"Tasks on {base_name}", locations),
    ]
    return _render_page(lines, policy, notices)


def _render_page(task_lines: Iterable[str], policy: Policy, notices: Sequence[str]) -> str:
    lines = list(task_lines)
    lines += _format_section("Out of scope for every change", policy.out_of_scope.entries)
    if policy.require_task:
        lines.append("\nThe policy requires an agreed task for any change to code.")
    lines += _format_section("Notes", notices)
    return escape_control_characters("\n".join(lines)) + "\n"


def _format_task(task: Task, boundary: Boundary) -> Iterator[str]:
    yield f"Goal: {task.goal}"
    yield f"From: {task.source} ({task.trust})"
    if task.type:
        hint = ". Add a test that fails without the fix." if task.is_fix else ""
        yield f"Type: {task.type}{hint}"
    scope_title = "Likely files" if boundary.is_inferred else "In scope"
    sections: dict[str, Sequence[str]] = {
        scope_title: (*boundary.in_scope.distinct_entries, *boundary.in_scope_prose),
        "Out of scope: a change here blocks": boundary.out_of_scope.distinct_entries,
        "Out of scope, for the reviewer to judge": boundary.out_of_scope_prose,
        "Criteria": list(map(_format_criterion, task.criteria)),
        "Subtasks": [
            f"[{'x' if s.is_done else ' '}] {s.id} {s.description}" for s in task.subtasks
        ],
        "Must exist": [" ".join((kind, name, *fields)) for kind, name, fields in task.declarations],
        "Style": [f"{key}: {value}" for key, value in task.code_style.items()],
        "Edits to the agreed wording, which do not apply": task.wording_changes,
        "Parse errors": task.parse_errors,
    }
    for title, entries in sections.items():
        yield from _format_section(title, entries)


def _format_criterion(criterion: Criterion) -> str:
    text = criterion.description
    if criterion.id and criterion.id not in text:
        text = f"{criterion.id}: {text}"
    verify = criterion.verify
    checks = {**verify.to_document(), "not run": verify.untrusted_run} if verify else {}
    details = [f"{key}: {value}" for key, value in checks.items() if value]
    return f"{text} ({', '.join(details)})" if details else text


def _format_section(title: str, entries: Sequence[str]) -> Iterator[str]:
    if entries:
        yield f"\n{title}"
        yield from (f"  - {' '.join(entry.split())}" for entry in entries)
