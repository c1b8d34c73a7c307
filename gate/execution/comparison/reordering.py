"""Finds the failures that a shuffle may cause, which orders all tests anew when one is added."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from gate.execution.comparison.failures import classify_failures
from gate.execution.comparison.requests import RunRequester
from gate.execution.comparison.signatures import get_comparable_message
from gate.execution.comparison.test_locator import TestLocator
from gate.model.runs import CommandComparison, Run, TestResult
from gate.model.test_id import TestId


def find_reordered_failures(
    comparison: CommandComparison,
    runs: RunRequester,
    base_locator: TestLocator,
    head_locator: TestLocator,
) -> frozenset[TestId]:
    """Return the unchanged tests that fail in the head's order even on the base's code."""
    head, base, partition = comparison.head, comparison.base, runs.partition
    if not (base and partition.test_files) or partition.test_support_files:
        return frozenset()
    new_failures = (f.test for f in classify_failures(comparison) if f.kind == "new")
    failures = [test for test in new_failures if head_locator.has_same_source(test, base_locator)]
    if not failures or _have_same_test_order(base, head):
        return frozenset()
    paths = [file.path for file in partition.test_files]
    old_keys, new_keys = (
        [test.key for test in locator.list_tests(paths)] for locator in (base_locator, head_locator)
    )
    if not _have_same_order(old_keys, new_keys):  # The change itself moves tests.
        return frozenset()
    run = runs.run_head_tests()
    if not _have_same_test_order(run, head):
        return frozenset()
    repeated = {(test.key, get_comparable_message(test)) for test in run.failures}
    return frozenset(t.key for t in failures if (t.key, get_comparable_message(t)) in repeated)


def _have_same_test_order(first: Run, second: Run) -> bool:
    """Compare each suite alone, since suites may run in parallel."""
    first_names, second_names = _group_names(first.tests or ()), _group_names(second.tests or ())
    return all(_have_same_order(names, second_names[suite]) for suite, names in first_names.items())


def _group_names(tests: Iterable[TestResult]) -> dict[str, list[str]]:
    names_by_suite = defaultdict(list)
    for test in tests:
        names_by_suite[test.suite].append(test.name)
    return names_by_suite


def _have_same_order(first: Sequence[Hashable], second: Sequence[Hashable]) -> bool:
    """Compare only the items that both have."""
    is_shared = (set(first) & set(second)).__contains__
    return list(filter(is_shared, first)) == list(filter(is_shared, second))
