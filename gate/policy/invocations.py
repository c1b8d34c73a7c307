"""Splits a project's scripts into commands, and expands the tasks that they start."""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import replace
from itertools import zip_longest

from gate.model.scripts import Invocation, Script
from gate.plugins.project import Project
from gate.plugins.scripts import Precedence, ScriptCatalog
from gate.support.shell import ShellCommand, split_commands, split_words, unquote_word

_MAX_DEPTH = 12
_MAX_INVOCATIONS = 5000
_ASSIGNMENT = r"(?s)([A-Za-z_]\w*)=(.*)"
_VARIABLE_REFERENCE = r"\$(?:\{(\w+)\}|(\w+))"
_SCRIPT_ARGUMENTS = r'"?\$(?:[@*]|\{[@*]\})"?'
_BLOCK_START = (
    r"(?:(?:then|do|else)\s+)?(?:if|for|while|until|case)\s"
    r"|(?:[\w -]++(?:\(\))?\s*)?\{(?!\S)|\("
)
_LEADING_KEYWORDS = r"^(?:(?:if|then|elif|else|while|until|do|[{!])\s+)+"
_BLOCK_END = r"(?:fi|done|esac|\})(?![\w=-])"
# These configure the CI service, a package manager or the terminal, and not the check.
_IRRELEVANT_VARIABLE = (
    r"(?i)CI|PATH|HOME|TERM|PYTHONUNBUFFERED|RUST(?:DOC)?FLAGS|.*(?:COLORS?|VERSION|TOKEN|CACHE).*"
    r"|(?:PIP|UV|NPM|YARN|POETRY|TOX|NOX|CARGO|RUSTUP|RUST|GITHUB|COVERAGE|SETUPTOOLS)_.*|TOXENV"
)


class InvocationReader:
    def __init__(self, catalog: ScriptCatalog, *, includes_conditional: bool = False) -> None:
        """By default, only the commands that always run, and whose failure counts, are read."""
        self._catalog = catalog
        self._list_commands = (
            _list_all_commands if includes_conditional else _list_unconditional_commands
        )
        self._invocation_count = 0

    def read_sources(self, project: Project) -> list[tuple[Precedence, Invocation]]:
        """Return the commands of every script source in the directory of `project`."""
        self._invocation_count = 0
        return [
            (source.precedence, invocation)
            for source in self._catalog.sources
            for script in source.list_scripts(project, self._catalog)
            for invocation in self._expand_script(script, project, ())
        ]

    def read_script(self, script: Script, project: Project) -> list[Invocation]:
        self._invocation_count = 0
        return list(self._expand_script(script, project, ()))

    def _expand_script(
        self, script: Script, project: Project, callers: tuple[Script, ...]
    ) -> Iterator[Invocation]:
        if script in callers or len(callers) > _MAX_DEPTH:
            return
        for invocation in _split_script(script, self._list_commands(script.text), project):
            self._invocation_count += 1
            if self._invocation_count > _MAX_INVOCATIONS:
                return
            working_directory = replace(project, directory=invocation.script.directory)
            for resolve_task in self._catalog.task_resolvers:
                if (scripts := resolve_task(invocation, working_directory)) is not None:
                    stack = (*callers, script)
                    children = (i for s in scripts for i in self._expand_script(s, project, stack))
                    yield replace(invocation, children=tuple(children))
                    break
            else:
                yield invocation


def _split_script(
    script: Script, commands: Iterable[str], project: Project
) -> Iterator[Invocation]:
    """Yield the `commands` of `script`, each with the directory and variables then in effect."""
    directory, variables = script.directory, dict(script.variables)
    if directory != "." and directory not in project.tree.directories:
        return  # an earlier step creates it
    exported_names = set(variables)
    substituted_names = {"".join(names) for names in re.findall(_VARIABLE_REFERENCE, script.text)}
    for text in commands:
        words = split_words(_substitute_variables(text, variables))
        is_export = words[:1] == ["export"]
        assignments, words = _split_assignments(words[is_export:])
        if is_export or not words:
            variables |= assignments
            exported_names |= assignments.keys() if is_export else set()
        elif words[0] in ("cd", "pushd", "popd"):
            target = unquote_word(words[-1])
            directory = replace(project, directory=directory).resolve_path(target)
            if directory != "." and directory not in project.tree.directories:
                return
        else:
            inherited = {
                n: variables[n] for n in variables if n in exported_names - substituted_names
            }
            environment = {
                name: value
                for name, value in (inherited | assignments).items()
                if not (re.fullmatch(_IRRELEVANT_VARIABLE, name) or re.search("[$`]", value))
            }
            yield Invocation(
                tuple(words), replace(script, directory=directory, variables=environment)
            )


def _list_all_commands(script: str) -> Iterator[str]:
    return (re.sub(_LEADING_KEYWORDS, "", command.text) for command in split_commands(script))


def _list_unconditional_commands(script: str) -> Iterator[str]:
    """Yield the commands outside blocks and subshells, except those with an ignored exit code."""
    commands = split_commands(script)
    depth = 0
    for index, (text, previous_operator, _) in enumerate(commands):
        depth += bool(re.match(_BLOCK_START, text))
        is_continuation = previous_operator in ("|", "|&", "||")
        if not (depth or is_continuation or _is_failure_ignored(commands[index:])):
            yield text
        closes_subshell = text.endswith(")") and text.count(")") > text[1:].count("(")
        is_case_pattern = previous_operator == ";;" or text.startswith("case ")
        if re.match(_BLOCK_END, text) or (closes_subshell and not is_case_pattern):
            depth = max(0, depth - 1)


def _is_failure_ignored(commands: Sequence[ShellCommand]) -> bool:
    """Return whether the list that starts with `commands[0]` has a fallback or is backgrounded."""
    for command, following in zip_longest(commands, commands[1:]):
        if command.next_operator not in ("&&", "|", "|&"):
            exits = following and re.match(r"exit(?! 0)", following.text)
            return command.next_operator in ("||", "&") and not exits
    return False


def _substitute_variables(text: str, variables: dict[str, str]) -> str:
    text = re.sub(_SCRIPT_ARGUMENTS, "", text)
    return re.sub(_VARIABLE_REFERENCE, lambda m: variables.get(m[1] or m[2], m[0]), text)


def _split_assignments(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """Return the leading `NAME=value` words as a mapping, and the remaining words."""
    assignments = {}
    while words and (match := re.fullmatch(_ASSIGNMENT, words[0])):
        assignments[match[1]], words = unquote_word(match[2]), words[1:]
    return assignments, words
