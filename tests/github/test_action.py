import base64
import os
import shutil
import subprocess
from unittest import mock

import pytest
import yaml

from gate.extensions.harness.prompt import calculate_prompt_hash
from gate.github import runner
from gate.github.job import Job
from tests.support.github import REPOSITORY, Fault
from tests.support.model import ModelServer, create_review
from tests.support.project import GATE_TOKEN, run_gate, summarize_findings

TASK = "## Goal\nGreet\n\n## Acceptance criteria\n- [ ] {}\n"


def test_blocked_pr_gets_a_comment_check_run_summary_and_outputs(blocked_job, github):
    step, head = blocked_job.run(), blocked_job.resolve_commit("pr")
    assert step.exit_code == 1
    assert step.outputs == {
        "verdict": "fail",
        "score": f"{blocked_job.read_result()['total_score']:.1f}",
        "result": "scoregate-result/result.json",
    }
    for text in (blocked_job.get_comment(), step.summary):
        assert "### ❌ Blocked" in text
        assert f"({github.url}/{REPOSITORY}/blob/{head}/locked/a.md?plain=1#L1)" in text
    (check,) = github.checks
    assert (check["head_sha"], check["conclusion"]) == (head, "failure")
    (annotation,) = step.commands
    assert annotation.startswith("::error file=locked/a.md,line=1,title=out-of-scope::")
    assert blocked_job.project.run_shell(f"git -C {blocked_job.workspace} status --porcelain") == ""


def test_next_push_edits_the_comment_and_shows_the_score_delta(blocked_job, github):
    before = float(blocked_job.run().outputs["score"])
    blocked_job.project.commit({"locked/a.md": "one\n", "notes.md": "Hello.\n"})
    blocked_job.open_pull()
    assert blocked_job.run().exit_code == 0
    assert f"Nothing to fix. Up {10 - before:.1f} since the last run" in blocked_job.get_comment()
    assert github.checks[-1]["conclusion"] == "success"


def test_new_base_commits_are_ignored_and_lines_refer_to_the_head(create_job, github):
    lines = "".join(f"{number}\n" for number in range(1, 21))
    job = create_job({"locked/b.md": lines.replace("15", "x")}, base={"locked/b.md": lines})
    stale = github.pulls[1]["base"]["sha"]
    job.project.run_shell("git checkout -q main")
    job.project.commit({"locked/a.md": "theirs\n", "locked/b.md": "new\nnew\n" + lines})
    job.open_pull()["base"]["sha"] = stale
    assert "file=locked/b.md,line=15," in job.run().commands[0]
    assert summarize_findings(job.read_result()) == ["out-of-scope locked/b.md:15"]
    assert job.read_result()["release_blocker_violations"][0]["line"] == 15
    assert '"startLine": 17' in (job.workspace / "scoregate-result/result.sarif").read_text()


@pytest.mark.parametrize("event", ["pull_request", "pull_request_target"])
def test_head_is_compared_with_its_merge_base(blocked_job, event):
    blocked_job.project.run_shell("git checkout -q main")
    blocked_job.project.commit({"locked/theirs.md": "theirs\n"})
    blocked_job.check_out("pr" if event == "pull_request" else "main")
    blocked_job.run(event)
    assert summarize_findings(blocked_job.read_result()) == ["out-of-scope locked/a.md:1"]


def test_renamed_base_branch_falls_back_to_its_last_commit(blocked_job):
    blocked_job.check_out("pr")
    blocked_job.project.run_shell("git branch -m main trunk")
    blocked_job.run()
    assert summarize_findings(blocked_job.read_result()) == ["out-of-scope locked/a.md:1"]


def test_unrelated_checkout_is_an_error(blocked_job):
    blocked_job.check_out("main")
    assert blocked_job.run().exit_code == 2
    assert "neither" in blocked_job.get_comment()


@pytest.mark.parametrize("event", ["pull_request_target", "workflow_run"])
def test_privileged_event_runs_no_command(create_job, event):
    policy = "toolchain: {test: 'touch {{outside}}/ran'}"
    job = create_job({"app.py": "x = 1\n"}, base={".gate.yml": policy})
    job.check_out("main")
    job.run(event, job.create_run_event() if event == "workflow_run" else None)
    assert summarize_findings(job.read_result()) == ["nothing-ran"]
    assert not (job.project.temp_directory / "ran").exists()
    assert not (job.workspace / "app.py").exists()


def test_merge_group_uses_its_base_and_keeps_waivers(create_job, github):
    job = create_job({"locked/a.md": "on the release branch\n"})
    release = job.resolve_commit("pr")
    job.project.commit({"locked/b.md": "queued\n"})
    job.check_out("pr")
    group = {
        "base_sha": release,
        "head_sha": job.resolve_commit("pr"),
        "base_ref": "refs/heads/release/1",
    }
    group["head_ref"] = f"refs/heads/gh-readonly-queue/release/1/pr-1-{release}"
    assert job.run("merge_group", {"merge_group": group}).exit_code == 1
    assert summarize_findings(job.read_result()) == ["out-of-scope locked/b.md:1"]
    assert (github.comments, github.checks[0]["head_sha"]) == ([], group["head_sha"])
    github.add_comment(
        "owner", f"/gate waive {job.read_result()['findings'][0]['fingerprint']} Agreed"
    )
    assert job.run("merge_group", {"merge_group": group}).exit_code == 0


def run_push_event(job, before, branch="pr", **overrides):
    job.check_out("pr")
    event = {"ref": f"refs/heads/{branch}", "before": before, "after": job.resolve_commit("pr")}
    return job.run("push", event | {"repository": {"default_branch": "main"}} | overrides)


def test_push_gets_a_separate_check_run(blocked_job, github):
    before = blocked_job.resolve_commit("main")
    assert run_push_event(blocked_job, before, branch="main").exit_code == 1
    assert (github.comments, github.checks[0]["name"]) == ([], "Scoregate / push")
    assert blocked_job.read_result()["run"]["reproduce"] == f"gate check --base {before[:12]}"


def test_push_ignores_waivers(blocked_job, github):
    blocked_job.run()
    github.add_comment(
        "owner", f"/gate waive {blocked_job.read_result()['findings'][0]['fingerprint']} Agreed"
    )
    assert blocked_job.run().exit_code == 0
    assert (
        run_push_event(blocked_job, blocked_job.resolve_commit("main"), branch="main").exit_code
        == 1
    )


@pytest.mark.parametrize("is_new", [False, True])
def test_new_or_rebased_branch_is_compared_with_the_default_branch(blocked_job, is_new):
    before = "0" * 40 if is_new else blocked_job.resolve_commit("pr")
    blocked_job.project.run_shell("git checkout -q main")
    blocked_job.project.commit({"locked/theirs.md": "theirs\n"}).run_shell("git rebase -q main pr")
    run_push_event(blocked_job, before, forced=not is_new)
    assert summarize_findings(blocked_job.read_result()) == ["out-of-scope locked/a.md:1"]


@pytest.mark.parametrize("overrides", [{"after": "0" * 40}, {"ref": "refs/tags/v1"}])
def test_deleted_branch_or_tag_gets_no_verdict(blocked_job, github, overrides):
    step = run_push_event(blocked_job, blocked_job.resolve_commit("main"), **overrides)
    assert (step.exit_code, step.outputs, github.checks) == (0, {}, [])


def test_minimal_event_and_environment_are_sufficient(blocked_job, github):
    full_payload = github.pulls.pop(1)
    pull = {"number": 1} | {side: {"sha": full_payload[side]["sha"]} for side in ("head", "base")}
    environment = blocked_job.create_environment("pull_request", {"pull_request": pull})
    for name in ("GRAPHQL_URL", "JOB", "RUN_ID"):
        del environment[f"GITHUB_{name}"]
    with mock.patch.dict(os.environ, environment):
        assert [run_gate("action", cwd=blocked_job.workspace).exit_code for _ in range(2)] == [1, 1]
    assert "### ❌ Blocked" in blocked_job.get_comment()
    assert github.find_requests("POST /api/graphql")


def test_check_run_is_retried_after_a_transient_error(passing_job, github):
    github.faults = [Fault("POST .*/check-runs", 502)]
    passing_job.run()
    assert [check["conclusion"] for check in github.checks] == ["success"]


def test_read_only_token_still_gives_summary_annotations_and_exit_code(blocked_job, github):
    github.read_only_resources = {"issues", "check-runs"}
    step = blocked_job.run()
    annotation, warning = step.commands
    assert (step.exit_code, "Blocked" in step.summary) == (1, True)
    assert "`pull-requests: write`" in warning
    assert annotation.startswith("::error file=locked/a.md,line=1,title=out-of-scope::")


def test_outage_does_not_change_the_verdict(passing_job, github):
    github.faults = [Fault("", 503)] * 100
    step = passing_job.run()
    assert (step.exit_code, step.outputs["verdict"], "Passed" in step.summary) == (0, "pass", True)


def test_error_replaces_an_earlier_pass(passing_job, github):
    passing_job.run()
    step = passing_job.run(task="missing.yml")
    assert (step.exit_code, step.outputs) == (2, {"verdict": "error", "score": "", "result": ""})
    assert "Could not judge" in passing_job.get_comment()
    assert "Passed" not in passing_job.get_comment()
    assert github.checks[-1]["conclusion"] == "failure"
    assert [file.name for file in passing_job.workspace.glob("scoregate-*/[!.]*")] == ["error.txt"]


@pytest.mark.skipif(os.getuid() != 0, reason="`chown` needs root")
@pytest.mark.parametrize("reads_environment", [True, False], ids=["git-2.38", "git-2.37"])
def test_workspace_of_another_user_is_a_safe_directory_for_git(
    create_job, tmp_path, monkeypatch, reads_environment
):
    monkeypatch.setenv("RUNNER_TEMP", str(tmp_path))
    if not reads_environment:
        wrapper = tmp_path / "bin/git"
        wrapper.parent.mkdir()
        wrapper.write_text(f'#!/bin/sh\nunset GIT_CONFIG_COUNT\nexec {shutil.which("git")} "$@"\n')
        wrapper.chmod(0o755)
        monkeypatch.setenv("PATH", str(wrapper.parent), prepend=os.pathsep)
        monkeypatch.delenv("GIT_CONFIG_NOSYSTEM")
    job = create_job({"app.py": "x = 1\n"}, base={".gate.yml": "toolchain: {test: git status}"})
    job.project.run_shell(f"chown -R 1001 {job.workspace}")
    assert job.run().outputs["verdict"] == "pass"
    assert job.read_result()["auto_checks"][0]["result"] == "pass"


def test_cancelled_run_is_an_error(create_job):
    job = create_job(
        {"app.py": "x = 1\n"}, base={".gate.yml": "toolchain: {test: kill $PPID; sleep 9}"}
    )
    assert job.run().exit_code == 2
    assert "The run was cancelled." in job.get_comment()


def test_malformed_response_or_full_disk_does_not_change_the_verdict(passing_job, github):
    github.faults = [Fault("GET .*/issues/1/comments", status) for status in (403, 200)]
    with mock.patch.dict(
        os.environ, passing_job.create_environment() | {"GITHUB_STEP_SUMMARY": "/dev/full"}
    ):
        process = run_gate("action", cwd=passing_job.workspace)
    assert process.exit_code == 0
    assert "The comment could not be written" in process.stdout
    assert "The job summary could not be written" in process.stdout


def test_enforce_false_reports_without_failing(blocked_job, github):
    step = blocked_job.run(enforce="False")
    assert (step.exit_code, step.outputs["verdict"]) == (0, "fail")
    assert github.checks[0]["conclusion"] == "neutral"


@pytest.mark.parametrize(("name", "value"), [("mode", "chek"), ("enforce", "no")])
def test_invalid_input_is_an_error(passing_job, name, value):
    step = passing_job.run(**{name: value})
    assert (step.exit_code, f"`{name}` cannot be `{value}`" in step.log) == (2, True)


def test_untrusted_text_injects_no_workflow_command_and_leaks_no_token(create_job, github):
    name = "locked/a,b: 5%\n::error::forged ##[error]forged.md"
    job = create_job({name: "x\n", f"locked/{GATE_TOKEN}.md": "x\n"})
    step = job.run()
    assert len(step.commands) == 2
    assert "file=locked/a%2Cb%3A 5%25%0A%3A%3Aerror%3A%3Aforged" in "".join(step.commands)
    assert GATE_TOKEN not in step.log + step.summary + job.get_comment() + str(job.read_result())


def test_many_findings_fit_every_limit(create_job, github):
    job = create_job({f"locked/{'long-' * 40}{number}.md": "x\n" for number in range(300)})
    log_annotations = job.run().commands
    assert "more. `result.json` lists them all." in job.get_comment()
    check_run_paths = [
        annotation["path"] for annotation in github.checks[0]["output"]["annotations"]
    ]
    assert (len(log_annotations), len(check_run_paths)) == (10, 50)
    assert not [path for path in check_run_paths if path in "".join(log_annotations)]


def test_summary_is_truncated_to_the_runner_limit(create_job, monkeypatch):
    monkeypatch.setattr(runner, "MAX_SUMMARY_BYTES", 5000)
    summary = (
        create_job({f"locked/{'界' * 30}{number}.md": "x\n" for number in range(20)}).run().summary
    )
    assert "more. `result.json` lists them all." in summary
    assert len(summary.encode()) <= 5000


def test_task_comes_from_the_current_description_and_its_issue(passing_job, github):
    event = {"pull_request": github.pulls[1] | {"body": TASK.format("Old words")}}
    github.pulls[1]["body"] = "Fixes #5"
    github.open_issue(5, "maintainer", TASK.format("Says hello"))
    passing_job.run("pull_request", event)
    result = passing_job.read_result()
    assert [criterion["description"] for criterion in result["criteria"]] == ["Says hello"]
    assert (result["task"]["trust"], result["task"]["source"]) == ("agreed", "#5")


def test_agent_and_model_inputs_are_used(create_job):
    key = "key-of-the-fake-model"
    with ModelServer(create_review("needs-changes", ("app.py", 1, f"Sent with {key}"))) as model:
        policy = yaml.safe_dump(
            model.create_policy() | {"toolchain": {"test": "! env | grep INPUT_"}}
        )
        job = create_job({"app.py": "x = 1\n"}, base={".gate.yml": policy})
        prompt, log = job.workspace / "prompt.md", job.temp / "log.jsonl"
        prompt.write_text("Set x.")
        log.write_text('{"type": "assistant", "message": {"usage": {"output_tokens": 9}}}')
        step = job.run(prompt=prompt.name, profile="agent-1", model_key=key, session_log=log)
    run = job.read_result()["run"]
    assert step.outputs["verdict"] == "pass"
    assert (run["profile"], run["session"]["total_tokens"]) == ("agent-1", 9)
    assert run["prompt_hash"] == calculate_prompt_hash(None, "Set x.")
    assert {request["headers"]["Authorization"] for request in model.requests} == {f"Bearer {key}"}
    assert "Sent with" in job.get_comment()
    assert key not in step.log + step.summary + job.get_comment() + str(job.read_result())


def test_policy_input_is_read_from_the_base_or_an_external_file(create_job):
    strict = "toolchain: {}\nboundary: {out_of_scope: [notes.md]}\n"
    job = create_job({"notes.md": "x\n", "ci/p.yml": "toolchain: {}\n"}, base={"ci/p.yml": strict})
    assert job.run(policy="./ci/p.yml").exit_code == 1
    assert job.run(policy=job.workspace / "ci/p.yml").exit_code == 1
    (job.temp / "p.yml").write_text("toolchain: {}\n")
    assert job.run(policy=job.temp / "p.yml").exit_code == 0


def test_untracked_files_from_earlier_steps_are_ignored(passing_job):
    (passing_job.workspace / "locked/left.md").write_text("x\n")
    assert passing_job.run().exit_code == 0


def test_result_is_not_written_through_a_symlink(passing_job):
    (passing_job.workspace / "scoregate-result").symlink_to(passing_job.temp)
    assert "is a symlink" in passing_job.run().commands[0]
    assert not (passing_job.temp / "result.json").exists()


def test_git_sends_one_authorization_header_if_the_checkout_has_credentials(passing_job, github):
    job = Job(passing_job.create_environment(), {})
    passing_job.project.run_shell(
        f"git config http.{github.url}/.extraheader 'AUTHORIZATION: basic old'"
    )
    subprocess.run(
        ["git", "ls-remote", f"{github.url}/{REPOSITORY}"],
        cwd=passing_job.project.root,
        env={**os.environ, **job.create_fetch_env(), "GIT_TERMINAL_PROMPT": "0"},
        capture_output=True,
    )
    credentials = base64.b64encode(f"x-access-token:{GATE_TOKEN}".encode()).decode()
    assert github.requests[0].authorization == [f"basic {credentials}"]


def test_path_input_locates_a_checkout_in_a_subdirectory(create_job):
    task = "task_goal: Write notes\nboundary: {out_of_scope: [notes.md]}\n"
    job = create_job({"notes.md": "Hello.\n"}, base={"task.yml": task})
    job.project.run_shell(
        f"cd {job.project.temp_directory}; mv workspace app; mkdir workspace; mv app workspace"
    )

    assert job.run().exit_code == 2
    assert "give the gate the same `path`" in job.get_comment()

    step = job.run(path="app", task="task.yml", policy=".gate.yml")
    assert step.commands[0].startswith("::error file=notes.md,line=1,title=out-of-scope::")
    assert job.read_result()["task"]["trust"] == "agreed"
    assert step.outputs["result"] == "scoregate-result/result.json"
