"""Reuses the results of one command's previous check, and records those of this check."""

from collections.abc import Callable, Iterator, Set
from copy import replace

from gate.execution.cache_keys import identify_request
from gate.execution.comparison.failures import classify_failures
from gate.execution.evidence.mutation_plan import sample_evenly
from gate.execution.incremental.priority_tests import MAX_TESTS, identify_failure
from gate.execution.incremental.record import CommandRecord, DetectedMutant, TracedStatement
from gate.execution.incremental.statement_keys import StatementKeys
from gate.model.mutation import MutantOutcome, MutantResult, MutationResults
from gate.model.runs import LINT_STAGES, CommandComparison, Run, RunPurpose, RunRequest
from gate.model.test_id import TestId
from gate.model.tracing import Trace


class CommandHistory:
    def __init__(self, record: CommandRecord, keys: StatementKeys, inputs_key: str | None) -> None:
        if not inputs_key or record.inputs_key != inputs_key:
            record = replace(record.without_results, inputs_key=inputs_key)
        self.record = record
        self._keys = keys
        self._base_runs: dict[str, Run] = {}
        self._has_test_failure = False

    def get_or_run(
        self, execute: Callable[[RunRequest], Run], head: Run, request: RunRequest
    ) -> Run:
        """Return the previous check's result for `request` if it still holds, or call `execute`."""
        if request.mutation and head.trace:
            plan = replace(request.mutation, earlier_results=self._find_valid_mutants(head.trace))
            return execute(request._replace(mutation=plan))
        if request.purpose is not RunPurpose.BASE:
            run = execute(request)
            self._has_test_failure |= not run.succeeded or bool(run.failures)
            return run
        request_id = identify_request(request)
        stored = self.record.base_runs.get(request_id)
        is_lint = request.command.stage in LINT_STAGES
        run = stored if stored and (is_lint or self._agrees(stored, head)) else execute(request)
        is_complete = not (run.timed_out or run.missing_tool or run.error or run.is_partial)
        has_passed = run.tests is not None and not (run.failures or run.opened_checkout_paths)
        if is_complete and (
            run.diagnostics is not None if is_lint else run.succeeded and has_passed
        ):
            self._base_runs[request_id] = run
        return run

    def create_record(
        self, comparison: CommandComparison, priority_run: Run | None
    ) -> CommandRecord:
        failures = (
            failure.test
            for failure in classify_failures(comparison)
            if failure.kind == "new" and failure.test.key not in comparison.reordered_failures
        )
        record = replace(
            self.record,
            base_runs=self._base_runs or self.record.base_runs,
            failures=frozenset(map(identify_failure, failures)),
            priority_seconds=priority_run.seconds if priority_run else self.record.priority_seconds,
        )
        evidence, trace = comparison.evidence, comparison.head.trace
        if trace:  # A priority run has none.
            record = replace(record, seconds=comparison.head.seconds)
        if not (trace and evidence) or evidence.error:
            return record
        mutation = (evidence.mutant_run and evidence.mutant_run.mutation) or MutationResults()
        # A pass on the base says nothing about the dependencies of an edited test.
        excluded = evidence.changed_tests.keys() - mutation.isolated_tests
        statements = self._iter_traced_statements(trace, mutation.isolated_tests, excluded)
        return replace(
            record,
            statements=tuple(statements),
            added_tests=frozenset(i for i, test in evidence.changed_tests.items() if test.is_added),
            isolated_tests=mutation.isolated_tests,
            mutants={} if mutation.error else dict(self._iter_detected_mutants(trace, mutation)),
        )

    def _agrees(self, base: Run, head: Run) -> bool:
        """Return whether the stored `base` shows no difference that the change could be blamed for.

        A difference could also come from an external service that has failed since.
        """
        head_results = {(test.key, test.outcome, test.message) for test in head.tests or ()}
        is_green = head.succeeded and not (head.failures or self._has_test_failure)
        return is_green and all(
            (test.key, test.outcome, test.message) in head_results for test in base.tests or ()
        )

    def _find_valid_mutants(self, trace: Trace) -> dict[int, MutantResult]:
        results = {}
        for number, key in enumerate(self._keys.keys):
            if not (mutant := self.record.mutants.get(key)):
                continue
            result = replace(mutant.result, number=number)
            if mutant.digest == self._digest_detection(trace, result):
                results[number] = _shift_line(result, self._keys.statements[number].lines[0])
        return results

    def _iter_detected_mutants(
        self, trace: Trace, mutation: MutationResults
    ) -> Iterator[tuple[str, DetectedMutant]]:
        for result in mutation.mutants:
            is_detected = result.outcome in (MutantOutcome.DETECTED, MutantOutcome.TIMED_OUT)
            if is_detected and not result.is_reserve:
                relative = _shift_line(result, -self._keys.statements[result.number].lines[0])
                digest = self._digest_detection(trace, result)
                yield self._keys.keys[result.number], DetectedMutant(relative, digest)

    def _digest_detection(self, trace: Trace, result: MutantResult) -> str:
        tests = {*result.asserting_tests, *result.crashed_tests}
        return self._keys.digest_executed_code(
            trace, tests or set(trace.list_covering_tests(result.number))
        )

    def _iter_traced_statements(
        self, trace: Trace, preferred: Set[TestId], excluded: Set[TestId]
    ) -> Iterator[TracedStatement]:
        for number, statement in enumerate(self._keys.statements):
            tests = [test for test in trace.list_covering_tests(number) if test not in excluded]
            tests = [test for test in tests if test in preferred] or tests
            sample = tuple(sample_evenly(tests, MAX_TESTS))
            yield TracedStatement(
                self._keys.keys[number], statement.path, statement.lines[0], sample
            )


def _shift_line(result: MutantResult, offset: int) -> MutantResult:
    return replace(result, diff=result.diff._replace(line=result.diff.line + offset))
