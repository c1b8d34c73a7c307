"""SARIF 2.1.0, within the limits of GitHub code scanning."""

import json
from typing import Any
from urllib.parse import quote

from gate import __version__
from gate.model.result import CheckResult, FindingEntry
from gate.rules import RULES_BY_ID

MAX_RESULTS = 25_000
"""GitHub's limit for one run. Findings are sorted by severity, so the least severe are dropped."""

_LEVELS = {"block": "error", "review": "warning", "warn": "warning", "note": "note"}
# In a SARIF message, brackets denote a link and braces a placeholder.
_MESSAGE_ESCAPES = str.maketrans({"\\": r"\\", "[": r"\[", "]": r"\]", "{": "{{", "}": "}}"})


def render_sarif(result: CheckResult) -> str:
    findings = result["findings"][:MAX_RESULTS]
    finding_by_rule = {finding["rule"]: finding for finding in findings}
    driver = {
        "name": "Scoregate",
        "semanticVersion": __version__,
        "rules": [_build_rule(finding) for finding in finding_by_rule.values()],
    }
    run = {
        "tool": {"driver": driver},
        "results": [_build_result(finding) for finding in findings],
        "properties": {"verdict": result["verdict"], "totalScore": result["total_score"]},
    }
    schema_url = "https://json.schemastore.org/sarif-2.1.0.json"
    log = {"$schema": schema_url, "version": "2.1.0", "runs": [run]}
    return json.dumps(log, ensure_ascii=False) + "\n"


def _build_rule(finding: FindingEntry) -> dict[str, Any]:
    """A custom rule is not in `RULES_BY_ID`, so its description comes from `finding`."""
    rule = RULES_BY_ID.get(finding["rule"])
    summary = rule.summary if rule else finding["message"]
    return {
        "id": finding["rule"],
        "shortDescription": {"text": summary},
        "fullDescription": {"text": f"{summary} {rule.details if rule else ''}".strip()},
        "help": {"text": rule.remedy if rule else finding["remedy"]},
        "properties": {"tags": [finding["dimension"]]},
    }


def _build_result(finding: FindingEntry) -> dict[str, Any]:
    lines = dict.fromkeys((finding["message"], finding["evidence"], finding["remedy"]))
    # GitHub requires a location with columns. A finding about the whole change points to the root.
    line = finding["line"] or 1
    location = {
        "artifactLocation": {"uri": quote(finding["path"] or "."), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 1},
    }
    return {
        "ruleId": finding["rule"],
        "level": _LEVELS[finding["level"]],
        "message": {"text": "\n".join(lines).translate(_MESSAGE_ESCAPES)},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {
            "scoregate/v1": finding["fingerprint"],
            # Code scanning identifies an alert by this key only.
            "primaryLocationLineHash": f"{finding['fingerprint']}:1",
        },
    }
