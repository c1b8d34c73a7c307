import json

import pytest

from gate.git.tree import DiskDirectory
from gate.model.task import Declaration, Subtask
from gate.pipeline import TASK_FORMATS
from gate.support.errors import GateError

STEM = "specs/feature-refunds-v1"
SPEC = """\
# Feature Spec: 退款

## 4. 功能需求 (Functional Requirements)
### 4.1 核心功能
- [x] 返回 **refundId**
  - a detail
### 4.2 边界条件与错误处理
- Not a criterion

## 5. API
| Method | Endpoint |
|---|---|
| POST | `/api/refunds` |

```prisma
model Refund {
  id Int @id
}
```
"""
DSL = {
    "version": "1.0",
    "feature": {"id": "refunds", "title": "Refunds"},
    "models": [{"name": "Refund", "fields": [{"name": "amount", "type": "Int"}]}],
    "endpoints": [{"id": "EP-001", "method": "GET", "path": "/refunds/:id"}],
    "behaviors": [{"id": "BHV-001", "description": "Never twice"}],
    "components": [{"name": "RefundForm"}],
}
TASKS = [
    {
        "id": "TASK-001",
        "title": "Model",
        "status": "done",
        "filesToTouch": ["src/refund.ts"],
        "acceptanceCriteria": ["It is stored"],
    }
]
FILES_BY_SUFFIX = {".md": SPEC, ".dsl.json": json.dumps(DSL), "-tasks.json": json.dumps(TASKS)}


def read_task(project, files, suffix=""):
    project.write({STEM + file_suffix: text for file_suffix, text in files.items()})
    return TASK_FORMATS.read_task(DiskDirectory(project.root), STEM + suffix)


@pytest.mark.parametrize("suffix", FILES_BY_SUFFIX)
def test_each_file_locates_the_complete_task(project, suffix):
    task = read_task(project, FILES_BY_SUFFIX, suffix)

    assert TASK_FORMATS.locate_task(STEM + suffix) == STEM
    assert task.goal == "Refunds"
    assert task.source_files == tuple(STEM + file_suffix for file_suffix in FILES_BY_SUFFIX)
    assert [(c.id, c.description) for c in task.criteria] == [
        (None, "返回 refundId"),
        ("BHV-001", "Never twice"),
        (None, "It is stored"),
    ]
    assert task.subtasks == (Subtask("TASK-001", "Model", "done", ("src/refund.ts",)),)
    assert task.declarations == (
        Declaration("model", "Refund", ("amount",)),
        Declaration("endpoint", "GET /refunds/:id"),
        Declaration("component", "RefundForm"),
        Declaration("file", "src/refund.ts"),
    )


def test_parses_declarations_from_spec_without_dsl(project):
    task = read_task(project, {".md": SPEC})

    assert task.goal == "退款"
    assert task.declarations == (
        Declaration("endpoint", "POST /api/refunds"),
        Declaration("model", "Refund", ("id",)),
    )


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        (
            ".dsl.json",
            '{"endpoints": [{"method": "GET"}]}',
            r"endpoints\[0\]: 'path' is a required",
        ),
        (".dsl.json", "[]", "expected a mapping"),
        ("-tasks.json", '[{"id": "a", "filesToTouch": "x"}]', "filesToTouch: expected a list"),
        ("-tasks.json", "[", "-tasks.json: Expecting"),
    ],
)
def test_invalid_file_reports_path_and_error(project, suffix, text, message):
    with pytest.raises(GateError, match=message):
        read_task(project, {suffix: text})


def test_pull_request_is_checked_against_the_feature_that_it_adds(project):
    code = {"src/refund.ts": "export interface Refund { amount: number; refundId: string }\n"}
    project.start().commit(
        {**code, **{STEM + file_suffix: text for file_suffix, text in FILES_BY_SUFFIX.items()}}
    )

    result = project.check("--no-run")

    assert result["task"]["goal"] == "Refunds"
    assert (result["harness"]["compliance"], result["harness"]["coverage"]) == (16.7, 50)


def test_invalid_declared_file_pattern_is_a_finding(project):
    tasks = '[{"id": "a", "filesToTouch": ["{1..2000}.js"]}]'
    project.start().commit({"specs/feature-a-v1-tasks.json": tasks, "a.js": "a = 1\n"})

    findings = project.check("--no-run")["findings"]

    assert [f["rule"] for f in findings if "1,000 forms" in f["evidence"]] == ["spec-gap"]
