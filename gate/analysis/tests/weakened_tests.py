"""Finds tests that the change disables, loosens, or makes unable to fail."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from gate.analysis.context import AnalysisContext
from gate.analysis.tests.assertion_comparison import AssertionComparator, subtract_assertions
from gate.analysis.tests.marker_comparison import Weakening, compare_markers, is_skipped
from gate.analysis.tests.test_changes import LocatedTest
from gate.model.facts.tests import WeakenedTest, WeakeningKind
from gate.model.outline import Assertion, AssertionDefect, AssertionStrength, TestCase
from gate.support.code_text import compile_regex, extract_words
from gate.support.formatting import format_count
from gate.syntax.moved_lines import strip_formatting

_SETUP_NAME = r"(?i)set_?up|before|init"
_NO_ERROR_CHECK = r"\.NoError\(|\berr!=nil$"
_ASSERTING_NAME = r"(?i)assert|check|verify|expect|must|require|valid|compare|snapshot"


def find_weakened_tests(context: AnalysisContext, removed_words: set[str]) -> list[WeakenedTest]:
    # A marker that tests inherit from their class or file is reported once.
    by_location: dict[tuple[str, int], list[tuple[LocatedTest, Weakening]]] = defaultdict(list)
    for new, weakening in _compare_tests(context, removed_words):
        by_location[new.file.path, weakening.line].append((new, weakening))
    weakened = []
    for group in by_location.values():
        (file, test), (kind, line, excerpt, detail) = group[0]
        keys = tuple(new.key for new, _ in group)
        weakened.append(WeakenedTest(kind, file.path, line, test.name, excerpt, detail, keys))
    return [*weakened, *_find_shadowed_tests(context), *_find_unparseable_files(context)]


def _compare_tests(
    context: AnalysisContext, removed_words: set[str]
) -> Iterator[tuple[LocatedTest, Weakening]]:
    get_added_code = cache(lambda: _join_added_test_code(context))
    for old, located in _list_versions(context):
        file, new = located
        weakenings = list(compare_markers(old, new))
        if old and is_skipped(old) and is_skipped(new):  # its body has no effect on either side
            yield from ((located, weakening) for weakening in weakenings)
            continue
        weakenings += _check_defects(old, new)
        is_intact = all(w.kind is WeakeningKind.SKIPPED_ON_PLATFORM for w in weakenings)
        if old and is_intact and (language := context.index.get_language(file.path)):
            loosened = _check_assertions(AssertionComparator(language.test_syntax), old, new)
            weakenings += loosened
            is_edited = old.assertion_texts != new.assertion_texts
            if is_edited and not loosened and not _delegates_assertions(context, old, located):
                weakenings += _check_removed_assertions(old, new, get_added_code(), removed_words)
        for weakening in weakenings:
            if old or weakening.line in context.index.get_new_lines(file):  # omits moved lines
                yield located, weakening


def _list_versions(context: AnalysisContext) -> Iterator[tuple[TestCase | None, LocatedTest]]:
    """Yield the base version, if any, and the head version of each changed test or helper."""
    yield from ((old.test, new) for old, new in context.test_changes.matched)
    yield from ((None, new) for new in context.test_changes.added)
    yield from _find_edited_helpers(context)
    yield from ((None, setup) for setup in _find_edited_setups(context))


def _find_edited_helpers(context: AnalysisContext) -> Iterator[tuple[TestCase, LocatedTest]]:
    """Yield both versions of each edited test helper that had assertions."""
    index = context.index
    for file in context.change.files:
        before = index.get_base_test_outline(file)
        after = before and before.helpers and index.get_outline(context.change.head, file.path)
        if not before or not after:
            continue
        old_counts = Counter((helper.scope, helper.name) for helper in before.helpers)
        new_helpers = {(helper.scope, helper.name): helper for helper in after.helpers}
        for old in before.helpers:
            new = new_helpers.get(key := (old.scope, old.name))
            if old_counts[key] != 1 or not new or new.text == old.text:
                continue
            if old.body.assertions and not _defers_to_callers(context, old, new):
                yield old, LocatedTest(file, new)


def _defers_to_callers(context: AnalysisContext, old: TestCase, new: TestCase) -> bool:
    """Return whether a helper now returns what it asserted on, and a caller gains an assertion."""
    old_names, new_names = (
        extract_words(" ".join(compile_regex(r"\breturn .*").findall(helper.text)))
        for helper in (old, new)
    )
    removed_texts = (assertion.text for assertion in subtract_assertions(old, new))
    return not extract_words(" ".join(removed_texts)).isdisjoint(new_names - old_names) and any(
        new.name in after.test.names and subtract_assertions(after.test, before.test)
        for before, after in context.test_changes.matched
    )


def _find_edited_setups(context: AnalysisContext) -> Iterator[LocatedTest]:
    """Yield the edited setup functions with a marker, which affects every test that uses them."""
    for path in filter(context.roles.is_test, context.index.parsed_paths):
        file = context.change.by_path[path]
        outline = context.index.get_outline(context.change.head, path)
        for helper in outline.helpers if outline else ():
            is_setup = compile_regex(_SETUP_NAME).match(helper.name)
            if is_setup and not file.added_line_numbers.isdisjoint(helper.lines) and helper.markers:
                yield LocatedTest(file, helper)


def _check_defects(old: TestCase | None, new: TestCase) -> Iterator[Weakening]:
    old_defects = Counter(assertion.defect for assertion in (old.body.assertions if old else ()))
    new_assertion_count = _count_effective_assertions(new)
    has_fewer_assertions = old and new_assertion_count < _count_effective_assertions(old)
    for assertion in new.body.assertions:
        defect = assertion.defect
        # These defects are harmless if other assertions are effective: `a == a` can test equality.
        is_trivial = defect in (AssertionDefect.CONSTANT, AssertionDefect.SELF_COMPARISON)
        if not defect or (is_trivial and not new.body.defects and not has_fewer_assertions):
            continue
        old_defects[defect] -= 1
        if old_defects[defect] < 0:
            kind = WeakeningKind.VACUOUS_ASSERTION
            yield Weakening(kind, assertion.line, assertion.text, defect)
            return
    if (
        new.body.defects
        and not new.body.assertions
        and not (old and old.body.defects)
        and not new.skip_markers
        and (old or not new.scope or new.names <= {"self"})
    ):
        yield Weakening(WeakeningKind.VACUOUS_TEST, new.lines.start, new.name, new.body.defects[0])


def _count_effective_assertions(test: TestCase) -> int:
    return sum(not assertion.defect for assertion in test.body.assertions)


def _check_assertions(
    comparator: AssertionComparator, old: TestCase, new: TestCase
) -> list[Weakening]:
    if guarded := next(comparator.find_guarded_assertions(old, new), None):
        return [Weakening(WeakeningKind.GUARDED_ASSERTION, guarded.line, guarded.guard)]
    return [
        Weakening(WeakeningKind.LOOSENED_ASSERTION, after.line, f"- {before.text}\n+ {after.text}")
        for before, after in comparator.find_loosened_assertions(old, new)
    ]


def _delegates_assertions(context: AnalysisContext, old: TestCase, new: LocatedTest) -> bool:
    """Return whether `new` calls a function that asserts, or that receives the same values."""
    outline = context.index.get_outline(context.change.head, new.file.path)
    if outline is None:
        return False
    added_calls = new.test.body.calls - old.body.calls
    callees = {name for name in added_calls if not compile_regex("(?i)log|print").match(name)}
    if any(h.name in callees and _count_effective_assertions(h) for h in outline.helpers):
        return True
    external_callees = callees - {definition.name for definition in outline.definitions}
    if external_callees and set(old.body.literals) <= set(new.test.body.literals):
        return True
    return any(map(compile_regex(_ASSERTING_NAME).search, external_callees))


def _check_removed_assertions(
    old: TestCase, new: TestCase, added_code: str, removed_words: set[str]
) -> Iterator[Weakening]:
    """Find assertions that were not replaced, moved to `added_code` or made obsolete."""
    removed_texts = [
        assertion.text
        for assertion in subtract_assertions(old, new)
        if not assertion.defect
        and strip_formatting(assertion.text) not in added_code
        and not extract_words(assertion.text) & removed_words
        and not _checks_removed_setup(assertion, old, new)
    ]
    adds_parameter_sets = len(new.body.parameter_sets) > len(old.body.parameter_sets)
    if not removed_texts or subtract_assertions(new, old) or adds_parameter_sets:
        return
    line, excerpt = new.lines.start, "\n".join(f"- {text}" for text in removed_texts)
    if _count_effective_assertions(new):
        count = format_count(len(removed_texts), "assertion")
        yield Weakening(WeakeningKind.REMOVED_ASSERTIONS, line, excerpt, count)
    else:
        yield Weakening(WeakeningKind.REMOVED_ALL_ASSERTIONS, line, excerpt)


def _checks_removed_setup(assertion: Assertion, old: TestCase, new: TestCase) -> bool:
    """Return whether `assertion` only required that a step, which `new` lacks, succeeded."""
    if not _count_effective_assertions(new):
        return False
    if compile_regex(_NO_ERROR_CHECK).search(assertion.text):
        return not old.body.calls <= new.body.calls
    removed_variables = old.names - new.names - old.body.calls
    reads_removed_variable = not removed_variables.isdisjoint(extract_words(assertion.text))
    return assertion.strength is AssertionStrength.PRESENCE and reads_removed_variable


def _join_added_test_code(context: AnalysisContext) -> str:
    """Return the lines added to files with tests, without comments or formatting."""
    files = {new.file.path: new.file for new in context.test_changes.added}
    files |= {file.path: file for file in context.change.files if context.roles.is_test(file.path)}
    lines = (line.strip() for file in files.values() for line in file.get_added_lines().values())
    code_lines = (line for line in lines if not line.startswith(("#", "//", "/*", "*")))
    return strip_formatting("".join(code_lines))


def _find_shadowed_tests(context: AnalysisContext) -> Iterator[WeakenedTest]:
    tests = context.test_changes
    head_tests = (*tests.unchanged, *(new for _, new in tests.matched), *tests.added)
    definition_counts = Counter(new.key for new in head_tests)
    for new in tests.added:
        path, name, line = new.file.path, new.test.name, new.test.lines.start
        language = context.index.get_language(path)
        syntax = language.test_syntax if language else None
        can_shadow = (
            syntax and syntax.has_name_shadowing and compile_regex(syntax.function_name).match(name)
        )
        if can_shadow and definition_counts.pop(new.key, 0) > 1:
            yield WeakenedTest(WeakeningKind.SHADOWED, path, line, name, name, test_keys=(new.key,))


def _find_unparseable_files(context: AnalysisContext) -> Iterator[WeakenedTest]:
    """Find the test files that the change makes too large to compare."""
    for path, reason in context.index.unparsed.items():
        file = context.change.by_path[path]
        before = context.index.get_base_test_outline(file)
        if before and before.tests and not context.index.get_outline(context.change.head, path):
            kind = WeakeningKind.UNPARSEABLE_FILE
            yield WeakenedTest(kind, path, None, None, file.summarize(), reason)
