"""Compares a task that is stored in the repository between the base branch and the head.

The lines of `Task.wording_changes` are part of waiver fingerprints, so their format is frozen.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import replace
from typing import NamedTuple

from gate.model.change import Change
from gate.model.task import Subtask, Task, Verification
from gate.model.tree import FileTree
from gate.support.errors import GateError
from gate.support.formatting import truncate_text
from gate.task.formats import TaskFormats
from gate.task.trust import mark_self_declared

_PLANNING_PAGES = ("spec.md", "requirements.md", "bugfix.md", "proposal.md", "plan.md", "design.md")

_PROSE_PUNCTUATION = r"""(`[^`]*`|"[^"]*")|[.,;:!](?!\S)|[。、](?!\d)"""
"""Group 1 is a code span or a quotation, whose punctuation is significant."""


class StoredTask(NamedTuple):
    location: str
    task: Task
    """The complete task: the agreed wording, if there is one, with the head's statuses."""
    base_task: Task | None = None
    """The task at the merge base."""
    moved_to: str | None = None
    head_error: str | None = None
    """Why the head's version of the task cannot be parsed."""
    is_dormant: bool = False
    """The change touches its files, but does not work on it."""

    def select_due_items(self) -> Task:
        """While a phased task has open subtasks, only those that the change completes are due."""
        task = self.task
        if not (task.is_phased and any(subtask.is_open for subtask in task.subtasks)):
            return task
        done_on_base = {s.id for s in _index_subtasks(self.base_task).values() if s.is_done}
        # A reopened subtask is due too, or reopening one would defer the whole task.
        subtasks = tuple(s for s in task.subtasks if s.is_done != (s.id in done_on_base))
        due_ids = {criterion_id for subtask in subtasks for criterion_id in subtask.criterion_ids}
        criteria = tuple(c for c in task.criteria if c.id in due_ids or c.group in due_ids)
        return replace(
            task, subtasks=subtasks, criteria=criteria, declarations=(), is_idle=not subtasks
        )


def load_stored_task(
    formats: TaskFormats,
    change: Change,
    location: str,
    touched_locations: Sequence[str] = (),
    *,
    is_required: bool = False,
) -> StoredTask | None:
    """With `is_required`, raise GateError if the task exists and no version of it is valid."""
    agreed_task, agreed_error = _try_read_task(formats, change.base_tip, location)
    head_task, head_error = _try_read_task(formats, change.head, location)
    if agreed_task is None:
        if is_required and not head_task and (error := head_error or agreed_error):
            raise GateError(error)
        if head_error:
            head_task = Task("(unreadable)", location, parse_errors=(head_error,))
        if not head_task:
            return None
        task = mark_self_declared(head_task, formats.roles)
        return StoredTask(location, task, head_error=head_error)

    base_task, _ = _try_read_task(formats, change.base, location)
    moved_to = None
    if base_task and not head_task and not head_error:
        moved_to = _find_destination(formats, change, agreed_task, location, touched_locations)
    if moved_to:
        head_task, head_error = _try_read_task(formats, change.head, moved_to)

    task = _apply_progress(replace(agreed_task, trust="agreed"), base_task, head_task)
    if head_task:
        task = replace(task, wording_changes=_diff_wording(base_task or agreed_task, head_task))
    elif base_task or head_error:
        task = replace(task, wording_changes=(head_error or f"{location} is deleted or emptied.",))
    is_archived = moved_to and "/archive/" in moved_to
    # Deleting a task that nobody has started withdraws it, which `wording_changes` reports.
    is_withdrawn = not head_error and not any(subtask.is_done for subtask in task.subtasks)
    if is_archived or (task.wording_changes and not head_task and not is_withdrawn):
        task = replace(task, is_phased=False)  # no later pull request can continue it
    is_dormant = not moved_to and _is_dormant(change, location, base_task, head_task)
    return StoredTask(location, task, base_task or agreed_task, moved_to, head_error, is_dormant)


def _is_dormant(change: Change, location: str, old: Task | None, new: Task | None) -> bool:
    """Return whether the change edits only notes or data of a finished or unplanned task."""
    if not (old and new) or replace(new, source_files=old.source_files) != old:
        return False
    if not old.is_phased:  # in a PlanGate directory, the handoff is part of the work
        return old.progress == "finished" and old.source_files == (location,)
    if old.subtasks:
        return old.progress == "finished"
    return not any(posixpath.join(location, name) in change.by_path for name in _PLANNING_PAGES)


def _try_read_task(
    formats: TaskFormats, tree: FileTree, location: str
) -> tuple[Task | None, str | None]:
    """Return the task, or the parse error."""
    try:
        return formats.read_task(tree, location), None
    except GateError as error:
        return None, str(error)


def _find_destination(
    formats: TaskFormats, change: Change, task: Task, location: str, candidates: Sequence[str]
) -> str | None:
    """Return a moved task's location, from git's renames or else from its name.

    Archiving adds a prefix to the name, so a candidate that ends with `-NAME` also matches. A
    Backlog.md file is named `ID - TITLE.md`, and keeps its id.
    """
    renamed = formats.list_locations(change.renames.get(path, "") for path in task.source_files)
    name = posixpath.basename(location)
    id_prefix = f"/{name.partition(' - ')[0]} - "
    similar = [
        path
        for path in candidates
        if path != location and (path.endswith((f"/{name}", f"-{name}")) or id_prefix in path)
    ]
    return next(iter(renamed or similar), None)


def _apply_progress(task: Task, base_task: Task | None, head_task: Task | None) -> Task:
    """Apply to `task` the statuses and feedback that differ between `base_task` and `head_task`."""
    old_subtasks, new_subtasks = _index_subtasks(base_task), _index_subtasks(head_task)
    new_by_description = {subtask.description: subtask for subtask in new_subtasks.values()}

    def update_subtask(subtask: Subtask) -> Subtask:
        old, new = old_subtasks.get(subtask.id, subtask), new_subtasks.get(subtask.id)
        if not new or new.description != old.description:  # it may have been renumbered
            new = new_by_description.get(old.description, new)
        if not new or (new.status, new.claimed_stages) == (old.status, old.claimed_stages):
            return replace(subtask, claimed_stages=())
        return replace(subtask, status=new.status, claimed_stages=new.claimed_stages)

    head_files = head_task.source_files if head_task else ()
    return replace(
        task,
        subtasks=tuple(map(update_subtask, task.subtasks)),
        has_earlier_work=task.has_earlier_work or any(s.is_done for s in task.subtasks),
        source_files=tuple(dict.fromkeys(task.source_files + head_files)),
    )


def _index_subtasks(task: Task | None) -> dict[str, Subtask]:
    return {subtask.id: subtask for subtask in task.subtasks} if task else {}


def _diff_wording(old: Task, new: Task) -> tuple[str, ...]:
    adds_first_subtasks = old.is_phased and new.subtasks and not old.subtasks
    if adds_first_subtasks and not _diff_wording(old, replace(new, subtasks=())):
        return ()
    old_lines, new_lines = Counter(_format_wording(old)), Counter(_format_wording(new))
    removed = [f"- {line}" for line in old_lines - new_lines]
    added = [f"+ {line}" for line in new_lines - old_lines]
    has_same_scope = old.in_scope == new.in_scope and old.out_of_scope == new.out_of_scope
    if removed and _remove_punctuation(old) == _remove_punctuation(new):
        removed = added = []
    if not (removed or added or has_same_scope):
        return ("The boundary is reordered, and the last match wins.",)
    return (*removed, *added)


def _remove_punctuation(task: Task) -> Counter[str]:
    """Return the wording of `task` without the punctuation at the end of each word of its prose."""

    def strip_prose(text: str) -> str:
        return re.sub(_PROSE_PUNCTUATION, r"\1", text)

    stripped = replace(
        task,
        goal=strip_prose(task.goal),
        criteria=tuple(replace(c, description=strip_prose(c.description)) for c in task.criteria),
        subtasks=tuple(replace(s, description=strip_prose(s.description)) for s in task.subtasks),
    )
    return Counter(_format_wording(stripped))


def _format_wording(task: Task) -> Iterator[str]:
    yield f"goal: {task.goal}"
    yield f"type: {task.type or 'none'}"
    yield from (f"in scope: {entry}" for entry in task.in_scope)
    yield from (f"out of scope: {entry}" for entry in task.out_of_scope)
    for criterion in task.criteria:
        verify = criterion.verify or Verification()
        values = {
            "id": criterion.id,
            "test": verify.test,
            "run": verify.run,
            "exists": verify.exists,
            "contains": verify.contains,
            "lacks": verify.lacks,
            "within": verify.search_pattern,
            "refused_run": verify.untrusted_run,
        }
        details = [f"{key}: {value}" for key, value in values.items() if value]
        yield f"criterion: {criterion.description}{_format_details(details)}"
    for subtask in task.subtasks:
        details = [*subtask.files, *subtask.criterion_ids]
        if subtask.is_optional:
            details.append("optional")
        label = f"subtask {truncate_text(subtask.id, 20)}"
        yield f"{label}: {subtask.description}{_format_details(details)}"
    yield from (" ".join((f"{kind}:", name, *fields)) for kind, name, fields in task.declarations)
    yield from (f"{command.stage}: {command.label}" for command in task.toolchain)
    yield from (f"style: {key}: {value}" for key, value in task.code_style.items())


def _format_details(details: Iterable[str]) -> str:
    return "".join(f" ({detail})" for detail in details)
