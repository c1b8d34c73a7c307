"""The queries on a parsed file that are written in terms of its `Grammar`."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import filterfalse

from ast_grep_py import SgNode
from msgspec import Struct

from gate.plugins.grammar import Grammar
from gate.plugins.nodes import (
    Kinds,
    find_by_kinds,
    get_kind,
    get_line,
    get_line_range,
    get_named_children,
    get_offsets,
    get_start,
)
from gate.support.code_text import blank_text, compile_regex, normalize_code

_MAX_CALLEE_LENGTH = 200
_OPERAND_PREFIXES = ("(", "[", "{", "=", "= ", ", ")


class Call(Struct, frozen=True):
    node: SgNode
    callee: str
    """`cart.total` for `cart.total(x)`. A long chain is truncated at its start."""
    name: str
    """`total` for `cart.total(x)`."""
    target: SgNode | None
    """The last node of the callee."""
    grammar: Grammar

    @property
    def argument_list(self) -> SgNode | None:
        arguments = self.grammar.get_field(self.node, "arguments")
        return arguments or next(reversed(self.node.children()), None)

    @property
    def arguments(self) -> list[SgNode]:
        return self.grammar.get_operands(self.argument_list)


class SyntaxTree:
    def __init__(self, path: str, text: str, code: str, root: SgNode, grammar: Grammar) -> None:
        """`code` is `text` as the parser read it: see `ParserInput`."""
        self.path = path
        self.text = text
        self._code = code
        self.root = root
        self.grammar = grammar
        self.get_field = grammar.get_field
        # One native traversal serves every query on the whole file.
        self._nodes = find_by_kinds(root, grammar.indexed_kinds)
        self._indexes_by_kind: dict[str, list[int]] = defaultdict(list)
        for index, node in enumerate(self._nodes):
            self._indexes_by_kind[node.kind()].append(index)
        self._nodes_by_kinds: dict[Kinds, list[SgNode]] = {}
        self._calls_by_node: dict[SgNode, Call] = {}
        self._normalized_texts: dict[SgNode, str] = {}

    def find_all(self, *kinds: str) -> list[SgNode]:
        """Return the nodes of `kinds`, which are in `Grammar.indexed_kinds`, in source order."""
        if kinds not in self._nodes_by_kinds:
            indexes = sorted([index for kind in kinds for index in self._indexes_by_kind[kind]])
            self._nodes_by_kinds[kinds] = [self._nodes[index] for index in indexes]
        return self._nodes_by_kinds[kinds]

    def find_within(self, node: SgNode, kinds: Kinds) -> list[SgNode]:
        """Return the results of `find_all` that start inside `node`."""
        nodes = self.find_all(*kinds)
        offsets = get_offsets(node)
        first = bisect_left(nodes, offsets.start, key=get_start)
        return nodes[first : bisect_left(nodes, offsets.stop, first, key=get_start)]

    @cached_property
    def calls(self) -> list[Call]:
        return [self.parse_call(node) for node in self.find_all(*self.grammar.calls)]

    def parse_call(self, node: SgNode) -> Call:
        if not (call := self._calls_by_node.get(node)):
            call = self._calls_by_node[node] = self._create_call(node)
        return call

    def _create_call(self, node: SgNode) -> Call:
        parts = [
            part for name in self.grammar.callee_fields if (part := self.get_field(node, name))
        ]
        if not parts and node.kind() in self.grammar.identifiers:  # a `Grammar.bare_call`
            return Call(node, node.text(), node.text(), node, self.grammar)
        callee = ".".join([part.text() for part in parts])
        callee = "".join(callee[-_MAX_CALLEE_LENGTH:].split())
        if callee.endswith(">"):  # type arguments
            callee = compile_regex(r"(?:::)?<[\w:,<>&\[\]]*>$").sub("", callee)
        name = callee.rpartition(".")[2].rpartition(":")[2]
        return Call(node, callee, name, parts[-1] if parts else None, self.grammar)

    def expand_call_chain(self, node: SgNode) -> SgNode:
        """Return `expect(a).toBe(b)` for the node `expect(a)`."""
        chain_kinds = (*self.grammar.members, *self.grammar.calls)
        for parent in node.ancestors():
            if parent.kind() not in chain_kinds or get_start(parent) != get_start(node):
                break
            node = parent
        return node

    @cached_property
    def bindings(self) -> dict[str, list[SgNode]]:
        """All values that the file binds to each name."""
        values_by_name = defaultdict(list)
        for node in self.find_all(*self.grammar.bindings):
            name, value = (self.get_field(node, key) for key in self.grammar.bindings[node.kind()])
            if name and value:
                values_by_name[self._unwrap_binding(name).text()].append(
                    self._unwrap_binding(value)
                )
        return dict(values_by_name)

    def _unwrap_binding(self, node: SgNode) -> SgNode:
        return (node.child(0) or node) if node.kind() in self.grammar.binding_wrappers else node

    @cached_property
    def comments(self) -> list[SgNode]:
        return self.find_all(*self.grammar.comments)

    @cached_property
    def docstrings(self) -> list[SgNode]:
        return list(filter(self.is_docstring, self.find_all(*self.grammar.strings)))

    def is_docstring(self, string: SgNode) -> bool:
        return (
            self.grammar.has_docstrings
            # Check the text first, because `SgNode.parent` is slow: it searches from the root.
            and not self.text.endswith(_OPERAND_PREFIXES, 0, get_start(string))
            and get_kind(string.parent()) == "expression_statement"
        )

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def code_lines(self) -> list[str]:
        """The lines, with comments and docstrings replaced by spaces."""
        return self._mask_nodes([*self.comments, *self.docstrings])

    @cached_property
    def masked_lines(self) -> list[str]:
        """The lines, with comments and all strings replaced by spaces."""
        return self._mask_nodes([*self.comments, *self.find_all(*self.grammar.strings)])

    def _mask_nodes(self, nodes: Iterable[SgNode]) -> list[str]:
        parts = []
        position = 0
        for start, stop in sorted((span.start, span.stop) for span in map(get_offsets, nodes)):
            if start >= position:
                parts += [self._code[position:start], blank_text(self._code[start:stop])]
                position = stop
        return ("".join(parts) + self._code[position:]).split("\n")

    def get_normalized_text(self, node: SgNode) -> str:
        """Return the text of `node` after `normalize_code`, without comments between its lines."""
        if node not in self._normalized_texts:
            self._normalized_texts[node] = self._normalize_text(node)
        return self._normalized_texts[node]

    def _normalize_text(self, node: SgNode) -> str:
        text = node.text()
        if "\n" in text and (comments := self.find_within(node, self.grammar.comments)):
            offsets = get_offsets(node)
            comment_spans = list(map(get_offsets, comments))
            starts = [offsets.start, *(span.stop for span in comment_spans)]
            stops = [*(span.start for span in comment_spans), offsets.stop]
            text = "\n".join(self.text[i:j] for i, j in zip(starts, stops, strict=True))
        return normalize_code(text)

    def get_header(self, node: SgNode) -> str:
        """Return the normalized text of a compound statement or a definition, up to its body.

        The header of a postfix condition follows its body: `if b` for `a if b`.
        """
        body = self.get_body(node)
        if body and node.kind() in self.grammar.conditions and body == node.child(0):
            return normalize_code(node.text()[len(body.text()) :])
        return normalize_code(self.text[get_start(node) : get_start(body)] if body else node.text())

    def get_body(self, node: SgNode) -> SgNode | None:
        if body := self.get_field(node, "body") or node.field("consequence"):
            return body
        return next((n for n in node.children() if n.kind() in self.grammar.blocks), None)

    def get_statements(self, body: SgNode | None) -> list[SgNode]:
        """Return the statements of `body`, except docstrings. An expression is one statement."""
        return list(self.iter_statements(body))

    def iter_statements(self, body: SgNode | None) -> Iterator[SgNode]:
        if body is None or body.kind() not in self.grammar.blocks:
            return iter([body] if body else [])
        statements = get_named_children(body)
        if len(statements) == 1 and statements[0].kind() in self.grammar.blocks:
            return self.iter_statements(statements[0])
        if self.grammar.has_docstrings:
            return filterfalse(self._is_string_statement, statements)
        return iter(statements)

    def _is_string_statement(self, statement: SgNode) -> bool:
        return (
            statement.kind() == "expression_statement"
            and get_kind(statement.child(0)) in self.grammar.strings
        )

    def get_annotations(self, node: SgNode) -> list[SgNode]:
        if not self._preceding_annotations:
            return []
        annotations = list(self._preceding_annotations.get(get_start(node), ()))
        if (first_child := node.child(0)) and first_child.kind() in self.grammar.modifiers:
            annotations += self._list_modifier_annotations(node)
        return annotations

    def _list_modifier_annotations(self, node: SgNode) -> list[SgNode]:
        annotations = []
        for modifier in node.named_children():
            if modifier.kind() in self.grammar.modifiers:
                children = modifier.named_children()
                annotations += [n for n in children if n.kind() in self.grammar.annotations]
                annotations += self._list_modifier_annotations(modifier)
        return annotations

    @cached_property
    def _preceding_annotations(self) -> dict[int, list[SgNode]]:
        """Groups of consecutive annotations, by the offset of the next code after any comments."""
        if not self.find_all(*self.grammar.annotations):
            return {}
        groups: dict[int, list[SgNode]] = {}
        for node in self.find_all(*self.grammar.annotations, *self.grammar.comments):
            offsets = get_offsets(node)
            group = groups.pop(offsets.start, [])
            if node.kind() in self.grammar.annotations:
                group.append(node)
            next_token = compile_regex(r"\S").search(self.text, offsets.stop)
            groups[next_token.start() if next_token else len(self.text)] = group
        return groups

    def get_full_line_range(self, node: SgNode) -> range:
        """Return the lines of `node` and its annotations."""
        annotations = self.get_annotations(node)
        lines = get_line_range(node)
        return range(get_line(annotations[0]), lines.stop) if annotations else lines

    def is_function(self, node: SgNode) -> bool:
        kind = node.kind()
        return kind in self.grammar.lambdas or self.grammar.definitions.get(kind) == "function"

    def find_enclosing_function(self, node: SgNode) -> SgNode | None:
        return next(filter(self.is_function, node.ancestors()), None)
