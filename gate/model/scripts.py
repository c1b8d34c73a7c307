"""The commands that a project's workflows, task files and hooks run."""

import re
from collections.abc import Iterator, Mapping
from copy import replace
from typing import Any

from msgspec import Struct

from gate.model.policy import Stage

UNKNOWN_VALUE = "$UNKNOWN"
"""Replaces an expression whose value is known only when its script runs."""

_RELEASE_WORD = re.compile(
    r"(?<![a-z])(?:deploy|publish)|(?<![a-z=])(?<!--)release(?![a-z/])|\b(?:upload|push)(?![\w./])"
    r"|\b(?:codecov|coveralls|gh-pages|goreleaser|vercel|wrangler|netlify|kubectl|terraform|scp)\b",
    re.IGNORECASE,
)


class Script(Struct, frozen=True):
    """Shell text, and the context in which the project runs it."""

    text: str
    source: str
    """The path of the file that contains `text`."""
    job: str
    """Identifies the scripts that share installed packages, such as the steps of a CI job."""
    directory: str = "."
    """The working directory, relative to the repository root."""
    variables: Mapping[str, str] = {}
    """The environment variables that the project sets for it."""


class Invocation(Struct, frozen=True):
    """One simple command of a script."""

    words: tuple[str, ...]
    """The program and its arguments, with their quotes."""
    script: Script
    """Its directory and variables are those in effect at this command."""
    children: tuple[Invocation, ...] | None = None
    """What it starts, if it is a launcher or a task runner such as `npx` or `make`."""

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def may_release(self) -> bool:
        """Whether it, or anything that it starts, may deploy, publish or upload."""
        return any(i.words[0] != "echo" and _RELEASE_WORD.search(i.text) for i in self.walk())

    def walk(self) -> Iterator[Invocation]:
        yield self
        for child in self.children or ():
            yield from child.walk()

    def list_leaves(self) -> list[Invocation]:
        return [invocation for invocation in self.walk() if invocation.children is None]

    def create_child_script(self, text: str, **changes: Any) -> Script:
        """Return a script that inherits this command's context, except for `changes`."""
        return replace(self.script, text=text, **changes)


class DeclaredCommand(Struct, frozen=True):
    """A check or build that the project runs, as an ecosystem recognized it."""

    stage: Stage
    tool: str
    """Equal for all invocations of one tool."""
    text: str
    """The command, without the launcher that provides its program."""
    script: Script
    is_formatter: bool = False
    job_invocations: tuple[Invocation, ...] = ()
    """Every command of its job, including those that install its dependencies."""
