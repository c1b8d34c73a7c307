"""A small PlanGate repository, as a mapping of files."""

import hashlib
import json

TASK_PATH = "docs/working/TASK-0001"
PLAN = """# Plan

## Goal

A discount never makes a price negative.

## Files / Components to Touch

- `src/cart.py`
"""
BRIEF = """# TASK-0001 (PBI-7-01)

### Out of scope

- `src/tax.py` keeps its rates

## 受入基準

- [ ] AC-1: 価格は 0 で止まる
  - a remark
- [x] AC-2: Totals stay the same
"""
WORK_ITEM = """child_pbi:
  id: PBI-7-01
  allowed_files:
    - docs/guide/**  # the manual
  forbidden_files:
    - "bin/*"
  acceptance_criteria:
    - "this" / "line" is not YAML
"""
SCHEMA = {"type": "object", "required": ["c3_status", "approved_by"]}


def create_handoff(*verdicts, summary="", sections="23456"):
    rows = [f"| AC-{n} | {verdict} | see the log |" for n, verdict in enumerate(verdicts, 1)]
    table = "\n".join(["| 受入基準 | 判定 | 根拠 |", "|---|---|---|", *rows])
    other_sections = "".join(f"\n## {n}. Section\n\nNothing.\n" for n in sections)
    return f"# Handoff\n\n## 1. 要件適合確認結果\n\n{table}\n\n{summary}\n{other_sections}"


def create_approval(plan=PLAN, **changes):
    record = {
        "task_id": "TASK-0001",
        "c3_status": "APPROVED",
        "approved_by": "human",
        "plan_hash": f"sha256:{hashlib.sha256(plan.encode()).hexdigest()}",
    }
    return json.dumps({k: v for k, v in (record | changes).items() if v is not None})


def create_planned_task(task_path=TASK_PATH, plan=PLAN):
    """Return the files of a task that is approved and not yet started."""
    return {
        "schemas/c3-approval.schema.json": json.dumps(SCHEMA),
        "docs/working/PBI-7/children/first.yaml": WORK_ITEM,
        f"{task_path}/pbi-input.md": BRIEF,
        f"{task_path}/plan.md": plan,
        f"{task_path}/approvals/c3.json": create_approval(
            plan, task_id=task_path.rpartition("/")[2]
        ),
    }


def create_finished_task(task_path=TASK_PATH, plan=PLAN):
    return {
        **create_planned_task(task_path, plan),
        f"{task_path}/handoff.md": create_handoff("PASS", "PASS"),
    }
