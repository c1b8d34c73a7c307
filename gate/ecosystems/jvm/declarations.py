"""Name resolution, routes and data models in Java."""

from collections.abc import Iterator

from gate.analysis.declarations.finder import SyntaxFinder
from gate.analysis.symbols.bindings import read_assignment
from gate.analysis.symbols.nodes import Node
from gate.analysis.symbols.resolver import SymbolResolver
from gate.ecosystems.jvm.spring_routes import read_routes
from gate.plugins.nodes import get_text


class _JavaSymbolResolver(SymbolResolver):
    extensions = (".java",)
    binding_readers = dict.fromkeys(
        ("variable_declarator", "assignment_expression"), read_assignment
    )
    has_implicit_this = True

    def find_global(self, identifier: Node) -> Node | None:
        """A class needs no import within its package, so find it by its file name."""
        module = self.import_module(identifier.path, identifier.text)
        return module and self.find_member(module, identifier.text)


class JavaFinder(SyntaxFinder):
    resolver_class = _JavaSymbolResolver
    route_readers = (read_routes,)
    model_kinds = tuple(f"{name}_declaration" for name in ("class", "interface", "enum", "record"))
    member_kinds = (
        "field_declaration",
        "assignment_expression",
        "formal_parameter",
        "enum_constant",
    )

    def list_field_names(self, member: Node, name: str) -> list[str]:
        declarators = member.raw.field_children("declarator")
        return [name, *(get_text(declarator.field("name")) for declarator in declarators)]

    def list_base_types(self, model: Node) -> Iterator[Node]:
        for superclass in model.get_field_children("superclass"):
            yield from superclass.find_all("type_identifier")[:1]
