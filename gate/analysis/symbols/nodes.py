"""Hashable syntax nodes that carry their file, so that a name can be followed across files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ast_grep_py import SgNode
from msgspec import Struct

from gate.plugins.nodes import Kinds, get_line, get_named_children, get_offsets
from gate.plugins.source_file import SourceFile

# `Grammar` does not classify these kinds. The grammars that have them use the same names.
LIST_KINDS = ("array", "list", "tuple", "set", "element_value_array_initializer")
MAPPING_KINDS = ("object", "dictionary")
CLASS_LIKE_KINDS = ("class", "interface_declaration", "enum_declaration")
_KEYWORD_ARGUMENT_KINDS = ("keyword_argument", "element_value_pair")

_MAX_SHORT_LENGTH = 200


@dataclass(frozen=True)
class Node:
    """Nodes are equal if they have the same file, kind and offsets."""

    source: SourceFile
    kind: str
    start: int
    end: int
    raw: SgNode = field(compare=False, repr=False)

    @staticmethod
    def wrap(source: SourceFile, raw: SgNode) -> Node:
        offsets = get_offsets(raw)
        return Node(source, raw.kind(), offsets.start, offsets.stop, raw)

    def _wrap_all(self, raw_nodes: Iterable[SgNode]) -> Iterator[Node]:
        return (Node.wrap(self.source, raw) for raw in raw_nodes)

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def line(self) -> int:
        return get_line(self.raw)

    @property
    def text(self) -> str:
        return self.raw.text()

    @property
    def short_text(self) -> str:
        """The text, or "" if it is long. The limit avoids quadratic time on long call chains."""
        return self.text if self.end - self.start < _MAX_SHORT_LENGTH else ""

    @property
    def name(self) -> str:
        return self.get_field_text("name")

    @property
    def is_module(self) -> bool:
        return self.kind == self.source.root.kind()

    @property
    def is_function(self) -> bool:
        return self.source.is_function(self.raw)

    @property
    def is_class(self) -> bool:
        definition_kind = self.source.grammar.definitions.get(self.kind)
        return definition_kind == "class" or self.kind in CLASS_LIKE_KINDS

    @property
    def is_identifier(self) -> bool:
        return self.kind in self.source.grammar.identifiers

    @property
    def is_string(self) -> bool:
        return self.kind in self.source.grammar.strings

    @cached_property
    def children(self) -> list[Node]:
        return list(self._wrap_all(get_named_children(self.raw)))

    @property
    def ancestors(self) -> Iterator[Node]:
        return self._wrap_all(self.raw.ancestors())

    @property
    def parent(self) -> Node | None:
        raw = self.raw.parent()
        return Node.wrap(self.source, raw) if raw else None

    @property
    def root(self) -> Node:
        return Node.wrap(self.source, self.source.root)

    @property
    def enclosing_function(self) -> Node | None:
        return next((node for node in self.ancestors if node.is_function), None)

    @property
    def enclosing_class(self) -> Node | None:
        return next((node for node in self.ancestors if node.is_class), None)

    def find_ancestor(self, kinds: Kinds) -> Node | None:
        return next((node for node in self.ancestors if node.kind in kinds), None)

    def get_field(self, *fields: str) -> Node | None:
        """Return the child in the first of `fields` that the node has."""
        return next(self._wrap_all(filter(None, map(self.raw.field, fields))), None)

    def get_field_text(self, *fields: str) -> str:
        child = self.get_field(*fields)
        return child.text if child else ""

    def get_field_children(self, *fields: str) -> list[Node]:
        child = self.get_field(*fields)
        return child.children if child else []

    def find_all(self, *kinds: str) -> list[Node]:
        return list(self._wrap_all(self.source.find_known_kinds(self.raw, kinds)))

    def find_calls(self) -> list[Call]:
        return [node.call for node in self.find_all(*self.source.grammar.calls) if node.call]

    @cached_property
    def member(self) -> MemberAccess | None:
        if self.kind not in self.source.grammar.members or len(self.children) < 2:
            return None
        return MemberAccess(self.children[0], self.children[-1].text)

    @cached_property
    def call(self) -> Call | None:
        """The parts of a call, a `new` expression or an annotation."""
        grammar = self.source.grammar
        if self.kind not in grammar.calls and self.kind not in grammar.annotations:
            return None
        parsed = self.source.parse_call(self.raw)
        if parsed.target is None:
            return None
        callee = Node.wrap(self.source, parsed.target)
        arguments = self.get_field_children("arguments")
        positional = [node for node in arguments if node.kind not in _KEYWORD_ARGUMENT_KINDS]
        options = parse_entries(arguments)
        for argument in positional:
            if argument.kind == "object":
                options |= argument.entries
        receiver = callee.member.owner if callee.member else None
        return Call(self, callee, receiver, parsed.name, positional, options)

    @property
    def entries(self) -> dict[str, Node]:
        """The values of an object or dictionary literal, by key."""
        return parse_entries(self.children)

    @property
    def parameters(self) -> list[Node]:
        single_parameter = self.get_field("parameter")
        return [single_parameter] if single_parameter else self.get_field_children("parameters")

    @property
    def decorators(self) -> list[Node]:
        """The expressions of the definition's decorators or annotations."""
        grammar = self.source.grammar
        candidates = [*self.children, *self._wrap_all(self.source.get_annotations(self.raw)[::-1])]
        if (parent := self.parent) and parent.kind in grammar.export_statements:
            candidates += parent.children
        decorators = [node for node in candidates if node.kind in grammar.annotations]
        return [node if node.call else node.children[0] for node in decorators if node.children]

    def find_decorator_calls(self, *names: str) -> list[Call]:
        return [node.call for node in self.decorators if node.call and node.call.name in names]


class MemberAccess(Struct, frozen=True):
    owner: Node
    name: str


class Call(Struct, frozen=True):
    node: Node
    callee: Node
    receiver: Node | None
    name: str
    arguments: list[Node]
    options: dict[str, Node]
    """The keyword arguments, and the entries of any object literal in `arguments`."""

    def get_argument(self, index: int | None, *keywords: str) -> Node | None:
        """Return the argument that is passed by one of `keywords`, or else at `index`."""
        matches = [self.options[keyword] for keyword in keywords if keyword in self.options]
        if index is not None:
            matches += self.arguments[index:]
        return matches[0] if matches else None


def parse_entries(nodes: Iterable[Node]) -> dict[str, Node]:
    """Return the values of the key-value pairs among `nodes`, by key."""
    entries = {}
    for node in nodes:
        if node.kind == "shorthand_property_identifier":
            entries[node.text] = node
        elif node.kind == "method_definition":
            entries[node.name] = node
        elif node.kind in ("pair", *_KEYWORD_ARGUMENT_KINDS):
            key = node.get_field_text("key", "name").strip("'\"")
            entries[key] = node.get_field("value") or node
    return entries
