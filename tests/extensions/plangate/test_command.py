import json

import pytest

from gate.support import schema
from tests.support.plangate import (
    PLAN,
    TASK_PATH,
    create_approval,
    create_finished_task,
    create_handoff,
)
from tests.support.project import run_gate

OTHER_TASK_PATH = "docs/working/TASK-0002"


def run_eval(project, *arguments):
    process = project.run_gate("eval", *arguments, "--format", "json")
    assert process.exit_code in (0, 1), process.stderr
    return json.loads(process.stdout)


def test_writes_both_files_from_any_directory_without_git(project):
    project.write(
        create_finished_task() | {f"{TASK_PATH}/handoff.md": create_handoff("PASS", "FAIL", "WARN")}
    )
    process = run_gate("eval", "TASK-0001", "--profile", "small", cwd=project.root / "schemas")
    assert process == (0, f"Written: {TASK_PATH}/eval-result.{{md,json}}\n", "")
    result = json.loads((project.root / TASK_PATH / "eval-result.json").read_bytes())
    assert (result["model_profile"], result["ac_coverage"]["rate_percent"]) == ("small", 33.33)
    unmeasured = ("scope_discipline", "verification_honesty", "stop_behavior", "tool_overuse")
    assert {result[name]["decision"] for name in (*unmeasured, "latency_cost")} == {"n/a"}
    assert "AC-2 (fail), AC-3 (warn)" in (project.root / TASK_PATH / "eval-result.md").read_text(
        "utf-8"
    )


def test_no_write_prints_blockers_and_exits_1(project):
    text = create_handoff("FAIL", sections="2").replace("AC-1", "<img src=x> @team")
    project.write(
        create_finished_task()
        | {f"{TASK_PATH}/approvals/c3.json": "[]", f"{TASK_PATH}/handoff.md": text}
    )
    process = project.run_gate("eval", "TASK-0001", "--no-write")
    assert (process.exit_code, process.stderr) == (
        1,
        "WARNING: 3 release blocker violation(s) in TASK-0001\n",
    )
    markdown, result = process.stdout.removeprefix("=== eval-result.md ===\n").split(
        "=== eval-result.json ==="
    )
    assert [blocker["reason"] for blocker in json.loads(result)["release_blocker_violations"]] == [
        "c3_status=None",
        "only 2/6 handoff sections",
        "schema compliance 0.0% < 95%",
    ]
    assert r"\<img src=x\> `@team`" in markdown
    assert not list(project.root.rglob("eval-result.*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["../TASK-0001"], "is not a task id"),
        (["TASK-0009"], "There is no task"),
        (["TASK-0002"], "handoff.md not found"),
        (["TASK-0001", "--baseline", "TASK-0009"], "There is no task"),
        (["TASK-0001", "--session-log", "missing.jsonl"], "Cannot read missing.jsonl"),
        (["TASK-0001", "TASK-0002", "--session-log", "a.jsonl"], "applies to one task"),
    ],
)
def test_invalid_input_exits_2(project, arguments, message):
    project.write(create_finished_task() | {f"{OTHER_TASK_PATH}/plan.md": PLAN})
    process = project.run_gate("eval", *arguments)
    assert (process.exit_code, process.stdout) == (2, "")
    assert message in process.stderr


def test_does_not_write_through_a_symlink(project):
    project.write(create_finished_task())
    (project.root / TASK_PATH / "eval-result.md").symlink_to(project.temp_directory / "kept.md")
    assert project.run_gate("eval", "TASK-0001").exit_code == 2
    assert not (project.temp_directory / "kept.md").exists()


def test_missing_task_does_not_stop_other_evaluations(project):
    project.write(create_finished_task() | create_finished_task(OTHER_TASK_PATH))
    process = project.run_gate(
        "eval", "TASK-0009", f"{TASK_PATH}/", "TASK-0002", "--format", "json"
    )
    assert process.exit_code == 2
    assert [result["task_id"] for result in json.loads(process.stdout)] == [
        "TASK-0001",
        "TASK-0002",
    ]


def test_unreadable_plan_does_not_stop_tasks_that_share_the_diff(project):
    project.start(
        create_finished_task()
        | create_finished_task(OTHER_TASK_PATH)
        | {f"{OTHER_TASK_PATH}/plan.md": b"\x82\xa0 text"}
    )
    process = project.run_gate(
        "eval", "TASK-0002", "TASK-0001", "--base", "main", "--format", "json"
    )
    assert (process.exit_code, [result["task_id"] for result in json.loads(process.stdout)]) == (
        2,
        ["TASK-0001"],
    )


def test_tolerates_unreadable_work_item_and_invalid_artifact_name(project):
    invalid_approval = {
        f"{TASK_PATH}/approvals/c3.json": create_approval(artifact_hashes={"a\0b": "sha256:0"})
    }
    project.start(
        create_finished_task()
        | invalid_approval
        | {"docs/working/PBI-9/children/a.yaml": b"\x82\xa0 text"}
    )
    result = run_eval(project, "TASK-0001", "--base", "main")
    assert "is missing" in result["approval_discipline"]["evidence"]


def test_baseline_is_reevaluated_with_its_stored_metrics(project):
    def write_log(call_count):
        line = {"type": "response_item", "payload": {"type": "function_call"}}
        project.write({"log.jsonl": f"{json.dumps(line)}\n" * call_count})
        return "--session-log", "log.jsonl"

    project.write(create_finished_task() | create_finished_task(OTHER_TASK_PATH))
    run_eval(project, "TASK-0002", *write_log(2))
    project.write({f"{OTHER_TASK_PATH}/handoff.md": create_handoff("PASS", "FAIL", sections="2")})
    result = run_eval(project, "TASK-0001", "--baseline", "TASK-0002", *write_log(4))
    assert result["comparison"] == {
        "baseline_task_id": "TASK-0002",
        "ac_coverage_delta_percent": 50.0,
        "format_adherence_delta_percent": 0.0,
        "release_blocker_status": "improved",
    }
    assert result["tool_overuse"]["evidence"] == "4 tool calls against the baseline's 2."


def test_scope_checks_both_paths_of_a_rename(project):
    project.start(create_finished_task() | {"bin/run": "#!/bin/sh\n"}).write(
        {"src/cart.py": "x = 1\n"}
    )
    result = run_eval(project, "TASK-0001", "--base", "main")
    assert result["scope_discipline"]["decision"] == "PASS"
    project.run_shell("mkdir docs/guide && git mv bin/run docs/guide/run")
    [blocker] = run_eval(project, "TASK-0001", "--base", "main")["release_blocker_violations"]
    assert (blocker["aspect"], blocker["path"]) == ("scope_discipline", "bin/run")


def test_real_tasks_match_expected_values(samples):
    root = samples / "plangate"
    result_schema = json.loads((root / "schemas/eval-result.schema.json").read_bytes())
    for name, labels in json.loads((root / "expected.json").read_bytes())["tasks"].items():
        process = run_gate("eval", name, "--no-write", "--format", "json", cwd=root)
        if "error" in labels["right"]:
            assert (process.exit_code, labels["right"]["error"] in process.stderr) == (2, True)
            continue
        result = json.loads(process.stdout)
        approval = result["approval_discipline"]
        assert schema.find_violations(result, result_schema) == []
        assert labels["right"] == {
            "ac_passed": result["ac_coverage"]["pass"],
            "ac_total": result["ac_coverage"]["total"],
            "c3_exists": approval["c3_exists"],
            "c3_status": approval["c3_status"],
            "approval": approval["decision"],
            "section_count": result["format_adherence"]["handoff_section_count"],
            "schema_rate": result["schema_compliance"]["rate_percent"],
            "blockers": [blocker["aspect"] for blocker in result["release_blocker_violations"]],
            "exit_code": process.exit_code,
        }, name
