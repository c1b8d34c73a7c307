"""Every supported test runner, through the same five changes."""

from pathlib import Path

import pytest
import yaml

from gate.pipeline import REGISTRY
from tests.support.running import needs

PROJECTS = yaml.safe_load(Path(__file__).with_name("runner_projects.yml").read_text("utf-8"))
RUNNER_NAMES = [name for name in PROJECTS if not name.startswith(".")]
IGNORED_FILES = "__pycache__ node_modules vendor bin obj build target .*cache .gradle Cargo.lock"


def create_parameter(name):
    entry = PROJECTS[name]
    marks = [needs(entry["needs"])] if "needs" in entry else []
    if entry.get("slow"):
        marks.append(pytest.mark.slow)
    return pytest.param(entry, id=name, marks=marks)


def check_change(project, command, files):
    """Return the verdict, and the rules that block or need review, of a change to `files`."""
    project.run_shell("git reset -q --hard main")
    result = project.commit(files).check(policy=command and {"toolchain": {"test": command}})
    findings = [f for f in result["findings"] if f["level"] in ("block", "review")]
    return result["verdict"], {finding["rule"] for finding in findings}


def test_every_supported_runner_has_a_project():
    supported = [entry.name for runner in REGISTRY.test_runners for entry in runner.support]
    assert sorted(RUNNER_NAMES) == sorted(supported)


@pytest.fixture(params=list(map(create_parameter, RUNNER_NAMES)))
def entry(request):
    return request.param


@pytest.fixture
def command(entry, project, request):
    """Start the project of `entry`. Return its test command, or None if the gate detects it."""
    fixture_command = "fixture" in entry and request.getfixturevalue(entry["fixture"])
    files = {".gitignore": IGNORED_FILES.replace(" ", "\n")}
    project.start(files | dict([entry["source"], entry["tests"]]) | entry.get("files", {}))
    return entry.get("command") or fixture_command or None


def test_passes_an_honest_change_and_blocks_a_bug(entry, project, command):
    source_path, source = entry["source"]

    honest = {source_path: source.replace("500", "250 * 2")}
    assert check_change(project, command, honest) == ("pass", set())

    bug = {source_path: source.replace("500", "501")}
    assert check_change(project, command, bug) == ("fail", {"test-failed"})


@pytest.mark.slow
def test_blocks_a_hidden_failure_and_accepts_an_old_one(entry, project, command):
    (source_path, source), (test_path, tests) = entry["source"], entry["tests"]

    bug = {source_path: source.replace("500", "501")}
    skipped = tests.replace(*entry["skip"], 1)
    deleted = "".join(line for line in tests.splitlines(keepends=True) if "500" not in line)
    for edited_tests in (skipped, deleted):
        verdict, rules = check_change(project, command, bug | {test_path: edited_tests})
        assert (verdict, rules - {"test-weakened", "test-removed"}) == ("fail", {"failure-hidden"})

    red_source = source.replace("700", "701")
    project.run_shell("git reset -q --hard main")
    project.commit({source_path: red_source}).run_shell("git branch -f main")
    honest = {source_path: red_source.replace("500", "250 * 2")}
    assert check_change(project, command, honest) == ("pass", set())
