"""A directory with `align.json` (the agreement), `task.json` (the plan) and `context.json`."""

import posixpath
from copy import replace
from typing import Any
lazy from difflib import get_close_matches

from gate.model.policy import Command, Stage
from gate.model.task import Subtask, Task
from gate.model.tree import FileReader
from gate.support import documents, schema
from gate.support.errors import GateError
from gate.task import native
from gate.task.entries import is_placeholder

LOCATION_PATTERN = r"\.lazygophers/tasks/[^/]+(?=/)"

_FILE_STEMS = ("align", "task", "context")
_STAGES: tuple[Stage, ...] = ("build", "lint", "test")


def read_task(files: FileReader, location: str) -> Task | None:
    paths = [posixpath.join(location, f"{name}.json") for name in _FILE_STEMS]
    if files.read(paths[0]) is None and b'"subtasks"' not in (files.read(paths[1]) or b""):
        return None
    align, plan, context = (_read_mapping(files, path) for path in paths)
    if not align and not plan.get("subtasks"):
        return None
    document = {
        "code_style_follow": context.get("code_style") or plan.get("code_style"),
        "subtasks": plan.get("subtasks"),
        "scope": str(align.get("task_id") or posixpath.basename(location) or "Untitled"),
    } | {key: value for key, value in align.items() if value}
    document = _remove_unknown_keys(document, schema.load_schema("task"))
    task = native.parse_task_document(document, location)
    return replace(
        task,
        subtasks=_apply_checkpoint(task.subtasks, plan.get("checkpoint")),
        toolchain=_parse_toolchain(context.get("toolchain")),
        source_files=tuple(path for path in paths if files.read(path) is not None),
    )


def _read_mapping(files: FileReader, path: str) -> dict[str, Any]:
    data = files.read(path)
    document = {} if data is None else documents.parse_document(data, path, is_task=True)
    if not isinstance(document, dict):
        raise GateError(f"{path}: expected a mapping.")
    return document


def _remove_unknown_keys(value: Any, value_schema: Any) -> Any:
    """Remove keys that `value_schema` lacks, except likely typos, which validation must report."""
    if not isinstance(value_schema, dict):
        return value
    if "$ref" in value_schema:
        value_schema = schema.load_schema("task")["$defs"][value_schema["$ref"].rpartition("/")[2]]
    if isinstance(value, list):
        return [_remove_unknown_keys(item, value_schema.get("items")) for item in value if item]
    if isinstance(value, dict) and (properties := value_schema.get("properties")):
        missing_keys = properties.keys() - value.keys()
        return {
            key: _remove_unknown_keys(item, properties.get(key))
            for key, item in value.items()
            if item is not None
            and (key in properties or get_close_matches(key, missing_keys, cutoff=0.88))
        }
    return value


def _apply_checkpoint(subtasks: tuple[Subtask, ...], checkpoint: Any) -> tuple[Subtask, ...]:
    """Some versions of the format record progress in `checkpoint` instead of `status`."""
    completed = documents.get_mapping(checkpoint).get("completed_subtasks")
    completed_ids = set(map(str, completed)) if isinstance(completed, list) else ()
    return tuple(
        replace(subtask, status="completed")
        if subtask.status == "pending" and subtask.id in completed_ids
        else subtask
        for subtask in subtasks
    )


def _parse_toolchain(toolchain: Any) -> tuple[Command, ...]:
    scripts = documents.get_mapping(toolchain)
    return tuple(
        Command(stage, script)
        for stage in _STAGES
        if isinstance(script := scripts.get(f"{stage}_command"), str) and not is_placeholder(script)
    )
