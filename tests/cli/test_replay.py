import json
import resource
import subprocess
import sys

import pytest

from tests.support.project import GATE_TOKEN, run_gate


@pytest.fixture
def history(project):
    """A first commit, a change to code, and a merge of two commits that touches `billing/`."""
    project.start({"a.py": "A = 1\n", ".gate.yml": "boundary: {out_of_scope: [billing/]}\n"})
    project.commit({"a.py": "A = 2\n"}).run_shell("git checkout -q -b side")
    project.commit({"billing/b.py": "B = 1\n"}).commit({"billing/c.py": "C = 1\n"})
    project.run_shell(f"git checkout -q pr && git merge -q --no-ff side -m 'Merge {GATE_TOKEN}'")
    return project


def run_replay(project, *arguments):
    return json.loads(project.run_gate("replay", "--format", "json", *arguments).stdout)


def test_checks_first_parents_and_excludes_nothing_ran(history):
    history.write({"a.py": "uncommitted\n"})
    before = history.get_state()
    report = run_replay(history)

    assert history.get_state() == before
    assert [entry["verdict"] for entry in report["commits"]] == ["fail", "pass", "skipped"]
    assert [f["path"] for f in report["commits"][0]["findings"]] == ["billing/b.py", "billing/c.py"]
    assert report["summary"] == {
        "judged": 2,
        "verdicts": {"pass": 1, "borderline": 0, "fail": 1, "skipped": 1, "error": 0},
        "nothing_ran": 2,
        "rules": {"out-of-scope": 1},
        "commands_run": False,
        "findings": {"block": 2, "review": 0, "warn": 0, "note": 0},
        "findings_by_rule": {"out-of-scope": {"block": 2, "review": 0, "warn": 0, "note": 0}},
    }


def test_run_option_runs_each_commits_commands_outside_the_checkout(project):
    project.start({"a.py": "A = 1\n", ".gate.yml": "toolchain: {test: grep -q 'A = 1' a.py}\n"})
    project.commit({"a.py": "A = 1  # one\n"}).commit({"a.py": "A = 2\n"})
    project.write({"a.py": "A = 1\n"})
    before = project.get_state()

    report = run_replay(project, "--run", "--last", "2")

    assert project.get_state() == before
    assert [entry["verdict"] for entry in report["commits"]] == ["fail", "pass"]
    assert report["summary"]["rules"] == {"test-failed": 1}


def test_text_names_the_rules_and_a_blocked_commit_exits_zero(history):
    process = history.run_gate("replay", "--last", "1")

    assert process.exit_code == 0
    assert " fail Merge [redacted] out-of-scope ×2 " in " ".join(process.stdout.split())
    assert "1 commit judged" in process.stdout


def test_policy_option_replaces_each_commits_policy(history):
    policy = history.temp_directory / "policy.yml"
    policy.write_text("boundary: {out_of_scope: [a.py]}\n")

    entries = run_replay(history, "--last", "2", "--policy", policy)["commits"]

    assert [entry["verdict"] for entry in entries] == ["pass", "fail"]


def test_shallow_boundary_is_skipped_without_fetching(history):
    history.run_shell(f"git clone -q --depth 2 file://{history.root} ../shallow")

    process = run_gate("replay", cwd=history.temp_directory / "shallow")

    assert process.exit_code == 0
    assert "This shallow clone ends here" in process.stdout
    assert "1 commit judged" in process.stdout


def test_error_in_one_commit_does_not_stop_the_replay(history):
    history.commit({".gate.yml": "boundry: {}\n"}).commit({"a.py": "A = 3\n"})

    process = history.run_gate("replay", "--last", "3")

    assert process.exit_code == 2
    assert "Did you mean `boundary`?" in process.stdout
    assert "2 commits judged" in process.stdout


def test_long_replay_does_not_leak_file_descriptors(project):
    project.start({"a.py": "A = 0\n"})
    project.run_shell("for n in {1..40}; do echo A = $n > a.py; git commit -qam $n; done")
    process = subprocess.run(
        [sys.executable, "-m", "gate", "replay", "--last", "40", "--format", "json"],
        cwd=project.root,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48)),
    )
    assert json.loads(process.stdout)["summary"]["verdicts"]["pass"] == 40
