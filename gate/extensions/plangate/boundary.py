"""Reads the paths that a task may change from its work item and its plan."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gate.extensions.plangate.model import BRIEF, PLAN, WORKING_DIRECTORY, TaskDirectory
from gate.extensions.plangate.plan import parse_file_list
from gate.model.tree import FileReader
from gate.support.documents import decode_leniently
from gate.support.errors import GateError
from gate.support.patterns import PathPatterns
from gate.task import markdown

_MAX_PATHS = 1000

_WORK_ITEM_PATH = rf"{WORKING_DIRECTORY}/PBI-[^/]++/children/[^/]*\.ya?ml$"
_WORK_ITEM_REFERENCE = r"PBI-\d++-\d++"
_ID_FIELD = r"(?m)^ *+id: *+['\"]?([\w-]+)"
_LIST_KEY = r" *+(allowed|forbidden)_files *+:(.*)"
_BLOCK_LIST_ITEM = r" *+- ++(.*)"
_FLOW_LIST_ITEM = r"(?:\{[^{}]*+\}|[^,])++"
_COMMENT = r"(?:^|\s)#.*"
_WILDCARD = (
    r"(?P<recursive>\*\*/\*+|\*\*+)|(?<![^/])(?:(?P<last>\*$)|(?P<first>\*))|(?P<inner>\*(?=.))"
)
_WILDCARD_REPLACEMENTS = {"last": "**", "first": "**/*", "inner": "{*,*/**/*}"}


class Boundary(NamedTuple):
    """A task's path patterns, in the syntax of `PathPatterns` and known to compile."""

    task_path: str
    allowed: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    work_item_path: str | None = None
    """The file that contains `allowed_files` and `forbidden_files`."""
    is_inferred: bool = False
    """`allowed` was extracted from prose, so a change outside it is only a warning."""


def read_boundary(task: TaskDirectory) -> Boundary:
    work_item_path = _find_work_item(task)
    listed = read_work_item_patterns(task.files, work_item_path)
    planned = parse_file_list(markdown.read_markdown(task.files, task.get_path(PLAN)))
    allowed = validate_patterns([*listed["allowed"], *map(_convert_wildcards, planned.globs)])
    is_inferred = planned.has_prose and not listed["allowed"]
    forbidden = validate_patterns(listed["forbidden"])
    return Boundary(task.path, allowed, forbidden, work_item_path, is_inferred)


def validate_patterns(patterns: Iterable[str]) -> tuple[str, ...]:
    """Return `patterns` without duplicates. Raise `GateError` if they are too many or invalid."""
    unique_patterns = dict.fromkeys(patterns)
    if len(unique_patterns) > _MAX_PATHS:
        raise GateError(f"The task lists more than the limit of {_MAX_PATHS:,} paths. Use globs.")
    return PathPatterns(unique_patterns).entries


def read_work_item_patterns(files: FileReader, path: str | None) -> dict[str, list[str]]:
    """Return the `allowed` and `forbidden` patterns of the work item at `path`.

    Parse it line by line, as PlanGate's hook does: real work items are not always valid YAML.
    """
    lists: dict[str, list[str]] = {"allowed": [], "forbidden": []}
    current_list: list[str] = []
    flow_list = ""
    for raw_line in (_read_work_item(files, path) if path else "").split("\n"):
        line = re.sub(_COMMENT, "", raw_line).rstrip()
        if key := re.match(_LIST_KEY, line):
            current_list, line = lists[key[1]], key[2]
            flow_list = line
        elif flow_list:
            flow_list += line
        elif item := re.match(_BLOCK_LIST_ITEM, line):
            current_list.append(item[1])
        elif line:
            current_list = []
        if flow_list and (line.endswith("]") or "[" not in flow_list):
            current_list += re.findall(_FLOW_LIST_ITEM, flow_list.strip(" []"))
            flow_list = ""
    return {
        name: [_anchor_glob(glob) for entry in entries if (glob := entry.strip(" '\""))]
        for name, entries in lists.items()
    }


def _read_work_item(files: FileReader, path: str) -> str:
    """Return the file's text, with a space for each tab or no-break space."""
    return re.sub(r"[\t\xa0]", " ", decode_leniently(files.read(path)))


def _find_work_item(task: TaskDirectory) -> str | None:
    """Return the path of the work item with `task.id`, else of the first that `BRIEF` cites."""
    paths_by_id = {}
    for path in task.files.list_files(WORKING_DIRECTORY):
        if not re.match(_WORK_ITEM_PATH, path):
            continue
        if id_field := re.search(_ID_FIELD, _read_work_item(task.files, path)):
            paths_by_id[id_field[1]] = path
    reference = re.search(_WORK_ITEM_REFERENCE, task.read_text(BRIEF))
    return paths_by_id.get(task.id) or (paths_by_id.get(reference[0]) if reference else None)


def _anchor_glob(glob: str) -> str:
    """Convert a work item's `glob` to a pattern that matches from the repository root."""
    pattern = _convert_wildcards(glob.removeprefix("./").lstrip("/"))
    return pattern if "/" in pattern.rstrip("/") else f"/{pattern}"


def _convert_wildcards(glob: str) -> str:
    """Convert `glob` to the syntax of `PathPatterns`, in which `*` does not match `/`."""
    return re.sub(_WILDCARD, lambda m: _WILDCARD_REPLACEMENTS.get(str(m.lastgroup), m[0]), glob)
