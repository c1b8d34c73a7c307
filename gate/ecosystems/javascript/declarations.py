"""Routes, data models and UI components in JavaScript and TypeScript."""

import posixpath
import re
from collections.abc import Collection, Iterator

from gate.analysis.declarations.finder import SyntaxFinder
from gate.analysis.declarations.names import list_spellings, normalize_name
from gate.analysis.symbols.nodes import Call, Node
from gate.ecosystems.javascript import express_routes, nest_routes, nextjs_routes
from gate.ecosystems.javascript.symbols import DEFAULT_EXPORT, JavaScriptSymbolResolver
from gate.plugins.declarations import Component, Model
from gate.syntax.stubs import is_stub_handler
from gate.task.prisma import parse_prisma_models

_SCHEMA_FACTORIES = ("model", "define", "object", "pgTable", "mysqlTable", "sqliteTable")
_HERITAGE_KINDS = ("class_heritage", "extends_type_clause", "intersection_type")
_COMPONENT_KINDS = ("function_declaration", "class_declaration", "variable_declarator")
_MARKUP_EXTENSIONS = (".vue", ".svelte", ".astro")
_COMPONENT_EXTENSIONS = (*_MARKUP_EXTENSIONS, ".jsx", ".tsx")
_TEMPLATE_BOILERPLATE = r"(?s)<!--.*?(?:-->|\Z)|</?(?:template|script|style|div)\b[^<>]*>|\bTODO\b"


class JavaScriptFinder(SyntaxFinder):
    empty_modules = ("export {}", "export {};")
    schema_extensions = (".prisma",)
    resolver_class = JavaScriptSymbolResolver
    route_readers = (express_routes.read_routes, nest_routes.read_routes, nextjs_routes.read_routes)
    model_kinds = (
        *("class", "class_declaration", "abstract_class_declaration"),
        *("interface_declaration", "enum_declaration", "type_alias_declaration"),
    )
    member_kinds = (
        *("field_definition", "public_field_definition", "property_signature", "method_definition"),
        *("required_parameter", "optional_parameter", "assignment_expression", "enum_assignment"),
    )

    def find_models(self, names: Collection[str]) -> Iterator[Model]:
        yield from super().find_models(names)
        spellings = list_spellings(*names)
        for path in self.symbols.search_paths(*spellings, extensions=self.schema_extensions):
            for name, line, fields in parse_prisma_models(self.sources.tree.read_text(path)):
                yield Model(name, path, line, fields)

    def read_models(self, module: Node, normalized_names: Collection[str]) -> Iterator[Model]:
        yield from super().read_models(module, normalized_names)
        for call in module.find_calls():
            if call.name in _SCHEMA_FACTORIES and call.arguments:
                name = _get_schema_name(call)
                if normalize_name(name) in normalized_names:
                    yield Model(name, module.path, call.node.line, self._list_schema_fields(call))

    def list_declared_fields(self, model: Node) -> Iterator[str]:
        yield from super().list_declared_fields(model)
        if model.kind == "enum_declaration":
            yield from (member.text for member in model.find_all("property_identifier"))
        for call in model.root.find_calls():
            if call.callee.short_text == f"{model.name}.init":  # Sequelize
                yield from self._list_schema_fields(call)

    def is_property(self, member: Node) -> bool:
        """Accept a getter, or a parameter property as in `constructor(private id: string)`."""
        modifiers = ("public ", "private ", "protected ", "readonly ")
        return member.text.startswith("get " if member.is_function else modifiers)

    def list_base_types(self, model: Node) -> Iterator[Node]:
        for clause in model.children:
            for base in clause.children if clause.kind in _HERITAGE_KINDS else ():
                if base.kind not in ("implements_clause", "object_type"):
                    yield from base.find_all("identifier", "type_identifier")[:1]

    def _list_schema_fields(self, call: Call) -> list[str]:
        """List the fields that `call` declares in a Mongoose, Sequelize, Zod or Drizzle schema."""
        values = [self.symbols.resolve(argument) for argument in call.arguments]
        values += [self.symbols.resolve(a) for v in values if v.call for a in v.call.arguments]
        fields, *options = [value.entries for value in values if value.kind == "object"] or [{}]
        if not fields or call.name not in ("model", "define", "init"):
            return list(fields)
        timestamps = next((item["timestamps"] for item in options if "timestamps" in item), None)
        # Sequelize adds timestamps by default, and Mongoose's `model` only on request.
        has_timestamps = timestamps.kind != "false" if timestamps else call.name != "model"
        return [*fields, "id", "createdAt", "updatedAt"] if has_timestamps else [*fields, "id"]

    def find_components(self, name: str) -> Iterator[Component]:
        normalized_names = (normalize_name(name), f"{normalize_name(name)}component")
        for module in self.symbols.search_modules(*list_spellings(name)):
            for node in module.find_all(*_COMPONENT_KINDS):
                value = node.get_field("value") or node
                matches_name = (
                    node.name[:1].isupper() and normalize_name(node.name) in normalized_names
                )
                if matches_name and (value == node or value.is_function or value.call):
                    yield Component(node.path, node.line, is_stub_handler(value.source, value.raw))
        for path in self.sources.tree.paths:
            matches_name = (
                path.endswith(_COMPONENT_EXTENSIONS)
                and _get_component_name(path) in normalized_names
            )
            if matches_name and self.sources.roles.is_application_code(path):
                yield Component(path, None, self._is_stub_file(path))

    def _is_stub_file(self, path: str) -> bool:
        module = None if path.endswith(_MARKUP_EXTENSIONS) else self.symbols.parse_module(path)
        if module is None:
            return not re.sub(_TEMPLATE_BOILERPLATE, "", self.sources.tree.read_text(path)).strip()
        if exported := self.symbols.find_member(module, DEFAULT_EXPORT):
            component = self.symbols.resolve(exported, through_calls=False)
            return is_stub_handler(component.source, component.raw)
        return True


def _get_schema_name(call: Call) -> str:
    """Return the name in `model("Order", ...)`, or else that of the assigned variable."""
    if call.arguments[0].is_string and not call.name.endswith("Table"):
        return call.arguments[0].text[1:-1]
    return call.node.parent.name if call.node.parent else ""


def _get_component_name(path: str) -> str:
    directory, stem = posixpath.split(posixpath.splitext(path)[0])
    return normalize_name(posixpath.basename(directory) if stem == "index" else stem)
