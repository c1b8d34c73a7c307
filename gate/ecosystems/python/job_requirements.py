"""Reads what a CI job, a tox environment or a hook installs before it runs a check."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from gate.model.scripts import Invocation
from gate.plugins.project import Project
from gate.support.shell import unquote_word

_INSTALL_COMMAND = r"(?:uv )?pip3? install|uv sync|poetry install"
_REQUIREMENT = r"([A-Za-z][\w.-]*)(?:\[[\w, -]+\])?(?:\s*[<>=!~;][^/$]*)?"
_LOCAL_PROJECT = r"\./?\[([\w, -]+)\]"
_OPTION_ALIASES = {"-r": "--requirement", "-c": "--constraint", "-E": "--extra", "-w": "--with"}
_VALUE_OPTIONS = (
    r"-[rcEwpift]|--(?:requirement|constraint|extras?|(?:only-|no-)?group|with|without|only|from"
    r"|python|package|resolution|target|directory|project|find-links|(?:extra-)?index-url"
    r"|(?:only|no)-binary|upgrade-strategy|env-file|with-\w+)"
)
# These drive or report a CI run, and no check imports them.
_CI_PACKAGES = (
    r"pip|wheel|build|twine|uv|poetry|pipenv|hatch|pdm|virtualenv|pre-commit|codecov|coveralls"
    r"|[nt]ox(?:-.*)?|pytest-github-actions-annotate-failures"
)


class JobRequirements(Struct):
    extras: list[str] = []
    groups: list[str] = []
    files: list[str] = []
    """Requirements files, relative to the project."""
    packages: dict[str, str] = {}
    """Requirement specifiers by lowercase package name."""


def read_job_requirements(project: Project, invocations: Iterable[Invocation]) -> JobRequirements:
    """Return what `invocations` install. For a package that several name, the first one counts."""
    requirements = JobRequirements()
    for invocation in invocations:
        if command := re.match(_INSTALL_COMMAND, invocation.text):
            arguments = map(unquote_word, invocation.words[len(command[0].split()) :])
            for option, value in _pair_options(arguments):
                if option == "--with" and command[0] == "poetry install":
                    requirements.groups += value.split(",")
                elif option == "--requirement":
                    path = posixpath.normpath(posixpath.join(invocation.script.directory, value))
                    if path in project.tree.paths:
                        requirements.files.append(posixpath.relpath(path, project.directory))
                else:
                    _add_requirement(requirements, option, value)
    return requirements


def _add_requirement(requirements: JobRequirements, option: str, value: str) -> None:
    if option in ("--extra", "--extras"):
        requirements.extras += value.split()
    elif option in ("--group", "--only-group"):
        requirements.groups.append(value)
    elif option == "--all-extras":
        requirements.extras.append("*")
    elif option in ("", "--with", "--from"):
        if local_project := re.fullmatch(_LOCAL_PROJECT, value):
            requirements.extras += local_project[1].replace(",", " ").split()
        elif (package := re.fullmatch(_REQUIREMENT, value)) and not value.endswith((".whl", ".gz")):
            name = package[1].lower().replace("_", "-")
            if not re.fullmatch(_CI_PACKAGES, name):
                requirements.packages.setdefault(name, value)


def _pair_options(arguments: Iterator[str]) -> Iterator[tuple[str, str]]:
    """Yield (option, value). The option is empty for a positional argument."""
    for argument in arguments:
        option, value = "", argument
        if re.fullmatch(_VALUE_OPTIONS, argument):
            option, value = argument, next(arguments, "")
        elif argument.startswith("--"):
            option, _, value = argument.partition("=")
        elif argument.startswith("-"):
            option, value = argument[:2], argument[2:]
        yield _OPTION_ALIASES.get(option, option), value
