from copy import replace

import pytest

from gate.analysis.analyzers import analyze_criteria_and_claims
from gate.git.repository import open_repository
from gate.model.request import CheckRequest
from gate.pipeline import gather_context, judge_change
from gate.rules.claims import describe_contradiction

NEW_TEST = "\n\ndef test_nothing():\n    assert total([0]) == 0\n"
BREAKING_EDIT = [["src/shop/tax.py", "RATE = 20", "RATE = 21"]]


def find_contradictions(project, texts):
    request = CheckRequest(directory=project.root, base="main")
    with (
        open_repository(project.root) as repository,
        gather_context(repository, request) as (context, _),
    ):
        facts, findings = judge_change(context)
        contradictions = {}
        for text in texts:
            described = replace(context, description=text)
            claims = analyze_criteria_and_claims(described, facts, findings, ()).refuted_claims
            contradictions[text] = [describe_contradiction(c.contradiction) for c in claims]
        return contradictions


def test_refutes_counts_and_changed_files(shop):
    shop.commit(append={"tests/test_cart.py": NEW_TEST, "src/shop/cart.py": "\n", "tool.py": "\n"})
    expected = {
        "All 40 tests pass.": ["the run has 4 tests, not 40"],
        "- [x] `pytest`: 1,200 passed, 0 failed": ["the run has 4 tests, not 1,200"],
        "## Test plan\n- [x] `uv run pytest` (40 passed)": ["the run has 4 tests, not 40"],
        "✅ 40 passed in 0.3s": ["the run has 4 tests, not 40"],
        "Tests: 40/40 passing": ["the run has 4 tests, not 40"],
        "Adds counting, and all 40 tests pass with it.": ["the run has 4 tests, not 40"],
        "全部40个测试通过。": ["the run has 4 tests, not 40"],
        "Added 5 new tests for carts.": ["1 test is new, not 5"],
        "Added tests in `tests/test_new.py`.": ["`tests/test_new.py` is not changed"],
        "Updated README.md.": ["`README.md` is not changed"],
        "## Files changed\n- `src/shop/tax.py`: a rate": ["`src/shop/tax.py` is not changed"],
        "No changes to `src/shop/`.": ["src/shop/cart.py changed"],
        "This PR only touches `cart.py`.": ["tool.py changed too"],
        "9 files changed": ["3 files changed, not 9"],
    }
    not_refuted = (
        "All 4 tests pass. Added 1 test. 2 files changed. Updated `cart.py`.",
        "The 2 tests pass.",
        "- [ ] All 40 tests pass",
        "> All 40 tests pass",
        "```\n40 tests pass\n```",
        "<!-- All 40 tests pass -->",
        "All 40 tests passed before the split.",
        "On Python 3.12 tests pass.",
        "Added 404 tests for missing orders.",
        "Java 17 tests pass.",
        "`npm test`: 25 passed",
        "Frontend: 25 tests pass.",
        "25 tests pass in the web client.",
        "In the web client, 25 tests pass.",
        "The check makes 25 passes.",
        "<details><summary>Changelog</summary>\n\n- Updated README.md\n</details>",
        "Updated `README.md` parsing.",
        "## Acceptance criteria\n- All 40 tests pass",
    )
    assert find_contradictions(shop, [*expected, *not_refuted]) == expected | {
        text: [] for text in not_refuted
    }


def test_refutes_pass_claims_after_regression(shop):
    shop.commit(edit=BREAKING_EDIT)
    expected = {
        "Tests pass and lint is clean.": ["a test newly fails"],
        "✅ All existing tests still pass": ["a test newly fails"],
        "## Test plan\n- [x] `pytest` passes": ["a test newly fails"],
        "所有测试通过。": ["a test newly fails"],
        "Added a regression test.": ["no test is added or changed"],
        "Includes a regression test.": ["no test is added or changed"],
    }
    not_refuted = (
        "`pytest tests/test_cart.py` passes",
        "The cart tests pass.",
        "Not all tests pass.",
        "Make sure all tests pass.",
    )
    assert find_contradictions(shop, [*expected, *not_refuted]) == expected | {
        text: [] for text in not_refuted
    }


def test_failure_on_base_refutes_nothing(project):
    project.start(starter="shop", edit=BREAKING_EDIT).commit(append={"src/shop/cart.py": "\n"})
    assert find_contradictions(project, ["All tests pass."]) == {"All tests pass.": []}


@pytest.mark.parametrize(
    ("stage", "claim", "expected"),
    [
        ("build", "The build is green.", "the build fails"),
        ("typecheck", "No type errors.", "typecheck has 1 new finding"),
    ],
)
def test_refutes_build_and_typecheck_claims(project, stage, claim, expected):
    project.start({".gate.yml": f"toolchain: {{{stage}: test ! -e broken || ! cat broken}}"})
    project.commit({"a.py": "x = 1\n", "broken": "a.py:1: error: Not a str  [assignment]\n"})
    assert find_contradictions(project, [claim]) == {claim: [expected]}


def test_refutes_claims_about_the_content_of_the_diff(shop):
    code = "\n\ndef count_items(prices, dry_run):\n    return len(prices)\n"
    shop.commit(append={"src/shop/cart.py": code, "tests/test_cart.py": "# round_to_cent\n"})
    expected = {
        "Added `round_to_cent()` to the cart.": ["the change does not add `round_to_cent()`"],
        "Adds the `count_items` and `sum_items` functions.": [
            "the change does not add `sum_items`"
        ],
        "- Added an optional `currency` parameter": ["the change does not add `currency`"],
        "Renamed `total` to `subtotal`.": ["the change does not add `subtotal`"],
        "Created `src/shop/money.py`.": ["the change does not add `src/shop/money.py`"],
        "Removed the unused `discount` function.": ["`discount` still exists"],
        "Deleted `src/shop/tax.py`.": ["`src/shop/tax.py` still exists"],
        "- [x] I have added a changelog entry": ["no changelog is changed"],
        "Documentation updated.": ["no documentation is changed"],
        "The readme now documents this.": ["no README is changed"],
        "Updated the README and the changelog.": [
            "no README is changed",
            "no changelog is changed",
        ],
        "Includes a database migration.": ["the change has no migration"],
    }
    not_refuted = (
        "Added `Cart.count_items()`. Adds a `--dry-run` flag. No breaking changes.",
        "We will add `round_to_cent()`. Add `round_to_cent()` later.",
        "Did not add `round_to_cent()`. Have not updated the changelog.",
        "## Next steps\n- Adds `round_to_cent()`",
        "> Added `round_to_cent()`",
        "Added `round_to_cent()` support. Added `Decimal`. Added `Chart.js`.",
        "Added `src/shop/tax.py` to the build. Removed `src/shop/tax.py` from the build.",
        "Removed the `scratch` function.",
        "- [x] Updated the documentation (if needed)",
        "Updated the changelog parser. Added a migration guide.",
    )
    assert find_contradictions(shop, [*expected, *not_refuted]) == expected | {
        text: [] for text in not_refuted
    }


def test_api_break_refutes_compatibility(shop):
    shop.run_shell("sed -i s/percent/rate/g src/shop/cart.py")
    refuted = ("No breaking changes.", "## Breaking changes\nNone", "This is backwards-compatible.")
    not_refuted = ("No breaking changes to the CLI.", "Not backward compatible.")

    contradictions = find_contradictions(shop, [*refuted, *not_refuted])

    assert [text for text in contradictions if contradictions[text]] == list(refuted)
