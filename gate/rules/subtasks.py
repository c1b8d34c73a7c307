"""Reports the subtasks that are due and not done."""

from collections.abc import Iterator

from gate.model.facts import Facts
from gate.model.findings import Dimension, Finding, Level, Rule

SUBTASK_OPEN = Rule(
    id="subtask-open",
    noun="open subtask",
    dimension=Dimension.COMPLETENESS,
    level=Level.REVIEW,
    summary="A subtask is not done.",
    details=(
        "A spec directory is implemented over several pull requests, so its open items are not "
        "due. Optional items are never due."
    ),
    remedy="Finish the subtask and mark it `completed`, or have it removed from the task.",
)
RULES = (SUBTASK_OPEN,)


def evaluate(facts: Facts) -> Iterator[Finding]:
    for subtask in facts.task.subtasks if facts.task else ():
        if subtask.is_open:
            yield SUBTASK_OPEN.create_finding(
                f"Subtask `{subtask.id}` is {subtask.status}.",
                evidence=f"{subtask.id}: {subtask.description}",
            )
