"""Selects the mutants for a traced run. The selection depends only on the commits and the trace."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest

from gate.execution.plan import ExecutionPlan
from gate.model.change import Change
from gate.model.mutation import ChangedTest, Mutant, MutationPlan
from gate.model.runs import Run
from gate.model.test_id import TestId
from gate.model.tracing import Statement
from gate.syntax.index import SyntaxIndex
from gate.syntax.mutants import create_mutants

_STATEMENTS_PER_MUTANT = 4
"""Not every statement has a mutant, so more are parsed than `max_mutants`."""


def plan_mutation(
    run: Run,
    statements: Sequence[Statement],
    changed_tests: Mapping[TestId, ChangedTest],
    change: Change,
    index: SyntaxIndex,
    plan: ExecutionPlan,
) -> MutationPlan | None:
    """Return None if no executed statement can be mutated."""
    if not (trace := run.trace):
        return None
    settings = plan.test_evidence
    executed = [
        number
        for number, statement in enumerate(statements)
        if number in trace.test_indexes and not statement.is_diagnostic
    ]
    numbers = sample_evenly(executed, _STATEMENTS_PER_MUTANT * settings.max_mutants)
    candidates = _create_candidates({n: statements[n] for n in numbers}, change, index)
    eligible = [
        reportable
        for number, mutants in sorted(candidates.items())
        if trace.test_indexes[number] and not statements[number].is_declaration
        if (reportable := [mutant for mutant in mutants if mutant.is_reportable])
    ]
    # The best candidate of every statement comes before the second of any.
    reserve = _interleave(mutants for _, mutants in sorted(candidates.items()))
    if not (plan.needs_evidence_per_test or any(statement.is_logic for statement in statements)):
        reserve = []  # Nothing judges the changed tests.
    if not (eligible or (reserve and changed_tests)):
        return None
    return MutationPlan(
        trace=trace,
        changed_tests=changed_tests,
        all_suites=frozenset(test.suite for test in run.tests or ()),
        failing_tests=frozenset(test.key.without_subtest for test in run.failures),
        skipped_tests=frozenset(test.key for test in run.tests or () if test.outcome == "skipped"),
        sample=sample_evenly(eligible, settings.max_mutants),
        reserve=reserve,
        needs_evidence_per_test=plan.needs_evidence_per_test,
        is_sampled=len(eligible) > settings.max_mutants or len(numbers) < len(executed),
        max_reserve_trials=settings.max_mutants,
        timeout=settings.timeout,
        suite_seconds=run.seconds,
    )


def sample_evenly[T](items: Sequence[T], max_count: int) -> Sequence[T]:
    if len(items) <= max_count:
        return items
    return [items[index * len(items) // max_count] for index in range(max_count)]


def select_disjoint(mutants: Iterable[Mutant]) -> list[Mutant]:
    """Return the mutants that can be applied together with all that were selected before them."""
    selected: list[Mutant] = []
    for mutant in mutants:
        if not any(_overlap(mutant, other) for other in selected):
            selected.append(mutant)
    return selected


def _overlap(first: Mutant, second: Mutant) -> bool:
    """Return whether the mutants edit the same code, as when one is in a callback of the other."""
    return first.statement.path == second.statement.path and any(
        edit.start <= other.stop and other.start <= edit.stop
        for edit in first.create_edits(None)
        for other in second.create_edits(None)
    )


def _create_candidates(
    statements: dict[int, Statement], change: Change, index: SyntaxIndex
) -> dict[int, list[Mutant]]:
    statements_by_path: dict[str, dict[int, Statement]] = defaultdict(dict)
    for number, statement in statements.items():
        statements_by_path[statement.path][number] = statement
    candidates: dict[int, list[Mutant]] = {}
    for path, file_statements in statements_by_path.items():
        source = index.parse_file(path, change.head.read_text(path))
        if source and (syntax := source.language.statement_syntax):
            new_lines = index.get_new_lines(change.by_path[path])
            candidates |= create_mutants(source, syntax, file_statements, new_lines)
    return candidates


def _interleave(groups: Iterable[Sequence[Mutant]]) -> list[Mutant]:
    return list(filter(None, chain.from_iterable(zip_longest(*groups))))
