"""Checks the candidate's cost: the size of its default context, and its extra input tokens."""

from collections.abc import Iterator

from gate.extensions.promotion.bundle import Arm, Bundle
from gate.extensions.promotion.fields import Field
from gate.extensions.promotion.javascript import has_text, round_to_hundredths

_MAX_CONTEXT_BYTES = 20_480
_MAX_DELTA_PERCENT = 20
"""The percentage of extra input tokens above which a justification is required."""
_DELTA_TOLERANCE = 0.01
_DELTA_KEY = "candidate_vs_native_input_delta_percent"
_JUSTIFICATION_KEY = "quality_or_safety_justification"


def check_context_size(bundle: Bundle) -> Iterator[str]:
    metrics = bundle.manifest["countermetrics"]
    context, declared = metrics["default_context"], metrics["default_markdown_bytes"]
    size = bundle.get_file(context).size
    actual = f"{context['path'].quoted} has {size} bytes"
    if size > _MAX_CONTEXT_BYTES:
        yield context.format_issue(f"{actual}. Cut it to {_MAX_CONTEXT_BYTES}.")
    if declared.value != size:
        yield declared.format_issue(f"is {declared.quoted}, but {actual}.")


def check_token_delta(bundle: Bundle) -> Iterator[str]:
    metrics = bundle.manifest["countermetrics"]
    declared, delta = metrics[_DELTA_KEY], _calculate_overall_delta(bundle)
    if delta is None:
        requirement = f"it needs runs of {Arm.ABLATION}, and input tokens in {Arm.NATIVE}"
        yield declared.format_issue(f"cannot be computed: {requirement}.")
        return
    if delta > _MAX_DELTA_PERCENT and not has_text(metrics[_JUSTIFICATION_KEY].raw):
        yield metrics[_JUSTIFICATION_KEY].format_issue(
            f"say what the {delta}% more input tokens buy. "
            f"Over {_MAX_DELTA_PERCENT}% needs a reason."
        )
    if not abs(declared.value - delta) <= _DELTA_TOLERANCE:  # negated, so that NaN fails
        yield declared.format_issue(f"is {declared.quoted}, but the runs give {delta}.")


def check_paired_token_delta(bundle: Bundle) -> Iterator[str]:
    """Compare the arms case by case: cheap runs in only one arm can lower the overall delta."""
    metrics, runs = bundle.manifest["countermetrics"], bundle.runs_by_case_and_arm
    paired_ids = [case for case, arm in runs if arm == Arm.NATIVE and (case, Arm.ABLATION) in runs]
    native = sum(_calculate_mean_input_tokens(runs[case, Arm.NATIVE]) for case in paired_ids)
    ablation = sum(_calculate_mean_input_tokens(runs[case, Arm.ABLATION]) for case in paired_ids)
    if not native or has_text(metrics[_JUSTIFICATION_KEY].raw):
        return
    declared, delta = metrics[_DELTA_KEY], _calculate_delta(native, ablation)
    if delta > _MAX_DELTA_PERCENT and (_calculate_overall_delta(bundle) or 0) <= _MAX_DELTA_PERCENT:
        yield declared.format_issue(
            f"is {declared.quoted} only because the arms ran different cases; case by case it is "
            f"{delta}. Give both the same runs, or add a {_JUSTIFICATION_KEY}."
        )


def _calculate_overall_delta(bundle: Bundle) -> float | None:
    native = _calculate_mean_input_tokens(bundle.get_arm_runs(Arm.NATIVE))
    runs = bundle.get_arm_runs(Arm.ABLATION)
    return _calculate_delta(native, _calculate_mean_input_tokens(runs)) if native and runs else None


def _calculate_delta(native_tokens: float, ablation_tokens: float) -> float:
    return round_to_hundredths((ablation_tokens - native_tokens) / native_tokens * 100)


def _calculate_mean_input_tokens(runs: list[Field]) -> float:
    return sum(float(run["tokens"]["input"].value) for run in runs) / len(runs) if runs else 0


CHECKS = (check_context_size, check_token_delta)
