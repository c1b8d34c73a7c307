"""One violation of each rule of the bundle format."""

import pytest

from tests.support.bundles import DELETE, BundleBuilder

CHECK, REVIEW = "checks/case-1-native-1.json", "reviews/case-1-native-1.json"
DELTA = "countermetrics.candidate_vs_native_input_delta_percent"


def create_role_entry(name, path="core.md"):
    return {"role": name, "path": path, "sha256": ...}


VIOLATIONS = [
    ({"manifest.json": "[]"}, "manifest.json: must hold a JSON object"),
    ({"manifest.json": "\ufeff{}"}, "byte-order mark"),
    ({"manifest.json": '{"a": NaN}'}, "NaN is not a JSON value"),
    ({"schema_version": "v3"}, "manifest.json: schema_version:"),
    ({"bundle_id": " \ufeff\n"}, "manifest.json: bundle_id:"),
    *(
        ({"inputs.4.path": path}, "Give a path from the bundle's folder")
        for path in ("", "/rubric.md", "a//b", "a/", "../a", "a\\..\\b", "a\n", "a\u202eb")
    ),
    ({"inputs.4.sha256": "a" * 64 + "\n"}, "64 lower-case"),
    ({"inputs.4.sha256": "a" * 64}, 'inputs[4].sha256: "rubric.md" has the SHA-256'),
    ({"inputs.4": DELETE}, "inputs: no item has the role `rubric`"),
    ({"inputs.5": create_role_entry("case_set")}, "inputs: 2 items have the role `case_set`"),
    ({"set.json": "{"}, 'inputs[2]: "set.json" is not valid JSON'),
    ({"set.json": "null"}, "set.json: expected a mapping"),
    ({"set.json:route_queries": "all"}, "set.json: route_queries: expected a list"),
    ({"set.json:cases.0.id": ""}, "set.json: cases[0].id:"),
    ({"set.json:cases.8": {"id": "case-1"}}, 'set.json: cases[8].id: "case-1" is also at cases[0]'),
    ({"arms.4": {"id": "extra", "assembly": []}}, "arms[4].id:"),
    ({"arms.3": DELETE}, "arms: no item has the id `old-full`"),
    ({"arms.0.assembly.2": create_role_entry("portable_core")}, "arms[0].assembly[2].role:"),
    ({"arms.1.assembly.1": DELETE}, "arms[1].assembly: no item has the role `portable_core`"),
    ({"arms.1.assembly.2": None}, "arms[1].assembly[2]: expected a mapping"),
    ({"arms.2.assembly.1": create_role_entry("candidate_full")}, "arms[2].assembly: 2 items"),
    ({"arms.3.assembly.0.path": "core.md"}, "differs from the baseline_source"),
    ({"cases.0.repeat": True}, "cases[0].repeat: expected a whole number"),
    ({"cases.0.promotion_case": 1}, "cases[0].promotion_case: expected true or false"),
    ({"cases.0.promotion_case": True}, "needs a second repeat"),
    ({"cases.0.reviewer": DELETE}, "cases[0]: 'reviewer' is a required"),
    ({"cases.0.model": "other"}, 'cases[0].model: is "other", but `model` in manifest.json'),
    ({"route_runs.0.redaction_status": "failed"}, "route_runs[0].redaction_status:"),
    ({"cases.0.tokens.total": 801}, "cases[0].tokens.total: is 801, but input + output is 800"),
    ({"cases.0.duration_ms": -1}, "cases[0].duration_ms:"),
    ({f"{CHECK}:route_high_risk_misroute": 0}, f"{CHECK}: route_high_risk_misroute:"),
    ({f"{CHECK}:route_high_risk_misroute": True}, "cases[0].route_high_risk_misroute: is false"),
    ({f"{CHECK}:verdict": []}, f"{CHECK}: verdict:"),
    ({f"{CHECK}:result": "fail"}, f'cases[0].machine_verdict: is "pass", but `result` in {CHECK}'),
    ({f"{REVIEW}:independent": 1}, f"{REVIEW}: independent:"),
    ({f"{REVIEW}:verdict": "not_run"}, "cases[0].reviewer_verdict:"),
    ({"coverage.route_query_ids.11": DELETE}, 'coverage.route_query_ids: add "route-12"'),
    ({"coverage.behavior_case_ids.8": "case-9"}, 'behavior_case_ids[8]: "case-9" is not among'),
    ({"coverage.comparison_case_ids.1": "case-1"}, "comparison_case_ids[1]:"),
    ({"coverage.comparison_case_ids.0": {"toString": 1}}, "comparison_case_ids[0]: expected text"),
    ({"coverage.regression_case_ids": []}, "coverage.regression_case_ids:"),
    ({"coverage.regression_case_ids.1": "case-2"}, '"case-2" in old-full, and it has 0'),
    ({"cases.0": DELETE}, '"case-1" in native, and it has 1'),
    ({"cases.21": DELETE}, 'v2 calls for 2 repeats of "case-8"'),
    ({"route_runs.0": DELETE}, 'route_runs: "route-1" is in the case set, but has no run'),
    ({"countermetrics.default_markdown_bytes": 5}, 'is 5, but "context.md" has 6 bytes'),
    ({"context.md": "x" * 20_481, "countermetrics.default_markdown_bytes": 20_481}, "Cut it"),
    ({DELTA: 0.02}, f"{DELTA}: is 0.02, but the runs give 0.0"),
    ({"gate0_resolution.baseline_decision": "keep"}, "gate0_resolution.baseline_decision:"),
    ({"gate0_resolution.candidate_benefit_rationale": " "}, "say what the benefit is"),
    ({"regression.json": {}}, "regression.json: 'result' is a required"),
    ({"gate_calculation.not_run": 1}, "gate_calculation.not_run: is 1, but the evidence gives 0"),
    ({"ablation.json:result": "fail"}, 'gives "fail". See ablation.json: result:'),
]


@pytest.mark.parametrize(("changes", "error"), VIOLATIONS, ids=[error for _, error in VIOLATIONS])
def test_one_violation_gives_one_error(bundle, verify, changes, error):
    verification = verify(bundle.edit(changes))
    assert verification.result == "invalid"
    [message] = verification.errors
    assert error in message


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"bundle_id": "\x1c"},
        {"cases.1.repeat": 7.0},
        {"inputs.4.path": "./rubric.md"},
        {"inputs.5": create_role_entry("notes"), "inputs.6": create_role_entry("notes")},
        {"arms.1.assembly.2": create_role_entry("portable_core")},
        {f"{CHECK}:verdict": 0},
        {REVIEW: b'{"result": "pass", "blind": true, "independent": true, "note": "\xff"}'},
        {"context.md": "x" * 20_480, "countermetrics.default_markdown_bytes": 20_480},
        {"countermetrics.quality_or_safety_justification": None},
    ],
)
def test_accepts_valid_edge_cases(bundle, verify, changes):
    assert verify(bundle.edit(changes)) == ("pass", (), [], [])


def test_rejects_duplicate_runs(bundle, verify):
    bundle.edit({"cases.22": bundle.create_behavior_run("case-2", "native", 1) | {"id": "case-1"}})
    bundle.edit({"route_runs.12": bundle.create_run("route-1", "again")})
    assert verify(bundle).errors == [
        "manifest.json: cases[22].repeat: 1 is also at cases[0].repeat. Each must be unique.",
        'manifest.json: route_runs[12].id: "route-1" is also at route_runs[0].id. '
        "Each must be unique.",
    ]


@pytest.mark.parametrize(
    ("version", "changes", "error"),
    [
        (1, {"set.json:cases.8": {"id": "case-9"}}, "v1 takes exactly 8 cases, not 9"),
        (2, {"set.json:cases.7": DELETE}, "at least 8 cases"),
        (2, {"set.json:route_queries.11": DELETE}, "12 to 16 route queries"),
        (
            1,
            {"cases.21": DELETE, "cases.20": DELETE},
            '"case-8" is in the case set, but has no run',
        ),
        (2, {"cases.5": DELETE, "cases.4": DELETE}, "the arm old-full has no run"),
    ],
)
def test_validates_case_set_size_and_coverage(verify, version, changes, error):
    assert error in "\n".join(verify(BundleBuilder(version).edit(changes)).errors)


def test_collects_all_errors(bundle, verify):
    changes = {"bundle_id": 1, "cases.0": None, "cases.1.tokens.total": 1, "cases.1.host": "other"}
    errors = verify(bundle.edit({**changes, "ablation.json": "[]"})).errors
    assert [error.split(": ")[:2] for error in errors] == [
        ["ablation.json", "expected a mapping, found []."],
        ["manifest.json", "bundle_id"],
        ["manifest.json", "cases[0]"],
        ["manifest.json", "cases[1].host"],
        ["manifest.json", "cases[1].tokens.total"],
    ]


def walk_field_paths(value, path=()):
    """Yield the path of every field. In a list, visit only the first item."""
    keys = value if isinstance(value, dict) else [0] if isinstance(value, list) else []
    for key in keys:
        yield (*path, key)
        yield from walk_field_paths(value[key], (*path, key))


@pytest.mark.parametrize("value", [DELETE, None, [], {}, [[]], [{}], "", -0.5])
@pytest.mark.slow
def test_rejects_invalid_value_in_every_field(bundle, verify, value):
    for path in walk_field_paths(bundle.manifest):
        field = ".".join(map(str, path))
        assert verify(BundleBuilder().edit({field: value})).result == "invalid", field
