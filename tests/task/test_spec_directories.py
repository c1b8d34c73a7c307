import pytest

from gate.git.tree import DiskDirectory
from gate.pipeline import TASK_FORMATS


@pytest.fixture
def read_task(project):
    def read_task(location, **pages):
        project.write({f"{location}/{name}.md": text for name, text in pages.items()})
        return TASK_FORMATS.read_task(DiskDirectory(project.root), location)

    return read_task


@pytest.mark.parametrize(
    ("path", "location"),
    [
        ("specs/004-count/contracts/api.md", "specs/004-count"),
        ("web/.kiro/specs/count/tasks.md", "web/.kiro/specs/count"),
        ("openspec/changes/count/specs/cart/spec.md", "openspec/changes/count"),
        ("openspec/changes/archive/2026-01-02-a/tasks.md", "openspec/changes/archive/2026-01-02-a"),
        ("backlog/tasks/back-1 - Count.md", "backlog/tasks/back-1 - Count.md"),
        ("openspec/changes/archive/.gitkeep", None),
        ("specs/cart_spec.rb", None),
        ("tests/fixtures/.kiro/specs/count/tasks.md", None),
    ],
)
def test_locates_task_from_path(path, location):
    assert TASK_FORMATS.locate_task(path) == location


def test_reads_spec_kit_task(read_task):
    task = read_task(
        "specs/004-count",
        spec="""# Feature Specification: Count items
### User Story 1 - See it (Priority: P1)
**Acceptance Scenarios**:
1. **Given** a cart, **Then** a count
### User Story 2 - Hide it
**Acceptance Scenarios**:
1. It hides
### Edge Cases
- What if it is empty?
## Requirements
<!-- - **FR-009**: a sample -->
- **FR-001**: It MUST count
  - also gifts
- **FR-002**: System MUST [specific capability]
- **SC-001**: Fewer calls
## Out of Scope
- Weights
""",
        tasks="- [P] means parallel\n- [X] T001 [P] [US2] Hide it in src/a.py (FR-001).\n",
    )
    assert (task.goal, task.out_of_scope, task.progress) == (
        "Count items",
        ("Weights",),
        "finished",
    )
    assert [(c.description, c.group) for c in task.criteria] == [
        ("US1-AC1: Given a cart, Then a count", "US1"),
        ("US2-AC1: It hides", "US2"),
        ("FR-001: It MUST count also gifts", None),
        ("SC-001: Fewer calls", None),
    ]
    assert [(s.id, s.criterion_ids, s.mentioned_paths) for s in task.subtasks] == [
        ("T001", ("US2", "FR-001"), ("src/a.py",))
    ]


def test_reads_kiro_task(read_task):
    task = read_task(
        ".kiro/specs/count",
        requirements="Count.\n1. Not one\n### 需求 2: 计数\n#### 验收标准\n1. A\n\n\n1. B\n",
        tasks="- [-] 1. Top\n-\n  - [x] 1.1 Sub\n    - _Requirements: 2.1, 2.2_\n- [ ]* 2 Extra\n",
    )
    assert (task.goal, [c.id for c in task.criteria]) == ("Count.", ["2.1", "2.2"])
    assert [(s.id, s.status, s.criterion_ids, s.is_optional) for s in task.subtasks] == [
        ("1", "in progress", (), False),
        ("1.1", "completed", ("2.1", "2.2"), False),
        ("2", "pending", (), True),
    ]


def test_reads_kiro_bugfix(read_task):
    task = read_task(".kiro/specs/a", bugfix="1.1 It fails\n\n2.1 A\n2.2 B,\nwrapped\n\n3.1 C\n")
    assert task.type == "bug-fix"
    assert [(c.description, c.preserves_behavior) for c in task.criteria] == [
        ("2.1 A", False),
        ("2.2 B, wrapped", False),
        ("3.1 C", True),
    ]


def test_reads_openspec_change(read_task):
    delta = """## MODIFIED Requirements
### Requirement: Counting
#### Scenario: Empty cart
- **WHEN** empty
- **THEN** zero
```
#### Scenario: A sample
```
## REMOVED Requirements
### Requirement: Weighing
"""
    task = read_task(
        "openspec/changes/a", proposal="## Why\nTo count.", **{"specs/shop/cart/spec": delta}
    )
    assert task.goal == "To count."
    assert [c.description for c in task.criteria] == [
        "Empty cart: WHEN empty THEN zero",
        "Removed: Weighing",
    ]


def test_reads_older_openspec_change_with_complete_specs(read_task):
    spec = "## Requirement: Counting\nIt counts.\n## Edges\n### Scenario: Empty\nZero."
    task = read_task("openspec/changes/a", proposal="To count.", **{"specs/cart/spec": spec})
    assert [c.description for c in task.criteria] == ["Counting: It counts.", "Empty: Zero."]


def test_reads_backlog_task(project):
    page = """---
id: BACK-1
title: >-\x20
  Count
  items
assignee: @me
status: To Do
modified_files:
  - src/a.py
---
<!-- AC:BEGIN -->
- [x] #2 Counts
<!-- AC:END -->
<!-- DOD:BEGIN -->
- [ ] #1 Documented
<!-- DOD:END -->
"""
    project.write({"backlog/tasks/a.md": page})
    task = TASK_FORMATS.read_task(DiskDirectory(project.root), "backlog/tasks/a.md")
    assert (task.goal, task.progress, task.mentioned_paths) == (
        "Count items",
        "planned",
        ("src/a.py",),
    )
    assert [c.description for c in task.criteria] == ["AC-2: Counts"]
    assert [(s.id, s.is_done) for s in task.subtasks] == [("DoD-1", False)]
