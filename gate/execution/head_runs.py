"""Runs the commands on the head: in the checkout if it matches the snapshot, else in a sandbox."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from gate.execution.checkout_monitor import CheckoutMonitor
from gate.execution.executor import RunExecutor
from gate.execution.rewritten_lines import add_rewritten_lines
from gate.git.repository import Repository
from gate.git.worktree import reset_sandbox
from gate.model.change import Change
from gate.model.policy import Command
from gate.model.runs import (
    LINT_STAGES,
    PREPARATION_STAGES,
    Run,
    RunPurpose,
    RunRequest,
    Selection,
    Workspace,
)
from gate.model.tracing import ProbePlan
from gate.syntax.index import SyntaxIndex


class HeadRunner:
    def __init__(
        self,
        repository: Repository,
        change: Change,
        index: SyntaxIndex,
        executor: RunExecutor,
        probes: ProbePlan,
    ) -> None:
        self._repository = repository
        self._change = change
        self._index = index
        self._stacks = [ecosystem.sandbox for ecosystem in index.registry.ecosystems]
        self._executor = executor
        self._probes = probes if probes.statements else None
        self.priority_runs: dict[Command, Run] = {}

    def loads_other_worktree(self) -> bool:
        root, worktrees = self._repository.root, self._repository.worktrees
        return any(stack.loads_other_worktree(root, worktrees) for stack in self._stacks)

    def run_in_checkout(
        self,
        commands: Sequence[Command],
        priority_tests: Mapping[Command, Selection],
        monitor: CheckoutMonitor,
        after_setup: Callable[[], None],
        before_tests: Callable[[], None],
    ) -> dict[Command, Run] | None:
        """Return None as soon as a file of the snapshot changes, which invalidates the runs.

        If one of a command's `priority_tests` fails, its other tests do not run.
        """
        root, worktrees = self._repository.root, self._repository.worktrees
        variables: dict[str, str] = {}
        # An environment that worktrees share may have an editable install of another worktree.
        if len(worktrees) > 1:
            for stack in self._stacks:
                variables |= stack.redirect_imports(
                    worktrees, root, self._executor.shell.environment
                )
        checkout = Workspace(root, variables, self._change.by_path)
        runs: dict[Command, Run] = {}
        for batch in group_into_batches(commands):
            if any(command.stage == "test" for command in batch):
                before_tests()
            runs |= self._run_concurrently(batch, checkout, priority_tests)
            if batch[0].stage == "setup":
                after_setup()
            if monitor.detect_modifications(after_preparation=batch[0].stage in PREPARATION_STAGES):
                return None
            if _has_failed_preparation(runs):
                break
        return runs

    def run_in_sandbox(self, commands: Sequence[Command], sandbox: Workspace) -> dict[Command, Run]:
        """Undo each command's edits, so that no command runs on files that another one changed."""
        runs: dict[Command, Run] = {}

        def run_and_undo_edits(batch: list[Command]) -> list[str]:
            runs.update(self._run_concurrently(batch, sandbox))
            if [command.stage for command in batch] == ["lint"]:
                run = runs[batch[0]]
                runs[batch[0]] = add_rewritten_lines(run, self._change, self._index, sandbox.root)
            return reset_sandbox(self._repository, self._change.head, sandbox.root)

        for batch in group_into_batches(commands):
            edited_paths = run_and_undo_edits(batch)
            # A concurrent command may have read the edited files, so repeat the batch serially.
            if len(batch) > 1 and not all(map(self._change.roles.is_lock_file, edited_paths)):
                for command in batch:
                    run_and_undo_edits([command])
            if _has_failed_preparation(runs):
                break
        return runs

    def _run_concurrently(
        self,
        commands: Sequence[Command],
        workspace: Workspace,
        priority_tests: Mapping[Command, Selection] = {},
    ) -> dict[Command, Run]:
        def run_serially(group: list[Command]) -> dict[Command, Run]:
            return {c: self._run_command(c, workspace, priority_tests.get(c)) for c in group}

        groups = defaultdict(list)
        for command in commands:
            groups[self._get_concurrency_group(command)].append(command)
        with ThreadPoolExecutor(max(2, os.cpu_count() or 1)) as pool:
            try:
                futures = [pool.submit(run_serially, group) for group in groups.values()]
                if any(command.stage == "test" for command in commands):
                    self._parse_files_until(lambda: all(future.done() for future in futures))
                runs = dict(item for future in futures for item in future.result().items())
            except BaseException:
                self._executor.shell.cancel()
                raise
        return {command: runs[command] for command in commands}

    def _run_command(
        self, command: Command, workspace: Workspace, priority_tests: Selection | None
    ) -> Run:
        tree = self._change.head
        if priority_tests:
            request = RunRequest(command, tree, RunPurpose.PRIORITY_TESTS, priority_tests)
            run = self.priority_runs[command] = self._executor.run(request, workspace)
            if run.failures and not (run.error or run.timed_out):
                return run
        probes = self._probes if command.stage == "test" else None
        request = RunRequest(command, tree, RunPurpose.HEAD, probes=probes)
        return self._executor.run(request, workspace)

    def _get_concurrency_group(self, command: Command) -> object:
        """Commands in one group run serially: they may share ports, databases or build output."""
        tools = (tool for stack in self._stacks for tool in stack.serial_tools)
        uses_serial_tool = any(re.search(rf"\b(?:{tool})\b", command.run or "") for tool in tools)
        return command.cwd if command.stage == "test" or uses_serial_tool else command

    def _parse_files_until(self, is_finished: Callable[[], bool]) -> None:
        """Parse the changed files and the tests, which are needed next, while the commands run."""
        files = (file for file in self._change.files if not self._index.is_generated(file))
        test_paths = filter(self._change.roles.is_test_module, self._change.head.paths)
        for path in chain((file.path for file in files), test_paths):
            if is_finished():
                return
            self._index.get_outline(self._change.head, path)


def group_into_batches(commands: Sequence[Command]) -> Iterator[list[Command]]:
    """Yield the commands in run order. Those in one batch may run concurrently."""
    yield from ([command] for command in commands if command.stage in PREPARATION_STAGES)
    if check_commands := [c for c in commands if c.stage in (*LINT_STAGES, "test")]:
        yield check_commands
    yield from ([command] for command in commands if command.stage == "criterion")


def _has_failed_preparation(runs: dict[Command, Run]) -> bool:
    return any(
        command.stage in PREPARATION_STAGES and not run.succeeded for command, run in runs.items()
    )
