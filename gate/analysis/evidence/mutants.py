"""Judges the changed tests by the mutants that they detect."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from gate.analysis.context import AnalysisContext
from gate.analysis.evidence.functions import index_function_names
from gate.model.facts.test_evidence import (
    FileEvidence,
    IneffectiveReason,
    IneffectiveTests,
    UndetectedMutant,
)
from gate.model.mutation import ChangedTest, MutantOutcome, MutantResult
from gate.model.outline import MarkerEffect
from gate.model.test_id import TestId

_MAX_SURVIVORS = 3
_MIN_CONCLUSIVE_MISSES = 2
_OUTCOMES_BY_PRECEDENCE = (
    MutantOutcome.DETECTED,
    MutantOutcome.TIMED_OUT,
    MutantOutcome.UNDETECTED,
    MutantOutcome.SURVIVED,
)


class MutantAnalysis:
    """Combines the results of all test commands."""

    def __init__(self, context: AnalysisContext) -> None:
        self._context = context
        self._statements = context.runs.statements
        self._traces = [c.head.trace for c in context.runs.comparisons if c.head.trace]
        self._changed_tests: dict[TestId, ChangedTest] = {}
        self._regression_tests: set[ChangedTest] = set()
        self._results: list[MutantResult] = []
        self.error: str | None = None
        self.is_sampled = False
        for comparison in context.runs.comparisons:
            if evidence := comparison.evidence:
                self._changed_tests |= evidence.changed_tests
                self._regression_tests |= {
                    evidence.changed_tests[t] for t in evidence.regression_tests
                }
            if evidence and (run := evidence.mutant_run):
                self._results += run.mutation.mutants if run.mutation else ()
                self.is_sampled |= bool(run.mutation and run.mutation.is_sampled)
                self.error = self.error or (run.mutation.error if run.mutation else run.error)

    @cached_property
    def outcomes(self) -> dict[int, MutantOutcome]:
        """The outcome of each sampled statement's mutant, by statement number."""
        results = (result for result in self._results if not result.is_reserve)
        by_precedence = sorted(results, key=lambda r: -_OUTCOMES_BY_PRECEDENCE.index(r.outcome))
        return {result.number: result.outcome for result in by_precedence}

    def list_survivors(self) -> list[UndetectedMutant]:
        survivors = {
            result.number: self._describe(result)
            for result in self._results
            if result.outcome is self.outcomes.get(result.number) is MutantOutcome.SURVIVED
        }
        return list(survivors.values())[:_MAX_SURVIVORS]

    def assess_changed_tests(self, files: Sequence[FileEvidence]) -> dict[tuple[str, int], bool]:
        """See `TestEvidence.detects_fault`."""
        tests = {*self._list_judged_tests(files), *self._effective_tests}
        return {(test.path, test.line): test in self._effective_tests for test in tests}

    def find_ineffective_tests(self, files: Sequence[FileEvidence]) -> IneffectiveTests | None:
        judged_tests = self._list_judged_tests(files)
        # An edited test that runs no changed code, as after a rename, claims nothing about it.
        tests = [test for test in judged_tests if test in self._covering_tests]
        tests = tests or [test for test in judged_tests if test.is_added]
        if self._effective_tests or not tests:
            return None
        misses = list(self._iter_missed_mutants(tests))
        reason = None if self._reproduces_fault(misses) else self._find_reason(tests, misses, files)
        if not reason:
            return None
        example = min(misses, key=_rank_example, default=None)
        return IneffectiveTests(
            reason, tuple(tests), self._describe(example, tests) if example else None
        )

    def _find_reason(
        self, tests: list[ChangedTest], misses: list[MutantResult], files: Sequence[FileEvidence]
    ) -> IneffectiveReason | None:
        if not any(test.expectations.has_assertions for test in tests):
            return IneffectiveReason.NO_ASSERTIONS
        if not any(test.expectations.asserts_values for test in tests):
            return IneffectiveReason.ONLY_TYPE_ASSERTIONS
        if self._is_measurement_incomplete(files):
            return None
        if self._covering_tests.isdisjoint(tests):
            # Logic that the old tests run needs no new test, so tests for other code do no harm.
            return None if _is_mostly_covered(files) else IneffectiveReason.NO_CHANGED_CODE_RAN
        is_exact = any(test.expectations.asserts_exact_value for test in tests)
        if is_exact:
            # What an old test detects may be another behavior than these tests are about.
            misses = [miss for miss in misses if miss.outcome is not MutantOutcome.DETECTED]
        # In a refactoring or an optimization, a mutant is often equivalent to the original.
        needs_second_miss = self._has_crashes(tests) or (is_exact and self._modifies_existing_code)
        min_miss_count = _MIN_CONCLUSIVE_MISSES if needs_second_miss else 1
        return IneffectiveReason.ASSERTIONS_PASS if len(misses) >= min_miss_count else None

    def _reproduces_fault(self, misses: list[MutantResult]) -> bool:
        """Return whether a changed test fails on the base, and that outweighs `misses`."""
        return any(
            len(misses) < _MIN_CONCLUSIVE_MISSES
            or test.expectations.asserts_exact_value
            or not test.expectations.asserts_values
            for test in self._regression_tests
        )

    def _is_measurement_incomplete(self, files: Sequence[FileEvidence]) -> bool:
        """Return whether the assertions may be about untraced code, or in a skipped test."""
        untraced = {subject for trace in self._traces for subject in trace.untraced}
        passed = {(test.path, test.line) for test in self._changed_tests.values()}
        return (
            any(file.unmeasured_reason for file in files)
            or any({statement.path, statement.runtime} & untraced for statement in self._statements)
            or any(
                (file.path, case.lines.start) not in passed
                and not any(marker.effect is MarkerEffect.SKIP for marker in case.markers)
                for file, case in self._context.test_changes.added
            )
        )

    @cached_property
    def _modifies_existing_code(self) -> bool:
        partitions = self._context.evidence.partitions.values()
        return any(partition.modifies_existing_code for partition in partitions)

    def _list_judged_tests(self, files: Sequence[FileEvidence]) -> list[ChangedTest]:
        """Return the changed tests for whose language the change has logic that was measured."""
        if self.error or not self._context.policy.test_evidence.mutation:
            return []
        paths = {file.path for file in files if not file.unmeasured_reason}
        runtimes = {
            statement.runtime
            for statement in self._statements
            if statement.path in paths and statement.is_logic
        }
        return sorted({test for test in self._changed_tests.values() if test.runtime in runtimes})

    def _has_crashes(self, tests: list[ChangedTest]) -> bool:
        """A mutant that crashes or hangs a test keeps it from assertions that might have failed."""
        return any(
            result.outcome is MutantOutcome.TIMED_OUT
            or self._filter_tests(result.crashed_tests, tests)
            for result in self._results
        )

    def _iter_missed_mutants(self, tests: list[ChangedTest]) -> Iterator[MutantResult]:
        """Yield the mutants on which some of `tests` passed and none of them crashed.

        A reserve mutant may be equivalent to the original, so missing it means nothing.
        """
        for result in self._results:
            passed = self._filter_tests(result.passed_tests, tests)
            if passed and not (
                result.is_reserve or self._filter_tests(result.crashed_tests, tests)
            ):
                yield result

    def _filter_tests(self, ids: tuple[TestId, ...], tests: list[ChangedTest]) -> list[TestId]:
        return [test_id for test_id in ids if self._changed_tests.get(test_id) in tests]

    @cached_property
    def _effective_tests(self) -> set[ChangedTest]:
        ids = {test_id for result in self._results for test_id in result.asserting_tests}
        tests = (self._changed_tests.get(test_id) for test_id in ids)
        return {test for test in tests if test and test.expectations.can_give_evidence}

    @cached_property
    def _covering_tests(self) -> set[ChangedTest]:
        """The changed tests that may depend on a changed statement."""
        logic = {n for n, statement in enumerate(self._statements) if not statement.is_declaration}
        if any(trace.shared & logic for trace in self._traces):
            return set(self._changed_tests.values())
        ids = {test_id for trace in self._traces for test_id in trace.tests}
        return {test for test_id, test in self._changed_tests.items() if test_id in ids}

    def _describe(
        self, result: MutantResult, tests: list[ChangedTest] | None = None
    ) -> UndetectedMutant:
        path = self._statements[result.number].path
        passed = self._filter_tests(result.passed_tests, tests) if tests else result.passed_tests
        line = result.diff.line
        function = index_function_names(self._context, path, [line]).get(line, "")
        return UndetectedMutant(path, function, result.diff, tuple(passed))


def _is_mostly_covered(files: Sequence[FileEvidence]) -> bool:
    missed_count = sum(len(file.missed_lines) for file in files)
    return missed_count < sum(file.statement_count for file in files) - missed_count


def _rank_example(result: MutantResult) -> bool:
    return result.outcome is not MutantOutcome.SURVIVED
