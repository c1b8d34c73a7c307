"""Pairing the base's tests with the head's, on results that are built in memory."""

import pytest

from gate.execution.comparison import test_identity, test_locator
from gate.execution.comparison.base_restarts import BaseRestarter
from gate.execution.comparison.failures import classify_failures
from gate.execution.comparison.partition import ChangePartition
from gate.model import runs
from gate.model.policy import Command, Policy
from gate.pipeline import REGISTRY
from gate.syntax.index import SyntaxIndex
from tests.support.memory import create_change

COMMAND = Command("test", "run")
UUIDS = [f"{digit * 8}-0000-4000-8000-{digit * 12}" for digit in "123456"]


def create_run(messages):
    """`messages` maps the name of each test to its failure message, or to None if it passes."""
    if messages is None:
        return None
    tests = tuple(
        runs.TestResult("test_a.py", name, "failed" if message else "passed", message or "")
        for name, message in messages.items()
    )
    return runs.Run(exit_code=int(any(messages.values())), tests=tests)


def classify(base, head, rerun=None, base_tests=None, before="", after="\n"):
    change = create_change({"test_a.py": before}, {"test_a.py": after})
    index = SyntaxIndex(change, Policy(), REGISTRY, ())
    locators = (test_locator.TestLocator(index, tree) for tree in (change.base, change.head))
    identifier = test_identity.TestIdentifier(
        {}, ChangePartition(change, index, COMMAND), *locators
    )
    all_runs = [create_run(messages) for messages in (head, base, rerun or head, base_tests)]
    head_ids = identifier.pair_with_head(runs.CommandComparison(COMMAND, *all_runs))
    return classify_failures(runs.CommandComparison(COMMAND, *all_runs, head_ids=head_ids))


@pytest.mark.parametrize(
    ("class_name", "expected_line"), [("TestA", 2), ("TestB", 2), ("TestC", 13), ("TestD", 13)]
)
def test_inherited_test_is_located_in_its_base_class(class_name, expected_line):
    method = "\n    def test_a(self):\n        pass\n"
    source = (
        f"class SharedTests:{method}\n"
        "class TestA(SharedTests):\n    pass\n\n"
        "class TestB(\n    TestA,\n):\n    pass\n"
        f"class TestC(SharedTests):{method}"
        "class TestD(TestC, SharedTests):\n    pass\n"
        f"class TestOther:{method}"
    )
    change = create_change({}, {"test_a.py": source})
    locator = test_locator.TestLocator(SyntaxIndex(change, Policy(), REGISTRY, ()), change.head)

    location = locator.locate_test(runs.TestResult("test_a.py", f"{class_name}::test_a", "passed"))

    assert location.position == ("test_a.py", expected_line)


def test_row_of_a_table_is_not_located_at_a_test_with_the_title_of_its_group():
    source = (
        'describe("Cart", () => {\nit("Cart", () => {});\nit.each([1])("adds %s", () => {});\n});'
    )
    change = create_change({}, {"a.test.js": source})
    locator = test_locator.TestLocator(SyntaxIndex(change, Policy(), REGISTRY, ()), change.head)

    assert (
        locator.locate_test(runs.TestResult("a.test.js", "Cart::adds 1", "passed")).position[1] == 3
    )


def list_kinds(*arguments, **options):
    return [failure.kind for failure in classify(*arguments, **options)]


@pytest.mark.parametrize(
    "values",
    [
        UUIDS,
        [f"2027-01-08 10:00:0{second}.5" for second in range(6)],
        ["kq", "zz", "ab", "xy", "op", "mn"],
        ["7", "912", "44", "8", "53", "21"],
    ],
    ids=["uuid", "time", "letters", "number"],
)
def test_generated_id_pairs_and_has_a_stable_signature(values):
    checks = [
        classify(*({f"test_a[{value}]": f"no row {value}"} for value in run_values))
        for run_values in (values[:3], values[3:])
    ]
    assert [failure.kind for [failure] in checks] == ["old", "old"]
    assert checks[0][0].signature == checks[1][0].signature


def test_generated_id_that_passes_on_the_base_is_a_new_failure():
    base, head, rerun = (f"creates user {value}" for value in UUIDS[:3])
    assert list_kinds({base: None}, {head: "no"}, {rerun: "no"}) == ["new"]


def test_fixed_uuid_stays_in_the_signature_and_inherits_nothing():
    [failure] = classify({f"test_a[{UUIDS[0]}]": "no"}, {f"test_a[{UUIDS[1]}]": "no"})
    assert (failure.kind, failure.signature) == ("new", f"test_a.py::test_a[{UUIDS[1]}] no")


@pytest.mark.parametrize(
    "template", ["test_a[row{}]", "testA with data set #{}", "a(int)[{}]", "TestA::#0{}", "case {}"]
)
@pytest.mark.parametrize(
    ("base", "head", "base_tests", "expected"),
    [
        ([None, "old"], [None, None, "old"], None, ["old"]),
        ([None, "old"], ["old"], None, ["old"]),
        ([None, "old"], [None, "other", "old"], None, ["new", "old"]),
        ([None, "old", None], [None, "other"], None, ["new"]),
        ([None, "old"], [None, None, "old"], [None, None], ["new"]),
        ([None, "old"], [None, None, "other"], [None, "other"], ["old"]),
    ],
    ids=["inserted", "removed", "failure-inserted", "index-reused", "fixed", "reworded"],
)
def test_shifted_index(template, base, head, base_tests, expected):
    base, head, base_tests = (
        rows and {template.format(index): row for index, row in enumerate(rows)}
        for rows in (base, head, base_tests)
    )
    assert list_kinds(base, head, base_tests=base_tests) == expected


def test_new_parameter_set_does_not_inherit_the_failure_of_a_removed_one():
    source = "def test_a(value):\n    assert is_valid(value)\n"
    base, head = ({"test_a[5]": None, f"test_a[{value}]": "assert False"} for value in (7, 9))
    assert list_kinds(base, head, before=source, after=f"\n{source}") == ["new"]


@pytest.mark.parametrize(("callee", "expected"), [("is_open", "old"), ("is_paid", "new")])
def test_renamed_test_pairs_only_if_it_runs_the_same_code(callee, expected):
    before, after = (
        "def test_a():\n    assert is_open()\n",
        f"def test_b():\n    assert {callee}()\n",
    )
    base, head = {"test_a": "assert False"}, {"test_b": "assert False"}
    assert list_kinds(base, head, before=before, after=after) == [expected]


def test_old_failure_of_a_subtest_does_not_excuse_its_parent():
    base = {"TestA": "a subtest failed, or the test gave no reason", "TestA::one": "old"}
    assert list_kinds(base, {**base, "TestA": "got 2"}) == ["new", "old"]


def test_subtest_that_a_failing_base_does_not_reach_is_old():
    subtest = "test_a::[subtest row=1]"
    assert list_kinds({"test_a": "no database"}, {subtest: "got 2"}) == ["old"]
    assert list_kinds({"test_a": "no", subtest: None}, {subtest: "got 2"}) == ["new"]


def test_failure_of_a_restart_that_omits_a_suite_is_unconfirmed():
    """The runner stops at the first failure, and can select only whole suites."""
    first, second = (runs.TestResult(suite, "test", "failed") for suite in "ab")
    head = runs.Run(1, tests=(runs.TestResult("a", "other", "passed"), second))
    selections = []

    def run_base(selection):
        selections.append(selection)
        suites = selection and selection.suites | {test.suite for test in selection.tests}
        if selection is None or "a" in suites:
            return runs.Run(1, tests=(first,), is_partial=True)
        return runs.Run(1, tests=(second,))

    comparison = BaseRestarter(runs.CommandComparison(COMMAND, head), {}, run_base).run_all(None)
    assert comparison.base.tests == (first, second)
    assert comparison.isolated_failures == ("b::test",)
    assert selections[-1] == runs.Selection(frozenset("b"))


def test_a_method_of_a_variable_named_test_is_no_test():
    source = 'it("posts", () => {\n  const test = post();\n  test.set("Accept", "text");\n});\n'
    change = create_change({}, {"a.test.js": source})
    locator = test_locator.TestLocator(SyntaxIndex(change, Policy(), REGISTRY, ()), change.head)
    assert [test.case.name for test in locator.list_tests(["a.test.js"])] == ["posts"]
