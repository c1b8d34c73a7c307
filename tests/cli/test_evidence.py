import json

import pytest

from tests.support.bundles import BundleBuilder
from tests.support.project import LEAKED_TOKEN, run_gate


@pytest.fixture
def run_evidence(tmp_path):
    return lambda *arguments: run_gate("evidence", *arguments, cwd=tmp_path)


def test_passing_bundle_prints_warning_to_stderr(tmp_path, run_evidence):
    BundleBuilder().edit({"gate0_resolution.baseline_decision": "abandon"}).write(tmp_path / "b")
    code, stdout, stderr = run_evidence("verify", "--json", "b/")
    assert code == 0
    assert stdout == (
        '{\n  "schema_version": "spec-write-skill.promotion-evidence-validation/v1",\n'
        '  "valid": true,\n  "result": "pass",\n  "errors": []\n}\n'
    )
    assert stderr.startswith("gate: warning: manifest.json: gate0_resolution.baseline_decision: ")


def test_non_passing_bundle_prints_reasons(tmp_path, run_evidence):
    changes = {"ablation.json:result": "not_run", "gate_calculation.result": "not_run"}
    BundleBuilder().edit(changes).write(tmp_path)
    assert run_evidence("verify", ".") == (
        1,
        "Promotion evidence: not_run\n",
        "gate: ablation.json: result: matched_ablation was not judged.\n",
    )


def test_errors_are_escaped_and_redacted(tmp_path, run_evidence):
    BundleBuilder().edit({"cases.0.host": f"\n\u202e {LEAKED_TOKEN}"}).write(tmp_path)
    code, stdout, _ = run_evidence("verify", ".")
    headline, error = stdout.splitlines()
    assert (code, headline) == (1, "Promotion evidence: invalid")
    assert error.startswith('- manifest.json: cases[0].host: is "\\n\\u202e ')
    assert LEAKED_TOKEN not in stdout


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("missing", "missing: is not a folder"),
        ("link/", "link: is a symbolic link"),
        (".", "manifest.json: does not exist"),
    ],
)
def test_missing_bundle_is_invalid(tmp_path, run_evidence, name, error):
    (tmp_path / "link").symlink_to(BundleBuilder().write(tmp_path / "real"))
    code, stdout, _ = run_evidence("verify", name, "--json")
    report = json.loads(stdout)
    assert (code, report["valid"], report["result"]) == (1, False, "invalid")
    assert report["errors"][0].startswith(error)


@pytest.mark.parametrize(
    "arguments", [["verify"], ["verify", "a", "b"], ["export", "a", "--format=x"]]
)
def test_usage_error_exits_2(run_evidence, arguments):
    with pytest.raises(SystemExit, match="2"):
        run_evidence(*arguments)


@pytest.fixture
def cases():
    common_fields = {"reason_code": "tidy", "forbidden_signals": ["guess", "delete files"]}
    route_types = ["should-route", "near-neighbor"] + ["should-not-route"] * 10
    return {
        "schema_version": "spec-first.spec-write-skill-trigger-cases.v3",
        "skill": "tidy",
        "evidence_scope": "structural-only",
        "source_ref_authority": "source",
        "source_refs": ["tidy/SKILL.md", "tidy/*.md"],
        "cases": [
            {
                "id": "poem",
                "case_type": "should-not-trigger",
                "expected_trigger": False,
                "prompt": "写一首诗",
                "expected_base_operation": None,
                "expected_effect": "not-entered",
                "expected_modifier": "none",
                "expected_layer_result": "declined",
                **common_fields,
            }
        ],
        "route_queries": [
            {"id": f"q{n}", "route_type": kind, "expected_trigger": n == 0, "query": f"Query {n}"}
            | {"expected_route": "tidy", **common_fields}
            for n, kind in enumerate(route_types)
        ],
    }


@pytest.fixture
def run_export(tmp_path, run_evidence, cases):
    def run(*arguments, encoding="utf-8", name="cases.json"):
        (tmp_path / name).write_text(json.dumps(cases), encoding)
        return run_evidence("export", name, *arguments)

    return run


def format_success(value):
    return 0, json.dumps(value, indent=2, ensure_ascii=False) + "\n", ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_exports_native_format_by_default(run_export, cases, encoding):
    assert run_export(encoding=encoding) == format_success(cases)


def test_exports_skill_creator_format(run_export):
    expected = {
        "id": 1,
        "prompt": "写一首诗",
        "expected_output": "Do not route to tidy; base_operation=null; effect=not-entered; "
        "modifier=none; result=declined; avoid=guess, delete files",
        "files": [],
        "assertions": [
            "Expected trigger is false",
            "Expected base operation is null",
            "Expected effect is not-entered",
            "Expected modifier is none",
            "Output does not guess",
            "Output does not delete files",
        ],
    }
    assert run_export("--format", "skill-creator") == format_success(
        {"skill_name": "tidy", "evals": [expected]}
    )


def test_exports_yao_format(run_export):
    items = [{"text": f"Query {number}", "family": "tidy"} for number in range(12)]
    assert run_export("--format=yao") == format_success(
        {"should_trigger": items[:1], "should_not_trigger": items[2:], "near_neighbor": items[1:2]}
    )


@pytest.mark.parametrize(
    ("kind", "change", "error"),
    [
        (None, {"evidence_level": "L1"}, "evidence_level: "),
        (None, {"route_queries": []}, "12 to 16"),
        ("cases", {"expected_trigger": "false"}, "cases[0].expected_trigger: expected true or"),
        ("cases", {"forbidden_signals": []}, "cases[0].forbidden_signals: "),
        ("route_queries", {"route_type": "near-neighbour"}, "Did you mean `near-neighbor`?"),
        ("route_queries", {"id": "q1"}, 'route_queries[1].id: "q1" is also at'),
    ],
)
def test_invalid_cases_are_not_exported(run_export, cases, kind, change, error):
    (cases[kind][0] if kind else cases).update(change)
    code, stdout, stderr = run_export()
    assert (code, stdout) == (2, "")
    assert stderr.startswith("gate: cases.json: ")
    assert error in stderr


def test_unreadable_file_exits_2(tmp_path, run_evidence):
    (tmp_path / "cut.json").write_text('{"cases": [')
    assert run_evidence("export", "cut.json").stderr.startswith(
        "gate: cut.json is not valid JSON: "
    )
    assert run_evidence("export", "missing.json")[:2] == (2, "")


def test_warns_about_conventions_and_stale_references(tmp_path, run_export, cases):
    for directory in (".git", "tidy/evals"):
        (tmp_path / directory).mkdir(parents=True)
    (tmp_path / "tidy/SKILL.md").write_text("Other requests are refused.")
    cases["source_refs"].append("tidy/missing.md")
    cases["cases"][0]["expected_effect"] = "apply"
    code, _, stderr = run_export(name="tidy/evals/cases.json")
    assert code == 0
    assert [line.split(": ")[3] for line in stderr.splitlines()] == [
        "cases[0].expected_effect",
        "source_refs[2]",
        "cases[0].expected_layer_result",
    ]
