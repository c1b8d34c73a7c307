"""Plans how pip, uv or Poetry installs a project's dependencies and runs its tools."""

import posixpath
import re
import shlex
import shutil
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct

from gate.ecosystems.python.job_requirements import JobRequirements, read_job_requirements
from gate.plugins.project import Project
from gate.support.documents import get_mapping

REQUIREMENTS_FILES = (
    "requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt",
    "requirements-test.txt", "requirements_test.txt", "test-requirements.txt",
    "requirements/dev.txt", "requirements/test.txt", "requirements/tests.txt",
)  # fmt: skip
_BUILD_SETTINGS = (
    r"(?m)^\[+(?:tool\.(?:setuptools|hatch\.build|flit)|project\.scripts)|^dynamic *="
    r"""|^build-backend *= *["'](?!setuptools|hatchling|flit)"""
)
_CREATE_VENV = "test -d .venv || (python3 -m venv .venv && echo '*' > .venv/.gitignore)"


class Installation(Struct, frozen=True):
    setup_scripts: list[str]
    launcher: str = ""
    """The prefix that runs a tool through the package manager."""
    creates_venv: bool = False


def plan_installation(project: Project, tools: Sequence[str]) -> Installation:
    """Return how to install `tools`, and what the jobs that run them install."""
    invocations = (i for command in project.declared_commands for i in command.job_invocations)
    requirements = read_job_requirements(project, invocations)
    manager, lock_text = _detect_package_manager(project)
    extras, groups = _select_dependency_sets(project, manager, tools, requirements)
    packages = {tool: tool for tool in tools if tool != "python"} | requirements.packages
    if manager == "pip":
        return _plan_pip_installation(
            project, extras, groups, requirements.files, packages.values()
        )
    if manager == "uv":
        options = "".join(f" --extra {name}" for name in extras)
        options += "".join(f" --group {name}" for name in groups if name != "dev")
        # An exact sync would remove the other packages that a developer has installed.
        install = f"uv sync --frozen --inexact{options}"
        launcher = f"uv run --frozen{'' if project.with_setup else options} "
    else:
        poetry = _read_poetry_settings(project)
        optional = [name for name in groups if get_mapping(poetry, "group", name).get("optional")]
        options = "".join(f" --with {name}" for name in optional)
        install, launcher = f"poetry install --all-extras{options}", "poetry run "
    scripts = [f"(command -v {manager} || python -m pip install {manager}) && {install}"]
    declarations = lock_text or project.read_text("pyproject.toml")
    unlocked = [spec for name, spec in packages.items() if not _is_declared(name, declarations)]
    if unlocked:
        pip = "uv pip" if manager == "uv" else "python -m pip"
        scripts.append(f"{launcher}{pip} install {shlex.join(unlocked)}")
    return Installation(scripts, launcher)


def find_local_venv(project: Project, executable: str) -> str | None:
    """Return the name of the developer's virtual environment, if it has `executable`."""
    if not project.checkout or project.with_setup:
        return None
    directory = project.checkout / project.directory
    return next(
        (n for n in (".venv", "venv") if (directory / n / "bin" / executable).exists()), None
    )


def get_python_command() -> str:
    return "python" if shutil.which("python") else "python3"


def _is_declared(package: str, declarations: str) -> bool:
    name = re.escape(package)
    return bool(re.search(rf"""(?im)["']{name}(?![\w.-])|^(?:[\w.]*\.)?{name} *=""", declarations))


def _plan_pip_installation(
    project: Project,
    extras: Sequence[str],
    groups: Sequence[str],
    job_files: Sequence[str],
    packages: Iterable[str],
) -> Installation:
    arguments = []
    if _is_installable(project):
        arguments += ["-e", f".[{','.join(extras)}]" if extras else "."]
    files = list(filter(project.has_any, REQUIREMENTS_FILES))
    arguments += [argument for name in files for argument in ("-r", name)]
    arguments += [argument for name in groups for argument in ("--group", name)]
    pinned_packages: list[str] = []
    for package in packages:
        (pinned_packages if re.search("[<>=]", package) else arguments).append(package)
    # Versions that separate jobs pin can conflict, so pip must not resolve them together.
    argument_lists = [
        *([["pip>=25.1"]] if groups else []),
        arguments,
        *(["-r", name] for name in dict.fromkeys(job_files) if name not in files),
        pinned_packages,
    ]
    # Portable commands also run on developers' machines, whose Python must not be modified.
    is_portable = project.with_setup and not project.checkout
    venv = ".venv" if is_portable else find_local_venv(project, "python")
    python = posixpath.join(venv, "bin/python") if venv else get_python_command()
    installs = [f"{python} -m pip install {shlex.join(a)}" for a in argument_lists if a]
    if not installs:
        return Installation([])
    scripts = [_CREATE_VENV] if is_portable else []
    return Installation([*scripts, " && ".join(installs)], creates_venv=is_portable)


def _is_installable(project: Project) -> bool:
    """An application often has a `[project]` table, but no package that a backend could build."""
    text = project.read_text("pyproject.toml")
    if not re.search(r"(?m)^\[(?:project|build-system)\]", text):
        return project.has_any("setup.py")
    name = get_mapping(project.read_document("pyproject.toml"), "project").get("name", "")
    module = re.sub(r"[-.]", "_", str(name).lower())
    return (
        not project.has_any("requirements.txt")
        or bool(re.search(_BUILD_SETTINGS, text))
        or project.has_any("setup.py", "setup.cfg", f"{module}/__init__.py", f"{module}.py")
        or project.resolve_path("src") in project.tree.directories
    )


def _read_poetry_settings(project: Project) -> dict[str, Any]:
    return get_mapping(project.read_document("pyproject.toml"), "tool", "poetry")


def _detect_package_manager(project: Project) -> tuple[str, str]:
    """Return the package manager's name, and the text of its lock file."""
    for name in ("uv", "poetry"):
        lock_file = f"{name}.lock"
        if project.has_any(lock_file) and (project.with_setup or shutil.which(name)):
            return name, project.read_text(lock_file)
    if project.with_setup or shutil.which("uv"):
        for workspace in project.list_ancestors()[1:]:
            lock_text = workspace.read_text("uv.lock")
            member_path = posixpath.relpath(project.directory, workspace.directory)
            if re.search(rf'(?:editable|virtual) = "{re.escape(member_path)}"', lock_text):
                return "uv", lock_text
    # pip cannot read Poetry's dependency groups.
    has_groups = {"group", "dev-dependencies"} & {*_read_poetry_settings(project)}
    return "poetry" if project.with_setup and has_groups else "pip", ""


def _select_dependency_sets(
    project: Project, manager: str, tools: Sequence[str], requirements: JobRequirements
) -> tuple[list[str], list[str]]:
    """Return the extras and the groups in `requirements`, and one more for each missing tool.

    An additional set, such as `tests-random`, may install plugins that change the test run.
    """
    pyproject = project.read_document("pyproject.toml")
    extras = get_mapping(pyproject, "project", "optional-dependencies")
    groups = get_mapping(pyproject, "dependency-groups")
    if manager == "poetry":
        groups = groups | get_mapping(pyproject, "tool", "poetry", "group")
    selected_extras = {*extras} if "*" in requirements.extras else set()
    # `setup.py` and `setup.cfg` can also define extras, and pip ignores an unknown one.
    selected_extras |= {name for name in requirements.extras if name in extras or manager == "pip"}
    selected_groups = groups.keys() & requirements.groups

    def find_sets(dependency_sets: dict[str, Any], tool: str) -> list[str]:
        pattern = rf"'{tool}(?![\w-])"
        names = [name for name, items in dependency_sets.items() if re.search(pattern, str(items))]
        return sorted(names, key=lambda name: name not in ("test", "tests", "testing", "dev"))

    for tool in tools:
        tool_groups, tool_extras = find_sets(groups, tool), find_sets(extras, tool)
        if selected_groups.isdisjoint(tool_groups) and selected_extras.isdisjoint(tool_extras):
            selected_groups.update(tool_groups[:1])
            selected_extras.update([] if tool_groups else tool_extras[:1])
    is_valid_name = re.compile(r"[\w.-]+").fullmatch
    return sorted(filter(is_valid_name, selected_extras)), sorted(
        filter(is_valid_name, selected_groups)
    )
