"""Criteria that the diff or the gate's static checks decide, such as "No new dependencies"."""

import re
from collections.abc import Callable, Collection
from functools import partial

from gate.analysis.context import AnalysisContext
from gate.analysis.documents import list_document_candidates
from gate.analysis.imports.dependencies import iter_dependency_changes
from gate.model.facts import Facts
from gate.model.facts.imports import DependencyChangeKind
from gate.model.facts.task import Evidence
from gate.model.roles import is_changelog, is_doc
from gate.model.task import CriterionStatus
from gate.support.code_text import compile_regex
from gate.support.formatting import format_code_list, format_count

_IS = r"(?: (?:is|are|was|were|has been|have been|(?:must|should) be))?"
_ADDED = rf"(?:{_IS} (?:added|introduced|committed|left|required|needed))?"
_NO = (
    r"(?:(?:adds|introduces|there (?:is|are)) )?no"
    r"|(?:do(?:es)? not|don['’]t) (?:add|introduce)(?: any)?"
)
_NO_DEPENDENCIES = (
    rf"(?:{_NO}) (?:new |additional )?(?:external |third-party )?"
    rf"(?P<runtime>runtime |production )?dependenc(?:y|ies){_ADDED}"
)
_NO_SECRETS = rf"(?:{_NO}) (?:new |hard-?coded )?(?:secrets|credentials){_ADDED}"
_NO_TODOS = rf"(?:{_NO}) new todo(?:s| comments){_ADDED}|no todo(?:s| comments){_IS} added"
_ADDS_TESTS = rf"(?:new |unit )?tests{_IS} (?:added|included|written)|add(?:s|ed)? (?:unit )?tests"
_IS_COVERED = rf"(?:the |all )?(?:new|changed) code{_IS} (?:covered by (?:unit )?tests|tested)"
_DOCUMENT = r"(?:the |an? )?`?(?P<document>change ?log|readme|docs|documentation)(?:\.\w{2,4})?`?"
_UPDATES_DOCUMENT = (
    rf"{_DOCUMENT}(?:{_IS} updated| (?:has|gets|contains) an? (?:new )?entry| entry{_ADDED})",
    rf"(?:update[ds]?|add(?:s|ed)? an entry (?:to|in)) {_DOCUMENT}",
    rf"(?:add(?:s|ed)?|includes?|has) {_DOCUMENT} entry",
)
_ABOUT_ADDITIONS = r"(?i)\b(?:new|add\w*|introduc\w*)\b"


class ChangeCriteria:
    def __init__(
        self, context: AnalysisContext, facts: Facts, reported_rules: Collection[str]
    ) -> None:
        self._context = context
        self._facts = facts
        self._reported_rules = reported_rules

    def check_statement(self, statement: str) -> Evidence | None:
        """Return None unless the whole `statement` is one that the gate can decide."""

        def match(pattern: str) -> re.Match[str] | None:
            return compile_regex(pattern, re.IGNORECASE).fullmatch(statement)

        if dependencies := match(_NO_DEPENDENCIES):
            # A manifest's record does not distinguish runtime from development dependencies, and
            # "No external dependencies" may describe one module or its tests.
            is_about_additions = bool(re.search(_ABOUT_ADDITIONS, statement))
            forbids_all = is_about_additions and not dependencies["runtime"]
            return self._check_dependencies(forbids_all=forbids_all)
        if document := next(filter(None, map(match, _UPDATES_DOCUMENT)), None):
            return self._check_document(document["document"].lower())
        checks: dict[str, Callable[[], Evidence]] = {
            _NO_SECRETS: partial(self._check_rule_is_silent, "secret-added"),
            _NO_TODOS: partial(self._check_rule_is_silent, "todo-added"),
            _ADDS_TESTS: self._check_tests_added,
            _IS_COVERED: self._check_coverage,
        }
        return next((check() for pattern, check in checks.items() if match(pattern)), None)

    def _check_dependencies(self, *, forbids_all: bool) -> Evidence:
        changes = list(iter_dependency_changes(self._context))
        if names := [c.name for c in changes if c.kind is DependencyChangeKind.NEW_PACKAGE]:
            status: CriterionStatus = "unmet" if forbids_all else "unverified"
            return Evidence(status, f"The change adds {format_code_list(dict.fromkeys(names))}.")
        paths = [change.path for change in changes]
        paths += [
            file.path
            for file in self._context.change.files
            if file.new and self._context.roles.is_manifest(file.path)
            if not self._context.head_imports.read_manifest(file.path)
        ]
        paths += [unresolved.path for unresolved in self._facts.unresolved_imports]
        paths += self._facts.unparsed_files  # some manifests are source files, such as `mix.exs`
        if paths:
            return Evidence("unverified", f"{format_code_list(dict.fromkeys(paths))} may add one.")
        return Evidence("met", "No manifest gains a dependency.")

    def _check_document(self, name: str) -> Evidence:
        change, task = self._context.change, self._context.task
        paths = {file.path for file in change.files if not self._context.is_task_file(file.path)}
        if name.startswith("doc"):
            # A docstring or a help text may be the documentation.
            possible = list(paths)
            exact = [path for path in paths if is_doc(path) and not is_changelog(path)]
        elif name == "readme":
            possible = [p for p in list_document_candidates(change, "readme") if p in paths]
            exact = list(filter(is_doc, possible))
        else:
            exact = list(filter(is_changelog, paths))
            possible = [p for p in list_document_candidates(change, "changelog") if p in paths]
        if extended := list(filter(self._has_new_text, exact)):
            return Evidence("met", f"The change adds text to {format_code_list(sorted(extended))}.")
        may_be_met = possible or (task and task.has_earlier_work)
        status: CriterionStatus = "unverified" if may_be_met else "unmet"
        return Evidence(status, f"The change adds no text to the {name}.")

    def _has_new_text(self, path: str) -> bool:
        file = self._context.change.by_path[path]
        old_words = self._context.change.base.read_text(file.old.path).split() if file.old else []
        is_reformatted = old_words == self._context.change.head.read_text(path).split()
        return not is_reformatted and any(map(str.strip, file.get_added_lines().values()))

    def _check_rule_is_silent(self, rule_id: str) -> Evidence:
        if rule_id in self._reported_rules:
            return Evidence("unverified", f"See `{rule_id}`.")
        if paths := self._facts.unanalyzed_files:
            return Evidence("unverified", f"Not analyzed: {format_code_list(sorted(paths))}.")
        return Evidence("met", f"`{rule_id}` has no finding.")

    def _check_tests_added(self) -> Evidence:
        if count := sum(self._facts.test_evidence.detects_fault.values()):
            return Evidence("met", f"A fault is detected by {format_count(count, 'changed test')}.")
        return Evidence("unverified", "No added or edited test was observed to detect a fault.")

    def _check_coverage(self) -> Evidence:
        evidence = self._facts.test_evidence
        total = evidence.statement_count
        if not total or any(file.unmeasured_reason for file in evidence.files):
            return Evidence("unverified", "The coverage of the changed code was not measured.")
        is_met = evidence.executed_count == total and not evidence.ineffective_tests
        text = f"{evidence.executed_count:,} of {format_count(total, 'changed statement')} ran."
        return Evidence("met" if is_met else "unverified", text)
