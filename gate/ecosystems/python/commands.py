"""Detects the commands of a Python project that uses pip, uv or Poetry."""

import posixpath
import re
import shlex
from collections.abc import Iterator

from gate.ecosystems.python.installation import (
    REQUIREMENTS_FILES,
    Installation,
    find_local_venv,
    get_python_command,
    plan_installation,
)
from gate.ecosystems.python.scripts import MANIFESTS
from gate.model.policy import Command, Stage
from gate.plugins.project import Project
from gate.plugins.scripts import create_command, is_stage_declared

_OTHER_MANIFESTS = (
    "package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts",
)  # fmt: skip
_SETTINGS_FILES = ("pyproject.toml", "setup.cfg", "tox.ini")
_MAX_SAMPLED_TESTS = 20


def detect_commands(project: Project) -> Iterator[Command]:
    declared = [(c, _normalize_command(project, c.text)) for c in project.declared_commands]
    if not (declared or project.has_any(*MANIFESTS) or _has_tests_without_manifest(project)):
        return
    defaults = [
        (stage, text)
        for stage, text in _detect_tool_commands(project)
        if not is_stage_declared(project, stage)
    ]
    tools = list(dict.fromkeys(text.split()[0] for _, text in (*declared, *defaults)))
    if not tools:
        return
    installation = plan_installation(project, tools)
    yield from (Command("setup", script) for script in installation.setup_scripts)
    for command, text in declared:
        run = _add_launcher(project, text, installation, command.script.directory)
        yield create_command(project, command, run)
    for stage, text in defaults:
        yield Command(stage, _add_launcher(project, text, installation, project.directory))


def _normalize_command(project: Project, text: str) -> str:
    """Make a declared command start with its program, as the default commands do."""
    if re.match(r"flake8(?!\S)", text):
        return text if "extend-exclude" in text else text + _format_flake8_excludes(project)
    text = re.sub(r"^py\.test", "pytest", text)
    text = re.sub(r"^unittest", "python -m unittest", text)
    return re.sub(r"^(?:\./)?manage\.py", "python manage.py", text)


def _format_flake8_excludes(project: Project) -> str:
    """Exclude virtual environments, unless that would override the project's `extend-exclude`."""
    has_excludes = re.search("extend[-_]exclude", project.read_text(".flake8", *_SETTINGS_FILES))
    return "" if has_excludes else " --extend-exclude=.venv,venv"


def _has_tests_without_manifest(project: Project) -> bool:
    """Return whether the root has Python tests and no manifest of another ecosystem."""
    if project.directory != "." or project.has_any(*_OTHER_MANIFESTS):
        return False
    names = project.tree.root_names
    return any(re.fullmatch(r"tests?|test_.*\.py|pytest\.ini", name) for name in names)


def _detect_tool_commands(project: Project) -> Iterator[tuple[Stage, str]]:
    settings = project.read_text(*_SETTINGS_FILES)

    def is_configured(tool: str, *files: str) -> bool:
        section = re.search(rf"(?m)^\[(?:tool\.)?{tool}[].]", settings)
        return bool(section) or project.has_any(*files)

    if is_configured("mypy", "mypy.ini", ".mypy.ini"):
        has_targets = re.search(
            r"(?m)^\[(?:tool\.)?mypy\].*\n(?:(?!\[).*\n)*?(?:files|packages|modules) *=",
            project.read_text("mypy.ini", ".mypy.ini", *_SETTINGS_FILES),
        )
        has_src = project.directory == "." and project.has_any("src")
        yield "typecheck", "mypy" if has_targets else "mypy src" if has_src else "mypy ."
    elif is_configured("pyright", "pyrightconfig.json"):
        yield "typecheck", "pyright"
    if is_configured("ruff", "ruff.toml", ".ruff.toml"):
        yield "lint", "ruff check ."
    elif is_configured("flake8", ".flake8"):
        yield "lint", f"flake8{_format_flake8_excludes(project)}"
    if command := _detect_test_command(project):
        yield "test", command


def _detect_test_command(project: Project) -> str | None:
    declarations = project.read_text(*_SETTINGS_FILES, "setup.py", *REQUIREMENTS_FILES)
    if "pytest" in declarations or project.has_any("pytest.ini", "pytest.toml", "conftest.py"):
        return "pytest"
    modules = (path for path in project.list_files() if path.endswith(".py"))
    tests = list(filter(project.roles.is_test_module, modules))
    if not tests:
        return None
    if project.has_any("manage.py"):
        return "python manage.py test"
    sources = map(project.read_text, tests[:_MAX_SAMPLED_TESTS])
    if any(re.search(r"(?m)pytest|^(?:async )?def test", source) for source in sources):
        return "pytest"
    directory = posixpath.commonpath([posixpath.dirname(path) for path in tests])
    # From the root, discovery only enters packages.
    parts = directory.split("/")
    packages = ("/".join(parts[: end + 1]) + "/__init__.py" for end in range(len(parts)))
    if not directory or all(map(project.has_any, packages)):
        return "python -m unittest"
    return f"python -m unittest discover -s {shlex.quote(directory)}"


def _add_launcher(
    project: Project, command: str, installation: Installation, directory: str
) -> str:
    """Return `command` as it runs in `directory`, with the project's packages."""
    tool = command.split()[0]
    if tool == "pytest":  # `-m` puts the project directory on `sys.path`
        command = f"python -m {command}"
    project_path = posixpath.relpath(project.directory, directory)
    # Without a launcher, tests run in the project's environment even if it lacks pytest.
    executable = "python" if tool == "pytest" and not installation.launcher else tool
    if venv := find_local_venv(project, executable):
        return f"{posixpath.normpath(f'{project_path}/{venv}/bin')}/{command}"
    if installation.creates_venv:  # tests may run the project's console scripts
        return f'PATH="$PWD/{posixpath.normpath(f"{project_path}/.venv/bin")}:$PATH" {command}'
    if not installation.launcher and command.startswith("python "):
        return command.replace("python", get_python_command(), 1)
    return installation.launcher + command
