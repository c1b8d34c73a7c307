"""Traces a value that is interpolated into a string back to literals or to its caller."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from functools import cached_property

from ast_grep_py import SgNode

from gate.analysis.code.string_construction import (
    Operand,
    is_string_expression,
    parse_string_expression,
)
from gate.plugins.nodes import get_kind, get_named_children, get_text
from gate.plugins.source_file import SourceFile
from gate.plugins.syntax_tree import Call
from gate.support.code_text import (
    compile_regex,
    extract_identifiers,
    matches_pattern,
    strip_strings,
)

_SAFE_VALUE = (
    # `request.GET` and `ARGV` are named like constants.
    r"^(?!(?:\w+\.)?req(?:uest)?\.|ARGV\b)(?:[\w.:]+[.:])?[A-Z][A-Z\d_]+(?:$|\[|\.get\()"
    r"|(?i:quote|escape|placeholder|marks\b|sanitiz|identifier)"
    r"""|[rR]eplace\w*\(.{3,4}, ?"''"\)$"""
    r"""|^(?:int|float|len)\(|\.length$|["'][, ]*(?:\?|%s)|^(?:self|this|cls)\._*(?i:table)"""
)
_EXTERNAL_INPUT = (
    r"^\$?(?:self\.|this\.|flask\.)?(?:req(?:uest)?\b|params\b|_(?:GET|POST|REQUEST)\b|input\()"
    r"|\bargv\b|\.(?:FormValue|URL\.Query|getParameter)\("
)
_NUMERIC_TYPE = r"(?:u?int\d*|long|float\d*|double|bool(?:ean)?|number|[iuf]\d+|[iu]size|Literal)"
_STRING_TYPE = r"\b(?:str|[sS]tring)\b"
_VALIDATION = (
    r"\b(?:if|assert|and|or) (?:not )?{0} (?:not )?in (?:[A-Z_(\[{{]|\w*(?:allow|valid))"
    r"|(?i:\.includes|\.has|\.contains|in_array|fullmatch|\.test)\([^()]*\b{0}\b"
    r"|\b{0} = (?:int|Number|parseInt|[A-Z][A-Z_]+)\b"
)
_CONTAINER_KIND = (
    r"^(?:list|tuple|set|dictionary|object|array\w*|block|else_clause|expression_statement"
    r"|composite_literal|literal_(?:value|element))$"
)
_COMBINING_CALL = r"^(?:[jJ]oin|implode|append|concat|vec|of|asList|toString|String|to_string)$"
_MUTATING_CALL = r"^(?:[aA]ppend|push|push_str|[aA]dd|extend|unshift|WriteString)$"
_PACKAGE_MEMBER = r"(\w+)\.[A-Z]\w*"
_SQL_VALUE_POSITION = r"(?i)(?:[=<>]|\blike)[\s(]*(?:\\?\"%?)?$"
_MAX_STEPS = 100
_MAX_TEXT_LENGTH = 10_000


class Origin(IntEnum):
    CONSTANT = auto()
    """Built from literals, or numeric, escaped or validated."""
    UNKNOWN = auto()
    INPUT = auto()
    """A parameter or part of a request, or an SQL fragment with an interpolated value."""


def is_sql_value(operand: Operand) -> bool:
    """Return whether a query parameter could replace `operand`, unlike a name or a clause."""
    prefix = operand.prefix
    return prefix.count("'") % 2 == 1 or matches_pattern(_SQL_VALUE_POSITION, prefix[-20:])


def _has_numeric_type(parameter: SgNode, name: str) -> bool:
    """Ignore `name` and a default string, which may be a word such as `number` or `long`."""
    text = re.sub(rf"\b{re.escape(name)}\b", "", strip_strings(parameter.text()), count=1)
    is_numeric = matches_pattern(rf"(?<![\w\[<]){_NUMERIC_TYPE}\b", text)
    return is_numeric and not matches_pattern(_STRING_TYPE, text)


class OriginTracer:
    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._safe_value = compile_regex(f"{_SAFE_VALUE}|{source.language.patterns.safe_value}")
        self._visited: set[tuple[str, SgNode | None]] = set()
        self._remaining_steps = 0

    def trace(self, operand: Operand) -> Origin:
        self._visited, self._remaining_steps = set(), _MAX_STEPS
        return self._trace_operand(operand)

    def reads_parameter(self, operand: Operand) -> bool:
        """Return whether `operand` is derived from a parameter, as `user.name` or `clean(name)`."""
        names = set(extract_identifiers(operand.text[:_MAX_TEXT_LENGTH])) - {"self", "cls"}
        functions = filter(self._source.is_function, operand.node.ancestors())
        parameter_lists = (get_text(self._source.get_field(f, "parameters")) for f in functions)
        return not names.isdisjoint(extract_identifiers(" ".join(parameter_lists)))

    def _trace_operand(self, operand: Operand) -> Origin:
        if operand.node.kind() in self._source.grammar.macro_calls:
            return self._trace_name(operand.text, operand.node)
        return self._trace_node(operand.node)

    def _trace_nodes(self, nodes: Iterable[SgNode | None]) -> Origin:
        origins = (self._trace_node(node) for node in nodes if node and "type" not in node.kind())
        return max(origins, default=Origin.CONSTANT)

    def _trace_node(self, node: SgNode) -> Origin:
        source, grammar, kind = self._source, self._source.grammar, node.kind()
        self._remaining_steps -= 1
        if self._remaining_steps < 0:
            return Origin.UNKNOWN
        if is_string_expression(source, node):
            return max(self._trace_fragment(node), default=Origin.CONSTANT)
        text = node.text()[:_MAX_TEXT_LENGTH]
        if kind in grammar.constants or self._safe_value.search(text):
            return Origin.CONSTANT
        if kind in grammar.conditions:
            children = get_named_children(node)
            condition = source.get_field(node, "condition") or children[1]
            return self._trace_nodes(child for child in children if child != condition)
        if matches_pattern(_CONTAINER_KIND, kind):
            return self._trace_nodes(get_named_children(node))
        if kind == "pair" or kind in grammar.lambdas or kind.startswith(("generator", "list_comp")):
            return self._trace_nodes([node.field("value") or source.get_field(node, "body")])
        if compile_regex(_EXTERNAL_INPUT).search(text):
            return Origin.INPUT
        if kind in grammar.calls:
            return self._trace_call(source.parse_call(node))
        if name := compile_regex(r"([\w$]+)(?:$|\[)").match(text):
            return self._trace_name(name[1], node)
        member = compile_regex(_PACKAGE_MEMBER).fullmatch(text)
        return Origin.CONSTANT if member and self._is_global(member[1], node) else Origin.UNKNOWN

    def _trace_fragment(self, expression: SgNode) -> Iterator[Origin]:
        for operand in parse_string_expression(self._source, expression).operands:
            origin = self._trace_operand(operand)
            yield Origin.INPUT if origin is Origin.UNKNOWN and is_sql_value(operand) else origin

    def _trace_call(self, call: Call) -> Origin:
        if call.name == "map":
            return self._trace_nodes(call.arguments)
        if not matches_pattern(_COMBINING_CALL, call.name):
            return Origin.UNKNOWN
        receiver = call.node.field("object") or call.node.field("receiver")
        if call.target and call.target.kind() in self._source.grammar.members:
            receiver = call.target.child(0)
        return self._trace_nodes([receiver, *call.arguments])

    def _trace_name(self, name: str, node: SgNode) -> Origin:
        source = self._source
        functions = list(filter(source.is_function, node.ancestors()))
        innermost = next(iter(functions), None)
        if (name, innermost) in self._visited or self._safe_value.search(name):
            return Origin.CONSTANT
        self._visited.add((name, innermost))
        word, body = name.lstrip("$"), get_text(innermost)[:_MAX_TEXT_LENGTH]
        # Compiling the pattern for each name is slow.
        if word in body and re.search(_VALIDATION.format(re.escape(word)), body):
            return Origin.CONSTANT
        for function in functions:
            parameters = get_named_children(source.get_field(function, "parameters"))
            parameters = [p for p in parameters if p.text().lstrip("&") not in ("self", "cls")]
            for index, parameter in enumerate(parameters):
                if name.lstrip("$") in extract_identifiers(parameter.text()):
                    is_numeric = _has_numeric_type(parameter, name.lstrip("$"))
                    return Origin.CONSTANT if is_numeric else self._trace_parameter(function, index)
        values = list(self._find_values(name, functions))
        if values:
            return self._trace_nodes(values)
        return Origin.CONSTANT if self._is_global(name, node) else Origin.UNKNOWN

    def _is_global(self, name: str, node: SgNode) -> bool:
        """Return whether `name` belongs to the package or is imported, rather than being local."""
        api = self._source.language.api
        functions = list(filter(self._source.is_function, node.ancestors()))
        if not (functions and api and api.has_directory_scope) or api.has_implicit_receiver:
            return False
        declaration = rf"\b{re.escape(name)}\b(?:, \w+)*(?: :?=| [\w*\[])"
        return not re.search(declaration, functions[-1].text()[:_MAX_TEXT_LENGTH])

    def _trace_parameter(self, function: SgNode, index: int) -> Origin:
        """A helper that its own file calls only with literals is unlikely to receive input."""
        calls = self._calls_by_name.get(get_text(self._source.get_field(function, "name")))
        if not calls or self._source.is_test_file:
            return Origin.INPUT
        arguments = (node for call in calls[:_MAX_STEPS] for node in call.arguments[index:][:1])
        return max(Origin.UNKNOWN, self._trace_nodes(arguments))

    def _find_values(self, name: str, functions: list[SgNode]) -> Iterator[SgNode]:
        """Yield the values that are assigned or appended to `name`, in `functions` or globally."""
        source = self._source
        values = [*source.bindings.get(name, ()), *source.bindings.get(f"{name}[]", ())]
        for value in [*values, *self._appended_values.get(name, ())][:_MAX_STEPS]:
            is_assignment = get_kind(value.parent()) not in ("keyword_argument", "pair")
            if is_assignment and source.find_enclosing_function(value) in (*functions, None):
                yield value

    @cached_property
    def _calls_by_name(self) -> dict[str, list[Call]]:
        calls = defaultdict(list)
        for call in self._source.calls:
            calls[call.name].append(call)
        return dict(calls)

    @cached_property
    def _appended_values(self) -> dict[str, list[SgNode]]:
        values: dict[str, list[SgNode]] = defaultdict(list)
        for call in self._source.calls:
            if matches_pattern(_MUTATING_CALL, call.name):
                values[call.callee.partition(".")[0]] += call.arguments
        return dict(values)
