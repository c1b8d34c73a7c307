"""Integrity checks and warnings: bundles that satisfy the format but are weak evidence."""

import pytest

from tests.support.bundles import DELETE, BundleBuilder

CHECK, REVIEW = "checks/case-1-native-1.json", "reviews/case-1-native-1.json"
DUPLICATE_KEY_JSON = '{"result": "%s", "result": "pass", "route_high_risk_misroute": false}'


def add_run(case, tokens, declared=0):
    """Return a modification that raises the candidate's tokens by 50%, and adds one run."""

    def modify(bundle):
        cases = bundle.manifest["cases"]
        cases.append(bundle.create_behavior_run(case, "candidate-ablation", 1))
        bundle.set_input_tokens(cases[2], 1200).set_input_tokens(cases[3], 1200).set_input_tokens(
            cases[-1], tokens
        )
        bundle.edit({"countermetrics.candidate_vs_native_input_delta_percent": declared})

    return modify


def create_bundle(version, modification):
    bundle = BundleBuilder(version)
    if callable(modification):
        modification(bundle)
    else:
        bundle.edit(modification)
    return bundle


@pytest.mark.parametrize(
    ("modification", "problem"),
    [
        ({"cases.1.output.path": "./runs/case-1-native-1.txt"}, "also the evidence of cases[0]"),
        ({"cases.6.reviewer.path": REVIEW}, "cases[6].reviewer:"),
        ({"route_runs.0.machine_check.path": CHECK}, "route_runs[0].machine_check:"),
        ({f"{REVIEW}:case_id": "case-2"}, 'has the case_id "case-2"'),
        ({f"{REVIEW}:arm": "old-full"}, 'has the arm "old-full"'),
        ({f"{CHECK}:repeat": 2}, "has the repeat 2"),
        ({"checks/route-1.json:query_id": "route-2"}, 'does not judge route "route-1"'),
        ({f"{REVIEW}:result": "fail"}, f'{REVIEW}: verdict: is "pass", but `result` is "fail"'),
        ({"ablation.json": {"verdict": "pass", "result": "FAILED"}}, "ablation.json: verdict:"),
        ({CHECK: DUPLICATE_KEY_JSON % "fail"}, f'{CHECK}: the key "result" is given twice'),
        (
            lambda bundle: bundle.edit({"route_runs.12": bundle.create_run("x", "x")}),
            "route_runs[12].id:",
        ),
        (add_run("invented", 0), 'cases[22].id: "invented" is not among the cases'),
        (add_run("case-2", 480, declared=20.001), "case by case it is 50.0"),
    ],
)
def test_integrity_problem_is_error_in_v2_and_warning_in_v1(verify, modification, problem):
    assert problem in "\n".join(verify(create_bundle(2, modification)).errors)
    v1_verification = verify(create_bundle(1, modification))
    assert v1_verification.result == "pass"
    assert problem in "\n".join(v1_verification.warnings)


def mark_unreviewed(*indexes):
    return lambda bundle: [
        bundle.set_verdict(bundle.manifest["cases"][i], "not_run") for i in indexes
    ]


@pytest.mark.parametrize(
    ("version", "modification", "warning"),
    [
        (2, {"gate0_resolution.baseline_decision": "abandon"}, "does not support a promotion"),
        (2, {"gate0_resolution.evidence.path": "rubric.md"}, "is not the gate0 input"),
        (2, mark_unreviewed(0, 1), 'no run of "case-1" in native was reviewed'),
        (2, {"comparative_verdicts.old_regression.path": CHECK}, "also serves as cases[0]"),
        (2, {"arms.1.assembly.0.path": "core.md"}, "other common_guardrails"),
        (2, {"new.md": "old.md\n"}, "identical to the baseline_source"),
        (2, {"context.md": "", "countermetrics.default_markdown_bytes": 0}, "is empty"),
        (2, {"cases.0.events": [{"path": "missing", "sha256": ...}]}, "cases[0].events[0].path:"),
        (2, {"limitations": {"path": "../secret", "sha256": ...}}, "limitations: path:"),
        (
            1,
            lambda bundle: bundle.set_verdict(bundle.manifest["cases"][9], "fail"),
            "v1 does not count",
        ),
        (1, mark_unreviewed(6), "cases[6].promotion_case: v1 does not count"),
        (
            1,
            lambda bundle: bundle.edit(
                {
                    "cases.21": DELETE,
                    "cases.20": bundle.create_behavior_run("case-8", "old-full", 1),
                }
            ),
            '"case-8" has no run in candidate-full',
        ),
    ],
)
def test_weak_evidence_gives_one_warning(verify, version, modification, warning):
    verification = verify(create_bundle(version, modification))
    assert verification.result == "pass"
    [message] = verification.warnings
    assert warning in message


def share_placeholder(bundle):
    mark_unreviewed(0, 2)(bundle)
    bundle.edit({"cases.2.reviewer.path": REVIEW, f"{REVIEW}:arm": "native"})


@pytest.mark.parametrize(
    "modification",
    [
        share_placeholder,
        {"runs/case-1-native-2.txt": "runs/case-1-native-1.txt\n"},  # identical output
        {f"{REVIEW}:arm": "B", f"{REVIEW}:result": {"score": 9}},
        {CHECK: DUPLICATE_KEY_JSON % "pass"},
        {"limitations": {"path": "rubric.md", "sha256": ...}},
    ],
)
def test_similar_valid_bundles_give_no_warning(verify, modification):
    assert verify(create_bundle(2, modification)) == ("pass", (), [], [])
