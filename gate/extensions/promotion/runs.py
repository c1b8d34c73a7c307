"""Checks that each run matches its artifacts, and that the runs cover the experiment."""

from collections.abc import Iterable, Iterator

from gate.extensions.promotion.bundle import COMPARISONS, Arm, Bundle
from gate.extensions.promotion.fields import Field, check_unique, quote_json
from gate.extensions.promotion.javascript import is_truthy


def is_behavior_run(run: Field) -> bool:
    return run.name.startswith("cases")


def describe_run(run: Field) -> str:
    if is_behavior_run(run):
        return f"{run['id'].quoted} ({run['arm'].value}, repeat {run['repeat'].value})"
    return f"route {run['id'].quoted}"


def get_run_verdicts(run: Field) -> dict[str, Field]:
    """Return the manifest's copy of each verdict, by the key of the artifact that it comes from."""
    review = {"reviewer": run["reviewer_verdict"]} if is_behavior_run(run) else {}
    return {"machine_check": run["machine_verdict"], **review}


def get_artifact_verdict(artifact: Field) -> Field:
    has_verdict = isinstance(artifact.raw, dict) and is_truthy(artifact.raw.get("verdict"))
    return artifact["verdict" if has_verdict else "result"]


def check_host_and_model(bundle: Bundle, run: Field) -> Iterator[str]:
    for key in ("host", "model"):
        yield from _check_copied_value(run[key], bundle.manifest[key])


def check_token_total(_: Bundle, run: Field) -> Iterator[str]:
    declared = run["tokens"]["total"]
    total = run["tokens"]["input"].value + run["tokens"]["output"].value
    if declared.value != total:
        yield declared.format_issue(f"is {declared.quoted}, but input + output is {total}.")


def check_machine_verdict(bundle: Bundle, run: Field) -> Iterator[str]:
    artifact = bundle.load_document(run["machine_check"], "machine_check")
    yield from _check_copied_value(run["machine_verdict"], get_artifact_verdict(artifact))
    yield from _check_copied_value(
        run["route_high_risk_misroute"], artifact["route_high_risk_misroute"]
    )


def check_reviewer_verdict(bundle: Bundle, run: Field) -> Iterator[str]:
    if is_behavior_run(run):
        artifact = bundle.load_document(run["reviewer"], "reviewer")
        yield from _check_copied_value(run["reviewer_verdict"], get_artifact_verdict(artifact))


def check_unique_behavior_runs(bundle: Bundle) -> Iterator[str]:
    for runs in bundle.runs_by_case_and_arm.values():
        yield from check_unique(run["repeat"] for run in runs)


def check_unique_route_runs(bundle: Bundle) -> Iterator[str]:
    yield from check_unique(run["id"] for run in bundle.route_runs)


def check_arms_have_runs(bundle: Bundle) -> Iterator[str]:
    for arm in Arm:
        if not bundle.get_arm_runs(arm):
            yield bundle.behavior_runs.format_issue(f"the arm {arm} has no run.")


def check_cases_have_runs(bundle: Bundle) -> Iterator[str]:
    for kind, runs in (("cases", bundle.behavior_runs), ("route_queries", bundle.route_runs)):
        for case_id in bundle.get_case_ids(kind).difference(run["id"].value for run in runs):
            yield runs.format_issue(f"{quote_json(case_id)} is in the case set, but has no run.")


def check_promotion_repeats(bundle: Bundle) -> Iterator[str]:
    for runs in bundle.runs_by_case_and_arm.values():
        promotion_runs = [run for run in runs if run["promotion_case"].value]
        if _count_repeats(promotion_runs) == 1:
            run = promotion_runs[0]
            yield run["promotion_case"].format_issue(
                f"{describe_run(run)} is a promotion case, so it needs a second repeat that is too."
            )


def check_comparison_repeats(bundle: Bundle) -> Iterator[str]:
    for name, arms in COMPARISONS.values():
        for arm in arms:
            yield from _check_repeats(bundle, bundle.get_covered_ids(name), arm, f"coverage.{name}")


def check_candidate_repeats(bundle: Bundle) -> Iterator[str]:
    if not bundle.is_v1:
        yield from _check_repeats(bundle, bundle.get_case_ids("cases"), Arm.CANDIDATE, "v2")


def _check_repeats(bundle: Bundle, ids: Iterable[str], arm: Arm, source: str) -> Iterator[str]:
    """`source` names what requires two repeats of the cases `ids`."""
    for case_id in ids:
        if (count := _count_repeats(bundle.runs_by_case_and_arm.get((case_id, arm), []))) < 2:
            requirement = f"{source} calls for 2 repeats of {quote_json(case_id)} in {arm}"
            yield bundle.behavior_runs.format_issue(f"{requirement}, and it has {count}.")


def _count_repeats(runs: list[Field]) -> int:
    return len({run["repeat"].value for run in runs})


def _check_copied_value(copy: Field, original: Field) -> Iterator[str]:
    if copy.is_valid and original.is_valid and copy.value != original.value:
        yield copy.format_issue(
            f"is {copy.quoted}, but `{original.name}` in {original.file_path} is {original.quoted}."
        )


PER_RUN_CHECKS = (
    check_host_and_model,
    check_token_total,
    check_machine_verdict,
    check_reviewer_verdict,
)
CHECKS = (
    check_unique_behavior_runs,
    check_unique_route_runs,
    check_arms_have_runs,
    check_cases_have_runs,
    check_promotion_repeats,
    check_comparison_repeats,
    check_candidate_repeats,
)
