"""Each installation method, on a machine whose default Python is not the gate's version."""

import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
from pathlib import Path

import pytest
import yaml

from tests.support.project import PYTHON_VERSION, ROOT
from tests.support.running import needs
from tests.support.workflows import GATE_WORKFLOW, render_workflows_for


def run_program(*arguments, **options):
    return subprocess.run(arguments, capture_output=True, text=True, check=False, **options)


def write_python_wrapper(path):
    path.parent.mkdir(parents=True)
    path.write_text(f'#!/bin/sh\nexec {os.path.realpath(sys.executable)} "$@"\n')
    path.chmod(0o755)


@pytest.fixture
def older_python(tmp_path):
    """The real executable, because a version manager's shim depends on the working directory."""
    script = "import sys; print(sys.executable)"
    return subprocess.check_output(["python3.14", "-c", script], cwd=tmp_path, text=True).strip()


@pytest.fixture
def environment(tmp_path, older_python):
    """A machine whose only Python is 3.14, and on which uv has none to download."""
    bin_directory = tmp_path / "bin"
    bin_directory.mkdir()
    for program in ("bash", "cat", "cmp", "cp", "dirname", "make", "rm", "touch"):
        (bin_directory / program).symlink_to(shutil.which(program))
    (bin_directory / "python3").symlink_to(older_python)
    (tmp_path / "downloads.json").write_text("{}")
    return os.environ | {
        "PATH": str(bin_directory),
        "UV_PYTHON_DOWNLOADS_JSON_URL": str(tmp_path / "downloads.json"),
    }


def run_installer(directory, environment):
    script = ROOT / "runner/install.sh"
    return run_program("bash", script, directory / "gate", cwd=directory, env=environment)


def assert_gate_runs(directory):
    process = run_program(directory / "gate/bin/python", "-I", "-m", "gate", "action", "--help")
    assert "--container" in process.stdout, process.stderr


@needs("python3.14")
def test_installer_uses_the_tool_cache(tmp_path, environment):
    write_python_wrapper(tmp_path / f"cache/Python/{PYTHON_VERSION}.1/x64/bin/python3")
    process = run_installer(tmp_path, environment | {"RUNNER_TOOL_CACHE": str(tmp_path / "cache")})
    assert process.returncode == 0, process.stdout + process.stderr
    assert_gate_runs(tmp_path)


@needs("python3.14")
@pytest.mark.skipif(sys.platform != "linux", reason="the download is described as a Linux build")
@pytest.mark.slow
def test_installer_downloads_a_missing_python(tmp_path, environment):
    build, archive = tmp_path / "python", tmp_path / "python.tar.gz"
    write_python_wrapper(build / f"bin/python{PYTHON_VERSION}")
    (build / "bin/python3").symlink_to(f"python{PYTHON_VERSION}")
    (library := build / f"lib/python{PYTHON_VERSION}").mkdir(parents=True)
    shutil.copy(next(Path(sysconfig.get_path("stdlib")).glob("_sysconfigdata_*.py")), library)
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(build, "python")
    download = {
        **dict(zip(("major", "minor", "patch"), sys.version_info, strict=False)),
        "name": "cpython",
        "arch": {"family": platform.machine()},
        "os": "linux",
        "libc": "gnu",
        "url": archive.as_uri(),
        "sha256": hashlib.sha256(archive.read_bytes()).hexdigest(),
    }
    (tmp_path / "downloads.json").write_text(json.dumps({"python": download}))
    (tmp_path / "uv.toml").write_text("the pull request's file, which is not valid TOML")

    process = run_installer(tmp_path, environment)

    assert process.returncode == 0, process.stdout + process.stderr
    assert_gate_runs(tmp_path)


@needs("python3.14")
@pytest.mark.slow
def test_installer_error_names_the_required_version(tmp_path, environment):
    process = run_installer(tmp_path, environment | {"PIP_NO_INDEX": "1"})
    (line,) = process.stdout.splitlines()
    assert line.startswith(f"::error::Scoregate needs Python {PYTHON_VERSION},")
    assert process.returncode == 2


@needs("python3.14")
@needs("make")
@pytest.mark.slow
def test_make_names_the_required_version_and_replaces_a_stale_venv(
    tmp_path, environment, older_python
):
    for name in ("Makefile", ".python-version", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    run_program(older_python, "-m", "venv", "--without-pip", tmp_path / ".venv")
    options = {"cwd": tmp_path, "env": environment | {"PIP_NO_INDEX": "1"}}

    process = run_program("make", "demo", **options)
    assert process.stderr.startswith(f"Scoregate needs Python {PYTHON_VERSION}:")

    run_program("make", "demo", f"PYTHON={sys.executable}", **options)
    assert f"version = {PYTHON_VERSION}." in (tmp_path / ".venv/pyvenv.cfg").read_text()


def test_every_file_names_the_same_python_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["requires-python"] == f">={PYTHON_VERSION}"
    assert f"\nversion={PYTHON_VERSION}\n" in (ROOT / "runner/install.sh").read_text()
    assert (ROOT / "Dockerfile").read_text().startswith(f"FROM python:{PYTHON_VERSION}-")
    hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())[0]
    assert hook["language_version"] == f"python{PYTHON_VERSION}"


@pytest.mark.parametrize("name", ["latest.yml", "release.yml", "test.yml"])
def test_default_python_of_a_workflow_is_the_required_version(name):
    jobs = yaml.safe_load((ROOT / ".github/workflows" / name).read_text())["jobs"].values()
    inputs = (step.get("with", {}) for job in jobs for step in job["steps"])
    version_lists = (entry["python-version"] for entry in inputs if "python-version" in entry)
    assert {versions.split()[-1] for versions in version_lists} == {PYTHON_VERSION}


@pytest.mark.parametrize(
    ("requirement", "in_container"),
    [
        (f'requires-python = ">={PYTHON_VERSION}"', True),
        (f'python = "^{PYTHON_VERSION}"', True),
        (f'requires-python = "<{PYTHON_VERSION}"', False),
        ('requires-python = "~=3.14.0"', False),
    ],
)
def test_container_is_used_only_if_the_project_allows_its_python(requirement, in_container):
    workflow = render_workflows_for("pytest", {"pyproject.toml": requirement})[GATE_WORKFLOW]
    assert ("OWNER/scoregate@" in workflow) is in_container
    assert ("actions/setup-python" in workflow) is not in_container
