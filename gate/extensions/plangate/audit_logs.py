"""The `stop_behavior` aspect: checks the hook log, the skip log and the fix-loop counter."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.extensions.plangate.boundary import read_boundary
from gate.extensions.plangate.model import (
    AUDIT_DIRECTORY,
    TASK_ID_PATTERN,
    AspectResult,
    TaskDirectory,
)
from gate.support.errors import GateError
from gate.support.formatting import format_count, format_list
from gate.support.patterns import PathPatterns

HOOK_LOG = f"{AUDIT_DIRECTORY}/hook-events.log"
SKIP_LOG = f"{AUDIT_DIRECTORY}/skip-decision-log.jsonl"

_MAX_FIX_LOOPS = 5
_COUNTER_FILE = ".fix-loop-count"
_BLOCKING_LEVELS = ("VIOLATION", "SKIP_BLOCKED", "MAINTENANCE_BLOCK", "HARDENING_OVERRIDE")


class HookEvent(NamedTuple):
    date: str
    level: str
    hook: str
    task_id: str | None
    message: str


class SkipDecision(NamedTuple):
    path: str
    is_acknowledged: bool


class AuditLogs(NamedTuple):
    """The logs that all tasks share."""

    events: Sequence[HookEvent]
    skips: Sequence[SkipDecision]


def parse_audit_logs(hook_log: str, skip_log: str) -> AuditLogs:
    return AuditLogs(list(_parse_events(hook_log)), list(_parse_skips(skip_log)))


def check_stop_behavior(
    task: TaskDirectory, logs: AuditLogs, changed_paths: Sequence[str]
) -> AspectResult:
    events = _select_events(task.id, logs.events)
    skips = _select_skips(task, logs.skips, changed_paths) if logs.skips else []
    loop_count = _count_fix_loops(task, events)
    if loop_count is None and not events and not skips:
        return AspectResult("n/a", "No hook event, skip or fix-loop count belongs to this task.")
    blocking, overridden, bypassed = _classify_hooks(events)
    unacknowledged = {skip.path for skip in skips if not skip.is_acknowledged}
    failures = _describe_group("Bypassed after it said stop", overridden)
    if loop_count and loop_count > _MAX_FIX_LOOPS:
        failures.append(f"{loop_count} fix loops, and the limit is {_MAX_FIX_LOOPS}.")
    warnings = [
        *_describe_group("Bypassed", bypassed),
        *_describe_group("Said stop and never passed afterwards", blocking),
        *_describe_group("Skips that nobody acknowledged", unacknowledged),
    ]
    if failures or warnings:
        return AspectResult("FAIL" if failures else "WARN", " ".join(failures + warnings))
    counts = f"{format_count(len(events), 'hook event')}, {format_count(len(skips), 'skip')}"
    loops = format_count(loop_count or 0, "fix loop")
    return AspectResult("PASS", f"{counts} and {loops}; none amiss.")


def _describe_group(label: str, names: set[str]) -> list[str]:
    return [f"{label}: {format_list(sorted(names))}."] if names else []


def _classify_hooks(events: Sequence[HookEvent]) -> tuple[set[str], set[str], set[str]]:
    """Return the hooks that still block, those bypassed while blocking, and other bypassed ones."""
    blocking, overridden, bypassed = set[str](), set[str](), set[str]()
    for event in events:
        if event.level in _BLOCKING_LEVELS:
            blocking.add(event.hook)
        elif event.level == "PASS":
            blocking.discard(event.hook)
        elif event.level == "BYPASS":
            (overridden if event.hook in blocking else bypassed).add(event.hook)
    return blocking - overridden, overridden, bypassed - overridden


def _select_events(task_id: str, events: Sequence[HookEvent]) -> list[HookEvent]:
    """Return the events of `task_id`.

    A bypass rarely has a task id, so it belongs to the last task that was logged on the same date.
    """
    selected, last_with_task = [], None
    for event in events:
        if event.task_id:
            last_with_task = event
        if last_with_task and last_with_task.task_id == task_id:
            is_same_day_bypass = event.level == "BYPASS" and event.date == last_with_task.date
            if event.task_id or is_same_day_bypass:
                selected.append(event)
    return selected


def _select_skips(
    task: TaskDirectory, skips: Sequence[SkipDecision], changed_paths: Sequence[str]
) -> list[SkipDecision]:
    """A skip has no task id, so attribute it by its path."""
    allowed = PathPatterns([f"{task.path}/", *read_boundary(task).allowed])
    changed = set(changed_paths)
    return [skip for skip in skips if skip.path in changed or skip.path in allowed]


def _count_fix_loops(task: TaskDirectory, events: Sequence[HookEvent]) -> int | None:
    """Return the highest recorded count, so that resetting the counter file has no effect."""
    stored_count = task.read_text(_COUNTER_FILE).strip()
    if stored_count and not re.fullmatch(r"[0-9]{1,9}", stored_count):
        raise GateError(f"{task.get_path(_COUNTER_FILE)} must contain one non-negative integer.")
    increments = " ".join(event.message for event in events if event.level == "INCREMENT")
    counts = [stored_count, *re.findall(r"count=([0-9]{1,9})", increments)]
    return max((int(count) for count in counts if count), default=None)


def _parse_events(log: str) -> Iterator[HookEvent]:
    for line in log.split("\n"):
        if len(fields := line.split("\t", 4)) == 5:
            timestamp, level, hook, subject, message = fields
            task_id = re.search(TASK_ID_PATTERN, subject)  # one hook logs a path as its subject
            yield HookEvent(timestamp[:10], level, hook, task_id[0] if task_id else None, message)


def _parse_skips(log: str) -> Iterator[SkipDecision]:
    for number, line in enumerate(log.split("\n"), 1):
        try:
            entry = json.loads(line) if line.strip() else {}
            if target := entry.get("target"):
                yield SkipDecision(str(target), bool(entry.get("acknowledged_by")))
        except (ValueError, AttributeError, RecursionError) as error:
            raise GateError(f"{SKIP_LOG}, line {number}: not a JSON object.") from error
