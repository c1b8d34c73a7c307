"""Read access to a project directory, from which an ecosystem detects commands."""

import posixpath
from copy import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from gate.model.roles import FileRoles
from gate.model.scripts import DeclaredCommand
from gate.model.tree import FileTree, walk_up
from gate.support.config_files import load_config
from gate.support.documents import decode_leniently
from gate.support.errors import GateError

MAKEFILE_NAMES = ("GNUmakefile", "makefile", "Makefile")
"""In the order in which make looks for them."""

# Consecutive commits of a replay share most documents.
_load_document = lru_cache(maxsize=256)(load_config)


class Project(Struct, frozen=True):
    """A directory that may contain a project. The methods take paths relative to it."""

    tree: FileTree
    roles: FileRoles = FileRoles(())
    """Needed only to detect commands."""
    directory: str = "."
    checkout: Path | None = None
    """Where the commands will run, or None if they must work on any machine."""
    with_setup: bool = False
    """Whether `setup` commands will install the dependencies."""
    declared_commands: tuple[DeclaredCommand, ...] = ()
    """The commands of one ecosystem that the project's own scripts run."""
    parse_errors: dict[str, str] = {}
    """The error of each invalid file that was read, by path. Copies of a project share it."""

    def resolve_path(self, path: str) -> str:
        """Return `path` relative to the repository root."""
        return posixpath.normpath(posixpath.join(self.directory, path))

    def enter_directory(self, path: str) -> Project:
        return replace(self, directory=self.resolve_path(path))

    def list_ancestors(self) -> list[Project]:
        """List this directory, then each parent up to the repository root."""
        directories = dict.fromkeys(name or "." for name in walk_up(self.directory))
        return [replace(self, directory=name) for name in directories]

    def find_first(self, *paths: str) -> str | None:
        return next(filter(self.has_any, paths), None)

    def has_any(self, *paths: str) -> bool:
        if self.directory == "." and not any("/" in path for path in paths):
            return not self.tree.root_names.isdisjoint(paths)
        return any(self.tree.read(self._get_tree_path(path)) is not None for path in paths)

    def read_text(self, *paths: str) -> str:
        """Return the concatenated text of those of `paths` that exist."""
        existing = map(self._get_tree_path, filter(self.has_any, paths))
        return "\n".join(decode_leniently(self.tree.read(path)) for path in existing)

    def list_files(self) -> list[str]:
        """List all files, recursively. This is slow in a large repository."""
        prefix = self._get_tree_path("")
        return [path.removeprefix(prefix) for path in self.tree.list_files(prefix.rstrip("/"))]

    def list_names(self, suffixes: tuple[str, ...]) -> list[str]:
        """List the names of the directory's own files that end in one of `suffixes`."""
        is_root = self.directory == "."
        names = self.tree.root_names if is_root else self.tree.directories.get(self.directory, ())
        return sorted(name for name in names if name.endswith(suffixes))

    def read_document(self, path: str) -> dict[str, Any]:
        """Parse the file. A missing or invalid one is empty. Do not modify the result."""
        path = self._get_tree_path(path)
        try:
            return _load_document(self.tree.read(path) or b"", path)
        except GateError as error:
            self.parse_errors[path] = str(error)
            return {}

    def _get_tree_path(self, path: str) -> str:
        return path if self.directory == "." else f"{self.directory}/{path}"
