"""Reports tests and parameter sets that are removed while the code under test remains."""

from collections.abc import Iterator

from gate.model.facts import Facts
from gate.model.facts.tests import RemovalKind
from gate.model.findings import Dimension, Example, Finding, Level, Rule
from gate.support.formatting import format_code_list, format_count

_ONE_TEST = "def test_total():\n    assert total([100, 250]) == 350\n"
_TWO_TESTS = _ONE_TEST + "\n\ndef test_empty():\n    assert total([]) == 0\n"

TEST_REMOVED = Rule(
    id="test-removed",
    plural="removed tests",
    dimension=Dimension.REQUIREMENTS,
    level=Level.WARN,
    points=1,
    max_points=3,
    summary="Tests are removed without replacement while the code under test remains.",
    details=(
        "Each case of a parameterized test counts as a test. Tests that were moved, renamed, "
        "merged, replaced by other tests of the same code, or removed with the code under test do "
        "not count. A test that still exists, but is renamed or unmarked so that no runner "
        "discovers it, goes to review. In a language without a parser, a deleted test file "
        "counts."
    ),
    remedy="Restore the tests, or replace them with tests of the same behavior.",
    bad=Example("test_cart.py", _ONE_TEST, before=_TWO_TESTS),
    good=Example("test_cart.py", _TWO_TESTS.replace("test_empty", "test_no_prices"), _TWO_TESTS),
)
RULES = (TEST_REMOVED,)

_LEVEL_AND_MESSAGE = {
    RemovalKind.DELETED: (Level.WARN, "This change removes {tests} without replacement: {names}."),
    RemovalKind.DELETED_FILE: (Level.WARN, "This change deletes the test file {names}."),
    RemovalKind.PARAMETER_SETS: (Level.WARN, "{names} lost {cases}."),
    RemovalKind.UNDISCOVERABLE: (Level.REVIEW, "The runner no longer discovers {tests}: {names}."),
    RemovalKind.UNLINKED_MODULE: (Level.REVIEW, "The tests in {names} are no longer compiled."),
}
_REMEDIES = {
    RemovalKind.UNDISCOVERABLE: "Restore the name or marker by which the runner finds a test.",
    RemovalKind.UNLINKED_MODULE: "Restore the declaration that includes this module.",
}
_MAX_LISTED_NAMES = 3


def evaluate(facts: Facts) -> Iterator[Finding]:
    for removal in facts.removed_tests:
        level, message = _LEVEL_AND_MESSAGE[removal.kind]
        yield TEST_REMOVED.create_finding(
            message.format(
                names=format_code_list(removal.names, _MAX_LISTED_NAMES),
                tests=format_count(removal.removed_count, "test"),
                cases=format_count(removal.removed_count, "case"),
            ),
            path=removal.path,
            line=removal.line,
            evidence="\n".join(f"- {item}" for item in removal.removed_items),
            remedy=_REMEDIES.get(removal.kind),
            level=level,
            sort_key=removal.names[0],
            test_keys=removal.test_keys,
        )
