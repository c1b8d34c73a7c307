"""Identifies the tests that a change adds or edits, among the results of a run."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, partial

from gate.execution.comparison.test_locator import TestLocation, TestLocator
from gate.execution.evidence.assertion_index import AssertionIndex
from gate.execution.evidence.expectations import classify_expectations
from gate.execution.evidence.probes import get_statement_syntax
from gate.model.change import Change, FileChange
from gate.model.mutation import ChangedTest
from gate.model.outline import Outline, TestCase
from gate.model.runs import Run, TestResult
from gate.model.test_id import TestId
from gate.support.code_text import compile_regex, has_word
from gate.syntax.index import SyntaxIndex

_COLLECTION = r"[^=]*= *(?:[\[({]|map\[)"
_PARAMETRIZED_FIXTURE = r"\s*@[\w.]*fixture\([^)]*\bparams="


def find_changed_tests(run: Run, change: Change, index: SyntaxIndex) -> dict[TestId, ChangedTest]:
    """Return the changed tests that passed in `run`."""
    locator, assertions = TestLocator(index, change.head), AssertionIndex(index, change.head)
    changed_tests = {
        (file.path, test.line): test
        for file in change.files
        if file.new and change.roles.may_contain_tests(file.path)
        for test in _find_in_file(file, change, index, assertions)
    }
    changed_paths = {path for path, _ in changed_tests}
    is_changed_suite = cache(lambda s: not changed_paths.isdisjoint(locator.get_suite_files(s)))
    # A report file can name the tests differently than the hooks do in the trace.
    passed = [test.key for test in run.tests or () if test.outcome == "passed"]
    test_ids = dict.fromkeys([*passed, *(run.trace.tests if run.trace else ())])
    locations = {
        test_id: locator.locate_test(TestResult(*test_id, "passed"))
        for test_id in (*test_ids, *(test.key for test in run.tests or ()))
        if is_changed_suite(test_id.suite)
    }
    definitions = locator.list_tests(changed_paths)
    locations |= _match_duplicate_titles(run, locations, definitions)
    located = {location.position for location in locations.values() if location}
    unlocated = [test for test in definitions if test.position not in located]
    tests = {}
    for test_id, location in locations.items():
        candidates = [location] if location else _match_by_scope(test_id, unlocated)
        is_changed = candidates and all(test.position in changed_tests for test in candidates)
        if is_changed and test_id in test_ids:
            tests[test_id] = changed_tests[candidates[0].position]
    return tests


def _match_duplicate_titles(
    run: Run, locations: Mapping[TestId, TestLocation | None], definitions: Iterable[TestLocation]
) -> dict[TestId, TestLocation]:
    """Pair results with the definitions of the same title and scope by their order.

    Such tests have distinct ids if a helper function declares the suites around them.
    """
    definitions_by_key, ids_by_key = defaultdict(list), defaultdict(list)
    for definition in definitions:
        definitions_by_key[definition.key].append(definition)
    for test in run.tests or ():
        if (location := locations.get(test.key)) and test.name.endswith(location.case.name):
            ids_by_key[location.key].append(test.key)
    return {
        test_id: definition
        for key, test_ids in ids_by_key.items()
        if len(test_ids) == len(definitions_by_key[key])
        for test_id, definition in zip(test_ids, definitions_by_key[key], strict=True)
    }


def _match_by_scope(test_id: TestId, locations: Iterable[TestLocation]) -> list[TestLocation]:
    """Return the `locations` that can define a test with a computed title, as in a loop."""
    scope = tuple(test_id.name.split("::")[:-1])
    return [test for test in locations if (test.path, test.case.scope) == (test_id.suite, scope)]


def _find_in_file(
    file: FileChange, change: Change, index: SyntaxIndex, assertions: AssertionIndex
) -> Iterable[ChangedTest]:
    outline = index.get_outline(change.head, file.path)
    syntax = get_statement_syntax(file.path, index)
    if not (outline and syntax):
        return
    base_outline = index.get_base_test_outline(file)
    base_tests = base_outline.tests if base_outline else ()
    base_texts = {(case.name, case.text) for case in base_tests}
    base_names = {(case.scope, case.name) for case in base_tests}
    # An unchanged test can share a name with a new table only through a local variable.
    old_names = {d.name for d in base_outline.definitions} if base_outline else set()
    table_names = _find_edited_tables(file, outline, index) & old_names
    for case in outline.tests:
        is_edited = (case.name, case.text) not in base_texts and _is_touched(case, file)
        if not (is_edited or any(has_word(case.text, name) for name in table_names)):
            continue
        list_assertions = partial(assertions.iter_assertions, file.path, case)
        yield ChangedTest(
            file.path,
            case.lines.start,
            case.name,
            syntax.runtime,
            is_added=(case.scope, case.name) not in base_names,
            expectations=classify_expectations(case, syntax, list_assertions),
        )


def _find_edited_tables(file: FileChange, outline: Outline, index: SyntaxIndex) -> set[str]:
    """Return the names of the collections and parametrized fixtures that have new lines."""
    assert file.new
    lines, new_lines = file.new.read_lines(), index.get_new_lines(file)
    names: set[str] = set()
    for definition in outline.definitions:
        text = "\n".join(lines[definition.lines.start - 1 : definition.lines.stop - 1])
        pattern = _COLLECTION if definition.kind == "variable" else _PARAMETRIZED_FIXTURE
        if compile_regex(pattern).match(text) and (
            any(line in new_lines for line in definition.lines)
            or any(has_word(text, name) for name in names)
        ):
            names.add(definition.name)
    return names


def _is_touched(case: TestCase, file: FileChange) -> bool:
    return any(
        hunk.added.start <= case.lines.stop and case.lines.start < hunk.added.stop
        for hunk in file.hunks
    )
