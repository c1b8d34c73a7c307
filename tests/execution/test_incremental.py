"""A local check after an edit reports a failure early, and reuses what the edit cannot affect."""

import json
import re

import pytest

from gate.execution.incremental import priority_tests
from gate.model.request import CheckRequest
from gate.pipeline import run_check
from tests.support.project import summarize_findings

SOURCE = "def double(n):\n    return n * 2\n\n\ndef negate(n):\n    return -n\n"
TESTS = """\
from shop.numbers import double, negate


def record(name):
    with open("{{outside}}/" + name, "a") as file:
        print("run", file=file)


def test_double():
    assert double(2) == 4


def test_negate():
    record("negate")
    assert negate(2) == -2
"""
OTHER_TEST = "def test_other():\n    print('run', file=open('{{outside}}/other', 'a'))\n"


@pytest.fixture
def check(project, monkeypatch, capsys):
    """Return a function that checks the working tree, and returns the result and the runs."""
    monkeypatch.setattr(priority_tests, "MIN_COMMAND_SECONDS", 0.001)
    monkeypatch.setattr(priority_tests, "_MAX_TIME_SHARE", 1000)

    def check_working_tree(**options):
        result = run_check(CheckRequest(directory=project.root, base="main", **options))
        return result, re.findall(r"gate: (\w+ on [^:]+):", capsys.readouterr().err)

    return check_working_tree


def start_change(project, files=None):
    project.start({"tests/test_other.py": OTHER_TEST, **(files or {})}, starter="shop")
    project.write({"src/shop/numbers.py": SOURCE, "tests/test_numbers.py": TESTS})


def count_runs(project, name):
    return len((project.temp_directory / name).read_text().split())


def list_fingerprints(result):
    return [f["fingerprint"] for f in result["findings"] if f["level"] == "block"]


def test_broken_edit_is_reported_without_the_other_tests(project, check):
    start_change(project)
    check()
    project.apply(edit=[["src/shop/numbers.py", "n * 2", "n * 3"]])
    result, runs = check()
    assert runs == ["test on the last edit", "test on a clean head"]
    assert summarize_findings(result) == ["test-failed tests/test_numbers.py:9"]
    assert count_runs(project, "other") == 1
    assert "`--no-cache` runs all tests" in json.dumps(result)
    assert list_fingerprints(check(use_cache=False)[0]) == list_fingerprints(result)


def test_fix_is_not_reported_as_unproven_when_its_proof_did_not_run(project, check):
    task = project.temp_directory / "task.yml"
    task.write_text("task_goal: Fix it\ntask_type: bug-fix\n")
    start_change(project)
    check(task=task)
    project.apply(edit=[["src/shop/numbers.py", "n * 2", "n * 3"]])
    result, runs = check(task=task)
    assert "test on the head" not in runs
    assert summarize_findings(result) == ["test-failed tests/test_numbers.py:9"]


def test_pass_needs_all_tests_and_reuses_unaffected_mutants(project, check):
    start_change(project)
    first, _ = check()
    first_count = count_runs(project, "negate")
    project.apply(edit=[["src/shop/numbers.py", "n * 2", "n + n"]])
    result, runs = check()
    assert runs == ["test on the last edit", "test on the head", "test on mutants"]
    assert result["test_evidence"] == first["test_evidence"]
    assert count_runs(project, "other") == 2
    assert count_runs(project, "negate") - first_count < first_count


def test_mutant_runs_again_after_its_test_is_weakened(project, check):
    start_change(project)
    check()
    project.apply(edit=[["tests/test_numbers.py", "negate(2) == -2", "negate(2) is not None"]])
    assert "surviving-mutant" in {finding["rule"] for finding in check()[0]["findings"]}


def test_order_dependent_test_is_not_blamed(project, check):
    files = {
        ".gitignore": "node_modules/\n__pycache__/\n.pytest_cache/\n",
        "src/shop/numbers.py": SOURCE,
        "tests/test_a.py": "import os\n\n\ndef test_a():\n    os.environ['READY'] = '1'\n",
        "tests/test_b.py": "import os\n\nfrom shop.numbers import double\n\n\ndef test_b():\n"
        "    assert double(2) == 4\n    assert os.environ['READY']\n",
    }
    project.start(files, starter="shop").apply(edit=[["src/shop/numbers.py", "n * 2", "2 * n"]])
    project.write({"node_modules/a/index.js": ""})  # Each attempt copies it.
    check()
    project.apply(edit=[["src/shop/numbers.py", "2 * n", "n + n"]])
    result, runs = check()
    assert runs[:3] == ["test on the last edit", "test on the base", "test on the head"]
    assert result["verdict"] == "pass"


def test_added_test_that_depends_on_another_added_one_is_not_blamed(project, check):
    start_change(project)
    project.apply(
        edit=[
            ["tests/test_numbers.py", "def record", "ORDER = []\n\n\ndef record"],
            [
                "tests/test_numbers.py",
                "    assert double",
                "    ORDER.append(1)\n    assert double",
            ],
            ["tests/test_numbers.py", '    record("negate")', "    assert ORDER == [1]"],
        ]
    )
    check()
    project.apply(edit=[["src/shop/numbers.py", "return -n", "return 0 - n"]])
    result, runs = check()
    assert runs[:3] == ["test on the last edit", "test on a clean head", "test on the head"]
    assert not summarize_findings(result, "test-failed")


def test_all_tests_run_if_a_failure_may_not_block(project, check):
    policy = "toolchain: {test: python -m pytest -q}\nrules: {test-failed: {level: warn}}\n"
    start_change(project, {".gate.yml": policy})
    check()
    project.apply(edit=[["src/shop/numbers.py", "n * 2", "n * 3"]])
    assert check()[1][0] == "test on the head"


def test_old_diagnostics_are_reused_until_an_ignored_file_changes(project, check):
    files = {
        ".gate.yml": "toolchain: {lint: ruff check --select F401 .}\n",
        "src/shop/old.py": "import os\n",
    }
    project.start(files, starter="shop").apply(append={"src/shop/old.py": "A = 1\n"})
    assert check()[1] == ["lint on the head", "lint on the base"]
    project.apply(edit=[["src/shop/old.py", "import os", "import os\nimport sys"]])
    result, runs = check()
    assert runs == ["lint on the head"]
    assert summarize_findings(result, "lint-error") == ["lint-error src/shop/old.py:2"]
    project.write({"reports/settings.toml": "a = 1\n"})
    assert check()[1] == ["lint on the head", "lint on the base"]
