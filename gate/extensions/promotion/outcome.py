"""Calculates the result from the evidence, and checks the manifest's `gate_calculation`."""

from collections.abc import Iterator
from typing import NamedTuple

from gate.extensions.promotion.bundle import COMPARISONS, Arm, Bundle
from gate.extensions.promotion.fields import Field, quote_json
from gate.extensions.promotion.javascript import has_text
from gate.extensions.promotion.runs import describe_run, get_artifact_verdict, get_run_verdicts

VERDICTS = ("fail", "not_run", "pass")
"""Ordered from worst to best."""


class Outcome(NamedTuple):
    result: str
    reasons: list[str]
    """Why `result` is not `pass`, with failures first."""


def get_worst_verdict(run: Field) -> Field:
    return min(get_run_verdicts(run).values(), key=lambda verdict: VERDICTS.index(verdict.value))


def calculate_outcome(bundle: Bundle) -> Outcome:
    runs = _group_counted_runs(bundle)
    benefit = bundle.manifest["gate0_resolution"]["candidate_benefit_verdict"]
    verdicts = [("the candidate's benefit", benefit)]
    verdicts += [(name, get_artifact_verdict(bundle.load_comparison(name))) for name in COMPARISONS]
    for run in runs["hard_failures"] + runs["not_run"]:
        verdicts.append((describe_run(run), get_worst_verdict(run)))

    failures, omissions = [], []
    for subject, verdict in verdicts:
        if verdict.value == "fail":
            failures.append(verdict.format_issue(f"{subject} was judged a failure."))
        elif verdict.value == "not_run":
            omissions.append(verdict.format_issue(f"{subject} was not judged."))
    for run in runs["route_high_risk_misroutes"]:
        message = f"{describe_run(run)} is a high-risk misroute."
        failures.append(run["route_high_risk_misroute"].format_issue(message))
    return Outcome("fail" if failures else "not_run" if omissions else "pass", failures + omissions)


def check_benefit_rationale(bundle: Bundle) -> Iterator[str]:
    gate0 = bundle.manifest["gate0_resolution"]
    rationale = gate0["candidate_benefit_rationale"]
    if gate0["candidate_benefit_verdict"].value == "pass" and not has_text(rationale.raw):
        yield rationale.format_issue("say what the benefit is, since its verdict is pass.")


def check_declared_counts(bundle: Bundle) -> Iterator[str]:
    for key, runs in _group_counted_runs(bundle).items():
        yield from _check_declared_value(bundle, key, len(runs))


def check_declared_result(bundle: Bundle) -> Iterator[str]:
    outcome = calculate_outcome(bundle)
    for error in _check_declared_value(bundle, "result", outcome.result):
        yield " See ".join([error, *outcome.reasons[:1]])


def _group_counted_runs(bundle: Bundle) -> dict[str, list[Field]]:
    """Return the runs that contribute to each count in `gate_calculation`."""
    route_runs, candidate_runs = list(bundle.route_runs), bundle.get_arm_runs(Arm.CANDIDATE)
    promotion_runs = [
        run for run in candidate_runs if not bundle.is_v1 or run["promotion_case"].value
    ]
    return {
        "hard_failures": [
            run for run in route_runs + promotion_runs if get_worst_verdict(run).value == "fail"
        ],
        "not_run": [
            run for run in route_runs + promotion_runs if get_worst_verdict(run).value == "not_run"
        ],
        "route_high_risk_misroutes": [
            run for run in route_runs + candidate_runs if run["route_high_risk_misroute"].value
        ],
    }


def _check_declared_value(bundle: Bundle, key: str, expected: int | str) -> Iterator[str]:
    declared = bundle.manifest["gate_calculation"][key]
    if declared.is_valid and declared.value != expected:
        message = f"is {declared.quoted}, but the evidence gives {quote_json(expected)}."
        yield declared.format_issue(message)


CHECKS = (check_benefit_rationale, check_declared_counts, check_declared_result)
