"""Separates the entries of a task's scope into path patterns and prose."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from gate.model.change import Change
from gate.model.roles import is_agent_instructions
from gate.model.task import Boundary, Task
from gate.support.code_text import compile_regex
from gate.support.errors import GateError
from gate.support.patterns import PathPatterns

_REMARK_START = r"\s[(\[]|（|\s[–—-]{1,2}\s|[:：]\s"
_FORBIDS_EDITS = r"(?i)touch|chang|modif|edit|frozen|generated|as[ -]is|[改触]|変更"
_LIST_SEPARATOR = r"(?<!\s)\s*(?:[,，、;](?![^{}]{0,200}\})|\s(?:and|or|&)\s)\s*(?:and\s)?"
_PATH_SYNTAX = r"\?.|\*|\{[^{},]*,|/$|\.[A-Za-z][A-Za-z0-9]{0,9}$|^!?\.?/\w"
_OPTION_CALL_OR_ROUTE = r"^--?\w|\(\)$|^[A-Z]+ /"


def resolve_boundary(task: Task | None, change: Change) -> Boundary:
    if task is None:
        return Boundary()
    in_scope, in_scope_prose = _partition_entries(task.in_scope, change)
    out_of_scope, out_of_scope_prose = _partition_entries(
        task.out_of_scope, change, allow_topics=not task.is_agreed
    )
    for subtask in task.subtasks:
        in_scope += filter(_is_valid_pattern, subtask.files)
    inferred_scope = [] if in_scope else _infer_scope(task, change)
    return Boundary(
        in_scope=PathPatterns(in_scope or inferred_scope),
        out_of_scope=PathPatterns(out_of_scope),
        in_scope_prose=in_scope_prose,
        out_of_scope_prose=out_of_scope_prose,
        is_inferred=bool(inferred_scope),
    )


def _partition_entries(
    entries: Iterable[str], change: Change, *, allow_topics: bool = False
) -> tuple[list[str], tuple[str, ...]]:
    """Return the path patterns in `entries`, and the entries that are prose."""
    patterns, prose = [], []
    for entry in entries:
        is_topic = allow_topics and _is_topic(entry, change)
        if not is_topic and (entry_patterns := _parse_entry(entry.strip(), change)):
            patterns += entry_patterns
        else:
            prose.append(entry)
    return patterns, tuple(prose)


def _is_topic(entry: str, change: Change) -> bool:
    """Return whether `entry` excludes only a topic within a file, as `cart.py: caching` does."""
    remark = compile_regex(_REMARK_START).search(entry)
    if not remark or remark[0].strip() in "([（":
        return False
    if compile_regex(_FORBIDS_EDITS).search(entry, remark.end()):
        return False
    path = entry[: remark.start()].strip("` ")
    return change.roles.is_source(path) and "*" not in path


def _parse_entry(entry: str, change: Change) -> list[str]:
    """Return the patterns that `entry` lists before an optional remark, or [] if it is prose."""
    remark = compile_regex(_REMARK_START).search(entry)
    text = entry[: remark.start()].strip() if remark else entry
    for candidate in (entry, text):
        if _is_existing_path_with_separator(_normalize_path(candidate), change):
            return [candidate]
    text = re.sub(r"(?<=[\w`/])[.。]$", "", text)
    items = compile_regex(_LIST_SEPARATOR).split(re.sub(r"`\s+`", "`, `", text))
    patterns = [_parse_pattern(item, change) for item in items if item]
    return list(filter(None, patterns)) if all(patterns) else []


def _parse_pattern(item: str, change: Change) -> str | None:
    code_span = re.fullmatch(r"`([^`]+)`", item)
    text = code_span[1].strip() if code_span else item
    path = _normalize_path(text)
    if code_span:
        is_path = not compile_regex(_OPTION_CALL_OR_ROUTE).search(text)
    elif "`" in text:
        is_path = False
    elif prefix := re.match(r".*\s[^/]*", path):  # text with a space is prose unless it exists
        is_path = _is_existing_path_with_separator(prefix[0], change)
    else:
        is_path = _has_existing_root(path, change) or bool(compile_regex(_PATH_SYNTAX).search(text))
    return text if is_path and _is_valid_pattern(text) else None


def _infer_scope(task: Task, change: Change) -> list[str]:
    """Return the patterns of the mentioned paths, if the task says where most of its code goes."""
    path_groups = [task.mentioned_paths, *(subtask.mentioned_paths for subtask in task.subtasks)]
    if not any(path_groups):
        return []
    file_names = {posixpath.basename(path) for path in (*change.head.paths, *change.by_path)}
    groups = [list(_resolve_mentioned_paths(paths, file_names, change)) for paths in path_groups]
    code_groups = [group for group in groups if any(_is_production(p, change) for p in group)]
    unlocated_count = groups[1:].count([])
    if not code_groups or (groups[0] not in code_groups and unlocated_count > len(code_groups)):
        return []
    return list(dict.fromkeys(pattern for group in groups for pattern in group))


def _resolve_mentioned_paths(
    paths: Iterable[str], file_names: set[str], change: Change
) -> Iterator[str]:
    """Yield a pattern for each of `paths` that resembles one in the repository."""
    for path in filter(_is_valid_pattern, paths):
        if _has_existing_root(path, change):
            yield path
        elif posixpath.basename(path) in file_names:
            yield f"**/{path}" if "/" in path else path


def _is_production(path: str, change: Change) -> bool:
    roles = change.roles
    return roles.is_code(path) and not (roles.is_test(path) or is_agent_instructions(path))


def _normalize_path(text: str) -> str:
    return text.removeprefix("!").replace("\\", "/").removeprefix("./").strip("/")


def _has_existing_root(path: str, change: Change) -> bool:
    """Return whether the first segment of `path` exists in the base or the head."""
    return any(path.split("/")[0] in tree.root_names for tree in (change.base, change.head))


def _is_existing_path_with_separator(path: str, change: Change) -> bool:
    """A name that contains a space or a comma is a path only if the base or head has it."""
    return (
        bool(re.search(r"[\s,]", path))
        and _has_existing_root(path, change)
        and any(path in tree.paths or tree.list_files(path) for tree in (change.base, change.head))
    )


def _is_valid_pattern(pattern: str) -> bool:
    try:
        PathPatterns([pattern])
    except GateError:
        return False
    return True
