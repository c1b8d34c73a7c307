"""Calculates dimension scores, the total and the verdict, in exact arithmetic."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from gate.model.findings import Level
from gate.model.result import DimensionEntry, FindingEntry, Verdict

MAX_SCORE_TENTHS = 100


def calculate_dimension_score(findings: Iterable[FindingEntry]) -> float:
    deducted_tenths = sum(round(finding["points"] * 10) for finding in findings)
    return max(0, MAX_SCORE_TENTHS - deducted_tenths) / 10


def calculate_total_score(dimensions: Mapping[str, DimensionEntry]) -> float | None:
    """Return the weighted mean of the measured dimensions, truncated to one decimal place."""
    measured = [
        (Fraction(str(entry["score"])), Fraction(str(entry["weight"])))
        for entry in dimensions.values()
        if entry["score"] is not None
    ]
    total_weight = sum(weight for _, weight in measured)
    if not total_weight:
        return None
    return int(sum(score * weight for score, weight in measured) / total_weight * 10) / 10


def decide_verdict(
    findings: Iterable[FindingEntry], total: float | None, pass_at: float, fail_under: float
) -> Verdict:
    levels = {finding["level"] for finding in findings}
    if Level.BLOCK in levels or (total is not None and total < fail_under):
        return "fail"
    if Level.REVIEW in levels or (total is not None and total < pass_at):
        return "borderline"
    return "pass"
