"""Show findings on their lines: first through the job log, then through the check run."""

from collections.abc import Sequence
from typing import Any

from gate.github import runner
from gate.model.result import FindingEntry
from gate.support.formatting import truncate_text

_MAX_PER_CHECK_RUN = 50
_MAX_LOGGED_PER_LEVEL = 10
_CHECK_RUN_LEVELS = {"block": "failure", "review": "warning", "warn": "notice"}
_LOG_LEVELS = {"block": "error", "review": "warning", "warn": "notice"}


def write_log_annotations(findings: Sequence[FindingEntry]) -> None:
    """Write annotations as workflow commands, which need no token."""
    logged = (f for group in _group_by_level(findings) for f in group[:_MAX_LOGGED_PER_LEVEL])
    for finding in logged:
        level, message = _LOG_LEVELS[finding["level"]], _format_message(finding)
        runner.write_annotation(
            level, message, file=finding["path"], line=finding["line"], title=finding["rule"]
        )


def build_check_run_annotations(findings: Sequence[FindingEntry]) -> list[dict[str, Any]]:
    """Annotate only the findings that exceed the job log's limit, so that none appears twice."""
    overflow = (f for group in _group_by_level(findings) for f in group[_MAX_LOGGED_PER_LEVEL:])
    return [
        {
            "path": finding["path"],
            "start_line": finding["line"] or 1,
            "end_line": finding["line"] or 1,
            "annotation_level": _CHECK_RUN_LEVELS[finding["level"]],
            "title": truncate_text(finding["rule"], 255),
            "message": _format_message(finding),
        }
        for finding in overflow
        if finding["path"]
    ][:_MAX_PER_CHECK_RUN]


def _group_by_level(findings: Sequence[FindingEntry]) -> list[list[FindingEntry]]:
    return [[f for f in findings if f["level"] == level] for level in _LOG_LEVELS]


def _format_message(finding: FindingEntry) -> str:
    parts = (finding["message"], truncate_text(finding["evidence"], 1000), finding["remedy"])
    return truncate_text("\n".join(dict.fromkeys(parts)), 4000)
