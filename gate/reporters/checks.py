"""The comment's section about the project's commands."""

from collections import Counter
from collections.abc import Sequence

from gate.model.result import CheckEntry, FailureCounts
from gate.reporters.labels import get_check_status
from gate.scoring.check_entries import format_failure_counts
from gate.support.markup import escape_text

_ICONS = {"pass": "✅", "fail": "❌", "skip": "➖", "old": "ℹ️"}
_RESULT_NAMES = {"pass": "passed", "fail": "failed", "skip": "not run"}
_STAGE_NAMES = {"typecheck": "type errors", "lint": "lint findings", "test": "test failures"}


def format_check(check: CheckEntry) -> str:
    text = escape_text(f"{check['name']}: {check['evidence']}")
    return f"- {_ICONS[get_check_status(check)]} {text}"


def summarize_checks(checks: Sequence[CheckEntry]) -> str:
    """Return HTML, which contains no text from `checks`."""
    result_counts = Counter(check["result"] for check in checks if "failures" not in check)
    parts = [f"{count} {_RESULT_NAMES[result]}" for result, count in result_counts.items()]
    for stage, name in _STAGE_NAMES.items():
        if failures := [c["failures"] for c in checks if "failures" in c and c["name"] == stage]:
            total = FailureCounts(
                old=sum(counts["old"] for counts in failures),
                new=sum(counts["new"] for counts in failures),
                flaky=sum(counts["flaky"] for counts in failures),
            )
            parts.append(f"{name}: {format_failure_counts(total)}")
    return f"Checks: {'; '.join(parts)}"
