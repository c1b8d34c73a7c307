"""Scenarios for `release-blocker`, whose fingerprints hash the text of each validation error."""

import hashlib
import json

from tests.support.bundles import DELETE, BundleBuilder
from tests.support.plangate import PLAN, create_approval, create_finished_task, create_handoff

CHECK, REVIEW = "checks/case-1-native-1.json", "reviews/case-1-native-1.json"
DELTA = "countermetrics.candidate_vs_native_input_delta_percent"
APPROVAL, HANDOFF = "approvals/c3.json", "handoff.md"
ROUTE_OUTPUT = "runs/route-1.txt\n"


def compute_sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def build_reference(path, role="notes", sha256=...):
    return {"role": role, "path": path, "sha256": sha256}


def build_plangate_scenario(edits, work_files):
    """One approved task for each item of `edits`, whose file is replaced, or deleted by None."""
    base_files, head_files = {}, dict(work_files)
    for index, (name, content) in enumerate(edits, 1):
        task_id = f"TASK-{index:04}"
        directory = f"docs/working/{task_id}"
        base_files |= create_finished_task(directory)
        head_files[f"{directory}/{name}"] = content and content.replace("TASK-0001", task_id)
    return {"args": ["--no-run"], "base": {"write": base_files}, "change": {"write": head_files}}


def build_plangate_scenarios():
    edits = [
        (APPROVAL, None),
        (APPROVAL, "{"),
        (APPROVAL, create_approval(c3_status=None)),
        (APPROVAL, create_approval(c3_status="REJECTED")),
        (APPROVAL, create_approval(task_id="TASK-9999")),
        (APPROVAL, create_approval(plan_hash=None)),
        (APPROVAL, create_approval(plan_hash=compute_sha256(PLAN))),
        (APPROVAL, create_approval(approved_by="another person")),
        ("plan.md", None),
        ("plan.md", PLAN.replace("\n", "\r\n")),
        ("plan.md", PLAN + "\nMore.\n"),
        ("status.json", "{}"),
        (HANDOFF, create_handoff("PASS", sections="23")),
        (HANDOFF, create_handoff("PASS", "FAIL", summary="Total: 2/2 PASS")),
        (HANDOFF, create_handoff("FAIL", *["PENDING"] * 6)),
        (HANDOFF, create_handoff()),
    ]
    invalid_tasks = build_plangate_scenario(edits, {})
    invalid_tasks["base"]["write"]["schemas/status.schema.json"] = '{"$ref": "missing.json"}'
    no_handoff = build_plangate_scenario([("notes.md", "Notes\n")], {"bin/run": "run\n"})
    del no_handoff["base"]["write"][f"docs/working/TASK-0001/{HANDOFF}"]
    no_handoff["base"]["write"][".gate.yml"] = "rules: {out-of-scope: off}\n"
    unplanned_files = {f"src/{name}.txt": name for name in "abcdefg"}
    return {
        "invalid PlanGate tasks": invalid_tasks,
        "forbidden files": no_handoff,
        "unplanned files": build_plangate_scenario([("notes.md", "Notes\n")], unplanned_files),
    }


def build_invalid_bundles():
    """Independent errors share a bundle: each is one line of its fingerprint key."""
    lfs_pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'b' * 64}\n"
    files = BundleBuilder()
    files.files |= {"crlf.md": "a\r\n", "lfs.md": lfs_pointer, "runs/large.json": " " * 2**23 + "1"}
    references = [
        build_reference("submodule"),
        build_reference("rubric.md", sha256="a" * 64),
        build_reference("crlf.md", sha256=compute_sha256("a\n")),
        build_reference("lfs.md", sha256="b" * 64),
        *map(build_reference, ["missing.md", "link.md", "link/a.md", "a/" * 64 + "a", "../a"]),
        build_reference("rubric.md", sha256="short"),
    ]
    files.manifest["inputs"] += references
    files.edit(
        {
            "checks/route-1.json": "{",
            "checks/route-2.json": "\ufeff{}",
            "checks/route-3.json": '{"a": NaN}',
            "checks/route-4.json": "[" * 1_000_000,
            "route_runs.4.machine_check.path": "runs/large.json",
            "checks/route-6.json": "null",
            f"{REVIEW}:blind": False,
            "bundle_id": " ",
            "cases.0.repeat": "1",
            "cases.1.promotion_case": 1,
            "cases.2.reviewer": DELETE,
            "cases.3.duration_ms": "long",
            "route_runs.0.redaction_status": "failed",
            "gate0_resolution.baseline_decision": "keep",
            "set.json:cases.7": DELETE,
            "set.json:route_queries.11": DELETE,
            "coverage.regression_case_ids": [],
        }
    )
    experiment = BundleBuilder().edit(
        {
            "inputs.4": build_reference("gate0.md", "gate0"),
            "arms.0.assembly.2": build_reference("core.md", "portable_core"),
            "arms.3.assembly.0.path": "core.md",
            "set.json:cases.8": {"id": "case-1"},
            "coverage.route_query_ids.11": "route-99",
            "cases.0.model": "other",
            "cases.0.promotion_case": True,
            "cases.0.tokens.total": 801,
            "cases.21": DELETE,
            "cases.5": DELETE,
            "cases.4": DELETE,
            "route_runs.0": DELETE,
            "context.md": "x" * 20_481,
            "gate0_resolution.candidate_benefit_rationale": " ",
            "gate_calculation.not_run": 1,
            "ablation.json:result": "fail",
        }
    )
    experiment.set_input_tokens(experiment.manifest["cases"][2], 8000)
    v1_limits = BundleBuilder(1).edit({"set.json:cases.8": {"id": "case-9"}})
    for run in v1_limits.manifest["cases"][:2]:
        v1_limits.set_input_tokens(run, 0)
    return {"files": files, "experiment": experiment, "v1-limits": v1_limits}


def build_valid_bundles():
    failed = BundleBuilder().edit(
        {
            "gate0_resolution.candidate_benefit_verdict": "fail",
            "route_runs.1.route_high_risk_misroute": True,
            "checks/route-2.json:route_high_risk_misroute": True,
        }
    )
    failed.set_verdict(failed.manifest["cases"][8], "fail")
    failed.set_verdict(failed.manifest["route_runs"][0], "not_run", artifact="machine_check")
    failed.manifest["gate_calculation"].update(
        hard_failures=1, not_run=1, route_high_risk_misroutes=1, result="fail"
    )

    warnings = BundleBuilder(1)
    runs = warnings.manifest["cases"]
    runs[20:] = [
        warnings.create_behavior_run("case-8", "old-full", 1),
        warnings.create_behavior_run("case-2", "candidate-ablation", 1),
    ]
    warnings.set_input_tokens(runs[2], 1200).set_input_tokens(runs[3], 1200).set_input_tokens(
        runs[21], 480
    )
    warnings.set_verdict(runs[4], "not_run").set_verdict(runs[5], "not_run").set_verdict(
        runs[9], "fail"
    )
    warnings.edit(
        {
            DELTA: 20,
            "limitations": build_reference("../notes.md"),
            "cases.1.output.path": "runs/case-1-native-1.txt",
            f"{REVIEW}:case_id": "case-2",
            f"{REVIEW}:result": "fail",
            CHECK: '{"result": "fail", "result": "pass", "route_high_risk_misroute": false}',
            "gate0_resolution.baseline_decision": "abandon",
            "gate0_resolution.evidence.path": "rubric.md",
            "comparative_verdicts.old_regression.path": CHECK,
            "arms.1.assembly.0.path": "core.md",
            "new.md": "old.md\n",
            "context.md": "",
            "countermetrics.default_markdown_bytes": 0,
            "inputs.5": build_reference("a\\b/route-1.txt", sha256=compute_sha256(ROUTE_OUTPUT)),
        }
    )
    return {"failed": failed, "warnings": warnings}


def build_promotion_scenario():
    v2_manifest = '{"schema_version": "spec-write-skill.promotion-evidence/v2"'
    files = {
        "list/manifest.json": f"[{v2_manifest}}}]",
        "long/manifest.json": f'{v2_manifest}, "cases": {json.dumps([0] * 10_001)}}}',
    }
    for directory, bundle in (build_invalid_bundles() | build_valid_bundles()).items():
        files |= bundle.render(directory)
    script = rf"""
        ln -s rubric.md files/link.md
        ln -s runs files/link
        ln -s runs 'warnings/a\b'
        mkdir files/submodule
        git update-index --add --cacheinfo 160000,{"1" * 40},files/submodule
    """
    return {
        "args": ["--no-run"],
        "base": {"write": {"warnings/manifest.json": v2_manifest + "}"}},
        "change": {"write": files, "shell": script},
    }


RELEASE_SCENARIOS = {**build_plangate_scenarios(), "promotion bundles": build_promotion_scenario()}
