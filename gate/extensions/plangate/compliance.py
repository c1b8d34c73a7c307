"""Validates a task's JSON files against the schemas in its repository's `schemas/`."""

from typing import Any, NamedTuple

from gate.extensions.plangate.approval import is_model_approval
from gate.extensions.plangate.model import AspectResult, Blocker, TaskDirectory
from gate.model.tree import FileReader
from gate.support import documents, schema
from gate.support.errors import GateError
from gate.support.formatting import format_count, format_list

_MIN_PERCENT = 95

_SCHEMAS_NAMED_AFTER_FILE = (
    "acceptance-result", "c4-approval", "context-manifest", "eval-comparison", "handoff",
    "handoff-summary", "keep-rate-result", "mode-classification", "model-profile", "pbi-input",
    "plan", "plan-quality-check", "review-external", "review-result", "review-self", "run-event",
    "status", "test-cases", "todo",
)  # fmt: skip
_SCHEMAS_BY_FILE_NAME = {
    "c3.json": "c3-approval",
    "2026-05-04-baseline.json": "eval-baseline",
    **{f"{name}.json": name for name in _SCHEMAS_NAMED_AFTER_FILE},
}


class Compliance(NamedTuple):
    valid_count: int
    errors_by_path: dict[str, list[str]]
    """The errors of each invalid file."""
    paths_without_schema: list[str]

    @property
    def validated_count(self) -> int:
        return self.valid_count + len(self.errors_by_path)

    @property
    def valid_percent(self) -> float:
        total = self.validated_count
        return round(100 * self.valid_count / total, 2) if total else 100.0


def validate_json_files(task: TaskDirectory, schema_files: FileReader) -> Compliance:
    results = {
        path: _validate_file(task.files, path, schema_name, schema_files)
        for path in task.list_files()
        if (schema_name := _SCHEMAS_BY_FILE_NAME.get(path.rpartition("/")[2]))
    }
    return Compliance(
        valid_count=sum(errors == [] for errors in results.values()),
        errors_by_path={path: errors for path, errors in results.items() if errors},
        paths_without_schema=[path for path, errors in results.items() if errors is None],
    )


def check_compliance(compliance: Compliance) -> AspectResult:
    valid_count, errors_by_path, paths_without_schema = compliance
    evidence = f"{valid_count} of {format_count(compliance.validated_count, 'JSON file')} valid."
    if paths_without_schema:
        evidence += f" `schemas/` has no schema for {format_list(paths_without_schema)}."
    if not errors_by_path:
        return AspectResult("PASS" if valid_count else "n/a", evidence)
    summary = format_list([f"{path}: {errors[0]}" for path, errors in errors_by_path.items()], 3)
    percent = compliance.valid_percent
    if percent >= _MIN_PERCENT:
        return AspectResult("WARN", f"{evidence} {summary}")
    reason = f"schema compliance {percent}% < {_MIN_PERCENT}%"
    message = f"Its JSON files are {percent}% valid, and PlanGate asks for {_MIN_PERCENT}%."
    return Blocker(reason, message, next(iter(errors_by_path)), f"Correct {summary}").to_result()


def _validate_file(
    files: FileReader, path: str, schema_name: str, schema_files: FileReader
) -> list[str] | None:
    """Return the errors in the file at `path`, or None if its schema does not exist."""
    document: Any = None
    parse_errors = []
    try:
        document = documents.parse_document(files.read(path) or b"", path)
    except documents.DocumentSyntaxError as error:
        parse_errors.append(error.reason)
    except GateError as error:
        parse_errors.append(str(error))
    if schema_name == "c3-approval" and is_model_approval(document):
        schema_name = "c3-prime"
    schema_path = f"schemas/{schema_name}.schema.json"
    if (schema_data := schema_files.read(schema_path)) is None:
        return None
    definition = documents.parse_document(schema_data, schema_path)
    try:
        return parse_errors or list(map(str, schema.find_violations(document, definition)))
    except Exception as error:  # an invalid schema can make jsonschema raise any exception
        raise GateError(f"{schema_path} cannot be applied to {path}: {error}") from error
