"""How an ecosystem finds the endpoints, models and components that a task can declare."""

from collections.abc import Callable, Collection, Iterable
from typing import ClassVar

from msgspec import Struct

from gate.model.facts.declarations import GapKind
from gate.model.roles import FileRoles
from gate.model.tree import FileTree
from gate.plugins.source_file import SourceFile


class ProjectSources(Struct, frozen=True):
    """The files to search, with lookups whose results all finders share."""

    tree: FileTree
    roles: FileRoles
    parse_file: Callable[[str], SourceFile | None]
    find_files_containing: Callable[[tuple[str, ...]], list[str]]
    resolve_import: Callable[[str, str], list[str]]
    """Takes the importing file's path and a module name, and returns the module's files."""


class Route(Struct, frozen=True):
    methods: Collection[str]
    url_path: str
    path: str
    line: int
    code: str
    """The source text that registers the route."""
    defect: GapKind | None

    def accepts(self, method: str) -> bool:
        """An empty `method` stands for any."""
        return not method or method in self.methods


class Model(Struct, frozen=True):
    name: str
    path: str
    line: int
    fields: Collection[str]


class Component(Struct, frozen=True):
    path: str
    line: int | None
    is_stub: bool


class DeclarationFinder:
    """The base class finds nothing, so the stack's declarations are reported as missing."""

    marker_files: ClassVar[tuple[str, ...]] = ()
    """The names of files, such as `__init__.py`, that are not stubs when empty."""
    empty_modules: ClassVar[tuple[str, ...]] = ()
    """The texts of files that contain only boilerplate."""
    schema_extensions: ClassVar[tuple[str, ...]] = ()
    """Files that are not source files but define models."""
    extensions_without_hash_comments: ClassVar[tuple[str, ...]] = ()
    """Files without a parser in which `#` does not start a comment."""

    def __init__(self, sources: ProjectSources) -> None:
        self.sources = sources

    def find_routes(self) -> Iterable[Route]:
        return ()

    def find_models(self, names: Collection[str]) -> Iterable[Model]:
        """Return the models that may implement one of `names`. The caller compares the names."""
        return ()

    def find_components(self, name: str) -> Iterable[Component]:
        return ()
