"""The comment's sections about the task: its source, criteria and boundaries."""

from collections import Counter
from collections.abc import Iterator

from gate.model.result import CheckResult, CriterionEntry, TaskEntry
from gate.reporters.checklist import exclude_checklist
from gate.reporters.labels import format_limited_list
from gate.support.formatting import format_count
from gate.support.markup import escape_text, format_code_span, format_details

MAX_CHECKLIST_ITEMS = 5
"""The criteria on the first screen, which these sections do not repeat."""

_CRITERION_ICONS = {"unmet": "❌", "unverified": "👀", "met": "✅"}  # in display order
_STATUS_LABELS = {"unmet": "not met", "unverified": "for you to check", "met": "met"}


def format_task_sections(result: CheckResult, max_items: int) -> Iterator[str]:
    task = result["task"]
    yield _format_source(task) if task else ""
    yield _format_criteria(result, max_items)
    yield _format_boundaries(task, max_items) if task else ""


def format_criterion(description: str, evidence: str) -> str:
    detail = f"\n  <sub>{escape_text(evidence)}</sub>" if evidence else ""
    return f"- {escape_text(description)}{detail}"


def _format_source(task: TaskEntry) -> str:
    goal, source = escape_text(task["goal"]), escape_text(task["source"])
    trust = "agreed" if task["trust"] == "agreed" else "**self-declared** by this pull request"
    return f"**Task:** {goal} · from {source}, {trust}"


def _format_criteria(result: CheckResult, max_items: int) -> str:
    def format_entry(criterion: CriterionEntry) -> str:
        text = f"{_CRITERION_ICONS[criterion['status']]} {criterion['description']}"
        return format_criterion(text, criterion["evidence"])

    order = list(_CRITERION_ICONS)
    criteria = exclude_checklist(result, min(MAX_CHECKLIST_ITEMS, max_items))
    criteria.sort(key=lambda criterion: order.index(criterion["status"]))
    counts = Counter(_STATUS_LABELS[criterion["status"]] for criterion in criteria)
    summary = ", ".join(f"{count} {label}" for label, count in counts.items())
    body = format_limited_list(criteria, format_entry, max_items)
    return format_details(f"Criteria: {summary}", body)


def _format_boundaries(task: TaskEntry, max_items: int) -> str:
    prose = [f"- 👀 In scope: {escape_text(text)}" for text in task["prose"]["in_scope"]]
    prose += [f"- 👀 Out of scope: {escape_text(text)}" for text in task["prose"]["out_of_scope"]]
    paths = [f"- In scope: {format_code_span(path)}" for path in task["in_scope"]]
    paths += [f"- Out of scope: {format_code_span(path)}" for path in task["out_of_scope"]]
    counts = [f"{len(prose)} in prose, for you to check"] if prose else []
    counts += [f"{format_count(len(paths), 'path')} checked"] if paths else []
    body = format_limited_list(prose + paths, str, max_items)
    return format_details(f"Boundaries: {'; '.join(counts)}", body)
