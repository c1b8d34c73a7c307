"""Classifies each test failure on the head as new, old, flaky or incomparable."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Literal, NamedTuple

from gate.execution.comparison.repeated_ids import list_added_failures
from gate.execution.comparison.signatures import create_signature, get_comparable_message
from gate.execution.comparison.test_identity import pair_repetitions
from gate.model.runs import CommandComparison, Run, TestResult
from gate.model.test_id import SUBTEST_PREFIX, TestId
from gate.support.code_text import compile_regex

type FailureKind = Literal["new", "old", "flaky", "incomparable"]

_FAILED_SUBTEST_SUMMARY = r"(?:a|\d+) subtests? failed"


class ClassifiedFailure(NamedTuple):
    test: TestResult
    kind: FailureKind
    is_confirmed: bool
    """Another run failed in the same way, so further runs cannot change `kind`."""
    signature: str
    """The test's id and failure message, without the text that differs between runs."""


class ResultIndex:
    """One run's results by (suite, name). `ids` maps those of its tests to another run's."""

    def __init__(self, run: Run | None, ids: Mapping[TestId, TestId] | None = None) -> None:
        self.is_usable = bool(run and not run.timed_out and run.tests is not None)
        self.by_test: dict[tuple[str, str], list[TestResult]] = defaultdict(list)
        for test in (run and run.tests) or ():
            key = test.key
            self.by_test[ids.get(key, key) if ids else key].append(test)

    def get_results(self, suite: str, name: str) -> list[TestResult]:
        """Return the test's results or, if it has none, the suite-level results."""
        return self.by_test.get((suite, name)) or self.by_test.get((suite, ""), [])

    def get_failures(self, suite: str, name: str) -> list[TestResult]:
        return [test for test in self.get_results(suite, name) if test.outcome == "failed"]

    def get_own_results(self, suite: str, name: str) -> list[TestResult]:
        return self.by_test.get((suite, name), [])

    def has_passed(self, suite: str, name: str) -> bool:
        return {test.outcome for test in self.get_own_results(suite, name)} == {"passed"}


def index_repetition(run: Run | None, reference: Run | None) -> ResultIndex:
    """Index the results of `run` by their ids in `reference`, which ran the same test files."""
    return ResultIndex(run, pair_repetitions(run, reference))


def classify_failures(comparison: CommandComparison) -> list[ClassifiedFailure]:
    """Return one entry for each test that fails on the head."""
    if not comparison.head.failures:
        return []
    head = ResultIndex(comparison.head)
    base = ResultIndex(comparison.base, comparison.head_ids)
    rerun = index_repetition(comparison.head_rerun, comparison.head)
    parents = {TestId(*key).without_subtest for key in base.by_test if SUBTEST_PREFIX in key[1]}
    classified = []
    for key in dict.fromkeys(test.key for test in comparison.head.failures):
        test = head.get_failures(*key)[0]
        kind, is_confirmed = _classify_failure(test, comparison.base, head, base, rerun)
        if kind == "old" and (failure := _find_failure_of_other_row(key, head, base)):
            test, is_confirmed = failure, bool(rerun.get_failures(*key))
            # Without equal row counts, it may be the old failure with another index and message.
            keeps_rows = len(head.get_results(*key)) == len(base.get_results(*key))
            kind = "new" if keeps_rows else "incomparable"
        parent = key.without_subtest
        if kind == "new" and parent != key and parent not in parents and base.get_failures(*parent):
            kind = "old"  # on the base, the test fails before it reaches any subtest
        # The base's result repeats the head's only if both have the same id and cause.
        old_results = (old for old in base.get_failures(*key) if _is_same_failure(old, test))
        repetition = next(iter(rerun.by_test.get(key) or old_results), None)
        signature = create_signature(test, repetition)
        classified.append(ClassifiedFailure(test, kind, is_confirmed, signature))
    return classified


def index_reported_failures(comparison: CommandComparison) -> ResultIndex:
    """Index the head's results, except a test's old failures, which report no regression."""
    old_ids = {f.test.key for f in classify_failures(comparison) if f.kind == "old" and f.test.name}
    tests = comparison.head.tests or ()
    return ResultIndex(
        Run(tests=tuple(t for t in tests if t.outcome != "failed" or t.key not in old_ids))
    )


def _find_failure_of_other_row(
    key: TestId, head: ResultIndex, base: ResultIndex
) -> TestResult | None:
    """Among results with the id `key`, the old failure of one does not excuse another's."""
    old, new = base.get_own_results(*key), head.get_own_results(*key)
    if not any(result.outcome == "passed" for result in old):
        return None
    return next(iter(list_added_failures(old, new)), None)


def _is_same_failure(old: TestResult, new: TestResult) -> bool:
    return old.name == new.name and get_comparable_message(old) == get_comparable_message(new)


def _classify_failure(
    test: TestResult, base_run: Run | None, head: ResultIndex, base: ResultIndex, rerun: ResultIndex
) -> tuple[FailureKind, bool]:
    """Return the kind, and whether it is confirmed."""
    key = test.key
    head_failures, base_failures = head.get_failures(*key), base.get_failures(*key)
    if not _is_subtest_summary(test):  # an old failure of a subtest does not excuse its parent's
        base_failures = [old for old in base_failures if not _is_subtest_summary(old)]
    head_messages, base_messages, rerun_messages = (
        set(map(get_comparable_message, failures))
        for failures in (head_failures, base_failures, rerun.get_failures(*key))
    )

    base_failed_to_load = bool(test.name) and any(not failure.name for failure in base_failures)
    is_old = len(base_failures) >= len(head_failures) and not base_failed_to_load
    if is_old and head_messages <= base_messages:
        return "old", True

    loads_in_rerun = not test.name and any(suite == test.suite for suite, _ in rerun.by_test)
    if not rerun_messages and (rerun.has_passed(*key) or loads_in_rerun):
        return "flaky", False
    if base_run is None:
        return "new", True

    is_reproduced = bool(head_messages & rerun_messages)
    # If the head fails in a sandbox exactly as the base does, the sandbox causes the failure.
    is_sandbox_fault = bool(base_failures) and not is_reproduced and base_messages == rerun_messages
    is_base_complete = base.is_usable and not (base_run.error or base_run.is_partial)
    is_base_result_known = bool(base.get_results(*key)) or is_base_complete or base_run.succeeded
    if is_sandbox_fault or base_failed_to_load or not is_base_result_known:
        return "incomparable", False
    return "old" if is_old else "new", is_reproduced


def _is_subtest_summary(test: TestResult) -> bool:
    return bool(compile_regex(_FAILED_SUBTEST_SUMMARY).match(test.message))
