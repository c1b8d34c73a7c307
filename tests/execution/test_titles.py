"""Locating the results of tests whose titles are not plain strings."""

import pytest

from gate.execution.comparison import test_locator
from gate.execution.comparison.missing_results import find_unreported_suites
from gate.model import runs
from gate.model.policy import Policy
from gate.pipeline import REGISTRY
from gate.syntax.index import SyntaxIndex
from tests.support.memory import create_change

PATH = "a.test.js"


def create_locator(source):
    change = create_change({}, {PATH: source})
    index = SyntaxIndex(change, Policy(), REGISTRY, ())
    return test_locator.TestLocator(index, change.head), change.head


def locate_lines(source, names):
    locator, _ = create_locator(source)
    locations = (locator.locate_test(runs.TestResult(PATH, name, "passed")) for name in names)
    return [location and location.case.lines.start for location in locations]


def has_unreported_test(source, names):
    locator, tree = create_locator(source)
    results = [runs.TestResult(PATH, name, "passed") for name in names]
    return bool(find_unreported_suites(results, tree, REGISTRY.roles, locator))


@pytest.mark.parametrize(
    ("title", "name"),
    [
        (r"'doesn\'t add'", "doesn't add"),
        (r'"splits a\\b at \"\x41\u00e9\u{1F600}\ud83d\ude00\""', 'splits a\\b at "Aé😀😀"'),
        (r'"keeps\na newline"', "keeps a newline"),
        ('"one \\\nline"', "one line"),
        ("`é ${format({a: `${b}`})} items`", "é 3 items"),
        ('"adds " + count + (" to " + "the cart")', "adds 3 to the cart"),
        ('"adds " +\n"items"', "adds items"),
        ("row.title", "any text"),
        ('isOn ? "on" : "off"', "off"),
    ],
)
def test_result_is_matched_to_its_title(title, name):
    source = f'describe("Cart", () => {{\nit("plain", () => {{}});\nit({title}, () => {{}});\n}});'

    assert locate_lines(source, ["Cart::plain", f"Cart::{name}"]) == [2, 3]
    assert not has_unreported_test(source, ["Cart::plain", f"Cart::{name}"])
    assert has_unreported_test(source, ["Cart::plain"])
    assert has_unreported_test(source, [f"Cart::{name}"])


def test_most_specific_title_matches():
    titles = ["`${a} works well`", '"x works"', "`${a} works`", "`${a} well`", "title"]
    source = "\n".join(f"it({title}, () => {{}});" for title in titles)
    names = ["y works well", "x works", "y works", "y ends well", "other"]

    assert locate_lines(source, names) == [1, 2, 3, 4, 5]


def test_computed_suite_titles_tell_equal_tests_apart():
    source = "\n".join(
        f'describe(`${{driver}} {action}`, () => it("works", () => {{}}));'
        for action in ("reads", "writes")
    )

    assert locate_lines(source, ["pg reads::works", "pg writes::works"]) == [1, 2]


def test_computed_title_does_not_match_a_result_of_another_suite():
    source = 'it(title, () => {});\ndescribe("Cart", () => it(title, () => {}));'

    assert locate_lines(source, ["Shared::works", "Cart::works", "works"]) == [None, 2, 1]


def test_ambiguous_results_do_not_show_that_each_test_ran():
    assert has_unreported_test("it(first, () => {});\nit(second, () => {});", ["a", "b"])


def test_wrapper_titles_do_not_depend_on_indentation():
    source = "\n".join(
        f'describeWithDatabase(\n"{title}", function () {{\nit("works", () => {{}});\n}});'
        for title in ("reads", "writes")
    )

    assert locate_lines(source, ["reads (pg)::works", "writes (pg)::works"]) == [3, 7]


MATRIX = """describeMatrix("body", (t, { it }) => {
it("reads", () => {});
it("reads (twice)", () => {});
it(`parses ${type} input`, () => {});
describe("json", () => it("reads", () => {}));
describe("rows", () => it.each(rows)("$type", () => {}));
});"""


@pytest.mark.parametrize("suffix", [" (web)", " [web]"])
def test_suffix_of_a_wrapper_is_ignored(suffix):
    titles = ["reads", "reads (twice)", "parses xml input", "json::reads", "rows::text"]
    names = [f"body::web::{title}{suffix}" for title in titles]

    assert locate_lines(MATRIX, names) == [2, 3, 4, 5, 6]
    assert not has_unreported_test(MATRIX, names)
    for lost_name in names:
        assert has_unreported_test(MATRIX, [name for name in names if name != lost_name])


def test_suffix_is_kept_if_a_title_matches_it():
    source = 'it("adds", () => {});\nit(`adds (${count})`, () => {});'

    assert locate_lines(source, ["adds (2)", "Shared::adds [2]"]) == [2, None]


def test_name_keeps_the_source_text_that_fingerprints_contain():
    locator, _ = create_locator(r"""it('a\'b', () => {}); it("c" + d, () => {});""")

    assert [test.case.name for test in locator.list_tests([PATH])] == [r"a\'b", '"c"+d']


@pytest.mark.parametrize("second_title", ["`handles ${a}`", "`handles ${b}`"])
@pytest.mark.parametrize(("lines", "expected"), [([1, 2], set()), ([1], {PATH}), ([2, 2], {PATH})])
def test_reported_line_distinguishes_equal_computed_titles(second_title, lines, expected):
    locator, tree = create_locator(f"it(`handles ${{a}}`, () => 1);\nit({second_title}, () => 2);")
    results = [runs.TestResult(PATH, "handles x", "passed", "", PATH, line) for line in lines]

    assert [locator.locate_test(result).case.lines.start for result in results] == lines
    assert find_unreported_suites(results, tree, REGISTRY.roles, locator) == expected
