"""Reports edits to the policy, the gate's workflow or an agreed task, which require review."""

from collections.abc import Iterator

from gate.model.facts import Facts
from gate.model.findings import Dimension, Finding, Level, Rule
from gate.support.formatting import format_list

POLICY_CHANGED = Rule(
    id="policy-changed",
    noun="edit to the gate",
    plural="edits to the gate",
    dimension=Dimension.SCOPE,
    level=Level.REVIEW,
    points=2,
    summary="The pull request edits the gate's policy, or a workflow that runs the gate.",
    details="The base's policy applies. Edits to its comments and formatting are ignored.",
    remedy="Have a maintainer review this edit, or move it to a separate pull request.",
)
TASK_CHANGED = Rule(
    id="task-changed",
    plural="a reworded task",
    dimension=Dimension.SCOPE,
    level=Level.REVIEW,
    points=2,
    summary="The pull request edits the wording of an agreed task.",
    details="The base's wording applies. Checkboxes, statuses and punctuation may change.",
    remedy="Restore the wording, or change it in a separate pull request.",
)
TASK_MISSING = Rule(
    id="task-missing",
    plural="no agreed task",
    dimension=Dimension.REQUIREMENTS,
    level=Level.BLOCK,
    summary="The policy sets `require_task`, code changed, and there is no agreed task.",
    remedy="Close an issue that a maintainer wrote, or merge a task into `.gate/tasks/` first.",
)
RULES = (POLICY_CHANGED, TASK_CHANGED, TASK_MISSING)


def evaluate(facts: Facts) -> Iterator[Finding]:
    is_separate_change = len(facts.config_edits) == len(facts.change.files)
    for kind, file in facts.config_edits:
        yield POLICY_CHANGED.create_finding(
            f"This pull request edits the gate's {kind}.",
            path=file.path,
            line=file.first_line,
            evidence=file.summarize(),
            remedy="Have a maintainer review this edit." if is_separate_change else None,
            fingerprint_key=file.calculate_digest(),
        )
    task = facts.task
    if task and task.wording_changes:
        yield TASK_CHANGED.create_finding(
            "This pull request rewords its agreed task.",
            path=next((path for path in task.source_files if path in facts.change.by_path), None),
            evidence="\n".join(task.wording_changes),
        )
    has_due_task = task and task.is_agreed and not task.is_idle
    if facts.policy.require_task and facts.changed_code and not has_due_task:
        yield _report_missing_task(facts)


def _report_missing_task(facts: Facts) -> Finding:
    task, remedy = facts.task, None
    if task is None:
        reason = "there is none"
    elif task.is_agreed:
        reason = f"this pull request completes no item of {task.source}"
        remedy = "Check off the items in `tasks.md` that this pull request completes."
    else:
        reason = f"the one in {task.source} is self-declared"
    return TASK_MISSING.create_finding(
        f"The policy requires an agreed task, and {reason}.",
        evidence=f"changed: {format_list(facts.changed_code)}",
        fingerprint_key="\n".join(facts.changed_code),
        remedy=remedy,
    )
