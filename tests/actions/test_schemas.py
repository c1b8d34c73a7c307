"""Validate the workflows, actions and API requests against GitHub's schemas."""

import json
import re

import pytest
from jsonschema import ValidationError

from gate.github.comment import CommentState
from gate.github.event import find_target
from gate.github.job import Job
from tests.support.github import BOT, RecordedRequest
from tests.support.job import Runner
from tests.support.openapi import validate_request
from tests.support.project import ROOT
from tests.support.workflows import render_workflows_for

pytestmark = pytest.mark.actions


def test_repository_workflows_and_actions_pass_linters(tools):
    tools.run(tools.install_conda("actionlint"), cwd=ROOT)
    tools.run(
        tools.install_pypi("zizmor"), "--offline", ".github", "action.yml", "runner", cwd=ROOT
    )
    schema = ("--builtin-schema", "vendor.github-actions")
    tools.run(
        tools.install_pypi("check-jsonschema"), *schema, "action.yml", "runner/action.yml", cwd=ROOT
    )


@pytest.mark.parametrize("script", ["python -m pytest", "pnpm test && go test && mvn test && uv"])
def test_generated_workflows_pass_linters(tools, project, script):
    # Allow this action's major tag. A project may also pin it to a commit.
    pins = 'rules: {unpinned-uses: {config: {policies: {"OWNER/scoregate/*": ref-pin}}}}'
    project.start(render_workflows_for(script, {"go.mod": ""}) | {".github/zizmor.yml": pins})
    tools.run(tools.install_conda("actionlint"), cwd=project.root)
    tools.run(tools.install_pypi("zizmor"), "--offline", ".", cwd=project.root)


def test_documented_workflows_pass_linters(tools, project):
    page = (ROOT / "docs/workflows.md").read_text("utf-8")
    examples = dict(re.findall(r"(?s)```yaml\n# (\.github/workflows/\S+)\n(.*?)```", page))
    assert examples
    tools.run(tools.install_conda("actionlint"), cwd=project.start(examples).root)


def validate_graphql(tools, queries):
    schema = tools.install_npm("@octokit/graphql-schema")
    script = f"""
        import {{ validate }} from "{schema}/index.js";
        const queries = JSON.parse(process.argv[1]);
        console.log(JSON.stringify(queries.flatMap(validate).map((error) => error.message)));
    """
    return json.loads(tools.run("node", "--input-type=module", "-e", script, json.dumps(queries)))


def test_every_request_matches_the_api_description(tools, shop, github):
    job = Runner(shop.commit({".gate.yml": "toolchain: {}\n"}), github)
    job.open_pull(body="Fixes #5", head_repository="guest/shop")
    github.open_issue(5, "maintainer", editors=["owner"])
    github.add_run()
    github.add_comment(
        "owner", "/gate waive 3fa9c1d2e4b5 ok", review=github.add_review("owner", "APPROVED")
    )
    job.run("workflow_run", job.create_run_event(event="pull_request_review"), mode="recheck")
    job.run(mode="check")
    for _ in range(2):
        github.add_comment(BOT, CommentState("gate", "0" * 40).encode())
    job.run("workflow_run", job.create_run_event(), mode="publish")
    for call in ("rerun", "PATCH", "DELETE", "check-runs", "permission", "pulls/1/comments"):
        assert github.find_requests(call), call
    queries = {
        request.body["query"]: request.body["variables"]
        for request in github.find_requests("graphql")
    }
    assert len(queries) == 3
    for query, variables in queries.items():
        assert set(re.findall(r"\$(\w+):", query)) == set(variables)
    (error,) = validate_graphql(tools, [*queries, "query { viewer { colour } }"])
    assert '"colour"' in error


@pytest.mark.parametrize(
    "invalid_fields", [{"conclusion": "error"}, {"head_sha": 1}, {"colour": "red"}]
)
def test_invalid_request_fails_validation(openapi, invalid_fields):
    def validate_body(body):
        path = "/api/v3/repos/o/r/check-runs"
        validate_request(openapi, RecordedRequest("POST", path, {}, body, [], 201, {"id": 1}))

    body = {"name": "Scoregate", "head_sha": "a" * 40, "conclusion": "success"}
    validate_body(body)
    with pytest.raises(ValidationError):
        validate_body(body | invalid_fields)


def test_github_example_events_are_parsed(tools, shop, github):
    index = tools.install_npm("@octokit/webhooks-examples") / "api.github.com/index.json"
    examples = {entry["name"]: entry["examples"] for entry in json.loads(index.read_bytes())}
    job = Runner(shop, github)
    for number in range(1, 200):
        github.open_pull("a" * 40, number=number)
    for name in ("pull_request", "merge_group", "push", "workflow_run", "issue_comment"):
        for event in examples[name]:
            environment = job.create_environment(name, event)
            target = find_target(Job(environment, event), Job(environment, event).create_client())
            if name == "pull_request":
                assert target.head == event["pull_request"]["head"]["sha"]
            elif name == "merge_group":
                assert target.base == event["merge_group"]["base_sha"]
