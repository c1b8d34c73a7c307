"""The Harness Score: a summary of a check from 0 to 100. It never affects the verdict."""

from collections.abc import Collection, Sequence

from gate.model.facts import Facts
from gate.model.findings import Finding
from gate.model.result import HarnessScore, ModelReview
from gate.model.task import Criterion

_WEIGHTS = {"compliance": 30, "coverage": 25, "compile": 20, "review": 25}
_FAILURE_CAP = 49
"""The highest score of a change that has a release blocker or does not compile."""
_SCORES_BY_REVIEW_VERDICT = {"pass": 100, "needs-changes": 60, "fail": 0}


def calculate_harness_score(
    facts: Facts,
    findings: Sequence[Finding],
    review: ModelReview | None,
    plausible_criteria: Collection[Criterion],
    *,
    has_blocker: bool,
) -> HarnessScore:
    """`plausible_criteria` are the unverified criteria that get half credit."""
    passes = review["passes"] if review else []
    harness = HarnessScore(
        score=None,
        compliance=_calculate_compliance(facts, plausible_criteria),
        coverage=_calculate_coverage(facts),
        compile=_calculate_compile_score(facts, findings),
        review=_calculate_mean([_SCORES_BY_REVIEW_VERDICT[p["verdict"]] for p in passes]),
    )
    score = _calculate_weighted_mean(harness)
    if facts.change.files and review and not passes:
        # The mean of the other parts could be higher than the score with a review.
        score, harness["reason"] = None, f"The review failed. {review['note']}"
    elif not facts.change.files and not findings:
        score, harness["reason"] = None, "Nothing changed."
    elif score is not None and score > _FAILURE_CAP and (has_blocker or harness["compile"] == 0):
        cause = "A release blocker" if has_blocker else "A `compile` of 0"
        score, harness["reason"] = _FAILURE_CAP, f"{cause} caps it at {_FAILURE_CAP}."
    harness["score"] = score
    if review:
        harness["opinion"] = review
    return harness


def _calculate_weighted_mean(harness: HarnessScore) -> float | None:
    """Use the rounded parts, so that the score can be recomputed from the result."""
    parts = {name: value for name, value in harness.items() if isinstance(value, int | float)}
    weighted_tenths = sum(round(value * 10) * _WEIGHTS[name] for name, value in parts.items())
    return _calculate_quotient(weighted_tenths, 10 * sum(_WEIGHTS[name] for name in parts))


def _calculate_compliance(facts: Facts, plausible_criteria: Collection[Criterion]) -> float | None:
    scores = [
        100 if assessment.status == "met" else 50 * (assessment.criterion in plausible_criteria)
        for assessment in facts.criteria
    ]
    if facts.task:
        # An invalid or untouched task must not score higher than a failed attempt.
        scores += [0] * len(facts.task.parse_errors)
        if facts.task.is_idle and not facts.criteria:
            scores.append(0)
    return _calculate_mean(scores)


def _calculate_coverage(facts: Facts) -> float | None:
    declaration_count = len(facts.task.declarations) if facts.task else 0
    return _calculate_quotient(100 * (declaration_count - len(facts.spec_gaps)), declaration_count)


def _calculate_compile_score(facts: Facts, findings: Sequence[Finding]) -> float | None:
    runs = [comparison.head for comparison in facts.runs.filter_by_stage("build", "typecheck")]
    has_error = any(finding.rule.id in ("build-failed", "type-error") for finding in findings)
    # A timeout scores 0. Leaving it unmeasured would give a higher total than a failure does.
    if has_error or any(run.timed_out for run in runs):
        return 0
    # A failure with diagnostics but no finding has only errors that also exist on the base.
    is_conclusive = all(not run.error and (run.succeeded or run.diagnostics) for run in runs)
    return 100 if runs and is_conclusive else None


def _calculate_mean(values: Sequence[int]) -> float | None:
    return _calculate_quotient(sum(values), len(values))


def _calculate_quotient(numerator: int, denominator: int) -> float | None:
    """Return the quotient rounded half up to one decimal, or None if `denominator` is 0."""
    return (20 * numerator + denominator) // (2 * denominator) / 10 if denominator else None
