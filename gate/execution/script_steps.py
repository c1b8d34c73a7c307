"""Detect whether a failure kept the later steps of a command from running."""

import posixpath
import re
import shlex
from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from gate.model.policy import Command
from gate.model.runs import RunRequest
from gate.model.scripts import Script
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.path_resolver import PathResolver
from gate.plugins.project import Project
from gate.plugins.registry import Registry
from gate.plugins.run_context import RunContext
from gate.plugins.tools import ChildScript, Linter, TestRunner
from gate.policy.invocations import InvocationReader
from gate.support.process import ProcessResult
from gate.support.shell import SCRIPT_INVOCATION, split_commands

_LAST_COMMAND_FILE = "last-command"
_OPERATORS_WITHIN_STEP = ("|", "|&", "||", "&")
_COVERAGE_TOOL = r"(?:^|/|\b(?:run|exec|npx|uvx) | -m )(?:coverage|diff-cover|c8|nyc) "
_TERMINATOR = r"[)}]|fi|done|esac|exit\b.*"


def get_initial_directory(command: Command) -> str:
    """Return the directory in which the tools run: `cd web && npm test` equals `cwd: web`."""
    directory = ""
    for first_command in split_commands(command.run or "")[:1]:
        match = re.fullmatch(r"cd +(\w[\w./-]*)", first_command.text)
        if match and first_command.next_operator in ("&&", ";", "\n"):
            directory = match[1]
    return posixpath.normpath(posixpath.join(command.cwd, directory))


def list_child_scripts(request: RunRequest, registry: Registry) -> list[str]:
    """Return the text of each script that the command may start through a task runner."""
    script = Script(request.command.run or "", "", "", request.command.cwd)
    reader = InvocationReader(registry.scripts, includes_conditional=True)
    invocations = reader.read_script(script, Project(request.tree))
    children = (child for root in invocations for child in root.walk() if child is not root)
    return list(dict.fromkeys(child.script.text for child in children))


def add_exit_trap(context: RunContext) -> str:
    """Return the script, with a trap that records its last command if it has several steps."""
    if len(_split_steps(context.script)) <= 1:
        return context.script
    file = context.scratch_directory / _LAST_COMMAND_FILE
    handler = f'printf %s "$BASH_COMMAND" > {shlex.quote(str(file))}'
    return f"trap {shlex.quote(handler)} EXIT; {context.script}"


class FailedScript(Struct, frozen=True, dict=True):
    """The script of `context`, after its `process` has failed."""

    context: RunContext
    process: ProcessResult
    results: ParsedReport
    registry: Registry

    def has_pending_steps(self) -> bool:
        """Return whether the process may have exited before the last step of its script."""
        steps = _split_steps(self.context.script)
        if len(steps) > 1 and not _has_reached_last_step(self.context, steps):
            return True
        return any(
            child_script.has_pending_tasks
            or _has_unconfirmed_steps(child_script.text, self.results, self.registry)
            for child_script in self._child_scripts
        )

    def ends_with_coverage_check(self) -> bool:
        """Return whether a test runner or a coverage tool is known to give the exit code."""
        scripts = [child.text for child in self._child_scripts] or [self.context.script]
        return all(
            _mentions_tool(step, self.registry.test_runners) or re.search(_COVERAGE_TOOL, step)
            for step in map(_get_last_step, scripts)
        )

    @cached_property
    def _child_scripts(self) -> list[ChildScript]:
        """The scripts that the last step runs."""
        context, process, registry = self.context, self.process, self.registry
        step = _get_last_step(context.script)
        child_scripts = [
            ecosystem.resolve_child_script(step, process, context.paths)
            for ecosystem in registry.ecosystems
        ]
        for tool in registry.workspace_tools:
            child_scripts += tool.resolve_failed_tasks(context, process.output, self.results)
        if not _mentions_tool(step, registry.test_runners):
            child_scripts.append(_resolve_shell_script(step, context.paths))
        return list(filter(None, child_scripts))


def _get_last_step(script: str) -> str:
    return "".join(_split_steps(script)[-1:])


def _split_steps(script: str) -> list[str]:
    """Split `script` at the operators after which a failure ends it."""
    steps: list[list[str]] = []
    for command in split_commands(script):
        if steps and command.previous_operator in _OPERATORS_WITHIN_STEP:
            steps[-1] += [command.previous_operator, command.text]
        else:
            steps.append([command.text])
    return [step for step in map(" ".join, steps) if not re.fullmatch(_TERMINATOR, step)]


def _has_reached_last_step(context: RunContext, steps: list[str]) -> bool:
    file = context.scratch_directory / _LAST_COMMAND_FILE
    last_command = _strip_formatting(file.read_text(errors="replace")) if file.exists() else ""
    if not last_command or last_command in map(_strip_formatting, steps[:-1]):
        return False
    return _strip_formatting(context.script).endswith(last_command)


def _strip_formatting(script: str) -> str:
    """Remove comments, whitespace and separators, which `$BASH_COMMAND` does not preserve."""
    return re.sub(r"(?m)(?:^|\s)#.*|[\s;\\]", "", script)


def _resolve_shell_script(step: str, paths: PathResolver) -> ChildScript | None:
    invocation = re.match(SCRIPT_INVOCATION, step)
    if not invocation:
        return None
    script = paths.read_text(invocation[1])
    names_shell = invocation.start(1) > 0
    return ChildScript(script) if names_shell or re.match(r"#!.*sh\b", script) else None


def _has_unconfirmed_steps(script: str, results: ParsedReport, registry: Registry) -> bool:
    """Return whether `results` do not show that the last step of `script` ran.

    `script` runs in a child shell, which does not have the exit trap.
    """
    steps = _split_steps(script)
    if len(steps) < 2:
        return False
    tools = (
        _list_candidate_linters(steps[-1], results, registry)
        if results.diagnostics
        else registry.test_runners
    )
    invocation_count = 1 if results.diagnostics else results.invocation_count
    tool_steps = [step for step in steps if _mentions_tool(step, tools) and " install " not in step]
    return steps[-1] not in tool_steps or len(tool_steps) > invocation_count


def _list_candidate_linters(
    last_step: str, results: ParsedReport, registry: Registry
) -> list[Linter]:
    """Return the linters that may have ended the script with the diagnostics in `results`."""
    reporters = [linter for linter in registry.linters if results.linter_names & set(linter.names)]
    last_reporters = [linter for linter in reporters if _mentions_tool(last_step, [linter])]
    return last_reporters or [*reporters, *(t for t in registry.linters if not t.parse_output)]


def _mentions_tool(step: str, tools: Iterable[Linter | TestRunner]) -> bool:
    names = (name for tool in tools for name in tool.names)
    return any(re.search(rf"(?<!\w){re.escape(name)}\b", step) for name in names)
