"""Requests the further runs that a command's result on the head requires, and no others."""

from collections.abc import Callable
from copy import replace
from functools import partial

from gate.execution.comparison.proof import run_proof
from gate.execution.comparison.requests import RunRequester
from gate.execution.comparison.test_runs import TestRunPlanner
from gate.execution.infrastructure import detect_infrastructure_failure
from gate.execution.plan import ProofRequirement
from gate.git.repository import Repository
from gate.model.change import Change
from gate.model.policy import Command
from gate.model.runs import CommandComparison, Run, RunRequest
from gate.syntax.index import SyntaxIndex


class ComparisonRunner:
    def __init__(
        self,
        repository: Repository,
        change: Change,
        index: SyntaxIndex,
        proof: ProofRequirement,
        execute: Callable[[RunRequest], Run],
    ) -> None:
        self._change = change
        self._index = index
        self._proof = proof
        self._create_requester = partial(RunRequester, repository, change, index, execute)

    def compare(self, command: Command, head: Run) -> CommandComparison:
        comparison = CommandComparison(command, head)
        if head.timed_out or command.stage == "criterion":
            return comparison
        runs = self._create_requester(command)
        if command.stage == "test" and not head.missing_tool:
            planner = TestRunPlanner(self._change, self._index, runs)
            comparison = planner.compare(comparison)
            return replace(
                comparison,
                reordered_failures=planner.find_reordered_failures(comparison),
                head_tests=run_proof(comparison, self._proof, runs),
            )
        diagnostic_paths = {diagnostic.path for diagnostic in head.diagnostics or ()}
        if head.succeeded and diagnostic_paths.isdisjoint({None, *self._change.by_path}):
            return comparison
        base = runs.run_base()
        breaks_setup = command.stage == "setup" and base.succeeded and not head.succeeded
        tree, roles = self._change.head, self._change.roles
        if breaks_setup and not detect_infrastructure_failure(head, tree, roles):
            comparison = replace(comparison, head_rerun=runs.rerun_head())
        return replace(comparison, base=base)
