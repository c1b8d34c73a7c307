"""Which definitions of a language other files and other projects can use."""

from collections.abc import Callable
from enum import Enum, auto
from functools import cache
from posixpath import dirname, join
from typing import ClassVar, Literal

from msgspec import Struct

from gate.model.outline import Outline
from gate.model.tree import FileTree, walk_up
from gate.plugins.language import NEVER, Regex
from gate.support.code_text import compile_regex


class PackageKind(Enum):
    LIBRARY = auto()
    APPLICATION = auto()
    UNKNOWN = auto()


class Exports(Struct, frozen=True):
    """The names that a file exports with a list or a re-export, instead of a modifier."""

    names: frozenset[str] = frozenset()
    is_exhaustive: bool = False
    """The file's other top-level definitions are not public, whatever their prefixes."""


class ProjectModules(Struct, frozen=True):
    tree: FileTree
    get_outline: Callable[[str], Outline | None]
    resolve_import: Callable[[str, str], list[str]]
    """Takes the importing file's path and a module name, and returns the module's files."""


class Distribution:
    """Decides what the packages of one tree publish. The base class publishes nothing."""

    manifest_name: ClassVar[Regex] = NEVER
    application_manifest: ClassVar[Regex] = NEVER
    """Occurs in the raw manifest of a package that no other project imports."""
    internal_path: ClassVar[Regex] = NEVER
    """Occurs in the path, relative to its manifest, of a file that a library does not publish."""

    def __init__(self, modules: ProjectModules) -> None:
        self.modules = modules
        self.tree = modules.tree
        self._find_manifest = cache(self._find_nearest_manifest)
        self._get_kind = cache(self.classify_package)
        self.get_library_root = cache(self.find_library_root)

    def get_namespace(self, path: str, name: str) -> str | None:
        """Return where other projects find the public top-level `name` of the file at `path`.

        A definition can move within its namespace. Return None if it is not published.
        """
        root = self.get_library_root(path)
        return None if root is None else self.find_namespace(root, path, name)

    def find_library_root(self, path: str) -> str | None:
        """Return the directory of the library that may publish the file at `path`, if any."""
        manifest = self._find_manifest(dirname(path))
        if not manifest or self._get_kind(manifest) is not PackageKind.LIBRARY:
            return None
        root = dirname(manifest)
        relative_path = path.removeprefix(root).lstrip("/")
        return None if compile_regex(self.internal_path).search(relative_path) else root

    def is_internal(self, path: str, name: str) -> bool:
        """Return whether it is certain that no other project can use `name`."""
        manifest = self._find_manifest(dirname(path))
        if not manifest or self._get_kind(manifest) is PackageKind.UNKNOWN:
            return False
        return self.get_namespace(path, name) is None

    def is_same_package(self, path: str, other_path: str) -> bool:
        return self._find_manifest(dirname(path)) == self._find_manifest(dirname(other_path))

    def classify_package(self, manifest: str) -> PackageKind:
        if compile_regex(self.application_manifest).search(self.tree.read_text(manifest)):
            return PackageKind.APPLICATION
        return PackageKind.LIBRARY

    def find_namespace(self, root: str, path: str, name: str) -> str | None:
        """Implement `get_namespace` for the library in the directory `root`."""
        return root

    def _find_nearest_manifest(self, directory: str) -> str | None:
        paths = (
            join(parent, name)
            for parent in walk_up(directory)
            for name in self.tree.directories.get(parent, ())
            if compile_regex(self.manifest_name).fullmatch(name)
        )
        return next(paths, None)


class ApiSyntax(Struct, frozen=True, kw_only=True):
    """A *prefix* is the raw text of a definition from its first line to the end of its name."""

    public: Regex = NEVER
    """The prefix of a definition that other packages can use."""
    private: Regex = NEVER
    """The prefix of a definition that they cannot use. It takes precedence over `public`."""
    open_container: Regex = NEVER
    """The prefix of a type whose members are public unless they are `private`."""
    private_section: Regex = NEVER
    """A raw line after which the members of the same class are private."""
    list_exports: Callable[[str, str, Outline], Exports] | None = None
    """Takes a file's path, text and outline."""
    distribution: type[Distribution] = Distribution

    argument_binding: Literal["position", "name", "untyped"] = "position"
    """`name` if callers can also name any parameter. `untyped` if any argument count is valid."""

    module_marker: Regex = ""
    """Occurs in a raw file whose `private` top-level definitions are not global."""
    implicit_name: Regex = NEVER
    """The name of a definition that the runtime or a framework uses without a reference."""
    implicit_path: Regex = NEVER
    """The path of a file whose exports a framework loads by convention."""
    dynamic_lookup: Regex = NEVER
    """Raw code that can find or create a definition by a computed name."""
    builtin_name: Regex = NEVER
    """A name that still resolves after the project's definition of it is removed."""
    has_directory_scope: bool = False
    """Whether the files of a directory use each other's definitions without imports."""
    has_implicit_receiver: bool = False
    """Whether a method calls the other methods of its class by their bare names."""
    find_markup_call: Callable[[str, str], int | None] | None = None
    """Takes a file's text and a function's name. Returns a line on which its template calls it."""

    route_code: Regex = NEVER
    """A raw line that may register a route or mount a router."""
    route_path: Regex = NEVER
    """The path of a file that defines a route by its location."""
