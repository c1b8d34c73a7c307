import json
import shutil

import pytest

from gate.extensions.agent_sessions import json_lines
from gate.extensions.agent_sessions.reader import read_session
from gate.support.errors import GateError


def write_log(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def format_timestamp(second):
    return f"2026-03-01T10:{second // 60:02}:{second % 60:02}.000Z"


def create_event(second, kind, record_type="event_msg", **payload):
    return {
        "timestamp": format_timestamp(second),
        "type": record_type,
        "payload": {"type": kind, **payload},
    }


def create_session_meta(second, thread_id, parent_id=None):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": parent_id}}} if parent_id else "cli"
    return create_event(second, None, "session_meta", id=thread_id, source=source)


def create_token_count(second, input_tokens, output_tokens, last=None, **fields):
    total = {"input_tokens": input_tokens, "output_tokens": output_tokens, **fields}
    latest = {"input_tokens": last[0], "output_tokens": last[1]} if last else total
    info = {"total_token_usage": total, "last_token_usage": latest}
    return create_event(second, "token_count", info=info)


def create_tool_call(second, call_id, kind="function_call"):
    return create_event(second, kind, "response_item", call_id=call_id)


def create_prompt(second, content="go", session="s", **fields):
    line = {"type": "user", "timestamp": format_timestamp(second), "sessionId": session, **fields}
    return {**line, "message": {"content": content}}


def create_response(second, response_id, output_tokens, *call_ids, **fields):
    usage = {"input_tokens": 1, "cache_read_input_tokens": 10, "output_tokens": output_tokens}
    content = [{"type": "tool_use", "id": call} for call in call_ids]
    body = {"id": response_id, "usage": usage, "content": content}
    return {"type": "assistant", "timestamp": format_timestamp(second), "message": body, **fields}


def read_metrics(log, *names):
    actual = read_session(log).get_metrics()
    return tuple(actual[name] for name in names)


def test_codex_token_counts_handle_duplicates_and_context_overflow(tmp_path):
    log = write_log(
        tmp_path / "log.jsonl",
        create_event(0, "token_count", info=None),
        create_token_count(1, 100, 10),
        create_token_count(2, 100, 10),
        create_token_count(3, 250, 30),
        create_token_count(4, 0, 0, total_tokens=272_000),
        create_token_count(5, 40, 5, total_tokens=272_045),
    )
    assert read_metrics(log, "input_tokens", "completion_tokens", "total_tokens") == (290, 35, 325)


def test_codex_tool_call_count_excludes_outputs_and_end_events(tmp_path):
    log = write_log(
        tmp_path / "log.jsonl",
        create_tool_call(1, "a"),
        create_tool_call(2, "a", "function_call_output"),
        create_tool_call(3, "b", "custom_tool_call"),
        create_event(4, "patch_apply_end", call_id="b"),
        create_tool_call(5, None, "web_search_call"),
        create_tool_call(6, None, "web_search_call"),
    )
    assert read_metrics(log, "tool_call_count", "total_tokens") == (4, None)


@pytest.mark.parametrize(
    ("lines", "seconds", "is_estimated"),
    [
        (
            [create_event(0, "task_started"), create_event(9, "task_complete", duration_ms=7500)],
            15,
            False,
        ),
        (
            [
                create_event(0, "turn_started"),
                create_event(2, "user_message"),
                create_event(9, "turn_aborted"),
            ],
            18,
            True,
        ),
        ([create_event(0, "user_message"), create_event(4, "agent_message")], 8, True),
    ],
)
def test_codex_turns_are_timed_in_each_log_version(tmp_path, lines, seconds, is_estimated):
    session = read_session(write_log(tmp_path / "log.jsonl", *lines, *lines))
    assert (session.turn_count, session.latency_seconds) == (2, seconds)
    assert session.is_latency_estimated == is_estimated


def test_codex_sub_agent_usage_excludes_replayed_records(tmp_path):
    day, next_day = tmp_path / "2026/03/31", tmp_path / "2026/04/01"
    log = write_log(
        day / "rollout-a.jsonl",
        create_session_meta(0, "a"),
        create_tool_call(1, "x"),
        create_token_count(2, 100, 10),
    )
    sub_agent_log = write_log(
        day / "rollout-b.jsonl",
        *(
            create_session_meta(5, "b", "a"),
            create_tool_call(5, "x"),
            create_token_count(5, 100, 10),
        ),
        *(create_tool_call(8, "y"), create_token_count(9, 130, 12, last=(30, 2))),
    )
    write_log(
        next_day / "rollout-c.jsonl",
        create_session_meta(10, "c", "b"),
        create_token_count(15, 137, 13, last=(7, 1)),
    )
    write_log(
        day / "rollout-d.jsonl",
        create_session_meta(5, "d", "another"),
        create_token_count(9, 5000, 1),
    )
    assert read_metrics(log, "input_tokens", "completion_tokens", "tool_call_count") == (137, 13, 2)
    assert read_metrics(sub_agent_log, "input_tokens", "tool_call_count") == (37, 1)


def test_claude_response_is_counted_once_with_its_final_usage(tmp_path):
    log = write_log(
        tmp_path / "s.jsonl",
        create_prompt(0),
        create_response(1, "m1", 1, "t1"),
        create_response(2, "m1", 50, "t2"),
        create_response(2, "m1", 2, "t2"),
        {"type": "progress", "data": {"message": create_response(3, "echo", 900, "t9")}},
    )
    names = "completion_tokens", "total_tokens", "tool_call_count", "reasoning_tokens"
    assert read_metrics(log, *names) == (50, 61, 2, None)


@pytest.mark.parametrize("directory", [".", "s/subagents"])
def test_claude_sub_agents_add_usage_but_not_latency(tmp_path, directory):
    log = write_log(tmp_path / "s.jsonl", create_prompt(0), create_response(30, "m1", 5, "t1"))
    sidechain = {"isSidechain": True}
    sub_agent_log = write_log(
        tmp_path / directory / "agent-1.jsonl",
        *(
            create_prompt(1, **sidechain),
            create_response(2, "m1", 99, "t1", **sidechain),
            create_response(9, "m2", 7, "t2", **sidechain),
        ),
    )
    write_log(
        tmp_path / "agent-2.jsonl",
        create_prompt(1, session="another", **sidechain),
        create_response(2, "m3", 800),
    )
    assert read_metrics(log, "completion_tokens", "tool_call_count", "latency_seconds") == (
        12,
        2,
        30,
    )
    assert read_metrics(sub_agent_log, "completion_tokens", "latency_seconds") == (106, 8)


def test_claude_latency_excludes_idle_time(tmp_path):
    log = write_log(
        tmp_path / "s.jsonl",
        *(
            create_prompt(0),
            create_response(2, "m1", 1, "t"),
            create_prompt(4, [{"type": "tool_result"}]),
        ),
        *(create_prompt(5, isCompactSummary=True), create_response(10, "m2", 1)),
        *(create_prompt(600), create_response(640, "m3", 1)),
        {"type": "system", "subtype": "turn_duration", "durationMs": 35_000},
        create_prompt(900),
    )
    assert read_metrics(log, "turn_count", "latency_seconds") == (2, 45)


def test_skips_and_counts_malformed_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(json_lines, "MAX_LINE_BYTES", 400)
    malformed = {"type": "assistant", "timestamp": 3, "message": {"usage": [], "content": [1]}}
    log = write_log(
        tmp_path / "s.jsonl",
        create_prompt(0, "x" * 2000),
        [],
        malformed,
        create_response(1, "m", 5),
    )
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n\n") + b'{"type": "a')
    session = read_session(log)
    assert (session.skipped_line_count, session.get_metrics()["completion_tokens"]) == (3, 5)


def test_rejects_path_that_is_not_a_session_log(tmp_path):
    with pytest.raises(GateError, match="Cannot read"):
        read_session(tmp_path / "missing.jsonl")
    with pytest.raises(GateError, match="not a file"):
        read_session(tmp_path)
    with pytest.raises(GateError, match="neither a Codex rollout"):
        read_session(write_log(tmp_path / "exec.jsonl", {"type": "thread.started"}))


def test_real_logs_match_expected_totals(samples, tmp_path):
    directory = samples / "agent-logs"
    metric_names = {
        "output_tokens": "completion_tokens",
        "reasoning_output_tokens": "reasoning_tokens",
        "cache_read_input_tokens": "cached_input_tokens",
        "user_messages": "turn_count",
    }
    for name, totals in json.loads((directory / "expected.json").read_bytes())["logs"].items():
        if name.endswith(".jsonl"):
            log = tmp_path / "alone.jsonl"
            shutil.copyfile(directory / name, log)
        else:
            log = next((directory / name.split()[0]).glob("*.jsonl"))
        session = read_session(log)
        actual = {**session.get_metrics(), "format": session.agent}
        if (
            session.is_latency_estimated
        ):  # the labels hold only the durations that the agent recorded
            actual["latency_seconds"] = None
        expected = {metric_names.get(key, key): value for key, value in totals.items()}
        common_keys = expected.keys() & actual.keys()
        assert len(common_keys) >= 6
        assert {key: actual[key] for key in common_keys} == {
            key: expected[key] for key in common_keys
        }, name
