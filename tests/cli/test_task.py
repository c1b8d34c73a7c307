import shlex

import yaml

from gate import __version__
from tests.support.project import ROOT

ISSUE = "# Count items\n## Non-goals\n- src/shop/tax.py\n- Speed\n## Acceptance\n- [x] It: counts\n"
POLICY_WITH_EXCLUSION = {".gate.yml": "toolchain: {}\nboundary: {out_of_scope: [closed/]}\n"}


def test_shows_task_created_from_issue(project):
    (project.temp_directory / "issue.md").write_text(ISSUE)
    project.start(POLICY_WITH_EXCLUSION).run_shell("git checkout -q main")
    assert (
        project.run_gate("task", "new", "--from", project.temp_directory / "issue.md").exit_code
        == 0
    )
    project.commit()
    assert ".gate/tasks/count-items.yml" in project.run_gate("task", "show").stdout
    assert project.run_gate("task", "show", "--task", ".gate/tasks/count-items.yml").stdout == (
        "Goal: Count items\nFrom: .gate/tasks/count-items.yml (agreed)\n"
        "\nOut of scope: a change here blocks\n  - src/shop/tax.py\n"
        "\nOut of scope, for the reviewer to judge\n  - Speed\n"
        "\nCriteria\n  - AC-1: It: counts\n"
        "\nOut of scope for every change\n  - closed/\n"
    )


def test_creates_task_from_ignored_directory(project):
    project.start({".gitignore": "plan/"}).write({"plan/align.json": '{"goal": "统计"}'})
    project.run_gate("task", "new", "--from", "plan/align.json")
    assert yaml.safe_load((project.root / ".gate/tasks/统计.yml").read_bytes()) == {
        "task_goal": "统计"
    }


def test_creates_task_from_issue_without_sections(project):
    project.start({"issue.md": "Count items"}).run_gate("task", "new", "a", "--from", "issue.md")
    assert yaml.safe_load((project.root / ".gate/tasks/a.yml").read_bytes()) == {
        "task_goal": "Count items"
    }


def test_omits_commands_from_issue(project):
    block = "```gate\nacceptance_criteria: [{description: A, verify: {run: make}}]\n```"
    process = project.start({"issue.md": block}).run_gate("task", "new", "a", "--from", "issue.md")
    assert "omitted" in process.stderr
    assert "make" not in (project.root / ".gate/tasks/a.yml").read_text()


def test_new_validates_name_and_overwrites_only_with_force(project):
    def run_task_new(*arguments):
        return project.run_gate("task", "new", *arguments).exit_code

    project.start()
    assert [run_task_new("a", "--goal", "One"), run_task_new("a", "--goal", "Two")] == [0, 2]
    assert [
        run_task_new("../a", "--goal", "Two"),
        run_task_new("b"),
        run_task_new("b", "--from", "none.md"),
    ] == [2, 2, 2]
    assert "One" in (project.root / ".gate/tasks/a.yml").read_text()
    assert run_task_new("a", "--goal", "Two", "--force") == 0


def test_pre_commit_hooks_fail_on_blocker(project):
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    project.start(POLICY_WITH_EXCLUSION).write({"closed/a.txt": "x"})
    assert [project.run_gate(*shlex.split(hook["entry"])[1:]).exit_code for hook in hooks] == [1, 1]


def test_documented_pre_commit_revision_is_a_full_version():
    assert f"    rev: v{__version__}\n" in (ROOT / "docs/agents.md").read_text("utf-8")
