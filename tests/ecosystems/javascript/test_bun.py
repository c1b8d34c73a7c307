import pytest

from tests.support.running import get_outcomes, get_summaries, run_command

BUN = "node_modules/.bin/bun"
SUMS = """\
describe("sums", () => {
  describe("of two", () => test("wrong", () => expect(250).toBe(350)));
  test("right", () => expect(process.env.SCOREGATE_HOOK_CONFIG).toBe(undefined));
  test.skip("skipped", () => {});
  test.todo("later");
});
"""


@pytest.mark.parametrize("options", ["", "--isolate", "--parallel=2 --parallel-delay=0"])
def test_reports_every_outcome(web, options):
    web.commit({"my app/a.test.ts": SUMS, "b.test.js": 'throw new Error("cannot load");'})
    run = run_command(web, f"{BUN} test {options}")
    assert get_outcomes(run) == {
        "my app/a.test.ts::sums::of two::wrong": "failed",
        "my app/a.test.ts::sums::right": "passed",
        "my app/a.test.ts::sums::skipped": "skipped",
        "my app/a.test.ts::sums::later": "skipped",
        "b.test.js": "failed",
    }
    summaries = get_summaries(run)
    assert summaries["my app/a.test.ts::sums::of two::wrong"] == "Expected: 350, Received: 250"
    assert "cannot load" in summaries["b.test.js"]
    assert (run.error, run.is_partial, run.exit_code) == (None, False, 1)


def test_records_concurrent_invocations_of_a_package_script(web):
    files = {f"{name}/a.test.js": 'test("a", () => Bun.sleep(50));' for name in "xyz"}
    files |= {f"{name}/package.json": '{"scripts": {"test": "bun test"}}' for name in "xyz"}
    script = f"for name in x y z; do (cd $name && ../{BUN} run test) & done; wait"
    run = run_command(web.commit(files), script)
    assert get_outcomes(run) == {f"{name}/a.test.js::a": "passed" for name in "xyz"}


def test_detects_bail_and_an_early_exit(web):
    web.commit({"a.test.js": SUMS, "exit.test.js": 'test("a", () => process.exit(0));'})
    assert run_command(web, f"{BUN} test --bail a.test").is_partial
    run = run_command(web, f"{BUN} test exit")
    assert (run.exit_code, run.error) == (0, "bun ended before its tests did, in `exit.test.js::a`")


def test_other_subcommands_and_the_configured_report_are_unaffected(web):
    web.commit({"a.js": "console.log(6 * 7);", "a.test.js": 'test("a", () => {});'})
    run = run_command(web, f"{BUN} a.js && {BUN} build a.js && {BUN} pm pkg get scripts.jest")
    assert (run.exit_code, run.tests, run.output[:2]) == (0, None, "42")
    web.commit({"bunfig.toml": '[test.reporter]\njunit = "junit.xml"\n'})
    assert run_command(web, f"{BUN} test && test -s junit.xml").exit_code == 0


def test_an_expected_failure_is_not_a_pass(web):
    web.commit({"a.test.js": 'test("a", () => {});\ntest.failing("b", () => expect(1).toBe(2));\n'})
    run = run_command(web, f"{BUN} test")
    assert get_outcomes(run) == {"a.test.js::a": "passed", "a.test.js::b": "skipped"}
