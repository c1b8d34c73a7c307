"""Determines the status of each criterion, from its `verify` key or from its description."""

from collections.abc import Iterator
from functools import cached_property

from gate.analysis.context import AnalysisContext
from gate.analysis.criteria.builtin_criteria import BuiltinCriteria
from gate.analysis.criteria.file_checks import verify_files
from gate.analysis.criteria.linked_tests import LinkedTests
from gate.analysis.criteria.matched_tests import MatchedTests
from gate.analysis.criteria.references import create_citation_matcher
from gate.model.facts.task import CriterionAssessment, Evidence
from gate.model.facts.test_evidence import TestEvidence
from gate.model.task import NO_EVIDENCE, Criterion, Verification
from gate.support.code_text import compile_regex
from gate.support.formatting import format_list
from gate.task.entries import extract_paths
from gate.task.markdown import find_code_spans

_STATUSES_BY_SEVERITY = ("unmet", "unverified", "met")
_WORD = r"(?a)[A-Za-z_]\w{2,}"
_COMPOUND_IDENTIFIER = r"[a-z]_[a-z]|[a-z][A-Z]|[A-Z]_[A-Z]"


class CriteriaAssessor:
    def __init__(
        self,
        context: AnalysisContext,
        builtin_criteria: BuiltinCriteria,
        test_evidence: TestEvidence,
    ) -> None:
        self._context = context
        self._criteria = context.task.criteria if context.task else ()
        self._builtin_criteria = builtin_criteria
        self._linked_tests = LinkedTests(context, test_evidence)
        self._matched_tests = MatchedTests(context, self._criteria, test_evidence)

    def assess_criteria(self) -> tuple[CriterionAssessment, ...]:
        return tuple(map(self._assess_criterion, self._criteria))

    def _assess_criterion(self, criterion: Criterion) -> CriterionAssessment:
        if criterion.verify:
            evidence = list(self._check_verification(criterion, criterion.verify))
        else:
            evidence = list(self._builtin_criteria.find_evidence(criterion))
            evidence = evidence or self._linked_tests.find_evidence(criterion)
        if not evidence:
            match = self._matched_tests.find_evidence(criterion)
            hints = " ".join(self._list_hints(criterion))
            evidence = [match or Evidence("unverified", hints or NO_EVIDENCE)]
        worst_status = min((status for status, _ in evidence), key=_STATUSES_BY_SEVERITY.index)
        texts = dict.fromkeys(text for status, text in evidence if status == worst_status)
        return CriterionAssessment(criterion, worst_status, " ".join(texts))

    def _check_verification(self, criterion: Criterion, verify: Verification) -> Iterator[Evidence]:
        if verify.test:
            yield self._linked_tests.check_required_test(criterion, verify.test)
        if verify.run:
            yield self._check_command(verify.run)
        if verify.untrusted_run:
            reason = "only an agreed task file may define one"
            yield Evidence("unverified", f"Its command was not run: {reason}.")
        yield from verify_files(verify, self._context, is_self_declared=criterion.is_self_declared)

    def _check_command(self, script: str) -> Evidence:
        comparisons = self._context.runs.filter_by_stage("criterion")
        run = next((c.head for c in comparisons if c.command.run == script), None)
        if run is None:
            return Evidence("unverified", f"`{script}` was not run.")
        if run.succeeded:
            return Evidence("met", f"`{script}` succeeded.")
        outcome = "timed out" if run.timed_out else "failed"
        return Evidence("unmet", f"`{script}` {outcome}:\n{run.evidence}")

    def _list_hints(self, criterion: Criterion) -> Iterator[str]:
        if criterion.id and create_citation_matcher(criterion.id):
            citation = f"Requirement {criterion.id}" if criterion.id[0].isdigit() else criterion.id
            if citation not in criterion.description:
                yield f"A test can cite `{citation}`."
        if related_code := list(self._find_related_code(criterion.description)):
            yield f"Related code, which is not proof: {format_list(related_code)}."

    def _find_related_code(self, description: str) -> Iterator[str]:
        for path in extract_paths(description):
            if path in self._context.change.by_path:
                yield f"{path} changed"
        code_spans = (span for span in find_code_spans(description) if "/" not in span)
        code_words = {word for span in code_spans for word in _extract_words(span)}
        for word in dict.fromkeys(_extract_words(description)):
            is_identifier = word in code_words or compile_regex(_COMPOUND_IDENTIFIER).search(word)
            if is_identifier and (location := self._first_locations.get(word)):
                yield f"`{word}` at {location}"

    @cached_property
    def _first_locations(self) -> dict[str, str]:
        """The first added line, as `path:line`, that contains each word of the criteria."""
        words = {word for c in self._criteria for word in _extract_words(c.description)}
        locations: dict[str, str] = {}
        for file in self._context.change.files:
            if self._context.task_formats.is_task_file(file.path):
                continue
            for number, line in file.get_added_lines().items():
                for word in words.intersection(_extract_words(line)):
                    locations.setdefault(word, f"{file.path}:{number}")
        return locations


def _extract_words(text: str) -> list[str]:
    return compile_regex(_WORD).findall(text)
