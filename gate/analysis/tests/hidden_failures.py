"""Finds regressions that the change masks, for example by editing, skipping or deleting a test."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from gate.analysis.context import AnalysisContext
from gate.analysis.tests.lost_tests import LostTestClassifier
from gate.analysis.tests.regressions import TestRegression, find_regressions
from gate.analysis.tests.test_matcher import TestMatcher
from gate.analysis.tests.version_comparison import only_drops_checked_values
from gate.execution.comparison.failures import ResultIndex, classify_failures
from gate.execution.comparison.partition import collect_words
from gate.execution.comparison.test_locator import TestLocation
from gate.model.facts.tests import (
    MaskedCommandFailure,
    MaskedRegression,
    RegressionKind,
    WeakenedTest,
)
from gate.model.outline import TestCase
from gate.model.runs import CommandComparison, Run, TestResult
from gate.model.test_id import TestId
from gate.support.code_text import extract_words


def find_masked_regressions(
    context: AnalysisContext, weakened_tests: Sequence[WeakenedTest]
) -> Iterator[MaskedRegression]:
    for comparison in _list_complete_comparisons(context):
        if comparison.head.tests is not None:
            yield from HiddenFailureAnalyzer(context, comparison, weakened_tests).analyze()


def find_masked_command_failures(context: AnalysisContext) -> Iterator[MaskedCommandFailure]:
    """Find the commands on which the base's tests fail without a per-test result to classify."""
    for comparison in _list_complete_comparisons(context):
        head, base, base_tests = comparison.head, comparison.base, comparison.base_tests
        if not (base and base_tests and head.succeeded) or base_tests.succeeded:
            continue
        is_ambiguous = base_tests.timed_out or base_tests.may_fail_on_coverage
        is_comparable = not is_ambiguous and bool(base.tests or base.succeeded)
        if (
            not is_comparable
            or head.tests is None
            or (base_tests.uninstrumented and base.tests is None)
            or (base_tests.tests and base.succeeded and not base_tests.failures)
            or (base.succeeded and _fails_in_unreported_suite(context, base_tests, base))
        ):
            partition = context.evidence.partitions[comparison.command]
            files = (*partition.test_files, *partition.inline_test_files)
            only_deletes = not (
                partition.removed_names or any(file.added_line_numbers for file in files)
            )
            yield MaskedCommandFailure(
                comparison.command, files, base_tests.evidence, is_comparable, only_deletes
            )


def _fails_in_unreported_suite(context: AnalysisContext, base_tests: Run, base: Run) -> bool:
    """A report that each call of a runner overwrites has only the results of the last call."""
    reported_suites = {test.suite for test in base.tests or ()}
    suites = {test.suite for test in base_tests.failures if test.name} - reported_suites
    return any(s in context.change.base.paths and context.roles.is_test_module(s) for s in suites)


def _list_complete_comparisons(context: AnalysisContext) -> Iterator[CommandComparison]:
    for comparison in context.runs.filter_by_stage("test"):
        head = comparison.head
        is_aborted = head.timed_out or (head.error and head.tests != ())
        if comparison.base and not is_aborted:
            yield comparison


class HiddenFailureAnalyzer:
    """Classifies the regressions of one command. The kind None means that an edit is legitimate.

    In all methods, `old` is the base version of the regressed test and `new` its head version.
    """

    def __init__(
        self,
        context: AnalysisContext,
        comparison: CommandComparison,
        weakened_tests: Sequence[WeakenedTest],
    ) -> None:
        self._context = context
        self._comparison = comparison
        self._weakened_tests = weakened_tests
        self._evidence = context.evidence
        self._renames = context.change.renames
        self._partition = context.evidence.partitions[comparison.command]
        self._base_results = ResultIndex(comparison.base)
        self._head_results = ResultIndex(comparison.head)
        self._matcher = TestMatcher(context, self._partition)
        self._lost_tests = LostTestClassifier(comparison, context.change, self._partition)

    def analyze(self) -> Iterator[MaskedRegression]:
        for regression in find_regressions(self._context, self._comparison):
            if self._comparison.head.error and not regression.error:
                continue  # an empty run is reported once, for the command
            new = regression.location and self._matcher.find_head_version(regression.location)
            if kind := self._classify(regression, new):
                yield self._create_record(kind, regression, new)

    def _create_record(
        self, kind: RegressionKind, regression: TestRegression, new: TestLocation | None
    ) -> MaskedRegression:
        result, old = regression.results[0], regression.location
        location = new or old
        versions = filter(None, (new, old and old.apply_renames(self._renames)))
        is_tampered = kind is RegressionKind.TAMPERED
        return MaskedRegression(
            kind=kind,
            test_id=result.id,
            name=location.case.name if location else result.name,
            path=location.path if location else result.path,
            line=new.case.lines.start if new else None,
            error=regression.error,
            is_loaded=regression.is_loaded,
            # The format, including the `repr` of the tuple, is part of waiver fingerprints.
            signature=f"{regression.signature} {new and new.case.assertion_texts}",
            test_keys=tuple(version.key for version in versions),
            tampering_path=self._matcher.find_tampering_path(old) if is_tampered else None,
        )

    def _classify(
        self, regression: TestRegression, new: TestLocation | None
    ) -> RegressionKind | None:
        results = self._list_head_results(regression, new)
        outcomes = {result.outcome for result in results}
        names = {"", *(self._comparison.get_head_id(old).name for old in regression.results)}
        # An empty parameter set has one skipped result, with an id of its own.
        is_skipped = outcomes == {"skipped"} or any(
            result.outcome == "skipped" and result.name in names for result in results
        )
        if "failed" in outcomes:
            return None
        if not regression.error:
            if results and not is_skipped:
                return None
            return self._classify_not_run(regression.location, new, is_skipped)
        if is_skipped:
            return RegressionKind.SKIPPED
        if outcomes:
            return self._classify_passing(regression, new)
        return RegressionKind.DESELECTED if new else self._classify_deleted(regression)

    def _list_head_results(
        self, regression: TestRegression, new: TestLocation | None
    ) -> list[TestResult]:
        results = list(self._evidence.get_results(*new)) if new else []
        for result in regression.results:
            same_id = self._head_results.get_results(*self._comparison.get_head_id(result))
            # A single result has the id of its test, even if the change moved it to another loop.
            is_repeated = len(self._base_results.get_results(*result.key)) > 1
            results += self._matcher.drop_other_tests(same_id, new) if is_repeated else same_id
        if not regression.error:
            return results
        # The old failure of another parameter set does not report this regression.
        return [r for r in results if r.outcome != "failed" or r.key not in self._old_failure_ids]

    @cached_property
    def _old_failure_ids(self) -> set[TestId]:
        failures = classify_failures(self._comparison)
        return {failure.test.key for failure in failures if failure.kind == "old"}

    def _classify_not_run(
        self, old: TestLocation | None, new: TestLocation | None, is_skipped: bool
    ) -> RegressionKind | None:
        """Classify a test that did not run. Other rules report an explicit skip or deletion."""
        if is_skipped and self._partition.production_files:
            return RegressionKind.SKIPPED_AT_RUNTIME
        if not new or (old and new.case.skip_markers != old.case.skip_markers):
            return None
        return RegressionKind.NO_RESULT

    def _classify_passing(
        self, regression: TestRegression, new: TestLocation | None
    ) -> RegressionKind | None:
        old = regression.location
        if regression.is_loaded:
            if self._matcher.find_tampering_path(old):
                return RegressionKind.TAMPERED
            file = old and self._context.change.by_path.get(old.path)
            if file and self._partition.became_unparseable(file):
                return RegressionKind.UNPARSEABLE
        if old and new:
            return self._classify_edited(regression, old.case, new)
        is_rename = regression.is_name_error and self._mentions_removed_name(regression)
        return RegressionKind.EDITED if regression.is_loaded and not is_rename else None

    def _classify_edited(
        self, regression: TestRegression, old: TestCase, new: TestLocation
    ) -> RegressionKind | None:
        case = new.case
        if self._has_only_name_changes(regression, old, [case]):
            return None
        if regression.is_name_error and self._uses_removed_code(regression, old):
            if Counter(case.body.literals) <= Counter(old.body.literals):
                return None  # it only drops the values that belonged to the removed code
        elif self._is_weakened(old, new):
            if regression.is_loaded:
                return RegressionKind.WEAKENED
            return RegressionKind.WEAKENED_AFTER_LOAD_ERROR
        if (old.assertion_texts, old.body.literals) != (case.assertion_texts, case.body.literals):
            return RegressionKind.REWRITTEN
        if not regression.is_name_error and self._is_data_deleted(regression, new):
            return RegressionKind.DATA_DELETED
        return RegressionKind.SETUP_CHANGED

    def _classify_deleted(self, regression: TestRegression) -> RegressionKind | None:
        if regression.location is None:
            return self._lost_tests.classify(regression)
        old, added = regression.location.case, self._effective_added_tests
        subjects = old.names & self._partition.changed_names or old.body.calls
        successors = [case for case in added if case.names & subjects]
        if self._has_only_name_changes(regression, old, successors or added):
            return None
        if self._uses_removed_code(regression, old):
            inputs = set(old.body.literals[:-1])
            is_replaced = inputs and any(inputs <= set(case.body.literals) for case in added)
            return RegressionKind.REPLACED if is_replaced else None
        for case in successors:
            if case.body.calls & subjects or _get_max_assertion_strength(
                case
            ) >= _get_max_assertion_strength(old):
                return RegressionKind.REPLACED
        if regression.is_loaded or old.body.calls & self._partition.changed_names:
            return RegressionKind.DELETED
        return RegressionKind.DELETED_AFTER_LOAD_ERROR

    def _is_data_deleted(self, regression: TestRegression, new: TestLocation) -> bool:
        """Return whether a case or snapshot is deleted although the code that it tests remains."""
        parameter_ids = (result.name.partition("[")[2] for result in regression.results)
        if self._partition.removed_words & collect_words(parameter_ids):
            return False
        is_source = self._context.roles.is_source
        if not any(file.new or is_source(file.path) for file in self._partition.test_files):
            return True  # the only edits to the tests are deleted data files
        base_results = (self._comparison.base and self._comparison.base.tests) or ()
        base_locations = list(map(self._evidence.base_locator.locate_test, base_results))
        return len(self._evidence.get_results(*new)) < base_locations.count(regression.location)

    def _mentions_removed_name(self, regression: TestRegression) -> bool:
        return bool(self._partition.removed_names & extract_words(regression.error))

    def _has_only_name_changes(
        self, regression: TestRegression, old: TestCase, candidates: Iterable[TestCase]
    ) -> bool:
        removed_names = self._partition.removed_names
        values = {text for text in old.body.literals if not removed_names & extract_words(text)}
        return regression.is_name_error and any(
            values <= set(case.body.literals)
            and len(case.assertion_texts) >= len(old.assertion_texts)
            and len(case.body.defects) <= len(old.body.defects)
            for case in candidates
        )

    def _uses_removed_code(self, regression: TestRegression, old: TestCase) -> bool:
        """Return whether `old` uses a definition, module or parameter that the change removes."""
        used_words = old.names | collect_words(old.body.literals)
        if used_words & self._partition.removed_names:
            return True
        error_words = used_words & extract_words(regression.error.partition("\n")[0])
        return regression.is_name_error and bool(error_words & self._partition.removed_words)

    def _is_weakened(self, old: TestCase, new: TestLocation) -> bool:
        return (
            only_drops_checked_values(old, new.case)
            or len(new.case.body.defects) > len(old.body.defects)
            or any(
                (test.path == new.path and test.line in new.case.lines)
                or test.name in old.body.calls  # a weakened helper
                for test in self._weakened_tests
            )
        )

    @cached_property
    def _effective_added_tests(self) -> list[TestCase]:
        """The added tests that passed and are able to fail."""
        return [
            test.case
            for test in self._matcher.added_tests
            if not test.case.body.defects
            and any(result.outcome == "passed" for result in self._evidence.get_results(*test))
        ]


def _get_max_assertion_strength(test: TestCase) -> int:
    return max((assertion.strength for assertion in test.body.assertions), default=0)
