"""The token delta and the gate calculation."""

import pytest

from tests.support.bundles import BundleBuilder

DELTA = "countermetrics.candidate_vs_native_input_delta_percent"
JUSTIFICATION = "countermetrics.quality_or_safety_justification"


def set_gate_calculation(bundle, **values):
    bundle.manifest["gate_calculation"].update(values)
    return bundle


@pytest.mark.parametrize(
    ("native", "ablation", "changes", "error"),
    [
        (800, 801, {DELTA: 0.135}, None),  # 0.125 rounds up, where Python's `round` rounds down
        (800, 801, {DELTA: 0.115}, "the runs give 0.13"),
        (800, 799, {DELTA: -0.135}, None),
        (800, 880, {DELTA: 10.01}, None),
        (800, 960, {DELTA: 20}, None),
        (800, 960, {DELTA: 20.01}, "the runs give 20.0"),
        (800, 8, {DELTA: -99}, None),
        (800, 961, {DELTA: 20.13}, f"{JUSTIFICATION}: say what the 20.13% more"),
        (800, 961, {DELTA: 20.13, JUSTIFICATION: "It no longer deletes files."}, None),
        (0, 800, {}, "cannot be computed"),
        (1e308, 1e308, {}, "the runs give nan"),
    ],
)
def test_validates_token_delta(bundle, verify, native, ablation, changes, error):
    for run, tokens in zip(bundle.manifest["cases"], [native] * 2 + [ablation] * 2, strict=False):
        bundle.set_input_tokens(run, tokens)
    errors = verify(bundle.edit(changes)).errors
    assert [error in message for message in errors] == ([True] if error else [])


def test_run_counts_once_and_fail_takes_precedence_over_not_run(bundle, verify):
    cases = bundle.manifest["cases"]
    bundle.set_verdict(cases[8], "fail").set_verdict(cases[8], "not_run", artifact="machine_check")
    bundle.set_verdict(bundle.manifest["route_runs"][0], "not_run", artifact="machine_check")
    verification = verify(set_gate_calculation(bundle, hard_failures=1, not_run=1, result="fail"))
    assert verification.result == "fail"
    assert verification.reasons == [
        'manifest.json: cases[8].reviewer_verdict: "case-2" (candidate-full, repeat 1) '
        "was judged a failure.",
        'manifest.json: route_runs[0].machine_verdict: route "route-1" was not judged.',
    ]


@pytest.mark.parametrize("verdict", ["fail", "not_run"])
@pytest.mark.parametrize(
    "field",
    [
        "gate0_resolution.candidate_benefit_verdict",
        "ablation.json:result",
        "regression.json:result",
    ],
)
def test_each_overall_verdict_determines_result(bundle, verify, field, verdict):
    assert (
        verify(set_gate_calculation(bundle.edit({field: verdict}), result=verdict)).result
        == verdict
    )


def test_ignores_failures_outside_candidate_arm(bundle, verify):
    for run in bundle.manifest["cases"][:6]:
        bundle.set_verdict(run, "fail")
    assert verify(bundle).result == "pass"


@pytest.mark.parametrize(
    ("version", "is_promotion_case", "result"),
    [(1, False, "pass"), (1, True, "fail"), (2, False, "fail")],
)
def test_v1_counts_only_promotion_cases(verify, version, is_promotion_case, result):
    bundle = BundleBuilder(version)
    bundle.edit(
        {"cases.8.promotion_case": is_promotion_case, "cases.9.promotion_case": is_promotion_case}
    )
    bundle.set_verdict(bundle.manifest["cases"][8], "fail")
    set_gate_calculation(bundle, hard_failures=int(result == "fail"), result=result)
    assert verify(bundle).result == result


def test_v1_counts_misroute_outside_promotion_cases(verify):
    prefixes = ("cases.8.", "checks/case-2-candidate-full-1.json:")
    bundle = BundleBuilder(1).edit(
        {f"{prefix}route_high_risk_misroute": True for prefix in prefixes}
    )
    assert (
        verify(set_gate_calculation(bundle, route_high_risk_misroutes=1, result="fail")).result
        == "fail"
    )
