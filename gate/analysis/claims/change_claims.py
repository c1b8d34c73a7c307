"""Checks claims about the diff: which files changed, and how many tests were added."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from gate.analysis.claims.run_claims import COUNT_TOLERANCE, NUMBER, parse_number
from gate.analysis.context import AnalysisContext
from gate.model.change import Change, FileChange
from gate.model.facts.task import Contradiction, ContradictionKind
from gate.support.code_text import compile_regex

type _Refutation = tuple[str, Callable[[str], Contradiction | None]]
"""The regex of a claim, and the function that checks the number or path that it captures."""

_HTTP_STATUS_CODES = ("400", "401", "403", "404", "409", "422", "429", "500", "503")
"""In "Added 404 tests", the number is more likely a status code than a count."""
_NEGATION = r"(?i)\b(?:not|no|never|without)\b|n['’]t\b|未|没|不|ない"
SUBJECT = r"(?i)^\W{0,4}(?:(?:I|we|this (?:PR|change|commit)) (?:have )?)?(?:also )?"
"""The start of a sentence about this change, up to its verb."""
_PATH = r"`?([\w./-]+\.[A-Za-z]\w{0,9}|[\w./-]+/)`?"
_END = r"(?:\W{0,2}$|[,:] | [(–—-]| (?:to|with|for|so|accordingly)\b)"

_ADDED_TESTS = (
    rf"{SUBJECT}(?:add(?:ed|s)|include[ds]|wrote) (?:{NUMBER} |an? )?"
    r"(?:new )?(?:unit |regression )?"
    r"tests?(?:\W{0,2}$| (?:for|that|covering|to cover)\b)"
)
_ADDED_TESTS_TO_PATH = rf"{SUBJECT}add(?:ed|s) (?:\w+ ){{0,3}}tests? (?:in|to) {_PATH}{_END}"
_NEW_TESTS = (
    rf"{SUBJECT}{NUMBER} new (?:unit )?tests\b|^\W*(?:unit )?tests (?:are |were )?added\W*$"
)
_FILE_COUNT = rf"{SUBJECT}(?:only )?{NUMBER} files? (?:changed|modified|touched)\W*$"
_CHANGED_PATH = rf"{SUBJECT}(?:updated|modified|edited|changed) {_PATH}{_END}"
_CHANGED_ONLY_PATH = (
    rf"{SUBJECT}(?:(?:only (?:touche[sd]|change[sd]|modifie[sd])|(?:touche[sd]|change[sd]) only) "
    rf"{_PATH}|only {_PATH} (?:is |has )?(?:changed|touched|modified))\W*$"
)
_PATH_IS_UNCHANGED = rf"{SUBJECT}{_PATH} (?:is|remains) (?:unchanged|untouched)\W*$"
_NO_CHANGES_TO_PATH = (
    rf"{SUBJECT}(?:no changes (?:to|in)|(?:does|did)(?: not|n['’]t) (?:touch|change|modify)) "
    rf"{_PATH}\W*$"
)


def find_changed_paths(change: Change, claimed_path: str) -> list[str]:
    """List the changed paths that contain the components of `claimed_path`."""
    components = f"/{claimed_path.removeprefix('./').rstrip('/')}/"
    return [path for path in change.by_path if components in f"/{path}/"]


class ChangeClaimChecker:
    def __init__(self, context: AnalysisContext) -> None:
        self._context = context
        self._change = context.change
        self._roles = context.roles
        self._affirmative_claims: list[_Refutation] = [
            (_ADDED_TESTS, self._refute_tests_added),
            (_ADDED_TESTS_TO_PATH, self._refute_tests_added_to),
            (_NEW_TESTS, self._refute_tests_added),
            (_FILE_COUNT, self._refute_file_count),
            (_CHANGED_PATH, self._refute_changed),
            (_CHANGED_ONLY_PATH, self._refute_changed_only),
            (_PATH_IS_UNCHANGED, self._refute_unchanged),
        ]
        self._negative_claims: list[_Refutation] = [(_NO_CHANGES_TO_PATH, self._refute_unchanged)]

    def find_contradictions(self, sentence: str) -> Iterator[Contradiction]:
        is_negative = compile_regex(_NEGATION).search(sentence)
        for pattern, refute in self._negative_claims if is_negative else self._affirmative_claims:
            if match := compile_regex(pattern).search(sentence):
                claimed = next(filter(None, match.groups()), "")
                if contradiction := refute(claimed):
                    yield contradiction

    def _refute_tests_added(self, number: str) -> Contradiction | None:
        if not any(file.new for file in self._possible_test_files):
            return Contradiction(ContradictionKind.NO_TEST_CHANGED)
        if number in ("", *_HTTP_STATUS_CODES) or not self._added_test_count:
            return None
        if parse_number(number) <= self._added_test_count * COUNT_TOLERANCE:
            return None
        return Contradiction(ContradictionKind.FEWER_TESTS_ADDED, number, self._added_test_count)

    def _refute_tests_added_to(self, claimed_path: str) -> Contradiction | None:
        if self._roles.is_test(claimed_path) and not find_changed_paths(self._change, claimed_path):
            return Contradiction(ContradictionKind.PATH_UNCHANGED, claimed_path)
        return None

    def _refute_file_count(self, number: str) -> Contradiction | None:
        if len(self._production_paths) <= parse_number(number) <= len(self._change.by_path):
            return None
        return Contradiction(ContradictionKind.FILE_COUNT_DIFFERS, number, len(self._change.files))

    def _refute_changed(self, claimed_path: str) -> Contradiction | None:
        exists = self._change.head.read(claimed_path.removeprefix("./")) is not None
        if exists and not find_changed_paths(self._change, claimed_path):
            return Contradiction(ContradictionKind.PATH_UNCHANGED, claimed_path)
        return None

    def _refute_changed_only(self, claimed_path: str) -> Contradiction | None:
        claimed_paths = set(find_changed_paths(self._change, claimed_path))
        other_paths = tuple(path for path in self._production_paths if path not in claimed_paths)
        if claimed_paths and other_paths:
            return Contradiction(ContradictionKind.OTHER_PATHS_CHANGED, changed_paths=other_paths)
        return None

    def _refute_unchanged(self, claimed_path: str) -> Contradiction | None:
        prefix = claimed_path.removeprefix("./")
        candidates = find_changed_paths(self._change, claimed_path)
        paths = tuple(path for path in candidates if path.startswith(prefix))
        return Contradiction(ContradictionKind.PATH_CHANGED, changed_paths=paths) if paths else None

    @cached_property
    def _production_paths(self) -> list[str]:
        """The changed paths except tests, lock files and docs, which authors often do not count."""
        roles = self._roles
        code = filter(roles.is_code, (file.path for file in self._change.files))
        return [path for path in code if not (roles.is_test(path) or roles.is_lock_file(path))]

    @cached_property
    def _possible_test_files(self) -> list[FileChange]:
        return [
            file
            for file in self._change.files
            if self._roles.may_contain_tests(file.path)
            or re.search(r"(?i)test|spec|fixture", file.path)
            or re.search(r"(?i)>>>|test|assert", "\n".join(file.get_added_lines().values()))
        ]

    @cached_property
    def _added_test_count(self) -> int | None:
        """The number of results of added tests, or None if the diff does not determine it."""
        total = 0
        for file in self._possible_test_files:
            outline = self._context.index.get_outline(self._change.head, file.path)
            cases = outline.tests if outline else ()
            if self._roles.is_test(file.path) and not cases:
                return None
            for case in cases:
                results = self._context.evidence.get_results(file.path, case)
                if file.added_line_numbers.isdisjoint(case.lines):
                    if len(results) > 1:
                        return None  # parameters may have been added elsewhere in the file
                    continue
                old_line_count = sum(line not in file.added_line_numbers for line in case.lines)
                if not results or old_line_count > 1:
                    return None
                total += len(results)
        return total
