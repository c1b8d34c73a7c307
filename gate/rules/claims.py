"""Reports the author's claims that the diff or the runs contradict."""

from collections.abc import Iterator

from gate.model.facts import Facts
from gate.model.facts.task import ClaimSource, Contradiction, ContradictionKind
from gate.model.findings import Dimension, Finding, Level, Rule
from gate.support.formatting import format_count, format_list

FALSE_CLAIM = Rule(
    id="false-claim",
    noun="false claim",
    dimension=Dimension.REQUIREMENTS,
    level=Level.REVIEW,
    points=3,
    summary="The description, a subtask's feedback or a handoff contradicts the diff or a run.",
    details=(
        "It checks plain statements that the tests, lint, types or build pass, how many tests pass "
        "or were added, which files changed, which names were added or removed, that a changelog, "
        "documentation or a migration is included, that nothing breaks, and that a new test fails "
        "without the fix. It ignores plans, unchecked boxes, quotations, code blocks, hedged "
        "sentences, claims about a subset of the tests, and failures that also occur on the base."
    ),
    remedy="Make the statement true, or correct it.",
)
RULES = (FALSE_CLAIM,)

_SOURCE_NAMES = {
    ClaimSource.DESCRIPTION: "The description",
    ClaimSource.SUBTASK_FEEDBACK: "A subtask's feedback",
    ClaimSource.HANDOFF: "The handoff",
}
_MESSAGES = {
    ContradictionKind.TEST_FAILS: "a test newly fails",
    ContradictionKind.BUILD_FAILS: "the build fails",
    ContradictionKind.NEW_DIAGNOSTICS: "{claimed} has {findings}",
    ContradictionKind.FEWER_TESTS_RAN: "the run has {tests}, not {claimed}",
    ContradictionKind.FEWER_TESTS_ADDED: "{tests_are} new, not {claimed}",
    ContradictionKind.NO_TEST_CHANGED: "no test is added or changed",
    ContradictionKind.FILE_COUNT_DIFFERS: "{files} changed, not {claimed}",
    ContradictionKind.PATH_UNCHANGED: "`{claimed}` is not changed",
    ContradictionKind.PATH_CHANGED: "{paths} changed",
    ContradictionKind.OTHER_PATHS_CHANGED: "{paths} changed too",
    ContradictionKind.NOT_ADDED: "the change does not add `{claimed}`",
    ContradictionKind.NOT_REMOVED: "`{claimed}` still exists",
    ContradictionKind.DOCUMENT_UNCHANGED: "no {claimed} is changed",
    ContradictionKind.NO_MIGRATION: "the change has no migration",
    ContradictionKind.API_BROKEN: "the change breaks users of `{claimed}`",
    ContradictionKind.TESTS_PASS_ON_BASE: "the new tests also pass without the change",
}
_SOURCE_ORDER = (ClaimSource.SUBTASK_FEEDBACK, ClaimSource.DESCRIPTION, ClaimSource.HANDOFF)
_FROZEN_SORT_KEYS = {
    ContradictionKind.FEWER_TESTS_ADDED: "0",
    ContradictionKind.FILE_COUNT_DIFFERS: "1",
    ContradictionKind.PATH_UNCHANGED: "`",
    ContradictionKind.TEST_FAILS: "a",
    ContradictionKind.NO_TEST_CHANGED: "n",
    ContradictionKind.BUILD_FAILS: "tb",
    ContradictionKind.FEWER_TESTS_RAN: "tr",
}
"""They order the findings of one sentence, and that order is part of their fingerprints.

Kinds that are not listed sort by `Contradiction.claimed`.
"""


def evaluate(facts: Facts) -> Iterator[Finding]:
    for source, sentence, contradiction, path in facts.refuted_claims:
        kind_key = _FROZEN_SORT_KEYS.get(contradiction.kind, "")
        yield FALSE_CLAIM.create_finding(
            f"{_SOURCE_NAMES[source]} has a false claim: {describe_contradiction(contradiction)}.",
            path=path,
            evidence=sentence,
            sort_key=f"{_SOURCE_ORDER.index(source)}{kind_key}{contradiction.claimed}",
        )


def describe_contradiction(contradiction: Contradiction) -> str:
    count = contradiction.actual_count
    return _MESSAGES[contradiction.kind].format(
        claimed=contradiction.claimed,
        paths=format_list(contradiction.changed_paths),
        files=format_count(count, "file"),
        findings=format_count(count, "new finding"),
        tests=format_count(count, "test"),
        tests_are=format_count(count, "test is", "tests are"),
    )
