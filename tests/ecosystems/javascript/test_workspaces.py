"""pnpm and Turborepo, on a workspace whose package `cart` has an old failure."""

import json

import pytest

from tests.support.project import summarize_findings
from tests.support.running import get_outcomes, run_command

PNPM = "pnpm --recursive --workspace-concurrency=1 test"
TURBO = "turbo run test --concurrency=1"
TEST = 'require("node:test")("a", () => require("node:assert").equal(require("./index.js"), 1));'


def format_manifest(name, script="node --test", **fields):
    return {
        f"packages/{name}/package.json": json.dumps(
            {"name": name, "scripts": {"test": script}, **fields}
        )
    }


@pytest.fixture
def workspace(project, node_tools):
    version = project.run_shell("pnpm --version").strip()
    files = {
        ".gitignore": "node_modules\n.turbo\n",
        "package.json": json.dumps({"name": "root", "packageManager": f"pnpm@{version}"}),
        "pnpm-workspace.yaml": "packages: [packages/*]\npmOnFail: ignore\n",
        "turbo.json": '{"tasks": {"test": {}}}',
    }
    for name, value in (("cart", 0), ("tax", 1)):
        files |= format_manifest(name)
        files[f"packages/{name}/index.js"] = f"module.exports = {value};\n"
        files[f"packages/{name}/a.test.js"] = TEST
    return project.start(files, shell="pnpm install --offline")


@pytest.mark.parametrize("script", [PNPM, TURBO, "turbo test --no-cache --env-mode strict"])
def test_old_failure_does_not_cancel_the_other_packages(workspace, script):
    # A cached task would record no results.
    workspace.run_shell("turbo run test --filter=tax")
    run = run_command(workspace, script)
    assert get_outcomes(run) == {
        "packages/cart/a.test.js::a": "failed",
        "packages/tax/a.test.js::a": "passed",
    }
    assert (run.error, run.is_partial) == (None, False)


@pytest.mark.parametrize(
    ("script", "files"),
    [
        (PNPM, format_manifest("tax", "false")),
        (TURBO, format_manifest("tax", "false")),
        (PNPM, format_manifest("cart", "node --test && node --check index.js")),
        (PNPM, format_manifest("tax", dependencies={"cart": "workspace:*"})),
        (f"{PNPM.replace(' test', '')} --bail test", {}),
        (TURBO, {"turbo.json": '{"tasks": {"test": {"dependsOn": ["^test"]}}}'}),
    ],
    ids=["pnpm-no-results", "turbo-no-results", "later-step", "dependent", "bail", "depends-on"],
)
def test_task_that_an_old_failure_may_hide_makes_the_run_partial(workspace, script, files):
    run = run_command(workspace.commit(files), script)
    assert (len(run.failures), run.is_partial) == (1, True), run.output


def test_detected_pnpm_command_runs_in_sandboxes(workspace):
    workspace.commit({"packages/tax/index.js": "module.exports = 2 - 1;\n"})
    assert summarize_findings(workspace.check()) == []
    workspace.commit(
        {"packages/tax/index.js": "module.exports = 2;\n"},
        edit=[("packages/tax/a.test.js", '("a",', '("a", { skip: true },')],
    )
    assert "failure-hidden" in {finding["rule"] for finding in workspace.check()["findings"]}


@pytest.mark.parametrize(
    ("script", "tax_script", "is_partial"),
    [
        ("npm test --workspaces", "node --test", False),
        ("npm test --workspaces", "false", True),
        ("npm test", "false", True),
        ("npm test --silent --workspaces", "false", True),
        ("yarn workspaces foreach -A run test", "false", True),
    ],
)
def test_npm_and_yarn_workspaces_are_partial_if_a_package_may_fail_without_results(
    workspace, yarn, script, tax_script, is_partial
):
    root = {"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}
    workspace.commit({"package.json": json.dumps(root), **format_manifest("tax", tax_script)})
    if script.startswith("yarn"):
        workspace.run_shell("rm -r node_modules; touch yarn.lock; yarn install")
    run = run_command(workspace, script)
    assert (len(run.failures), run.is_partial) == (1, is_partial), run.output
