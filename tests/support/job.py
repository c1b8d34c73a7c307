"""A job as GitHub's runner sets it up: a shallow checkout, an event and the step's files."""

import json
import os
import re
from typing import NamedTuple
from unittest import mock

from tests.support.github import REPOSITORY
from tests.support.project import GATE_TOKEN, run_gate


class StepResult(NamedTuple):
    exit_code: int
    log: str
    outputs: dict
    summary: str

    @property
    def commands(self):
        """The workflow commands that the runner would process."""
        enabled = re.sub(r"(?ms)^::stop-commands::(\w+)$.*?^::\1::$", "", self.log)
        return [line for line in enabled.splitlines() if re.match(r"\s*::|.*##\[", line)]


class Runner:
    """`project` is the repository on GitHub, with the pull request on its branch `pr`."""

    def __init__(self, project, github):
        self.project, self.github = project, github
        self.workspace, self.temp = (
            project.temp_directory / "workspace",
            project.temp_directory / "temp",
        )
        self.temp.mkdir()

    def resolve_commit(self, name):
        return self.project.run_shell(f"git rev-parse {name}").strip()

    def open_pull(self, first_parent="main", **fields):
        """Create the test merge of `pr` into `first_parent`, and check it out."""
        pull = self.github.open_pull(
            self.resolve_commit("pr"), self.resolve_commit("main"), **fields
        )
        self.project.run_shell(
            f"tree=$(git merge-tree --write-tree {first_parent} pr);"
            f"merge=$(git commit-tree -m Merge -p {first_parent} -p pr $tree);"
            "git update-ref refs/pull/1/merge $merge"
        )
        self.check_out("refs/pull/1/merge")
        return pull

    def check_out(self, ref):
        self.project.run_shell(
            f"rm -rf {self.workspace}; git init -q --template= {self.workspace};"
            f"cd {self.workspace}; git remote add origin file://{self.project.root};"
            f"git fetch -q --no-tags --depth=1 origin {ref}:refs/remotes/pull/1/merge;"
            "git checkout -q --detach FETCH_HEAD"
        )

    def create_environment(self, name="pull_request", event=None, /, **inputs):
        event = event or {"pull_request": self.github.pulls[1]}
        (self.temp / "event.json").write_text(json.dumps(event))
        for file in ("output", "summary"):
            (self.temp / file).write_text("")
        inputs = {"github_token": GATE_TOKEN} | inputs
        return {
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(self.temp / "event.json"),
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_SERVER_URL": self.github.url,
            "GITHUB_API_URL": self.github.api_url,
            "GITHUB_GRAPHQL_URL": self.github.graphql_url,
            "GITHUB_JOB": "gate",
            "GITHUB_RUN_ID": "77",
            **{f"INPUT_{key.upper().replace('_', '-')}": str(v) for key, v in inputs.items()},
        }

    def run(self, name="pull_request", event=None, /, **inputs):
        with mock.patch.dict(os.environ, self.create_environment(name, event, **inputs)):
            process = run_gate("action", cwd=self.workspace)
        return self.read_step_result(process.exit_code, process.stdout + process.stderr)

    def read_step_result(self, exit_code, log):
        entries = re.findall(r"(?ms)^(\S+)<<(\w+)\n(.*?)\n\2$", (self.temp / "output").read_text())
        outputs = {name: value for name, _, value in entries}
        return StepResult(exit_code, log, outputs, (self.temp / "summary").read_text("utf-8"))

    def create_run_event(self, **overrides):
        """Return the `workflow_run` event for the pull request's completed run."""
        head = self.github.pulls[1]["head"]
        run = {"id": 55, "event": "pull_request", "pull_requests": [], "head_branch": head["ref"]}
        run |= {"head_sha": head["sha"], "head_repository": head["repo"]}
        return {"workflow_run": run | overrides}

    def read_result(self):
        return json.loads((self.workspace / "scoregate-result/result.json").read_bytes())

    def get_comment(self):
        """Return the body of the gate's comment. There must be exactly one."""
        (comment,) = (c for c in self.github.comments if c["user"]["login"] == self.github.login)
        return comment["body"]
