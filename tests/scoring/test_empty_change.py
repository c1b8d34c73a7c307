"""An empty change is reported as such in every output, and has no score."""

import json
from contextlib import closing

import pytest

from gate.reporters import render_result
from gate.support import schema
from tests.support.github import GitHub
from tests.support.job import Runner
from tests.support.project import GATE_TOKEN, summarize_findings


@pytest.fixture
def empty_change(project):
    return project.start({"a.py": "a = 1\n"})


def create_task(required_path):
    criterion = {"description": "The file exists", "verify": {"exists": required_path}}
    return {"task_goal": "Add a file", "acceptance_criteria": [criterion]}


@pytest.mark.parametrize("task", [None, create_task("a.py")], ids=["no-task", "criterion-met"])
def test_nothing_is_scored(empty_change, task):
    process = empty_change.run_check("--format", "json", task=task)

    result = json.loads(process.stdout)
    assert (process.exit_code, result["nothing_changed"], result["total_score"]) == (0, True, None)
    assert {entry["score"] for entry in result["dimensions"].values()} == {None}
    assert result["harness"]["score"] is None
    assert schema.find_violations(result, schema.load_schema("result")) == []
    assert render_result(result, "text").startswith(
        "Nothing changed\nNothing changed against `main`"
    )
    assert render_result(result, "markdown").startswith("### ➖ Nothing changed\n")


def test_an_unmet_criterion_still_blocks(empty_change):
    process = empty_change.run_check("--format", "json", task=create_task("b.py"))

    result = json.loads(process.stdout)
    assert (process.exit_code, summarize_findings(result)) == (1, ["criterion-unmet"])
    assert (result["total_score"], result["harness"]["score"]) == (0, 0)
    assert render_result(result, "text").startswith("Blocked · nothing changed\n")


def test_an_unverified_criterion_still_needs_review(empty_change):
    result = empty_change.check(task={"task_goal": "Sell", "acceptance_criteria": ["It sells"]})

    assert render_result(result, "text").startswith("Needs review · nothing changed\n")


def test_the_trend_does_not_count_it_as_a_pass(empty_change):
    output_directory = empty_change.temp_directory / "runs"
    empty_change.check("--out", output_directory)

    output = empty_change.run_gate("trend", output_directory).stdout

    assert "no change" in output
    assert "pass" not in output


def test_the_comment_and_the_check_run_say_that_nothing_changed(empty_change):
    empty_change.run_shell("git commit -q --allow-empty -m empty")
    with closing(GitHub(GATE_TOKEN)) as github:
        job = Runner(empty_change, github)
        job.open_pull()

        assert job.run().exit_code == 0
        assert "### ➖ Nothing changed" in job.get_comment()
        [check_run] = github.checks
        assert check_run["output"]["title"] == "Nothing changed"
        assert check_run["conclusion"] == "success"
