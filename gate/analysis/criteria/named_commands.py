"""Finds the commands that ran a tool or a command line that a criterion names."""

import posixpath
import re
from functools import cached_property

from gate.analysis.context import AnalysisContext
from gate.model.policy import Command
from gate.model.scripts import Invocation, Script
from gate.plugins.project import Project
from gate.policy.invocations import InvocationReader
from gate.support.shell import split_commands, unquote_word

_IGNORED_ARGUMENTS = {"-q", "-v", "--quiet", "--verbose", "."}


class NamedCommands:
    def __init__(self, context: AnalysisContext) -> None:
        self._context = context
        self._reader = InvocationReader(context.registry.scripts)
        self._linter_names = {name for linter in context.registry.linters for name in linter.names}

    def find_commands(self, name: str) -> list[Command]:
        """Return an empty list unless every step of the command line `name` ran."""
        commands = [command for command in self._invocations if command.run == name]
        invocations = self._expand_command(name)
        # The reader omits the steps that it cannot follow, such as those of a subshell.
        steps = [step for step in split_commands(name) if not step.text.startswith("cd ")]
        return commands or (self._match_all(invocations) if len(invocations) >= len(steps) else [])

    def is_tool(self, name: str) -> bool:
        """Return whether `name` starts a known check or one of the project's scripts."""
        tools = [tool for e in self._context.registry.ecosystems for tool in e.scripts.tools]
        return any(
            invocation.children
            or invocation.words[0] in self._linter_names
            or any(re.match(rf"(?:{tool.command})(?!\S)", invocation.text) for tool in tools)
            for invocation in self._expand_command(name)
        )

    def has_single_step(self, command: Command) -> bool:
        """Return whether a failure of the command can come from only one tool."""
        return sum(step.children is None for step in self._invocations[command]) == 1

    def _match_all(self, invocations: list[Invocation]) -> list[Command]:
        matches = [self._match_invocation(i) for i in invocations if i.words[0] != "echo"]
        return [command for match in matches for command in match] if all(matches) else []

    def _match_invocation(self, named: Invocation) -> list[Command]:
        """A script also counts as run if the gate ran its steps separately."""
        return [
            command
            for command, invocations in self._invocations.items()
            if any(self._is_same_check(named, executed) for executed in invocations)
        ] or self._match_all(list(named.children or ()))

    def _is_same_check(self, named: Invocation, executed: Invocation) -> bool:
        named_words, named_options = _split_options(named)
        executed_words, executed_options = _split_options(executed)
        if named_words[0] in self._linter_names and executed_words[1:2] == named_words[:1]:
            executed_words = executed_words[1:]  # `clippy` runs as `cargo clippy`
        is_prefix = executed_words[: len(named_words)] == named_words
        has_same_context = _has_same_context(named.script, executed.script)
        is_narrowed = self._has_lenient_option(executed_words[0], executed_options - named_options)
        has_options = named_options <= executed_options and not is_narrowed
        return is_prefix and has_options and has_same_context

    def _has_lenient_option(self, program: str, options: set[str]) -> bool:
        """Return whether one of `options` makes `program` check less, as a test filter does."""
        tool = self._context.registry.settings.tools.get(program)
        lenient_names = tool.lenient_options.replace("=", "").split() if tool else []
        return any(option.partition("=")[0] in lenient_names for option in options)

    def _expand_command(self, text: str, directory: str = ".") -> list[Invocation]:
        project = Project(self._context.change.head, self._context.roles)
        return self._reader.read_script(Script(text, "", "", directory), project)

    @cached_property
    def _invocations(self) -> dict[Command, list[Invocation]]:
        """The steps of each command that always run, and whose failure counts."""
        return {
            command: [
                step
                for invocation in self._expand_command(command.run or "", command.cwd)
                for step in invocation.walk()
            ]
            for command in (comparison.command for comparison in self._context.runs.comparisons)
        }


def _has_same_context(named: Script, executed: Script) -> bool:
    """Return whether `executed` has the directory and the variables that `named` sets, if any."""
    has_directory = named.directory in (".", executed.directory)
    return has_directory and named.variables.items() <= executed.variables.items()


def _split_options(invocation: Invocation) -> tuple[list[str], set[str]]:
    """Return the program with its positional arguments, and the options."""
    program, *arguments = map(unquote_word, invocation.words)
    arguments = [word.rstrip("/") for word in arguments if word not in _IGNORED_ARGUMENTS]
    positional = [word for word in arguments if not word.startswith("-")]
    return [posixpath.basename(program).lower(), *positional], set(arguments) - set(positional)
