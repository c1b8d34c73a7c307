"""ai-spec: a Markdown spec, a `.dsl.json` of declarations and a `-tasks.json`."""

from collections.abc import Iterator
from typing import Any

from gate.model.task import Criterion, Declaration, Subtask, Task
from gate.model.tree import FileReader
from gate.support import documents, schema
from gate.support.code_text import compile_regex
from gate.task import markdown
from gate.task.entries import validate_scope_patterns
from gate.task.markdown import Block
from gate.task.prisma import parse_prisma_models

LOCATION_PATTERN = r"specs/feature-[^/]*-v\d+(?=(?:\.md|\.dsl\.json|-tasks\.json)?$)"

_SPEC_SUFFIX, _DSL_SUFFIX, _TASKS_SUFFIX = ".md", ".dsl.json", "-tasks.json"
_ANY_SUFFIX = r"(?:\.md|\.dsl\.json|-tasks\.json)$"
_STANDARD_STEM = r"(?:^|/)feature-[^/]*-v\d+$"
_CRITERIA_TITLE = r"^4\.1\b|核心功能|core (?:features|requirements)"
_HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")

_STRING_SCHEMA = {"type": "string"}
_NONBLANK_STRING_SCHEMA = {"type": "string", "pattern": r"\S"}
_STRING_LIST_SCHEMA = {"type": ["array", "null"], "items": _STRING_SCHEMA}


def _build_list_schema(*required: str, **optional: Any) -> dict[str, Any]:
    properties = dict.fromkeys(required, _NONBLANK_STRING_SCHEMA) | optional
    record = {"type": "object", "required": list(required), "properties": properties}
    return {"type": ["array", "null"], "items": record}


_SCHEMAS_BY_SUFFIX: dict[str, dict[str, Any]] = {
    _DSL_SUFFIX: {
        "type": "object",
        "properties": {
            "feature": {"type": "object", "properties": {"title": _STRING_SCHEMA}},
            "models": _build_list_schema("name", fields=_build_list_schema("name")),
            "endpoints": _build_list_schema("method", "path"),
            "behaviors": _build_list_schema("description", id=_STRING_SCHEMA),
            "components": _build_list_schema("name"),
        },
    },
    _TASKS_SUFFIX: _build_list_schema(
        "id",
        title=_STRING_SCHEMA,
        status=_STRING_SCHEMA,
        filesToTouch=_STRING_LIST_SCHEMA,
        acceptanceCriteria=_STRING_LIST_SCHEMA,
    ),
}


def read_task(files: FileReader, location: str) -> Task | None:
    """`location` is any of the three files, or their common prefix."""
    stem = compile_regex(_ANY_SUFFIX).sub("", location)
    if not compile_regex(_STANDARD_STEM).search(stem) and files.read(stem + _DSL_SUFFIX) is None:
        return None
    paths = (stem + suffix for suffix in (_SPEC_SUFFIX, _DSL_SUFFIX, _TASKS_SUFFIX))
    source_files = [path for path in paths if files.read(path) is not None]
    if not source_files:
        return None
    spec = markdown.read_markdown(files, stem + _SPEC_SUFFIX)
    dsl = _read_document(files, stem, _DSL_SUFFIX) or {}
    tasks = _read_document(files, stem, _TASKS_SUFFIX) or []
    subtasks = [_parse_subtask(entry) for entry in tasks]
    declarations = [
        *(_parse_dsl_declarations(dsl) if dsl else _parse_spec_declarations(spec)),
        *(Declaration("file", path) for subtask in subtasks for path in subtask.files),
    ]
    title = dsl.get("feature", {}).get("title") or markdown.find_first_heading(spec)
    task = Task(
        goal=title.removeprefix("Feature Spec:").strip() or stem.rpartition("/")[2],
        source=source_files[0],
        criteria=tuple(dict.fromkeys(_parse_criteria(spec, dsl, tasks))),
        subtasks=tuple(subtasks),
        declarations=tuple(dict.fromkeys(declarations)),
        source_files=tuple(source_files),
    )
    return validate_scope_patterns(task)


def _read_document(files: FileReader, stem: str, suffix: str) -> Any:
    path = stem + suffix
    data = files.read(path)
    if data is None:
        return None
    document = documents.parse_document(data, path, is_task=True)
    schema.require_schema(document, _SCHEMAS_BY_SUFFIX[suffix], path)
    return document


def _parse_subtask(entry: dict[str, Any]) -> Subtask:
    files = tuple(filter(None, map(str.strip, entry.get("filesToTouch") or ())))
    return Subtask(entry["id"], entry.get("title", ""), entry.get("status", "pending"), files)


def _parse_criteria(
    spec: list[Block], dsl: dict[str, Any], tasks: list[Any]
) -> Iterator[Criterion]:
    for block in markdown.find_section_blocks(spec, _CRITERIA_TITLE):
        if block.kind == "item" and block.level == 1:
            yield Criterion(markdown.to_plain_text(block.text))
    for behavior in dsl.get("behaviors") or ():
        yield Criterion(behavior["description"], id=behavior.get("id"))
    for entry in tasks:
        yield from map(Criterion, filter(str.strip, entry.get("acceptanceCriteria") or ()))


def _parse_dsl_declarations(dsl: dict[str, Any]) -> Iterator[Declaration]:
    for model in dsl.get("models") or ():
        field_names = tuple(field["name"] for field in model.get("fields") or ())
        yield Declaration("model", model["name"], field_names)
    for endpoint in dsl.get("endpoints") or ():
        yield Declaration("endpoint", f"{endpoint['method'].upper()} {endpoint['path']}")
    for component in dsl.get("components") or ():
        yield Declaration("component", component["name"])


def _parse_spec_declarations(spec: list[Block]) -> Iterator[Declaration]:
    """Parse the spec's Prisma code blocks and its table of endpoints."""
    for block in spec:
        if block.kind == "code" and block.label == "prisma":
            for name, _, fields in parse_prisma_models(block.text):
                yield Declaration("model", name, tuple(fields))
        match [markdown.to_plain_text(cell).strip("`") for cell in block.cells]:
            case [method, path, *_] if method in _HTTP_METHODS and path.startswith("/"):
                yield Declaration("endpoint", f"{method} {path}")
