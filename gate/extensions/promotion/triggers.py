"""Validates and exports trigger cases: the prompts that should and should not invoke a skill."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from gate.extensions.promotion.fields import Field, check_unique, quote_json
from gate.extensions.promotion.javascript import parse_json
from gate.support import schema
from gate.support.documents import read_text
from gate.support.errors import GateError

_SCHEMA = "trigger-cases"


def load_cases(file: Path) -> Field:
    name = str(file)
    try:
        value, duplicate_keys = parse_json(read_text(file))
        schema.validate(value, _SCHEMA, name)
    except ValueError as error:
        raise GateError(f"{name} is not valid JSON: {error}.") from error
    except RecursionError as error:
        raise GateError(f"{name} is nested too deeply.") from error
    document = Field(name, value)
    errors = [f"{name}: duplicate key {quote_json(key)}. Keep one." for key in duplicate_keys]
    for kind in ("cases", "route_queries"):
        errors += check_unique(item["id"] for item in document[kind])
    if errors:
        raise GateError("\n".join(errors))
    return document


def check_conventions(document: Field) -> Iterator[str]:
    """Yield a warning for each violation of the schema's `conventions`, which are optional."""
    conventions = schema.load_schema(_SCHEMA)["$defs"]["conventions"]
    for violation in schema.find_violations(document.raw, conventions):
        yield document.format_issue(str(violation))


def check_stale_references(document: Field) -> Iterator[str]:
    """Warn about `source_refs` that do not exist, and results that `SKILL.md` does not mention.

    This applies only in a git checkout, with `SKILL.md` in the file's directory or its parent.
    """
    parents = Path(document.file_path).resolve().parents
    root = next((parent for parent in parents if (parent / ".git").exists()), None)
    skill_file = next(filter(Path.is_file, (parent / "SKILL.md" for parent in parents[:2])), None)
    if not (root and skill_file):
        return
    skill_text = read_text(skill_file)
    for path in document["source_refs"]:
        if "*" not in path.value and not os.path.lexists(root / path.value):
            yield path.format_issue(f"{path.quoted} is not in the repository.")
    for result in (case["expected_layer_result"] for case in document["cases"]):
        if result.value not in skill_text:
            yield result.format_issue(f"{result.quoted} does not occur in SKILL.md.")


def _export_skill_creator(document: dict[str, Any]) -> dict[str, Any]:
    skill = document["skill"]
    evals = [_convert_case(number, case, skill) for number, case in enumerate(document["cases"], 1)]
    return {"skill_name": skill, "evals": evals}


def _convert_case(number: int, case: dict[str, Any], skill: str) -> dict[str, Any]:
    operation = case["expected_base_operation"] or "null"
    effect, modifier = case["expected_effect"], case["expected_modifier"]
    signals = case["forbidden_signals"]
    action = "Route to" if case["expected_trigger"] else "Do not route to"
    return {
        "id": number,
        "prompt": case["prompt"],
        "expected_output": (
            f"{action} {skill}; base_operation={operation}; effect={effect}; modifier={modifier}; "
            f"result={case['expected_layer_result']}; avoid={', '.join(signals)}"
        ),
        "files": [],
        "assertions": [
            f"Expected trigger is {json.dumps(case['expected_trigger'])}",
            f"Expected base operation is {operation}",
            f"Expected effect is {effect}",
            f"Expected modifier is {modifier}",
            *(f"Output does not {signal}" for signal in signals),
        ],
    }


def _export_yao(document: dict[str, Any]) -> dict[str, Any]:
    groups: dict[str, Any] = {"should_trigger": [], "should_not_trigger": [], "near_neighbor": []}
    for query in document["route_queries"]:
        if query["expected_trigger"]:
            group = "should_trigger"
        elif query["route_type"] == "near-neighbor":
            group = "near_neighbor"
        else:
            group = "should_not_trigger"
        groups[group].append({"text": query["query"], "family": query["reason_code"]})
    return groups


EXPORTERS: dict[str, Callable[[dict[str, Any]], dict[str, Any]]] = {
    "native": dict,
    "skill-creator": _export_skill_creator,
    "yao": _export_yao,
}
