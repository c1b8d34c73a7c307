"""Reads a session log, and the logs of its sub-agents, in constant memory."""

from contextlib import closing
from itertools import islice
from pathlib import Path

from gate.extensions.agent_sessions import claude, codex
from gate.extensions.agent_sessions.counters import TurnTimer, UsageCounter
from gate.extensions.agent_sessions.json_lines import RecordReader
from gate.extensions.agent_sessions.model import Session
from gate.support.errors import GateError

_PARSERS = (codex, claude)
_MAX_DETECTION_RECORDS = 1000


def read_session(log: Path) -> Session:
    if log.exists() and not log.is_file():
        raise GateError(f"{log} is not a file. Pass the session's `.jsonl` file.")
    records = islice(RecordReader(log), _MAX_DETECTION_RECORDS)
    parser = next((p for record in records for p in _PARSERS if p.matches_format(record)), None)
    if parser is None:
        raise GateError(
            f"{log} is neither a Codex rollout (~/.codex/sessions) nor a Claude Code transcript "
            "(~/.claude/projects). Both are UTF-8, with one JSON object per line."
        )
    # The parent comes first, so that records which a sub-agent copied are attributed to it.
    readers = [RecordReader(path) for path in (log, *parser.find_sub_agent_logs(log))]
    timer = TurnTimer()
    with closing(UsageCounter()) as counter:
        for reader in readers:
            counter.start_file(reader.path.name)
            # Sub-agents run within their parent's turns, so their time is discarded.
            parser.parse_records(reader, counter, timer if reader is readers[0] else TurnTimer())
        files = counter.sum_by_file()
    timer.end_turn()
    return Session(
        agent=parser.AGENT,
        files=files,
        unsupported_metrics=parser.UNSUPPORTED_METRICS,
        turn_count=timer.turn_count,
        latency_seconds=timer.total_seconds,
        is_latency_estimated=timer.is_estimated,
        skipped_line_count=sum(reader.skipped_line_count for reader in readers),
    )
