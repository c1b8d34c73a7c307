"""Pairs the results of one test in two runs, even if its id differs between them.

A *group* is the results of one parameterized test: those whose ids differ only in parameters.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial

from gate.execution.comparison.indexed_results import pair_indexed_results
from gate.execution.comparison.partition import ChangePartition
from gate.execution.comparison.signatures import (
    get_comparable_message,
    get_outcome_key,
    mask_generated_values,
)
from gate.execution.comparison.test_locator import TestLocator
from gate.model.runs import CommandComparison, Run, TestResult
from gate.model.test_id import TestId
from gate.support.code_text import compile_regex, extract_words
from gate.support.pairing import Pairing

type IdMap = dict[TestId, TestId]
type _Results = dict[TestId, TestResult]

_WORD_WITH_DIGIT = r"<random>|(?<![^\W_])[^\W\d_]*+\d[^\W_]*"
_REMOVED_SUFFIX = "\0removed"
"""Distinguishes a removed parameter set from the one that now has its index."""


def pair_repetitions(run: Run | None, reference: Run | None) -> IdMap:
    """Map the ids in `run` to those in `reference`, which ran the same test files."""
    results, reference_results = _index_results(run), _index_results(reference)
    if results.keys() <= reference_results.keys():
        return {}
    pairing = _create_pairing(results, reference_results)
    _pair_in_order(pairing, lambda test: (test.suite, mask_generated_values(test.name)))
    if pairing.unpaired_old and pairing.unpaired_new:
        sizes, reference_sizes = (
            Counter(map(_get_group_id, r)) for r in (results, reference_results)
        )
        groups = {group for group, size in sizes.items() if size == reference_sizes[group]}
        _pair_in_order(pairing, partial(_select_group, groups))
    return {old.key: new.key for old, new in pairing.pairs}


def map_renamed_suites(run: Run | None, renames: Mapping[str, str]) -> IdMap:
    tests = (run and run.tests) or ()
    return {t.key: TestId(renames[t.suite], t.name) for t in tests if t.suite in renames}


class TestIdentifier:
    """Pairs the base's tests with the head's. Equal failure messages alone never form a pair."""

    def __init__(
        self,
        renames: Mapping[str, str],
        partition: ChangePartition,
        base_locator: TestLocator,
        head_locator: TestLocator,
    ) -> None:
        self._renames = renames
        self._partition = partition
        self._base_locator = base_locator
        self._head_locator = head_locator

    def pair_with_head(self, comparison: CommandComparison) -> IdMap:
        """Return the head's id for each of the base's tests whose id differs there."""
        base, head = _index_results(comparison.base), _index_results(comparison.head)
        ids = map_renamed_suites(comparison.base, self._renames)
        shifted_ids, shifted_head_ids = self._pair_shifted_indexes(comparison, base, head)
        ids |= shifted_ids
        paired_head_ids = shifted_head_ids.union(ids.get(key, key) for key in base)
        paired_base_ids = {key for key in base if key in shifted_ids or ids.get(key, key) in head}
        pairing = Pairing(
            (test for key, test in base.items() if key not in paired_base_ids),
            (test for key, test in head.items() if key not in paired_head_ids),
        )
        # Only an id that changes again in the rerun is known to be generated. Any other may name
        # a new parameter set, which must not inherit the failure of a removed one.
        repetitions = pair_repetitions(comparison.head_rerun, comparison.head)
        generated_groups = set(map(_get_group_id, repetitions.values()))

        def get_masked_id(test: TestResult) -> Hashable:
            return self._rename_suite(test).suite, mask_generated_values(test.name)

        def get_generated_group(test: TestResult) -> Hashable:
            return _select_group(generated_groups, self._rename_suite(test))

        _pair_in_order(pairing, lambda test: get_generated_group(test) and get_masked_id(test))
        _pair_in_order(pairing, get_generated_group)
        pairing.pair_by(get_masked_id, accept=lambda old, _: old.outcome == "passed")
        pairing.pair_by(_get_failure_key, accept=self._is_moved_or_renamed)
        return ids | {old.key: new.key for old, new in pairing.pairs}

    def _pair_shifted_indexes(
        self, comparison: CommandComparison, base: _Results, head: _Results
    ) -> tuple[IdMap, set[TestId]]:
        """Pair the groups whose ids contain an index. Also return their ids on the head."""
        # The base's tests on the head's code show which result each one must have on the head.
        repetitions = pair_repetitions(comparison.base_tests, comparison.base)
        results_on_head_code = _index_results(comparison.base_tests).items()
        expected = base | {repetitions.get(key, key): test for key, test in results_on_head_code}
        old_tests = [expected[key]._replace(name=key.name) for key in base]
        suites = {self._rename_suite(t).suite for t in old_tests if t.outcome != "passed"}
        suites.update(self._rename_suite(t).suite for t in base.values() if t.outcome != "passed")
        old_groups = _collect_groups(old_tests, suites, self._rename_suite)
        ids: IdMap = {}
        head_ids: set[TestId] = set()
        for group, new in _collect_groups(head.values(), suites, lambda test: test).items():
            old = old_groups.get(group, [])
            may_shift = len(old) != len(new) or self._partition.test_files
            pairs = pair_indexed_results(old, new) if may_shift else None
            if pairs is not None and self._has_parameters(new[0]):
                ids |= {t.key: TestId(group.suite, t.name + _REMOVED_SUFFIX) for t in old}
                ids |= {old_test.key: new_test.key for old_test, new_test in pairs}
                head_ids.update(test.key for test in new)
        return ids, head_ids

    def _rename_suite(self, test: TestResult) -> TestResult:
        return test._replace(suite=self._renames.get(test.suite, test.suite))

    def _has_parameters(self, test: TestResult) -> bool:
        """Return False for a test such as `test_2`, whose number is part of its definition."""
        location = self._head_locator.locate_test(test)
        return not location or location.case.name != _get_innermost_name(test)

    def _is_moved_or_renamed(self, old: TestResult, new: TestResult) -> bool:
        old_location = self._base_locator.locate_test(old)
        new_location = self._head_locator.locate_test(new)
        if not (old_location and new_location):
            return _get_innermost_name(old) == _get_innermost_name(new)
        old_case, new_case = old_location.case, new_location.case
        if old_location.apply_renames(self._renames).key == new_location.key:
            return False  # another parameter set or subtest of the same test
        kept_names = old_case.names - self._partition.removed_words - extract_words(old_case.name)
        return old_case.body.literals == new_case.body.literals and kept_names <= new_case.names


def _index_results(run: Run | None) -> _Results:
    """Keep one result for each id, and prefer a failure."""
    return {test.key: test for test in (*(run.tests or ()), *run.failures)} if run else {}


def _create_pairing(old: _Results, new: _Results) -> Pairing[TestResult]:
    """Return a pairing of the results whose ids only one side has."""
    return Pairing(
        (test for key, test in old.items() if key not in new),
        (test for key, test in new.items() if key not in old),
    )


def _pair_in_order(pairing: Pairing[TestResult], get_key: Callable[[TestResult], Hashable]) -> None:
    """Pair equal outcomes first, because parallel workers report results in any order."""
    pairing.pair_by(lambda test: (key := get_key(test)) and (key, get_outcome_key(test)))
    pairing.pair_by(get_key)


def _get_failure_key(test: TestResult) -> Hashable:
    if not (test.name and test.outcome == "failed"):
        return None
    return get_comparable_message(test), test.name.partition("[")[2]


def _get_innermost_name(test: TestResult) -> str:
    return test.name.rpartition("::")[2]


def _get_group_id(test: TestId | TestResult) -> TestId:
    """Drop the parameters: the text from the first bracket, or else each word with a digit."""
    stem, *parameters = compile_regex(r"[\[(]").split(test.name, maxsplit=1)
    if parameters:
        return TestId(test.suite, f"{stem}[]")
    return TestId(test.suite, compile_regex(_WORD_WITH_DIGIT).sub("#", mask_generated_values(stem)))


def _select_group(groups: set[TestId], test: TestResult) -> TestId | None:
    return group if (group := _get_group_id(test)) in groups else None


def _collect_groups(
    tests: Iterable[TestResult], suites: set[str], rename: Callable[[TestResult], TestResult]
) -> dict[TestId, list[TestResult]]:
    """Group the `tests` that are in `suites` after `rename`."""
    groups = defaultdict(list)
    for test in tests:
        if (renamed := rename(test)).suite in suites:
            groups[_get_group_id(renamed)].append(test)
    return groups
