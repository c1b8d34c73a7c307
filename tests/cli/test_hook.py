"""The stop hook, with the events that Claude Code, Codex and Cursor send."""

import io
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from gate.extensions.agent_hooks.install import HOOK_COMMAND, INSTRUCTIONS
from gate.extensions.agent_hooks.stop import (
    MAX_BLOCKED_STOPS,
    Feedback,
    StopEvent,
    respond_to_stop,
)
from tests.support.project import ROOT, run_gate

POLICY = {".gate.yml": "toolchain: {}\nboundary: {out_of_scope: [closed/]}\n"}
FIRST_STOP = {"session_id": "1", "hook_event_name": "Stop", "stop_hook_active": False}
BLOCKER, REVIEW = {"blocker": True}, {"review": False}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def run_hook(project, monkeypatch):
    def run_hook(event, *arguments, cwd="."):
        data = event if isinstance(event, bytes) else json.dumps(event).encode()
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(data)))
        return run_gate("hook", *arguments, cwd=project.root / cwd)

    return run_hook


def simulate_turn(problems_by_stop, *, is_cursor=False):
    """Return the number of blocked stops before the first that is allowed."""
    for index, problems in enumerate(problems_by_stop):
        event = StopEvent(loop_count=index) if is_cursor else StopEvent(stop_hook_active=index > 0)
        if not {"reason", "followup_message"} & set(respond_to_stop(event, Feedback("", problems))):
            return index
    pytest.fail("The agent could not stop.")


@pytest.mark.parametrize("is_cursor", [False, True])
@pytest.mark.parametrize(
    ("problems_by_stop", "expected_count"),
    [
        ([{}], 0),
        ([BLOCKER] * 9, 1),
        ([BLOCKER, REVIEW, {}], 2),
        ([{str(number): True} for number in range(9)], MAX_BLOCKED_STOPS),
        ([BLOCKER, REVIEW] * 9, MAX_BLOCKED_STOPS),
    ],
)
def test_stop_is_blocked_only_for_a_new_problem(problems_by_stop, expected_count, is_cursor):
    assert simulate_turn(problems_by_stop, is_cursor=is_cursor) == expected_count


@pytest.mark.parametrize(("problems", "expected_counts"), [(BLOCKER, [1, 1]), (REVIEW, [1, 0])])
def test_next_prompt_repeats_only_blockers(problems, expected_counts):
    assert [simulate_turn([problems] * 9) for _ in range(2)] == expected_counts


def test_unwritable_cache_causes_no_loop(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", "/dev/null")
    assert simulate_turn([BLOCKER] * 9) == 1


def test_finding_for_review_blocks_once_and_then_warns_the_user(project, run_hook):
    project.start(POLICY).write({"a.py": "def refund():\n    raise NotImplementedError\n"})
    response = json.loads(run_hook(FIRST_STOP).stdout)
    assert (response["decision"], "[stub-added]" in response["reason"]) == ("block", True)
    response = json.loads(run_hook(FIRST_STOP | {"stop_hook_active": True}).stdout)
    assert list(response) == ["systemMessage"]


def test_cursor_gets_a_follow_up_unless_the_user_interrupted(project, run_hook):
    project.start(POLICY).write({"closed/a.txt": "x"})
    event = {"conversation_id": "1", "status": "completed", "loop_count": 0}
    response = json.loads(run_hook(json.dumps(event).encode("utf-8-sig")).stdout)
    assert "closed/a.txt" in response["followup_message"]
    assert json.loads(run_hook(event | {"status": "aborted"}).stdout) == {}


def test_task_comes_from_the_option_or_from_task_show(project, run_hook):
    task = "task_goal: Write notes\nboundary: {out_of_scope: [docs/]}\n"
    project.start(POLICY | {"task.yml": task}).write({"docs/a.md": "x\n"})
    assert json.loads(run_hook(FIRST_STOP).stdout) == {}
    assert "[out-of-scope]" in run_hook(FIRST_STOP, "--task", "task.yml", cwd="docs").stdout
    project.run_gate("task", "show", "--task", "task.yml")
    assert "[out-of-scope]" in run_hook(FIRST_STOP, cwd="docs").stdout
    project.run_gate("task", "show")
    assert json.loads(run_hook(FIRST_STOP).stdout) == {}


def test_error_is_reported_once(project, run_hook):
    project.start({".gate.yml": "boundry: {}\n"})
    assert "unknown key `boundry`" in json.loads(run_hook(FIRST_STOP).stdout)["reason"]
    assert "reason" not in json.loads(run_hook(FIRST_STOP).stdout)


@pytest.mark.parametrize("event", [b"", b"[]", b"{}"])
def test_unknown_event_does_not_block(run_hook, event):
    assert run_hook(event).exit_code == 1


def test_installed_command_blocks_the_stop(project):
    project.start(POLICY).write({"closed/a.txt": "x"})
    event = json.dumps(FIRST_STOP).encode()
    output = subprocess.check_output(["sh", "-c", HOOK_COMMAND], input=event, cwd=project.root)
    assert json.loads(output)["decision"] == "block"


def test_installed_command_does_not_block_if_the_gate_rejects_its_arguments():
    assert subprocess.run(["sh", "-c", f"gate() {{ return 2; }}; {HOOK_COMMAND}"]).returncode == 1


def test_documented_instructions_are_the_installed_ones():
    assert INSTRUCTIONS in (ROOT / "docs/agents.md").read_text("utf-8")


def test_surviving_mutant_is_the_next_goal_and_never_blocks(shop, run_hook):
    code = "def get_fee(is_member):\n    if is_member:\n        return 0\n    return 5\n"
    test = "from shop.fee import get_fee\n\n\ndef test_fee():\n    assert get_fee(True) == 0\n"
    shop.write({"src/shop/fee.py": code, "tests/test_fee.py": f"{test}    get_fee(False)\n"})
    response = json.loads(run_hook(FIRST_STOP).stdout)
    assert list(response) == ["systemMessage"]
    for output in (response["systemMessage"], shop.run_gate("task", "show").stdout):
        assert "- return 5" in output.partition("Next goal")[2]

    shop.write({"tests/test_fee.py": f"{test}    assert get_fee(False) == 5\n"})
    shop.check()
    assert "Next goal" not in shop.run_gate("task", "show").stdout
