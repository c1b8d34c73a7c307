"""Finds a file's tests, test helpers and test regions."""

from collections.abc import Callable, Iterator, Sequence
from copy import replace
from functools import cache, partial

from ast_grep_py import SgNode
from msgspec import Struct

from gate.model.outline import TestMarker, Title
from gate.plugins.language import NEVER
from gate.plugins.nodes import get_kind, get_line_range, get_offsets
from gate.plugins.source_file import SourceFile
from gate.support.code_text import (
    compile_regex,
    extract_words,
    matches_pattern,
    normalize_code,
    unquote,
)
from gate.syntax import test_markers
from gate.syntax.definitions import ParsedDefinition
from gate.syntax.titles import parse_title

_COMMENT_START = r"\s*(?:#(?!\[)|//|/?\*)"


class TestDeclaration(Struct, frozen=True):
    name: str
    scope: tuple[str, ...]
    lines: range
    body: SgNode | None
    inputs: Sequence[SgNode] = ()
    """The tables and parameters outside the body."""
    markers: tuple[TestMarker, ...] = ()
    """The markers outside the body, including inherited ones."""
    titles: tuple[Title, ...] = ()
    wrapper_titles: tuple[Title, ...] = ()

    @property
    def nodes(self) -> Sequence[SgNode]:
        return [*self.inputs, self.body] if self.body else self.inputs


class _Suite(Struct, frozen=True):
    name: str
    title: Title
    end_offset: int
    markers: tuple[TestMarker, ...]


def find_tests(
    source: SourceFile, definitions: Sequence[ParsedDefinition]
) -> list[TestDeclaration]:
    tests = list(_find_test_functions(source, definitions))
    if source.is_test_file and source.language.test_syntax.test_callee != NEVER:
        tests += _find_test_calls(source)
    file_markers = tuple(test_markers.find_statement_markers(source, source.root)) if tests else ()
    return [
        replace(
            test, lines=_include_comment(source, test.lines), markers=file_markers + test.markers
        )
        for test in tests
    ]


def find_helpers(
    source: SourceFile, definitions: Sequence[ParsedDefinition], tests: Sequence[TestDeclaration]
) -> Iterator[TestDeclaration]:
    """Yield a test file's functions outside `tests`. They may contain the tests' assertions."""
    if not source.is_test_file:
        return
    test_lines = {line for test in tests for line in test.lines}
    for node, definition, _ in definitions:
        if definition.is_function and definition.lines[-1] not in test_lines:
            lines = _include_comment(source, definition.lines)
            body = source.get_field(node, "body")
            yield TestDeclaration(definition.name, definition.scope, lines, body)


def find_test_regions(
    source: SourceFile, definitions: Sequence[ParsedDefinition]
) -> Iterator[range]:
    if source.is_test_file or "test" not in source.text:
        return
    syntax = source.language.test_syntax
    regex = compile_regex(f"{syntax.region_annotation}|{syntax.test_annotation}")
    for node, definition, _ in definitions:
        annotations = map(source.get_normalized_text, source.get_annotations(node))
        if any(map(regex.search, annotations)):
            yield definition.lines


def _find_test_functions(
    source: SourceFile, definitions: Sequence[ParsedDefinition]
) -> Iterator[TestDeclaration]:
    @cache
    def list_inherited_markers(parent: SgNode) -> list[TestMarker]:
        return [
            *test_markers.find_annotation_markers(source, source.get_annotations(parent)),
            *test_markers.find_statement_markers(source, source.get_field(parent, "body")),
        ]

    @cache
    def collect_header_words() -> set[str]:
        classes = (parsed.node for parsed in definitions if _is_test_class(source, parsed))
        return {word for node in classes for word in extract_words(source.get_header(node))}

    def can_contain_tests(parsed: ParsedDefinition) -> bool:
        """A mixin of any name can, if a test class inherits from it."""
        return _is_test_class(source, parsed) or (
            parsed.definition.kind == "class" and parsed.definition.name in collect_header_words()
        )

    for parsed in definitions:
        node, definition, parents = parsed
        if not definition.is_function or not _is_test_function(source, parsed, can_contain_tests):
            continue
        annotations = source.get_annotations(node)
        markers = list(test_markers.find_annotation_markers(source, annotations))
        for parent in parents:
            markers += list_inherited_markers(parent.node)
        inputs = [annotation for annotation in annotations if _is_input(source, annotation)]
        if parameters := source.get_field(node, "parameters"):
            inputs.append(parameters)
        yield TestDeclaration(
            name=definition.name,
            scope=definition.scope,
            lines=definition.lines,
            body=source.get_field(node, "body"),
            inputs=inputs,
            markers=tuple(markers),
        )


def _is_test_function(
    source: SourceFile,
    function: ParsedDefinition,
    can_contain_tests: Callable[[ParsedDefinition], bool],
) -> bool:
    syntax = source.language.test_syntax
    annotations = [annotation.text() for annotation in source.get_annotations(function.node)]
    if any(map(compile_regex(syntax.test_annotation).search, annotations)):
        return True
    has_test_name = bool(compile_regex(syntax.function_name).match(function.definition.name))
    return (
        source.is_test_file
        and (has_test_name or _has_test_comment(source, function.definition.lines))
        and not any(map(compile_regex(syntax.fixture_annotation).search, annotations))
        and all(map(can_contain_tests, function.parents))
    )


def _has_test_comment(source: SourceFile, lines: range) -> bool:
    comment = source.lines[_include_comment(source, lines).start - 1 : lines.start - 1]
    return any(map(compile_regex(source.language.test_syntax.test_comment).search, comment))


def _is_test_class(source: SourceFile, parsed: ParsedDefinition) -> bool:
    regex = compile_regex(source.language.test_syntax.class_header)
    return parsed.definition.kind == "class" and bool(regex.search(source.get_header(parsed.node)))


def _is_input(source: SourceFile, annotation: SgNode) -> bool:
    text = source.get_normalized_text(annotation)
    if compile_regex(source.language.test_syntax.title_annotation).search(text):
        return False
    is_table = test_markers.get_row_marker_query(source, text) is not None
    return is_table or test_markers.find_effect(source, text) is None


def _find_test_calls(source: SourceFile) -> Iterator[TestDeclaration]:
    """Yield the tests that are declared by a call, such as `it(title, callback)`."""
    syntax = source.language.test_syntax
    suites: list[_Suite] = []
    test_end_offset = 0
    get_wrapper_titles = cache(partial(_find_wrapper_titles, source))
    for call in source.calls:
        callee = test_markers.get_declaration_callee(source, call)
        is_suite = matches_pattern(syntax.suite_callee, callee)
        if not is_suite and not matches_pattern(syntax.test_callee, callee):
            continue
        if get_kind(call.node.parent()) in source.grammar.calls and not syntax.has_chained_markers:
            continue  # `it.each(table)` in `it.each(table)(title, callback)`
        if not (arguments := call.arguments):
            continue
        candidates = filter(None, [*arguments[1:], source.get_field(call.node, "block")])
        callback = next(filter(source.is_function, candidates), None)
        has_title = arguments[0].kind() in source.grammar.strings
        if not callback and not (has_title and (len(arguments) > 1 or "todo" in callee)):
            continue

        offsets = get_offsets(call.node)
        if not callback and offsets.start < test_end_offset and "." in callee:
            continue  # a method of a test's local variable, such as `test.set(name, value)`
        suites = [suite for suite in suites if suite.end_offset > offsets.start]
        if not suites and call.argument_list == callback:
            continue  # only a suite can contain a test that has a block and no title
        name = unquote(arguments[0].text()) if has_title else normalize_code(arguments[0].text())
        title = parse_title(source, arguments[0])
        markers = tuple(test_markers.find_declaration_markers(source, call))
        if is_suite:
            body = source.get_field(callback, "body") if callback else None
            markers += tuple(test_markers.find_statement_markers(source, body))
            suites.append(_Suite(name, title, offsets.stop, markers))
            continue
        test_end_offset = max(test_end_offset, offsets.stop)
        yield TestDeclaration(
            name=name,
            scope=tuple(suite.name for suite in suites),
            lines=get_line_range(test_markers.expand_declaration(source, call)),
            body=source.get_field(callback, "body") if callback else arguments[-1],
            inputs=[call.target] if call.target else [],
            markers=(*markers, *(marker for suite in suites for marker in suite.markers)),
            titles=(*(suite.title for suite in suites), title),
            wrapper_titles=get_wrapper_titles(source.find_enclosing_function(call.node)),
        )


def _find_wrapper_titles(source: SourceFile, function: SgNode | None) -> tuple[Title, ...]:
    """Return the titles of the calls around `function` that declare no known suite."""
    grammar, titles = source.grammar, []
    for node in reversed(function.ancestors()) if function else ():
        if node.kind() in grammar.calls:
            call = source.parse_call(node)
            callee = test_markers.get_declaration_callee(source, call)
            if not matches_pattern(source.language.test_syntax.suite_callee, callee):
                titles += [parse_title(source, argument) for argument in call.arguments[:1]]
    return tuple(title for title in titles if title.literal_length)


def _include_comment(source: SourceFile, lines: range) -> range:
    """Extend `lines` over the comment directly above them."""
    first_line = lines.start
    while first_line > 1 and compile_regex(_COMMENT_START).match(source.lines[first_line - 2]):
        first_line -= 1
    return range(first_line, lines.stop)
