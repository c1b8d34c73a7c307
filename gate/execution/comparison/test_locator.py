"""Maps a test result to the test's definition in a tree."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

from gate.model.outline import Outline, TestCase, Title
from gate.model.runs import Selection, TestResult
from gate.model.test_id import TestId
from gate.model.tree import FileTree
from gate.support.code_text import has_word
from gate.syntax.index import SyntaxIndex

_WRAPPER_SUFFIX = re.compile(r" (?:\([^()]+\)|\[[^\[\]]+\])$")
"""What a project's wrapper of `it` may append to a title, as in `reads a body (node)`."""


class TestLocation(NamedTuple):
    path: str
    case: TestCase

    @property
    def position(self) -> tuple[str, int]:
        return self.path, self.case.lines.start

    @property
    def key(self) -> Hashable:
        """Equal for tests with the same scope and title, whose results may have the same ids."""
        return self.path, self.case.scope, self.case.name

    def declares_computed(self, result: TestResult) -> bool:
        """Return whether this test has a computed title, and contains the line of `result`."""
        has_line = result.path == self.path and (result.line or 0) in self.case.lines
        return has_line and any(title.is_computed for title in self.case.titles)

    def apply_renames(self, renames: Mapping[str, str]) -> TestLocation:
        """Return this location in the base with the path that its file has on the head."""
        return self._replace(path=renames.get(self.path, self.path))


class TestLocator:
    def __init__(self, index: SyntaxIndex, tree: FileTree) -> None:
        self._index = index
        self._tree = tree
        self.get_suite_files = cache(self._list_suite_files)
        self._get_tests_by_name = cache(self._index_tests_by_name)
        self._get_evaluated_tests = cache(self._index_evaluated_tests)
        self._get_base_classes = cache(self._find_base_classes)
        self._get_title_matches = cache(self._match_titles)
        self._find_test = cache(self._search_suite)

    def get_outline(self, path: str) -> Outline | None:
        return self._index.get_outline(self._tree, path)

    def locate_test(self, result: TestResult) -> TestLocation | None:
        test_id = self.strip_parameters(result.key)
        # Only the reported line distinguishes two tests whose computed titles match equally.
        if result.line and len(matches := self._get_title_matches(*test_id)) > 1:
            declaring_tests = [test for test in matches if test.declares_computed(result)]
            if len(declaring_tests) == 1:
                return declaring_tests[0]
        return self._find_test(*test_id)

    def has_same_source(self, result: TestResult, other: TestLocator) -> bool:
        """Return whether this tree and that of `other` define the test of `result` alike."""
        first, second = self.locate_test(result), other.locate_test(result)
        return bool(
            first and second and first.key == second.key and first.case.text == second.case.text
        )

    def strip_parameters(self, test_id: TestId) -> TestId:
        for runner in self._index.registry.test_runners:
            test_id = runner.strip_parameters(test_id)
        return test_id

    def get_definition_id(self, result: TestResult) -> TestId | None:
        """Return the id that selects every parameter set of the test of `result`, if it has one."""
        if not (location := self.locate_test(result)):
            return None
        names = self.strip_parameters(result.key).name.split("::")
        if location.case.name not in names:
            return None
        return TestId(result.suite, "::".join(names[: names.index(location.case.name) + 1]))

    def select_definitions(self, results: Sequence[TestResult]) -> Selection:
        """Select the tests of `results`, or their suites unless each test can be named."""
        test_ids = list(map(self.get_definition_id, results))
        if None in test_ids:
            return Selection(frozenset(result.suite for result in results))
        return Selection(tests=frozenset(filter(None, test_ids)))

    def list_tests(self, paths: Iterable[str]) -> list[TestLocation]:
        outlines = ((path, self.get_outline(path)) for path in paths)
        return [
            TestLocation(path, case)
            for path, outline in outlines
            if outline
            for case in outline.tests
        ]

    def find_importers(self, paths: Iterable[str]) -> list[str]:
        """Return the test files that may use base classes or helpers from `paths`."""
        stems = {PurePosixPath(path).stem for path in paths}

        def may_import(path: str) -> bool:
            outline = self.get_outline(path)
            if not (outline and outline.imports) or outline.package:  # which needs no import
                return True
            names = (name for entry in outline.imports for name in (entry.module, *entry.names))
            return any(has_word(name, stem) for name in names for stem in stems)

        candidates = self._tree.find_files_containing(stems, self._index.roles.is_test)
        return list(filter(may_import, candidates))

    def list_optional_imports(self, path: str) -> list[str]:
        outline = self.get_outline(path)
        optional_imports = (
            entry for entry in (outline.imports if outline else ()) if entry.optional
        )
        return [name for entry in optional_imports for name in (entry.module, *entry.names)]

    def _list_suite_files(self, suite: str) -> list[str]:
        """Return the files that may define the tests of `suite`."""
        for runner in self._index.registry.test_runners:
            files = runner.list_suite_files(suite, self._tree, self._index.roles)
            if files is not None:
                return files
        if suite in self._tree.paths:
            return [suite]
        parts = reversed(re.split(r"[./\\$:]", suite))
        return next(
            (self._test_files_by_stem[part] for part in parts if part in self._test_files_by_stem),
            [],
        )

    @cached_property
    def _test_files_by_stem(self) -> dict[str, list[str]]:
        """The test files, by file name without extensions."""
        files_by_stem: dict[str, list[str]] = defaultdict(list)
        for path in filter(self._index.roles.is_test, self._tree.paths):
            files_by_stem[posixpath.basename(path).partition(".")[0]].append(path)
        return dict(files_by_stem)

    def _index_tests_by_name(self, suite: str) -> dict[str, list[TestLocation]]:
        tests_by_name = defaultdict(list)
        for location in self.list_tests(self.get_suite_files(suite)):
            tests_by_name[location.case.name].append(location)
        return dict(tests_by_name)

    def _index_evaluated_tests(self, suite: str) -> dict[str | None, list[TestLocation]]:
        """Index the tests whose titles, or those of their suites, differ from their source.

        The key is the test's title, or None if that is computed.
        """
        tests_by_title = defaultdict(list)
        for test in self.list_tests(self.get_suite_files(suite)):
            titles, names = test.case.titles, (*test.case.scope, test.case.name)
            if titles and titles != tuple(Title((name,)) for name in names):
                key = None if titles[-1].is_computed else titles[-1].literals[0]
                tests_by_title[key].append(test)
        return dict(tests_by_title)

    def _match_titles(self, suite: str, full_name: str) -> list[TestLocation]:
        """Return the tests whose titles match all parts of `full_name` best."""
        *suite_names, name = full_name.split("::")
        matches = self._list_best_matches(suite, suite_names, name)
        if not matches and (suffix := _WRAPPER_SUFFIX.search(name)):
            matches = self._list_best_matches(suite, suite_names, name[: suffix.start()])
        return matches

    def _list_best_matches(
        self, suite: str, suite_names: Sequence[str], name: str
    ) -> list[TestLocation]:
        evaluated_tests, tests_by_score = self._get_evaluated_tests(suite), defaultdict(list)
        for test in chain(
            self._get_tests_by_name(suite).get(name, ()),
            evaluated_tests.get(name, ()),
            evaluated_tests.get(None, ()),
        ):
            if test.case.titles and (score := _score_titles(test.case, suite_names, name)):
                tests_by_score[score].append(test)
        return tests_by_score[max(tests_by_score, default=())]

    def _match_names(self, suite: str, name: str) -> list[TestLocation]:
        """Return the tests that a part of the reported `name` may refer to."""
        tests_by_name = self._get_tests_by_name(suite)
        groups = name.split("::")
        candidate_names = [*reversed(groups), *(re.split(r"[\[(/]", group)[0] for group in groups)]
        matches = next(
            (tests_by_name[text] for text in candidate_names if text in tests_by_name), None
        )
        matches = matches or [
            location
            for title, locations in tests_by_name.items()
            for location in locations
            if name.endswith(title) or _has_matching_literals(location.case, groups[-1])
        ]
        if matches and len(groups) > 1 and all(groups[-2] not in m.case.scope for m in matches):
            return self._select_inherited(matches, groups[-2])
        return matches

    def _search_suite(self, suite: str, name: str) -> TestLocation | None:
        groups = name.split("::")
        matches = self._get_title_matches(suite, name)
        if len({test.key for test in matches}) != 1:
            matches = self._match_names(suite, name)

        def score_scope_match(location: TestLocation) -> int:
            scope_names = (
                *location.case.scope,
                posixpath.basename(location.path).partition(".")[0],
            )
            return sum(1 if scope_name in groups else -1 for scope_name in scope_names)

        def score_title_match(location: TestLocation) -> int:
            return _score_wrapper_titles(location.case, groups[:-1])

        # On a tie, select the last match, since a later definition shadows an earlier one.
        best = max(reversed(matches), key=score_scope_match, default=None)
        duplicates = [match for match in matches if best and match.key == best.key]
        return max(reversed(duplicates), key=score_title_match) if len(duplicates) > 1 else best

    def _select_inherited(self, tests: list[TestLocation], class_name: str) -> list[TestLocation]:
        """Return the `tests` of the nearest base class of `class_name`, or all if it is unknown."""
        bases_by_class = self._get_base_classes(tests[0].path)
        if class_name not in bases_by_class:
            return tests
        class_names = [class_name]
        for name in class_names:  # The list grows while it is searched.
            if own_tests := [test for test in tests if test.case.scope[-1:] == (name,)]:
                return own_tests
            class_names += [base for base in bases_by_class[name] if base not in class_names]
        return []

    def _find_base_classes(self, path: str) -> dict[str, list[str]]:
        """Map each class in `path` to the classes in `path` that its header names."""
        outline, lines = self.get_outline(path), self._tree.read_text(path).split("\n")
        definitions = outline.definitions if outline else ()
        classes = {d.name: d.lines for d in definitions if d.kind == "class"}
        bases_by_class = {}
        for name, block in classes.items():
            source = "\n".join(lines[block.start - 1 : block.stop - 1])
            header = re.search(rf"class {re.escape(name)}\b([^:{{]*)", source)
            words = re.findall(r"\w+", header[1]) if header else []
            bases_by_class[name] = [word for word in words if word in classes]
        return bases_by_class


def _score_titles(case: TestCase, suite_names: Sequence[str], name: str) -> tuple[int, ...] | None:
    """Return how specifically the titles of `case` match a result's names, or None if not."""
    *suite_titles, title = case.titles
    if len(suite_names) > len(suite_titles) + len(case.wrapper_titles):
        # A wrapper may declare several suites. A wholly computed title then needs one of its own.
        has_own_suite = suite_titles and suite_titles[-1].matches(suite_names[-1])
        if not (case.wrapper_titles and (title.literal_length or has_own_suite)):
            return None
    remaining_names = iter(suite_names)  # A wrapper's title may be between any two.
    is_in_scope = all(any(map(suite.matches, remaining_names)) for suite in suite_titles)
    is_verbatim = case.name == name
    if not (is_in_scope and (is_verbatim or title.matches(name))):
        return None
    literal_length = sum(title.literal_length for title in case.titles)
    return is_verbatim, literal_length, -sum(title.is_computed for title in case.titles)


def _has_matching_literals(case: TestCase, name: str) -> bool:
    """Return whether `name` matches a title of `case` that is not wholly computed."""
    return any(title.literal_length and title.matches(name) for title in case.titles[-1:])


def _score_wrapper_titles(case: TestCase, suite_names: Sequence[str]) -> int:
    """A wrapper may add text to the title that it is given."""
    titles = (Title(("", *title.literals, "")) for title in case.wrapper_titles)
    return sum(title.literal_length for title in titles if any(map(title.matches, suite_names)))
