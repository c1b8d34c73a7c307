"""Finds the tests whose base version passes on the base's code and not on the head's."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from copy import replace

from msgspec import Struct

from gate.analysis.context import AnalysisContext
from gate.analysis.tests.test_matcher import TestMatcher
from gate.execution.comparison.failures import (
    ResultIndex,
    index_repetition,
    index_reported_failures,
)
from gate.execution.comparison.repeated_ids import list_added_failures, still_passes
from gate.execution.comparison.signatures import create_signature
from gate.execution.comparison.test_locator import TestLocation
from gate.model.runs import CommandComparison, TestResult
from gate.support.code_text import compile_regex

# Defaults for a missing failure message. They are part of waiver fingerprints.
_DEFAULT_TEST_ERROR = "It fails."
_DEFAULT_BUILD_ERROR = "It does not build."


class TestRegression(Struct, frozen=True):
    results: list[TestResult]
    """The base's results for the affected parameter sets of one test."""
    location: TestLocation | None
    error: str
    """Empty if the test did not fail, but is skipped or has no result on the head."""
    is_loaded: bool
    """False if the test's file fails to import or compile, so that the test itself did not run."""
    is_name_error: bool
    """True if the test fails on an undefined name or a changed signature, not on a value."""
    signature: str
    """The id and `error` of the first result, without the text that differs between runs."""


def find_regressions(
    context: AnalysisContext, comparison: CommandComparison
) -> Iterator[TestRegression]:
    """Omit the tests that also fail in the head's run, which reports them."""
    syntaxes = (language.test_syntax for language in context.registry.languages.values())
    name_error = "|".join(syntax.name_error for syntax in syntaxes)
    by_test: dict[Hashable, list[TestRegression]] = defaultdict(list)
    for result, failure in _RegressionFinder(context, comparison).find_results():
        location = context.evidence.base_locator.locate_test(result)
        error, is_loaded = (failure.message, bool(failure.name)) if failure else ("", True)
        is_name_error = not is_loaded or bool(compile_regex(name_error).search(error))
        signature = _create_signature(result, failure)
        by_test[location.position if location else result.id].append(
            TestRegression([result], location, error, is_loaded, is_name_error, signature)
        )
    for regressions in by_test.values():
        # Failing parameter sets take precedence over those that only have no result.
        selected = [regression for regression in regressions if regression.error] or regressions
        yield replace(selected[0], results=[regression.results[0] for regression in selected])


def _create_signature(result: TestResult, failure: TestResult | None) -> str:
    if not (failure and failure.name):
        return create_signature(result._replace(message=failure.message if failure else ""))
    return create_signature(failure, result)


class _RegressionFinder:
    """A test's *rows* are the results with its id. A loop with a constant title has several."""

    def __init__(self, context: AnalysisContext, comparison: CommandComparison) -> None:
        self._comparison = comparison
        self._partition = context.evidence.partitions[comparison.command]
        self._matcher = TestMatcher(context, self._partition)
        self._locate_test = context.evidence.base_locator.locate_test
        self._base = ResultIndex(comparison.base)
        self._head = ResultIndex(comparison.head)
        self._base_tests = index_repetition(comparison.base_tests, comparison.base)

    def find_results(self) -> Iterator[tuple[TestResult, TestResult | None]]:
        """Yield each regressed result of the base, and its failure on the head's code if any."""
        comparison, base_tests = self._comparison, self._comparison.base_tests
        reported_results = index_reported_failures(comparison)
        head_stopped_early = comparison.head.failures and comparison.head.is_partial
        # Equal rows are compared together, so one of them represents all.
        for result in dict.fromkeys((comparison.base and comparison.base.tests) or ()):
            head_id = comparison.get_head_id(result)
            if result.outcome != "passed" or reported_results.get_failures(*head_id):
                continue
            old_rows, new_rows = self._base.get_results(*result.key), self._list_head_rows(result)
            rows_on_head_code = self._base_tests.get_own_results(*result.key)
            passes_on_head_code = still_passes(old_rows, rows_on_head_code)
            if new_rows:
                if passes_on_head_code:
                    continue
            elif comparison.has_shifted_shard and (
                passes_on_head_code or not self._partition.production_files
            ):
                continue
            if failure := self._find_failure(result):
                yield result, failure._replace(message=failure.message or _DEFAULT_TEST_ERROR)
            elif base_tests and not (base_tests.tests or base_tests.succeeded):
                output = base_tests.output or _DEFAULT_BUILD_ERROR
                yield result, TestResult(result.suite, "", "failed", output)
            elif not (still_passes(old_rows, new_rows) or head_stopped_early):
                yield result, None

    def _list_head_rows(self, result: TestResult) -> list[TestResult]:
        """If rows are missing, the remaining ones may all belong to another test."""
        rows = self._head.get_results(*self._comparison.get_head_id(result))
        has_missing_rows = 0 < len(rows) < len(self._base.get_results(*result.key))
        if has_missing_rows and (location := self._locate_test(result)):
            return self._matcher.drop_other_tests(rows, self._matcher.find_head_version(location))
        return rows

    def _find_failure(self, result: TestResult) -> TestResult | None:
        """Return the failure that the head's code causes in the base's test of `result`."""
        old_rows = self._base.get_results(*result.key)
        rows = self._base_tests.get_own_results(*result.key)
        failures = self._base_tests.get_failures(*result.key)
        if failures and rows and len(old_rows) > 1:
            location = self._locate_test(result)
            failures = list_added_failures(old_rows, rows)
            failures = [failure for failure in failures if self._locate_test(failure) == location]
        return next(iter(failures), None)
