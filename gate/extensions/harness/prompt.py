"""Identifies the request that an agent was given, so that its runs can be compared."""

from gate.model.task import Task
from gate.support.cache import calculate_digest


def calculate_prompt_hash(task: Task | None, prompt: str | None) -> str | None:
    """Hash the request, without the task's location, its progress or the agent's additions.

    Stored results are grouped by this hash, so the hashed values and their order are frozen.
    """
    if task is None and prompt is None:
        return None
    contents = [
        (
            original.goal,
            original.type,
            original.in_scope,
            original.out_of_scope,
            [criterion.description for criterion in original.criteria],
            [(subtask.description, subtask.files) for subtask in original.subtasks],
            [(declared.kind, declared.name, declared.fields) for declared in original.declarations],
        )
        for original in (task.original_tasks if task else ())
    ]
    return calculate_digest(contents, (prompt or "").strip())[:8]
