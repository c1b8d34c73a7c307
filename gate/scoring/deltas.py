"""Calculates the score differences between two results."""

from collections.abc import Mapping
from typing import Any

HARNESS_PARTS = ("compliance", "coverage", "compile", "review")

Scores = dict[str, float]


def extract_scores(result: Mapping[str, Any]) -> Scores:
    """Return the measured scores: `total` and the dimensions out of 10, the rest out of 100."""
    harness = result["harness"]
    return filter_numbers(
        {
            "total": result["total_score"],
            **{name: entry["score"] for name, entry in result["dimensions"].items()},
            "harness": harness["score"],
            **{part: harness[part] for part in HARNESS_PARTS},
        }
    )


def filter_numbers(values: Mapping[str, Any]) -> Scores:
    """Return the entries of the untrusted `values` that are valid scores."""
    return {
        name: value
        for name, value in values.items()
        if type(value) in (int, float) and 0 <= value <= 100
    }


def calculate_deltas(before: Mapping[str, float], after: Mapping[str, float]) -> Scores:
    """Return the change in each score that both results measured, including changes of 0."""
    deltas = {name: round(after[name] - before[name], 1) for name in after if name in before}
    if any((part in before) != (part in after) for part in HARNESS_PARTS):
        deltas.pop("harness", None)  # scores with different components are not comparable
    return deltas
