"""Checks for weak evidence that the format allows. These never change the result."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from gate.extensions.promotion.bundle import COMPARISONS, Arm, Bundle, validate_definition
from gate.extensions.promotion.fields import quote_json
from gate.extensions.promotion.outcome import get_worst_verdict
from gate.extensions.promotion.runs import describe_run, get_artifact_verdict


def check_gate0_resolution(bundle: Bundle) -> Iterator[str]:
    gate0 = bundle.manifest["gate0_resolution"]
    decision, evidence = gate0["baseline_decision"], gate0["evidence"]
    if decision.value in ("abandon", "not_run"):
        yield decision.format_issue(f"is {decision.quoted}, which does not support a promotion.")
    if evidence["sha256"].value != bundle.get_input("gate0")["sha256"].value:
        yield evidence.format_issue(f"{evidence['path'].quoted} is not the gate0 input.")


def check_comparisons_are_reviewed(bundle: Bundle) -> Iterator[str]:
    for name, (list_name, arms) in COMPARISONS.items():
        if get_artifact_verdict(bundle.load_comparison(name)).value != "pass":
            continue
        for case_id, arm in product(bundle.get_covered_ids(list_name), arms):
            runs = bundle.runs_by_case_and_arm[case_id, arm]
            if all(run["reviewer_verdict"].value == "not_run" for run in runs):
                yield bundle.manifest["comparative_verdicts"][name].format_issue(
                    f"passes, though no run of {quote_json(case_id)} in {arm} was reviewed."
                )


def check_shared_comparison_files(bundle: Bundle) -> Iterator[str]:
    names_by_path = defaultdict(list)
    for reference in bundle.iter_references():
        if not reference.name.startswith("inputs"):  # any file may also be listed as an input
            names_by_path[bundle.get_file(reference).path].append(reference.name)
    for reference in (bundle.manifest["comparative_verdicts"][name] for name in COMPARISONS):
        path = bundle.get_file(reference).path
        if other_names := [name for name in names_by_path[path] if name != reference.name]:
            yield reference.format_issue(f"{quote_json(path)} also serves as {other_names[0]}.")


def check_experiment_contents(bundle: Bundle) -> Iterator[str]:
    native = bundle.get_assembly_item(Arm.NATIVE, "common_guardrails")
    ablation = bundle.get_assembly_item(Arm.ABLATION, "common_guardrails")
    if native["sha256"].value != ablation["sha256"].value:
        message = f"{Arm.ABLATION} loads other common_guardrails than {Arm.NATIVE} does."
        yield ablation.format_issue(message)
    candidate = bundle.get_input("candidate_source")
    if candidate["sha256"].value == bundle.get_input("baseline_source")["sha256"].value:
        yield candidate.format_issue("the candidate_source is identical to the baseline_source.")
    context = bundle.manifest["countermetrics"]["default_context"]
    if not bundle.get_file(context).size:
        yield context.format_issue(f"{context['path'].quoted} is empty.")


def check_v1_omissions(bundle: Bundle) -> Iterator[str]:
    if not bundle.is_v1:
        return
    regression_ids = bundle.get_covered_ids("regression_case_ids")
    for run in bundle.get_arm_runs(Arm.CANDIDATE):
        verdict = get_worst_verdict(run).value
        is_unjudged_regression = verdict == "not_run" and run["id"].value in regression_ids
        if (verdict == "fail" or is_unjudged_regression) and not run["promotion_case"].value:
            message = f"v1 does not count {describe_run(run)}, which is {verdict}. v2 would."
            yield run["promotion_case"].format_issue(message)
    for case_id in bundle.get_case_ids("cases"):
        if (case_id, Arm.CANDIDATE) not in bundle.runs_by_case_and_arm:
            message = f"{quote_json(case_id)} has no run in {Arm.CANDIDATE}. v2 needs two."
            yield bundle.behavior_runs.format_issue(message)


def check_symbolic_links(bundle: Bundle) -> Iterator[str]:
    for reference in bundle.iter_references():
        path = reference["path"]
        if bundle.get_file(reference).path != posixpath.normpath(path.value):
            message = f"{path.quoted} lies behind a symbolic link. Use a real folder."
            yield path.format_issue(message)


def check_extra_references(bundle: Bundle) -> Iterator[str]:
    """Verify `{path, sha256}` objects in fields that the format does not define."""
    defined_names = {reference.name for reference in bundle.iter_references()}
    for field in bundle.manifest.walk_objects():
        is_reference = all(isinstance(field.raw.get(key), str) for key in ("path", "sha256"))
        if field.name in defined_names or not is_reference:
            continue
        if violations := validate_definition(field.raw, "reference"):
            yield from (field.format_issue(str(violation)) for violation in violations)
        else:
            yield from bundle.check_reference(field)


CHECKS = (
    check_gate0_resolution,
    check_comparisons_are_reviewed,
    check_shared_comparison_files,
    check_experiment_contents,
    check_v1_omissions,
    check_symbolic_links,
    check_extra_references,
)
