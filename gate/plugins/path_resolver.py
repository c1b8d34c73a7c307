"""Convert the paths that tools print to repository paths."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from gate.model.runs import Diagnostic, Workspace
from gate.model.tree import FileTree, decode_source
from gate.support.documents import MAX_BYTES

_ABSOLUTE_PATH = r"/|[A-Za-z]:/"
_MAX_SUFFIX_COMPONENTS = 50


class PathResolver:
    """Resolves paths in tool output to files of `workspace`.

    `directory` is the tools' working directory, relative to the root of `workspace`.
    A path from another machine that contains one of `dependency_directories` is never resolved.
    """

    def __init__(
        self,
        workspace: Workspace,
        tree: FileTree,
        directory: str = ".",
        dependency_directories: Collection[str] = (),
    ) -> None:
        self.root = workspace.root.resolve()
        self.root_aliases = sorted({str(workspace.root), str(self.root)}, key=len, reverse=True)
        """The root with and without symlinks resolved, longest first."""
        self.tree = tree
        self.unresolved_paths: set[str] = set()
        """The paths in diagnostics and coverage that match no file of the repository."""
        self.measured_files: set[str] = set()
        """Every file that a coverage report lists, changed or not."""
        self._changed_paths = workspace.changed_paths
        self._directory = directory
        self._dependency_directories = dependency_directories
        self._cache: dict[tuple[str, ...], str | None] = {}

    def get_relative_path(self, path: str | Path) -> str | None:
        """Return the absolute `path` relative to the root, or None if it is outside."""
        path = posixpath.normpath(path)
        for root in self.root_aliases:
            if f"{path}/".startswith(f"{root}/"):
                return path[len(root) + 1 :] or "."
        return None

    def is_tracked(self, file: Path) -> bool:
        path = self.get_relative_path(file)
        return path is not None and path in self.tree.paths

    def resolve(self, path: str, *directories: str) -> str | None:
        """Return the file for `path`, which may come from another directory or machine.

        A relative `path` is tried in `directories`, in the tools' directory, and in the root.
        """
        key = (path, *directories)
        if key not in self._cache:
            self._cache[key] = self._resolve(path.strip().replace("\\", "/"), directories)
        return self._cache[key]

    def resolve_required(self, path: str, *directories: str) -> str | None:
        """Resolve `path`, and add it to `unresolved_paths` if it matches no file."""
        resolved = self.resolve(path, *directories)
        if not resolved:
            self.unresolved_paths.add(path)
        return resolved

    def resolve_measured(self, path: str, *directories: str) -> str | None:
        """Resolve a path in a coverage report. Return None if its coverage is not needed."""
        resolved = self.resolve_required(path, *directories)
        if resolved:
            self.measured_files.add(resolved)
        return resolved if self._changed_paths is None or resolved in self._changed_paths else None

    def create_diagnostic(
        self, path: str | None, line: int | None, code: str, message: str
    ) -> Diagnostic:
        """Create a diagnostic. A `path` that does not resolve becomes a prefix of `message`."""
        if resolved := path and self.resolve_required(path):
            return Diagnostic(resolved, line, code, message)
        return Diagnostic(None, None, code, f"{path}: {message}" if path else message)

    def find_by_suffix(self, suffix: str, reference_path: str) -> str | None:
        """Return the file whose path ends in `suffix` and is closest to `reference_path`."""
        common_depths = {
            path: len(Path(posixpath.commonpath([path, reference_path])).parts)
            for path in self.find_by_name(posixpath.basename(suffix))
            if f"/{path}".endswith(f"/{suffix}")
        }
        max_depth = max(common_depths.values(), default=0)
        closest = [path for path, depth in common_depths.items() if depth == max_depth]
        return closest[0] if len(closest) == 1 else None

    def find_by_name(self, *names: str) -> list[str]:
        return [path for name in names for path in self._paths_by_name.get(name, ())]

    def read_text(self, path: str | Path) -> str:
        """Read `path`, relative to the tools' working directory. Return "" if it is missing."""
        relative_path = self.get_relative_path(self.root / self._directory / path)
        if not relative_path or not self._is_file(relative_path):
            return ""
        with (self.root / relative_path).open("rb") as file:
            return decode_source(file.read(MAX_BYTES))

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self.tree.paths:
            index[path.rpartition("/")[2]].append(path)
        return dict(index)

    def _resolve(self, path: str, directories: Iterable[str]) -> str | None:
        if re.match(_ABSOLUTE_PATH, path):
            if relative_path := self.get_relative_path(path):
                return relative_path if self._is_file(relative_path) else None
            return self._resolve_external_path(path)
        for directory in (*directories, self._directory, "."):
            if resolved := self._resolve_exact(posixpath.join(directory.replace("\\", "/"), path)):
                return resolved
        if ".." in path.split("/"):
            return None
        resolved = self.find_by_suffix(posixpath.normpath(path), self._directory)
        return resolved or self._resolve_external_path(path)

    def _resolve_exact(self, path: str) -> str | None:
        if re.match(_ABSOLUTE_PATH, path):
            return self._resolve(path, ())
        path = posixpath.normpath(path)
        return path if path in self.tree.paths or self._is_file(path) else None

    def _resolve_external_path(self, path: str) -> str | None:
        """Resolve an import path, or a path in another checkout, by its longest tracked suffix."""
        if any(f"/{directory}/" in f"/{path}" for directory in self._dependency_directories):
            return None
        components = posixpath.normpath(path).split("/")[-_MAX_SUFFIX_COMPONENTS:]
        for start in range(1, len(components)):
            suffix = "/".join(components[start:])
            for candidate in (posixpath.normpath(f"{self._directory}/{suffix}"), suffix):
                if candidate in self.tree.paths:
                    return candidate
        return None

    def _is_file(self, path: str) -> bool:
        if "\0" in path or path.startswith("../"):
            return False
        real_path = os.path.realpath(self.root / path)
        is_inside = self.get_relative_path(real_path) is not None
        return is_inside and os.path.isfile(real_path)  # noqa: PTH113 - never raises
