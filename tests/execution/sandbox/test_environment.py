"""An editable install outside the repository's environment must not affect the base."""

import os
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.project import summarize_findings

SYSTEM_PYTHON = Path(sys.executable).resolve()
PYTEST_SITE_PACKAGES = Path(pytest.__file__).parents[1]


def install_editable(project, prefix):
    packages = Path(sysconfig.get_path("purelib", "posix_user", {"userbase": prefix}))
    packages.mkdir(parents=True, exist_ok=True)
    (packages / "shop.pth").write_text(f"{project.root / 'src'}\n{PYTEST_SITE_PACKAGES}\n")


def check_breaking_change(project, command, files=None):
    project.start(files, starter="shop", edit=[["pyproject.toml", 'pythonpath = ["src"]', ""]])
    project.commit(edit=[["src/shop/cart.py", "sum(prices)", "sum(prices[1:])"]])
    return summarize_findings(project.check(policy={"toolchain": {"test": command}}))


@pytest.mark.parametrize("program", [SYSTEM_PYTHON, "python"], ids=["by-path", "by-name"])
def test_python_outside_a_virtual_environment(project, monkeypatch, program):
    install_editable(project, project.temp_directory / "user")
    (project.temp_directory / "bin").mkdir()
    (project.temp_directory / "bin/python").symlink_to(SYSTEM_PYTHON)
    monkeypatch.setenv("PATH", str(project.temp_directory / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONUSERBASE", str(project.temp_directory / "user"))
    script = {"check.sh": f"PYTHONPATH=tests {program} -m pytest -q\n"}
    assert check_breaking_change(project, "sh check.sh", script) == [
        "test-failed tests/test_cart.py:4"
    ]


@pytest.mark.parametrize(
    "command",
    [
        "PYTHONPATH=tests {env}/bin/python -m pytest",
        ". {env}/bin/activate; export PYTHONPATH='tests'; python -m pytest",
        "sh check.sh",
    ],
    ids=["by-path", "activated", "through-launcher"],
)
def test_inactive_virtual_environment(project, monkeypatch, command):
    env = project.temp_directory / "env"
    project.run_shell(f"python -m venv --without-pip {env}")
    install_editable(project, env)
    project.write({"../bin/hatch": f'#!/bin/sh\nexec {env}/bin/python -m "$2"\n'})
    project.run_shell("chmod +x ../bin/hatch")
    monkeypatch.setenv("PATH", str(project.temp_directory / "bin"), prepend=os.pathsep)
    script = {"check.sh": "PYTHONPATH=tests hatch run pytest\n"}
    findings = check_breaking_change(project, command.format(env=env), script)
    assert findings == ["test-failed tests/test_cart.py:4"]


def test_sandbox_cannot_modify_the_data_files_of_a_virtual_environment(project):
    project.start({".gitignore": ".venv/\n", "value.txt": "base"}).commit({"value.txt": "head"})
    project.write({".venv/pyvenv.cfg": "", ".venv/share/data.txt": ""})
    test = "cat value.txt >> .venv/share/data.txt && grep base value.txt"
    assert summarize_findings(project.check(policy={"toolchain": {"test": test}})) == [
        "test-failed"
    ]
    assert (project.root / ".venv/share/data.txt").read_text() == "head"
