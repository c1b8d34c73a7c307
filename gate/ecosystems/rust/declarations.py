"""Data models in Rust."""

from gate.analysis.declarations.finder import SyntaxFinder
from gate.analysis.symbols.resolver import SymbolResolver


class _RustSymbolResolver(SymbolResolver):
    extensions = (".rs",)


class RustFinder(SyntaxFinder):
    resolver_class = _RustSymbolResolver
    model_kinds = ("struct_item", "enum_item")
    member_kinds = ("field_declaration", "enum_variant")
