"""Compares the results that share one id, such as the rows of a loop with a constant title."""

from collections.abc import Sequence

from gate.execution.comparison.signatures import get_comparable_details
from gate.model.runs import TestResult
from gate.support.pairing import Pairing


def list_added_failures(old: Sequence[TestResult], new: Sequence[TestResult]) -> list[TestResult]:
    """Return the failures in `new` that pair with no failure in `old`.

    Failures pair by their whole message, or by their index if the number of results is equal.
    """
    old_failures, new_failures = (
        [(index, result) for index, result in enumerate(results) if result.outcome == "failed"]
        for results in (old, new)
    )
    pairing = Pairing(old_failures, new_failures)
    pairing.pair_by(lambda failure: (get_comparable_details(failure[1]),))
    if len(old) == len(new):
        pairing.pair_by(lambda failure: (failure[0],))
    return [result for _, result in pairing.unpaired_new]


def still_passes(old: Sequence[TestResult], new: Sequence[TestResult]) -> bool:
    """Return whether `new` has a passing result, and no skip or failure that `old` lacks."""
    old_outcomes, new_outcomes = ([result.outcome for result in results] for results in (old, new))
    return (
        "passed" in new_outcomes
        and new_outcomes.count("skipped") <= old_outcomes.count("skipped")
        and not list_added_failures(old, new)
    )
