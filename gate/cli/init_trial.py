"""The trial run of `gate init`: runs each command, and says whether it can gate a change."""

import os
from collections.abc import Sequence
from enum import Enum, auto
from textwrap import indent

from gate.cli import write_stdout
from gate.execution.command import execute_command
from gate.execution.runtimes import RuntimeRequest, find_runtime_requests
from gate.git.repository import Repository
from gate.git.tree import GitTree
from gate.git.worktree import check_out
from gate.model.policy import CONVENTION_SOURCE, Command
from gate.model.runs import NO_TEST_RAN, PREPARATION_STAGES, Run, RunPurpose, RunRequest, Workspace
from gate.pipeline import REGISTRY
from gate.plugins.ci_setup import Environment
from gate.support.formatting import format_count
from gate.support.process import ShellRunner
from gate.support.terminal import escape_control_characters, sanitize_text

_MAX_EXCERPT_LINES = 12
_INDENT = " " * 12


class TrialStatus(Enum):
    USABLE = auto()
    NOT_TRIED = auto()
    """This machine lacks a runtime that the workflow installs, or an earlier step failed."""
    UNUSABLE = auto()
    """Every check that runs the command would fail."""


def run_trial(
    repository: Repository, tree: GitTree, commit: str, commands: Sequence[Command]
) -> dict[Command, TrialStatus]:
    """Run `commands` in a clean copy of `tree`, as in CI, and print each result.

    Installs are isolated, so that `setup` does not modify the user's environment.
    """
    write_stdout("Running each command in a clean copy of the repository.\n")
    temp_directory = repository.temp_directory
    workspace = Workspace(temp_directory / "copy")
    check_out(repository, tree, commit, workspace.root)
    requests = list(find_runtime_requests(commands, tree, REGISTRY))
    _print_runtimes(requests, tree)
    environment: Environment = os.environ
    for setup, project in requests:
        version_source = None if setup.is_in_container_image(tree) else project
        environment = setup.isolate_installs(environment, temp_directory, version_source)
    shell = ShellRunner(environment)
    statuses: dict[Command, TrialStatus] = {}
    try:
        _install_package_managers(requests, shell, workspace)
        for command in (command for command in commands if command.run):
            print_command(command)
            if _depends_on_failed_step(command, statuses):
                status = TrialStatus.NOT_TRIED
                description = "not tried: it needs an earlier command"
            else:
                request = RunRequest(command, tree, RunPurpose.HEAD)
                result = execute_command(request, REGISTRY, workspace, shell, temp_directory)
                status, description = _assess_run(command, result)
            statuses[command] = status
            write_stdout(indent(sanitize_text(description, os.environ), _INDENT) + "\n")
    finally:
        shell.terminate_daemons()
    write_stdout("\n")
    return statuses


def print_command(command: Command) -> None:
    text = f"  {command.stage:<9} {command.label}\n"
    if command.source and command.stage != "setup":
        is_default = command.source == CONVENTION_SOURCE
        origin = "a default: no script runs one" if is_default else f"from {command.source}"
        text += f"{_INDENT}{origin}\n"
    write_stdout(escape_control_characters(text))


def _print_runtimes(requests: Sequence[RuntimeRequest], tree: GitTree) -> None:
    """A failure of the trial may come from a version that differs from the workflow's."""
    packages = (
        package
        for setup, project in requests
        if not setup.is_in_container_image(tree)
        for package in setup.list_packages(project)
    )
    if versions := ", ".join(dict.fromkeys(p for p in packages if "=" in p)):
        write_stdout(f"The project asks for {versions}. This run uses what is on PATH.\n")


def _install_package_managers(
    requests: Sequence[RuntimeRequest], shell: ShellRunner, workspace: Workspace
) -> None:
    """Install them as the workflow does. If that fails, the command that needs one reports it."""
    for setup, project in requests:
        if (script := setup.format_install(project)) and not setup.list_packages(project):
            shell.run(script, workspace.root.parent, timeout=300)


def _depends_on_failed_step(command: Command, statuses: dict[Command, TrialStatus]) -> bool:
    return any(
        earlier.stage in PREPARATION_STAGES
        and status is not TrialStatus.USABLE
        and (earlier.paths == command.paths or not earlier.paths)
        for earlier, status in statuses.items()
    )


def _assess_run(command: Command, result: Run) -> tuple[TrialStatus, str]:
    """Return how a check would judge `result` if the base and the head both gave it."""
    tool = result.missing_tool
    if tool and REGISTRY.find_provider(tool):
        return TrialStatus.NOT_TRIED, f"not tried: `{tool}` is not installed on this machine"
    if result.succeeded and not result.error:
        count = f" ({format_count(len(result.tests), 'test')})" if result.tests else ""
        return TrialStatus.USABLE, f"ok{count}"
    if result.error == NO_TEST_RAN and not command.report:
        return TrialStatus.USABLE, "no test was found, so every change to code needs a review"
    if reason := _explain_unusable_run(result):
        return TrialStatus.UNUSABLE, f"FAILED: {reason}\n{_format_error(result)}"
    noun = "existing failure" if result.failures else "existing finding"
    count = format_count(len(result.failures or result.diagnostics or ()), noun)
    return TrialStatus.USABLE, f"{count}; only new ones will count\n{_format_error(result, 2)}"


def _explain_unusable_run(result: Run) -> str | None:
    if result.missing_tool:
        return f"`{result.missing_tool}` is not installed. Install it in `setup`"
    if result.timed_out:
        return "timed out"
    if result.error or not (result.failures or result.diagnostics):
        return result.error or f"exit code {result.exit_code}"
    if result.failures and not any(test.outcome == "passed" for test in result.tests or ()):
        return "no test passes"
    if result.is_partial:
        return "it stops at an existing failure, so the rest is never checked"
    return None


def _format_error(result: Run, max_lines: int = _MAX_EXCERPT_LINES) -> str:
    """Quote the first failure or the diagnostics: the end of the output is often a summary."""
    if result.failures:
        failure = result.failures[0]
        lines = [failure.id, *failure.message.split("\n")][:max_lines]
    elif result.diagnostics:
        lines = [f"{d.path}:{d.line or 1}: {d.message}" for d in result.diagnostics[:max_lines]]
    else:
        lines = result.output.split("\n")[-max_lines:]
    return indent("\n".join(lines), "| ", lambda _line: True)
