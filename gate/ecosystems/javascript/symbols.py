"""Name resolution in JavaScript and TypeScript, for ES modules and CommonJS."""

import re
from collections.abc import Iterator
from typing import ClassVar

from gate.analysis.symbols.bindings import (
    WILDCARD,
    Binding,
    ImportedName,
    read_assignment,
    read_loop,
)
from gate.analysis.symbols.nodes import Call, Node
from gate.analysis.symbols.resolver import SymbolResolver
from gate.ecosystems.javascript.language import JAVASCRIPT, TYPESCRIPT

DEFAULT_EXPORT = "default"

_ASSIGNMENT_KINDS = (
    "variable_declarator",
    "assignment_expression",
    "field_definition",
    "public_field_definition",
    "enum_assignment",
)
_MODULE_SUFFIX = r"(?:/index)?(?:\.[cm]?[jt]sx?)?$"


def _read_import(node: Node) -> Iterator[Binding]:
    """Read an `import`, or an `export` that lists names."""
    module = node.get_field_text("source").strip("'\"")
    for specifier in node.find_all("import_specifier", "export_specifier"):
        value = ImportedName(module, specifier.name) if module else specifier.get_field("name")
        if value and (module or specifier.get_field("alias")):
            yield Binding(node, specifier.get_field_text("alias", "name"), value)
    for namespace in node.find_all("namespace_import", "namespace_export"):
        yield Binding(node, namespace.text.split()[-1], ImportedName(module))
    for clause in node.find_all("import_clause"):
        if clause.children[0].kind == "identifier":
            yield Binding(node, clause.children[0].text, ImportedName(module, DEFAULT_EXPORT))
    if _has_token(node, "*"):
        yield Binding(node, WILDCARD, ImportedName(module))


def _read_export(node: Node) -> Iterator[Binding]:
    value = node.get_field("value", "declaration")
    if value is None:
        yield from _read_import(node)
    elif _has_token(node, "default"):
        yield Binding(node, DEFAULT_EXPORT, value)


def _has_token(node: Node, token: str) -> bool:
    return any(child.kind() == token for child in node.raw.children())


class JavaScriptSymbolResolver(SymbolResolver):
    extensions = (*JAVASCRIPT.parsers, *TYPESCRIPT.parsers)
    binding_readers: ClassVar = {
        **dict.fromkeys(_ASSIGNMENT_KINDS, read_assignment),
        "for_in_statement": read_loop,
        "import_statement": _read_import,
        "export_statement": _read_export,
    }
    wrapper_kinds = (
        "as_expression",
        "satisfies_expression",
        "non_null_expression",
        "await_expression",
        "unary_expression",
    )
    adapter_methods = ("bind",)
    block_scope_kinds = ("statement_block",)

    def list_module_files(self, importer: str, name: str) -> list[str]:
        """Skip type declarations. Assume that a directory's `package.json` selects its index."""
        list_files = super().list_module_files
        paths = list_files(importer, name) or list_files(importer, f"{name}/index")
        return [path for path in paths if not path.endswith(".d.ts")]

    def get_module_path(self, path: str) -> str:
        return re.sub(_MODULE_SUFFIX, "", path, count=1)

    def convert_to_path(self, name: str) -> str:
        return self.get_module_path(name).lstrip("@~#$/")  # `@/routes` uses a path alias

    def matches_module(self, module_path: str, name: str) -> bool:
        is_bare = name[:1].isalnum() and "/" not in self.get_module_path(name)
        if is_bare:  # `express` is a package, even if some directory has a file of that name
            return module_path == self.convert_to_path(name)
        return super().matches_module(module_path, name)

    def get_scope_and_name(self, binding: Binding) -> tuple[Node, str]:
        if binding.name.startswith(("exports.", "module.exports")):
            return binding.site.root, binding.name.partition("exports")[2][1:] or DEFAULT_EXPORT
        return super().get_scope_and_name(binding)

    def resolve_call(self, call: Call, through_calls: bool) -> Node | None:
        if call.name in ("require", "import") and call.arguments:
            module = self.import_module(call.node.path, call.arguments[0].text[1:-1])
            return module and (self.find_member(module, DEFAULT_EXPORT) or module)
        return super().resolve_call(call, through_calls)

    def find_implicit_export(self, module: Node, name: str) -> Node | None:
        """The members of `module.exports` are exports."""
        if bindings := self.get_bindings(module, DEFAULT_EXPORT):
            exported = self.resolve(self.follow_binding(bindings[-1]))
            return None if exported.is_module else self.find_member(exported, name)
        return None

    def find_import_fallback(
        self, importer: str, imported: ImportedName, module: Node | None
    ) -> Node | None:
        """The default import of a CommonJS module is the module."""
        return module if imported.name == DEFAULT_EXPORT else None

    def has_static_members(self, owner: Node) -> bool:
        if owner.is_class:
            return not owner.find_all("class_heritage")
        if owner.kind == "object":
            return all(child.kind != "spread_element" for child in owner.children)
        default_export = self.find_member(owner, DEFAULT_EXPORT) if owner.is_module else None
        if default_export and self.resolve(default_export).kind != "object":
            return False
        return super().has_static_members(owner)
