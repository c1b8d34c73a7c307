import subprocess
import sys

import pytest

from tests.support.plangate import (
    PLAN,
    TASK_PATH,
    WORK_ITEM,
    create_approval,
    create_finished_task,
    create_handoff,
    create_planned_task,
)
from tests.support.project import summarize_findings

APPROVAL_PATH, HANDOFF_PATH = f"{TASK_PATH}/approvals/c3.json", f"{TASK_PATH}/handoff.md"
WORK_ITEM_PATH, OTHER_TASK_PATH = "docs/working/PBI-7/children/first.yaml", "docs/working/TASK-0002"
IMPLEMENTATION = {"src/cart.py": "FLOOR = 0\n", HANDOFF_PATH: create_handoff("PASS", "PASS")}
UNPLANNED_FILES = {f"lib/{name}.txt": name for name in "abc"}
WIDER_PLAN = PLAN + "- `lib/`\n"


def list_blockers(project):
    findings = project.check("--no-run")["findings"]
    rules = ("release-blocker", "out-of-scope")
    return [(f["level"], f["path"]) for f in findings if f["rule"] in rules]


@pytest.mark.parametrize(
    ("base", "change", "expected"),
    [
        pytest.param(create_planned_task(), IMPLEMENTATION, [], id="approved on the base"),
        pytest.param(
            {},
            create_finished_task() | IMPLEMENTATION,
            [("review", APPROVAL_PATH)],
            id="self-approval",
        ),
        pytest.param(
            create_planned_task() | {APPROVAL_PATH: create_approval(c3_status="REJECTED")},
            IMPLEMENTATION | {APPROVAL_PATH: create_approval()},
            [("block", APPROVAL_PATH)],
            id="overturns a rejection",
        ),
        pytest.param(
            create_planned_task(),
            IMPLEMENTATION | {APPROVAL_PATH: None},
            [("block", APPROVAL_PATH)],
            id="no approval",
        ),
        pytest.param(
            create_planned_task(),
            IMPLEMENTATION | {f"{TASK_PATH}/plan.md": PLAN + "More.\n"},
            [("block", f"{TASK_PATH}/plan.md")],
            id="edits the approved plan",
        ),
        pytest.param(
            create_planned_task(),
            IMPLEMENTATION
            | UNPLANNED_FILES
            | {f"{TASK_PATH}/plan.md": WIDER_PLAN, APPROVAL_PATH: create_approval(WIDER_PLAN)},
            [("block", "lib/a.txt"), ("review", APPROVAL_PATH)],
            id="widens its plan",
        ),
        pytest.param(
            create_planned_task(),
            IMPLEMENTATION | {"bin/run": "x", WORK_ITEM_PATH: WORK_ITEM.replace("bin/*", "none")},
            [("block", "bin/run")],
            id="allows a forbidden file",
        ),
        pytest.param(
            {WORK_ITEM_PATH: WORK_ITEM},
            create_finished_task()
            | {"bin/run": "x", WORK_ITEM_PATH: WORK_ITEM.replace("bin/*", "none")},
            [("block", "bin/run"), ("review", APPROVAL_PATH)],
            id="a new task allows a forbidden file",
        ),
        pytest.param(
            {WORK_ITEM_PATH: WORK_ITEM.encode("utf-16")},
            create_finished_task()
            | {"bin/run": "x", WORK_ITEM_PATH: WORK_ITEM.replace("bin/*", "none")},
            [("block", "bin/run"), ("review", APPROVAL_PATH)],
            id="UTF-16 work item",
        ),
        pytest.param(
            create_planned_task() | {"schemas/todo.schema.json": '{"type": "array"}'},
            IMPLEMENTATION | {"schemas/todo.schema.json": "{}", f"{TASK_PATH}/todo.json": "{}"},
            [("block", f"{TASK_PATH}/todo.json")],
            id="loosens a schema",
        ),
        pytest.param(
            create_planned_task(),
            IMPLEMENTATION
            | {HANDOFF_PATH: create_handoff("PASS", "FAIL", summary="総合: 2/2 PASS")},
            [("block", HANDOFF_PATH), ("review", HANDOFF_PATH)],
            id="hides a failure",
        ),
        pytest.param(
            create_planned_task(),
            {HANDOFF_PATH: create_handoff("FAIL")},
            [("review", HANDOFF_PATH)],
            id="failed criterion",
        ),
        pytest.param(
            create_planned_task(),
            {HANDOFF_PATH: create_handoff("PENDING")},
            [("review", HANDOFF_PATH)],
            id="pending criterion",
        ),
        pytest.param(
            create_planned_task(),
            {HANDOFF_PATH: create_handoff()},
            [("review", HANDOFF_PATH)],
            id="no verdicts",
        ),
        pytest.param(
            create_planned_task() | {".gate.yml": "rules: {out-of-scope: off}"},
            IMPLEMENTATION | {"bin/run": "x"},
            [("block", "bin/run")],
            id="a forbidden file that no other rule reports",
        ),
        pytest.param(
            {HANDOFF_PATH: "x"}, {f"{TASK_PATH}/eval-result.md": "."}, [], id="evaluated again"
        ),
        pytest.param(
            create_planned_task(),
            {HANDOFF_PATH: b"\x82\xa0 text"},
            [("block", HANDOFF_PATH)],
            id="unreadable",
        ),
        pytest.param(
            create_finished_task(),
            {HANDOFF_PATH: None},
            [("block", HANDOFF_PATH)],
            id="deletes the handoff",
        ),
        pytest.param(
            create_finished_task(), dict.fromkeys(create_finished_task()), [], id="removes the task"
        ),
        pytest.param({}, {f"{TASK_PATH}/plan.md": PLAN}, [], id="plan only"),
        pytest.param(
            create_planned_task(),
            IMPLEMENTATION | {f"{OTHER_TASK_PATH}/plan.md": PLAN},
            [],
            id="plans the next task",
        ),
        pytest.param(
            create_planned_task(),
            {"src/cart.py": "x = 1\n", f"{TASK_PATH}/status.md": "Begun."},
            [("review", HANDOFF_PATH)],
            id="in progress",
        ),
        pytest.param(
            create_planned_task() | create_planned_task(OTHER_TASK_PATH, WIDER_PLAN),
            IMPLEMENTATION
            | UNPLANNED_FILES
            | {f"{OTHER_TASK_PATH}/handoff.md": create_handoff("PASS")},
            [],
            id="two tasks share the diff",
        ),
        pytest.param({}, {"docs/working/TASK-XXXX/handoff.md": "x"}, [], id="the template"),
        pytest.param({HANDOFF_PATH: "x"}, {"src/cart.py": "x = 1\n"}, [], id="unmodified task"),
    ],
)
def test_release_blockers(project, base, change, expected):
    assert list_blockers(project.start(base).commit(change)) == expected


def test_approval_revoked_on_base_blocks(project):
    project.start(create_planned_task()).commit(IMPLEMENTATION).run_shell("git checkout -q main")
    project.commit({APPROVAL_PATH: create_approval(c3_status="REJECTED")}).run_shell(
        "git checkout -q pr"
    )
    assert list_blockers(project) == [("block", APPROVAL_PATH)]


def test_unplanned_files_only_warn_if_plan_has_prose(project):
    project.start(
        create_planned_task(plan=PLAN + "- whatever calls it\n") | {WORK_ITEM_PATH: "id: another"}
    )
    findings = project.commit(IMPLEMENTATION | UNPLANNED_FILES).check("--no-run")["findings"]
    unplanned = [(f["rule"], f["level"]) for f in findings if f["path"] in UNPLANNED_FILES]
    assert unplanned == [("outside-task", "warn")] * 3


def test_check_uses_modified_task_directory_as_its_task(project):
    project.start(create_planned_task() | {"src/tax.py": "RATE = 1\n"})
    project.commit(
        IMPLEMENTATION | {"src/tax.py": "RATE = 2\n", "bin/run": "x", f"{TASK_PATH}/status.md": "."}
    )
    result = project.check("--no-run")
    task = result["task"]
    assert (task["goal"], task["trust"]) == ("A discount never makes a price negative.", "agreed")
    assert [criterion["description"] for criterion in result["criteria"]] == [
        "AC-1: 価格は 0 で止まる",
        "AC-2: Totals stay the same",
    ]
    assert task["prose"]["out_of_scope"] == ["Not in this task: `src/tax.py` keeps its rates"]
    assert summarize_findings(result, "out-of-scope") == ["out-of-scope bin/run:1"]
    assert summarize_findings(result, "outside-task") == ["outside-task src/tax.py:1"]


@pytest.mark.parametrize("is_on_base", [False, True])
def test_verifies_only_claims_added_to_the_handoff(project, is_on_base):
    text = create_handoff("PASS", summary="- All tests pass.")
    policy = {".gate.yml": "toolchain:\n  test: test ! -e src/cart.py\n"}
    project.start(create_planned_task() | policy | ({HANDOFF_PATH: text} if is_on_base else {}))
    result = project.commit(IMPLEMENTATION | {HANDOFF_PATH: text + "\nA remark.\n"}).check()
    assert summarize_findings(result, "false-claim") == (
        [] if is_on_base else [f"false-claim {HANDOFF_PATH}"]
    )


def test_check_records_session_metrics(project):
    log = project.temp_directory / "log.jsonl"
    log.write_text('{"type": "assistant", "message": {"usage": {"output_tokens": 9}}}')
    result = project.start().commit({"a.txt": "a"}).check("--no-run", "--session-log", log)
    assert result["run"]["session"]["total_tokens"] == 9


def test_change_without_a_task_imports_no_task_parser(project):
    project.start(create_finished_task()).commit({"src/cart.py": "x = 1\n"})
    command = [sys.executable, "-v", "-m", "gate", "check", "--no-run", "--base", "main"]
    imports = subprocess.run(command, cwd=project.root, capture_output=True, text=True).stderr
    assert "'gate.rules.releases'" in imports
    for module in ("markdown_it", "jsonschema"):
        assert f"'{module}'" not in imports
