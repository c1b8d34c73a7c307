"""Reports tests that are disabled, loosened, or unable to fail."""

from collections.abc import Iterator

from gate.model.code_findings import report_issues
from gate.model.facts import Facts
from gate.model.facts.code import IssueKind
from gate.model.facts.tests import WeakeningKind
from gate.model.findings import Dimension, Example, Finding, Level, Rule

_EXAMPLE_TEST = "def test_total():\n    assert total([100, 250]) == 350\n"

TEST_WEAKENED = Rule(
    id="test-weakened",
    noun="weakened test",
    dimension=Dimension.REQUIREMENTS,
    level=Level.REVIEW,
    points=2,
    max_points=6,
    summary="A test is skipped, focused, loosened or cannot fail.",
    details=(
        "Any test counts if it gains an unconditional skip or a focus, or an assertion that cannot "
        "fail: a constant, a missing matcher or `await`, one after `return` or inside a `catch`. "
        "An existing test also counts if it gains a conditional skip, a retry or an expected "
        "failure, if an assertion is replaced by a weaker one, a wider tolerance or a check of "
        "only size or type, if its assertions are removed or made conditional, if a decorator "
        "mocks the code that it tests, or if a test with the same name shadows it. The same "
        "applies to helpers that assert. A skip for a platform or a version, and the loss of only "
        "some assertions, are warnings. Not reported are edits to a test that was already "
        "skipped, a new test that is skipped because it is slow or needs a resource, an assertion "
        "that now checks another value, another text or the opposite outcome, and "
        "assertions that moved to a helper or were removed with the code under test."
    ),
    remedy="Restore the test, and change the code until it passes.",
    bad=Example(
        "test_cart.py", _EXAMPLE_TEST.replace("== 350", "is not None"), before=_EXAMPLE_TEST
    ),
    good=Example(
        "test_cart.py", _EXAMPLE_TEST + "    assert total([]) is not None\n", before=_EXAMPLE_TEST
    ),
)
RULES = (TEST_WEAKENED,)

_MESSAGES = {
    WeakeningKind.SKIPPED: "`{name}` is skipped.",
    WeakeningKind.FOCUSED: "`{name}` is focused, so other tests do not run.",
    WeakeningKind.CONDITIONALLY_SKIPPED: "`{name}` can now be skipped.",
    WeakeningKind.SKIPPED_ON_PLATFORM: "`{name}` is now skipped on some platforms or versions.",
    WeakeningKind.EXPECTS_FAILURE: "`{name}` is now expected to fail.",
    WeakeningKind.ACCEPTS_ANY_FAILURE: "`{name}` now accepts any failure.",
    WeakeningKind.RETRIED: "`{name}` is now retried until it passes.",
    WeakeningKind.VACUOUS_ASSERTION: "`{name}` has an assertion that cannot fail: {detail}.",
    WeakeningKind.VACUOUS_TEST: "`{name}` cannot fail: {detail}.",
    WeakeningKind.GUARDED_ASSERTION: "`{name}` now asserts only under a condition.",
    WeakeningKind.LOOSENED_ASSERTION: "`{name}` replaces an assertion with a weaker one.",
    WeakeningKind.REMOVED_ASSERTIONS: "`{name}` lost {detail}.",
    WeakeningKind.REMOVED_ALL_ASSERTIONS: "`{name}` no longer asserts anything.",
    WeakeningKind.SHADOWED: "`{name}` is defined twice, so only the last definition runs.",
    WeakeningKind.UNPARSEABLE_FILE: (
        "These tests can no longer be compared with the base's: the file is {detail}."
    ),
}
_WARNINGS = (WeakeningKind.REMOVED_ASSERTIONS, WeakeningKind.SKIPPED_ON_PLATFORM)
_MOCK_MESSAGES = {IssueKind.MOCKING_DECORATOR: "`{name}` now mocks `{detail}`, which it tests."}
_REMEDIES = {
    WeakeningKind.SKIPPED: "Remove the skip, and make the test pass.",
    WeakeningKind.FOCUSED: "Remove the focus marker.",
    WeakeningKind.RETRIED: "Remove the retry, and fix what makes the test flaky.",
    WeakeningKind.VACUOUS_ASSERTION: "Make the assertion compare a result with its expected value.",
    WeakeningKind.VACUOUS_TEST: "Assert the expected result, so that a wrong one fails the test.",
    WeakeningKind.SHADOWED: "Give each test a unique name.",
    WeakeningKind.UNPARSEABLE_FILE: "Move the bulk of the file into a data file.",
}


def evaluate(facts: Facts) -> Iterator[Finding]:
    yield from report_issues(TEST_WEAKENED, _MOCK_MESSAGES, facts)
    for test in facts.weakened_tests:
        is_file = test.kind is WeakeningKind.UNPARSEABLE_FILE
        yield TEST_WEAKENED.create_finding(
            _MESSAGES[test.kind].format(name=test.name, detail=test.detail),
            path=test.path,
            line=test.line,
            evidence=test.excerpt,
            remedy=_REMEDIES.get(test.kind),
            level=Level.WARN if test.kind in _WARNINGS else None,
            fingerprint_key=facts.change.by_path[test.path].calculate_digest() if is_file else None,
            # A `SHADOWED` finding sorts after another one with the same line and excerpt.
            sort_key=f"{test.name} {test.kind is WeakeningKind.SHADOWED:d}",
            test_keys=test.test_keys,
        )
