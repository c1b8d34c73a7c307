"""One job runs the pull request's code, and another posts its result."""

import json

import pytest

from tests.support.github import AFTER_PR, REPOSITORY


@pytest.fixture
def fork_job(create_job, github):
    """The check job has finished. The publish job has its result but no checkout."""
    job = create_job({"locked/a.md": "two\n"}, head_repository="guest/shop")
    step = job.run(mode="check")
    assert (step.exit_code, len(step.commands)) == (1, 1)
    assert not github.find_requests("(POST|PATCH) /api/v3")
    job.project.run_shell(f"rm -rf {job.workspace}/.git")
    return job


def run_publish(job, **overrides):
    return job.run("workflow_run", job.create_run_event(**overrides), mode="publish")


def test_fork_result_is_rerendered_and_posted_on_the_matching_pr(fork_job, github):
    pull = github.pulls.pop(1)
    github.open_pull(pull["head"]["sha"], head_repository="guest/other", number=2)
    github.pulls[1] = pull
    (fork_job.workspace / "scoregate-result/comment.md").write_text("Forged")
    assert run_publish(fork_job).exit_code == 1
    assert "### ❌ Blocked" in fork_job.get_comment()
    assert f"{REPOSITORY}/actions/runs/55)" in fork_job.get_comment()
    assert github.find_requests("POST .*/issues/1/comments")


def test_result_can_be_published_in_the_same_run(fork_job):
    assert fork_job.run(mode="publish", enforce="false").exit_code == 0
    assert "### ❌ Blocked" in fork_job.get_comment()


def test_superseded_run_posts_nothing(fork_job, github):
    assert run_publish(fork_job, head_sha="0" * 40).exit_code == 0
    assert (github.comments, github.checks) == ([], [])


def test_invalid_result_is_rejected(fork_job):
    result, file = fork_job.read_result(), fork_job.workspace / "scoregate-result/result.json"
    for content, reason in [
        (result | {"verdict": "pass", "status": True}, "does not follow"),
        (result | {"run": result["run"] | {"head": "0" * 40}}, "is not for"),
        (result | {"run": result["run"] | {"base_name": "origin/lax"}}, "is not for"),
        (result | {"total_score": float("nan")}, "is not a result"),
        (result | {"notices": ["\ud800"]}, "is not a result"),
        (result | {"verdict": "<b>"}, "is not allowed"),
        ([], "expected a mapping"),
        (None, "produced no result"),
    ]:
        file.unlink() if content is None else file.write_text(json.dumps(content))
        assert run_publish(fork_job).exit_code == 2
        assert "Could not judge" in fork_job.get_comment()
        assert reason in fork_job.get_comment()


def test_error_from_the_check_job_reaches_the_comment(passing_job):
    assert passing_job.run(mode="check", task="missing.yml").exit_code == 2
    assert run_publish(passing_job).exit_code == 2
    assert "There is no task at missing.yml" in passing_job.get_comment()


@pytest.mark.parametrize("conclusion", ["cancelled", "skipped", "action_required"])
def test_run_that_ended_without_a_result_posts_nothing(passing_job, github, conclusion):
    assert run_publish(passing_job, conclusion=conclusion).exit_code == 0
    assert (github.comments, github.checks) == ([], [])


def test_result_is_posted_if_auto_merge_finishes_first(passing_job, github):
    passing_job.run(mode="check")
    github.pulls[1]["merged_at"] = AFTER_PR
    passing_job.run(mode="publish")
    assert "Passed" in passing_job.get_comment()


@pytest.mark.parametrize("mode", ["full", "check", "publish", "recheck"])
def test_merged_pr_gets_no_new_verdict(blocked_job, github, mode):
    blocked_job.project.run_shell("git branch -f main pr")
    blocked_job.check_out("main")
    github.pulls[1]["merged_at"] = AFTER_PR
    github.add_review("maintainer", "APPROVED")
    github.add_run()
    step = blocked_job.run(mode=mode)
    assert (step.exit_code, step.outputs, github.find_requests("POST|PATCH")) == (0, {}, [])
