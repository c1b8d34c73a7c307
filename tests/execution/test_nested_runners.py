"""A runner without a hook can start a supported runner, whose failures are expected."""

import pytest

from tests.support.project import summarize_findings
from tests.support.running import needs, run_command

pytestmark = needs("node")

FIXTURE = """const test = require("node:test");
test("passes", () => {});
test("fails", () => { throw new Error("expected"); });
"""
RUNNER = """const { spawnSync } = require("child_process");
const { status } = spawnSync(process.execPath, ["--test", "fixture.js"]);
process.exit(status === require(process.cwd() + "/expected.js") ? 0 : 1);
"""
FILES = {"fixture.js": FIXTURE, "expected.js": "module.exports = 1;\n"}


def test_old_inner_failure_does_not_excuse_a_new_exit_code(project):
    project.start({**FILES, "run.js": RUNNER}).commit({"expected.js": "module.exports = 2;\n"})
    result = project.check(policy={"toolchain": {"test": "node run.js"}})
    assert summarize_findings(result, "test-failed") == ["test-failed"]


def test_runner_that_a_known_runner_starts_is_not_recorded(project):
    project.start({**FILES, "node_modules/ava/cli.js": RUNNER})
    run = run_command(project, "node node_modules/ava/cli.js")
    assert (run.exit_code, run.tests) == (0, None)


PASSING_FIXTURE = FIXTURE.replace("throw", "return")
FAILING_FIXTURE = FIXTURE.replace('test("passes", () => {});', "")
LENIENT_RUNNER = RUNNER.replace(": 1", ": 0")


@pytest.mark.parametrize(
    ("command", "base", "head", "expected"),
    [
        ("node run.js", {}, {"fixture.js": FIXTURE.replace("fails", "b")}, "inconclusive review"),
        ("node run.js", {"fixture.js": FAILING_FIXTURE}, {"a.md": "a"}, "inconclusive review"),
        (
            "node run.js",
            {"fixture.js": PASSING_FIXTURE, "expected.js": "module.exports = 0;\n"},
            {"fixture.js": FIXTURE, "run.js": LENIENT_RUNNER},
            "test-failed block",
        ),
        (
            "node run.js",
            {"fixture.js": PASSING_FIXTURE, "run.js": LENIENT_RUNNER},
            {"fixture.js": FIXTURE},
            "test-failed block",
        ),
        (
            "node run.js",
            {"fixture.js": PASSING_FIXTURE, "run.js": LENIENT_RUNNER},
            {"fixture.js": f"undefinedName;\n{PASSING_FIXTURE}"},
            "test-failed block",
        ),
        (
            "node --test fixture.js || true",
            {"fixture.js": PASSING_FIXTURE},
            {"fixture.js": FIXTURE},
            "test-failed block",
        ),
    ],
    ids=[
        "added failure",
        "only old failures",
        "edited runner",
        "lenient runner",
        "load error",
        "or true",
    ],
)
def test_failure_that_an_own_runner_accepts_needs_review(project, command, base, head, expected):
    project.start({**FILES, "run.js": RUNNER, **base}).commit(head)
    policy = {"toolchain": {"test": command}, "test_evidence": {"coverage": False}}
    findings = project.check(policy=policy)["findings"]
    rules = ("inconclusive", "test-failed", "failure-hidden")
    assert [f"{f['rule']} {f['level']}" for f in findings if f["rule"] in rules] == [expected]
