"""Coverage and mutation of changed statements, under each runner."""

import json

import pytest

from tests.support.project import summarize_findings
from tests.support.running import needs, run_command
from tests.support.tracing import plan_new_files, trace_command

pytestmark = needs("npm")

COMMANDS = {
    "node": "node --test a.test.js",
    "jest": "node_modules/.bin/jest",
    "vitest": "node_modules/.bin/vitest --globals",
    "mocha": "node_modules/.bin/mocha --check-leaks a.test.js",
    "bun": "node_modules/.bin/bun test",
}
SOURCE = """\
exports.first = () =>
  1;
exports.second = () => {
  return 2;
};
exports.inChild = () =>
  3;
exports.inWorker = () =>
  4;
exports.unused = () =>
  5;
"""
TESTS = """\
const { execFileSync } = require("child_process");
const { Worker } = require("worker_threads");
const load = `require(${JSON.stringify(require.resolve("./src/a.js"))})`;
describe("a b", () => {
  it("first", () => void a.first());
  it("both", async () => void (await a.first(), a.second()));
  it("child", () => void execFileSync(process.execPath, ["-e", `${load}.inChild()`], { env: {} }));
});
it("worker", () => new Promise((resolve) => {
  new Worker(`${load}.inWorker()`, { eval: true, env: {} }).on("exit", () => resolve());
}));
"""
PRICES = """\
exports.applyDiscount = (price, percent) => {
  if (percent > 50) throw new RangeError("percent");
  return price - (price * percent) / 100;
};
exports.formatPrice = (price) => `$${price}`;
"""
BRANCHES = """\
exports.unused = (price) => {
  if (price) return 1;
  return 2;
};
"""


def create_test_file(runner, body):
    imports = {
        "node": 'const { describe, it } = require("node:test");\nconst a = require("./src/a.js");',
        "vitest": 'import a from "./src/a.js";',
    }
    return {"a.test.js": imports.get(runner, 'const a = require("./src/a.js");') + "\n" + body}


def check_tests(project, runner, body):
    project.commit({"src/a.js": PRICES, **create_test_file(runner, body)})
    return project.check(policy={"toolchain": {"test": COMMANDS[runner]}})


@pytest.mark.parametrize("runner", COMMANDS)
def test_attributes_statements_to_tests(web, runner):
    web.commit({"src/a.js": SOURCE, **create_test_file(runner, TESTS)})
    run, names_by_line = trace_command(web, COMMANDS[runner], "src/a.js")
    assert names_by_line == {
        2: ["a b::both", "a b::first"],
        4: ["a b::both"],
        7: ["a b::child"],
        9: [],
    }
    assert (run.trace.runtimes, run.trace.untraced) == ({"javascript"}, {})


@pytest.mark.parametrize("runner", COMMANDS)
def test_credits_an_assertion_and_lists_a_survivor(web, runner):
    assertion = "expect(price).toBe(80)"
    if runner in ("node", "mocha"):
        assertion = 'require("assert").equal(price, 80)'
    body = f"""describe("a (b)", () => it("discounts $", () => {{
      const price = a.applyDiscount(100, 20);
      a.formatPrice(price);
      {assertion};
    }}));"""
    result = check_tests(web, runner, body)
    (file,) = result["test_evidence"]["files"]
    counts = ("statements_changed", "statements_run", "mutants_tried", "mutants_detected")
    assert [file[name] for name in counts] == [4, 3, 3, 2]
    assert summarize_findings(result, "ineffective-tests") == []
    assert [f["line"] for f in result["findings"] if f["rule"] == "surviving-mutant"] == [5]


@pytest.mark.parametrize("runner", ["jest", "vitest", "mocha", "bun"])
@pytest.mark.slow
def test_a_crash_is_not_evidence(web, runner):
    """With the guard negated, the code under test throws a `RangeError`."""
    body = """const assert = require("assert");
    it("runs", () => assert.ok(a.applyDiscount(100, 20) && a.formatPrice(1)));"""
    findings = summarize_findings(check_tests(web, runner, body), "ineffective-tests")
    assert findings == ["ineffective-tests src/a.js:3"]


def test_a_check_that_a_traced_test_runs_has_its_own_tests(web, monkeypatch):
    monkeypatch.setenv("SCOREGATE_TEST", '["/outer/test_a.py", "test_a"]')
    body = 'it("formats", () => require("assert").equal(a.formatPrice(1), "$1"));'
    (file,) = check_tests(web, "node", body)["test_evidence"]["files"]
    assert file["mutants_detected"] == 1


def test_a_trial_of_mocha_ends_at_its_first_failure(web):
    log = web.temp_directory / "failures"
    body = f"""for (const name of ["a", "b"]) it(name, () => {{
      if (a.formatPrice(1) === "$1") return;
      setTimeout(() => require("fs").appendFileSync("{log}", "late"), 1000);
      require("fs").appendFileSync("{log}", name);
      require("assert").equal(a.formatPrice(1), "$1");
    }});"""
    web.commit({"src/a.js": PRICES, **create_test_file("mocha", body)})
    web.check(policy={"toolchain": {"test": COMMANDS["mocha"]}})
    assert log.read_text() == "a"


def test_recognizes_a_changed_test_with_a_computed_title(web):
    body = """describe("prices", () => {
      for (const price of [1, 2]) it("formats " + price, () => void a.formatPrice(price));
    });"""
    findings = summarize_findings(check_tests(web, "mocha", body), "ineffective-tests")
    assert findings == ["ineffective-tests src/a.js:5"]


def test_credits_a_test_whose_hook_runs_the_changed_code(web):
    old_test = 'it("old", () => void (a.applyDiscount?.(1, 2), a.formatPrice?.(1)));\n'
    web.commit({"src/a.js": "", **create_test_file("mocha", old_test)}).run_shell(
        "git branch -f main"
    )
    body = """describe("prices", () => {
      const assert = require("assert");
      let text;
      before(() => { text = a.formatPrice(5); });
      it("formats", () => { a.applyDiscount(1, 2); assert.equal(text, "$5"); });
    });"""
    result = check_tests(web, "mocha", old_test + body)
    assert result["test_evidence"]["mutation_not_measured"] is None
    assert summarize_findings(result, "ineffective-tests") == []


def test_a_mutant_that_another_file_detects_through_a_cache_is_no_survivor(web):
    source = "let rate;\nconst load = () =>\n  2 + 3;\nexports.get = () => (rate ??= load());\n"
    old_test = 'it("b", () => require("assert").equal(require("./src/a.js").get(), 5));'
    old_files = create_test_file("mocha", 'it("a", () => void a.get());')
    web.commit({"src/a.js": source, "b.test.js": old_test, **old_files})
    web.run_shell("git branch -f main")
    web.commit({"src/a.js": source.replace("2 + 3", "5")})
    result = web.check(policy={"toolchain": {"test": f"{COMMANDS['mocha']} b.test.js"}})
    assert result["test_evidence"]["files"][0]["mutants_tried"] == 1
    assert summarize_findings(result, "surviving-mutant") == []


def test_runs_whole_files_if_a_test_depends_on_an_earlier_one(web):
    body = """let price;
    it("prepares", () => { price = 5; });
    it("formats", () => require("assert").equal(a.formatPrice(price), "$5"));"""
    evidence = check_tests(web, "mocha", body)["test_evidence"]
    assert evidence["mutation_not_measured"] is None
    assert evidence["files"][0]["mutants_detected"] == 1


def test_runs_mutants_only_with_the_invocation_that_has_their_tests(web):
    body = 'it("formats", () => void (a.applyDiscount(1, 2), a.formatPrice(1)));'
    log = web.temp_directory / "starts"
    web.commit({"src/a.js": PRICES, **create_test_file("mocha", body)})
    web.commit({"other.js": f'require("fs").appendFileSync("{log}", "."); it("b", () => {{}});'})
    script = f"{COMMANDS['mocha']} && node_modules/.bin/mocha other.js"
    result = web.check(policy={"toolchain": {"test": script}})
    assert "surviving-mutant" in {finding["rule"] for finding in result["findings"]}
    assert log.read_text() == ".."  # the run of the head, and one control


@pytest.mark.parametrize(
    ("runner", "concurrent_tests"),
    [
        ("node", 'describe("s", { concurrency: true }, () => { it("x", wait); it("y", wait); });'),
        ("jest", 'it.concurrent("x", wait); it.concurrent("y", wait);'),
        ("vitest", 'it.concurrent("x", wait); it.concurrent("y", wait);'),
    ],
)
def test_attributes_concurrent_tests_to_their_file(web, runner, concurrent_tests):
    wait = "const wait = () => new Promise((r) => setTimeout(r, 5)).then(() => void a.second());\n"
    web.commit({"src/a.js": SOURCE, **create_test_file(runner, wait + concurrent_tests)})
    _, names_by_line = trace_command(web, COMMANDS[runner], "src/a.js")
    assert [name[-1] for name in names_by_line[4]] == ["x", "y"]


@pytest.mark.parametrize(
    ("runner", "statement", "reason"),
    [
        ("node", 'require("./dist/a.js")', "the tests load build output"),
        ("jest", 'require("./dist/a.js")', "the tests load build output"),
        ("bun", 'require("./dist/a.js")', "the tests load build output"),
        (
            "mocha",
            'require("assert").equal(require("fs").readFileSync("src/a.js").length, SIZE)',
            "a test reads it without a module loader",
        ),
    ],
)
def test_reports_code_that_bypasses_the_probes(web, runner, statement, reason):
    body = f'it("a", () => void {statement.replace("SIZE", str(len(SOURCE)))});'
    web.commit({"src/a.js": SOURCE, **create_test_file(runner, body)})
    run, _ = trace_command(web, f"cp -r src dist && {COMMANDS[runner]}", "src/a.js")
    assert run.trace.untraced == {"src/a.js": reason}


@pytest.mark.parametrize(
    ("version", "expected"),
    [("2.0.0", {"src/a.js": "the tests load an installed copy of its package"}), ("1.0.0", {})],
)
def test_only_a_copy_with_the_same_version_bypasses_the_probes(web, version, expected):
    copy = "vendored/node_modules/shop"
    files = {
        "src/package.json": '{"name": "shop", "version": "2.0.0"}',
        "src/a.js": SOURCE,
        f"{copy}/package.json": f'{{"name": "shop", "version": "{version}"}}',
        f"{copy}/a.js": SOURCE,
    }
    web.commit(files | create_test_file("node", f'it("a", () => void require("./{copy}/a.js"));'))
    run, _ = trace_command(web, COMMANDS["node"], "src/a.js")
    assert run.trace.untraced == expected


def test_does_not_replace_a_file_that_the_command_modifies(web):
    body = 'it("a", () => require("assert").equal(a.first(), 7));'
    web.commit({"src/a.js": SOURCE, **create_test_file("node", body)})
    script = f"echo 'exports.first = () => 7' >src/a.js && {COMMANDS['node']}"
    run, _ = trace_command(web, script, "src/a.js")
    assert run.trace.untraced == {"src/a.js": "the test command modifies it"}


@pytest.mark.parametrize(
    ("runner", "script"),
    [
        ("node", "node --test --experimental-test-coverage a.test.js"),
        ("jest", f"{COMMANDS['jest']} --coverage"),
        ("jest", f"{COMMANDS['jest']} --coverage --coverageProvider=v8"),
    ],
)
@pytest.mark.slow
def test_keeps_the_projects_coverage(web, runner, script):
    body = 'it("a", () => void a.applyDiscount(1, 2));'
    web.commit({"src/a.js": PRICES + BRANCHES, **create_test_file(runner, body)})
    runs = (run_command(web, script), trace_command(web, script, "src/a.js")[0])
    expected, actual = ([r for r in run.output.split("\n") if " | " in r] for run in runs)
    assert actual == expected != []
    assert ".cjs" not in "".join(actual)


def test_vitest_caches_probed_and_original_text_apart(web):
    body = 'it("a", () => console.log(JSON.stringify(String(a.second))) ?? void a.first());'
    web.commit({"src/a.js": SOURCE, **create_test_file("vitest", body)})
    run_command(web, COMMANDS["vitest"])
    traced_run, names_by_line = trace_command(web, COMMANDS["vitest"], "src/a.js")
    assert (names_by_line, "__scoregate" in traced_run.output) == ({2: ["a"]}, True)
    assert "__scoregate" not in run_command(web, COMMANDS["vitest"]).output


def test_probes_pass_a_strict_type_check(web):
    source = """export function f(x: string | null, list: (number | null)[]): number {
      if (x === null) return 0;
      return x.length + list.filter((n) => n !== null).map((n) => n + 1).length;
    }"""
    probed = plan_new_files({"a.ts": source}).probed_sources["a.ts"]
    options = {"strict": True, "noEmit": True, "noPropertyAccessFromIndexSignature": True}
    web.write({"a.ts": probed, "tsconfig.json": json.dumps({"compilerOptions": options})})
    assert web.run_shell("node_modules/.bin/tsc") == ""


def test_typescript_reads_probes_only_for_a_loader(project):
    """The packages are stand-ins: ts-jest needs an older TypeScript than the tests install."""
    read = 'require("fs").readFileSync("src/a.js", "utf8").includes("__scoregate")'
    project.start({".gitignore": "node_modules"}).commit(
        {
            "src/a.js": SOURCE,
            "node_modules/typescript/index.js": f"exports.read = () => {read};",
            "node_modules/typescript/tsc.js": 'console.log("tsc", require(".").read());',
            "node_modules/ts-jest/index.js": 'console.log("jest", require("typescript").read());',
        }
    )
    script = "node node_modules/typescript/tsc.js && node node_modules/ts-jest/index.js"
    assert trace_command(project, script, "src/a.js")[0].output == "tsc false\njest true"


@pytest.mark.parametrize("pool", ["threads", "vmThreads"])
def test_attributes_statements_in_other_vitest_pools(web, pool):
    web.commit({"src/a.js": SOURCE, **create_test_file("vitest", 'it("a", () => void a.first());')})
    assert trace_command(web, f"{COMMANDS['vitest']} --pool={pool}", "src/a.js")[1] == {2: ["a"]}
