"""Name resolution, routes and data models in Go."""

import posixpath
import re
from collections.abc import Iterator
from typing import ClassVar

from gate.analysis.declarations.finder import SyntaxFinder
from gate.analysis.symbols.bindings import Binding, ImportedName, read_assignment
from gate.analysis.symbols.nodes import Node
from gate.analysis.symbols.resolver import SymbolResolver
from gate.ecosystems.go.routes import read_routes

_ASSIGNMENT_KINDS = ("short_var_declaration", "assignment_statement", "var_spec", "const_spec")


def _read_import(node: Node) -> Iterator[Binding]:
    package = node.get_field_text("path").strip('"')
    yield Binding(node, node.name or posixpath.basename(package), ImportedName(package))


class _GoSymbolResolver(SymbolResolver):
    extensions = (".go",)
    binding_readers: ClassVar = {
        **dict.fromkeys(_ASSIGNMENT_KINDS, read_assignment),
        "import_spec": _read_import,
    }
    wrapper_kinds = ("unary_expression", "expression_list")

    def get_module_path(self, path: str) -> str:
        return posixpath.dirname(path)

    def matches_module(self, module_path: str, name: str) -> bool:
        """An import starts with the Go module's name, so only the last component must be equal."""
        return module_path == name or ("/" in name and not name.startswith("net/"))

    def find_implicit_export(self, module: Node, name: str) -> Node | None:
        """The files of a package share one scope."""
        directory = posixpath.dirname(module.path)
        for file_name in self.tree.directories[directory]:
            path = posixpath.join(directory, file_name)
            if path.endswith(self.extensions) and name in self.tree.read_text(path):
                sibling = self.parse_module(path)
                if sibling and (bindings := self.get_bindings(sibling, name)):
                    return self.follow_binding(bindings[-1])
        return None


class GoFinder(SyntaxFinder):
    resolver_class = _GoSymbolResolver
    route_readers = (read_routes,)
    model_kinds = ("type_spec",)
    member_kinds = ("field_declaration",)
    framework_fields: ClassVar = {"gorm.Model": ("ID", "CreatedAt", "UpdatedAt", "DeletedAt")}

    def list_field_names(self, member: Node, name: str) -> list[str]:
        json_names = re.findall(r'json:"(\w+)', member.get_field_text("tag"))
        return [node.text() for node in member.raw.field_children("name")] + json_names

    def list_base_types(self, model: Node) -> Iterator[Node]:
        for member in model.find_all("field_declaration"):
            if not member.name and (embedded := member.get_field("type")):
                yield embedded
