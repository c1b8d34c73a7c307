"""The gate's own task file, in YAML, JSON or TOML. It is a superset of `align.json`."""

from collections.abc import Iterator
from copy import replace
from typing import Any

from gate.model.policy import Stage
from gate.model.task import Criterion, Declaration, DeclarationKind, Subtask, Task, Verification
from gate.model.tree import FileReader
from gate.support import documents, schema
from gate.support.config_files import as_list
from gate.support.documents import get_mapping
from gate.support.errors import GateError
from gate.task.entries import deduplicate_subtask_ids, parse_criterion, validate_scope_patterns

LOCATION_PATTERN = r"\.gate/tasks/.+\.(?i:ya?ml|json|toml)$"

_DECLARATION_KINDS_BY_KEY: dict[str, DeclarationKind] = {
    "models": "model",
    "endpoints": "endpoint",
    "components": "component",
    "files": "file",
}
_STAGES_BY_FEEDBACK_KEY: dict[str, Stage] = {"tests": "test", "lint": "lint"}


def read_task(files: FileReader, location: str) -> Task | None:
    data = files.read(location)
    if data is None or location.lower().endswith(".md"):
        return None
    document = documents.parse_document(data, location, is_task=True)
    return replace(parse_task_document(document, location), source_files=(location,))


def parse_task_document(document: Any, source: str) -> Task:
    schema.validate(document, "task", source)
    boundaries = [get_mapping(document, key) for key in ("boundary", "boundaries")]
    for mapping in (document, *boundaries):
        for key in mapping.keys() & {"in_scope", "out_of_scope", "acceptance_criteria"}:
            if isinstance(mapping[key], str) and mapping[key].startswith("-"):
                raise GateError(f"{source}: {key} is not a list. Put a plain space after each `-`.")
    out_of_scope = _collect_entries(boundaries, "out_of_scope")
    never_do = as_list(get_mapping(document, "behavior_spec").get("never_do"))
    subtasks = [
        {"description": entry} if isinstance(entry, str) else entry
        for entry in as_list(document.get("subtasks"))
    ]
    criteria = _collect_entries([document, *subtasks], "acceptance_criteria")
    task = Task(
        goal=(document.get("task_goal") or document.get("goal") or document["scope"]).strip(),
        source=source,
        type=document.get("task_type"),
        in_scope=_collect_entries(boundaries, "in_scope"),
        out_of_scope=(*out_of_scope, *(entry for entry in never_do if entry not in out_of_scope)),
        criteria=tuple(dict.fromkeys(_parse_criterion_entry(entry, source) for entry in criteria)),
        subtasks=deduplicate_subtask_ids(
            _parse_subtask(entry, number) for number, entry in enumerate(subtasks, 1)
        ),
        declarations=tuple(_parse_declarations(document)),
        code_style={
            "indentation" if key == "indent" else str(key): value
            for key, value in get_mapping(document, "code_style_follow").items()
            if isinstance(value, str)
        },
    )
    return validate_scope_patterns(task)


def serialize_task(task: Task) -> dict[str, Any]:
    """Return the document of a task file for `task`, without its untrusted commands."""
    declarations = {
        key: [
            {"name": name, "fields": list(fields)} if fields else name
            for kind, name, fields in task.declarations
            if kind == expected_kind
        ]
        for key, expected_kind in _DECLARATION_KINDS_BY_KEY.items()
    }
    return _omit_empty(
        task_goal=task.goal,
        task_type=task.type,
        boundary=_omit_empty(in_scope=list(task.in_scope), out_of_scope=list(task.out_of_scope)),
        acceptance_criteria=[
            _omit_empty(
                id=c.id, description=c.description, verify=c.verify and c.verify.to_document()
            )
            for c in task.criteria
        ],
        subtasks=[
            _omit_empty(id=s.id, description=s.description, status=s.status, files=list(s.files))
            for s in task.subtasks
            if not s.is_optional
        ],
        **declarations,
        code_style_follow=dict(task.code_style),
    )


def _omit_empty(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def _collect_entries(mappings: list[dict[str, Any]], key: str) -> tuple[Any, ...]:
    return tuple(entry for mapping in mappings for entry in as_list(mapping.get(key)))


def _parse_criterion_entry(entry: str | dict[str, Any], source: str) -> Criterion:
    if isinstance(entry, str):
        return parse_criterion(entry)
    criterion = parse_criterion(entry.get("description") or entry["name"])
    checks = entry.get("verify") or {}
    if "in" in checks and not checks.keys() & {"contains", "lacks"}:
        raise GateError(f"{source}: `in` needs `contains` or `lacks` beside it.")
    checks = {"search_pattern" if key == "in" else key: value for key, value in checks.items()}
    return replace(
        criterion,
        id=str(entry.get("id", entry.get("name", ""))).strip() or criterion.id,
        verify=Verification(**checks) if checks else None,
    )


def _parse_subtask(entry: dict[str, Any], default_id: int) -> Subtask:
    feedback = entry.get("feedback") or get_mapping(entry, "result", "feedback")
    return Subtask(
        id=str(entry.get("id", default_id)),
        description=entry.get("description") or entry.get("goal", ""),
        status=entry.get("status", "pending"),
        files=tuple(as_list(entry.get("files"))),
        claimed_stages=tuple(
            stage
            for key, stage in _STAGES_BY_FEEDBACK_KEY.items()
            if get_mapping(feedback, key).get("passed") is True
        ),
    )


def _parse_declarations(document: dict[str, Any]) -> Iterator[Declaration]:
    for key, kind in _DECLARATION_KINDS_BY_KEY.items():
        for entry in as_list(document.get(key)):
            details = get_mapping(entry)
            name = details.get("name") or entry
            yield Declaration(kind, name.strip(), tuple(as_list(details.get("fields"))))
