"""Finds tests and parameter sets that are removed while the code under test remains."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from gate.analysis.context import AnalysisContext
from gate.analysis.tests.deleted_test_files import find_deleted_test_files
from gate.analysis.tests.test_changes import LocatedTest, is_no_longer_collected
from gate.model.facts.tests import RemovalKind, RemovedTests
from gate.model.outline import MarkerEffect, TestCase
from gate.support.code_text import compile_regex, extract_words

_FRAMEWORK_CALLEE = (
    r"(?i)assert|expect|(?-i:^(?:to|is)[A-Z])|equal|^(?:error|fatal|log)f?$|^(?:raises|len|run)$"
)


def find_removed_tests(context: AnalysisContext, removed_words: set[str]) -> Iterator[RemovedTests]:
    if not context.policy.is_enabled("test-removed"):
        return
    replacements = ReplacementTestIndex(context, removed_words)
    removed_by_path: dict[str, list[LocatedTest]] = defaultdict(list)
    for old in context.test_changes.removed:
        if _is_undiscoverable(context, old) or not (
            replacements.consume_replacement(old) or replacements.is_removal_justified(old)
        ):
            removed_by_path[old.file.path].append(old)
    for tests in removed_by_path.values():
        yield _create_removal(context, tests)
    yield from _find_removed_parameter_sets(context, replacements)
    yield from _find_unlinked_modules(context)
    yield from find_deleted_test_files(context)


def _create_removal(context: AnalysisContext, tests: list[LocatedTest]) -> RemovedTests:
    file, first_test = tests[0]
    line = None
    if file.new:
        hunks = (hunk for hunk in file.hunks if hunk.removed.stop > first_test.lines.start)
        hunk_line = next((hunk.added.start for hunk in hunks), 1)
        line = max(1, min(hunk_line, len(file.new.read_lines()) - 1))
    is_undiscoverable = any(_is_undiscoverable(context, old) for old in tests)
    return RemovedTests(
        kind=RemovalKind.UNDISCOVERABLE if is_undiscoverable else RemovalKind.DELETED,
        path=file.path,
        line=line,
        names=tuple(test.name for _, test in tests),
        removed_items=tuple(" > ".join((*test.scope, test.name)) for _, test in tests),
        removed_count=len(tests),
        test_keys=tuple(old.key for old in tests),
    )


def _is_undiscoverable(context: AnalysisContext, old: LocatedTest) -> bool:
    """Return whether the test's code remains, but is neither a test nor called by one."""
    file, test = old
    if not file.new or not test.body.assertions:
        return False
    if is_no_longer_collected(file, context.index):
        return True
    outline = context.index.get_outline(context.change.head, file.path)
    lines = [file.map_old_line(assertion.line) for assertion in test.body.assertions]
    if not outline or outline.error_line or None in lines:
        return False
    enclosing_names = {d.name for d in outline.definitions if lines[0] in d.lines}
    is_in_test = any(lines[0] in other.lines for other in outline.tests)
    text = file.new.read_text()
    is_referenced = any(text.count(name) > 1 for name in enclosing_names - set(test.scope))
    return bool(enclosing_names) and not is_in_test and not is_referenced


def _find_removed_parameter_sets(
    context: AnalysisContext, replacements: ReplacementTestIndex
) -> Iterator[RemovedTests]:
    for old, new in context.test_changes.matched:
        old_sets, new_sets = old.test.body.parameter_sets, new.test.body.parameter_sets
        if len(old_sets) <= len(new_sets):
            continue
        kept = set(new_sets)
        removed = tuple(
            text
            for text in old_sets
            if text not in kept and not replacements.explains_removal(text)
        )
        if removed:
            yield RemovedTests(
                kind=RemovalKind.PARAMETER_SETS,
                path=new.file.path,
                line=new.test.lines.start,
                names=(new.test.name,),
                removed_items=removed,
                removed_count=min(len(old_sets) - len(new_sets), len(removed)),
                test_keys=(new.key,),
            )


def _find_unlinked_modules(context: AnalysisContext) -> Iterator[RemovedTests]:
    """Find the files of tests that still exist, but whose module declaration was removed."""
    index, head = context.index, context.change.head
    for file in context.change.files:
        language = index.get_language(file.path)
        if not (language and language.list_submodules and file.status == "modified"):
            continue
        before = index.get_base_test_outline(file)
        if not before or not (after := index.get_outline(head, file.path)):
            continue
        submodules = set(language.list_submodules(file.path, before))
        for declaration, path in submodules.difference(language.list_submodules(file.path, after)):
            if (outline := index.get_outline(head, path)) and outline.tests:
                kind = RemovalKind.UNLINKED_MODULE
                yield RemovedTests(kind, file.path, file.first_line, (path,), (declaration,))


class ReplacementTestIndex:
    """The tests, parameter sets and assertions that the change adds in place of removed ones."""

    def __init__(self, context: AnalysisContext, removed_words: set[str]) -> None:
        self._context = context
        self._removed_words = removed_words
        self._unconsumed_case_counts: Counter[str] = Counter()
        """The number of added cases not yet matched with a removed test, by path."""
        self._paths_by_subject: dict[str, set[str]] = defaultdict(set)
        for old, new in context.test_changes.matched:
            added_count = len(new.test.body.parameter_sets) - len(old.test.body.parameter_sets)
            self._add_cases(new, added_count)
        for new in context.test_changes.added:
            self._add_cases(new, max(1, len(new.test.body.parameter_sets)))

    def consume_replacement(self, old: LocatedTest) -> bool:
        """Consume one added case from the same file, or else from one that tests the same code."""
        related_paths = (
            path
            for subject in sorted(_list_subjects(old.test))
            for path in sorted(self._paths_by_subject.get(subject, ()))
        )
        for path in chain([old.file.path], related_paths):
            if self._unconsumed_case_counts[path] > 0:
                self._unconsumed_case_counts[path] -= 1
                return True
        return False

    def is_removal_justified(self, old: LocatedTest) -> bool:
        """Return whether the test was ineffective, was merged, or tested removed code."""
        file, test = old
        if test.body.defects or any(marker.effect is MarkerEffect.SKIP for marker in test.markers):
            return True
        # A test that the parser missed is not removed. The file is reported as unparsed.
        is_unparsed = file.path in self._context.index.unparsed
        if file.new and is_unparsed and test.name in file.new.read_text():
            return True
        values = extract_words(" ".join(test.body.literals))
        is_merged = values | _list_subjects(test) <= self._added_words or (
            test.body.assertions and set(test.assertion_texts) <= self._added_assertions
        )
        return bool(is_merged or (test.names | values) & self._removed_words)

    def explains_removal(self, parameter_set: str) -> bool:
        """Return whether `parameter_set` moved to another test, or tested removed code."""
        words = extract_words(parameter_set)
        return words <= self._added_words or bool(words & self._removed_words)

    def _add_cases(self, new: LocatedTest, count: int) -> None:
        if count > 0 and not new.test.body.defects:
            self._unconsumed_case_counts[new.file.path] += count
            for subject in _list_subjects(new.test):
                self._paths_by_subject[subject].add(new.file.path)

    @cached_property
    def _added_assertions(self) -> set[str]:
        tests = self._context.test_changes
        texts = {text for new in tests.added for text in new.test.assertion_texts}
        for old, new in tests.matched:
            texts |= set(new.test.assertion_texts) - set(old.test.assertion_texts)
        return texts.union(*(helper.assertion_texts for helper in self._list_subtest_helpers()))

    def _list_subtest_helpers(self) -> Iterator[TestCase]:
        """Yield the functions that a test newly refers to, as `t.Run(name, function)` does."""
        context, tests = self._context, self._context.test_changes
        names_by_path: dict[str, set[str]] = defaultdict(set)
        for new in tests.added:
            names_by_path[new.file.path] |= new.test.names
        for old, new in tests.matched:
            names_by_path[new.file.path] |= new.test.names - old.test.names
        for path, names in names_by_path.items():
            if outline := context.index.get_outline(context.change.head, path):
                yield from (helper for helper in outline.helpers if helper.name in names)

    @cached_property
    def _added_words(self) -> set[str]:
        """The words in the lines added to tests, excluding comments."""
        lines = (
            line
            for file in self._context.change.files
            if self._context.roles.is_test(file.path) or file.path in self._unconsumed_case_counts
            for line in file.get_added_lines().values()
            if not line.lstrip().startswith(("# ", "//"))
        )
        return extract_words("\n".join(lines))


def _list_subjects(test: TestCase) -> set[str]:
    return {name for name in test.body.calls if not compile_regex(_FRAMEWORK_CALLEE).search(name)}
