"""How an ecosystem declares and locks its dependencies."""

from collections.abc import Callable

from msgspec import Struct

from gate.model.change import FileChange
from gate.model.manifest import Manifest


class ManifestParser(Struct, frozen=True):
    pattern: str
    """A regex for the last components of the manifest's path."""
    parse: Callable[[bytes, str], Manifest]
    """Takes the file's content and path. Raises `GateError` if the content is invalid."""
    subdirectory: str | None = None
    """The name of a directory whose manifests apply to its parent directory."""


class LockFiles(Struct, frozen=True):
    names: tuple[str, ...] = ()
    find_new_hosts: Callable[[FileChange], list[str]] = lambda _file: []
    """Lists the hosts that a changed lock file downloads from, and did not before."""
