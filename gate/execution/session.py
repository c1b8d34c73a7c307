"""Runs the commands on the head, then makes the further runs that each result requires."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial

from gate.execution.cache_keys import CheckInputs
from gate.execution.checkout_monitor import CheckoutMonitor
from gate.execution.comparison.requests import RunRequester
from gate.execution.comparison.runner import ComparisonRunner
from gate.execution.evidence.runner import EvidenceRunner
from gate.execution.executor import RunExecutor
from gate.execution.head_runs import HeadRunner, group_into_batches
from gate.execution.incremental.history import CommandHistory
from gate.execution.incremental.priority_tests import confirm_failures, select_priority_tests
from gate.execution.incremental.record import CommandRecord
from gate.execution.incremental.statement_keys import StatementKeys
from gate.execution.infrastructure import raise_on_infrastructure_failure
from gate.execution.plan import ExecutionPlan
from gate.execution.run_cache import CacheMissError, RunCache
from gate.execution.runner import CommandRunner
from gate.execution.runtimes import CommandEnvironment
from gate.execution.sandbox.inventory import FileScope, UntrackedFileInventory
from gate.execution.sandbox.manager import SandboxManager
from gate.execution.sandbox.untracked_files import UntrackedFiles
from gate.execution.trusted_cache import TrustedCache
from gate.git.checkout_state import CheckoutState
from gate.git.repository import Repository
from gate.model.change import Change
from gate.model.policy import Command
from gate.model.runs import (
    CommandComparison,
    ExecutionResults,
    Run,
    RunRequest,
    Selection,
    UncheckedReason,
)
from gate.model.tracing import ProbePlan
from gate.support.cache import calculate_digest
from gate.support.process import ShellRunner
from gate.syntax.index import SyntaxIndex


class Session:
    """One attempt to run `plan.commands`.

    `is_at_head` is whether `git status` shows the checkout equal to the head.
    """

    def __init__(
        self,
        repository: Repository,
        change: Change,
        index: SyntaxIndex,
        plan: ExecutionPlan,
        state: CheckoutState,
        probes: ProbePlan,
        environment: CommandEnvironment,
        *,
        is_at_head: bool,
    ) -> None:
        self._repository = repository
        self._change = change
        self._index = index
        self._plan = plan
        self._state = state
        self._probes = probes
        self._runner_advice = environment.runner_advice
        self._is_at_head = is_at_head
        self._commands = [c for batch in group_into_batches(plan.commands) for c in batch]
        self._shell = ShellRunner(environment.variables)
        self._untracked_files = UntrackedFiles(repository, change, index.registry)
        self._inputs = CheckInputs(
            repository,
            change,
            index.registry,
            self._untracked_files,
            self._commands,
            self._shell.environment,
            settings=(is_at_head, state, plan.test_evidence),
            in_workflow=plan.in_workflow,
        )
        self._cache = RunCache(self._inputs, change, self._commands, is_readable=plan.use_cache)
        self._is_local = plan.is_working_tree and not plan.in_workflow
        self._records = TrustedCache(
            "commands",
            CommandRecord,
            self._inputs.have_edits_since,
            is_readable=plan.use_cache and self._is_local,
        )
        self._statement_keys = StatementKeys(change, probes.statements)
        self._histories = {command: self._load_history(command) for command in self._commands}

    def run(self) -> ExecutionResults:
        """Raise `UnconfirmedFailureError` if an attempt without priority tests has to follow."""
        # The setup and the build can be skipped only if no command at all has to run.
        if head_runs := self._cache.head_runs:
            with suppress(CacheMissError):
                replayed = (self._follow_up(*run, self._cache.replay) for run in head_runs.items())
                return ExecutionResults(tuple(replayed))

        with ExitStack() as stack:
            stack.callback(self._cache.discard_untrusted_entries)
            stack.callback(self._records.discard_untrusted_entries)
            stack.callback(self._shell.terminate_daemons)
            runner = CommandRunner(self._shell, self._repository, self._index.registry)
            sandboxes = self._create_sandbox_manager(runner)
            stack.callback(sandboxes.close)
            executor = RunExecutor(self._cache, runner, sandboxes)
            head_runner = HeadRunner(
                self._repository, self._change, self._index, executor, self._probes
            )
            head_runs, notices = self._run_head(head_runner, sandboxes, stack)
            priority_runs = head_runner.priority_runs
            comparisons = []
            for command, head in head_runs.items():
                has_stopped = head is priority_runs.get(command)
                follow_up = self._confirm_failures if has_stopped else self._follow_up
                comparisons.append(follow_up(command, head, executor.run))
                raise_on_infrastructure_failure(
                    comparisons[-1], self._change, runner_advice=self._runner_advice
                )

        is_incomplete = sandboxes.unchecked or any(c.has_only_priority_tests for c in comparisons)
        self._cache.save(() if is_incomplete else comparisons)
        if self._is_local and not sandboxes.unchecked:
            self._save_records(comparisons, priority_runs)
        return ExecutionResults(
            tuple(comparisons), notices=tuple(notices), unchecked=sandboxes.unchecked
        )

    def _create_sandbox_manager(self, runner: CommandRunner) -> SandboxManager:
        # In a workflow, earlier steps also wrote the untracked files that git does not ignore.
        inventory = UntrackedFileInventory(
            self._repository,
            self._change,
            self._untracked_files,
            ignored_only=not self._plan.in_workflow,
        )
        return SandboxManager(
            self._repository,
            self._change,
            self._index.registry,
            runner,
            inventory,
            self._commands,
            is_head_in_checkout=self._is_at_head,
        )

    def _run_head(
        self, runner: HeadRunner, sandboxes: SandboxManager, stack: ExitStack
    ) -> tuple[dict[Command, Run], list[str]]:
        """Also return the notices about the checkout, which are filled in when `stack` exits."""
        state, notices = self._state, []
        if self._is_at_head and state.matches_snapshot and not runner.loads_other_worktree():
            is_tool_output = self._untracked_files.is_tool_output
            monitor = CheckoutMonitor(
                self._repository, self._change, state, self._plan, is_tool_output
            )
            notices = stack.enter_context(monitor.watch_checkout())
            edits_code = any(map(self._change.roles.is_source, self._change.by_path))
            runs = runner.run_in_checkout(
                self._commands,
                self._select_priority_tests(),
                monitor,
                after_setup=sandboxes.inventory.record_setup_end,
                before_tests=sandboxes.prefetch_packages if edits_code else lambda: None,
            )
            if runs is not None:
                return runs, notices
        # The checkout's build output is valid only if its sources equal the head's.
        has_head_builds = self._is_at_head and not (state.hidden_edits or state.modified_submodules)
        scope = FileScope.CURRENT if has_head_builds else FileScope.INPUTS
        runs = runner.run_in_sandbox(self._commands, sandboxes.create_head_sandbox(scope))
        if not all(run.succeeded for run in runs.values()):
            for path in sandboxes.inventory.list_lost_build_output():
                sandboxes.unchecked[path] = UncheckedReason.OVERWRITTEN_BUILD_OUTPUT
        return runs, notices

    def _select_priority_tests(self) -> dict[Command, Selection]:
        if self._cache.head_runs or not self._plan.may_stop_at_failure:
            return {}
        return {
            command: selection
            for command, history in self._histories.items()
            if (selection := select_priority_tests(history.record, self._statement_keys))
        }

    def _follow_up(
        self, command: Command, head: Run, execute: Callable[[RunRequest], Run]
    ) -> CommandComparison:
        execute = partial(self._histories[command].get_or_run, execute, head)
        repository, change, index, plan = self._repository, self._change, self._index, self._plan
        comparison_runner = ComparisonRunner(repository, change, index, plan.proof, execute)
        evidence_runner = EvidenceRunner(repository, change, index, plan, self._probes, execute)
        comparison = comparison_runner.compare(command, head)
        if untraced_head := evidence_runner.rerun_if_probes_interfere(comparison):
            comparison = comparison_runner.compare(command, untraced_head)
        return evidence_runner.add_evidence(comparison)

    def _confirm_failures(
        self, command: Command, head: Run, execute: Callable[[RunRequest], Run]
    ) -> CommandComparison:
        runs = RunRequester(self._repository, self._change, self._index, execute, command)
        return confirm_failures(command, head, self._histories[command].record, runs)

    def _load_history(self, command: Command) -> CommandHistory:
        record = self._records.get(self._get_record_key(command)) or CommandRecord()
        return CommandHistory(record, self._statement_keys, self._inputs.base_key)

    def _save_records(
        self, comparisons: Sequence[CommandComparison], priority_runs: Mapping[Command, Run]
    ) -> None:
        for comparison in comparisons:
            history = self._histories[comparison.command]
            record = history.create_record(comparison, priority_runs.get(comparison.command))
            if self._inputs.were_modified:
                record = record.without_results
            self._records.put(self._get_record_key(comparison.command), record)

    def _get_record_key(self, command: Command) -> str:
        return calculate_digest(self._repository.root, command)
