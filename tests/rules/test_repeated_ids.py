"""Tests whose results share one id, as the rows of a loop with a constant title do."""

import pytest

from gate.analysis.tests.hidden_failures import find_masked_regressions
from gate.execution.comparison.failures import classify_failures
from gate.model import runs
from gate.model.facts.tests import RegressionKind
from gate.model.policy import Command
from tests.support.memory import create_context

PATH = "a.test.js"
LOOP = 'for (const x of {}) it("handles " + typeof x, () => assert.equal(f(x), x));\n'


def create_run(*loops):
    """Each loop has one line. A row is `.` if it passes, `s` if skipped, or else its message."""
    outcomes = {".": "passed", "s": "skipped"}
    tests = tuple(
        runs.TestResult(
            PATH, "handles number", outcomes.get(row, "failed"), row.strip(".s"), PATH, line
        )
        for line, rows in enumerate(loops, 1)
        for row in rows
    )
    return runs.Run(exit_code=int(any(test.message for test in tests)), tests=tests)


def list_regressions(old_source, new_source, head, base, base_tests=None):
    comparison = runs.CommandComparison(Command("test", "mocha"), head, base, base_tests=base_tests)
    context = create_context(
        {"a.js": "const a = 1;\n", PATH: old_source},
        {"a.js": "const a = 2;\n", PATH: new_source},
        runs=runs.ExecutionResults((comparison,)),
    )
    return [(found.kind, found.line) for found in find_masked_regressions(context, ())]


@pytest.mark.parametrize(
    ("base_rows", "head_rows", "expected"),
    [
        ("A.", ".B", ("new", "B")),
        ("A..C", ".B.C", ("new", "B")),
        ("A.", "..B", ("incomparable", "B")),
        ("A.", "B.", ("old", "B")),
        ("A.", ".A", ("old", "A")),
        ("A.", ".A.", ("old", "A")),
    ],
)
def test_old_failure_of_one_row_does_not_excuse_another(base_rows, head_rows, expected):
    head, base = create_run(head_rows), create_run(base_rows)

    [failure] = classify_failures(runs.CommandComparison(Command("test", "a"), head, base, head))

    assert (failure.kind, failure.test.message) == expected


@pytest.mark.parametrize(
    ("base_loops", "head_loops", "expected"),
    [
        (["..", "."], ["", "."], [(RegressionKind.NO_RESULT, 1)]),
        (["..", "A"], ["", "A"], [(RegressionKind.NO_RESULT, 1)]),
        (["..", "."], [".", "."], []),
        ([".s", "."], [".s", "."], []),
        (["..", "."], [".s", "."], [(RegressionKind.SKIPPED_AT_RUNTIME, 1)]),
    ],
)
def test_rows_of_another_loop_do_not_replace_lost_ones(base_loops, head_loops, expected):
    source = LOOP.format("ROWS") + LOOP.format("[3]")
    head, base = create_run(*head_loops), create_run(*base_loops)

    assert list_regressions(source, source, head, base) == expected


def test_old_failure_does_not_hide_the_removal_of_a_broken_row():
    sources = LOOP.format("[1, 2, 3]"), LOOP.format("[1, 3]")

    regressions = list_regressions(*sources, *map(create_run, ("A.", "A..", "AB.")))

    assert regressions == [(RegressionKind.DATA_DELETED, 1)]
