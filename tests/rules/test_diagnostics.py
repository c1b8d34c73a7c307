"""Pairing the base's lint and type diagnostics with the head's."""

import pytest

from gate.analysis.diagnostics import compare_diagnostics
from gate.model.policy import Command, Policy
from gate.model.runs import CommandComparison, Diagnostic, Run
from gate.pipeline import REGISTRY
from gate.syntax.index import SyntaxIndex
from tests.support.memory import create_change

SOURCE = "class Cart: ...\n\n\ndef run(a):\n    b = a\n    c = b\n    return c\n"


def list_new_lines(old, new, edit):
    change = create_change({"a.py": SOURCE}, {"a.py": SOURCE.replace(*edit)})
    base, head = (Run(1, diagnostics=tuple(diagnostics)) for diagnostics in (old, new))
    comparison = CommandComparison(Command("lint", "lint"), head, base)
    index = SyntaxIndex(change, Policy(), REGISTRY, ())
    return [diagnostic.line for diagnostic in compare_diagnostics(comparison, change, index).new]


RENAME = ("Cart", "Basket")
EDIT_BODY = ("c = b", "c = d")
CASES = {
    "reordered union": ((7, "got a | b"), (7, "got b | a"), RENAME, False),
    "renamed class": ((7, 'got "Cart"'), (7, 'got "Basket"'), RENAME, False),
    "other name on an unchanged line": ((7, "no name x"), (7, "no name y"), RENAME, True),
    "name that the change removes": ((7, "no Basket"), (7, "no Cart"), RENAME, True),
    "other name on an edited line": ((6, "no name b"), (6, "no name d"), EDIT_BODY, True),
    "other line of the symbol": ((5, "got a | b"), (6, "got b | a"), EDIT_BODY, False),
    "other symbol": ((1, "got a | b"), (6, "got b | a"), EDIT_BODY, True),
    "lower metric": ((4, "too complex (9 > 2)"), (4, "too complex (4 > 2)"), EDIT_BODY, False),
    "higher metric": ((4, "too complex (4 > 2)"), (4, "too complex (9 > 2)"), EDIT_BODY, True),
    "closer to a minimum": ((4, "Too few (0/3)"), (4, "Too few (1/3)"), EDIT_BODY, False),
    "lower total": ((4, "[<1, 9> 9.5/5]"), (4, "[<2, 7> 7.1/5]"), EDIT_BODY, False),
    "shorter file": ((5, "module has 90 > 5"), (7, "module has 80 > 5"), EDIT_BODY, False),
    "other long line": ((5, "too long (99 > 88)"), (6, "too long (90 > 88)"), EDIT_BODY, True),
    "other argument": ((7, "Argument 2 is bad"), (7, "Argument 1 is bad"), EDIT_BODY, True),
}


@pytest.mark.parametrize(("old", "new", "edit", "is_new"), CASES.values(), ids=CASES)
def test_reworded_message(old, new, edit, is_new):
    base, head = ([Diagnostic("a.py", line, "rule", message)] for line, message in (old, new))
    assert list_new_lines(base, head, edit) == ([new[0]] if is_new else [])


def create_complaint(*lines, path="a.py", formatter="black", is_truncated=False):
    line = min(lines, default=None)
    return Diagnostic(path, line, "format", "unformatted", formatter, lines, is_truncated)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (create_complaint(1, 6), create_complaint(1), []),
        (create_complaint(6, 7), create_complaint(7), []),
        (create_complaint(1), create_complaint(1, 6), [6]),
        (create_complaint(), create_complaint(), []),
        (create_complaint(path="b.py"), create_complaint(), [None]),
        (create_complaint(1, path="b.py"), create_complaint(7), [7]),
        (create_complaint(1, formatter="isort"), create_complaint(7), [7]),
    ],
)
def test_formatter_complaint_about_an_unformatted_file_counts_on_changed_lines(old, new, expected):
    assert list_new_lines([old], [new], EDIT_BODY) == expected


@pytest.mark.parametrize("has_base_run", [True, False])
@pytest.mark.parametrize(
    ("complaint", "edit", "expected"),
    [
        (create_complaint(), EDIT_BODY, [6]),
        (create_complaint(1, is_truncated=True), EDIT_BODY, [6]),
        (create_complaint(7, is_truncated=True), EDIT_BODY, []),
        (create_complaint(6, is_truncated=True), EDIT_BODY, []),
        (create_complaint(1), EDIT_BODY, []),
        (create_complaint(), ("    c = b\n", ""), []),
        (create_complaint(path="b.py"), EDIT_BODY, []),
    ],
    ids=[
        "no lines",
        "first line precedes the added line",
        "first line follows the added line",
        "first line is the added line",
        "all lines",
        "no added line",
        "unchanged file",
    ],
)
def test_added_line_is_unverified_if_the_formatter_may_omit_it(
    complaint, edit, expected, has_base_run
):
    change = create_change({"a.py": SOURCE}, {"a.py": SOURCE.replace(*edit)})
    run = Run(1, diagnostics=(complaint,))
    comparison = CommandComparison(Command("lint", "lint"), run, run if has_base_run else None)
    result = compare_diagnostics(comparison, change, SyntaxIndex(change, Policy(), REGISTRY, ()))
    assert [entry.line for entry in result.unverified] == expected
