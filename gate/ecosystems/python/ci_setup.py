"""Provide Python: from the container image, conda-forge or `actions/setup-python`."""

import os
import re
import shlex
import sys
from pathlib import Path

from gate.model.tree import FileTree
from gate.plugins.ci_setup import CiSetup, Environment, SetupAction
from gate.plugins.project import Project
from gate.plugins.runtime_versions import VersionSources, format_version, is_allowed
from gate.support.errors import GateError
from gate.support.process import ShellRunner

_IMAGE_SERIES = (3, 15)
_VERSION_SOURCES = VersionSources(
    ("python",), (".python-version", "runtime.txt"), "actions/setup-python", "python-version", 2
)
_VERSION_RANGE = r"""(?m)^(?:[ \t]*python_requires|requires-python|python) *= *["']?([^"'\n#]+)"""
_ACTIVE_ENVIRONMENT_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT")


def _read_version_range(project: Project) -> str:
    match = re.search(_VERSION_RANGE, project.read_text("pyproject.toml", "setup.cfg", "setup.py"))
    return match[1] if match else ""


def _select_version(project: Project) -> str:
    version_range = _read_version_range(project)
    series = _VERSION_SOURCES.select_series(project, version_range, _IMAGE_SERIES)
    return format_version(series)


def _accepts_image_version(tree: FileTree) -> bool:
    project = Project(tree)
    is_pinned = _VERSION_SOURCES.find_pinned_series(project) or project.has_any(".python-version")
    is_untested = (_VERSION_SOURCES.find_tested_series(project) or _IMAGE_SERIES) < _IMAGE_SERIES
    return not (is_pinned or is_untested) and is_allowed(
        _read_version_range(project), _IMAGE_SERIES
    )


def _format_steps(tree: FileTree) -> str:
    revision = "5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0"
    version = _select_version(Project(tree))
    if _accepts_image_version(tree):
        version = format_version(_IMAGE_SERIES)
    return SetupAction("python", revision, version, (".python-version",)).format_step(tree)


def _create_virtual_environment(
    environment: Environment, directory: Path, project: Project | None
) -> Environment:
    venv = directory / "python"
    version = _select_version(project) if project else format_version(_IMAGE_SERIES)
    # A version manager's shim exists even if its version is not active, so try to run it.
    script = " || ".join(
        shlex.join([interpreter, "-I", "-m", "venv", str(venv)])
        for interpreter in (f"python{version}", sys.executable)
    )
    process = ShellRunner(environment).run(script, directory, timeout=120)
    if process.exit_code:
        raise GateError(f"Cannot create a virtual environment.\n{process.output}")
    return {
        **{k: v for k, v in environment.items() if k not in _ACTIVE_ENVIRONMENT_VARIABLES},
        "UV_PYTHON": version,
        "POETRY_VIRTUALENVS_PATH": str(directory / "poetry"),
        "PATH": f"{venv / 'bin'}{os.pathsep}{environment['PATH']}",
    }


CI_SETUP = CiSetup(
    tool_pattern="python3?|pip",
    dependent_tool_pattern="uv|poetry|pytest|ruff|mypy|flake8|black|isort|pylint|pyright|tox|nox",
    format_steps=_format_steps,
    is_in_container_image=_accepts_image_version,
    list_packages=lambda project: [f"python={_select_version(project)}"],
    isolate_installs=_create_virtual_environment,
)
