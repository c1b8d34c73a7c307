"""Decides from the tests' source whether the change can have caused a skip."""

from functools import cache, cached_property

from gate.execution.comparison.partition import ChangePartition, collect_words
from gate.execution.comparison.test_locator import TestLocator
from gate.model.change import Change
from gate.model.outline import Definition, MarkerEffect, Outline
from gate.model.runs import TestResult
from gate.support.code_text import extract_words

_MIN_REASON_LENGTH = 8
"""A shorter reason does not identify the code that skips the test."""


class SkipExplainer:
    def __init__(self, change: Change, partition: ChangePartition, locator: TestLocator) -> None:
        self._change = change
        self._partition = partition
        self._locator = locator
        self._is_reason_explained = cache(self._explain_reason)
        self._get_sources = cache(self._read_sources)

    def is_explained(self, test: TestResult) -> bool:
        location = self._locator.locate_test(test)
        if not (location and location.case.skip_markers):
            return self._is_reason_explained(test.message.partition("\n")[0])
        if not self._partition.changed_names.isdisjoint(collect_words(location.case.skip_markers)):
            return False
        conditions = [
            marker.text
            for marker in location.case.markers
            if marker.effect is MarkerEffect.CONDITIONAL_SKIP
        ]
        return not conditions or self._is_independent(conditions, location.path)

    def _explain_reason(self, reason: str) -> bool:
        if len(reason) < _MIN_REASON_LENGTH or self._partition.test_support_files:
            return False
        paths = self._change.head.find_files_containing([reason], self._change.roles.is_source)
        return bool(paths) and all(self._defines_fixed_marker(path, reason) for path in paths)

    def _defines_fixed_marker(self, path: str, reason: str) -> bool:
        """Return whether `reason` occurs in `path` only in markers that the change cannot affect.

        The change must neither edit such a marker nor apply it to further tests.
        """
        change, edited_files = self._change, self._partition.edited_test_files
        outline = self._locator.get_outline(path)
        if not (outline and change.roles.is_test(path)) or change.by_path.get(path) in edited_files:
            return False
        markers = {
            definition.name: source
            for definition, source in self._get_sources(path).items()
            if definition.kind == "variable" and reason in source and "skip" in source
        }
        marker_count = sum(source.count(reason) for source in markers.values())
        added_lines = (line for file in edited_files for line in file.get_added_lines().values())
        return (
            marker_count == change.head.read_text(path).count(reason)
            and not self._may_use_project_code(outline)
            and collect_words(added_lines).isdisjoint(markers)
            and self._is_independent([*markers.values()], path)
        )

    def _may_use_project_code(self, outline: Outline) -> bool:
        modules = [entry.module for entry in outline.imports]
        is_relative = any(module.startswith(".") for module in modules)
        return bool(outline.package or is_relative or collect_words(modules) & self._module_words)

    @cached_property
    def _module_words(self) -> set[str]:
        return collect_words(filter(self._change.roles.is_source, self._change.head.paths))

    def _is_independent(self, conditions: list[str], path: str) -> bool:
        """A condition also depends on the definitions that it names, and on optional imports."""
        words = collect_words([*conditions, *self._locator.list_optional_imports(path)])
        sources = dict(self._get_sources(path))
        while named := [definition for definition in sources if definition.name in words]:
            words.update(*(extract_words(sources.pop(definition)) for definition in named))
        return self._partition.affected_names.isdisjoint(words)

    def _read_sources(self, path: str) -> dict[Definition, str]:
        """Return the source of each top-level definition in `path`."""
        outline = self._locator.get_outline(path)
        lines = self._change.head.read_text(path).split("\n")
        return {
            definition: "\n".join(lines[definition.lines.start - 1 : definition.lines.stop - 1])
            for definition in (outline.definitions if outline else ())
            if not definition.scope
        }
