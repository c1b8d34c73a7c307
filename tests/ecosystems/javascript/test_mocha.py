import pytest

from tests.support.running import get_outcomes, get_summaries, run_command

MOCHA = "node_modules/.bin/mocha"
SUMS = """\
const assert = require("assert");
describe("sums", () => {
  it("wrong", () => assert.strictEqual(250, 350));
  it("right", () => assert.strictEqual(process.env.SCOREGATE_HOOK_CONFIG, undefined));
  it.skip("skipped", () => {});
  it("later");
});
"""
OUTCOMES = {
    "test/sums.js::sums::wrong": "failed",
    "test/sums.js::sums::right": "passed",
    "test/sums.js::sums::skipped": "skipped",
    "test/sums.js::sums::later": "skipped",
}


@pytest.mark.parametrize("options", ["", "--parallel --jobs 2", "--node-option no-warnings"])
def test_reports_every_outcome_and_keeps_the_configured_reporter(web, options):
    web.commit({"test/sums.js": SUMS, ".mocharc.yml": "reporter: tap\n"})
    run = run_command(web, f"{MOCHA} {options}")
    assert get_outcomes(run) == OUTCOMES
    assert [test.line for test in run.tests] == [3, 4, 5, 6]
    summary = get_summaries(run)["test/sums.js::sums::wrong"]
    assert summary.replace("'", "") == "strictEqual: got 250, expected 350"  # workers send strings
    assert (run.error, run.is_partial, run.exit_code) == (None, False, 1)
    assert "# pass 1" in run.output


def test_continues_after_a_file_that_does_not_load(web):
    broken = 'describe("a", () => { it("a", () => {}); throw new Error("cannot load"); });'
    web.commit({"test/a.js": broken, "test/b.js": 'it("b", () => {});'})
    run = run_command(web, MOCHA)
    assert get_outcomes(run) == {"test/a.js": "failed", "test/b.js::b": "passed"}
    assert (get_summaries(run), run.exit_code) == ({"test/a.js": "Error: cannot load"}, 1)
    assert run_command(web, MOCHA, suites=["test/b.js"]).exit_code == 0


def test_failed_hook_fails_the_tests_that_it_drops(web):
    source = """\
describe("setup", () => { before(() => { throw new Error("no database"); }); it("a", () => {}); });
describe("teardown", () => { after(() => { throw new Error("leak"); }); it("b", () => {}); });
"""
    run = run_command(web.commit({"test/a.js": source}), MOCHA)
    assert get_summaries(run) == {
        "test/a.js::setup::a": "Error: no database",
        'test/a.js::teardown::"after all" hook for "b"': "Error: leak",
    }
    assert not run.is_partial


def test_selection_keeps_the_root_hooks_of_other_files(web):
    web.commit(
        {
            "test/a.js": 'before(() => { globalThis.rate = 2; }); it("a", () => {});',
            "test/b.js": 'it("b", () => rate);',
        }
    )
    selected_run = run_command(web, MOCHA, suites=["test/b.js"])
    assert get_outcomes(selected_run) == {"test/b.js::b": "passed"}
    empty_run = run_command(web, MOCHA, suites=["test/deleted.js"])
    assert (empty_run.tests, empty_run.error, empty_run.exit_code) == ((), None, 0)


def test_detects_bail_retries_and_an_early_exit(web):
    flaky = 'let count = 0; it("flaky", function () { this.retries(1); if (!count++) throw 1; });'
    web.commit(
        {"test/sums.js": SUMS, "flaky.js": flaky, "exit.js": 'it("a", () => process.exit());'}
    )
    assert run_command(web, f"{MOCHA} --bail").is_partial
    assert [test.retried for test in run_command(web, f"{MOCHA} flaky.js").tests] == [True]
    run = run_command(web, f"{MOCHA} exit.js")
    assert (run.exit_code, run.error) == (0, "mocha ended before its tests did, in `exit.js::a`")
