"""Text fragments that the terminal report and the comment share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ReadOnly, TypedDict

from gate.model.result import CheckEntry, CheckResult
from gate.scoring.deltas import HARNESS_PARTS

_VERDICT_LABELS = {"pass": "Passed", "borderline": "Needs review", "fail": "Blocked"}


class Location(TypedDict):
    path: ReadOnly[str | None]
    line: ReadOnly[int | None]


HARNESS_SCORE_NOTE = "It compares agents and prompts over time, and does not affect the verdict."


def get_check_status(check: CheckEntry) -> str:
    """Return the check's result, or `old` if it failed and none of its failures is new."""
    return "old" if "failures" in check and not check["failures"]["new"] else check["result"]


def format_headline(result: CheckResult) -> str:
    label, total = _VERDICT_LABELS[result["verdict"]], result["total_score"]
    if result.get("nothing_changed"):
        return "Nothing changed" if result["verdict"] == "pass" else f"{label} · nothing changed"
    return label if total is None else f"{label} · {total:.1f} / 10"


def format_harness_score(result: CheckResult, escape: Callable[[str], str] = str) -> str | None:
    """Format the score and its parts. Return None without a task, or with nothing to show."""
    harness: Mapping[str, Any] = result["harness"]
    if not result["task"]:
        return None
    reason = escape(harness.get("reason", ""))
    if harness["score"] is None:
        return f"not measured. {reason}" if reason else None
    measured = [f"{part} {harness[part]:g}" for part in HARNESS_PARTS if harness[part] is not None]
    score, details = f"{harness['score']:g} / 100", ", ".join(measured)
    if missing := [part for part in HARNESS_PARTS if harness[part] is None]:
        score += f" on {len(measured)} of {len(HARNESS_PARTS)} parts"
        details += f"; not measured: {', '.join(missing)}"
    return f"{score} ({details})" + (f". {reason}" if reason else "")


def format_limited_list[T](
    items: Sequence[T], format_item: Callable[[T], str], max_items: int, separator: str = "\n"
) -> str:
    lines = [format_item(item) for item in items[:max_items]]
    if omitted_count := len(items) - len(lines):
        lines.append(f"\n… and {omitted_count:,} more. `result.json` lists them all.")
    return separator.join(lines)


def format_score_bar(score: float) -> str:
    return "█" * int(score) + "░" * (10 - int(score))


def format_location(entry: Location) -> str:
    return ":".join(str(part) for part in (entry["path"], entry["line"]) if part)
