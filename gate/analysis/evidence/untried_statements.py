"""Explains why a statement that ran has no mutant that counts as tried."""

from collections.abc import Sequence

from gate.model.mutation import MutantOutcome
from gate.model.policy import TestEvidenceSettings
from gate.model.runs import CommandComparison, ExecutionResults

_NO_EFFECT = "no mutant had an effect, as on a nil or empty value, or its tests could not run"


def explain_untried_statement(
    number: int | None,
    outcome: MutantOutcome | None,
    runs: ExecutionResults,
    settings: TestEvidenceSettings,
) -> str:
    """`number` is None if the statement is only a line of a coverage report."""
    if not (settings.coverage and settings.mutation):
        return "the policy turns mutation off"
    if outcome is MutantOutcome.TIMED_OUT:
        return "the tests timed out on the mutant, which is not counted"
    comparisons = [
        c for c in runs.comparisons if c.head.trace and number in c.head.trace.test_indexes
    ]
    if number is None or not comparisons:
        return "only a coverage report, and no traced test, shows that the statements ran"
    if runs.statements[number].is_diagnostic:
        return "the statements only log or measure time"
    if not any(c.head.trace and c.head.trace.test_indexes[number] for c in comparisons):
        return "the statements ran only outside a passing test, as during an import"
    return _explain_mutant_run(number, comparisons)


def _explain_mutant_run(number: int, comparisons: Sequence[CommandComparison]) -> str:
    """`comparisons` are those of the commands whose tests executed statement `number`."""
    evidence = [comparison.evidence for comparison in comparisons if comparison.evidence]
    if not evidence:
        return "the check ended before the mutant runs"
    mutant_runs = [entry.mutant_run for entry in evidence if entry.mutant_run]
    results = [run.mutation for run in mutant_runs if run.mutation]
    for result in results:
        if number in result.sample_numbers:
            return result.error or _NO_EFFECT
    errors = [*(entry.error for entry in evidence), *(run.error for run in mutant_runs)]
    if error := next(filter(None, errors), None):
        return error
    if any(result.is_sampled for result in results):
        return "the statements are not in the sample"
    return "no mutation operator applies to the changed statements"
