"""Finds the head version of a test that ran on the base, and edits that tamper with it."""

from collections.abc import Iterator
from functools import cached_property

from gate.analysis.context import AnalysisContext
from gate.execution.comparison.partition import ChangePartition
from gate.execution.comparison.test_locator import TestLocation
from gate.model.change import FileChange
from gate.model.runs import TestResult
from gate.support.code_text import compile_regex

_REPLACEMENT = r"(?i)\b(?:patch|setattr|spyOn|mock|stub)\b|\.\w+\s*=[^=]|^(?:def|function) "
_UNCALLED_NAME = r"\w+\b(?!\()|(?<=^def )\w+|(?<=^function )\w+"


class TestMatcher:
    def __init__(self, context: AnalysisContext, partition: ChangePartition) -> None:
        self._partition = partition
        self._base_locator = context.evidence.base_locator
        self._head_locator = context.evidence.head_locator
        self._renames = context.change.renames
        syntaxes = (language.test_syntax for language in context.registry.languages.values())
        self._runner_override = "|".join(syntax.runner_override for syntax in syntaxes)

    @cached_property
    def added_tests(self) -> list[TestLocation]:
        """The head's tests that the base does not have in the same file and scope."""
        files = self._partition.test_files + self._partition.inline_test_files
        base_tests = self._base_locator.list_tests(file.old.path for file in files if file.old)
        head_tests = self._head_locator.list_tests(file.new.path for file in files if file.new)
        base_keys = {test.apply_renames(self._renames).key for test in base_tests}
        return [test for test in head_tests if test.key not in base_keys]

    def find_head_version(self, old: TestLocation) -> TestLocation | None:
        """Return the last definition of `old` in its own file, or else in another changed file."""
        base, head = self._base_locator, self._head_locator
        duplicates = [test for test in base.list_tests([old.path]) if test.key == old.key]
        other_titles = {test.case.wrapper_titles for test in duplicates} - {old.case.wrapper_titles}
        old = old.apply_renames(self._renames)
        kept = [
            test
            for test in head.list_tests([old.path])
            if test.key == old.key and test.case.wrapper_titles not in other_titles
        ]
        if len(kept) == len(duplicates) and any(title.is_computed for title in old.case.titles):
            # Such tests do not shadow each other, so they pair by their order.
            return kept[[test.case.lines for test in duplicates].index(old.case.lines)]
        moved = [test for test in self.added_tests if test.case.name == old.case.name]
        return next(reversed(kept or moved), None)

    def drop_other_tests(
        self, results: list[TestResult], new: TestLocation | None
    ) -> list[TestResult]:
        """Drop the head's `results` whose reported line is in another test than `new`."""

        def is_of_other_test(result: TestResult) -> bool:
            test = self._head_locator.locate_test(result)
            return bool(
                new and test and test.position != new.position and test.declares_computed(result)
            )

        return [result for result in results if not is_of_other_test(result)]

    def find_tampering_path(self, old: TestLocation | None) -> str | None:
        """Return the file in which the change overrides the runner or mocks the code under test."""
        subjects = old.case.body.calls & self._partition.changed_names if old else frozenset()
        support_paths = {file.path for file in self._partition.test_support_files}
        for file in self._partition.test_files:
            if file.path in support_paths or (old and old.path in file.paths):
                lines = self._iter_applicable_lines(file, old)
                if any(self._is_tampering(line, subjects) for line in lines):
                    return file.path
        return None

    def _iter_applicable_lines(self, file: FileChange, old: TestLocation | None) -> Iterator[str]:
        """Yield the added lines of `file` that belong to no test other than `old`."""
        cases = (test.case for test in self._head_locator.list_tests([file.path]))
        other_cases = (case for case in cases if not old or case.name != old.case.name)
        excluded = {number for case in other_cases for number in case.lines}
        return (text for number, text in file.get_added_lines().items() if number not in excluded)

    def _is_tampering(self, line: str, subjects: frozenset[str]) -> bool:
        is_replacement = compile_regex(_REPLACEMENT).search(line)
        if is_replacement and subjects.intersection(compile_regex(_UNCALLED_NAME).findall(line)):
            return True
        return bool(compile_regex(self._runner_override).search(line))
