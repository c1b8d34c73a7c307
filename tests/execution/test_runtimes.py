"""The runtimes that the container installs. `tests/actions` installs them for real."""

import json
import os
import re
import tempfile

import pytest

from gate.execution.runtimes import find_runtime_requests, provision_runtimes
from gate.model.policy import Command
from gate.model.request import CheckRequest
from gate.pipeline import REGISTRY, run_check
from gate.support.errors import GateError
from tests.support.memory import MemoryTree
from tests.support.project import summarize_findings

PYTHON_MATRIX = """
on: pull_request
jobs:
  test:
    strategy: {matrix: {python: ["3.9", "3.13", pypy3.14]}}
    steps: [{uses: actions/setup-python@v6, with: {python-version: "${{ matrix.python }}"}}]
"""
FAILING_TESTS = """import unittest
class Cart(unittest.TestCase):
    def test_broken(self): self.fail()
    def test_working(self): self.assertEqual(1 + 1, 2)
"""
FAKE_MICROMAMBA = """#!/bin/sh
echo "$@" >> "$0.log"
case "$*" in
  *=1.99*) printf 'fetching\\nerror nothing provides it\\na\\nb\\nc\\n'; exit 1 ;;
  create*) mkdir -p "$9" ;;
  run*) export PATH="$3/bin:$PATH" CONDA_PREFIX="$3" ACTIVATED=yes; shift 3; exec "$@" ;;
esac
"""


def create_package_json(**fields):
    return {"package.json": json.dumps(fields)}


@pytest.mark.parametrize(
    ("script", "files", "expected"),
    [
        ("pytest", {}, ["python=3.15"]),
        ("pytest", {".python-version": "# pinned\n3.12.4\n"}, ["python=3.12"]),
        ("pytest", {".tool-versions": "nodejs 20.1.0\npython 3.11.2\n"}, ["python=3.11"]),
        ("pytest", {"pyproject.toml": 'requires-python = ">=3.9,!=3.13.*,<3.14"'}, ["python=3.12"]),
        ("pytest", {"pyproject.toml": 'python = "^3.10"'}, ["python=3.15"]),
        ("pytest", {".github/workflows/ci.yml": PYTHON_MATRIX}, ["python=3.13"]),
        ("npm test", {}, ["nodejs=26"]),
        ("node_modules/.bin/jest", {".nvmrc": "v22.3.0\n"}, ["nodejs=22"]),
        ("npm test", {".tool-versions": "python 3.12\rnodejs 22\r"}, ["nodejs=22"]),
        ("npm test", {".nvmrc": "lts/jod\n"}, ["nodejs=22"]),
        ("npm test", create_package_json(engines={"node": "^20.19 || ^22.12"}), ["nodejs=22"]),
        ("npm test", create_package_json(engines={"node": "18 - 24.x"}), ["nodejs=24"]),
        (
            "pnpm test",
            create_package_json(packageManager="pnpm@9.1.0+sha512.abc"),
            ["nodejs=26", "npm install --global pnpm@9.1.0"],
        ),
        (
            "pnpm test",
            {"pnpm-lock.yaml": "---\nlockfileVersion: '6.0'"},
            ["nodejs=26", "npm install --global pnpm@8"],
        ),
        (
            "yarn test",
            create_package_json(packageManager="yarn@4.1.0"),
            ["nodejs=26", "npm install --global @yarnpkg/cli-dist@4.1.0"],
        ),
        ("go test ./...", {"go.mod": "go 1.22.1\n"}, ["go-nocgo>=1.22"]),
        (
            "make test",
            {"Makefile": "test:\n\tgo test\n", "go.mod": "go 1.21\ntoolchain go1.24.2\n"},
            ["go-nocgo=1.24"],
        ),
        ("go test -race ./...", {}, ["go-nocgo", "go-cgo"]),
        ("golangci-lint run", {".golangci.yml": "linters: {}"}, ["go-nocgo", "golangci-lint=1"]),
        ("bundle exec rspec", {".ruby-version": "ruby-3.3.1"}, ["ruby=3.3", "compilers"]),
        ("dotnet test", {"a/a.csproj": "<TargetFramework>net8.0</TargetFramework>"}, ["dotnet=8"]),
        ("cargo test", {"rust-toolchain.toml": 'channel = "1.90.0"'}, ["rust=1.90", "c-compiler"]),
        ("mvn -B test", {"pom.xml": "", ".java-version": "temurin-17"}, ["openjdk=17", "maven"]),
    ],
)
def test_files_select_the_version(script, files, expected):
    requests = find_runtime_requests([Command("test", script)], MemoryTree(files), REGISTRY)
    installs = [s.list_packages(project) or [s.format_install(project)] for s, project in requests]
    assert [name for names in installs for name in names if name] == expected


def test_version_file_of_the_commands_directory_takes_precedence():
    tree = MemoryTree({".nvmrc": "20", "web/.nvmrc": "24"})
    [(setup, project)] = find_runtime_requests([Command("test", "npm t", "web")], tree, REGISTRY)
    assert setup.list_packages(project) == ["nodejs=24"]


@pytest.fixture
def micromamba_log(tmp_path, monkeypatch):
    program = tmp_path / "micromamba"
    program.write_text(FAKE_MICROMAMBA)
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / "micromamba.log"


def provision(script, files, source="convention"):
    return provision_runtimes([Command("test", script, source=source)], MemoryTree(files), REGISTRY)


def test_runtime_is_installed_once_and_activated(micromamba_log):
    first, second = (provision("go test", {}).variables for _ in range(2))
    assert (first["PATH"], first["ACTIVATED"]) == (second["PATH"], "yes")
    assert "scoregate-runtimes" in first["PATH"].partition(os.pathsep)[0]
    assert "GITHUB_TOKEN" not in first
    assert micromamba_log.read_text().count("create") == 1


def test_policy_keeps_the_images_python(micromamba_log):
    assert provision("pytest", {}, source=None).variables["PATH"] == os.environ["PATH"]
    assert not micromamba_log.exists()


def test_unavailable_runtime_shows_the_runner_action(micromamba_log):
    files = {"go.mod": "go 1.99\n"}
    with pytest.raises(GateError, match=r"(?s)nothing provides.*setup-go.*scoregate/runner@v1"):
        provision("go test", files)
    assert "could not install `go-nocgo>=1.99`" in provision("go test", files, None).notices[0]


def test_container_installs_the_version_that_the_change_selects(project, micromamba_log):
    policy = "toolchain: {test: ': go test'}"
    project.start({".gate.yml": policy, ".go-version": "1.24"}).commit({".go-version": "1.26"})
    run_check(CheckRequest(directory=project.root, base="main", in_container=True))
    assert re.findall(r"go-nocgo=\S+", micromamba_log.read_text()) == ["go-nocgo=1.26"]


@pytest.mark.parametrize(("version", "expected"), [("3.15", ["inconclusive"]), ("3.14.1", [])])
def test_failure_on_both_sides_needs_review_if_the_runtime_changes(project, version, expected):
    project.start({"test_a.py": FAILING_TESTS, ".python-version": "3.14"})
    project.commit({".python-version": version})
    result = project.check(policy={"toolchain": {"test": "python -m unittest"}})
    assert summarize_findings(result) == expected
