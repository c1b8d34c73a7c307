"""The generated workflows, and the reusable ones that have the same jobs."""

import pytest
import yaml

from tests.support.project import ROOT
from tests.support.workflows import GATE_WORKFLOW, render_workflows_for


def load_generated(path=GATE_WORKFLOW, **options):
    return yaml.safe_load(render_workflows_for("make test", **options)[path])


@pytest.mark.parametrize("single_job", [False, True])
def test_edited_description_neither_cancels_nor_skips_the_check(single_job):
    workflow = load_generated(single_job=single_job)
    condition = workflow["concurrency"]["cancel-in-progress"]
    assert condition == "${{ github.event.action == 'synchronize' }}"
    assert "if" not in workflow["jobs"]["gate"]


def test_cache_is_saved_after_a_failing_check():
    steps = load_generated()["jobs"]["gate"]["steps"]
    names = [step["uses"].partition("@")[0] for step in steps]
    check_index = names.index("OWNER/scoregate/runner")
    restore, save = steps[check_index - 1], steps[check_index + 1]
    assert save["uses"] == restore["uses"].replace("cache/restore", "cache/save")
    assert "!cancelled()" in save["if"]
    assert save["with"].items() <= restore["with"].items()


@pytest.mark.parametrize(
    ("reusable_name", "generated_name"),
    [("reusable-gate.yml", "gate.yml"), ("reusable-follow-up.yml", "gate-follow-up.yml")],
)
def test_reusable_workflow_has_the_generated_jobs(reusable_name, generated_name):
    text = (ROOT / ".github/workflows" / reusable_name).read_text()
    jobs = yaml.safe_load(text.replace("$/runner", "OWNER/scoregate/runner@v1"))["jobs"]
    for job in jobs.values():
        job["runs-on"] = "ubuntu-latest"
        job["steps"] = [step for step in job["steps"] if "inputs." not in step.get("if", "")]
        for step in job["steps"]:
            step["with"].pop("policy-token", None)
    assert jobs == load_generated(f".github/workflows/{generated_name}")["jobs"]


def test_node_setup_does_not_need_corepack():
    workflow = yaml.safe_load(render_workflows_for("pnpm test")[GATE_WORKFLOW])
    _checkout, setup_node, install, *_ = workflow["jobs"]["gate"]["steps"]
    assert setup_node["with"] == {"node-version": "26"}
    assert install["run"] == "npm install --global pnpm"
