"""Finds the assertions that a test makes through helpers, in its own file or in another."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from gate.model.outline import Assertion, TestCase
from gate.model.tree import FileTree, decode_source
from gate.support.code_text import compile_regex
from gate.syntax.index import SyntaxIndex

_FUNCTION_NAME = r"\b(?:def|func|function|const) +(?:\([^()]*\) *)?(\w+)"
"""It only selects the files to parse."""


class AssertionIndex:
    def __init__(self, index: SyntaxIndex, tree: FileTree) -> None:
        self._index = index
        self._tree = tree

    def iter_assertions(self, path: str, test: TestCase) -> Iterator[Assertion]:
        """Yield the assertions of `test` first. Other files are read only if the caller goes on."""
        functions = [(path, test)]
        visited = {(path, test.lines.start)}
        for caller_path, function in functions:
            yield from function.body.assertions
            for name in sorted(function.body.calls):
                for helper_path, helper in self._find_helpers(caller_path, name):
                    if (helper_path, helper.lines.start) not in visited:
                        visited.add((helper_path, helper.lines.start))
                        functions.append((helper_path, helper))

    def _find_helpers(self, caller_path: str, name: str) -> list[tuple[str, TestCase]]:
        language = self._index.get_language(caller_path)
        return self._list_definitions(caller_path, name) or [
            helper
            for path in self._paths_by_name.get(name, ())
            if self._index.get_language(path) is language
            for helper in self._list_definitions(path, name)
        ]

    def _list_definitions(self, path: str, name: str) -> list[tuple[str, TestCase]]:
        outline = self._index.get_outline(self._tree, path)
        helpers = outline.helpers if outline else ()
        return [(path, helper) for helper in helpers if helper.name == name]

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        index, paths_by_name = self._index, defaultdict(list)
        paths = (p for p in self._tree.paths if index.roles.is_test(p) and index.get_language(p))
        for path, data in self._tree.read_many(paths):
            for name in set(compile_regex(_FUNCTION_NAME).findall(decode_source(data))):
                paths_by_name[name].append(path)
        return paths_by_name
