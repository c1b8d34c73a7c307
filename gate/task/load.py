"""Finds a pull request's task in the files that it touches or mentions, its issues and its body."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from copy import replace
from pathlib import Path
from typing import NamedTuple

from gate.git.tree import DiskDirectory
from gate.model.change import Change
from gate.model.task import Issue, Task
from gate.support.code_text import compile_regex
from gate.support.errors import GateError
from gate.support.formatting import format_count, format_list
from gate.task import prose, trust
from gate.task.formats import TaskFormats
from gate.task.labels import may_contain_task
from gate.task.stored import StoredTask, load_stored_task

_TEMPLATE_PATH = r"(?i)(?:\.github/|docs/)?(?:pull_request|issue)_template(?:/[^/]+)?\.md"
_TASK_NAME = r"`([\w-]+)`|\b(?:task|spec|change)[:：][*\s]{0,4}([\w-]+)|([\w-]+)"
_UNRELATED_TEXT = (
    r"(?s:<!--.*?(?:-->|\Z))|\b(?:follow[- ]?ups?|depends on|blocked by|unblocks|see also|"
    r"(?:left|deferred) (?:for|to))\b:?(?:[^.;:\n]|\.\w)*"
)
"""A comment, or the rest of a sentence that refers to other work."""
_TASK_ROOTS = {".gate", ".kiro", ".lazygophers", ".backlog", "backlog", "openspec", "specs"}


class TaskLookup(NamedTuple):
    task: Task | None = None
    notices: tuple[str, ...] = ()


class TaskLoader:
    def __init__(self, formats: TaskFormats, change: Change, root: Path) -> None:
        self._formats = formats
        self._change = change
        self._root = root

    def find_task(
        self, requested_path: Path | None, description: str, issues: Sequence[Issue]
    ) -> TaskLookup:
        """`requested_path` is the value of `--task`. Without it, the task is discovered."""
        requested = self.load_requested_task(requested_path) if requested_path else None
        touched = self._load_touched_tasks(requested)
        if touched and self._changes_only_task_files(touched):
            # The touched tasks are only validated. One that is defined elsewhere still applies.
            if requested and not requested.task.source_files:
                agreed = trust.filter_agreed([requested.task])
            else:
                agreed = trust.filter_agreed(map(self._parse_issue, issues))
            task = trust.combine_tasks(agreed, original_tasks=agreed) if agreed else None
            return TaskLookup(task, (_validate_touched_tasks(touched),))

        in_progress = [entry for entry in touched if not entry.is_dormant]
        if requested and requested.task.is_agreed:
            stored, prose_tasks = [requested], []
        elif requested:  # a self-declared task cannot replace an agreed one
            stored = [requested, *(entry for entry in in_progress if entry.task.is_agreed)]
            prose_tasks = trust.filter_agreed(map(self._parse_issue, issues))
        else:
            candidates = [*in_progress, *self._load_mentioned_tasks(description, in_progress)]
            stored = list(filter(_is_active, candidates)) or candidates
            prose_tasks = [*map(self._parse_issue, issues), *self._parse_description(description)]
        return _build_lookup(stored, prose_tasks, touched)

    def load_requested_task(self, requested_path: Path) -> StoredTask:
        # Symlinks in the repository are not resolved: one could make the PR's file seem external.
        file = Path(os.path.normpath(Path.cwd() / requested_path))
        if not file.is_relative_to(self._root):
            file = file.resolve()
        if file.is_relative_to(self._root):
            path = file.relative_to(self._root).as_posix()
            location = self._formats.locate_task(path) or path.removesuffix("/align.json")
            if stored := load_stored_task(self._formats, self._change, location, is_required=True):
                return stored
            if git_ignored_task := self._formats.read_task(DiskDirectory(self._root), location):
                return StoredTask(location, self._mark_self_declared(git_ignored_task))
        elif task := read_task_from_disk(self._formats, file):
            return StoredTask(str(file), replace(task, trust="agreed", source_files=()))
        raise GateError(f"There is no task at {requested_path}. See docs/tasks.md for the formats.")

    def _load_touched_tasks(self, requested: StoredTask | None) -> list[StoredTask]:
        change = self._change
        locations = self._formats.find_modified_tasks(change.by_path)
        loaded = (load_stored_task(self._formats, change, path, locations) for path in locations)
        touched = list(filter(None, loaded))
        is_edited = requested and not change.by_path.keys().isdisjoint(requested.task.source_files)
        if requested and is_edited and requested.location not in locations:
            touched.append(requested)
        destinations = {entry.moved_to for entry in touched}
        return [e for e in touched if e.task.is_agreed or e.location not in destinations]

    def _changes_only_task_files(self, touched: Sequence[StoredTask]) -> bool:
        source_files = {path for entry in touched for path in entry.task.source_files}
        return all(
            self._formats.is_task_file(path)
            or (path in source_files and not self._formats.roles.is_source(path))
            for path in self._change.by_path
        )

    def _load_mentioned_tasks(
        self, description: str, touched: Sequence[StoredTask]
    ) -> Iterator[StoredTask]:
        """Yield the unfinished agreed tasks whose path or name occurs in `description`."""
        base_tip = self._change.base_tip
        text = compile_regex(_UNRELATED_TEXT).sub("", description.lower())
        # Most repositories have `docs`, so search it only if `text` may name a PlanGate task.
        roots = _TASK_ROOTS | {"docs"} if "task-" in text else _TASK_ROOTS
        if not text or roots.isdisjoint(base_tip.root_names):
            return
        # An unquoted word is a task name only if it has a digit: `dark-theme` could be prose.
        names = {
            quoted or labelled or word
            for quoted, labelled, word in compile_regex(_TASK_NAME).findall(text)
            if not word or (re.search(r"\d", word) and not word.isdigit())
        }
        paths = {word.rstrip("./") for word in re.findall(r"[\w./-]+", text)}
        paths.update(self._formats.list_locations(paths))
        touched_locations = {entry.location for entry in touched}
        for location in self._formats.list_locations(base_tip.paths):
            if location in touched_locations or location.partition("/")[0] not in roots:
                continue
            if location.lower() in paths or _get_task_name(location) in names:
                stored = load_stored_task(self._formats, self._change, location)
                if stored and stored.task.progress != "finished":
                    yield stored

    def _parse_issue(self, issue: Issue) -> Task:
        task = self._parse_prose(issue.body, issue.reference, issue.title, "issue")
        task = replace(task or Task(issue.title, issue.reference), is_from_issue=True)
        if issue.is_agreed:
            return replace(trust.remove_commands(task), trust="agreed")
        return self._mark_self_declared(task)

    def _parse_description(self, description: str) -> list[Task]:
        task = self._parse_prose(description, "the description", "", "description")
        return [self._mark_self_declared(task)] if task else []

    def _parse_prose(self, text: str, source: str, title: str, origin: prose.Origin) -> Task | None:
        if not text or not may_contain_task(text):
            return None
        base_tip = self._change.base_tip
        template_paths = filter(compile_regex(_TEMPLATE_PATH).fullmatch, base_tip.paths)
        templates = list(map(base_tip.read_text, template_paths))
        try:
            task = prose.parse_prose_task(text, source, title, templates, origin)
        except GateError as error:
            return Task(title or "(unreadable)", source, parse_errors=(str(error),))
        return task if prose.has_requirements(task) else None

    def _mark_self_declared(self, task: Task) -> Task:
        return trust.mark_self_declared(task, self._formats.roles)


def read_task_from_disk(formats: TaskFormats, path: Path) -> Task | None:
    if path.name in ("align.json", "task.json") and path.with_name("align.json").is_file():
        path = path.parent
    return formats.read_task(DiskDirectory(path.parent), path.name)


def _get_task_name(location: str) -> str:
    name = posixpath.basename(location).partition(" - ")[0]
    return re.sub(r"\.(?:ya?ml|json|toml|md)$", "", name.lower())


def _is_active(stored: StoredTask) -> bool:
    """Return False for a planned, self-declared task: it is a follow-up for a later change."""
    return stored.task.is_agreed or stored.task.progress != "planned"


def _build_lookup(
    stored: Sequence[StoredTask], prose_tasks: Sequence[Task], touched: Sequence[StoredTask]
) -> TaskLookup:
    due_tasks = [*(entry.select_due_items() for entry in stored), *prose_tasks]
    if not due_tasks:
        return TaskLookup()
    complete_tasks = [*(entry.task for entry in stored), *prose_tasks]
    task = trust.combine_tasks(due_tasks, trust.filter_agreed(complete_tasks) or complete_tasks)
    # The pull request may not reword an agreed task, even one that it is not checked against.
    selected_locations = {entry.location for entry in stored}
    for entry in touched:
        if entry.location not in selected_locations:
            task = replace(
                task,
                source_files=task.source_files + entry.task.source_files,
                wording_changes=task.wording_changes + entry.task.wording_changes,
            )
    return TaskLookup(task, (*_describe_ambiguity(due_tasks), *_describe_deferred_items(stored)))


def _validate_touched_tasks(touched: Sequence[StoredTask]) -> str:
    """Raise GateError if a task is invalid, else return the notice for a task-only change."""
    if errors := [entry.head_error for entry in touched if entry.head_error]:
        raise GateError("\n".join(errors))
    sources = format_list([entry.task.source for entry in touched])
    notice = (
        f"This pull request changes only task files ({sources}). "
        "They were validated, and it is not checked against them."
    )
    if wording_changes := [line for entry in touched for line in entry.task.wording_changes]:
        notice += f" It rewords what was agreed: {format_list(wording_changes)}"
    return notice


def _describe_ambiguity(tasks: Sequence[Task]) -> Iterator[str]:
    agreed = [task.source for task in tasks if task.is_agreed]
    self_declared = [task.source for task in tasks if not task.is_agreed]
    if len(sources := agreed or self_declared) > 1:
        yield (
            f"The task is ambiguous: this pull request refers to {format_list(sources)}, and is "
            "checked against all of them. To select one, use `--task` or the action's `task` input."
        )
    if agreed and self_declared:
        yield (
            f"The self-declared task in {format_list(self_declared)} can only add restrictions "
            "and supply what the agreed task omits."
        )


def _describe_deferred_items(stored: Sequence[StoredTask]) -> Iterator[str]:
    for entry in stored:
        task, due = entry.task, entry.select_due_items()
        if due is not task:
            open_count = sum(subtask.is_open for subtask in task.subtasks)
            yield (
                f"{task.source} still has {format_count(open_count, 'open item')}. Due now are the "
                f"{len(due.subtasks):,} that this pull request completes, and "
                f"{len(due.criteria):,} of "
                f"{format_count(len(task.criteria), 'criterion', 'criteria')}."
            )
