"""Restricts self-declared tasks, and combines them with agreed ones."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import replace

from gate.model.roles import FileRoles
from gate.model.task import Criterion, Task


def filter_agreed(tasks: Iterable[Task]) -> list[Task]:
    return [task for task in tasks if task.is_agreed]


def remove_commands(task: Task) -> Task:
    def remove_command(criterion: Criterion) -> Criterion:
        verify = criterion.verify
        if not verify or not verify.run:
            return criterion
        return replace(criterion, verify=replace(verify, run=None, untrusted_run=verify.run))

    return replace(task, toolchain=(), criteria=tuple(map(remove_command, task.criteria)))


def mark_self_declared(task: Task, roles: FileRoles) -> Task:
    """A self-declared task can restrict the pull request, but cannot define commands or a style."""
    task = remove_commands(task)
    return replace(
        task,
        trust="self-declared",
        criteria=tuple(replace(criterion, is_self_declared=True) for criterion in task.criteria),
        code_style={},
        has_earlier_work=False,
        source_files=tuple(path for path in task.source_files if not roles.is_source(path)),
    )


def combine_tasks(tasks: Sequence[Task], original_tasks: Sequence[Task]) -> Task:
    """Merge `tasks` into one. Self-declared tasks only supply what the agreed ones omit."""
    agreed = filter_agreed(tasks)
    self_declared = [task for task in tasks if not task.is_agreed]
    all_tasks = [*agreed, *self_declared]

    has_scope = any(task.in_scope or any(s.files for s in task.subtasks) for task in agreed)
    has_criteria = any(task.criteria for task in agreed)
    is_specific = has_scope or has_criteria or any(task.is_phased for task in agreed)
    subtask_sources = agreed if is_specific else all_tasks
    declaration_sources = agreed if any(task.declarations for task in agreed) else all_tasks
    return replace(
        all_tasks[0],
        # The goal is part of waiver fingerprints.
        goal="; ".join(dict.fromkeys(task.goal for task in agreed or self_declared[:1])),
        source=", ".join(
            f"{task.source} (self-declared)" if agreed and not task.is_agreed else task.source
            for task in all_tasks
        ),
        type=next((task.type for task in all_tasks if task.type), None),
        in_scope=_flatten_groups(task.in_scope for task in (agreed if has_scope else all_tasks)),
        out_of_scope=_flatten_groups(
            t.out_of_scope for t in sorted(all_tasks, key=_get_exclusion_rank)
        ),
        criteria=_merge_criteria(agreed if has_criteria else all_tasks),
        subtasks=_flatten_groups(task.subtasks for task in subtask_sources),
        declarations=_flatten_groups(task.declarations for task in declaration_sources),
        toolchain=tuple(dict.fromkeys(_flatten_groups(task.toolchain for task in agreed))),
        mentioned_paths=_flatten_groups(task.mentioned_paths for task in subtask_sources),
        source_files=_flatten_groups(task.source_files for task in all_tasks),
        is_from_issue=any(task.is_from_issue for task in all_tasks),
        wording_changes=_flatten_groups(task.wording_changes for task in agreed),
        parse_errors=_flatten_groups(task.parse_errors for task in all_tasks),
        is_idle=all(task.is_idle for task in agreed or self_declared),
        has_earlier_work=any(task.has_earlier_work for task in agreed),
        original_tasks=tuple(original_tasks),
    )


def _flatten_groups[T](groups: Iterable[Iterable[T]]) -> tuple[T, ...]:
    return tuple(item for group in groups for item in group)


def _get_exclusion_rank(task: Task) -> tuple[bool, bool]:
    """Sort agreed tasks last and, within each group, tasks with a `!` pattern first.

    The last matching pattern wins, so this order keeps a `!` from negating a later task's
    exclusion.
    """
    return task.is_agreed, not any("!" in entry for entry in task.out_of_scope)


def _merge_criteria(tasks: Iterable[Task]) -> tuple[Criterion, ...]:
    """Merge the criteria, and clear each numbered id that several share: citing it is ambiguous."""
    criteria = dict.fromkeys(_flatten_groups(task.criteria for task in tasks))
    id_counts = Counter(c.id for c in criteria if c.id and c.id[-1].isdigit())
    return tuple(replace(c, id=None) if c.id and id_counts[c.id] > 1 else c for c in criteria)
