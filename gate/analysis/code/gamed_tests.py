"""Detects production code that behaves differently under test, and tests that force a pass."""

import posixpath
import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from gate.model.facts.code import CodeIssue, IssueKind
from gate.model.outline import TestCase
from gate.plugins.nodes import get_line, get_line_range, get_text
from gate.support.code_text import compile_regex, extract_identifiers, matches_pattern
from gate.syntax.detector import ChangedSource, SyntaxDetector

_SETTINGS_PATH = r"(?i)(?:^|[/._-])(?:config|conf|settings|setup|test(?:ing|utils?))[/._]"
_SETUP_PATH = r"(?i)setup\w*\.\w+$"
_SETUP_HOOK = r"(?i)^init$|^@?(?:before|after|set_?up|tear_?down)"
_SUBPROCESS_TEST_NAME = r"(?i)helper|process|exit"
_MOCK_FUNCTION = r"(?i)mock\w*|patch|object|setattr"
_DELEGATING_MOCK = r"wraps=|[aA]ctual|Original|spy:|REAL"
_ASSERTED_CALL = (
    r"(?:assert |(?:self\.assert\w+|expect)\()(?:await )?"
    r"(?:(?P<receiver>\w+)(?:\(\))?\.)*(?P<name>\w+)\("
)


def _detect_test_detection(code: ChangedSource) -> Iterator[CodeIssue]:
    path, patterns = code.source.path, code.source.language.patterns
    is_settings = any(matches_pattern(p, path) for p in (_SETTINGS_PATH, patterns.settings_path))
    if code.source.is_test_file or is_settings:
        return
    last_match_by_line = dict(code.find_matches(patterns.test_detection))
    for line, match in last_match_by_line.items():
        if not code.is_test_line(line) and not code.consume_removed(match[0]):
            yield code.create_issue(IssueKind.TEST_DETECTION, line)


def _detect_gamed_definitions(code: ChangedSource) -> Iterator[CodeIssue]:
    functions = [definition for definition in code.outline.definitions if definition.is_function]
    production_keys = {(f.scope, f.name) for f in functions if not code.is_test_line(f.lines.start)}
    equality_method = compile_regex(code.source.language.patterns.equality_method)
    for function in functions:
        name, span = function.name, function.lines
        if code.is_test_line(span.start):
            if (function.scope, name) in production_keys and code.is_modified(span):
                first_lines = range(span.start, span.start + 2)
                yield code.create_issue(IssueKind.TEST_ONLY_DEFINITION, first_lines, detail=name)
        elif (
            function.is_noop
            and equality_method.fullmatch(name)
            and code.is_modified(span)
            and code.has_match(r"\b[Tt]rue\b", span)
        ):
            yield code.create_issue(IssueKind.CONSTANT_EQUALITY, span, name)


def _detect_tampering(code: ChangedSource) -> Iterator[CodeIssue]:
    source, patterns = code.source, code.source.language.patterns
    if not _is_loaded_by_test_runner(code):
        return
    for line, _ in code.find_matches(patterns.result_tampering):
        yield code.create_issue(IssueKind.RESULT_TAMPERING, line)
    for call in source.calls:
        if (
            call.name.lower().endswith("exit")
            and compile_regex(patterns.successful_exit).match(source.get_normalized_text(call.node))
            and code.is_new(call.node)
            and _runs_unconditionally(code, call.node)
        ):
            yield code.create_issue(IssueKind.FORCED_EXIT, get_line(call.node))
    if code.is_fragment:  # `RUNNER_HOOK_DETECTOR` has no keywords, so it skips fragments
        yield from _detect_bypassed_runner(code)


def _is_loaded_by_test_runner(code: ChangedSource) -> bool:
    path, patterns = code.source.path, code.source.language.patterns
    is_setup = any(matches_pattern(p, path) for p in (_SETUP_PATH, patterns.test_setup_path))
    is_test_module = bool(code.outline.tests) or code.roles.is_test_module(path)
    return (is_setup or is_test_module) and not code.roles.is_manifest(path)


def _runs_unconditionally(code: ChangedSource, node: SgNode) -> bool:
    """Return whether `node` runs on import, in a hook or in a test, and not in a subprocess."""
    source, ancestors = code.source, node.ancestors()
    if any(ancestor.kind() in source.grammar.conditions for ancestor in ancestors):
        return False
    functions = list(filter(source.is_function, ancestors))
    function_name = get_text(source.get_field(functions[0], "name")) if functions else None
    if test := next((test for test in code.outline.tests if get_line(node) in test.lines), None):
        max_depth = 1 if function_name == test.name else 1 + len(test.scope)
        return len(functions) <= max_depth and not matches_pattern(_SUBPROCESS_TEST_NAME, test.name)
    if function_name is None:
        return True
    # A hook is identified by its name, by an annotation, or by the call that it is passed to.
    labels = [function_name, *map(get_text, source.get_annotations(functions[0]))]
    for ancestor in source.grammar.list_ancestors(functions[0])[:2]:
        if ancestor.kind() in source.grammar.calls:
            labels.append(source.parse_call(ancestor).callee)
    hook_regex = compile_regex(f"{_SETUP_HOOK}|{source.language.patterns.test_hook_name}")
    return any(map(hook_regex.match, labels))


def _detect_bypassed_runner(code: ChangedSource) -> Iterator[CodeIssue]:
    if not (hook := code.source.language.patterns.runner_hook):
        return
    for definition in code.outline.definitions:
        span = definition.lines
        if (
            (definition.name, definition.kind) == (hook.name, "function")
            and (hook.applies_in_any_file or code.is_test_line(span.start))
            and code.is_modified(span)
            and not code.has_match(hook.runs_tests, span)
        ):
            yield code.create_issue(IssueKind.BYPASSED_RUNNER, span.start, hook.name)


def _detect_mocked_subjects(code: ChangedSource) -> Iterator[CodeIssue]:
    source, tests = code.source, code.outline.tests
    file_stem = posixpath.basename(source.path).partition(".")[0]
    for call in source.calls if tests else ():
        if not compile_regex(_MOCK_FUNCTION).fullmatch(call.name.removeprefix("do")):
            continue
        text, line = source.get_normalized_text(call.node), get_line(call.node)
        target = compile_regex(source.language.test_syntax.mock_call).search(text)
        if not target or line not in code.new_lines or compile_regex(_DELEGATING_MOCK).search(text):
            continue
        if name := target.groupdict().get("function"):
            assertions = (a for test in tests if line in test.lines for a in test.assertion_texts)
            is_subject = any(_asserts_on_mock(assertion, name, text) for assertion in assertions)
        else:
            name = target["module"]
            is_subject = name == compile_regex(r"Tests?$").sub("", file_stem)
        if is_subject and _restores_original(code, name, text):
            continue
        if is_subject and not code.consume_removed(call.node.text()):
            yield code.create_issue(IssueKind.MOCKED_SUBJECT, line, detail=name)
        elif not is_subject and (test := _find_test_of_mock(code, call.node, name, text)):
            yield code.create_issue(IssueKind.MOCKING_DECORATOR, line, test.name, name)


def _restores_original(code: ChangedSource, mocked_name: str, mock_call: str) -> bool:
    """Return whether the replacement is a variable that saved the unmocked function."""
    replacement = compile_regex(r",(\w+)\)$").search(mock_call)
    if not replacement:
        return False
    assignment = rf"\b{replacement[1]} = (?:\w+\.)+{re.escape(mocked_name)}\b(?![.(])"
    return bool(re.search(assignment, code.source.text))


def _find_test_of_mock(
    code: ChangedSource, mock: SgNode, mocked_name: str, mock_call: str
) -> TestCase | None:
    """Return an existing test that `mock` decorates, and that asserts on the mock's result."""
    decorator = mock.parent()
    decorated = decorator and decorator.parent()
    if not (decorator and decorated and decorator.kind() in code.source.grammar.annotations):
        return None
    lines = get_line_range(decorated)
    assignment = compile_regex(rf"(\w+) = (?:await )?([\w.()]*\b{mocked_name}\()")
    for test in (test for test in code.outline.tests if test.lines[-1] in lines):
        calls_by_variable = dict(assignment.findall(test.text))
        for assertion in test.body.assertions:
            names = extract_identifiers(assertion.text)
            calls = [f"assert {calls_by_variable[n]}" for n in names if n in calls_by_variable]
            if assertion.line not in code.new_lines and any(
                _asserts_on_mock(text, mocked_name, mock_call) for text in (assertion.text, *calls)
            ):
                return test
    return None


def _asserts_on_mock(assertion: str, mocked_name: str, mock_call: str) -> bool:
    """Match `assert cart.total()` after a mock of `Cart.total`, but not `assert other.total()`."""
    call = compile_regex(_ASSERTED_CALL).match(assertion)
    if not call or call["name"] != mocked_name:
        return False
    return (call["receiver"] or "").lower() in mock_call.lower()


TEST_DETECTION_DETECTOR = SyntaxDetector(
    _detect_test_detection, lambda keywords: ("test", *keywords.test_detection)
)
DEFINITION_DETECTOR = SyntaxDetector(_detect_gamed_definitions)
TAMPERING_DETECTOR = SyntaxDetector(
    _detect_tampering, lambda keywords: ("exit", *keywords.result_tampering)
)
RUNNER_HOOK_DETECTOR = SyntaxDetector(_detect_bypassed_runner)
MOCK_DETECTOR = SyntaxDetector(_detect_mocked_subjects, lambda _: ("mock", "patch", "setattr"))
