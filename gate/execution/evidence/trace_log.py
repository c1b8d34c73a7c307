"""Parses the logs in which hooks record executed statements and mutants.

Each process appends to its own `trace-*.log`, one JSON array per line:

- `["runner", RUNTIME]`: a test runner is traced, so a statement without a hit did not run.
- `["untraced", RUNTIME_OR_PATH, REASON]`: the absence of hits means nothing there.
- `["hit", TEST, [NUMBER, ...]]`: `TEST` is `[FILE, NAME]`, or null outside a test. An empty
  `NAME` stands for all tests of `FILE`.
- `["mutant", NUMBER, VARIANT]`: a mutant was executed. With an empty `VARIANT`, it had no effect.
- `["cached", NUMBER]`: the result of a mutant may reach tests that do not execute it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from gate.execution.event_log import read_events
from gate.model.runs import TestResult
from gate.model.test_id import TestId
from gate.model.tracing import Trace
from gate.plugins.run_context import RunContext


def parse_trace(context: RunContext, results: Iterable[TestResult]) -> Trace:
    """`results` are those that the hooks recorded, with the names that a selection takes."""
    resolve_test = cache(_TestResolver(context, results).resolve_test)
    runtimes: set[str] = set()
    untraced: dict[str, str] = {}
    tests_by_statement: dict[int, set[TestId]] = defaultdict(set)
    shared: set[int] = set()
    for event in _read_trace_events(context):
        match event:
            case ["runner", str(runtime)]:
                runtimes.add(runtime)
            case ["untraced", str(subject), str(reason)]:
                untraced[subject] = reason
            case ["hit", [str(), str()] | None as test, list(numbers)]:
                tests = resolve_test(*test) if test else None
                for number in numbers:
                    tests_by_statement[number].update(tests or ())
                if tests is None:
                    shared.update(numbers)
    all_tests = sorted(set().union(*tests_by_statement.values()))
    indexes = {test: index for index, test in enumerate(all_tests)}
    return Trace(
        frozenset(runtimes),
        untraced,
        tuple(all_tests),
        {n: tuple(sorted(map(indexes.__getitem__, t))) for n, t in tests_by_statement.items()},
        frozenset(shared),
    )


def parse_executed_mutants(context: RunContext) -> dict[int, str]:
    """Return the first variant with an effect, or else "", for each mutant that was executed."""
    variants: dict[int, str] = {}
    for event in _read_trace_events(context):
        match event:
            case ["mutant", int(number), str(variant)]:
                variants[number] = variants.get(number) or variant
    return variants


def has_cached_mutant(context: RunContext) -> bool:
    return any(event[0] == "cached" for event in _read_trace_events(context))


def _read_trace_events(context: RunContext) -> Iterator[Any]:
    for log in context.list_logs("trace"):
        yield from read_events(log)


def _join_names(name: str) -> str:
    """Some runners tell a hook only a test's names joined with spaces."""
    return name.replace("::", " ")


class _TestResolver:
    def __init__(self, context: RunContext, results: Iterable[TestResult]) -> None:
        self._paths = context.paths
        self._results: dict[str, dict[str, list[TestResult]]] = defaultdict(dict)
        for result in results:
            self._results[result.suite].setdefault(_join_names(result.name), []).append(result)

    def resolve_test(self, file: str, name: str) -> list[TestId] | None:
        """Return the matching tests that passed, or None if the run reported no such test."""
        results_by_name = self._results.get(self._paths.get_relative_path(file) or file, {})
        groups = [results_by_name.get(_join_names(name), [])] if name else results_by_name.values()
        results = [result for group in groups for result in group]
        return [r.key for r in results if r.outcome == "passed"] if results else None
