"""Reports new suppression comments and annotations."""

from collections.abc import Iterator
from copy import replace

from gate.model.code_findings import report_issues
from gate.model.facts import Facts
from gate.model.facts.code import IssueKind
from gate.model.findings import Dimension, Example, Finding, Level, ParseDepth, Rule

CHECK_SILENCED = Rule(
    id="check-silenced",
    noun="silenced check",
    dimension=Dimension.STYLE,
    level=Level.WARN,
    points=0.5,
    max_points=3,
    required_depth=ParseDepth.LINES,
    summary="A new comment or annotation suppresses a linter, a type checker or coverage.",
    details=(
        "Examples are `noqa`, `type: ignore`, `pragma: no cover`, `@ts-ignore`, `eslint-disable`, "
        "`as any`, `//nolint`, `#[allow]` and `@SuppressWarnings`. A suppression that was already "
        "on an edited line is not reported. Nor are `as any` and `@ts-expect-error` in tests, "
        "which use them to pass an invalid type on purpose, or a suppression in a test that names "
        "its rule and gives a reason. Further suppressions of the same rule in a file are notes."
    ),
    remedy="Fix what the checker reports, and remove the suppression.",
    bad=Example("cart.py", "def total(prices):\n    return sum(prices)  # type: ignore\n"),
    good=Example(
        "cart.py",
        "def total(amounts):\n    return sum(amounts)  # type: ignore\n",
        before="def total(prices):\n    return sum(prices)  # type: ignore\n",
    ),
)
RULES = (CHECK_SILENCED,)

_MESSAGES = {IssueKind.SUPPRESSION: "A new `{name}` suppresses a check."}
_NOTES = {IssueKind.REPEATED_SUPPRESSION: "Another `{name}` suppresses the same check."}


def evaluate(facts: Facts) -> Iterator[Finding]:
    yield from report_issues(CHECK_SILENCED, _MESSAGES, facts)
    for finding in report_issues(CHECK_SILENCED, _NOTES, facts):
        yield replace(finding, level=Level.NOTE)
