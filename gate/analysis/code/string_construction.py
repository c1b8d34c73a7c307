"""Parses expressions that build a string from literals and variables."""

from collections.abc import Iterator
from typing import NamedTuple

from ast_grep_py import SgNode
from msgspec import Struct

from gate.plugins.nodes import (
    find_by_kinds,
    find_matches,
    get_named_children,
    get_offsets,
    get_start,
    get_text,
)
from gate.plugins.source_file import SourceFile
from gate.support.code_text import compile_regex, matches_pattern, unquote

FORMAT_PLACEHOLDER = r"%(?:\(\w+\))?[sv]|\{\d*\}"
_ANY_PLACEHOLDER = r"%(?:\(\w+\))?[sdv]|\{\w*\}"
_MAX_ASSIGNMENTS = 20
_MAX_PREFIX_LENGTH = 2000


class Operand(Struct, frozen=True):
    """An expression that is interpolated into a string."""

    text: str
    node: SgNode
    """For a variable that a macro's format string names, the macro call."""
    offset: int
    prefix: str
    """The literal text before the position of its value."""
    is_numeric: bool = False
    """Whether its format placeholder accepts only a number."""


class StringExpression(NamedTuple):
    template: str
    """The literal parts, concatenated."""
    operands: list[Operand]


def is_string_expression(source: SourceFile, node: SgNode) -> bool:
    is_literal = node.kind() in source.grammar.strings
    return is_literal or _is_concatenation(source, node) or _is_format_call(source, node)


def find_string_expressions(source: SourceFile, literals: list[SgNode]) -> Iterator[SgNode]:
    """Yield, once each, the outermost expressions that build a string from `literals`."""
    wrapper_kinds = (*source.grammar.members, *source.grammar.argument_lists)
    covered_until = 0
    for literal in literals:
        if get_start(literal) < covered_until:
            continue
        expression = literal
        for ancestor in source.grammar.list_ancestors(literal):
            if _is_concatenation(source, ancestor) or _is_format_call(source, ancestor):
                expression = ancestor
            elif ancestor.kind() not in wrapper_kinds:
                break
        yield expression
        covered_until = get_offsets(expression).stop


def parse_string_expression(source: SourceFile, expression: SgNode) -> StringExpression:
    grammar = source.grammar
    template = ""
    operands: list[Operand] = []
    unused_placeholders: list[tuple[str, str]] = []  # the prefix and the text of each
    stack = [expression]
    while stack:
        node = stack.pop()
        if node.kind() in grammar.strings:
            content = unquote(node.text())
            operands += _list_interpolations(source, node, template[-_MAX_PREFIX_LENGTH:])
            matches = compile_regex(_ANY_PLACEHOLDER).finditer(content[:_MAX_PREFIX_LENGTH])
            unused_placeholders += [
                (template[-_MAX_PREFIX_LENGTH:] + content[: m.start()], m[0]) for m in matches
            ]
            template += content
        elif node.kind() == "keyword_argument":
            stack += reversed(get_named_children(node)[1:])
        elif node.kind() == "tuple" or _is_concatenation(source, node):
            stack += reversed(get_named_children(node))
        elif _is_format_call(source, node):
            callee = source.get_field(node, "function") or node
            receivers = filter(None, (source.get_field(callee, key) for key in ("object", "value")))
            formats = [r for r in receivers if r.kind() not in grammar.identifiers]
            stack += reversed([*formats, *source.parse_call(node).arguments])
            operands += _list_macro_variables(source, node)
        elif node.kind() not in grammar.constants:
            default = (template[-_MAX_PREFIX_LENGTH:], "")
            prefix, placeholder = unused_placeholders.pop(0) if unused_placeholders else default
            # In `"date +%d " + option`, `%d` is no placeholder.
            is_numeric = placeholder == "%d" and get_text(expression.field("operator")) in ("", "%")
            operands.append(Operand(node.text(), node, get_start(node), prefix, is_numeric))
    return StringExpression(template, operands)


def _list_interpolations(source: SourceFile, string: SgNode, prefix: str) -> Iterator[Operand]:
    if query := source.grammar.interpolated_expression:
        nodes = find_matches(string, query)
    else:
        parts = find_by_kinds(string, source.grammar.interpolations) if "{" in string.text() else []
        nodes = [node for part in parts for node in get_named_children(part)[:1]]
    for node in nodes:
        offset = get_start(node)
        yield Operand(
            node.text(), node, offset, prefix + _get_literal_prefix(source, string, offset)
        )


def _list_macro_variables(source: SourceFile, call: SgNode) -> Iterator[Operand]:
    regex = compile_regex(source.language.patterns.format_macro_variable)
    for match in regex.finditer(call.text()) if call.field("macro") else ():
        offset = get_start(call) + match.start(1)
        yield Operand(match[1], call, offset, _get_literal_prefix(source, call, offset))


def _get_literal_prefix(source: SourceFile, string: SgNode, offset: int) -> str:
    """Return the text between the opening quote of `string` and the interpolation at `offset`."""
    text = source.text[max(get_start(string), offset - _MAX_PREFIX_LENGTH) : offset]
    return compile_regex(r"""^[^"'`]{0,20}["'`]+|[$#]?\{?$""").sub("", text)


def find_assigned_values(source: SourceFile, identifier: SgNode) -> list[SgNode]:
    """Return the values assigned to `identifier` before this use, in its function or globally."""
    scopes = (source.find_enclosing_function(identifier), None)
    values = source.bindings.get(identifier.text(), [])
    preceding = [value for value in values if get_start(value) < get_start(identifier)]
    return [v for v in preceding[-_MAX_ASSIGNMENTS:] if source.find_enclosing_function(v) in scopes]


def _is_concatenation(source: SourceFile, node: SgNode) -> bool:
    if node.kind() not in source.grammar.concatenations:
        return False
    return get_text(node.field("operator")) in ("", *source.grammar.concatenation_operators)


def _is_format_call(source: SourceFile, node: SgNode) -> bool:
    if node.kind() not in source.grammar.calls:
        return False
    return matches_pattern(source.language.patterns.format_callee, source.parse_call(node).callee)
