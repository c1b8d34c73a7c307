"""Queries over the command results, shared by the analyzers of tests, criteria and claims."""

from collections import defaultdict
from functools import cached_property

from msgspec import Struct

from gate.analysis.diagnostics import compare_diagnostics
from gate.execution.comparison.failures import ResultIndex
from gate.execution.comparison.partition import ChangePartition
from gate.execution.comparison.test_identity import map_renamed_suites, pair_repetitions
from gate.execution.comparison.test_locator import TestLocation, TestLocator
from gate.model.change import Change
from gate.model.outline import TestCase
from gate.model.policy import Stage
from gate.model.runs import Diagnostic, ExecutionResults, TestResult
from gate.syntax.index import SyntaxIndex


class _RunOnBaseCode(Struct, frozen=True):
    """A run of the head's tests against the base's code."""

    results: ResultIndex
    failed_to_build: bool
    partition: ChangePartition


class RunEvidence:
    def __init__(self, change: Change, index: SyntaxIndex, runs: ExecutionResults) -> None:
        self._change = change
        self._index = index
        self._runs = runs
        self.head_locator = TestLocator(index, change.head)
        self.base_locator = TestLocator(index, change.base)
        self.partitions = {
            comparison.command: ChangePartition(change, index, comparison.command)
            for comparison in runs.filter_by_stage("test")
        }

    def get_results(self, path: str, case: TestCase) -> list[TestResult]:
        """Return the head's results for the test `case` in `path`, one for each parameter set."""
        return self._results_by_position.get(TestLocation(path, case).position, [])

    def fails_without_change(self, result: TestResult) -> bool | None:
        """Return whether a test of the head fails on the base's code, or None if not observed."""
        for run in self._runs_on_base_code:
            if run.results.has_passed(result.suite, result.name):
                return False
            failures = run.results.get_failures(result.suite, result.name)
            if any(failure.name for failure in failures):
                return True
            if failures or run.failed_to_build:
                return self._may_depend_on_change(result, run.partition) or None
        return None

    def is_fix_proven(self) -> bool:
        """Return whether some test passes with the change and fails without it."""
        if not self._runs_on_base_code:
            return False
        for comparison in self._runs.filter_by_stage("test"):
            head, on_base_code = comparison.head, comparison.head_tests
            has_only_exit_code = head.tests is None and head.succeeded
            if has_only_exit_code and on_base_code and not on_base_code.succeeded:
                return True
        passed = (test for test in self._runs.iter_test_results() if test.outcome == "passed")
        return any(map(self.fails_without_change, passed))

    def list_new_diagnostics(self, stage: Stage) -> list[Diagnostic]:
        return [
            diagnostic
            for comparison in self._runs.filter_by_stage(stage)
            for diagnostic in compare_diagnostics(comparison, self._change, self._index).new
        ]

    def _may_depend_on_change(self, result: TestResult, partition: ChangePartition) -> bool:
        """Return whether the test may use changed code.

        A load error alone does not show that: one missing import fails every test in the file.
        """
        location = self.head_locator.locate_test(result)
        return (
            not location
            or partition.modifies_existing_code
            or bool(location.case.body.calls & partition.changed_names)
        )

    @cached_property
    def _results_by_position(self) -> dict[tuple[str, int], list[TestResult]]:
        results = defaultdict(list)
        for result in self._runs.iter_test_results():
            if location := self.head_locator.locate_test(result):
                results[location.position].append(result)
        return dict(results)

    @cached_property
    def _runs_on_base_code(self) -> list[_RunOnBaseCode]:
        return [
            _RunOnBaseCode(
                results=ResultIndex(
                    run,
                    map_renamed_suites(run, self._change.renames)
                    | pair_repetitions(run, comparison.head),
                ),
                failed_to_build=not run.tests and not run.succeeded,
                partition=self.partitions[comparison.command],
            )
            for comparison in self._runs.filter_by_stage("test")
            if (run := comparison.head_tests) and not (run.timed_out or run.missing_tool)
        ]
