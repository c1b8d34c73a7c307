"""A tool that is not installed: an error if the policy names it, a review if it was detected."""

import json

from tests.support.project import summarize_findings

MAKEFILE = "test:\n\tgrep -q good state.sh\n"
PACKAGE = {"package.json": json.dumps({"scripts": {"lint": "absent-linter ."}})}


def test_other_commands_still_give_their_results(project):
    project.start({"Makefile": MAKEFILE, "state.sh": "good\n", **PACKAGE})
    result = project.commit({"state.sh": "good enough\n"}).check()
    assert (result["verdict"], summarize_findings(result)) == ("borderline", ["inconclusive"])
    assert "`npm install --no-package-lock`" in result["findings"][0]["remedy"]
    assert [(check["name"], check["result"]) for check in result["auto_checks"][:2]] == [
        ("test", "pass"),
        ("lint", "skip"),
    ]
    assert project.commit({"state.sh": "bad\n"}).check()["verdict"] == "fail"


def test_missing_build_tool_skips_only_its_own_project(project):
    scripts = {"build": "absent-bundler", "lint": "node check.js"}
    files = {"package.json": json.dumps({"scripts": scripts}), "a.test.js": 'require("./dist/a")'}
    project.start({"Makefile": MAKEFILE, "state.sh": "good\n", **files})
    result = project.commit({"state.sh": "good enough\n"}).check()
    assert result["verdict"] == "borderline"
    checks = {check["name"]: check["result"] for check in result["auto_checks"]}
    assert [checks[stage] for stage in ("test", "build", "lint")] == ["pass", "skip", "skip"]


def test_tool_that_the_policy_names_is_an_error(project):
    project.start({".gate.yml": "toolchain: {lint: absent-linter .}\n"})
    process = project.commit({"a.sh": "true\n"}).run_gate("check")
    assert (process.exit_code, "needs `absent-linter`" in process.stderr) == (2, True)


def test_change_that_calls_a_missing_tool_fails(project):
    project.start({"Makefile": MAKEFILE, "state.sh": "good\n"})
    assert project.commit({"Makefile": "test:\n\tabsent-runner\n"}).check()["verdict"] == "fail"
