"""How an ecosystem reads a project's scripts, and recognizes its own tools in them."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import replace
from enum import IntEnum

from msgspec import Struct

from gate.model.policy import Command, Stage
from gate.model.scripts import UNKNOWN_VALUE, DeclaredCommand, Invocation, Script
from gate.plugins.project import Project

type CommandDetector = Callable[[Project], Iterable[Command]]
type TaskResolver = Callable[[Invocation, Project], Sequence[Script] | None]
"""Returns the scripts that a launcher or task runner starts, or None for any other program.

The project's directory is the working directory of the invocation.
"""
type CommandRecognizer = Callable[[Invocation, Project], DeclaredCommand | None]

_NON_CHECK_OPTIONS = r"--(?:version|help|fix|write|watch\w*|exit-zero)(?!=false)"
_UNRESOLVED_OPTION = r""" '?--[\w-]+=(?:"[^"]*[$`][^"]*"|[^\s"]*\$[^\s"]*)"""


class Precedence(IntEnum):
    """If several sources run a tool, the one with the lowest value supplies its command."""

    WORKFLOW = 0
    TASK_FILE = 1
    HOOK = 2
    FALLBACK = 3
    """The source is often outdated, so it only supplies the stages that no other source does."""


class ScriptSource(Struct, frozen=True):
    precedence: Precedence
    list_scripts: Callable[[Project, ScriptCatalog], Iterable[Script]]


class KnownTool(Struct, frozen=True):
    """A test runner, linter, type checker, formatter or code generator. The fields are regexes."""

    stage: Stage
    command: str
    """Matches the first words of a command."""
    check_option: str = ""
    """The option without which a formatter rewrites files. Empty for other tools."""
    excluded_options: str = ""
    """With one of these options, the command is not a check or needs another machine."""
    report_options: str = ""
    """These options only redirect or reformat results. They are removed, with their values."""

    def recognize(self, invocation: Invocation) -> DeclaredCommand | None:
        text = invocation.text
        if not (program := re.match(rf"(?:{self.command})(?!\S)", text)):
            return None
        if _has_option(text, _NON_CHECK_OPTIONS) or _has_option(text, self.excluded_options):
            return None
        if self.check_option and not _has_option(text, self.check_option):
            return None
        if self.report_options:
            text = re.sub(rf" (?:{self.report_options})(?!\S)", "", text)
        text = re.sub(_UNRESOLVED_OPTION, "", text)
        if UNKNOWN_VALUE in text or re.search(r"[$`]", re.sub(r"'[^']*'", "", text)):
            return None
        is_formatter = bool(self.check_option)
        return DeclaredCommand(self.stage, program[0], text, invocation.script, is_formatter)


class Hook(Struct, frozen=True):
    """A pre-commit hook that another repository defines."""

    command: str
    """The command that checks files without modifying them."""
    file_pattern: str
    """A regex for the files that the hook gets by default."""
    install: str = ""
    """A command that installs the tool, with the placeholder `{version}`."""
    default_arguments: tuple[str, ...] = ()
    passes_files: bool = True


class ScriptSupport(Struct, frozen=True, kw_only=True):
    manifests: tuple[str, ...] = ()
    """A command belongs to the project in the nearest directory that has one of these files."""
    tools: tuple[KnownTool, ...] = ()
    recognize_task: CommandRecognizer = lambda _invocation, _project: None
    """Recognizes a task that runs as a whole, instead of through the commands that it starts."""
    sources: tuple[ScriptSource, ...] = ()
    task_resolvers: tuple[TaskResolver, ...] = ()
    hooks: Mapping[str, Hook] = {}
    """Keyed by hook id."""
    actions: Mapping[str, Callable[[Mapping[str, str]], str]] = {}
    """Keyed by the name of a GitHub action. Returns the equivalent script for its inputs."""


class ScriptCatalog:
    """The merged `ScriptSupport` of all ecosystems, since a script can run any of their tools."""

    def __init__(self, ecosystems: Sequence[ScriptSupport]) -> None:
        self.sources = sorted(
            (source for e in ecosystems for source in e.sources), key=lambda s: s.precedence
        )
        self.task_resolvers = [resolve for e in ecosystems for resolve in e.task_resolvers]
        self.hooks = {name: hook for e in ecosystems for name, hook in e.hooks.items()}
        self.actions = {name: action for e in ecosystems for name, action in e.actions.items()}


def recognize_tool(tools: Iterable[KnownTool], invocation: Invocation) -> DeclaredCommand | None:
    return next(filter(None, (tool.recognize(invocation) for tool in tools)), None)


def create_command(project: Project, declared: DeclaredCommand, run: str = "") -> Command:
    """Return the `Command` for `declared`. `run` replaces its text, to add a launcher."""
    script = declared.script
    assignments = [f"{name}={shlex.quote(value)}" for name, value in script.variables.items()]
    return Command(
        declared.stage,
        " ".join([*assignments, run or declared.text]),
        cwd=posixpath.relpath(script.directory, project.directory),
        source=script.source,
    )


def is_stage_declared(project: Project, stage: Stage) -> bool:
    """Return whether the project runs a command for `stage`. A formatter replaces no linter."""
    return any(c.stage == stage and not c.is_formatter for c in project.declared_commands)


def prefer_declared_commands(detect_commands: CommandDetector) -> CommandDetector:
    """Return a detector that uses `detect_commands` only for the stages that are not declared."""

    def detect_declared_commands(project: Project) -> Iterator[Command]:
        yield from (create_command(project, declared) for declared in project.declared_commands)
        yield from (c for c in detect_commands(project) if not is_stage_declared(project, c.stage))

    return detect_declared_commands


def create_launcher_resolver(pattern: str) -> TaskResolver:
    """Return a resolver for launchers. `pattern` matches the text before the launched program."""

    def resolve_launcher(invocation: Invocation, _project: Project) -> list[Script] | None:
        match = re.match(rf"(?:{pattern})(?=[^\s-])", invocation.text)
        return [replace(invocation.script, text=invocation.text[match.end() :])] if match else None

    return resolve_launcher


def _has_option(text: str, pattern: str) -> bool:
    return bool(pattern and re.search(rf" (?:{pattern})(?![\w-])", text))
