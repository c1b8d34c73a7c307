"""Results, comments, policies and tasks of the released gate keep their meaning."""

import base64
import json
import shutil

import jsonschema
import pytest
import yaml

from tests.compatibility.conftest import RELEASED_DIRECTORY
from tests.support.github import BOT
from tests.support.job import Runner
from tests.support.project import ROOT, run_gate

RESULT_PATH = RELEASED_DIRECTORY / "result.json"
RESULT = json.loads(RESULT_PATH.read_bytes())
COMMENT = (RELEASED_DIRECTORY / "comment.md").read_text("utf-8")
TASK_PATH = ".gate/tasks/rate.yml"
WAIVER = "/gate waive 047f1066ea0e Tracked elsewhere"


def decode_hidden_state(comment):
    encoded = comment.removeprefix("<!-- scoregate ").partition(" -->")[0]
    return json.loads(base64.b64decode(encoded))


def select_fields(entries, *fields):
    return [tuple(entry[field] for field in fields) for entry in entries]


def summarize_result(result):
    """What the policy and the task determine, without message text."""
    finding_fields = ("rule", "level", "dimension", "path", "line", "fingerprint")
    # The cost of `untested-change` depends on how coverage is measured, and not on stored data.
    fixed_costs = [
        finding for finding in result["findings"] if finding["rule"] != "untested-change"
    ]
    return {
        **{key: result[key] for key in ("verdict", "total_score", "policy", "task")},
        "dimensions": {
            name: (entry["score"], entry["weight"]) for name, entry in result["dimensions"].items()
        },
        "checks": sorted(select_fields(result["auto_checks"], "name", "result")),
        "criteria": select_fields(result["criteria"], "description", "status"),
        "findings": set(select_fields(result["findings"], *finding_fields)),
        "points": set(select_fields(fixed_costs, "fingerprint", "points")),
        "waivers": select_fields(result["waivers"], "fingerprint", "by", "reason"),
        "prompt_hash": result["run"]["prompt_hash"],
    }


@pytest.fixture
def runner_without_checkout(project, github):
    """A later job for the commit that the released result is about."""
    runner = Runner(project, github)
    runner.workspace.mkdir()
    github.open_pull(RESULT["run"]["head"])
    return runner


def test_released_result_matches_the_schema():
    schema = json.loads((ROOT / "schemas/result.schema.json").read_bytes())
    jsonschema.validate(RESULT, schema)


def test_trend_reads_the_released_result(tmp_path):
    process = run_gate("trend", RESULT_PATH, "--json", cwd=tmp_path)

    report = json.loads(process.stdout)
    (run,) = report["runs"]
    assert (process.exit_code, report["skipped"]) == (0, [])
    assert (run["run_id"], run["verdict"]) == (RESULT["run"]["run_id"], "borderline")
    assert run["scores"] == decode_hidden_state(COMMENT)["scores"]
    assert report["findings"]["out-of-scope"] == 1


def test_baseline_reads_the_released_result(project):
    project.start().commit({"app.py": "RATE = 5\n"})

    deltas = project.check("--no-run", "--baseline", RESULT_PATH)["run"]["deltas"]

    assert (deltas["project_fit"], deltas["style"], deltas["scope"]) == (1.0, 3.5, 9.0)


def test_publish_mode_posts_the_released_result(runner_without_checkout, github):
    runner = runner_without_checkout
    (runner.workspace / "scoregate-result").mkdir()
    shutil.copy(RESULT_PATH, runner.workspace / "scoregate-result")
    github.add_review("maintainer", "APPROVED")

    step = runner.run("workflow_run", runner.create_run_event(), mode="publish")

    assert (step.exit_code, step.outputs["verdict"], step.outputs["score"]) == (
        0,
        "borderline",
        "5.8",
    )
    comment = runner.get_comment()
    assert decode_hidden_state(comment) == decode_hidden_state(COMMENT) | {"approved": True}
    for text in ("303958923e65", "Tracked elsewhere", "Reads well on a phone", "77.5"):
        assert text in comment


def test_released_comment_is_updated_and_its_scores_are_the_baseline(runner, github):
    comment_id = github.add_comment(BOT, COMMENT)["id"]
    runner.project.commit({"locked/notes.md": None})
    runner.open_pull()

    runner.run(task=TASK_PATH)

    assert [comment["id"] for comment in github.comments] == [comment_id]
    state = decode_hidden_state(runner.get_comment())
    assert (state["key"], state["head"]) == ("gate", runner.resolve_commit("pr"))
    assert state["scores"]["scope"] == 4.0
    (scope_row,) = (row for row in runner.get_comment().split("\n") if "| 5% |" in row)
    assert "▲3" in scope_row


@pytest.mark.parametrize(
    ("comments", "is_approved", "expected_rerun_count"),
    [
        pytest.param([WAIVER], False, 0, id="state is current"),
        pytest.param([WAIVER, "/gate waive 303958923e65 Agreed"], False, 1, id="new waiver"),
        pytest.param([], False, 1, id="deleted waiver"),
        pytest.param([WAIVER], True, 1, id="new approval"),
    ],
)
def test_recheck_reads_the_released_hidden_state(
    runner_without_checkout, github, comments, is_approved, expected_rerun_count
):
    github.add_run()
    github.add_comment(BOT, COMMENT)
    for body in comments:
        github.add_comment("maintainer", body)
    if is_approved:
        github.add_review("maintainer", "APPROVED")

    assert runner_without_checkout.run(mode="recheck").exit_code == 0
    assert len(github.find_requests("POST .*/rerun")) == expected_rerun_count


def test_released_policy_and_task_give_the_released_result(runner, github, model_server):
    github.add_comment("author", WAIVER)  # counts only under `self_waive`

    step = runner.run(task=TASK_PATH)

    result = runner.read_result()
    # Most of the task's criteria are met, which makes the remaining ones a warning.
    expected_findings = [
        finding | {"level": "warn"} if finding["rule"] == "criterion-unverified" else finding
        for finding in RESULT["findings"]
    ]
    assert summarize_result(result) == summarize_result(RESULT | {"findings": expected_findings})
    assert step.exit_code == 1  # `borderline: approve`, and there is no approval
    custom_rules = select_fields(result["findings"], "message", "remedy")
    assert ("Use the logger.", "Call `log.info`.") in custom_rules
    assert set(select_fields(model_server.requests, "path", "model")) == {
        ("/v1/messages", "stand-in")
    }


def test_released_policy_requires_a_task(runner):
    runner.run()

    assert ("task-missing",) in select_fields(runner.read_result()["findings"], "rule")


def test_released_task_aliases_keep_their_meaning(project):
    project.start().commit({"shop/rate.py": "RATE = 5\n"})

    task = project.check("--no-run", "--task", RELEASED_DIRECTORY / "task-aliases.yml")["task"]

    assert task["goal"] == "Add a reduced rate"
    assert (task["in_scope"], task["out_of_scope"]) == (["shop/"], ["billing/"])


@pytest.mark.parametrize("path", ["action.yml", "runner/action.yml"])
def test_actions_keep_the_released_inputs_and_outputs(path):
    action = yaml.safe_load((ROOT / path).read_bytes())
    optional_inputs = "path task policy name prompt profile session-log model-key".split()
    released_defaults = dict.fromkeys(optional_inputs) | {
        "github-token": "${{ github.token }}",
        "mode": "full",
        "enforce": "true",
        "out": "scoregate-result",
        "workflow": "gate.yml",
    }

    defaults = {name: entry.get("default") for name, entry in action["inputs"].items()}
    assert released_defaults.items() <= defaults.items()
    assert not any(entry.get("required") for entry in action["inputs"].values())
    assert action["outputs"].keys() >= {"verdict", "score", "result", "run-id"}
