"""A command that fails only as it does on the base is not shown as a failed check."""

import pytest

from gate.reporters import render_result
from gate.reporters.checks import summarize_checks

POLICY = "toolchain: {lint: ruff check --select F401 ., test: python -m pytest -q}\n"
FAILING_TEST = "def test_{}():\n    assert 1 + 1 == 3\n"


@pytest.fixture
def failing_base(project):
    return project.start(
        {
            ".gate.yml": POLICY,
            "old.py": "import os\nimport re\n",
            "test_old.py": FAILING_TEST.format("old") + "def test_ok():\n    assert int('1')\n",
        }
    )


def test_old_failures_are_counted_separately(failing_base):
    result = failing_base.commit({"a.py": "A = 1\n"}).check()
    comment = render_result(result, "markdown")
    assert "Nothing to fix." in comment
    assert "Checks: lint findings: 2 old, 0 new; test failures: 1 old, 0 new<" in comment
    assert "❌" not in comment
    assert "\nold   lint " in render_result(result, "text")


def test_new_failures_are_counted(failing_base):
    files = {"a.py": "import sys\n", "test_new.py": FAILING_TEST.format("new")}
    comment = render_result(failing_base.commit(files).check(), "markdown")
    assert "Checks: lint findings: 2 old, 1 new; test failures: 1 old, 1 new<" in comment
    assert "- ❌ test: " in comment


def test_failure_that_cannot_be_compared_stays_a_failure(project):
    project.start({".gate.yml": "toolchain: {test: 'false'}\n"}).commit({"a.py": "A = 1\n"})
    assert summarize_checks(project.check()["auto_checks"]) == "Checks: 1 failed"


def test_path_assignment_is_not_shown(project):
    policy = """toolchain: {test: 'PATH="$PWD/.venv/bin:$PATH" test ! -e a.py'}"""
    result = project.start({".gate.yml": policy}).commit({"a.py": "A = 1\n"}).check()
    comment = render_result(result, "markdown")
    assert "`test ! -e a.py` fails" in comment
    assert "PATH" not in comment
