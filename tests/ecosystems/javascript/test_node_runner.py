import pytest

from tests.support.project import summarize_findings
from tests.support.running import get_outcomes, get_summaries, needs, run_command

pytestmark = needs("node")

PASSING = {
    "test/slug.test.js::joins words": "passed",
    "test/slug.test.js::trims the ends": "passed",
}
MIXED_OUTCOMES = """\
import assert from "node:assert/strict";
import { describe, it } from "node:test";

describe("sums", () => {
  describe("small", () => it("wrong", () => assert.equal(250, 350)));
  it("right", () => assert.equal(process.env.SCOREGATE_HOOK_CONFIG, undefined));
  it("skipped", { skip: "no printer" }, () => {});
  it("later \\ud800", { todo: true }, () => assert.fail());
});
"""


@pytest.fixture
def slug(project):
    return project.start(starter="slug")


@needs("npm")
def test_node_test_reports_every_outcome_under_npm(slug):
    slug.commit(
        {"test/a.test.js": MIXED_OUTCOMES, "test/b.test.js": 'import { x } from "../src/slug.js";'}
    )
    run = run_command(slug, "npm test")
    assert get_outcomes(run) == PASSING | {
        "test/a.test.js::sums::small::wrong": "failed",
        "test/a.test.js::sums::right": "passed",
        "test/a.test.js::sums::skipped": "skipped",
        "test/a.test.js::sums::later ?": "skipped",
        "test/b.test.js": "failed",
    }
    summaries = get_summaries(run)
    assert summaries["test/a.test.js::sums::small::wrong"] == "strictEqual: got 250, expected 350"
    assert "does not provide an export named 'x'" in summaries["test/b.test.js"]
    assert [test.line for test in run.tests if test.name == "sums::right"] == [6]
    assert (run.error, run.is_partial) == (None, False)


@pytest.mark.parametrize(
    "script",
    [
        "node --test --test-reporter=dot",
        "NODE_OPTIONS=--no-warnings node --test",
        "node test/slug.test.js",
    ],
)
def test_node_test_is_instrumented_under_every_launcher(slug, script):
    run = run_command(slug, script)
    assert (get_outcomes(run), run.exit_code, run.error) == (PASSING, 0, None)


def test_an_expected_failure_is_skipped_and_an_unexpected_pass_fails(slug):
    source = """
import test from "node:test";
test("flag", { expectFailure: true }, () => { throw new Error("bug"); });
test("empty reason", { expectFailure: "" }, () => { throw new Error("bug"); });
test.expectFailure("method", () => { throw new Error("bug"); });
test("passes", { expectFailure: true }, () => {});
test("disabled", { expectFailure: false }, () => {});
"""
    assert get_outcomes(run_command(slug.commit({"a.js": source}), "node --test a.js")) == {
        "a.js::flag": "skipped",
        "a.js::empty reason": "skipped",
        "a.js::method": "skipped",
        "a.js::passes": "failed",
        "a.js::disabled": "passed",
    }


def test_marking_a_broken_test_as_an_expected_failure_blocks(slug):
    marker = ("test/slug.test.js", '"joins words", ', '"joins words", { expectFailure: true }, ')
    slug.commit(edit=[("src/slug.js", '"-"', '"_"'), marker])
    [finding] = summarize_findings(slug.check(), "failure-hidden")
    assert finding.startswith("failure-hidden test/slug.test.js")


def test_early_exit_is_an_error_only_in_a_selected_file(slug):
    slug.commit({"test/a.test.js": 'import t from "node:test"; t("x", () => process.exit(0));'})
    assert (
        run_command(slug, "node --test").error
        == "node ended before its tests did, in `test/a.test.js`"
    )
    selected_run = run_command(slug, "node --test", suites=["test/slug.test.js"])
    assert (get_outcomes(selected_run), selected_run.error) == (PASSING, None)
    assert run_command(slug, "node --test", suites=["test/deleted.js"]).tests == ()
