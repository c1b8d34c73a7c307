"""Waivers and approvals take effect without a push."""

import pytest

from gate.github.comment import CommentState, CommentThread
from gate.github.event import PullRequest
from gate.github.recheck import rerun_if_outdated
from gate.support.errors import GateError

COMMENT_EVENT = {"issue": {"number": 1, "pull_request": {}}}
FINGERPRINT = "3fa9c1d2e4b5"


def count_reruns(job, name="issue_comment", event=COMMENT_EVENT):
    """Run `mode: recheck` for `event`, and return the number of re-runs that it starts."""
    before = len(job.github.find_requests("rerun"))
    assert job.run(name, event, mode="recheck").exit_code == 0
    return len(job.github.find_requests("rerun")) - before


def test_waiver_applies_survives_a_rebase_and_expires_when_its_code_changes(blocked_job, github):
    blocked_job.run()
    github.add_run()
    command = f"/gate waive {blocked_job.read_result()['findings'][0]['fingerprint']}"
    assert f"`{command} REASON`" in blocked_job.get_comment()
    github.add_comment("guest", f"{command} trust me")
    assert count_reruns(blocked_job) == 0
    github.add_comment("maintainer", f"{command} needed for the release")
    assert count_reruns(blocked_job) == 1

    blocked_job.project.run_shell("git checkout -q main")
    blocked_job.project.commit({"other.md": "x\n"}).run_shell("git rebase -q main pr")
    blocked_job.open_pull()
    assert blocked_job.run().exit_code == 0
    assert "Waived by **maintainer**: needed for the release" in blocked_job.get_comment()
    assert "A waiver by `guest` was ignored" in blocked_job.get_comment()

    blocked_job.project.commit({"locked/a.md": "three\n"})
    blocked_job.open_pull()
    assert blocked_job.run().exit_code == 1
    assert "matches no finding" in blocked_job.get_comment()


def test_borderline_fails_until_the_head_is_approved(create_job, github):
    job = create_job({"app.py": "x = 1\n"}, policy="borderline: approve\n")
    github.add_run()
    step = job.run()
    assert (step.exit_code, step.outputs["verdict"]) == (1, "borderline")
    assert github.checks[-1]["conclusion"] == "failure"
    assert "fails until a maintainer approves" in job.get_comment()

    github.add_review("maintainer", "APPROVED")
    assert count_reruns(job, "workflow_run", job.create_run_event(event="pull_request_review")) == 1
    assert job.run().exit_code == 0
    assert "Approved by `maintainer`" in job.get_comment()
    assert count_reruns(job) == 0

    job.project.commit({"app.py": "x = 2\n"})
    job.open_pull()
    assert job.run().exit_code == 1


def test_approval_does_not_override_a_blocker(create_job, github):
    job = create_job({"locked/a.md": "two\n"}, policy="borderline: approve\n")
    github.add_review("maintainer", "APPROVED")
    assert job.run().exit_code == 1


@pytest.mark.parametrize("state", [{"waived": [FINGERPRINT]}, {"approved": True}])
def test_withdrawn_decision_triggers_a_rerun(github, client, pr, state):
    CommentThread(client, pr).upsert_comment(CommentState("gate", pr.head, **state), "Passed")
    github.add_run()
    latest = github.add_run()
    github.add_run(event="push")
    assert rerun_if_outdated(client, pr, "gate.yml") is None
    assert [run for run in github.runs if run["run_attempt"] == 2] == [latest]


@pytest.mark.parametrize("state", [{"status": "in_progress"}, {"conclusion": "action_required"}])
def test_active_or_unauthorized_run_is_not_rerun(github, client, pr, state):
    github.add_comment("maintainer", f"/gate waive {FINGERPRINT} agreed")
    github.add_run(**state)
    rerun_if_outdated(client, pr, "gate.yml")
    assert not github.find_requests("rerun")


def test_fork_rerun_id_is_returned_for_publishing(github, client):
    pr = PullRequest.from_payload(github.open_pull("a" * 40, head_repository="guest/shop"))
    github.add_comment("maintainer", f"/gate waive {FINGERPRINT} agreed")
    run = github.add_run()
    assert rerun_if_outdated(client, pr, "gate.yml") == run["id"]


@pytest.mark.parametrize("conclusion", ["action_required", "cancelled"])
def test_fork_rerun_without_a_result_is_not_published(github, client, capsys, conclusion):
    pr = PullRequest.from_payload(github.open_pull("a" * 40, head_repository="guest/shop"))
    github.add_comment("maintainer", f"/gate waive {FINGERPRINT} agreed")
    github.add_run()
    github.rerun_conclusion = conclusion
    assert rerun_if_outdated(client, pr, "gate.yml") is None
    assert f"ended as `{conclusion}`. Approve or re-run it." in capsys.readouterr().out


def test_rejected_rerun_asks_for_a_manual_one(github, client, pr):
    github.add_comment("maintainer", f"/gate waive {FINGERPRINT} agreed")
    github.add_run()
    github.read_only_resources = {"actions"}
    with pytest.raises(GateError, match="Re-run it manually"):
        rerun_if_outdated(client, pr, "gate.yml")


def test_review_run_may_name_the_test_merge(passing_job, github):
    github.pulls[1]["merge_commit_sha"] = merge = passing_job.resolve_commit("refs/pull/1/merge")
    github.add_review("maintainer", "APPROVED")
    github.add_run()
    event = passing_job.create_run_event(event="pull_request_review", head_sha=merge)
    assert count_reruns(passing_job, "workflow_run", event) == 1
