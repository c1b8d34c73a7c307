"""The composite action, and the follow-up workflow's conditions, under act."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support.github import REPOSITORY
from tests.support.job import Runner
from tests.support.project import GATE_TOKEN, ROOT
from tests.support.workflows import render_workflows_for

pytestmark = pytest.mark.actions

WORKFLOW = """
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: echo "PATH_BEFORE=$PATH" >> "$GITHUB_ENV"
      - uses: ./.action/runner
        id: check
        continue-on-error: true
        with: {mode: check}
      - uses: ./.action/runner
        with: {mode: publish, enforce: false}
      - run: |
          test "$PATH" = "$PATH_BEFORE"
          test -f "${{ steps.check.outputs.result }}"
          echo "ended: ${{ steps.check.outcome }} ${{ steps.check.outputs.verdict }}"
"""


def rerun_without_network(tools, request):
    """act always opens external sockets, so rerun the test in a loopback-only network namespace.

    Return False if this process is already in one.
    """
    interfaces = tools.run("ip", "-o", "link", "show", "up").split("\n")
    if [line.split()[1] for line in interfaces] == ["lo:"]:
        return False
    tools.install_conda("act")
    lock, wheels = ROOT / "runner/requirements.txt", tools.directory / "wheels"
    tools.run(sys.executable, "-m", "pip", "download", "--no-deps", "-r", lock, "-d", wheels)
    command = [sys.executable, "-m", "pytest", "-q", "-m", "actions", request.node.nodeid]
    script = 'ip link set lo up && exec "$@"'
    assert "1 passed" in tools.run("unshare", "-n", "sh", "-c", script, "sh", *command, cwd=ROOT)
    return True


def run_act(tools, job, workflow, name="pull_request", event=None):
    (job.temp / "workflow.yml").write_text(workflow)
    environment = job.create_environment(name, event)
    variables = [
        f"GITHUB_{part}" for part in ("REPOSITORY", "API_URL", "SERVER_URL", "GRAPHQL_URL")
    ]
    return tools.run(
        *(tools.install_conda("act"), name, "-W", job.temp / "workflow.yml"),
        *("-e", environment["GITHUB_EVENT_PATH"], "-P", "ubuntu-latest=-self-hosted"),
        *("--no-cache-server", "--cache-server-addr", "127.0.0.1"),
        *("--artifact-server-addr", "127.0.0.1", "--container-daemon-socket", "-"),
        *("--action-offline-mode", "--use-gitignore=false", "-s", f"GITHUB_TOKEN={GATE_TOKEN}"),
        *(f"--env={variable}={environment[variable]}" for variable in variables),
        cwd=job.workspace,
        env={
            **os.environ,
            "XDG_CONFIG_HOME": str(job.temp),
            "ACT_DISABLE_VERSION_CHECK": "1",
            "DOCKER_HOST": f"unix://{job.temp}/none.sock",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(tools.directory / "wheels"),
        },
        stdin=subprocess.DEVNULL,
    )


def test_checks_a_pr_with_the_jobs_toolchain(tools, request, shop, github):
    if rerun_without_network(tools, request):
        return
    job = Runner(shop.commit(edit=[("src/shop/cart.py", "sum(prices)", "sum(prices[1:])")]), github)
    job.open_pull()
    for directory in ("gate", "runner"):
        shutil.copytree(ROOT / directory, job.workspace / ".action" / directory)
    assert "ended: failure fail" in run_act(tools, job, WORKFLOW)
    assert "assert 250 == 350" in job.get_comment()
    assert github.checks[0]["head_sha"] == job.resolve_commit("pr")


def test_follow_up_workflow_runs_the_expected_steps_for_each_event(tools, request, shop, github):
    if rerun_without_network(tools, request):
        return
    job = Runner(shop.commit(), github)
    job.open_pull(head_repository="guest/shop")
    workflow = yaml.safe_load(render_workflows_for("")[".github/workflows/gate-follow-up.yml"])
    workflow["on"] = workflow.pop(True)
    for step in workflow["jobs"]["report"]["steps"]:  # replace each step with an `echo`
        inputs = step.pop("with")
        del step["uses"]
        step["run"] = f"echo took {inputs.get('mode') or inputs['run-id']}"

    def create_comment_event(body, sender="User"):
        issue = {"number": 1, "pull_request": {"url": "x"}}
        return {"issue": issue, "comment": {"body": body}, "sender": {"type": sender}}

    same_repository = {"full_name": REPOSITORY}
    for name, event, steps in [
        ("workflow_run", job.create_run_event(name="Gate"), ["55", "publish"]),
        ("workflow_run", job.create_run_event(name="Gate", head_repository=same_repository), []),
        ("workflow_run", job.create_run_event(name="Gate review"), []),
        (
            "workflow_run",
            job.create_run_event(name="Gate review", event="pull_request_review"),
            ["recheck"],
        ),
        ("issue_comment", create_comment_event("/gate waive 3fa9c1d2e4b5 agreed"), ["recheck"]),
        ("issue_comment", create_comment_event("/gate waive", sender="Bot"), []),
        ("issue_comment", create_comment_event("Thanks"), []),
    ]:
        log = run_act(tools, job, json.dumps(workflow), name, event)
        assert re.findall(r"\| took (\w+)", log) == steps, event
