"""Confirms the undetected mutants that are worth reporting."""

from collections.abc import Mapping, Sequence

from gate.execution.evidence.mutant_record import MutantRecord
from gate.execution.evidence.mutation_plan import select_disjoint
from gate.execution.evidence.timed_runner import TimedRunner
from gate.execution.evidence.trials import Trial
from gate.model.mutation import Mutant, MutationPlan
from gate.model.runs import Selection

_MAX_SURVIVORS = 3
_EXPECTED_TESTS_PER_SUITE = 50
_MAX_TIMEOUT_SHARE = 0.1
"""A suite that takes more of the mutants' timeout does not run in full for a survivor."""
_VARIANTS_TRIED_AS_SHOWN = ("fixed", "boolean", "number", "bigint")
"""The others are shown as a constant, without the side effects of the expression that was run."""


def confirm_survivors(
    records: Mapping[Mutant, MutantRecord], plan: MutationPlan, runner: TimedRunner
) -> None:
    """Run the best survivors, exactly as they are shown, on whole suites in a fresh process.

    A test can depend on a statement that only an earlier test executes, as through a cache. If a
    hook detects one, all suites run.
    """

    def confirm_together(mutants: Sequence[Mutant]) -> bool:
        is_confirmed = _survive_together({m: records[m] for m in mutants}, plan, runner)
        for mutant in mutants:
            records[mutant].is_confirmed = is_confirmed
        return is_confirmed

    candidates = (m for m, record in records.items() if _may_be_survivor(m, record, plan))
    survivors = select_disjoint(sorted(candidates, key=lambda m: m.rank))[:_MAX_SURVIVORS]
    if len(survivors) > 1:
        # One run usually confirms them all. But in that, one mutant can mask the effect of another.
        survivors = [m for m in survivors if _survives_alone(m, records[m], plan, runner)]
    if len(survivors) > 1:
        confirm_together(survivors)
    for mutant in survivors:
        if not records[mutant].is_confirmed:
            confirm_together([mutant])


def _may_be_survivor(mutant: Mutant, record: MutantRecord, plan: MutationPlan) -> bool:
    trace = plan.trace
    if record.is_reserve or record.is_confirmed or not record.is_undetected:
        return False
    if not trace.untraced.keys().isdisjoint((mutant.statement.path, mutant.statement.runtime)):
        return False  # Its covering tests are not all known.
    # Any test can depend on a statement that is executed outside the tests.
    is_shared = mutant.number in trace.shared
    return not is_shared and record.tried.issuperset(trace.list_covering_tests(mutant.number))


def _survives_alone(
    mutant: Mutant, record: MutantRecord, plan: MutationPlan, runner: TimedRunner
) -> bool:
    """Return whether the covering tests also pass on `mutant` exactly as it is shown."""
    if record.variant in _VARIANTS_TRIED_AS_SHOWN:
        return True
    tests = frozenset(plan.trace.list_covering_tests(mutant.number))
    trial = Trial(Selection(tests=tests), [(mutant, record.variant)])
    result = runner.run_trial(trial, len(tests))
    return result.has_passed and mutant.number in result.variants


def _survive_together(
    records: Mapping[Mutant, MutantRecord], plan: MutationPlan, runner: TimedRunner
) -> bool:
    """If a single mutant fails a test that passes without it, its record gets that result."""
    variants = [(mutant, record.variant) for mutant, record in records.items()]
    numbers = {mutant.number for mutant, _ in variants}
    suites = {test.suite for number in numbers for test in plan.trace.list_covering_tests(number)}
    selection = Selection(plan.changed_suites | suites)
    trial = Trial(selection, variants, needs_fresh_process=True, needs_clean_sandbox=True)
    test_count = _EXPECTED_TESTS_PER_SUITE * len(suites)
    result = runner.run_trial(trial, test_count)
    if result.failed and result.is_clean and len(records) == 1:
        [(mutant, record)] = records.items()
        if result.failed <= runner.run_trial(trial._replace(mutants=()), test_count).passed:
            record.add_trial(mutant, result.failed, result)
    if result.may_be_cached and result.has_passed and not plan.all_suites <= trial.selection.suites:
        if plan.suite_seconds > _MAX_TIMEOUT_SHARE * plan.timeout:
            return False
        trial = trial._replace(selection=Selection(plan.all_suites))
        result = runner.run_trial(trial, _EXPECTED_TESTS_PER_SUITE * len(plan.all_suites))
    return (
        result.has_passed
        and suites <= {test.suite for test in result.passed}
        and numbers <= result.variants.keys()
    )
