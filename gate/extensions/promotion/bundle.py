"""Loads a bundle: its manifest and the files that it references, with their schema errors."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from functools import cached_property
from typing import Any

from gate.extensions.promotion import javascript
from gate.extensions.promotion.fields import AlreadyReportedError, Field, quote_json
from gate.extensions.promotion.files import BundleFiles, FileInfo, Storage, UnreadableError
from gate.support import schema
from gate.support.documents import get_mapping

MANIFEST = "manifest.json"
V1, V2 = "spec-write-skill.promotion-evidence/v1", "spec-write-skill.promotion-evidence/v2"

_MAX_ITEMS = 10_000
"""Validation time grows with the number of list items, and a few megabytes can hold millions."""


class Arm(StrEnum):
    """A configuration that the experiment runs its cases with."""

    NATIVE = "native"
    ABLATION = "candidate-ablation"
    CANDIDATE = "candidate-full"
    OLD = "old-full"


COMPARISONS = {
    "matched_ablation": ("comparison_case_ids", (Arm.NATIVE, Arm.ABLATION)),
    "old_regression": ("regression_case_ids", (Arm.CANDIDATE, Arm.OLD)),
}
"""For each comparative verdict: its key in the manifest's `coverage`, and the arms it compares."""


class Bundle:
    """Raises `UnreadableError` if the manifest is unreadable. Collects other errors in `errors`."""

    def __init__(self, storage: Storage) -> None:
        self.errors: set[str] = set()
        self.duplicate_keys: set[tuple[str, str]] = set()
        """The file path and key wherever an object repeats a key with different values."""
        self._files = BundleFiles(storage)
        self._files_by_reference: dict[str, FileInfo] = {}
        self._documents: dict[tuple[str, str], Field] = {}
        self.manifest = self._parse_document(self._files.get_info(MANIFEST), "manifest")
        if not isinstance(self.manifest.raw, dict):
            raise UnreadableError("must hold a JSON object.")
        self.behavior_runs = self.manifest["cases"]
        self.route_runs = self.manifest["route_runs"]
        self.runs = self.behavior_runs.list_items() + self.route_runs.list_items()
        for reference in self.iter_references():
            if reference["path"].is_valid and reference["sha256"].is_valid:
                self.errors.update(self.check_reference(reference))
        for name in COMPARISONS:  # load now, so that an aborted check cannot hide their errors
            with suppress(AlreadyReportedError):
                self.load_comparison(name)

    @property
    def is_v1(self) -> bool:
        return bool(self.manifest["schema_version"].value == V1)

    def iter_references(self) -> Iterator[Field]:
        """Yield each `{path, sha256}` field that the format defines."""
        manifest = self.manifest
        yield from manifest["inputs"].list_items()
        for arm in manifest["arms"].list_items():
            yield from arm["assembly"].list_items()
        for run in self.runs:
            yield from (run[key] for key in ("prompt", "output", "machine_check"))
        yield from (run["reviewer"] for run in self.behavior_runs.list_items())
        yield manifest["countermetrics"]["default_context"]
        yield manifest["gate0_resolution"]["evidence"]
        yield from (manifest["comparative_verdicts"][name] for name in COMPARISONS)

    def check_reference(self, reference: Field) -> Iterator[str]:
        """Verify the hash of the referenced file. If it matches, `get_file` returns that file."""
        path, sha256 = reference["path"], reference["sha256"]
        try:
            file = self._files.get_info(path.value)
        except UnreadableError as error:
            yield path.format_issue(f"{path.quoted} {error}")
            return
        if file.sha256 == sha256.value:
            self._files_by_reference[reference.name] = file
        else:
            explanation = self._files.explain_mismatch(file, sha256.value)
            yield sha256.format_issue(f"{path.quoted} {explanation}")

    def get_file(self, reference: Field) -> FileInfo:
        if reference.name not in self._files_by_reference:
            raise AlreadyReportedError
        return self._files_by_reference[reference.name]

    def load_document(self, reference: Field, definition: str) -> Field:
        """Return the referenced JSON file, validated against `definition` in the schema."""
        file = self.get_file(reference)
        if (file.path, definition) not in self._documents:
            try:
                document = self._parse_document(file, definition)
            except UnreadableError as error:
                self.errors.add(reference.format_issue(f"{quote_json(file.path)} {error}"))
                document = Field(file.path, None)
            self._documents[file.path, definition] = document
        return self._documents[file.path, definition]

    def load_comparison(self, name: str) -> Field:
        return self.load_document(self.manifest["comparative_verdicts"][name], "comparison")

    def get_input(self, role: str) -> Field:
        return _get_single_item(self.manifest["inputs"], "role", role)

    def get_assembly_item(self, arm: Arm, role: str) -> Field:
        assembly = _get_single_item(self.manifest["arms"], "id", arm)["assembly"]
        return _get_single_item(assembly, "role", role)

    @cached_property
    def case_set(self) -> Field:
        return self.load_document(self.get_input("case_set"), "case_set")

    def get_case_ids(self, kind: str) -> set[str]:
        """`kind` is a list in the case set: `cases` or `route_queries`."""
        return {item["id"].value for item in self.case_set[kind]}

    def get_covered_ids(self, list_name: str) -> set[str]:
        return {item.value for item in self.manifest["coverage"][list_name] if item.is_valid}

    def get_arm_runs(self, arm: Arm) -> list[Field]:
        return [run for run in self.behavior_runs if run["arm"].value == arm]

    @cached_property
    def runs_by_case_and_arm(self) -> dict[tuple[str, str], list[Field]]:
        groups = defaultdict(list)
        for run in self.behavior_runs:
            groups[run["id"].value, run["arm"].value].append(run)
        return dict(groups)

    def _parse_document(self, file: FileInfo, definition: str) -> Field:
        try:
            parsed = javascript.parse_json(self._files.read(file).decode(errors="replace"))
            violations = validate_definition(parsed.value, definition)
        except ValueError as error:
            raise UnreadableError(f"is not valid JSON: {error}.") from error
        except RecursionError as error:
            raise UnreadableError("is nested too deeply.") from error
        self.errors.update(f"{file.path}: {violation}" for violation in violations)
        self.duplicate_keys.update((file.path, key) for key in parsed.duplicate_keys)
        return Field(file.path, parsed.value, {violation.field for violation in violations})


def validate_definition(value: Any, definition: str) -> list[schema.Violation]:
    """Validate `value` against one entry of `$defs` in the bundle schema."""
    if definition in ("manifest", "case_set") and _count_items(get_mapping(value)) > _MAX_ITEMS:
        raise UnreadableError(f"lists more than the limit of {_MAX_ITEMS:,} runs, files and ids.")
    definitions = schema.load_schema("promotion-evidence")["$defs"]
    return schema.find_violations(value, {"$defs": definitions, "$ref": f"#/$defs/{definition}"})


def _count_items(document: dict[str, Any]) -> int:
    arms = document.get("arms")
    lists = [
        *map(document.get, ("inputs", "arms", "cases", "route_runs", "route_queries")),
        *(get_mapping(arm).get("assembly") for arm in (arms if isinstance(arms, list) else ())),
        *get_mapping(document, "coverage").values(),
    ]
    return sum(len(items) for items in lists if isinstance(items, list))


def _get_single_item(items: Field, key: str, value: str) -> Field:
    matches = [item for item in items if item[key].raw == value]
    if len(matches) != 1:
        raise AlreadyReportedError
    return matches[0]
