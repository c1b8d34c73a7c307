"""Reports the acceptance criteria that are unmet or unverified."""

from collections.abc import Iterator

from gate.model.facts import Facts
from gate.model.findings import Dimension, Finding, Level, Rule
from gate.model.task import Criterion
from gate.support.formatting import format_count

UNVERIFIED_MESSAGE_PREFIX = "No evidence for"

CRITERION_UNMET = Rule(
    id="criterion-unmet",
    noun="unmet criterion",
    plural="unmet criteria",
    dimension=Dimension.REQUIREMENTS,
    level=Level.BLOCK,
    summary="The evidence shows that a criterion is not met.",
    details=(
        "Its `verify` check fails, or a test that it names or that cites it fails. "
        "The base's wording applies, even if the pull request edits or removes the criterion."
    ),
    remedy="Change the code so that it meets the criterion.",
)
CRITERION_UNVERIFIED = Rule(
    id="criterion-unverified",
    plural="unverified criteria",
    dimension=Dimension.REQUIREMENTS,
    level=Level.REVIEW,
    points=4,
    max_points=4,
    summary="There is no evidence for or against some criteria.",
    details=(
        "It costs 4 points times the share of the criteria that are unverified, and all 4 if "
        "a task cannot be parsed. It is a warning if more than half of the criteria are met. "
        "With `--no-run`, only a task that cannot be parsed is reported. A checked box is a "
        "claim, not evidence."
    ),
    remedy="Have a reviewer verify them, or add tests that restate them or cite their ids.",
)
RULES = (CRITERION_UNMET, CRITERION_UNVERIFIED)


def evaluate(facts: Facts) -> Iterator[Finding]:
    assessments = facts.criteria
    for criterion, status, evidence in assessments:
        if status == "unmet":
            yield CRITERION_UNMET.create_finding(
                f"Not met: {criterion.description}",
                evidence=evidence,
                fingerprint_key=_format_fingerprint_key(criterion),
            )
    unverified = [
        criterion.description for criterion, status, _ in assessments if status == "unverified"
    ]
    if unverified and not facts.runs.is_static_check:
        total = len(assessments)
        met_count = sum(assessment.status == "met" for assessment in assessments)
        criteria = format_count(total, "criterion", "criteria")
        yield CRITERION_UNVERIFIED.create_finding(
            f"{UNVERIFIED_MESSAGE_PREFIX} {len(unverified)} of {criteria}.",
            evidence="\n".join(unverified),
            level=Level.WARN if met_count > total / 2 else None,
            points=CRITERION_UNVERIFIED.points * len(unverified) / total,
        )
    for error in facts.task.parse_errors if facts.task else ():
        yield CRITERION_UNVERIFIED.create_finding(
            "A task cannot be parsed, so nothing in it was checked.",
            evidence=error,
            remedy="Fix the reported error in the task.",
        )


def _format_fingerprint_key(criterion: Criterion) -> str:
    """The format is frozen: it is part of waiver fingerprints."""
    checks = None
    if verify := criterion.verify:
        checks = (
            f"Verify(test={verify.test!r}, run={verify.run!r}, exists={verify.exists!r}, "
            f"contains={verify.contains!r}, lacks={verify.lacks!r}, "
            f"within={verify.search_pattern!r}, refused_run={verify.untrusted_run!r})"
        )
    return (
        f"Criterion(description={criterion.description!r}, id={criterion.id!r}, verify={checks}, "
        f"group={criterion.group!r}, preserves={criterion.preserves_behavior}, "
        f"self_declared={criterion.is_self_declared})"
    )
