from pathlib import Path

import pytest
import yaml

from gate.pipeline import REGISTRY
from gate.policy.detection import detect_toolchain
from tests.support.memory import MemoryTree

CASES = yaml.safe_load(Path(__file__).with_name("declared_commands.yml").read_text())


def create_tree(case):
    """`steps` is short for a workflow with one job, which has one step for each script."""
    files = dict(case.get("files", {}))
    if steps := case.get("steps"):
        job = {"steps": [{"run": step} if isinstance(step, str) else step for step in steps]}
        workflow = {"on": "pull_request", "jobs": {"check": job}}
        files[".github/workflows/ci.yml"] = yaml.safe_dump(workflow)
    return MemoryTree(files)


@pytest.mark.parametrize("name", CASES)
def test_detects_commands_from_scripts(name, tmp_path):
    case = CASES[name]
    with_setup = any(line.startswith("setup: ") for line in case["expected"])
    commands = detect_toolchain(
        create_tree(case), REGISTRY, with_setup=with_setup, checkout=tmp_path
    )
    assert [f"{command.stage}: {command.label}" for command in commands] == case["expected"]


def test_each_command_names_the_file_that_contains_it():
    files = {
        "pyproject.toml": "[tool.ruff]\n",
        "tox.ini": "[testenv:types]\ncommands = mypy app\n",
        "Makefile": "unit:\n\tpytest\n",
    }
    tree = create_tree({"files": files, "steps": ["tox -e types", "make unit"]})
    commands = detect_toolchain(tree, REGISTRY, with_setup=False)
    assert [command.source for command in commands] == ["tox.ini", "convention", "Makefile"]


def test_a_source_that_does_not_parse_is_named_in_a_notice(project):
    workflow = "on: push\njobs:\n\tlint: {steps: [run: mypy .]}\n"
    project.start({".github/workflows/ci.yml": workflow}).commit({"a.py": "A = 1\n"})

    [notice] = project.check("--no-run")["notices"]

    assert ".github/workflows/ci.yml: line 3" in notice
    assert notice.endswith("Indent with spaces, not tabs.")


def test_reads_a_package_json_with_comments_as_bun_does():
    files = {"package.json": '// app\n{"scripts": {"test": "vitest run",}}', "bun.lock": ""}
    commands = detect_toolchain(MemoryTree(files), REGISTRY, with_setup=False)
    assert [command.label for command in commands] == ["bun run test"]
