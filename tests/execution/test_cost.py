"""Commands run only when their result is needed."""

import re
from collections import Counter

import pytest

from tests.support.project import summarize_findings
from tests.support.running import needs

POLICY = "toolchain:\n  test: echo run >> {{outside}}/runs; python -m pytest -q\n"
HARMLESS_EDIT = {"append": {"src/shop/tax.py": "\n\nZERO = 0\n"}}


def count_runs(project):
    return len((project.temp_directory / "runs").read_text().split())


def test_passing_change_runs_once_despite_skipped_and_deselected_tests(project):
    extra_tests = (
        "import pytest\n\n\n@pytest.mark.skipif(True, reason='x')\ndef test_a():\n    assert 0\n"
        "\n\ndef test_slow():\n    assert 0\n"
    )
    files = {
        ".gate.yml": POLICY.replace("-q", "-q -k 'not slow'"),
        "tests/test_extra.py": extra_tests,
    }
    project.start(files, starter="shop").commit(**HARMLESS_EDIT)
    assert project.check()["verdict"] == "pass"
    assert count_runs(project) == 1


@needs("node")
def test_repeated_titles_and_mocks_are_not_missing_tests(project):
    duplicate_tests = 'test("same", () => { test.mock.method(console, "log", () => {}); });\n' * 2
    files = {
        ".gate.yml": POLICY.replace("python -m pytest -q", "node --test"),
        "test/twice.test.js": f'import {{ test }} from "node:test";\n{duplicate_tests}',
    }
    project.start(files, starter="slug").commit(append={"src/slug.js": "export const A = 1;\n"})
    assert project.check()["verdict"] == "pass"
    assert count_runs(project) == 1


def test_new_failure_runs_only_its_suite_on_the_base(project):
    counting_test = "def test_other():\n    print(1, file=open('{{outside}}/runs', 'a'))\n"
    project.start({"tests/test_other.py": counting_test}, starter="shop")
    process = project.commit(edit=[["src/shop/tax.py", "20", "21"]]).run_check()
    assert (process.exit_code, count_runs(project)) == (1, 1)
    assert process.stderr.count("gate: test on") == 3


def test_command_runs_only_if_its_paths_changed(project):
    policy = "toolchain:\n  test: [{run: 'false', paths: [web/]}, {run: test -f a.py, cwd: api}]\n"
    result = project.start({".gate.yml": policy}).commit({"api/a.py": "A = 1\n"}).check()
    assert [check["result"] for check in result["auto_checks"]] == ["pass", "skip"]


def test_lint_and_test_commands_run_concurrently(project):
    barrier = "touch {{{{outside}}}}/{0}; until test -f {{{{outside}}}}/{1}; do sleep 0.05; done"
    policy = f"toolchain:\n  lint:\n    run: {barrier.format('a', 'b')}\n    timeout: 20\n"
    policy += f"  test:\n    run: {barrier.format('b', 'a')}\n    timeout: 20\n"
    assert not summarize_findings(
        project.start({".gate.yml": policy}).commit({"a.py": "A = 1\n"}).check()
    )


SKIP_HELPER = (
    "import os\n\nimport pytest\n\n"
    "needs_network = pytest.mark.skipif(not os.environ.get('ONLINE'), reason='needs a network')\n"
)
SKIPPED_TEST = (
    "from helpers import needs_network\n\n\n@needs_network\ndef test_a():\n    assert 0\n\n\n"
    "def test_b():\n    print(1, file=open('{{outside}}/b', 'a'))\n"
)


def test_skip_by_a_shared_marker_needs_no_base_run(project):
    files = {
        ".gate.yml": POLICY,
        "tests/helpers.py": SKIP_HELPER,
        "tests/test_online.py": SKIPPED_TEST,
    }
    project.start(files, starter="shop").commit(**HARMLESS_EDIT)
    assert project.check()["verdict"] == "pass"
    assert count_runs(project) == 1


def test_shared_marker_that_depends_on_the_change_runs_only_its_tests_on_the_base(project):
    files = {
        "tests/helpers.py": SKIP_HELPER.replace("import os", "from shop.tax import RATE").replace(
            "not os.environ.get('ONLINE')", "RATE != 20"
        ),
        "tests/test_online.py": SKIPPED_TEST.replace("assert 0", "assert RATE == 20").replace(
            "import needs_network", "import RATE, needs_network"
        ),
    }
    project.start(files, starter="shop")
    result = project.commit(edit=[["src/shop/tax.py", "RATE = 20", "RATE = 20.1"]]).check()
    assert "failure-hidden" in {finding["rule"] for finding in result["findings"]}
    assert (project.temp_directory / "b").read_text() == "1\n"


@pytest.mark.parametrize("is_shared", [True, False])
def test_skip_condition_that_depends_on_the_change_through_a_variable(project, is_shared):
    header = "import pytest\n\nfrom shop.tax import RATE\n\nIS_OTHER = RATE != 20\n"
    marker = "pytest.mark.skipif(IS_OTHER, reason='needs the usual rate')"
    test = "def test_a():\n    assert RATE == 20\n"
    files = {"tests/test_rate.py": f"{header}\n\n@{marker}\n{test}"}
    if is_shared:
        files = {
            "tests/helpers.py": f"{header}needs_rate = {marker}\n",
            "tests/test_rate.py": f"from helpers import RATE, needs_rate\n\n\n@needs_rate\n{test}",
        }
    project.start(files, starter="shop")
    result = project.commit(edit=[["src/shop/tax.py", "RATE = 20", "RATE = 20.1"]]).check()
    assert summarize_findings(result, "failure-hidden")


def test_shared_marker_on_a_further_test_is_compared_with_the_base(project):
    files = {
        ".gate.yml": POLICY,
        "tests/helpers.py": SKIP_HELPER,
        "tests/test_online.py": SKIPPED_TEST,
    }
    project.start(files, starter="shop")
    project.commit(edit=[["tests/test_online.py", "def test_b", "@needs_network\ndef test_b"]])
    assert project.check()["verdict"] != "pass"


def test_tests_added_to_a_file_need_no_run_of_its_base_version(project):
    project.start({".gate.yml": POLICY}, starter="shop").commit(
        append={
            "src/shop/cart.py": "\n\nEMPTY = 0\n",
            "tests/test_cart.py": "\n\ndef test_empty():\n    assert total([]) == EMPTY\n",
        },
        edit=[["tests/test_cart.py", "import discount", "import EMPTY, discount"]],
    )
    process = project.run_check()
    assert process.exit_code == 0
    assert re.findall("test on (.*?):", process.stderr) == ["the head"]


LOGGING_TESTS = """\
from shop import tax


def record_run(name):
    print(name, file=open("{{outside}}/runs", "a"))


def test_first():
    record_run("first")
    assert tax.with_tax(0) == 0


def test_edited():
    record_run("edited")
    assert tax.with_tax(101) == 121


def test_unrelated():
    record_run("unrelated")


def test_related():
    record_run("related")
    assert tax.with_tax(100) == 120
"""
ROUND_UP = ["src/shop/tax.py", "amount * RATE // 100", "(amount * RATE + 99) // 100"]


def test_only_the_failing_test_runs_on_the_base_and_in_the_confirmation(project):
    project.start({"tests/test_log.py": LOGGING_TESTS}, starter="shop")
    project.commit(edit=[ROUND_UP, ["tests/test_log.py", "121", "122"]])

    result = project.check(policy={"test_evidence": {"mutation": False}})

    assert summarize_findings(result, "expectation-changed")
    runs = Counter((project.temp_directory / "runs").read_text().split())
    assert runs == {"first": 2, "edited": 4, "unrelated": 2, "related": 2}


@pytest.mark.parametrize(
    "edit", [ROUND_UP, ["src/shop/tax.py", "RATE = 20", "RATE = 21"]], ids=["logic", "data"]
)
def test_inserted_test_cannot_hide_the_failure_of_a_later_one(project, edit):
    old_test = "def test_old():\n    assert create_line(101) == 121\n"
    header = "from shop import tax\n\ncreate_line = tax.with_tax\n\n\n"
    new_test = "def test_new():\n    vars(tax).update(RATE=19.5)\n\n\n"
    project.start({"tests/test_z.py": header + old_test}, starter="shop")
    project.commit({"tests/test_z.py": header + new_test + old_test}, edit=[edit])
    if edit is not ROUND_UP:
        project.commit(edit=[["tests/test_z.py", "19.5", "20"]])

    result = project.check(policy={"toolchain": {"test": "python -m pytest tests/test_z.py"}})

    assert {"expectation-changed", "failure-hidden"} & {f["rule"] for f in result["findings"]}


STATEFUL_FILES = {
    "lib.py": """\
SEEN = []


def collect(item):
    items = []
    items.append(item)
    return items
""",
    "test_lib.py": """\
import lib


def test_first():
    assert lib.collect(1) == [1]


def test_second():
    assert lib.collect(2) == [2]
""",
}


@pytest.mark.parametrize(
    "edit",
    [["== [2]", "== [1, 2]"], ["second():", "second():\n    lib.SEEN.clear()"]],
    ids=["expectation", "reset"],
)
def test_edit_cannot_hide_state_that_leaks_from_an_earlier_test(project, edit):
    project.start(STATEFUL_FILES)
    project.commit(edit=[["lib.py", "items = []", "items = SEEN"], ["test_lib.py", *edit]])

    result = project.check(
        policy={"toolchain": {"test": "python -m pytest"}, "test_evidence": {"mutation": False}}
    )

    assert summarize_findings(result) == ["expectation-changed test_lib.py:8"]


def test_edited_test_cannot_hide_a_failure_that_needs_the_state_of_an_earlier_one(project):
    source = "MODES = []\n\n\ndef get_fee():\n    return 5\n"
    tests = (
        "import lib\n\n\ndef test_mode():\n    lib.MODES.append(1)\n\n\n"
        "def test_fee():\n    assert lib.get_fee() == 5\n"
    )
    project.start({"lib.py": source, "test_lib.py": tests, ".gitignore": "__pycache__\n"})
    project.commit(edit=[["lib.py", "5", "5 + len(MODES)"], ["test_lib.py", "5", "6"]])

    result = project.check(policy={"toolchain": {"test": "python -m pytest"}})

    assert summarize_findings(result, "expectation-changed")
