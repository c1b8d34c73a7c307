"""Pairs the parameter sets of one test if their ids hold an index, as in `row0`, `#1` or `[2]`."""

import re

from gate.execution.comparison.signatures import get_outcome_key, mask_generated_values
from gate.model.runs import TestResult
from gate.support.pairing import Pairing


def pair_indexed_results(
    old: list[TestResult], new: list[TestResult]
) -> list[tuple[TestResult, TestResult]] | None:
    """Return None if the ids hold no index. Each of `old` has its outcome on the head's code."""
    old_indexes, new_indexes = _find_indexes(old), _find_indexes(new)
    if not (old_indexes and new_indexes):
        return None

    def differs_only_in_index(old_test: TestResult, new_test: TestResult) -> bool:
        indexes = old_indexes[old_test.name], new_indexes[new_test.name]
        numbers = zip(_list_numbers(old_test), _list_numbers(new_test), strict=False)
        return all(pair == indexes or pair[0] == pair[1] for pair in numbers)

    pairing = Pairing(old, new)
    pairing.pair_by(lambda test: (test.name, get_outcome_key(test)))
    pairing.pair_by(
        lambda test: (re.sub(r"\d+", "", test.name), get_outcome_key(test)),
        accept=differs_only_in_index,
    )
    if len(new) >= len(old):  # otherwise another parameter set may have taken over the index
        pairing.pair_by(lambda test: test.name)
    return pairing.pairs


def _find_indexes(tests: list[TestResult]) -> dict[str, int]:
    """Map each name to its index, if the numbers at one position count from 0 or from 1."""
    numbers = list(map(_list_numbers, tests))
    columns = (*zip(*numbers, strict=False), *zip(*map(reversed, numbers), strict=False))
    sequences = [list(range(start, start + len(tests))) for start in (0, 1)]
    indexes = next((column for column in columns if sorted(column) in sequences), ())
    return {test.name: index for test, index in zip(tests, indexes, strict=False)}


def _list_numbers(test: TestResult) -> list[int]:
    return list(map(int, re.findall(r"\d{1,9}", mask_generated_values(test.name))))
