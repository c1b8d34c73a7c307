"""Changes whose tests detect no mutant, and still must not get `ineffective-tests`."""

import pytest

from gate.ecosystems.javascript.assertion_failures import is_assertion_failure
from gate.ecosystems.python.failures import is_failed_assertion
from gate.execution.evidence.regression_tests import select_reproductions
from gate.model import runs
from gate.model.mutation import ChangedTest, Expectations
from gate.pipeline import REGISTRY
from gate.plugins.path_resolver import PathResolver
from tests.support.evidence import list_findings
from tests.support.memory import MemoryTree

IMPORTS = "import sys, pytest\nfrom lib import *\n"
OLD_TEST = f"{IMPORTS}def test_old():\n    assert first([7]) == 7\n"
FIRST = "def first(items):\n    return items[0]\n"
GUARDED_FIRST = FIRST.replace("\n", "\n    if not items:\n        return None\n", 1)
NAME = "def name():\n    return 'a'\n"
COUNTED_NAME = "def name():\n    name.calls = 1\n    name.errors = 0\n    return 'a'\n"


def is_reported(project, before, after, new_tests):
    project.start({"lib.py": before, "test_lib.py": OLD_TEST, ".gitignore": "__pycache__\n"})
    project.commit({"lib.py": after, "test_lib.py": OLD_TEST + new_tests})
    result = project.check(policy={"toolchain": {"test": "python -m pytest -q"}})
    return bool(list_findings(result, "ineffective-tests"))


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("def test_empty_does_not_raise():\n    first([])\n", False),
        ("def test_other_does_not_raise():\n    first([1])\n", True),
    ],
)
def test_a_test_without_assertions_must_reproduce_a_crash(project, test, expected):
    assert is_reported(project, FIRST, GUARDED_FIRST, test) is expected


@pytest.mark.parametrize(("deleted_line", "expected"), [("    return 'b'\n", False), ("", True)])
def test_a_test_may_be_about_deleted_code(project, deleted_line, expected):
    before = FIRST + NAME.replace("\n", f"\n{deleted_line}", 1)
    test = "def test_name():\n    assert name() == 'a'\n"

    assert is_reported(project, before, FIRST + COUNTED_NAME, test) is expected


def test_one_equivalent_mutant_in_existing_code_is_not_conclusive(project):
    after = FIRST.replace("\n", "\n    hash(len(items))\n", 1)

    assert not is_reported(
        project, FIRST, after, "def test_new():\n    assert first('ab') == 'a'\n"
    )


def test_a_change_that_old_tests_run_may_add_tests_for_other_code(project):
    after = FIRST.replace("\n", "\n    hash(len(items))\n", 1) + NAME
    test = "def test_name():\n    assert name() == 'a'\n"

    assert not is_reported(project, FIRST + NAME, after, test)


def test_the_test_for_the_change_may_run_only_on_another_platform(project):
    tests = """@pytest.mark.skipif(sys.platform != "win32", reason="Windows")
def test_counts():
    assert name() and name.calls == 1
def test_new():
    assert first("ab") == "a"
"""
    assert not is_reported(project, FIRST + NAME, FIRST + COUNTED_NAME, tests)


@pytest.mark.parametrize(
    ("expectations", "message", "expected"),
    [
        (Expectations(asserts_values=True), "IndexError: list index out of range", True),
        (Expectations(asserts_values=True), "AttributeError: 'A' has no attribute 'b'", False),
        (Expectations(asserts_values=True), "NotImplementedError", False),
        (
            Expectations(asserts_class=True),
            "assert False\n +  where False = isinstance(1, A)",
            True,
        ),
        (Expectations(asserts_class=True), "IndexError: list index out of range", False),
        (Expectations(has_assertions=True), "assert None is not None", False),
        (Expectations(expects_no_error=True), None, True),
    ],
)
def test_selects_the_failures_on_the_base_that_reproduce_a_fault(expectations, message, expected):
    """A `message` of None stands for a hang."""
    failure = runs.TestResult("test_a.py", "test_a", "failed", message)
    hang = runs.Run(aborted_suite=failure.suite, aborted_test=failure.name)
    tests = {failure.key: ChangedTest(failure.suite, 1, failure.name, "python", True, expectations)}

    run = runs.Run(tests=(failure,)) if message else hang

    assert bool(select_reproductions(run, tests, REGISTRY)) is expected


@pytest.fixture
def paths(tmp_path):
    return PathResolver(runs.Workspace(tmp_path), MemoryTree({}))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("assert []\n +  where [] = parse('a')", False),
        ("AssertionError: None is not true", False),
        ("assert None\n +  where None = <function search>('a', 'X')", True),
        ("assert False", True),
        ("assert [] == [1]", True),
    ],
)
def test_a_failed_presence_check_is_no_evidence(paths, message, expected):
    assert is_failed_assertion(message, paths, REGISTRY.roles) is expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("AssertionError: Got unwanted exception.", False),
        ("AssertionError: expect(received).not.toThrow()", False),
        ("AssertionError: expected undefined to be truthy", False),
        ("AssertionError: expected false to be truthy", True),
    ],
)
def test_a_crash_inside_an_assertion_is_no_evidence(paths, message, expected):
    failure = runs.TestResult("a.test.js", "a", "failed", message)

    assert is_assertion_failure(failure, paths, REGISTRY.roles) is expected
