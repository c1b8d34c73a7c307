"""What a manifest declares, in the same terms for every ecosystem."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from types import MappingProxyType

from msgspec import Struct


class SourceKind(Enum):
    INSTALL_SCRIPT = auto()
    NON_REGISTRY_DEPENDENCY = auto()
    GIT_DEPENDENCY = auto()
    REPLACEMENT = auto()
    PATCH = auto()
    REPOSITORY = auto()
    PACKAGE_INDEX = auto()


class CodeSource(Struct, frozen=True):
    """A declaration that fetches or runs code from outside the default registry."""

    kind: SourceKind
    name: str
    """The name of the script or package, or the URL of the repository or index."""


class Manifest(Struct, frozen=True):
    name: str = ""
    """The name of the package that the manifest describes."""
    dependencies: frozenset[str] = frozenset()
    provided: frozenset[str] = frozenset()
    """Other names that it makes importable: indirect or local packages, and aliases."""
    sources: Mapping[CodeSource, str] = MappingProxyType({})
    """The URL or command of each source."""
    is_complete: bool = True
    """The manifest determines everything that the package can import."""
    parse_error: str | None = None

    @property
    def importable_names(self) -> frozenset[str]:
        return self.dependencies | self.provided


def normalize_package_name(name: str) -> str:
    """Remove the differences in case and punctuation that registries ignore."""
    return re.sub(r"[-_.]+", "-", name).lower()
