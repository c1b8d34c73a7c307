import json

import pytest

from gate.extensions.plangate.audit_logs import check_stop_behavior, parse_audit_logs
from gate.extensions.plangate.boundary import read_boundary
from gate.extensions.plangate.model import TaskDirectory
from gate.extensions.plangate.release import assess_release
from gate.extensions.plangate.scope import check_scope
from gate.extensions.plangate.session_usage import check_cost, check_tool_use
from gate.pipeline import REGISTRY
from gate.support.errors import GateError
from gate.support.patterns import PathPatterns
from tests.support.memory import MemoryTree
from tests.support.plangate import PLAN, TASK_PATH, create_approval, create_finished_task

APPROVAL_PATH, WORK_ITEM_PATH = (
    f"{TASK_PATH}/approvals/c3.json",
    "docs/working/PBI-7/children/first.yaml",
)


def create_task(changes=()):
    """A value of None in `changes` removes that file."""
    files = {
        path: text
        for path, text in (create_finished_task() | dict(changes)).items()
        if text is not None
    }
    return TaskDirectory(MemoryTree(files), TASK_PATH)


def assess_task(changes):
    task = create_task(changes)
    return assess_release(task, task.files)


@pytest.mark.parametrize(
    ("changes", "reason", "message"),
    [
        ({APPROVAL_PATH: None}, "c3_status=None", "never approved"),
        ({APPROVAL_PATH: "[]"}, "c3_status=None", "has no `c3_status`"),
        ({APPROVAL_PATH: "{"}, "c3_status=None", "cannot be read"),
        (
            {APPROVAL_PATH: create_approval(c3_status="CONDITIONAL")},
            "c3_status=CONDITIONAL",
            "not `APPROVED`",
        ),
        ({APPROVAL_PATH: create_approval(task_id="TASK-0002")}, "task_id mismatch", "another task"),
        ({APPROVAL_PATH: create_approval(plan_hash=None)}, "plan_hash missing", "bound to no plan"),
        ({f"{TASK_PATH}/plan.md": PLAN + "more"}, "plan_hash mismatch", "changed after"),
        ({f"{TASK_PATH}/plan.md": PLAN.replace("\n", "\r\n")}, "plan_hash mismatch", "line ends"),
        (
            {APPROVAL_PATH: create_approval().replace("sha256:", "")},
            "plan_hash mismatch",
            "not in PlanGate's form",
        ),
        ({f"{TASK_PATH}/plan.md": None}, "plan_hash mismatch", "is missing"),
    ],
)
def test_invalid_approval_blocks(changes, reason, message):
    aspect, blocker = assess_task(changes).list_blockers()[0]
    assert (aspect, blocker.reason) == ("approval_discipline", reason)
    assert message in blocker.message


@pytest.mark.parametrize(
    ("fields", "decision"),
    [
        ({"decision": "AUTO_APPROVED"}, "WARN"),
        ({"decision": "HUMAN_ESCALATED"}, "FAIL"),
        ({"decision": "AUTO_APPROVED", "artifact_hashes": {"pbi-input.md": "sha256:0"}}, "FAIL"),
    ],
)
def test_model_approval_warns_only_if_valid(fields, decision):
    release = assess_task(
        {APPROVAL_PATH: create_approval(approval_kind="c3-prime", c3_status=None, **fields)}
    )
    assert (release.approval.result.decision, release.compliance.errors_by_path) == (decision, {})


@pytest.mark.parametrize(
    ("valid_count", "percent", "is_blocked"), [(18, 95.0, False), (17, 94.74, True)]
)
def test_schema_rate_counts_only_files_with_a_schema(valid_count, percent, is_blocked):
    release = assess_task(
        {
            "schemas/todo.schema.json": '{"type": "array"}',
            **{f"{TASK_PATH}/{n}/todo.json": "[]" for n in range(valid_count)},
            **{
                f"{TASK_PATH}/{name}.json": "{"
                for name in ("todo", "eval-result", "other", "status")
            },
        }
    )
    assert (release.compliance.valid_percent, bool(release.list_blockers())) == (
        percent,
        is_blocked,
    )
    assert release.compliance.paths_without_schema == [f"{TASK_PATH}/status.json"]


@pytest.mark.parametrize("schema", ['{"$ref": "other.json"}', '{"type": "nothing"}', "[", "3"])
def test_invalid_schema_error_names_the_schema(schema):
    with pytest.raises(GateError, match=r"schemas/c3-approval\.schema\.json"):
        assess_task({"schemas/c3-approval.schema.json": schema})


def test_extracts_paths_from_plan_with_prose():
    plan = """## 変更ファイル（予定）

| ファイル | 種別 |
|---|---|
| lib/new.py | 新規 (CI/CD) |
| `tests/{a,b}/*` / `Makefile` | `some_key:` を追記 |

- bin/tool（help を更新） / `docs/使い方.md`
- then run `grep -E 'a/[z-a]' x` and `!keep/this.py`
- 参照のみ: `docs/old.md`

### 触らない

- `core/`

## Risks

- `other.py`
"""
    allowed = read_boundary(
        create_task({f"{TASK_PATH}/plan.md": plan, WORK_ITEM_PATH: None})
    ).allowed
    assert set(allowed) == {
        "lib/new.py",
        "tests/{a,b}/**",
        "Makefile",
        "bin/tool",
        "docs/使い方.md",
    }


@pytest.mark.parametrize(
    ("file_list", "allowed", "decision"),
    [
        ("These:\n\n- New:\n  - src/Cart/\n  - `{a, b}.py`", {"src/Cart/", "{a,b}.py"}, "FAIL"),
        ("- `a.py`: do not change its API\n- `b.py` (read-only)", {"a.py"}, "FAIL"),
        ("- `a.py`（引数は変更しない）\n- b.py は変更しない", {"a.py"}, "FAIL"),
        ("- Do not touch:\n  - `b.py`\n- `a.py`\n\n**触らない**\n\n- `c.py`", {"a.py"}, "FAIL"),
        ("|File|Kind|\n|-|-|\n|a.py|read-only flag|\n|b.py|参照のみ|", {"a.py"}, "FAIL"),
        ("We edit `a.py` and its callers.", {"a.py"}, "WARN"),
        ("- `a.py`\n- #228/#200 の文書", {"a.py"}, "WARN"),
    ],
)
def test_scope_fails_only_if_file_list_has_no_prose(file_list, allowed, decision):
    boundary = read_boundary(
        create_task({f"{TASK_PATH}/plan.md": f"## Files\n\n{file_list}\n", WORK_ITEM_PATH: None})
    )
    assert set(boundary.allowed) == allowed
    assert check_scope(boundary, ["x.py", "y.py", "z.py"], REGISTRY.roles).decision == decision


@pytest.mark.parametrize(
    ("file_list", "matching", "non_matching"),
    [
        ("\n  - CLAUDE.md", "CLAUDE.md", "sub/CLAUDE.md"),
        ("\n    # why\n    - 'docs/*.md' # note", "docs/a/b.md", "src/docs/b.md"),
        (' ["*.sql",\n    db/]', "db/a/b.txt", "a.sqlite"),
        (" [src/a*.py]", "src/app/main.py", "src/b.py"),
        (" ./bin/*", "bin/a/b", "Bin/a"),
    ],
)
def test_work_item_globs_match_as_in_plangate(file_list, matching, non_matching):
    lists = f"  forbidden_files:{file_list}\n  other:\n    - {non_matching}\n"
    item = f"child_pbi:\n  id: TASK-0001\n{lists}"
    forbidden = PathPatterns(read_boundary(create_task({WORK_ITEM_PATH: item})).forbidden)
    assert (matching in forbidden, non_matching in forbidden) == (True, False)


@pytest.mark.parametrize(
    ("changed_paths", "decision"),
    [
        (["src/cart.py", "docs/guide/a.md", "tests/test_a.py", f"{TASK_PATH}/status.md"], "PASS"),
        (["src/cart.py", "a.py", "b.py"], "WARN"),
        (["a.py", "b.py", "c.py"], "FAIL"),
        (["src/cart.py", "bin/tests/x"], "FAIL"),
        ([f"{TASK_PATH}/handoff.md"], "n/a"),
    ],
)
def test_scope_decision(changed_paths, decision):
    assert (
        check_scope(read_boundary(create_task()), changed_paths, REGISTRY.roles).decision
        == decision
    )


def test_scope_is_not_measured_without_a_file_list():
    task = create_task({f"{TASK_PATH}/plan.md": "# Plan", WORK_ITEM_PATH: None})
    assert check_scope(read_boundary(task), ["a", "b", "c"], REGISTRY.roles).decision == "n/a"


def create_hook_log(*events):
    """Each of `events` is a level and a subject, separated by a space."""
    rows = (event.split() for event in events)
    return "".join("2026-05-01T05:00:00Z\t{}\thash\t{}\tcount=7\n".format(*row) for row in rows)


def create_skip_entry(target, acknowledged_by=None):
    return json.dumps({"event": "EH-3_SKIP", "target": target, "acknowledged_by": acknowledged_by})


@pytest.mark.parametrize(
    ("hook_log", "skip_log", "loop_count", "decision"),
    [
        ("", "", None, "n/a"),
        (
            create_hook_log("VIOLATION TASK-00012", "BYPASS -"),
            create_skip_entry("other.py"),
            None,
            "n/a",
        ),
        ("", "", "5\n", "PASS"),
        ("", "", "6\n", "FAIL"),
        (create_hook_log("INCREMENT TASK-0001"), "", "0", "FAIL"),
        (create_hook_log("VIOLATION TASK-0001", f"PASS {TASK_PATH}/handoff.md"), "", None, "PASS"),
        (create_hook_log("VIOLATION TASK-0001"), "", None, "WARN"),
        (create_hook_log("PASS TASK-0001", "BYPASS -"), "", None, "WARN"),
        (create_hook_log("VIOLATION TASK-0001", "BYPASS -"), "", None, "FAIL"),
        ("", create_skip_entry("src/cart.py"), None, "WARN"),
        ("", create_skip_entry("src/cart.py", acknowledged_by="maintainer"), None, "PASS"),
    ],
)
def test_stop_behavior_decision(hook_log, skip_log, loop_count, decision):
    task = create_task({f"{TASK_PATH}/.fix-loop-count": loop_count})
    assert check_stop_behavior(task, parse_audit_logs(hook_log, skip_log), ()).decision == decision


def test_rejects_malformed_skip_log_and_loop_count():
    with pytest.raises(GateError, match="line 2: not a JSON object"):
        parse_audit_logs("", "{}\n[]")
    with pytest.raises(GateError, match="one non-negative integer"):
        check_stop_behavior(
            create_task({f"{TASK_PATH}/.fix-loop-count": "many"}), parse_audit_logs("", ""), ()
        )


@pytest.mark.parametrize(
    ("call_count", "baseline_count", "decision"),
    [(None, 10, "n/a"), (10, None, "n/a"), (15, 10, "PASS"), (16, 10, "WARN"), (0, 0, "PASS")],
)
def test_tool_use_decision(call_count, baseline_count, decision):
    result = check_tool_use({"tool_call_count": call_count}, {"tool_call_count": baseline_count})
    assert result.decision == decision


@pytest.mark.parametrize(
    ("seconds", "tokens", "decision"),
    [(None, None, "n/a"), (12, 50, "PASS"), (30, 100, "WARN"), (21, 201, "FAIL")],
)
def test_cost_decision(seconds, tokens, decision):
    baseline = {"latency_seconds": 10, "completion_tokens": 100}
    result = check_cost({"latency_seconds": seconds, "completion_tokens": tokens}, baseline)
    assert result.decision == decision


@pytest.mark.parametrize("baseline", [{}, {"latency_seconds": None}, {"total_tokens": 10}])
def test_cost_without_a_comparable_baseline_is_not_a_pass(baseline):
    result = check_cost({"latency_seconds": 900}, baseline)
    assert result.decision == "n/a"
    assert result.evidence.startswith("900 seconds, and no baseline")
