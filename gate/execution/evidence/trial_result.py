"""Reads what the tests and the mutants of one trial have logged."""

from typing import NamedTuple

from gate.execution.evidence.trace_log import has_cached_mutant, parse_executed_mutants
from gate.model.test_id import TestId
from gate.plugins.registry import Registry
from gate.plugins.run_context import RunContext
from gate.support.process import ProcessResult


class TrialResult(NamedTuple):
    passed: frozenset[TestId] = frozenset()
    failed: frozenset[TestId] = frozenset()
    asserted: frozenset[TestId] = frozenset()
    """The tests in `failed` that failed an assertion."""
    variants: dict[int, str] = {}  # noqa: RUF012
    """See `parse_executed_mutants`."""
    seconds: float = 0
    timed_out: bool = False
    crashed: bool = False
    """The runner ended before its tests did."""
    may_be_cached: bool = False
    """The result of a mutant may reach tests that do not execute it."""
    is_repeated: bool = False
    """It ran in the process of an earlier trial."""
    is_clean: bool = False
    """It started with exactly the files that existed before the first trial."""
    output: str = ""
    skipped: frozenset[TestId] = frozenset()
    """It can include tests that the trial did not select."""

    @property
    def has_passed(self) -> bool:
        return not (self.failed or self.crashed or self.timed_out)

    def has_same_outcomes(self, other: TrialResult) -> bool:
        names = ("passed", "failed", "timed_out", "crashed")
        return all(getattr(self, name) == getattr(other, name) for name in names)


def parse_trial_result(
    context: RunContext, process: ProcessResult, registry: Registry
) -> TrialResult:
    passed, failed, asserted, skipped, crashed = set(), set(), set(), set(), False
    for runner in registry.test_runners:
        report = runner.parse_results(context, process)
        crashed |= bool(report.errors)
        for test in report.tests or ():
            test_id = test.key.without_subtest
            if test.outcome == "passed":
                passed.add(test_id)
            elif test.outcome == "skipped":
                skipped.add(test_id)
            elif test.outcome == "failed":
                failed.add(test_id)
                if runner.is_assertion_failure(test, context.paths, registry.roles):
                    asserted.add(test_id)
    return TrialResult(
        frozenset(passed - failed),
        frozenset(failed),
        frozenset(asserted),
        parse_executed_mutants(context),
        process.seconds,
        process.timed_out,
        crashed and not process.timed_out,
        has_cached_mutant(context),
        output=process.output,
        skipped=frozenset(skipped - passed - failed),
    )
