"""Parses a test's body: its calls, literals, assertions and parameter sets."""

import sys
from collections.abc import Iterator, Sequence

from ast_grep_py import SgNode

from gate.model.outline import Assertion, AssertionDefect, TestBody
from gate.plugins.nodes import find_by_kinds, find_matches, get_offsets, get_start
from gate.plugins.source_file import SourceFile
from gate.plugins.syntax_tree import Call
from gate.support.code_text import compile_regex, extract_words, matches_pattern, unquote
from gate.syntax.assertions import parse_assertions
from gate.syntax.test_cases import TestDeclaration
from gate.syntax.test_markers import find_body_markers

_MESSAGE_CALL_NAME = r"(?i)^(?:skip\w*|xfail|logf?|print\w*)$"


def parse_test_body(source: SourceFile, test: TestDeclaration) -> TestBody:
    grammar = source.grammar
    body = test.body
    calls = _parse_calls(source, body) if body else []
    parsed_assertions = list(parse_assertions(source, body, calls)) if body else []
    assertions = tuple(parsed.assertion for parsed in parsed_assertions)

    messages = [message for parsed in parsed_assertions for message in parsed.messages]
    messages += [call.node for call in calls if matches_pattern(_MESSAGE_CALL_NAME, call.name)]
    names = [name for node in test.nodes for name in find_by_kinds(node, grammar.identifiers)]

    defects = [assertion.defect for assertion in assertions if assertion.defect]
    if len(defects) < len(assertions):
        defects = []
    has_body = body or grammar.omits_empty_bodies
    if has_body and not assertions and not calls and _is_empty(source, body):
        defects = [AssertionDefect.EMPTY_TEST]
    return TestBody(
        names=frozenset(map(sys.intern, {name.text() for name in names})),
        calls=frozenset([call.name for call in calls] + _list_macro_callees(source, names)),
        literals=tuple(
            text for node in test.nodes for text in iter_literals(source, node, messages)
        ),
        assertions=assertions,
        markers=tuple(find_body_markers(source, body, calls)) if body else (),
        parameter_sets=tuple(map(source.get_normalized_text, _find_table_rows(source, test))),
        asserted_values=tuple(_list_asserted_values(source, body, assertions)) if body else (),
        defects=tuple(dict.fromkeys(defects)),
    )


def iter_literals(
    source: SourceFile, node: SgNode, excluded_nodes: Sequence[SgNode] = ()
) -> Iterator[str]:
    """Yield the constants and unquoted strings in `node`, except those in `excluded_nodes`."""
    grammar = source.grammar
    kinds = (*grammar.strings, *grammar.constants)
    excluded = {literal for other in excluded_nodes for literal in source.find_within(other, kinds)}
    for literal in source.find_within(node, kinds):
        if literal in excluded:
            continue
        if literal.kind() not in grammar.strings:
            sign = "-" if source.text.endswith("-", 0, get_start(literal)) else ""
            yield sign + literal.text()
        elif not source.is_docstring(literal):
            yield unquote(literal.text())


def _parse_calls(source: SourceFile, body: SgNode) -> list[Call]:
    nodes = source.find_within(body, source.grammar.calls)
    if query := source.grammar.bare_call:
        nodes = sorted([*nodes, *find_matches(body, query)], key=get_start)
    return list(map(source.parse_call, nodes))


def _find_table_rows(source: SourceFile, test: TestDeclaration) -> Iterator[SgNode]:
    if not (table := source.language.test_syntax.parameter_table):
        return
    for node in [test.body] if table.is_in_body else test.inputs:
        # The keyword avoids most queries, which are slow.
        if node and compile_regex(table.keyword).search(node.text()):
            yield from filter(SgNode.is_named, find_matches(node, table.row))


def _list_asserted_values(
    source: SourceFile, body: SgNode, assertions: Sequence[Assertion]
) -> Iterator[str]:
    bindings = source.grammar.bindings
    asserted_words = extract_words(" ".join(assertion.text for assertion in assertions))
    end_offset = 0
    for node in source.find_within(body, tuple(bindings)):
        if get_start(node) < end_offset:
            continue  # an entry of the previous value
        name, value = (source.get_field(node, field) for field in bindings[node.kind()])
        if name and value and not asserted_words.isdisjoint(extract_words(name.text())):
            end_offset = get_offsets(node).stop
            yield source.get_normalized_text(value)


def _list_macro_callees(source: SourceFile, names: list[SgNode]) -> list[str]:
    """In a macro's unparsed arguments, a call is a name followed by a parenthesis."""
    if not source.grammar.macro_calls:
        return []
    return [name.text() for name in names if source.text.startswith("(", get_offsets(name).stop)]


def _is_empty(source: SourceFile, body: SgNode | None) -> bool:
    statements = (statement.text().rstrip(";") for statement in source.get_statements(body))
    return all(statement in ("pass", "...", "return") for statement in statements)
