"""Parses a file's definitions."""

from collections.abc import Iterator
from typing import NamedTuple

from ast_grep_py import SgNode

from gate.model.outline import Definition, DefinitionKind
from gate.plugins.nodes import get_line, get_named_children, get_offsets
from gate.plugins.source_file import SourceFile
from gate.support.code_text import compile_regex
from gate.syntax.stubs import classify_body


class ParsedDefinition(NamedTuple):
    node: SgNode
    """For a variable whose value is a function, that function."""
    definition: Definition
    parents: tuple[ParsedDefinition, ...]
    """The enclosing definitions, outermost first."""


def parse_definitions(source: SourceFile) -> Iterator[ParsedDefinition]:
    """Yield the definitions in source order, except local variables."""
    grammar = source.grammar
    stack: list[tuple[int, ParsedDefinition]] = []  # enclosing definitions and their end offsets
    function_end = 0
    for node in source.find_all(*grammar.definitions, *grammar.lambdas):
        offsets = get_offsets(node)
        is_local = offsets.start < function_end
        if source.is_function(node):
            function_end = max(function_end, offsets.stop)
        kind = grammar.definitions.get(node.kind())
        value = source.get_field(node, "value") if kind == "variable" else None
        if value and value.kind() in grammar.lambdas:
            kind = "function"
        else:
            value = node
        if kind is None or (kind == "variable" and is_local):
            continue
        while stack and stack[-1][0] <= offsets.start:
            stack.pop()
        parents = tuple([parent for _, parent in stack])
        for name in _parse_names(source, node):
            if kind == "function":
                definition = _create_function(source, node, value, name, parents)
            else:
                lines = source.get_full_line_range(node)
                definition = Definition(name, kind, lines, _get_scope(parents))
            parsed = ParsedDefinition(value, definition, parents)
            yield parsed
            if kind != "variable":
                stack.append((offsets.stop, parsed))


def index_definition_nodes(source: SourceFile) -> dict[Definition, SgNode]:
    """Map the definitions in the outline of `source` to their nodes."""
    return {definition: node for node, definition, _ in parse_definitions(source)}


def _parse_names(source: SourceFile, node: SgNode) -> list[str]:
    if not (targets := node.field_children("name")):
        fields = (source.get_field(node, name) for name in ("name", "left", "property", "type"))
        targets = [next(filter(None, fields), node)]
    if len(targets) == 1:
        if (name := targets[0].text()).isidentifier():
            return [name]
        if special_name := compile_regex(source.language.special_name).fullmatch(name):
            return [special_name[special_name.lastindex or 0]]
    parts = []
    for target in targets:
        is_destructuring = target.kind().endswith(("pattern", "pattern_list"))
        parts += get_named_children(target) if is_destructuring else [target]
    names = (part.text().partition("<")[0].rpartition("::")[2] for part in parts)  # `a::B<T>`
    return [name for name in names if compile_regex(r"[\w$#]+").fullmatch(name)]


def _create_function(
    source: SourceFile,
    node: SgNode,
    function: SgNode,
    name: str,
    parents: tuple[ParsedDefinition, ...],
) -> Definition:
    """`function` differs from `node` if that is a variable."""
    kind: DefinitionKind = "function"
    scope = _get_scope(parents)
    get_receiver_scope = source.language.get_receiver_scope
    if get_receiver_scope and (receiver_scope := get_receiver_scope(node)) is not None:
        kind, scope = "method", receiver_scope
    elif parents and parents[-1].definition.kind in ("class", "type"):
        kind = "method"
    is_stub, is_noop = classify_body(source, function, parents[-1].node if parents else None)
    body = source.get_field(function, "body")
    lines = source.get_full_line_range(node)
    return Definition(name, kind, lines, scope, is_stub, is_noop, get_line(body) if body else None)


def _get_scope(parents: tuple[ParsedDefinition, ...]) -> tuple[str, ...]:
    return tuple([parent.definition.name for parent in parents])
