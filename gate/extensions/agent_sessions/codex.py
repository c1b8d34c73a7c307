"""Parses Codex session logs, which Codex calls rollouts."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from gate.extensions.agent_sessions.counters import TurnTimer, UsageCounter
from gate.extensions.agent_sessions.json_lines import Record, RecordReader, get_count, parse_time
from gate.extensions.agent_sessions.model import TokenCounts
from gate.support.documents import get_mapping

AGENT = "codex"
UNSUPPORTED_METRICS = ("cache_creation_input_tokens",)

_RECORD_TYPES = ("session_meta", "turn_context", "response_item", "event_msg")
_TOOL_CALL_TYPES = (
    "function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call",
    "image_generation_call",
)  # fmt: skip
_TURN_START_TYPES = ("task_started", "turn_started")
_TURN_END_TYPES = ("task_complete", "turn_complete", "turn_aborted")
_REPLAY_SECONDS = 1
"""A sub-agent's log may start with a copy of its parent's, written within this interval."""


def matches_format(record: Record) -> bool:
    return record.get("type") in _RECORD_TYPES and "payload" in record


def find_sub_agent_logs(log: Path) -> list[Path]:
    """Return the logs of all threads that descend from the thread of `log`."""
    children_by_parent_id = defaultdict(list)
    for path in _list_candidate_logs(log):
        header = _read_header(path)
        if parent_id := _get_parent_id(header):
            children_by_parent_id[parent_id].append((path, _get_thread_id(header)))
    queue = [(log, _get_thread_id(_read_header(log)))]
    for _, thread_id in queue:  # breadth-first: the queue grows during iteration
        queue += children_by_parent_id.pop(thread_id, [])
    return [path for path, _ in queue[1:]]


def parse_records(records: Iterable[Record], counter: UsageCounter, timer: TurnTimer) -> None:
    previous_total: TokenCounts | None = None
    replay_end, has_turn_events = 0.0, False
    for record in records:
        payload, timestamp = get_mapping(record, "payload"), parse_time(record)
        kind = payload.get("type")
        if timestamp and not replay_end and _get_parent_id(record):
            replay_end = timestamp + _REPLAY_SECONDS
        is_replayed = timestamp is not None and timestamp < replay_end
        if kind == "token_count" and (usage := get_mapping(payload, "info", "total_token_usage")):
            cumulative = _parse_tokens(usage)
            if (
                previous_total is None and replay_end
            ):  # the count may continue from the parent's total
                latest = _parse_tokens(get_mapping(payload, "info", "last_token_usage"))
                previous_total = _subtract_tokens(cumulative, latest)
            if not is_replayed:
                increase = _subtract_tokens(cumulative, previous_total or TokenCounts())
                counter.add_response(tuple(cumulative), increase)
            previous_total = cumulative
        has_turn_events = has_turn_events or kind in _TURN_START_TYPES
        if kind in _TURN_START_TYPES or (kind == "user_message" and not has_turn_events):
            timer.start_turn(timestamp)
        elif not is_replayed:
            _record_event(payload, timestamp, counter, timer)


def _record_event(
    payload: Record, timestamp: float | None, counter: UsageCounter, timer: TurnTimer
) -> None:
    kind = payload.get("type")
    if kind in _TOOL_CALL_TYPES:
        counter.add_tool_call(payload.get("call_id") or payload.get("id"))
    if (
        kind in (*_TOOL_CALL_TYPES, *_TURN_END_TYPES, "agent_message")
        or payload.get("role") == "assistant"
    ):
        timer.record_activity(timestamp)
    if kind in _TURN_END_TYPES:
        timer.end_turn(get_count(payload, "duration_ms"))


def _parse_tokens(usage: Record) -> TokenCounts:
    """Recalculate the total: after a context overflow, the logged one is the window size."""
    input_count, output_count = get_count(usage, "input_tokens"), get_count(usage, "output_tokens")
    return TokenCounts(
        total_tokens=input_count + output_count,
        input_tokens=input_count,
        cached_input_tokens=get_count(usage, "cached_input_tokens"),
        completion_tokens=output_count,
        reasoning_tokens=get_count(usage, "reasoning_output_tokens"),
    )


def _subtract_tokens(current: TokenCounts, previous: TokenCounts) -> TokenCounts:
    """Return `current - previous`, or `current` if a context overflow reset the counts."""
    if current.total_tokens < previous.total_tokens:
        return current
    return TokenCounts(*(max(0, new - old) for new, old in zip(current, previous, strict=True)))


def _list_candidate_logs(log: Path) -> list[Path]:
    """List the other logs in the directory of `log`, and in later `YYYY/MM/DD` directories."""
    parent = log.absolute().parent
    directories = [parent]
    if len(parent.parts) > 3 and "".join(parent.parts[-3:]).isdigit():
        days = parent.parents[2].glob("[0-9]*/[0-9]*/[0-9]*")
        directories = [day for day in days if day >= parent]
    paths = (path for directory in directories for path in directory.glob("rollout-*.jsonl"))
    return sorted(path for path in paths if path != log.absolute())


def _read_header(log: Path) -> Record:
    return next(iter(RecordReader(log)), {})


def _get_thread_id(record: Record) -> str:
    return str(get_mapping(record, "payload").get("id"))


def _get_parent_id(record: Record) -> str:
    spawn = get_mapping(record, "payload", "source", "subagent", "thread_spawn")
    return str(spawn.get("parent_thread_id") or "")
