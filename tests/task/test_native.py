import json

import pytest

from gate.git.tree import DiskDirectory
from gate.model.task import Criterion, Declaration, Subtask, Verification
from gate.pipeline import TASK_FORMATS
from gate.support.errors import GateError
from gate.task import native

GOAL = {"task_goal": "Count"}


def read_align_directory(tmp_path, **documents):
    (tmp_path / "计数").mkdir()
    for name, document in documents.items():
        (tmp_path / "计数" / f"{name}.json").write_text(json.dumps(document))
    return TASK_FORMATS.read_task(DiskDirectory(tmp_path), "计数")


@pytest.mark.parametrize("goal", ["task_goal", "goal", "scope"])
@pytest.mark.parametrize("boundary", ["boundary", "boundaries"])
def test_accepts_every_align_json_variant(goal, boundary):
    document = {
        "task_id": "计数",
        goal: "Count",
        boundary: {"in_scope": ["核心"], "out_of_scope": ["性能"]},
        "acceptance_criteria": ["Plain", {"name": "coverage", "description": "D", "measurable": 1}],
        "behavior_spec": {"always_do": ["a"], "ask_first": [], "never_do": ["性能", "密钥"]},
        "code_style_follow": {"indent": "4_spaces", "naming": {"classes": "Pascal"}},
        "user_confirmed": True,
        "confirmed_at": "2026-04-09T10:00:00",
    }
    task = native.parse_task_document(document, "t")
    assert (task.goal, task.in_scope, task.out_of_scope) == ("Count", ("核心",), ("性能", "密钥"))
    assert task.criteria == (Criterion("Plain"), Criterion("D", "coverage"))
    assert task.code_style == {"indentation": "4_spaces"}


@pytest.mark.parametrize(
    ("document", "expected_error"),
    [
        ({"task_gaol": "x"}, "`task_goal`"),
        ({}, "task_goal"),
        (None, "expected a mapping"),
        (GOAL | {"task_type": "bugfix"}, "`bug-fix`"),
        (GOAL | {"boundary": {"out_of_scop": []}}, "`out_of_scope`"),
        (GOAL | {"boundary": {"out_of_scope": "-a/ -b/"}}, "space after each"),
        (GOAL | {"subtasks": [{"id": 1, "staus": "done"}]}, "`status`"),
        (GOAL | {"acceptance_criteria": [{"name": "a", "verfy": {}}]}, "`verify`"),
        (GOAL | {"acceptance_criteria": [{"name": "a", "verify": {"lacks": "x"}}]}, "'in'"),
        (GOAL | {"acceptance_criteria": [{"name": "a", "verify": {"in": "x"}}]}, "`in` needs"),
        (
            GOAL | {"acceptance_criteria": [{"name": "a", "verify": {"exists": "{1..5000}"}}]},
            "1,000",
        ),
    ],
)
def test_invalid_document_reports_the_error(document, expected_error):
    with pytest.raises(GateError, match=expected_error):
        native.parse_task_document(document, "t")


def test_serialization_round_trips():
    document = GOAL | {
        "acceptance_criteria": [{"id": 2, "description": "D", "verify": {"lacks": "x", "in": "y"}}],
        "subtasks": ["One", {"id": 1, "goal": "Two", "files": "a.py"}],
        "models": ["Cart", {"name": "Order", "fields": ["id"]}],
        "endpoints": "GET /orders",
    }
    task = native.parse_task_document(document, "t")
    assert task.criteria == (Criterion("D", "2", Verification(lacks="x", search_pattern="y")),)
    assert task.subtasks == (Subtask("1", "One"), Subtask("1 (2)", "Two", files=("a.py",)))
    assert task.declarations == (
        Declaration("model", "Cart"),
        Declaration("model", "Order", ("id",)),
        Declaration("endpoint", "GET /orders"),
    )
    assert native.parse_task_document(native.serialize_task(task), "t") == task


def test_align_directory_allows_missing_and_unknown_keys(tmp_path):
    subtask = {
        "id": "a",
        "status": "Completed",
        "acceptance_criteria": ["Counts"],
        "priority": 1,
        "description": None,
        "feedback": {"tests": {"passed": True}, "lint": {"passed": False}},
    }
    task = read_align_directory(
        tmp_path,
        align={"notes": "x", "acceptance_criteria": [{"name": "a_b", "specific": True}]},
        task={"subtasks": [subtask], "checkpoint": {}},
        context={"toolchain": {"test_command": "pytest", "lint_command": "", "language": "go"}},
    )
    assert task.goal == "计数"
    assert [criterion.description for criterion in task.criteria] == ["a_b", "Counts"]
    assert [(s.is_done, s.claimed_stages) for s in task.subtasks] == [(True, ("test",))]
    assert [(command.stage, command.run) for command in task.toolchain] == [("test", "pytest")]


def test_applies_checkpoint_and_ignores_placeholder_commands(tmp_path):
    subtasks = [{"id": "a"}, {"id": "b"}, {"id": "c", "status": "failed"}]
    task = read_align_directory(
        tmp_path,
        align=GOAL,
        task={"subtasks": subtasks, "checkpoint": {"completed_subtasks": ["a", "c"]}},
        context={"toolchain": {"lint_command": "无", "build_command": "N/A"}},
    )
    assert ([s.is_done for s in task.subtasks], task.toolchain) == ([True, False, False], ())


def test_misspelled_key_in_align_directory_is_an_error(tmp_path):
    with pytest.raises(GateError, match="`out_of_scope`"):
        read_align_directory(tmp_path, align=GOAL | {"boundary": {"out_of_scop": ["a/"]}})
