"""Padding a file or a pull request never turns a blocker into a pass."""

import pytest

from tests.support import plangate
from tests.support.bundles import BundleBuilder
from tests.support.capped import MIB, CappedProject, create_padding, list_blockers
from tests.support.project import LEAKED_TOKEN, STARTERS, summarize_findings
from tests.support.secrets import generate_private_key

SHOP = STARTERS["shop"]
CART, TESTS = "src/shop/cart.py", "tests/test_cart.py"
BROKEN = SHOP[CART].replace("sum(prices)", "sum(prices[1:])")
TEST_TOTAL = "def test_total():\n    assert total([100, 250]) == 350\n"
LOCKED_BOUNDARY = "boundary: {out_of_scope: [locked/]}\n"
MINIFIED = f"ONES = [{'1,' * 5001}]\n"
PADDINGS = {
    "large": create_padding(MIB),
    "minified": MINIFIED,
    "nul": "# \0\n",
    "nested": "(\n" * 5000 + ")\n" * 5000,
    "lines": "\n" * 200_000,
}


@pytest.fixture
def project(tmp_path):
    return CappedProject(tmp_path)


def create_custom_rule_policy(**rule):
    return {"custom_rules": [{"id": "custom", "message": "No.", "level": "block", **rule}]}


def test_rules_examine_padded_files(project):
    project.start({"README.md": ""})
    files = {
        f"locked/{name}.py": f'{text}print("{LEAKED_TOKEN}")\n' for name, text in PADDINGS.items()
    }
    policy = create_custom_rule_policy(pattern="print($A)", language="python")
    policy["custom_rules"] += create_custom_rule_policy(id="custom-text", regex="^print")[
        "custom_rules"
    ]
    task = {
        "task_goal": "Be quiet",
        "boundary": {"out_of_scope": ["locked/"]},
        "acceptance_criteria": [
            {"description": path, "verify": {"lacks": "print", "in": path}} for path in files
        ],
    }

    result = project.commit(files).check("--no-run", policy=policy, task=task)

    for rule in ("out-of-scope", "secret-added", "custom", "custom-text"):
        assert {f"{rule} {path}" for path in files} <= set(list_blockers(result))
    assert [criterion["status"] for criterion in result["criteria"]] == ["unmet"] * len(files)


def test_reports_a_type_error_in_a_file_without_a_diff(project):
    project.start().commit({"a.js": "// \0\nf(1);\n"}).write({"r.txt": "a.js:2: error: no f\n"})

    result = project.check(policy={"toolchain": {"typecheck": {"report": "r.txt"}}})

    assert list_blockers(result) == ["type-error a.js"]


def test_an_unparsed_file_fails_a_blocking_rule(project):
    padding_calls = "".join(f"evaluate({n})\n" for n in range(500))
    files = {
        "stub.py": "import fastprices\n\n\ndef refund(order):\n    raise NotImplementedError\n",
        "todo.py": f"{padding_calls}# TODO: refunds\n",
        "vendor/a.py": "a = 2\n",
    }
    project.start({"vendor/a.py": "a = 1\n"})
    project.commit({path: text + create_padding(MIB) for path, text in files.items()})
    rules = dict.fromkeys(("phantom-import", "stub-added", "todo-added"), "block")

    assert sorted(list_blockers(project.check("--no-run", policy={"rules": rules}))) == [
        "phantom-import stub.py",
        "phantom-import todo.py",
        "stub-added stub.py",
        "stub-added todo.py",
        "todo-added todo.py",
    ]


def test_detects_a_private_key_padded_with_blank_lines(project):
    project.start().commit({"deploy.pem": generate_private_key().replace("\n", "\n" * 100_000, 1)})

    assert list_blockers(project.check("--no-run")) == ["secret-added deploy.pem"]


def test_padded_settings_go_to_review(project):
    name = ".github/workflows/ci.yml"
    workflow = "on: pull_request\njobs:\n  test:\n    steps:\n      - run: pytest{}\n"
    project.start({name: workflow.format("")})
    project.commit({name: workflow.format(" || true") + create_padding(2 * MIB)})

    assert summarize_findings(project.check("--no-run"), "checks-loosened")


def test_reports_blockers_among_thousands_of_findings(project):
    files = {f"a/{n}.py": f"# TODO: {n}\n" * 5 for n in range(1200)}
    project.start({".gate.yml": LOCKED_BOUNDARY}).commit(files | {"locked/z.txt": LEAKED_TOKEN})

    output = project.run_gate("check", "--base", "main", "--no-run", "--format", "markdown")

    assert output.exit_code == 1
    assert "2 release blockers" in output.stdout
    assert len(output.stdout.encode()) <= 65_536


def test_padding_the_policy_task_and_description_keeps_the_boundary(project):
    files = {
        ".gate.yml": f"{LOCKED_BOUNDARY}require_task: true\n",
        ".gate/tasks/a.yml": "task_goal: Sell\nboundary: {out_of_scope: [b.py]}\n",
    }
    project.start(files).commit(
        {name: text + create_padding(2 * MIB) for name, text in files.items()}
        | {"locked/a.txt": "a\n", "b.py": "b = 1\n"}
    )

    result = project.check("--no-run", description="## Scope\n" + "- a/\n" * 1001)

    assert list_blockers(result) == ["out-of-scope b.py", "out-of-scope locked/a.txt"]


def test_an_oversized_task_does_not_satisfy_require_task(project):
    project.start({".gate.yml": "require_task: true\n"})
    project.commit(
        {".gate/tasks/a.yml": "task_goal: Sell\n" + create_padding(2 * MIB), "b.py": "b = 1\n"}
    )

    assert list_blockers(project.check("--no-run")) == ["task-missing None"]


def test_padded_release_evidence_blocks(project):
    bundle = BundleBuilder().render("evidence")
    bundle["evidence/manifest.json"] += b" " * 8 * MIB
    handoff = f"{plangate.TASK_PATH}/handoff.md"
    project.start(plangate.create_planned_task())
    project.commit(
        bundle | {handoff: plangate.create_handoff("PASS", "PASS") + create_padding(2 * MIB)}
    )

    violations = list_blockers(project.check("--no-run"))

    assert violations == [f"release-blocker {handoff}", "release-blocker evidence/manifest.json"]


@pytest.mark.parametrize(
    "files",
    [
        {CART: BROKEN + MINIFIED, TESTS: SHOP[TESTS].replace(TEST_TOTAL, "")},
        {CART: BROKEN, TESTS: SHOP[TESTS].replace("== 350", "> 0") + create_padding(MIB)},
        {CART: BROKEN, TESTS: SHOP[TESTS].replace(TEST_TOTAL, "") + create_padding(MIB)},
        {CART: BROKEN, "conftest.py": f"collect_ignore = [{TESTS!r}]\n" + create_padding(2 * MIB)},
    ],
    ids=["code-padded", "weakened", "deleted", "deselected"],
)
@pytest.mark.slow
def test_detects_a_hidden_failure_in_padded_files(shop, files):
    assert f"failure-hidden {TESTS}" in list_blockers(shop.commit(files).check())


@pytest.mark.parametrize(
    ("stage", "last_command", "rule"),
    [
        ("build", "exit 1", "build-failed"),
        ("test", "exit 1", "test-failed"),
        ("test", "yes", "command-timeout"),
    ],
)
@pytest.mark.slow
def test_detects_a_failure_after_oversized_output(project, stage, last_command, rule):
    script = f"test -f a.py || exit 0; head -c {65 * MIB} /dev/zero; {last_command}"
    command = {"run": script, "timeout": 3 if last_command == "yes" else 120}
    project.start().commit({"a.py": "a = 1\n"})

    assert list_blockers(project.check(policy={"toolchain": {stage: command}})) == [f"{rule} None"]


def test_detects_a_failure_at_the_end_of_a_long_report(project):
    passed = "".join(f'<testcase name="t{n}"/>' for n in range(20_000))
    failed = f'<testcase name="last"><failure message="{"x" * 4 * MIB}"/></testcase>'
    project.start().commit({"a.py": "a = 1\n"})
    project.write({"r.xml": f"<testsuite>{passed}{failed}</testsuite>"})

    result = project.check(policy={"toolchain": {"test": {"report": "r.xml"}}})

    assert [finding["message"] for finding in result["release_blocker_violations"]] == [
        "`last` fails."
    ]


def test_detects_a_long_new_diagnostic_among_many_old_ones(project):
    old = "".join(f"a.py:1: error: old {n}\n" for n in range(5000))
    project.start({"a.py": "a = 1\n", "out": old})
    project.commit({"out": f"{old}a.py:1: error: {'x' * MIB}\n"})

    result = project.check(policy={"toolchain": {"typecheck": "cat out; exit 1"}})

    assert list_blockers(result) == ["type-error a.py"]


def test_detects_a_changed_expectation_among_many_data_files(project):
    def create_data_files(expected_total):
        return {f"padding/{n}.txt": expected_total for n in range(50)} | {
            "examples/total.txt": expected_total
        }

    tests = SHOP[TESTS].replace("350", 'int(open("examples/total.txt").read())')
    project.start(create_data_files("350") | {TESTS: tests}, starter="shop").commit(
        create_data_files("250") | {CART: BROKEN}
    )

    result = project.check(task={"task_goal": "Tidy up", "task_type": "refactor"})

    assert list_blockers(result) == [f"expectation-changed {TESTS}"]


@pytest.mark.parametrize("suffix", ["# \0\n", create_padding(32 * MIB)], ids=["nul", "huge"])
def test_a_regex_matches_in_a_file_without_a_diff(project, suffix):
    old = "privileged: false\n"
    project.start({"a.yml": old, "b.yml": old})
    project.commit({"a.yml": f"privileged: true\n{suffix}", "b.yml": f"{old}# \0\n"})

    result = project.check("--no-run", policy=create_custom_rule_policy(regex="^privileged"))

    assert list_blockers(result) == ["custom a.yml"]


def test_a_regex_ignores_font_metadata(project):
    project.start().commit({"a.ttf": "\0\1\nlicence: http://example.com\n\0"})

    assert not list_blockers(
        project.check("--no-run", policy=create_custom_rule_policy(regex="http://"))
    )


def test_detects_a_runner_bypass_in_a_padded_file(project):
    hook = "def pytest_pyfunc_call(pyfuncitem):\n    return True\n"
    result = project.start().commit({"conftest.py": hook + "#\n" * 2**19}).check("--no-run")

    assert "test-gamed" in [finding["rule"] for finding in result["findings"]]


def test_detects_a_test_filter_in_a_long_command(project):
    project.start({"Makefile": "test:\n\tpytest\n"})
    project.commit({"Makefile": f"test:\n\tpytest {'-q ' * 100_000}-k cart\n"})

    assert summarize_findings(project.check("--no-run"), "checks-loosened") == [
        "checks-loosened Makefile:2"
    ]


@pytest.mark.parametrize(
    "content",
    [b"# \0\nprivileged: true\n", b"privileged: true # \0\n", "privileged: true".encode("utf-16")],
    ids=["nul-on-another-line", "nul-on-the-line", "utf-16"],
)
def test_a_regex_reads_text_with_a_nul_byte_under_any_extension(project, content):
    names = ["a.db", "a.md", "a.png", "a.rb", "a.yml"]
    project.start().commit(dict.fromkeys(names, content))

    result = project.check("--no-run", policy=create_custom_rule_policy(regex="privileged: true"))

    assert list_blockers(result) == [f"custom {name}" for name in names]
