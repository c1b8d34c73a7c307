"""The test merge may be a merge into something other than the base branch's tip."""

import copy

import pytest

from tests.support.project import summarize_findings


def check_pull(job, event=None):
    job.run("pull_request", event)
    return summarize_findings(job.read_result())


@pytest.fixture
def layered_job(blocked_job):
    """`pr` adds notes on top of the branch `lower`, which changes `locked/a.md`."""
    blocked_job.project.run_shell("git branch lower")
    blocked_job.project.commit({"notes.md": "Hello.\n"})
    return blocked_job


def commit_to(job, branch, files):
    job.project.run_shell(f"git checkout -q {branch}")
    job.project.commit(files)


def test_commits_of_the_previous_base_are_checked(layered_job):
    commit_to(layered_job, "lower", {"locked/not-in-the-pr.md": "x\n"})
    layered_job.open_pull(first_parent="lower")
    assert check_pull(layered_job) == ["out-of-scope locked/a.md:1"]


def test_commands_run_on_the_head_if_the_test_merge_is_stale(create_job):
    policy = "toolchain: {test: 'test ! -e broken.sh || test -e repair.sh'}"
    job = create_job({"broken.sh": "x\n"}, base={".gate.yml": policy})
    job.project.run_shell("git branch other main")
    commit_to(job, "other", {"repair.sh": "x\n"})
    job.open_pull(first_parent="other")
    assert check_pull(job) == ["test-failed"]


def test_rerun_of_an_earlier_event_uses_the_current_base(layered_job):
    event = {"pull_request": copy.deepcopy(layered_job.open_pull(first_parent="lower"))}
    event["pull_request"]["base"] |= {"ref": "lower", "sha": layered_job.resolve_commit("lower")}
    assert check_pull(layered_job, event) == ["out-of-scope locked/a.md:1"]


@pytest.mark.parametrize("has_merged_main", [False, True])
def test_commits_of_the_new_base_are_not_checked(layered_job, has_merged_main):
    if has_merged_main:
        commit_to(layered_job, "main", {"theirs.md": "x\n"})
        layered_job.project.run_shell("git checkout -q lower; git merge -q --no-edit main")
    layered_job.open_pull()["base"]["ref"] = "lower"
    assert check_pull(layered_job) == []


def test_policy_of_the_previous_base_does_not_apply(blocked_job):
    blocked_job.project.run_shell("git branch permissive main")
    commit_to(blocked_job, "permissive", {".gate.yml": "toolchain: {}\n"})
    blocked_job.open_pull(first_parent="permissive")
    assert check_pull(blocked_job) == ["out-of-scope locked/a.md:1"]


def test_policy_comes_from_the_tip_if_the_base_has_advanced(passing_job):
    policy = "toolchain: {}\nboundary: {out_of_scope: [notes.md]}\n"
    first_parent = passing_job.resolve_commit("main")
    passing_job.project.run_shell(
        f"cd {passing_job.workspace}; git fetch -q origin main:refs/remotes/origin/main"
    )
    commit_to(passing_job, "main", {".gate.yml": policy})
    assert check_pull(passing_job) == ["out-of-scope notes.md:1"]
    assert passing_job.read_result()["run"]["base"] == first_parent


def test_stacked_pr_is_compared_with_the_first_parent(layered_job):
    commit_to(layered_job, "main", {"locked/theirs.md": "x\n"})
    layered_job.project.run_shell("git checkout -q -b lower-merge; git merge -q --no-edit lower")
    pull = layered_job.open_pull(first_parent="lower-merge")
    pull["base"]["ref"], pull["stack"] = "lower", {"base": {"ref": "main"}}
    assert check_pull(layered_job) == []
    assert layered_job.read_result()["run"]["base"] == layered_job.resolve_commit("lower-merge")
