"""`extends` names a policy in another repository."""

import pytest

from tests.support.github import Fault
from tests.support.project import GATE_TOKEN, generate_github_token, summarize_findings

LOCATION = "acme/policy/teams/web.yml@release/1"


@pytest.fixture
def job(create_job, github):
    github.files[LOCATION] = "boundary: {out_of_scope: [notes.md]}\n"
    return create_job({"notes.md": "Hello.\n"}, policy=f"extends: {LOCATION}\n")


def test_action_applies_the_shared_policy(job):
    assert job.run().exit_code == 1
    assert summarize_findings(job.read_result()) == ["out-of-scope notes.md:1"]


def test_local_commands_apply_the_shared_policy(job, github, monkeypatch):
    monkeypatch.setenv("GITHUB_API_URL", github.api_url)
    monkeypatch.setenv("GH_TOKEN", GATE_TOKEN)
    assert summarize_findings(job.project.check()) == ["out-of-scope notes.md:1"]
    assert "  - notes.md" in job.project.run_gate("task", "show").stdout
    assert "out-of-scope" in job.project.run_gate("replay", "--last", "1").stdout


def test_private_policy_needs_a_token_that_commands_do_not_get(job, github):
    github.files_token = token = generate_github_token(3)
    github.files[LOCATION] = "toolchain: {test: '! env | grep ghp_'}\n"
    assert job.run().exit_code == 2
    assert "set the input `policy-token`" in job.get_comment()
    assert job.run(policy_token=token).exit_code == 0
    assert job.read_result()["auto_checks"][0]["result"] == "pass"


def test_outage_is_an_error(job, github):
    github.faults = [Fault("contents", 503)] * 8
    assert job.run().exit_code == 2
    assert f"cannot extend `{LOCATION}`. GitHub returned 503" in job.get_comment()


def test_oversized_policy_is_not_read_as_an_empty_one(job, github):
    github.files[LOCATION] += "#" * 2**20
    assert job.run().exit_code == 2
