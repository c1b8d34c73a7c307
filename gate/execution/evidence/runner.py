"""Requests the runs that turn a traced test run into evidence about the change."""

from collections.abc import Callable
from copy import replace
from functools import partial

from gate.execution.comparison.failures import classify_failures
from gate.execution.comparison.requests import RunRequester
from gate.execution.evidence.changed_tests import find_changed_tests
from gate.execution.evidence.mutation_plan import plan_mutation
from gate.execution.evidence.regression_tests import find_regression_tests
from gate.execution.plan import ExecutionPlan
from gate.git.repository import Repository
from gate.model.change import Change
from gate.model.mutation import MutationResults
from gate.model.runs import (
    CommandComparison,
    CommandEvidence,
    Run,
    RunPurpose,
    RunRequest,
    Selection,
)
from gate.model.test_id import TestId
from gate.model.tracing import ProbePlan
from gate.syntax.index import SyntaxIndex


class EvidenceRunner:
    def __init__(
        self,
        repository: Repository,
        change: Change,
        index: SyntaxIndex,
        plan: ExecutionPlan,
        probes: ProbePlan,
        execute: Callable[[RunRequest], Run],
    ) -> None:
        self._change = change
        self._index = index
        self._plan = plan
        self._probes = probes
        self._execute = execute
        self._create_requester = partial(RunRequester, repository, change, index, execute)

    def rerun_if_probes_interfere(self, comparison: CommandComparison) -> Run | None:
        """Return a run of the head without probes, if they are what made it fail.

        Only a head run has probes, so such a failure would otherwise look like a flaky test.
        """
        head, rerun = comparison.head, comparison.head_rerun
        if not (head.trace and rerun) or head.succeeded:
            return None
        failures = classify_failures(comparison)
        flaky_ids = {f.test.id: f.test.suite for f in failures if f.kind == "flaky"}
        if not (flaky_ids or (rerun.succeeded and not failures)):
            return None
        request = RunRequest(comparison.command, self._change.head, RunPurpose.HEAD_RERUN)
        selection = Selection(frozenset(flaky_ids.values())) if flaky_ids else None
        traced = self._execute(request._replace(selection=selection, probes=self._probes))
        if flaky_ids:
            fails_again = any(test.id in flaky_ids for test in traced.failures)
        else:
            fails_again = not traced.succeeded
        return self._execute(request) if fails_again else None

    def add_evidence(self, comparison: CommandComparison) -> CommandComparison:
        command, head = comparison.command, comparison.head
        if command.stage != "test" or not self._probes.statements:
            return comparison
        if error := self._explain_incomplete_trace(comparison):
            return replace(comparison, evidence=CommandEvidence(error=error))
        changed_tests = find_changed_tests(head, self._change, self._index)
        if not self._plan.test_evidence.mutation:
            return replace(comparison, evidence=CommandEvidence(changed_tests))
        statements, mutant_run = self._probes.statements, None
        if mutants := plan_mutation(
            head, statements, changed_tests, self._change, self._index, self._plan
        ):
            request = RunRequest(command, self._change.head, RunPurpose.MUTANT, mutation=mutants)
            mutant_run = self._execute(request)
        regression_tests: frozenset[TestId] = frozenset()
        if any(statement.is_logic for statement in statements):
            mutation = (mutant_run and mutant_run.mutation) or MutationResults()
            regression_tests = find_regression_tests(
                comparison, changed_tests, mutation, self._create_requester, self._index.registry
            )
        evidence = CommandEvidence(changed_tests, mutant_run, regression_tests)
        return replace(comparison, evidence=evidence)

    def _explain_incomplete_trace(self, comparison: CommandComparison) -> str | None:
        head = comparison.head
        failures = classify_failures(comparison)
        if any(failure.kind != "old" for failure in failures):
            return "tests fail"
        if comparison.has_no_tests:
            return None
        is_unexplained = not head.succeeded and not failures
        if head.is_partial or head.error or is_unexplained:
            return "the test command did not finish"
        return None if head.trace else "the test command does not work with tracing"
