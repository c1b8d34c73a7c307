"""Jest, Vitest, ESLint, tsc and pyright, as npm installs them."""

import pytest

from tests.support.project import summarize_findings
from tests.support.running import get_locations, get_outcomes, get_summaries, needs, run_command
from tests.support.tools import TOOLS_DIRECTORY, report_missing_tool

pytestmark = needs("npm")

SUMS = """\
describe("sums", () => {
  test("wrong", () => expect(250).toBe(350));
  test("right", () => expect(process.env.SCOREGATE_HOOK_CONFIG).toBe(undefined));
  test.skip("skipped", () => {});
  test.todo("later");
});
"""
CUSTOM_REPORTER = 'class { onRunComplete() { this.onTestRunEnd() } onFinished() { this.onTestRunEnd() } onTestRunEnd() { console.log("custom reporter") } }'  # noqa: E501


@pytest.mark.parametrize(
    ("runner", "summary"),
    [
        ("jest", "Expected: 350, Received: 250"),
        ("vitest", "AssertionError: expected 250 to be 350 // Object.is equality"),
    ],
)
def test_reports_every_outcome_and_keeps_the_configured_reporter(web, runner, summary):
    web.commit(
        {
            "a.test.js": SUMS,
            "b.test.js": 'throw new Error("cannot load");',
            "custom.cjs": f"module.exports = {CUSTOM_REPORTER}",
            "jest.config.js": 'module.exports = { reporters: ["./custom.cjs"] };',
            "vitest.config.mjs": 'export default { test: { reporters: ["./custom.cjs", "junit"], '
            'outputFile: { junit: "custom.xml" } } };',
        }
    )
    run = run_command(web, f"npm run {runner}")
    assert get_outcomes(run) == {
        "a.test.js::sums::wrong": "failed",
        "a.test.js::sums::right": "passed",
        "a.test.js::sums::skipped": "skipped",
        "a.test.js::sums::later": "skipped",
        "b.test.js": "failed",
    }
    assert get_summaries(run)["a.test.js::sums::wrong"] == summary
    assert "cannot load" in get_summaries(run)["b.test.js"]
    assert (run.error, run.is_partial, run.exit_code) == (None, False, 1)
    assert "custom reporter" in run.output
    assert runner == "jest" or "sums &gt; wrong" in (web.root / "custom.xml").read_text()


@pytest.mark.parametrize("runner", ["jest", "vitest"])
def test_selects_files_and_detects_bail(web, runner):
    web.commit({"[a].test.js": SUMS, "b.test.js": 'test("b", () => expect(1).toBe(2));'})
    selected_run = run_command(web, f"npm run {runner}", suites=["[a].test.js", "deleted.test.js"])
    assert {test.suite for test in selected_run.tests} == {"[a].test.js"}
    empty_run = run_command(web, f"npm run {runner}", suites=["deleted.test.js"])
    assert (empty_run.tests, empty_run.error, empty_run.exit_code) == ((), None, 0), (
        empty_run.output
    )
    bailed = run_command(web, f"npm run {runner} -- --bail{'=1' * (runner == 'vitest')}")
    assert (bailed.is_partial, bailed.error) == (True, None)


def test_early_exit_of_jest_is_an_error(web):
    run = run_command(
        web.commit({"a.test.js": 'test("a", () => process.exit(0));'}), "npm run jest"
    )
    assert (run.exit_code, run.error) == (0, "jest ended before its tests did, in `a.test.js`")


@pytest.mark.parametrize(
    "script", ["jest --maxWorkers=2 --no-cache", "vitest --globals --pool=forks"]
)
def test_a_worker_crash_makes_the_run_partial(web, script):
    crash = 'test("a", () => process.kill(process.pid, "SIGKILL"));'
    run = run_command(
        web.commit({"a.test.js": crash, "b.test.js": 'test("b", () => {});'}), f"npx {script}"
    )
    assert (run.succeeded, run.is_partial, run.uninstrumented) == (False, True, False), run.output


@pytest.mark.parametrize(
    ("settings", "expected_rule"),
    [
        ('{ reporters: [{ onInit() { throw new Error("no licence"); } }] }', "inconclusive"),
        ('{ globalSetup: "./absent.js" }', "inconclusive"),
        ('{ include: ["absent.js"] }', "nothing-ran"),
    ],
    ids=["reporter", "global-setup", "no-tests"],
)
@pytest.mark.slow
def test_vitest_that_crashes_on_both_sides_differs_from_no_tests(web, settings, expected_rule):
    web.commit({"vitest.config.mjs": f"export default {{ test: {settings} }};", "a.test.js": SUMS})
    web.run_shell("git branch -f main")
    web.commit({"sums.js": "export const ZERO = 0;\n"})
    result = web.check(policy={"toolchain": {"test": "npm run vitest"}})
    assert (summarize_findings(result), result["notices"]) == ([expected_rule], [])
    assert (result["verdict"] == "fail") is (expected_rule == "inconclusive")


def test_eslint_fixes_nothing(web):
    settings = 'export default [{ rules: { "prefer-const": "error", "no-undef": "warn" } }];'
    web.commit(
        {"eslint.config.mjs": settings, "my app/a.js": "let a = 1;\nb(a);\n", "c.js": "let ="}
    )
    run = run_command(web, "npm run lint", "lint")
    assert get_locations(run) == ["c.js:1 ", "my app/a.js:1 prefer-const", "my app/a.js:2 no-undef"]
    assert (web.root / "my app/a.js").read_text().startswith("let")


@pytest.mark.parametrize(
    ("script", "location"),
    [
        ("npx tsc --noEmit", "a.ts:1 TS2322"),
        ("npx tsc --noEmit --pretty", "a.ts:1 TS2322"),
        ("npx pyright a.py", "a.py:1 reportAssignmentType"),
    ],
)
def test_parses_type_checker_diagnostics(web, script, location):
    settings = '{"files": ["a.ts"], "compilerOptions": {"types": []}}'
    web.commit({"a.ts": "const a: number = '';", "tsconfig.json": settings, "a.py": "a: int = ''"})
    assert get_locations(run_command(web, script, "typecheck")) == [location]


def test_vitest_on_vite_6_loads_the_reporter_from_outside_the_project(project):
    program = TOOLS_DIRECTORY / "npm-vite6/node_modules/.bin/vitest"
    if not program.exists():
        report_missing_tool("Vitest on Vite 6")
    project.start({"package.json": "{}", "a.test.js": 'test("a", () => {});\n'})
    run = run_command(project, f"{program} run --globals")
    assert get_outcomes(run) == {"a.test.js::a": "passed"}
    assert [test.line for test in run.tests] == [1]
