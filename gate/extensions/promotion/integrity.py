"""Checks for reused, contradictory or fabricated evidence: errors in v2, and warnings in v1."""

from collections.abc import Iterator

from gate.extensions.promotion.bundle import COMPARISONS, Arm, Bundle
from gate.extensions.promotion.cost import check_paired_token_delta
from gate.extensions.promotion.experiment import check_known_ids
from gate.extensions.promotion.fields import Field, quote_json
from gate.extensions.promotion.outcome import VERDICTS
from gate.extensions.promotion.runs import describe_run, get_run_verdicts, is_behavior_run


def check_shared_artifacts(bundle: Bundle) -> Iterator[str]:
    """Runs may share only a prompt, or a placeholder for a `not_run` verdict."""
    runs_by_path: dict[str, Field] = {}
    for run in bundle.runs:
        for key, verdict in {"output": run["machine_verdict"], **get_run_verdicts(run)}.items():
            path = bundle.get_file(run[key]).path
            if verdict.value == "not_run" or (owner := runs_by_path.setdefault(path, run)) is run:
                continue
            yield run[key].format_issue(
                f"{quote_json(path)} is also the evidence of {owner.name}. Each run needs its own."
            )


def check_artifact_labels(bundle: Bundle) -> Iterator[str]:
    for run in bundle.runs:
        for key, verdict in get_run_verdicts(run).items():
            artifact = bundle.load_document(run[key], key)
            label = _find_mismatched_label(artifact, run)
            if label and verdict.value != "not_run":
                yield run[key].format_issue(
                    f"{quote_json(artifact.file_path)} has the {label.name} {label.quoted}, "
                    f"so it does not judge {describe_run(run)}."
                )


def check_conflicting_verdicts(bundle: Bundle) -> Iterator[str]:
    artifacts = [
        bundle.load_document(run[key], key) for run in bundle.runs for key in get_run_verdicts(run)
    ]
    for artifact in (*artifacts, *map(bundle.load_comparison, COMPARISONS)):
        verdict, result = artifact["verdict"], artifact["result"].raw
        result_text = str(result).lower()
        if verdict.raw not in VERDICTS or result_text.startswith(verdict.raw):
            continue
        if result_text.startswith(VERDICTS):
            message = f"is {verdict.quoted}, but `result` is {quote_json(result)}. Keep one."
            yield verdict.format_issue(message)


def check_duplicate_keys(bundle: Bundle) -> Iterator[str]:
    for path, key in bundle.duplicate_keys:
        yield f"{path}: the key {quote_json(key)} is given twice, with different values. Keep one."


def check_run_ids(bundle: Bundle) -> Iterator[str]:
    yield from check_known_ids(bundle, "cases", (run["id"] for run in bundle.behavior_runs))
    yield from check_known_ids(bundle, "route_queries", (run["id"] for run in bundle.route_runs))


def _find_mismatched_label(artifact: Field, run: Field) -> Field | None:
    """Return the first field of `artifact` that identifies a different run than `run`."""
    for label in (artifact["case_id"], artifact["query_id"]):
        if isinstance(label.raw, str) and label.raw != run["id"].value:
            return label
    if is_behavior_run(run):
        arm, repeat = artifact["arm"], artifact["repeat"]
        if arm.raw in list(Arm) and arm.raw != run["arm"].value:  # a blind review may use an alias
            return arm
        if isinstance(repeat.raw, int) and repeat.raw != run["repeat"].value:
            return repeat
    return None


CHECKS = (
    check_shared_artifacts,
    check_artifact_labels,
    check_conflicting_verdicts,
    check_duplicate_keys,
    check_run_ids,
    check_paired_token_delta,
)
