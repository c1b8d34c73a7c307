"""Finds evidence for a criterion in the tests that it names and the tests that cite its id."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

from gate.analysis.context import AnalysisContext
from gate.analysis.criteria import references
from gate.model.facts.task import Evidence
from gate.model.facts.test_evidence import TestEvidence
from gate.model.outline import TestCase
from gate.model.runs import ExecutionResults, TestResult
from gate.model.task import Criterion, CriterionStatus
from gate.model.tree import FileTree
from gate.support.code_text import compile_regex
from gate.support.formatting import format_code_list
from gate.task.entries import extract_paths

_GENERIC_ID = r"(?i)(?:AC|N?FR|SC|US|REQ|R)?[-_ ]?\d"
"""An id that many tasks use, such as `FR-001`."""
_REQUIRES_PASS = r"(?i)\bpass|\bgreen\b|(?:verified|covered|tested) by|通过|通る|成功"


class _TestSource(NamedTuple):
    path: str
    case: TestCase
    text: str

    @property
    def title(self) -> str:
        return "::".join((*self.case.scope, self.case.name))


def has_complete_test_results(runs: ExecutionResults) -> bool:
    """Return whether every test command ran to its end and listed its tests."""
    if any(command.stage == "test" for command, _ in runs.skipped):
        return False
    head_runs = [
        comparison.head
        for comparison in runs.filter_by_stage("test")
        if comparison.command.run or comparison.command.report
    ]
    return bool(head_runs) and not any(
        run.tests is None or run.is_partial or run.error or run.timed_out for run in head_runs
    )


class LinkedTests:
    def __init__(self, context: AnalysisContext, test_evidence: TestEvidence) -> None:
        self._test_evidence = test_evidence
        self._context = context
        self._change = context.change
        self._runs = context.runs

    def check_required_test(self, criterion: Criterion, name: str) -> Evidence:
        """Check `verify.test`, which only an observed pass satisfies."""
        if results := self._find_results(name):
            return self._assess_named_tests(criterion, results, status_if_skipped="unmet")
        if has_complete_test_results(self._runs):
            return Evidence("unmet", f"No test `{name}` ran.")
        reason = "the run did not list every test" if self._runs.test_commands else "no tests ran"
        return Evidence("unverified", f"`{name}` has no result: {reason}.")

    def find_evidence(self, criterion: Criterion) -> list[Evidence]:
        """Assess the tests that `criterion` names or that cite its id.

        These links are heuristic, so only a failed test gives the status `unmet`.
        """
        description = criterion.description
        names = references.extract_test_references(description)
        if not names and compile_regex(_REQUIRES_PASS).search(description):
            names = list(filter(self._context.roles.is_test_module, extract_paths(description)))
        evidence = []
        for name in names:
            if results := self._find_results(name):
                evidence.append(self._assess_named_tests(criterion, results, "unverified"))
            elif "::" in name and "test" in name.lower():
                evidence.append(Evidence("unverified", f"`{name}` has no result."))
        citation = self._assess_citing_tests(criterion)
        if citation and (citation.status != "unverified" or not evidence):
            evidence.append(citation)
        return evidence

    def _assess_citing_tests(self, criterion: Criterion) -> Evidence | None:
        cites_id = criterion.id and references.create_citation_matcher(criterion.id)
        if not cites_id or not self._runs.test_commands:
            return None
        added: list[TestResult] = []
        existing: list[TestResult] = []
        ambiguous: list[TestResult] = []
        for source in self._candidate_tests:
            if not cites_id(source.title, source.text):
                continue
            results = self._context.evidence.get_results(source.path, source.case)
            if not self._is_cited_on_base(source, cites_id):
                added += results
            elif self._refers_to_this_task(criterion, source.path):
                existing += results
            else:
                ambiguous += results
        # In a language without a parser, a test can cite an id only in its name.
        parsed_paths = {source.path for source in self._candidate_tests}
        for result in self._runs.iter_test_results():
            is_unparsed = result.path in self._change.by_path and result.path not in parsed_paths
            if is_unparsed and cites_id(result.name, ""):
                added.append(result)

        if executed := [result for result in (*existing, *added) if result.outcome != "skipped"]:
            return self._assess_results(criterion, executed, trusted=existing)
        if ambiguous:
            return _create_evidence("unverified", ambiguous, "may be citing another task's id")
        return None

    def _assess_named_tests(
        self, criterion: Criterion, results: list[TestResult], status_if_skipped: CriterionStatus
    ) -> Evidence:
        passed_ids = {result.id for result in results if result.outcome == "passed"}
        skipped = [r for r in results if r.outcome == "skipped" and r.id not in passed_ids]
        if skipped and not any(result.outcome == "failed" for result in results):
            status = "unverified" if passed_ids else status_if_skipped
            return _create_evidence(status, skipped, "was skipped")
        trusted = [] if criterion.is_self_declared else results
        return self._assess_results(criterion, results, trusted)

    def _assess_results(
        self, criterion: Criterion, results: list[TestResult], trusted: list[TestResult]
    ) -> Evidence:
        """`trusted` are the tests whose link to `criterion` does not come from the pull request."""
        if failed := [result for result in results if result.outcome == "failed"]:
            if all(result.id in self._ids_passed_on_rerun for result in failed):
                return _create_evidence("unverified", failed, "failed, then passed")
            return _create_evidence("unmet", failed, "failed")
        analyzed = list(filter(self._is_analyzed, results))
        if not analyzed:
            return _create_evidence("unverified", results, "passed, but could not be analyzed")
        passed = list(filter(self._is_meaningful_pass, analyzed))
        if not passed:
            return _create_evidence("unverified", analyzed, "passed, but cannot fail")
        if trusted := [r for r in trusted if self._is_analyzed(r) and self._is_meaningful_pass(r)]:
            return _create_evidence("met", trusted, "passed")
        return self._compare_with_base(criterion, passed)

    def _compare_with_base(self, criterion: Criterion, passed: list[TestResult]) -> Evidence:
        fails_on_base = {r: self._context.evidence.fails_without_change(r) for r in passed}
        should_fail = criterion.is_self_declared or not criterion.preserves_behavior
        supporting_results = [result for result in passed if fails_on_base[result] is should_fail]
        # Any test of a new module fails on the base, where it cannot even be imported.
        if should_fail and supporting_results and all(map(self._misses_faults, supporting_results)):
            outcome = "passed, but detects no fault in the changed code"
            return _create_evidence("unverified", supporting_results, outcome)
        if supporting_results:
            detail = "and fails without the change" if should_fail else "as it does on the base"
            return _create_evidence("met", supporting_results, f"passed, {detail}")
        if set(fails_on_base.values()) == {None}:
            reason = "was not observed to fail without the change"
        elif should_fail:
            reason = "passes on the base too"
        else:
            reason = "fails on the base, so it does not show preserved behavior"
        return _create_evidence("unverified", passed, f"passed, but {reason}")

    def _misses_faults(self, result: TestResult) -> bool:
        location = self._context.evidence.head_locator.locate_test(result)
        if not location:
            return False
        return not self._test_evidence.detects_fault.get(location.position, True)

    def _is_analyzed(self, result: TestResult) -> bool:
        """Return whether the test's source was analyzed. If not, it may have no assertion."""
        unanalyzed = self._context.index.unanalyzed
        if not unanalyzed:
            return True
        locator = self._context.evidence.head_locator
        location = locator.locate_test(result)
        paths = [location.path] if location else locator.get_suite_files(result.suite)
        return not any(path in unanalyzed for path in (result.path, result.suite, *paths))

    def _is_meaningful_pass(self, result: TestResult) -> bool:
        return result.id not in self._vacuous_test_ids and result.outcome == "passed"

    def _is_cited_on_base(self, source: _TestSource, cites_id: references.CitationMatcher) -> bool:
        file = self._change.by_path.get(source.path)
        if not file:
            return True
        old_tests = self._read_tests(self._change.base, file.old.path) if file.old else ()
        return any(old.title == source.title and cites_id(old.title, old.text) for old in old_tests)

    def _refers_to_this_task(self, criterion: Criterion, test_path: str) -> bool:
        """Return whether an existing citation of the criterion's id cannot mean another task."""
        task, criterion_id = self._context.task, criterion.id or ""
        if not task or criterion.is_self_declared:
            return False
        task_name = posixpath.splitext(posixpath.basename(task.source))[0]
        is_distinctive = re.search(r"[\d-]", task_name)
        base_text = self._change.base.read_text(test_path)
        if is_distinctive and re.search(rf"{re.escape(task_name)}\b", base_text):
            return True
        if task.is_from_issue or not references.is_numbered_id(criterion_id):
            return False
        return not (compile_regex(_GENERIC_ID).match(criterion_id) and self._has_other_tasks)

    def _find_results(self, reference: str) -> list[TestResult]:
        results = list(self._runs.iter_test_results())
        roles, ecosystems = self._context.roles, self._context.registry.ecosystems
        return references.find_results(reference, results, roles, self._get_test_path) or [
            result
            for ecosystem in ecosystems
            for result in results
            if ecosystem.matches_qualified_test_name(reference, result, self._change.head)
        ]

    def _get_test_path(self, result: TestResult) -> str:
        """Return the test's file. `result.suite` may instead be a package, class or root module."""
        roles = self._context.roles
        if roles.is_source(result.suite) and not roles.may_have_inline_tests(result.suite):
            return result.suite
        location = self._context.evidence.head_locator.locate_test(result)
        return location.path if location else result.path or result.suite

    def _read_tests(self, tree: FileTree, path: str) -> list[_TestSource]:
        outline = self._context.index.get_outline(tree, path)
        if not (outline and outline.tests):
            return []
        lines = tree.read_text(path).split("\n")
        # Tests on one long line share one copy of it.
        join_lines = cache(lambda span: "\n".join(lines[span.start - 1 : span.stop - 1]))
        return [_TestSource(path, case, join_lines(case.lines)) for case in outline.tests]

    @cached_property
    def _candidate_tests(self) -> list[_TestSource]:
        """The tests in the changed files and in the files that contain a criterion's id."""
        task, head = self._context.task, self._change.head
        ids = [c.id for c in (task.criteria if task else ()) if c.id and not c.verify]
        spellings = {
            criterion_id.replace("-", separator)
            for criterion_id in filter(references.is_numbered_id, ids)
            for separator in ("-", "_", "")
        }
        paths = [file.path for file in self._change.files if file.new]
        if spellings:
            paths += head.find_files_containing(sorted({*spellings, *map(str.lower, spellings)}))
        test_paths = filter(self._context.roles.may_contain_tests, dict.fromkeys(paths))
        return [source for path in test_paths for source in self._read_tests(head, path)]

    @cached_property
    def _vacuous_test_ids(self) -> set[str]:
        """The ids of the tests with no effective assertion.

        They are not evidence, even though a missing import can make them fail on the base.
        """
        return {
            result.id
            for source in self._candidate_tests
            if source.case.body.defects
            for result in self._context.evidence.get_results(source.path, source.case)
        }

    @cached_property
    def _ids_passed_on_rerun(self) -> set[str]:
        reruns = (comparison.head_rerun for comparison in self._runs.filter_by_stage("test"))
        results = (result for rerun in reruns if rerun for result in rerun.tests or ())
        return {result.id for result in results if result.outcome == "passed"}

    @cached_property
    def _has_other_tasks(self) -> bool:
        task, formats = self._context.task, self._context.task_formats
        task_locations = formats.list_locations(task.source_files if task else ())
        return not set(formats.list_locations(self._change.base_tip.paths)) <= set(task_locations)


def _create_evidence(
    status: CriterionStatus, results: Sequence[TestResult], outcome: str
) -> Evidence:
    test_ids = format_code_list(dict.fromkeys(result.id for result in results), 3)
    return Evidence(status, f"{test_ids} {outcome}.")
