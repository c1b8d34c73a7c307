"""The commands that tox runs, from `tox.ini`, `tox.toml` or `pyproject.toml`."""

import re
import shlex
from collections.abc import Iterator, Sequence
from copy import replace
from typing import Any

from gate.analysis.settings.commands import split_recipe
from gate.model.scripts import UNKNOWN_VALUE, Invocation, Script
from gate.plugins.project import Project
from gate.plugins.scripts import ScriptCatalog
from gate.support.config_files import as_list, as_strings, get_table, load_if_valid
from gate.support.patterns import expand_braces

type _Settings = dict[str, list[str]]
"""The lines of each setting of one environment."""

_SPECIAL_ENVIRONMENT = (
    r"(?<![a-z])(?:pypy|oldest|min(?:imum|imal)?(?![a-z])|docs?(?![a-z])|bench|release|publish"
    r"|update|main|master|nightly|stress|parallel)"
)
_MAX_ENVIRONMENTS = 200
_FACTOR_CONDITION = r"([\w{},!.-]+):\s+(.*)"
_SUBSTITUTION = r"(?<!\\)\{([^{}]*)\}"
_CONSTANTS = {
    **dict.fromkeys(("toxinidir", "tox_root"), "."),
    **dict.fromkeys(("envpython", "env_python"), "python"),
    "/": "/",
}
_KEY_ALIASES = {"setenv": "set_env", "changedir": "change_dir", "envlist": "env_list"}


class _IniConfig:
    def __init__(self, path: str, sections: dict[str, Any]) -> None:
        self.path = path
        self._sections = {
            name: {_KEY_ALIASES.get(key, key): value for key, value in settings.items()}
            for name, settings in sections.items()
        }

    def list_environments(self) -> list[str]:
        return _expand_names(self._sections.get("tox", {}).get("env_list", "")) or ["py"]

    def get_settings(self, name: str) -> _Settings:
        settings = dict(self._sections.get("testenv", {}))
        for section, values in self._sections.items():
            if section.startswith("testenv:") and name in _expand_names(section[8:]):
                settings |= values
        return {key: list(self._select_lines(text, name)) for key, text in settings.items()}

    def _select_lines(self, text: str, name: str) -> Iterator[str]:
        """Yield the lines of `text` whose factor condition the environment `name` satisfies."""
        text = re.sub(
            r"\{\[([^]]+)\](\w+)\}", lambda m: self._sections.get(m[1], {}).get(m[2], ""), text
        )
        factors = set(name.split("-"))
        for line in filter(None, text.replace("\\\n", " ").split("\n")):
            if not (match := re.fullmatch(_FACTOR_CONDITION, line)):
                yield line
            elif any(
                all((f.lstrip("!") in factors) != f.startswith("!") for f in condition.split("-"))
                for condition in _expand_names(match[1])
            ):
                yield match[2]


class _TomlConfig:
    def __init__(self, path: str, table: dict[str, Any]) -> None:
        self.path = path
        self._table = table

    def list_environments(self) -> list[str]:
        return as_strings(self._table.get("env_list", self._table.get("envlist"))) or ["py"]

    def get_settings(self, name: str) -> _Settings:
        table = get_table(self._table, "env_run_base") | get_table(self._table, "env", name)
        variables = get_table(table, "set_env").items()
        return {key: as_strings(value) for key, value in table.items()} | {
            "commands": [_join_arguments(words) for words in as_list(table.get("commands"))],
            "set_env": [f"{key}={value}" for key, value in variables if isinstance(value, str)],
            "ignore_outcome": [str(table.get("ignore_outcome"))],
        }


def list_tox_scripts(project: Project, _catalog: ScriptCatalog) -> Iterator[Script]:
    if config := _load_config(project):
        yield Script("tox", config.path, config.path, project.directory)


def resolve_tox_environments(invocation: Invocation, project: Project) -> list[Script] | None:
    if invocation.words[0] != "tox" or not (config := _load_config(project)):
        return None
    option = re.search(r""" -e ?['"]?([\w.,{}-]+)['"]?(?!\S)""", invocation.text)
    names = _expand_names(option[1]) if option else config.list_environments()
    names = [name for name in names if not re.search(_SPECIAL_ENVIRONMENT, name)]
    # The environments of the newest Python have the dependencies that a developer has.
    names.sort(key=_get_python_minor_version, reverse=True)
    return [
        script
        for name in names
        for script in _create_scripts(project, config.path, name, config.get_settings(name))
    ]


def _load_config(project: Project) -> _IniConfig | _TomlConfig | None:
    for name in filter(project.has_any, ("tox.ini", "pyproject.toml", "tox.toml")):
        path = project.resolve_path(name)
        config = project.read_document(name)
        if name == "pyproject.toml":
            config = get_table(config, "tool", "tox")
        if legacy_text := config.get("legacy_tox_ini"):
            return _IniConfig(path, load_if_valid(str(legacy_text).encode(), path, "ini"))
        if name == "tox.ini" and any(section.startswith("testenv") for section in config):
            return _IniConfig(path, config)
        if name != "tox.ini" and config:
            return _TomlConfig(path, config)
    return None


def _create_scripts(project: Project, path: str, name: str, settings: _Settings) -> list[Script]:
    def get_lines(key: str) -> list[str]:
        return [_substitute_values(line) for line in settings.get(key, ())]

    if "true" in map(str.lower, get_lines("ignore_outcome")):
        return []
    assignments = (line.partition("=") for line in get_lines("set_env"))
    variables = {k.strip(): v.strip() for k, _, v in assignments if k.strip().isidentifier()}
    install = _format_install(*map(get_lines, ("deps", "extras", "dependency_groups")))
    script = Script(install, path, f"{path}:{name}", project.directory, variables)
    directory = project.resolve_path(next(iter(get_lines("change_dir")), "."))
    steps = split_recipe("\n".join(get_lines("commands")))
    commands = (step.text for step in steps if not step.bypasses)
    return [script, *(replace(script, text=text, directory=directory) for text in commands)]


def _format_install(
    dependencies: Sequence[str], extras: Sequence[str], groups: Sequence[str]
) -> str:
    arguments = []
    for line in dependencies:
        arguments += line.split() if line.startswith("-") else [line]
    if extra_names := ",".join(extras).replace(" ", ""):
        arguments.append(f".[{extra_names}]")
    arguments += [f"--group={name}" for name in _expand_names("\n".join(groups))]
    return shlex.join(["pip", "install", *arguments])


def _substitute_values(line: str) -> str:
    def get_value(match: re.Match[str]) -> str:
        kind, _, default = match[1].partition(":")
        if kind == "env" and ":" in default:
            return default.partition(":")[2]
        return default if kind == "posargs" else _CONSTANTS.get(kind, UNKNOWN_VALUE)

    while re.search(_SUBSTITUTION, line):
        line = re.sub(_SUBSTITUTION, get_value, line)
    return line


def _join_arguments(arguments: Any) -> str:
    words = []
    for argument in as_list(arguments):
        if isinstance(argument, str):
            words += (
                [argument] if re.fullmatch(r"\{posargs.*\}", argument) else [shlex.quote(argument)]
            )
        elif get_table(argument).get("replace") == "posargs":
            words += map(shlex.quote, as_strings(argument.get("default")))
        else:
            words.append(UNKNOWN_VALUE)
    return " ".join(words)


def _expand_names(text: str) -> list[str]:
    """Expand a list such as `py3{12-14}-{a,b}, lint`."""
    text = re.sub(r"(?<=[{,])(\d+)-(\d+)(?=[,}])", r"{\1..\2}", re.sub(r"[^\S\n]", "", text))
    # Unlike a shell, tox also expands braces that contain no comma.
    text = re.sub(r"\{(\{[^{}]*\}|[\w-]*(?:\.\d+)?)\}", r"\1", text)
    names = []
    for pattern in re.findall(r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|[^,\n{}])+", text):
        if (expansions := expand_braces(pattern, _MAX_ENVIRONMENTS)) is None:
            return []
        names += expansions
    return names


def _get_python_minor_version(environment: str) -> int:
    version = re.search(r"(?:py|^)3\.?(\d{1,2})\b", environment)
    return int(version[1]) if version else 0
