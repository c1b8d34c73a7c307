"""Name resolution, routes and data models in Python."""

import re
from collections.abc import Iterator
from typing import ClassVar

from gate.analysis.declarations.finder import SyntaxFinder
from gate.analysis.symbols.bindings import (
    WILDCARD,
    Binding,
    ImportedName,
    read_assignment,
    read_loop,
)
from gate.analysis.symbols.nodes import Node
from gate.analysis.symbols.resolver import SymbolResolver
from gate.ecosystems.python import django_routes, flask_routes


def _read_import(node: Node) -> Iterator[Binding]:
    module = node.get_field_text("module_name")
    for specifier in node.children[1:] if module else node.children:
        name, alias = specifier.name or specifier.text, specifier.get_field_text("alias")
        if name == WILDCARD:
            yield Binding(node, WILDCARD, ImportedName(module))
        elif module:
            yield Binding(node, alias or name, ImportedName(module, name))
        else:
            package = name.partition(".")[0]
            yield Binding(node, alias or package, ImportedName(name if alias else package))


class _PythonSymbolResolver(SymbolResolver):
    extensions = (".py",)
    binding_readers: ClassVar = {
        "assignment": read_assignment,
        "for_statement": read_loop,
        "import_statement": _read_import,
        "import_from_statement": _read_import,
    }
    wrapper_kinds = ("expression_list",)
    adapter_methods = ("as_view",)

    def get_module_path(self, path: str) -> str:
        return path.removesuffix(".py").removesuffix("/__init__")

    def convert_to_path(self, name: str) -> str:
        return name.replace(".", "/")

    def find_implicit_export(self, module: Node, name: str) -> Node | None:
        is_package = module.path.endswith("/__init__.py")
        return self.import_module(module.path, f".{name}") if is_package else None

    def find_import_fallback(
        self, importer: str, imported: ImportedName, module: Node | None
    ) -> Node | None:
        """`from package import name` can import a submodule."""
        separator = "" if imported.module.endswith(".") else "."
        return self.import_module(importer, f"{imported.module}{separator}{imported.name}")

    def has_static_members(self, owner: Node) -> bool:
        if owner.is_class:
            return not owner.get_field("superclasses")
        return super().has_static_members(owner)


class PythonFinder(SyntaxFinder):
    marker_files = ("__init__.py", "py.typed")
    empty_modules = ("pass",)
    resolver_class = _PythonSymbolResolver
    route_readers = (flask_routes.read_routes, django_routes.read_routes)
    model_kinds = ("class_definition",)
    member_kinds = ("assignment", "function_definition")
    framework_fields: ClassVar = {"models.Model": ("id",)}

    def is_property(self, member: Node) -> bool:
        return member.is_function and any("property" in node.text for node in member.decorators)

    def list_field_names(self, member: Node, name: str) -> Iterator[str]:
        if name != "model_config":  # Pydantic's settings
            yield name
        if re.search(r"\b(?:ForeignKey|OneToOneField)\(", member.get_field_text("right")[:40]):
            yield f"{name}_id"

    def list_base_types(self, model: Node) -> list[Node]:
        arguments = model.get_field_children("superclasses")
        return [argument for argument in arguments if argument.kind != "keyword_argument"]
