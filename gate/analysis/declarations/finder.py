"""The base class of the declaration finders for languages that have a parser."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import ClassVar

from gate.analysis.declarations.names import index_model_names, list_spellings, normalize_name
from gate.analysis.declarations.routes import RouteTable
from gate.analysis.symbols.bindings import INSTANCE_PREFIXES
from gate.analysis.symbols.nodes import Node
from gate.analysis.symbols.resolver import SymbolResolver
from gate.plugins.declarations import DeclarationFinder, Model, ProjectSources, Route
from gate.plugins.nodes import Kinds

_MODEL_NAME_PREFIX = (
    r"(?i)(?:\b(?:class|interface|type|struct|record|enum|const)\s+"
    r"|(?:model|define)\b[^\n(]{0,80}\(\s*['\"`]|\n\t)I?"
)
"""What precedes a model's name in its definition. Files that only use the name are not parsed."""


class SyntaxFinder(DeclarationFinder):
    resolver_class: ClassVar[type[SymbolResolver]]
    route_readers: ClassVar[tuple[Callable[[RouteTable], None], ...]] = ()
    """The functions that fill a `RouteTable`, one for each group of similar frameworks."""
    model_kinds: ClassVar[Kinds]
    member_kinds: ClassVar[Kinds]
    """The nodes in a model that can declare a field."""
    framework_fields: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """The fields that a model inherits from each base type of a framework."""

    def __init__(self, sources: ProjectSources) -> None:
        super().__init__(sources)
        self.symbols = self.resolver_class(sources)

    def find_routes(self) -> Iterator[Route]:
        for read_routes in self.route_readers:
            table = RouteTable(self.symbols)
            read_routes(table)
            yield from table.list_routes()

    def find_models(self, names: Collection[str]) -> Iterator[Model]:
        spellings = list_spellings(*names)
        pattern = f"{_MODEL_NAME_PREFIX}(?:{'|'.join(map(re.escape, spellings))})"
        normalized_names = index_model_names(names)
        for module in self.symbols.search_modules(*spellings, pattern=pattern):
            yield from self.read_models(module, normalized_names)

    def read_models(self, module: Node, normalized_names: Collection[str]) -> Iterator[Model]:
        for node in module.find_all(*self.model_kinds):
            if normalize_name(node.name) in normalized_names:
                yield Model(node.name, node.path, node.line, self._collect_fields(node))

    def _collect_fields(self, model: Node) -> set[str]:
        fields: set[str] = set()
        hierarchy = [model]
        for definition in hierarchy:
            fields.update(self.list_declared_fields(definition))
            for reference in self.list_base_types(definition):
                base = self._find_type(reference)
                if base and base not in hierarchy:
                    hierarchy.append(base)
                # An empty subclass is a stub, but an embedded base type is itself a member.
                elif fields or definition != model or reference.find_ancestor(self.member_kinds):
                    fields.update(self.framework_fields.get(reference.text, ()))
        return fields

    def list_declared_fields(self, model: Node) -> Iterator[str]:
        for member in model.find_all(*self.member_kinds):
            name = member.get_field_text("name", "left", "property", "pattern")
            function = member.enclosing_function
            if name.startswith(INSTANCE_PREFIXES):
                yield name.partition(".")[2]
            elif member.is_function or (function and function.start > model.start):
                if self.is_property(member):
                    yield name
            elif member.find_ancestor(self.model_kinds) == model and not name.startswith("__"):
                yield from filter(None, self.list_field_names(member, name))

    def is_property(self, member: Node) -> bool:
        """Return whether `member`, which is a method or is inside one, defines a field."""
        return False

    def list_field_names(self, member: Node, name: str) -> Iterable[str]:
        """List all field names that `member` declares. `name` is the first."""
        return [name]

    def list_base_types(self, model: Node) -> Iterable[Node]:
        return ()

    def _find_type(self, reference: Node) -> Node | None:
        resolved = self.symbols.resolve(reference)
        if resolved.kind in self.model_kinds:
            return resolved
        name = reference.text.rpartition(".")[2]
        if reference.text in self.framework_fields or not name.isidentifier():
            return None
        texts = (f"{keyword} {name}" for keyword in ("type", "interface", "class"))
        modules = self.symbols.search_modules(*texts)
        types = (node for module in modules for node in module.find_all(*self.model_kinds))
        return next((node for node in types if node.name == name), None)
