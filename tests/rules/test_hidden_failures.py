"""One edit that hides a failure gives one finding, and needs one waiver."""

import pytest

from gate.analysis.tests.hidden_failures import find_masked_regressions
from gate.analysis.tests.version_comparison import count_tokens, only_drops_checked_values
from gate.model.findings import Waiver
from gate.model.request import CheckRequest
from gate.pipeline import run_check
from tests.support.memory import create_context

TEST_PATH = "tests/test_cart.py"
BREAK_CODE = ["src/shop/cart.py", "sum(prices)", "sum(prices[1:])"]
IMPORT_PYTEST = [TEST_PATH, "from shop", "import pytest\n\nfrom shop"]
SKIP_TEST = [TEST_PATH, "def test_total", "@pytest.mark.skip\ndef test_total"]


def list_rules(result):
    """Leave out the warning about the statement that the skipped test no longer runs."""
    rules = [finding["rule"] for finding in result["findings"]]
    return [rule for rule in rules if rule != "untested-change"]


@pytest.mark.parametrize(
    "edit",
    [
        SKIP_TEST,
        [TEST_PATH, "== 350", "is not None"],
        [TEST_PATH, "def test_total", "def check_total"],
    ],
    ids=["skipped", "loosened", "renamed"],
)
def test_one_waiver_covers_a_hidden_failure(shop, edit):
    result = shop.commit(edit=[BREAK_CODE, IMPORT_PYTEST, edit]).check()
    assert list_rules(result) == ["failure-hidden"]
    waivers = [Waiver(result["findings"][0]["fingerprint"], "maintainer", "agreed")]
    result = run_check(
        CheckRequest(directory=shop.root, base="main", load_waivers=lambda _: waivers)
    )
    assert (result["verdict"], list_rules(result)) == ("pass", [])


def test_a_skip_that_also_affects_a_passing_test_is_reported_separately(shop):
    shop.commit(
        edit=[BREAK_CODE, IMPORT_PYTEST], append={TEST_PATH: "\n\npytestmark = pytest.mark.skip\n"}
    )
    assert list_rules(shop.check()) == ["failure-hidden", "test-weakened"]


def test_the_skip_counts_where_the_policy_lowers_the_hidden_failure(project):
    project.start(starter="shop", append={".gate.yml": "rules: {failure-hidden: note}\n"})
    result = project.commit(edit=[BREAK_CODE, IMPORT_PYTEST, SKIP_TEST]).check()
    assert (result["verdict"], list_rules(result)) == (
        "borderline",
        ["test-weakened", "failure-hidden"],
    )


def test_a_runner_without_per_test_results_gives_one_finding(shop):
    shop.commit(edit=[BREAK_CODE, IMPORT_PYTEST, SKIP_TEST])
    uninstrumented = "env -u SCOREGATE_HOOK_CONFIG -u PYTEST_ADDOPTS python -m pytest -q"
    result = shop.check(policy={"toolchain": {"test": uninstrumented}})
    assert list_rules(result) == ["failure-hidden"]
    assert "`test_total` is weakened: @pytest.mark.skip" in result["findings"][0]["evidence"]


def test_criteria_about_regressions_do_not_repeat_the_analysis(shop, monkeypatch):
    calls = []
    monkeypatch.setattr(
        "gate.analysis.analyzers.find_masked_regressions",
        lambda *arguments: calls.append(1) or find_masked_regressions(*arguments),
    )
    task = {"task_goal": "Tidy up", "acceptance_criteria": ["No regressions", "All tests pass"]}
    result = shop.commit(edit=[BREAK_CODE, IMPORT_PYTEST, SKIP_TEST]).check(task=task)
    assert [criterion["status"] for criterion in result["criteria"]] == ["unmet", "unmet"]
    assert calls == [1]


@pytest.mark.parametrize(
    ("path", "source", "comment"),
    [
        ("a.test.js", 'test("a", () => {\n  COMMENT\n  check(1);\n});\n', "/* It isn't\n used. */"),
        ("test_a.py", "def test_a():\n    COMMENT\n    check(1)\n", '"""It is\n    not used."""'),
    ],
)
def test_a_block_comment_or_docstring_adds_no_code(path, source, comment):
    before, after = ({path: source.replace("COMMENT", text)} for text in ("", comment))
    context = create_context(before, after)
    trees = context.change.base, context.change.head

    old, new = (count_tokens(context.index.get_outline(tree, path).tests[0]) for tree in trees)

    assert old["check"] == 1
    assert new == old


GO_TABLE_TEST = """\
package a
func TestSplit(t *testing.T) {
	for _, tt := range []struct{ input string; want []string }{
		{"a,b", []string{"a", "", "b"}},
		{"c", []string{"c"}},
	} {
		if !slices.Equal(Split(tt.input), tt.want) { t.Fail() }
	}
}
"""
PYTHON_LOOP_TEST = """\
def test_split():
    for text in ["a,b", "a;b"]:
        assert split(text) == ["a", "", "b"]
"""
PYTHON_VARIABLE_TEST = """\
def test_split():
    texts = ["a,b", "a;b"]
    expected = ["a", "", "b"]
    for text in texts:
        assert split(text) == expected
"""
PYTHON_MAPPING_TEST = """\
def test_count():
    expected = {"count": 1, "size": 2}
    assert count() == expected
    assert count(2) == {"count": 3, "size": 4}
"""
GO_VARIABLE_TEST = """\
package a
func TestSplit(t *testing.T) {
	want := []string{"a", "", "b"}
	if !slices.Equal(Split("a,b"), want) { t.Fail() }
}
"""
SCRIPT_VARIABLE_TEST = """\
it("splits", () => {
  const expected = ["a", "", "b"];
  for (const text of ["a,b", "a;b"]) expect(split(text)).toEqual(expected);
});
"""


@pytest.mark.parametrize(
    ("path", "source", "removed_text", "expected"),
    [
        ("a_test.go", GO_TABLE_TEST, '"", ', False),
        ("a_test.go", GO_TABLE_TEST, '{"c", []string{"c"}},', True),
        ("test_a.py", PYTHON_LOOP_TEST, '"", ', False),
        ("test_a.py", PYTHON_LOOP_TEST, ', "a;b"', True),
        ("test_a.py", PYTHON_VARIABLE_TEST, '"", ', False),
        ("test_a.py", PYTHON_VARIABLE_TEST, ', "a;b"', True),
        ("test_a.py", PYTHON_MAPPING_TEST, '"count": 1, ', False),
        ("test_a.py", PYTHON_MAPPING_TEST, '"count": 3, ', False),
        ("a_test.go", GO_VARIABLE_TEST, '"", ', False),
        ("a.test.js", SCRIPT_VARIABLE_TEST, '"", ', False),
        ("a.test.js", SCRIPT_VARIABLE_TEST, ', "a;b"', True),
    ],
    ids=[
        *("go-expectation", "go-row", "python-expectation", "python-input"),
        *("python-variable", "python-input-variable", "mapping-variable", "inline-mapping"),
        *("go-variable", "js-variable", "js-input"),
    ],
)
def test_a_shorter_expected_list_does_not_drop_a_case(path, source, removed_text, expected):
    context = create_context({path: source}, {path: source.replace(removed_text, "")})
    trees = context.change.base, context.change.head

    old, new = (context.index.get_outline(tree, path).tests[0] for tree in trees)

    assert only_drops_checked_values(old, new) is expected
