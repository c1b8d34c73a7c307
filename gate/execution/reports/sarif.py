"""Parse SARIF 2.1."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from gate.model.runs import Diagnostic
from gate.plugins.parsed_report import InvalidReportError, ParsedReport, parse_line_number
from gate.plugins.path_resolver import PathResolver

_MAX_BASE_URI_DEPTH = 10


def parse_sarif(file: Path, paths: PathResolver) -> ParsedReport:
    report = ParsedReport(diagnostics=[])
    try:
        runs = json.loads(file.read_bytes(), object_hook=_drop_unused_properties)["runs"]
        for run in runs:
            report.merge(_parse_run(run, paths))
    except RecursionError as error:
        raise InvalidReportError("is nested too deeply") from error
    except ValueError as error:
        raise InvalidReportError(f"is cut off or is not valid JSON ({error})") from error
    except (LookupError, TypeError, AttributeError) as error:
        raise InvalidReportError("is JSON, but not SARIF 2.1") from error
    return report if runs else ParsedReport(errors=["holds no run of any tool"])


def _drop_unused_properties(node: dict[str, Any]) -> dict[str, Any]:
    for key in ("fixes", "codeFlows", "relatedLocations"):
        node.pop(key, None)
    return node


def _parse_run(run: dict[str, Any], paths: PathResolver) -> ParsedReport:
    results = filter(_is_active, run.get("results") or ())
    diagnostics = [_parse_result(result, run, paths) for result in results]
    errors = [] if run.get("results") is not None else ["says that the tool gave no results"]
    for invocation in run.get("invocations") or ():
        notifications = [
            _parse_result(notification, run, paths)
            for kind in ("toolConfigurationNotifications", "toolExecutionNotifications")
            for notification in invocation.get(kind) or ()
            if notification.get("level") == "error"
        ]
        # ESLint reports a syntax error as a notification, and marks the run as unsuccessful.
        diagnostics += notifications
        has_location = any(notification.path for notification in notifications)
        if invocation.get("executionSuccessful") is False and not has_location:
            details = f": {notifications[0].message}" if notifications else ""
            errors.append(f"says that the tool failed{details}")
    return ParsedReport(diagnostics=diagnostics, errors=errors)


def _is_active(result: dict[str, Any]) -> bool:
    statuses = {entry.get("status", "accepted") for entry in result.get("suppressions") or ()}
    return (
        statuses != {"accepted"}
        and result.get("kind") not in ("pass", "notApplicable", "informational")
        and result.get("baselineState") != "absent"
    )


def _parse_result(result: dict[str, Any], run: dict[str, Any], paths: PathResolver) -> Diagnostic:
    location = (result.get("locations") or [{}])[0].get("physicalLocation", {})
    rule = result.get("rule") or result.get("descriptor") or {}
    message = result.get("message", {})
    text = message.get("text") or " ".join([message.get("id", ""), *message.get("arguments", ())])
    return paths.create_diagnostic(
        _parse_path(location.get("artifactLocation", {}), run),
        parse_line_number(location.get("region", {}).get("startLine")),
        str(result.get("ruleId") or rule.get("id", "")),
        str(text),
    )


def _parse_path(location: dict[str, Any], run: dict[str, Any]) -> str | None:
    if "uri" not in location and location.get("index", -1) >= 0:
        location = run["artifacts"][location["index"]]["location"]
    uri = location.get("uri", "")
    for _ in range(_MAX_BASE_URI_DEPTH):
        location = run.get("originalUriBaseIds", {}).get(location.get("uriBaseId"))
        if not location or uri.startswith(("file:", "/")):
            break
        uri = location.get("uri", "") + uri
    return unquote(re.sub(r"^file:(?://[^/]*)?", "", uri)) or None
