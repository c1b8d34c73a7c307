from contextlib import contextmanager

import pytest

from gate.git.changes import find_revisions, gather_change
from gate.git.repository import open_repository
from gate.model.task import Issue, Subtask, Task
from gate.pipeline import REGISTRY, TASK_FORMATS
from gate.task.boundary import resolve_boundary
from gate.task.load import TaskLoader

GATE_BLOCK = "```gate\nacceptance_criteria: [{description: A, verify: {run: make}}]\n```"


@contextmanager
def open_change(project):
    with open_repository(project.root) as repository:
        yield gather_change(repository, find_revisions(repository, "main", None), REGISTRY.roles)


def find_task(project, description="", issues=(), requested=None):
    with open_change(project) as change:
        loader = TaskLoader(TASK_FORMATS, change, project.root)
        return loader.find_task(requested and project.root / requested, description, issues)


@pytest.mark.parametrize(("agreed", "trust"), [(True, "agreed"), (False, "self-declared")])
def test_issue_cannot_define_commands(shop, agreed, trust):
    task = find_task(shop, issues=[Issue("#1", "Count", GATE_BLOCK, agreed)]).task
    assert (task.goal, task.source, task.trust) == ("Count", "#1", trust)
    assert task.criteria[0].verify.run is None


def test_description_only_supplies_what_the_issue_omits(shop):
    issue = Issue("#1", "Count", "## Acceptance\n- A\n## Non-goals\n- a/", is_agreed=True)
    task = find_task(shop, "## Scope\n- b/\n## Acceptance\n- B\n## Non-goals\n- !a/", [issue]).task
    assert task.source == "#1, the description (self-declared)"
    assert (task.in_scope, task.out_of_scope) == (("b/",), ("!a/", "a/"))
    assert [criterion.description for criterion in task.criteria] == ["A"]


def test_duplicate_ids_across_issues_are_removed(shop):
    lookup = find_task(shop, issues=[Issue(f"#{n}", "T", f"## AC\n- C{n}", True) for n in (1, 2)])
    assert [(c.description, c.id) for c in lookup.task.criteria] == [("C1", None), ("C2", None)]
    assert "ambiguous" in lookup.notices[0]


def test_task_only_change_is_still_checked_against_its_issue(shop):
    shop.write({".gate/tasks/a.yml": "task_goal: Later"})
    assert find_task(shop).task is None
    assert find_task(shop, issues=[Issue("#1", "Now", "", is_agreed=True)]).task.goal == "Now"


def test_requested_task_is_only_validated_if_nothing_else_changed(shop):
    shop.write({"task.yml": "task_goal: Later"})
    assert find_task(shop, requested="task.yml").task is None


def test_requested_self_declared_task_does_not_replace_agreed_task(project):
    project.start({".gate/tasks/a.yml": "task_goal: Agreed"})
    project.write({".gate/tasks/a.yml": None, "lax.yml": "task_goal: Lax", "a.py": ""})
    assert find_task(project, requested="lax.yml").task.goal == "Agreed"


def test_mention_does_not_select_a_finished_spec(project):
    for name, checkbox in (("001-old", "x"), ("002-new", " ")):
        project.write(
            {f"specs/{name}/spec.md": "# S", f"specs/{name}/tasks.md": f"- [{checkbox}] T1 A"}
        )
    lookup = find_task(project.start(), "Follows 001-old with specs/002-new/spec.md.")
    assert lookup.task.source == "specs/002-new"


def test_plangate_task_is_selected_by_id_and_not_by_eval_output(project):
    for number in (41, 42, 43, 44):
        project.write({f"docs/working/TASK-00{number}/pbi-input.md": "# Count"})
    project.start({"docs/working/TASK-0041/handoff.md": "Done"})
    project.write({"docs/working/TASK-0043/eval-result.json": "{}", "a.py": ""})
    lookup = find_task(project, "TASK-0042: count, like TASK-0041. Follow-up in TASK-0044.")
    assert lookup.task.source == "docs/working/TASK-0042"


def test_separates_path_patterns_from_prose(project):
    entries = {
        "src/shop": ["src/shop"],
        "`Makefile`": ["Makefile"],
        "README.md (docs come later)": ["README.md"],
        "docs/（除非必要）": ["docs/"],
        "`a.py`, `b.py` — the parsers": ["a.py", "b.py"],
        "src/a.py and src/b.py.": ["src/a.py", "src/b.py"],
        "src/{a,b}.py": ["src/{a,b}.py"],
        "app/[id]/(shop)/page.tsx": ["app/[id]/(shop)/page.tsx"],
        "src/my notes/*.md": ["src/my notes/*.md"],
        "!src/a.py": ["!src/a.py"],
        "CI/CD": [],
        "`cart.py`'s public API": [],
        "`total()`": [],
        "src/ files other than cart.py": [],
        "Changes to cart.py": [],
        "`{1..5000}`": [],
    }
    with open_change(project.start({"src/my notes/a.md": ""})) as change:
        for entry, patterns in entries.items():
            boundary = resolve_boundary(Task("g", "s", "agreed", out_of_scope=(entry,)), change)
            assert list(boundary.out_of_scope.entries) == patterns, entry
            assert boundary.out_of_scope_prose == (() if patterns else (entry,))


def test_self_declared_topic_does_not_exclude_its_file(shop):
    entries = ("`a.py`: caching", "b.py: do not touch", "c.py (later)", "src/ - another team's")
    with open_change(shop) as change:
        boundary = resolve_boundary(Task("g", "s", out_of_scope=entries), change)
    assert (boundary.out_of_scope_prose, boundary.out_of_scope.entries) == (
        entries[:1],
        ("b.py", "c.py", "src/"),
    )


def test_scope_is_inferred_only_without_explicit_scope(shop):
    subtasks = (
        Subtask("1", "", mentioned_paths=("src/new.py", "shop/tax.py", "Node.js", "and/or")),
    )
    with open_change(shop) as change:
        inferred = resolve_boundary(Task("g", "s", subtasks=subtasks), change)
        explicit = resolve_boundary(Task("g", "s", in_scope=("a/",), subtasks=subtasks), change)
    assert (inferred.in_scope.entries, inferred.is_inferred) == (
        ("src/new.py", "**/shop/tax.py"),
        True,
    )
    assert (explicit.in_scope.entries, explicit.is_inferred) == (("a/",), False)


@pytest.mark.parametrize(
    "paths_by_subtask",
    [
        [(), ("README.md",)],
        [("tests/test_cart.py",), ("AGENTS.md",)],
        [("src/shop/tax.py",), (), ()],
    ],
)
def test_scope_is_not_inferred_from_a_plan_that_locates_little_code(shop, paths_by_subtask):
    subtasks = tuple(Subtask("1", "", mentioned_paths=paths) for paths in paths_by_subtask)
    shop.write({"AGENTS.md": ""})
    with open_change(shop) as change:
        assert not resolve_boundary(Task("g", "s", subtasks=subtasks), change).in_scope


@pytest.mark.parametrize(
    ("checklist", "changed_name", "is_selected"),
    [
        ("- [x] T1 A", "notes.md", False),
        ("- [x] T1 A", "plan.md", False),
        ("- [ ] T1 A", "notes.md", True),
        ("", "data/rates.json", False),
        ("", "plan.md", True),
    ],
)
def test_note_or_data_does_not_reopen_a_spec(project, checklist, changed_name, is_selected):
    project.start({"specs/001-a/spec.md": "- **FR-001**: A", "specs/001-a/tasks.md": checklist})
    project.write({f"specs/001-a/{changed_name}": "1", "a.py": ""})
    assert bool(find_task(project).task) is is_selected


def test_note_does_not_reopen_a_finished_backlog_task(project):
    page = "---\nid: B-1\ntitle: Count\nstatus: Done\n---\n## Acceptance Criteria\n- [x] A\n"
    project.start({"backlog/tasks/b-1.md": page})
    project.write({"backlog/tasks/b-1.md": f"{page}## Notes\nShipped.\n", "a.py": ""})
    assert find_task(project).task is None


@pytest.mark.parametrize(
    ("criterion", "is_changed"),
    [
        ("If it is 1.5, `f(a, b)` fails.", False),
        ("If it is 15 `f(a, b)` fails", True),
        ("If it is 1.5 `f(a b)` fails", True),
    ],
)
def test_punctuation_of_prose_is_not_wording(project, criterion, is_changed):
    project.start({"specs/001-a/spec.md": "- **FR-001**: If it is 1.5 `f(a, b)` fails"})
    project.write({"specs/001-a/spec.md": f"- **FR-001**: {criterion}", "a.py": ""})
    assert bool(find_task(project).task.wording_changes) == is_changed


def test_first_checklist_neither_hides_a_rewording_nor_defers_criteria(project):
    project.start({"specs/001-a/spec.md": "- **FR-001**: A"})
    project.write({"specs/001-a/tasks.md": "- [ ] T1 Later", "a.py": ""})
    task = find_task(project).task
    assert (task.wording_changes, len(task.criteria)) == ((), 1)
    project.write({"specs/001-a/spec.md": "- **FR-001**: B"})
    assert find_task(project).task.wording_changes


@pytest.mark.parametrize(
    ("first_checkbox", "destination", "open_count"),
    [(" ", None, 0), ("x", None, 1), ("x", "renamed", 0), (" ", "archive/2027-01-01-a", 2)],
)
def test_open_items_are_due_only_if_the_change_closes_the_spec(
    project, first_checkbox, destination, open_count
):
    pages = {"proposal.md": "# A", "tasks.md": f"- [{first_checkbox}] 1 A\n- [ ] 2 B"}
    project.start({f"openspec/changes/a/{name}": text for name, text in pages.items()})
    project.write({f"openspec/changes/a/{name}": None for name in pages} | {"a.py": ""})
    if destination:
        project.write({f"openspec/changes/{destination}/{n}": text for n, text in pages.items()})
    assert sum(subtask.is_open for subtask in find_task(project).task.subtasks) == open_count


def test_retitled_backlog_task_keeps_its_progress(project):
    page = "---\nid: B-1\ntitle: {}\n---\n## Definition of Done\n- [{}] A\n"
    project.start({"backlog/tasks/b-1 - Old.md": page.format("Old", " ")})
    new_page = page.format("New", "x") + "## Notes\n" + "Rewritten.\n" * 20
    project.write(
        {"backlog/tasks/b-1 - Old.md": None, "backlog/tasks/b-1 - New.md": new_page, "a.py": ""}
    )
    assert [subtask.is_done for subtask in find_task(project).task.subtasks] == [True]


def test_renumbered_subtask_keeps_its_status(project):
    project.start({"specs/001-a/spec.md": "# A", "specs/001-a/tasks.md": "- [x] T1 Count"})
    project.write({"specs/001-a/tasks.md": "- [ ] T1 Sort\n- [x] T2 Count", "a.py": ""})
    assert not any(subtask.is_open for subtask in find_task(project).task.subtasks)
