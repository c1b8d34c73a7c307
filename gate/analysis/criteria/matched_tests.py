"""Finds evidence for a criterion in the changed tests whose wording matches it."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from gate.analysis.context import AnalysisContext
from gate.analysis.criteria.wording import parse_criterion, parse_test
from gate.analysis.criteria.wording_matches import WordingMatch, match_criteria
from gate.analysis.tests.test_changes import LocatedTest
from gate.model.facts.task import Evidence
from gate.model.facts.test_evidence import TestEvidence
from gate.model.task import Criterion
from gate.support.formatting import format_code_list


class MatchedTests:
    def __init__(
        self, context: AnalysisContext, criteria: Sequence[Criterion], test_evidence: TestEvidence
    ) -> None:
        self._context = context
        self._descriptions = [criterion.description for criterion in criteria]
        self._detects_fault = test_evidence.detects_fault

    def find_evidence(self, criterion: Criterion) -> Evidence | None:
        """A match is a heuristic, so the status is never `unmet`."""
        if not (self._tests and (match := self._matches[criterion.description])):
            return None
        tests = [self._tests[index] for index in match.test_indexes]
        if not match.is_complete:
            return Evidence("unverified", f"{_format_names(tests)} may check a part of it.")
        for test in tests:
            if defect := self._find_defect(criterion, test):
                name = _format_names([test])
                return Evidence("unverified", f"{name} has similar wording, but {defect}.")
        detail = "passed, and detects a fault" if len(tests) == 1 else "each detect a fault"
        return Evidence("met", f"Matched by wording: {_format_names(tests)} {detail}.")

    def _find_defect(self, criterion: Criterion, test: LocatedTest) -> str | None:
        """Return why `test` is not evidence, or None if it is."""
        file, case = test
        results = self._context.evidence.get_results(file.path, case)
        outcomes = {result.outcome for result in results}
        if outcomes != {"passed"}:
            return "it did not pass" if outcomes else "it has no result"
        detects_fault = self._detects_fault.get((file.path, case.lines.start))
        if not detects_fault:
            return f"it {'was not tried on a' if detects_fault is None else 'detects no'} fault"
        fails_on_base = set(map(self._context.evidence.fails_without_change, results))
        if criterion.preserves_behavior and not criterion.is_self_declared:
            return "it fails on the base" if True in fails_on_base else None
        return "it passes on the base too" if fails_on_base == {False} else None

    @cached_property
    def _tests(self) -> list[LocatedTest]:
        return self._context.test_changes.list_changed_tests()

    @cached_property
    def _matches(self) -> dict[str, WordingMatch | None]:
        criteria = list(map(parse_criterion, self._descriptions))
        files = {file.path: file for file, _ in self._tests}
        added_lines = {path: file.get_added_lines() for path, file in files.items()}
        tests = [
            parse_test(file.path, case, _join_lines(added_lines[file.path], case.lines))
            for file, case in self._tests
        ]
        return dict(zip(self._descriptions, match_criteria(criteria, tests), strict=True))


def _join_lines(lines: Mapping[int, str], numbers: range) -> str:
    return "\n".join(lines[number] for number in numbers if number in lines)


def _format_names(tests: Sequence[LocatedTest]) -> str:
    return format_code_list(f"{file.path}::{case.name}" for file, case in tests)
