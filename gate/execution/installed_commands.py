"""Provides the commands' runtimes, and runs each command whose tool is installed."""

import os
import shlex
from collections.abc import Sequence
from functools import cache, partial

from gate.execution.incremental.priority_tests import UnconfirmedFailureError
from gate.execution.plan import ExecutionPlan
from gate.execution.runtimes import CommandEnvironment, changes_runtimes, provision_runtimes
from gate.execution.session import Session
from gate.git.checkout_state import CheckoutState
from gate.git.repository import Repository
from gate.model.change import Change
from gate.model.policy import Command
from gate.model.runs import ExecutionResults, MissingTool
from gate.model.tracing import ProbePlan
from gate.model.tree import FileTree
from gate.plugins.project import Project
from gate.plugins.registry import Registry
from gate.plugins.run_context import TEST_VARIABLE
from gate.syntax.index import SyntaxIndex


def run_installed_commands(
    repository: Repository,
    change: Change,
    index: SyntaxIndex,
    plan: ExecutionPlan,
    commands: Sequence[Command],
    state: CheckoutState,
    probes: ProbePlan,
    *,
    is_at_head: bool,
) -> ExecutionResults:
    """Run `commands`. A detected one whose tool is missing is listed in `missing_tools`."""
    tree, registry = change.base_tip, index.registry
    # If a traced test runs the gate, the runners of this check are no part of that test.
    environment = CommandEnvironment({k: v for k, v in os.environ.items() if k != TEST_VARIABLE})
    has_new_runtimes = cache(partial(changes_runtimes, commands, change, registry))
    if plan.in_container:
        # An unchanged version may be older on the head than at the tip of the base branch.
        version_source = change.head if has_new_runtimes() else tree
        environment = provision_runtimes(commands, version_source, registry)
    results, missing_tools = ExecutionResults(), []
    while commands:
        plan = plan._replace(commands=commands)
        session = Session(
            repository, change, index, plan, state, probes, environment, is_at_head=is_at_head
        )
        try:
            results = session.run()
        except UnconfirmedFailureError:
            plan = plan._replace(may_stop_at_failure=False)
            continue
        missing_tools += [
            MissingTool(c.command, tool, _format_install_command(c.command, tool, tree, registry))
            for c in results.comparisons
            if (tool := c.missing_tool) and c.command.is_optional
        ]
        last_command = results.comparisons[-1].command
        if last_command.stage != "build" or not results.comparisons[-1].missing_tool:
            break
        # The build stopped all later commands, but only those of its own project depend on it.
        commands = [c for c in commands if c.install_command != last_command.install_command]
    skipped_commands = {tool.command for tool in missing_tools}
    has_base_failures = any(c.base and c.base.failures for c in results.comparisons)
    return results._replace(
        comparisons=tuple(c for c in results.comparisons if c.command not in skipped_commands),
        notices=(*environment.notices, *results.notices),
        missing_tools=tuple(missing_tools),
        base_fails_on_head_runtime=has_base_failures and has_new_runtimes(),
    )


def _format_install_command(command: Command, tool: str, tree: FileTree, registry: Registry) -> str:
    """Return the command that installs a runtime or a global tool, else the project's packages."""
    if not (setup := registry.find_provider(tool)):
        return command.install_command
    project = Project(tree).enter_directory(command.cwd)
    packages = setup.list_packages(project)
    conda_install = shlex.join(["conda", "install", "--channel", "conda-forge", *packages])
    return setup.format_install(project) or (conda_install if packages else "")
