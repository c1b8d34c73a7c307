"""Name bindings, and the readers for the binding forms that several languages share."""

from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from gate.analysis.symbols.nodes import Node

WILDCARD = "*"
"""The name that a wildcard import binds."""
INSTANCE_PREFIXES = ("this.", "self.")


class ImportedName(Struct, frozen=True):
    module: str
    name: str | None = None
    """None for the module itself."""


class Destructured(Struct, frozen=True):
    """`const {name} = owner`."""

    owner: Node
    name: str


class Binding(Struct, frozen=True):
    site: Node
    """The definition, statement or parameter that binds the name."""
    name: str
    value: Node | ImportedName | Destructured


type BindingReader = Callable[[Node], Iterable[Binding]]


def read_definition(node: Node) -> Iterator[Binding]:
    """Bind the name of a function or class. A parameter's value is unknown: it binds to itself."""
    if node.name:
        yield Binding(node, node.name, node)
    if not node.is_function:
        return
    for parameter in [*node.parameters, *node.get_field_children("receiver")]:
        first_identifier = next(iter(parameter.find_all("identifier")), None)
        if pattern := parameter.get_field("pattern", "name") or first_identifier:
            yield Binding(parameter, pattern.text, parameter)
            if parameter.find_all("accessibility_modifier"):  # constructor(private orders: Orders)
                yield Binding(parameter, f"this.{pattern.text}", parameter)
            for shorthand in pattern.find_all("shorthand_property_identifier_pattern"):
                yield Binding(parameter, shorthand.text, parameter)


def read_assignment(node: Node) -> Iterator[Binding]:
    left, right = node.get_field("left", "name", "property"), node.get_field("right", "value")
    if left is None or right is None:
        return
    if left.kind == "object_pattern":
        for entry in left.children:
            member = Destructured(right, entry.get_field_text("key") or entry.text)
            yield Binding(node, entry.get_field_text("value") or entry.text, member)
        return
    targets, values = (n.children if n.kind == "expression_list" else [n] for n in (left, right))
    for target, value in zip(targets, values, strict=False):
        yield Binding(node, target.text, value)
        if value.kind == "assignment_expression":  # const app = module.exports = express()
            yield Binding(node, target.text, value.get_field("right") or value)


def read_loop(node: Node) -> Iterator[Binding]:
    if target := node.get_field("left"):
        for variable in target.find_all("identifier", "shorthand_property_identifier_pattern"):
            yield Binding(node, variable.text, node)
