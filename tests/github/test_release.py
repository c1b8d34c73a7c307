"""Run the release workflow's steps, and check a change with each distribution."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from gate import __version__
from tests.support.project import ROOT, Project, summarize_findings

JOBS = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())["jobs"]
TAG, MAJOR = f"v{__version__}", f"v{__version__.partition('.')[0]}"


@pytest.fixture
def source(tmp_path):
    """A copy of this project's working tree, in a separate repository."""
    copy = Project(tmp_path / "source")
    list_command = "git ls-files -z --cached --others --exclude-standard"
    copy.run_shell(
        f"cd {ROOT}; {list_command} | tar -c --null --ignore-failed-read -T - | tar -xC {copy.root}"
    )
    return copy.start()


def run_steps(job, directory, **environment):
    for step in JOBS[job]["steps"]:
        if "run" in step and not step["run"].startswith("make test"):
            subprocess.run(
                ["bash", "-e", "-c", step["run"]],
                cwd=directory,
                env={**os.environ, "GITHUB_REF_NAME": TAG, **environment},
                check=True,
            )


def list_files(directory):
    return {
        Path(parent, name).relative_to(directory)
        for parent, _, names in os.walk(directory, followlinks=True)
        for name in names
        if not name.endswith(".pyc")
    }


@pytest.mark.parametrize("distribution", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_installed_gate_has_all_files_and_blocks_a_failing_change(
    source, shop, tmp_path, distribution
):
    requirement = f"git+{source.root.as_uri()}"
    if distribution == "wheel":
        run_steps("build", source.root)
        (requirement,) = source.root.glob("dist/*.whl")
    venv = tmp_path / "venv"
    shop.run_shell(f"{sys.executable} -m venv --without-pip {venv}")
    shop.run_shell(
        f"{sys.executable} -m pip --python {venv} install --quiet --no-compile {requirement}"
    )
    (installed,) = venv.glob("lib/*/site-packages/gate")
    assert list_files(installed) == list_files(source.root / "gate")
    source.run_shell(f"rm -rf {source.root}")

    shop.commit(edit=[("src/shop/cart.py", "sum(prices)", "sum(prices[1:])")])
    output = shop.run_shell(f"{venv}/bin/gate check --base main --format json || test $? = 1")
    assert summarize_findings(json.loads(output)) == ["test-failed tests/test_cart.py:4"]
    assert "Wrote .github/workflows/gate.yml" in shop.run_shell(f"{venv}/bin/gate init --no-run")


@pytest.mark.slow
def test_tag_that_differs_from_the_version_fails_the_build(source):
    with pytest.raises(subprocess.CalledProcessError):
        run_steps("build", source.root, GITHUB_REF_NAME="v0.0.0")
    assert list(source.root.glob("dist/*.whl"))


def test_publish_job_releases_image_and_wheel_and_moves_the_major_tag(project):
    project.start().run_shell(f"git tag {MAJOR}")
    project.commit().run_shell(f"git tag -a -m Release {TAG}")
    checkout, tools = project.temp_directory / "checkout", project.temp_directory / "tools"
    project.run_shell(f"git clone -q --depth=1 --branch {TAG} {project.root.as_uri()} {checkout}")
    project.run_shell(f"mkdir {checkout}/dist {tools}; touch {checkout}/dist/built.whl")
    for name in ("docker", "gh"):  # stubs that record their arguments
        (tools / name).write_text(f'#!/bin/sh\necho {name} "$@" >> {tools}/calls\n')
        (tools / name).chmod(0o755)
    path = f"{tools}{os.pathsep}{os.environ['PATH']}"
    run_steps("publish", checkout, PATH=path, GITHUB_REPOSITORY="Acme/Gate", GITHUB_ACTOR="owner")
    calls, image = (tools / "calls").read_text(), "ghcr.io/acme/gate"
    assert f"docker build --tag {image}:{TAG} --tag {image}:{MAJOR} ." in calls
    assert f"gh release create {TAG} dist/built.whl" in calls
    assert project.run_shell(f"git rev-parse {MAJOR}") == project.run_shell("git rev-parse pr")
