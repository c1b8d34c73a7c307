"""The node kinds and field names of a tree-sitter grammar."""

from collections.abc import Callable, Mapping
from functools import cached_property

from ast_grep_py import SgNode
from msgspec import Struct, field

from gate.model.outline import DefinitionKind
from gate.plugins.nodes import Kinds, Query, find_child, get_named_children

type FieldGetter = Callable[[SgNode], SgNode | None]


class _Descendant(Struct, frozen=True):
    """Unlike a closure, it can be pickled and compared."""

    steps: tuple[str | int, ...]

    def __call__(self, node: SgNode | None) -> SgNode | None:
        for step in self.steps:
            if isinstance(step, int):
                node = next(iter(get_named_children(node)[step:]), None)
            else:
                node = find_child(node, *step.split("|"))
        return node


def select_descendant(*steps: str | int) -> FieldGetter:
    """Return a getter that descends to one child for each of `steps`.

    A step is the index of a named child, or the kinds that the child may have, as in `kind|kind`.
    """
    return _Descendant(steps)


def get_initializer(node: SgNode) -> SgNode | None:
    """Return the value after the `=` of a declaration."""
    return get_named_children(node)[-1] if find_child(node, "=") else None


class Grammar(Struct, frozen=True, kw_only=True, dict=True):
    """The node kinds of a tree-sitter grammar. ast-grep rejects a kind that the grammar lacks."""

    comments: Kinds
    strings: Kinds
    """String literals. The first element must be the kind of a plain string literal."""
    constants: Kinds
    """The other literals: numbers, booleans and null."""
    identifiers: Kinds
    calls: Kinds
    """Call nodes. Their arguments are in the field `arguments`, or else in the last child.
    A trailing lambda is in the field `block`."""
    blocks: Kinds
    """Sequences of statements."""
    conditions: Kinds
    """`if` and the ternary, with the fields `condition`, `consequence` and `alternative`. A postfix
    condition, such as `a if b`, has `body` instead of `consequence`."""
    definitions: Mapping[str, DefinitionKind]
    """The name is in the field `name`, `left`, `property` or `type`. A function has the field
    `body`, and may have `parameters`. A variable whose `value` is a lambda is a function."""

    field_getters: Mapping[tuple[str, str], FieldGetter] = field(default_factory=dict)
    """Supplies the fields that the grammar lacks, keyed by node kind and field name."""
    callee_fields: tuple[str, ...] = ("function",)
    """The fields of a call that form its callee when joined by `.`. Absent ones are skipped."""
    argument_lists: Kinds = ("arguments", "argument_list", "token_tree")
    argument_wrappers: Kinds = ()
    """Nodes between a call and an argument, other than the argument list. The value of an argument
    of such a kind is its last child."""
    bare_call: Query | None = None
    """Matches an identifier that is a call without arguments or parentheses."""
    shell_strings: Kinds = ()
    """The `strings` that a shell executes."""
    members: Kinds = ()
    """Member access: `a.b`."""
    concatenations: Kinds = ()
    """Operators and parentheses that combine or wrap strings."""
    concatenation_operators: tuple[str, ...] = ("+", "%")
    interpolations: Kinds = ()
    """The parts of a string that contain `{`, and whose first named child is an expression."""
    interpolated_expression: Query | None = None
    """Matches an expression in a string, if `interpolations` cannot describe it."""
    lambdas: Kinds = ()
    """Anonymous functions, with the field `body`."""
    hoisted_functions: Kinds = ()
    """Local functions that can be called before their declaration, which may follow a `return`."""
    bindings: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """Nodes that bind a name to a value, each with the fields of the name and of the value."""
    binding_wrappers: Kinds = ()
    """Nodes that wrap the name or the value of one of `bindings` as their first child."""
    cases: Kinds = ()
    """Branches of a `switch` or `match`."""
    try_statements: Kinds = ()
    """`try` statements, with the field `body` and with children of the kinds in `handlers`."""
    handlers: Kinds = ()
    defer_statements: Kinds = ()
    assert_statements: Kinds = ()
    """`assert` statements, whose named children are the condition and the message."""
    export_statements: Kinds = ()
    """Wrappers around a top-level definition."""
    annotations: Kinds = ()
    """Decorators, attributes and annotations. They precede their node, or are in `modifiers`."""
    modifiers: Kinds = ()
    """Nodes that are the first children of a definition and contain its annotations."""
    macro_calls: Kinds = ()
    """The `calls` whose arguments are unparsed tokens."""
    extra_kinds: Kinds = ()
    """Other kinds that the language's functions pass to `SyntaxTree.find_all`."""
    has_docstrings: bool = False
    """Whether a string that is the child of an `expression_statement` is documentation."""
    omits_empty_bodies: bool = False
    """Whether a function without the field `body` is empty, rather than a declaration."""

    @cached_property
    def indexed_kinds(self) -> Kinds:
        """The kinds that `SyntaxTree.find_all` and `SyntaxTree.find_within` can find."""
        return (
            *self.comments, *self.strings, *self.constants, *self.calls, *self.conditions,
            *self.definitions, *self.lambdas, *self.bindings, *self.cases, *self.handlers,
            *self.assert_statements, *self.export_statements, *self.annotations,
            *self.extra_kinds, "ERROR",
        )  # fmt: skip

    def get_field(self, node: SgNode, name: str) -> SgNode | None:
        if self.field_getters and (getter := self.field_getters.get((node.kind(), name))):
            return getter(node)
        return node.field(name)

    def get_operands(self, node: SgNode | None) -> list[SgNode]:
        """Return the named children of `node`, without their `argument_wrappers`."""
        return [
            (get_named_children(child) or [child])[-1]
            if child.kind() in self.argument_wrappers
            else child
            for child in get_named_children(node)
        ]

    def list_ancestors(self, node: SgNode) -> list[SgNode]:
        """Return the ancestors of `node`, innermost first, except `argument_wrappers`."""
        return [
            parent for parent in node.ancestors() if parent.kind() not in self.argument_wrappers
        ]
