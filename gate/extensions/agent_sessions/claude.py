"""Parses Claude Code transcripts."""

from collections.abc import Iterable
from pathlib import Path

from gate.extensions.agent_sessions.counters import TurnTimer, UsageCounter
from gate.extensions.agent_sessions.json_lines import Record, RecordReader, get_count, parse_time
from gate.extensions.agent_sessions.model import TokenCounts
from gate.support.documents import get_mapping

AGENT = "claude-code"
UNSUPPORTED_METRICS = ("reasoning_tokens",)

_USAGE_KEYS_BY_METRIC = {
    "input_tokens": "input_tokens",
    "cached_input_tokens": "cache_read_input_tokens",
    "cache_creation_input_tokens": "cache_creation_input_tokens",
    "completion_tokens": "output_tokens",
}


def matches_format(record: Record) -> bool:
    return record.get("type") in ("user", "assistant") and bool(get_mapping(record, "message"))


def find_sub_agent_logs(log: Path) -> list[Path]:
    """Return the logs of the sub-agents of the session in `log`.

    Claude Code 2.1 writes them to `SESSION/subagents/`. Version 2.0 writes them next to `log`.
    """
    first_message = _read_first_message(log)
    if first_message.get("isSidechain"):
        return []
    session_id = first_message.get("sessionId")
    siblings = (
        path
        for path in log.parent.glob("agent-*.jsonl")
        if session_id and path != log and _read_first_message(path).get("sessionId") == session_id
    )
    return sorted([*(log.parent / log.stem / "subagents").rglob("agent-*.jsonl"), *siblings])


def parse_records(records: Iterable[Record], counter: UsageCounter, timer: TurnTimer) -> None:
    """Report the usage in `records` to `counter`, and the turns to `timer`.

    `progress` records and `toolUseResult` duplicate the sub-agents' logs, and are ignored.
    """
    is_sidechain_log = None
    for record in records:
        if record.get("subtype") == "turn_duration":
            timer.end_turn(get_count(record, "durationMs"))
        if not matches_format(record):
            continue
        if record["type"] == "assistant":
            _count_usage(record, counter)
        is_sidechain = bool(record.get("isSidechain"))
        if is_sidechain_log is None:
            is_sidechain_log = is_sidechain
        if is_sidechain == is_sidechain_log:
            _update_timer(record, timer)


def _count_usage(record: Record, counter: UsageCounter) -> None:
    usage = get_mapping(record, "message", "usage")
    counts = {metric: get_count(usage, key) for metric, key in _USAGE_KEYS_BY_METRIC.items()}
    response_id = record["message"].get("id") or record.get("requestId")
    counter.add_response(response_id, TokenCounts(total_tokens=sum(counts.values()), **counts))
    for block in _get_content_blocks(record, "tool_use"):
        counter.add_tool_call(block.get("id"))


def _update_timer(record: Record, timer: TurnTimer) -> None:
    if record["type"] == "assistant" or _get_content_blocks(record, "tool_result"):
        timer.record_activity(parse_time(record))
    elif not (record.get("isMeta") or record.get("isCompactSummary")):
        timer.start_turn(parse_time(record))


def _get_content_blocks(record: Record, block_type: str) -> list[Record]:
    content = record["message"].get("content")
    blocks = content if isinstance(content, list) else []
    return [block for block in blocks if get_mapping(block).get("type") == block_type]


def _read_first_message(log: Path) -> Record:
    return next(filter(matches_format, RecordReader(log)), {})
