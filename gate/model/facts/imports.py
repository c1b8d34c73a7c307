"""The imports that a change leaves unresolved, and the dependencies that it adds."""

from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct

from gate.model.manifest import SourceKind


class ResolutionErrorKind(Enum):
    MISSING_MODULE = auto()
    REMOVED_MODULE = auto()
    MISSING_EXPORT = auto()
    MISSING_PACKAGE_MEMBER = auto()
    UNDECLARED_PACKAGE = auto()


class ResolutionError(Struct, frozen=True):
    kind: ResolutionErrorKind
    name: str
    """The module, package or member, as written in the import."""
    container: str
    """The file, package or manifest that lacks `name`. Empty for a module."""
    search_term: str
    """A word that every import of the same target contains."""
    target: str
    """Equal for all imports of the same missing item. Its format is part of waiver fingerprints."""
    is_certain: bool = True
    """False if a build step or an undeclared environment may provide the target."""


class UnresolvedImport(NamedTuple):
    path: str
    line: int
    line_text: str
    error: ResolutionError


class DependencyChangeKind(Enum):
    NEW_PACKAGE = auto()
    NEW_LOCK_FILE_HOST = auto()
    UNREADABLE_MANIFEST = auto()


class DependencyChange(Struct, frozen=True):
    kind: DependencyChangeKind | SourceKind
    path: str
    name: str
    """The name of the package, host or `CodeSource`."""
    value: str
    """The URL or command of a `CodeSource`, or the parse error. Otherwise equal to `name`."""
    line: int | None = None
    line_text: str = ""
