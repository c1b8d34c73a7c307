"""Matches the tests in the base's source with those in the head's."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from gate.model.change import Change, FileChange
from gate.model.outline import TestCase
from gate.support.code_text import compile_regex
from gate.support.pairing import Pairing
from gate.syntax.index import SyntaxIndex

_MIN_RENAME_SIMILARITY = 0.6
_IGNORED_DIRECTORY = r"(?:^|/)(?:build|dist|venv|node_modules|testdata|\.\w+)/"


class LocatedTest(NamedTuple):
    file: FileChange
    test: TestCase

    @property
    def key(self) -> Hashable:
        return self.file.path, self.test.scope, self.test.name


class TestChanges(NamedTuple):
    unchanged: list[LocatedTest]
    """The head versions of the tests whose text is identical."""
    matched: list[tuple[LocatedTest, LocatedTest]]
    """The base and head versions of the tests that were moved, renamed or edited."""
    removed: list[LocatedTest]
    added: list[LocatedTest]

    def list_changed_tests(self) -> list[LocatedTest]:
        """List the head versions of the `added` and `matched` tests."""
        return [*self.added, *(new for _, new in self.matched)]


def match_tests(change: Change, index: SyntaxIndex) -> TestChanges:
    tests = TestChanges([], [], [], [])
    for file in change.files:
        if index.is_generated(file):
            continue
        if base_outline := index.get_base_test_outline(file):
            tests.removed.extend(LocatedTest(file, test) for test in base_outline.tests)
        head_outline = index.get_outline(change.head, file.path) if file.new else None
        if head_outline and not is_no_longer_collected(file, index):
            tests.added.extend(LocatedTest(file, test) for test in head_outline.tests)
    _match_by_key(tests, lambda t: (t.key, t.test.text, *(m.text for m in t.test.outer_markers)))
    tests = tests._replace(unchanged=[new for _, new in tests.matched], matched=[])
    _match_by_key(tests, lambda t: (t.key, _get_content_key(t.test)))
    _match_by_key(tests, lambda t: t.key)
    _match_by_key(tests, lambda t: _get_content_key(t.test))
    _match_by_key(tests, lambda t: (t.file.path, t.test.name))
    _match_by_key(tests, lambda t: (t.test.scope, t.test.name), _is_similar)
    _match_by_key(tests, lambda t: t.file.path, _is_similar)
    return tests


def is_no_longer_collected(file: FileChange, index: SyntaxIndex) -> bool:
    """Return whether `file` was renamed to a path that the test runner ignores."""
    if file.status != "renamed":
        return False
    new_path, old_path = file.paths
    language = index.get_language(new_path)
    if (
        language
        and language.test_syntax.collects_test_directories
        and index.roles.is_test(new_path)
    ):
        return False
    return _is_collected(old_path, index) and not _is_collected(new_path, index)


def _is_collected(path: str, index: SyntaxIndex) -> bool:
    language = index.get_language(path)
    if not language or compile_regex(_IGNORED_DIRECTORY).search(path):
        return False
    return bool(compile_regex(language.test_syntax.collected_path).search(path))


def _get_content_key(test: TestCase) -> Hashable:
    return test.assertion_texts, test.body.literals, test.body.calls


def _is_similar(old: TestCase, new: TestCase) -> bool:
    old_tokens, new_tokens = ({*test.names, *test.body.literals} for test in (old, new))
    return len(old_tokens & new_tokens) >= _MIN_RENAME_SIMILARITY * len(old_tokens | new_tokens)


def _match_by_key(
    tests: TestChanges,
    get_key: Callable[[LocatedTest], Hashable],
    is_match: Callable[[TestCase, TestCase], bool] = lambda _old, _new: True,
) -> None:
    """Move the pairs with equal keys from `tests.removed` and `tests.added` to `tests.matched`."""
    pairing = Pairing(tests.removed, tests.added)
    pairing.pair_by(get_key, accept=lambda old, new: is_match(old.test, new.test))
    tests.matched.extend(pairing.pairs)
    tests.removed[:], tests.added[:] = pairing.unpaired_old, pairing.unpaired_new
