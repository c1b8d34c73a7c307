"""No path in a task, a report or a pull request resolves to a file outside the repository."""

import json

import pytest

from tests.support import plangate
from tests.support.capped import CappedProject, list_blockers

PRIVATE_TEXT = "confidential"
TASK = f"task_goal: {PRIVATE_TEXT}\n"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/notes.py").write_text(f"{PRIVATE_TEXT} = 1\n")
    (tmp_path / "private/task.yml").write_text(TASK)
    return CappedProject(tmp_path)


@pytest.fixture
def linked_project(project):
    symlink_script = "ln -s ../private link; ln -s {{outside}}/private/notes.py link.py"
    return project.start().commit({"a.py": "a = 1\n"}, shell=symlink_script)


@pytest.fixture
def escaping_paths(project):
    absolute = str(project.temp_directory / "private/notes.py")
    return ["../private/notes.py", "a/../../private/notes.py", absolute, "link/notes.py"]


def test_criterion_does_not_match_outside_files(linked_project, escaping_paths):
    checks = [{"exists": path} for path in escaping_paths]
    checks += [{"contains": PRIVATE_TEXT, "in": path} for path in (*escaping_paths, "link.py")]
    criteria = [{"description": str(check), "verify": check} for check in checks]

    result = linked_project.check(
        "--no-run", task={"task_goal": "Look", "acceptance_criteria": criteria}
    )

    assert [criterion["status"] for criterion in result["criteria"]] == ["unmet"] * len(checks)


@pytest.mark.parametrize("task_path", [".gate/tasks/a.yml", "link/task.yml", "ignored/task.yml"])
def test_does_not_follow_symlink_to_task(linked_project, task_path):
    linked_project.commit(
        {".gitignore": "ignored\n"},
        shell="mkdir -p .gate/tasks; ln -s ../../../private/task.yml .gate/tasks/a.yml",
    ).run_shell("ln -s ../private ignored")

    process = linked_project.run_check("--no-run", "--task", task_path)

    assert process.exit_code == 2
    assert PRIVATE_TEXT not in process.stdout + process.stderr


def test_description_cannot_reference_outside_task(linked_project):
    paths = (
        "../private/task.yml",
        linked_project.temp_directory / "private/task.yml",
        "link/task.yml",
    )
    linked_project.run_shell("git checkout -q main")
    linked_project.commit({".gate/tasks/other.yml": "task_goal: Other\n"}).run_shell(
        "git checkout -q pr"
    )

    result = linked_project.check(
        "--no-run", description="\n".join(f"Task: {path}" for path in paths)
    )

    assert result["task"] is None


def test_report_does_not_locate_or_quote_outside_files(linked_project, escaping_paths):
    def create_sarif_result(path):
        location = {"artifactLocation": {"uri": path}, "region": {"startLine": 1}}
        return {"message": {"text": "m"}, "locations": [{"physicalLocation": location}]}

    failures = "".join(
        f'<testcase name="t{n}" file="{path}" line="1"><failure/></testcase>'
        for n, path in enumerate(escaping_paths)
    )
    linked_project.write(
        {
            "r.xml": f"<testsuite>{failures}</testsuite>",
            "r.sarif": json.dumps(
                {"runs": [{"results": list(map(create_sarif_result, escaping_paths))}]}
            ),
            "r.info": "".join(f"SF:{path}\nDA:1,0\nend_of_record\n" for path in escaping_paths),
        }
    )
    test, typecheck = {"report": "r.xml", "coverage": "r.info"}, {"report": "r.sarif"}

    result = linked_project.check(policy={"toolchain": {"test": test, "typecheck": typecheck}})

    assert sorted(list_blockers(result)) == ["test-failed None"] * 4 + ["type-error None"] * 4
    assert "4 paths not found in the repository" in " ".join(result["notices"])
    assert PRIVATE_TEXT not in json.dumps(result)


@pytest.mark.parametrize("pattern", ["link/r.xml", "**/r.xml"])
def test_ignores_report_in_symlinked_directory(linked_project, pattern):
    (linked_project.temp_directory / "private/r.xml").write_text(
        '<testsuite><testcase name="a"/></testsuite>'
    )

    result = linked_project.check(policy={"toolchain": {"test": {"report": pattern}}})

    [blocker] = result["release_blocker_violations"]
    assert blocker["message"].endswith(f"the report `{pattern}` is missing.")


def test_does_not_run_command_in_symlinked_directory(project):
    project.start({"web/a.py": "a = 1\n"}).commit(shell="rm -r web; ln -s ../private web")

    result = project.check(policy={"toolchain": {"test": {"run": "touch ran", "cwd": "web"}}})

    [blocker] = result["release_blocker_violations"]
    assert blocker["message"].endswith("the folder `web` is a link out of the repository.")
    assert not (project.temp_directory / "private/ran").exists()


@pytest.mark.parametrize("name", ["", "/handoff.md"], ids=["directory", "file"])
def test_plangate_does_not_follow_symlinks(project, name):
    project.write(plangate.create_finished_task())
    path = project.root / f"{plangate.TASK_PATH}{name}"
    path.symlink_to(path.rename(project.temp_directory / "private/moved"))

    assert project.run_gate("eval", "TASK-0001").exit_code == 2
    assert not list(project.temp_directory.rglob("eval-result.*"))
