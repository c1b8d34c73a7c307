"""One ecosystem's view of a tree: the cached lookups that its import resolver needs."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache, partial
from posixpath import basename, dirname, join

from gate.model.manifest import Manifest
from gate.model.outline import Outline
from gate.model.roles import is_vendored
from gate.model.tree import SUBMODULE, SYMLINK, FileTree, walk_up
from gate.plugins.language import Language
from gate.plugins.manifests import LockFiles, ManifestParser
from gate.plugins.path_table import PathTable
from gate.support.errors import GateError
from gate.support.patterns import PathPatterns


class ProjectIndex:
    def __init__(
        self,
        tree: FileTree,
        *,
        manifest_parsers: Iterable[ManifestParser],
        lock_files: LockFiles,
        get_language: Callable[[str], Language | None],
        get_outline: Callable[[FileTree, str], Outline | None],
    ) -> None:
        self.tree = tree
        self.manifest_parsers = PathTable((parser.pattern, parser) for parser in manifest_parsers)
        self.lock_files = lock_files
        self.get_language = get_language
        self.get_outline = cache(partial(get_outline, tree))
        self.read_text = lru_cache(maxsize=8)(tree.read_text)
        self.read_words = cache(lambda path: frozenset(split_package_names(tree.read_text(path))))
        self.read_manifest = cache(self._read_manifest)
        self.find_manifests_above = cache(self._find_manifests_above)
        self.may_exist_untracked = cache(self._may_exist_untracked)
        self._read_gitignore = cache(self._parse_gitignore)

    @cached_property
    def manifests(self) -> dict[str, Manifest]:
        """All manifests that are not vendored, by path."""
        return self._read_manifests(self._manifest_paths_by_directory)

    def find_lock_files_above(self, directory: str) -> list[str]:
        """List the lock files in `directory` and its parents, the nearest first."""
        names = self.lock_files.names
        paths = (join(parent, name) for parent in walk_up(directory) for name in names)
        return [path for path in paths if path in self.tree.paths]

    def _find_manifests_above(self, directory: str) -> dict[str, Manifest]:
        """Return the manifests that apply to `directory` by path, the nearest first."""
        return self._read_manifests(walk_up(directory))

    def _read_manifests(self, directories: Iterable[str]) -> dict[str, Manifest]:
        return {
            path: manifest
            for directory in directories
            for path in self._manifest_paths_by_directory.get(directory, ())
            if (manifest := self.read_manifest(path))
        }

    def _read_manifest(self, path: str) -> Manifest | None:
        """Parse the manifest at `path`, if there is one. An invalid one is marked incomplete."""
        parser = self.manifest_parsers.get(path)
        if parser is None or (data := self.tree.read(path)) is None:
            return None
        try:
            return parser.parse(data, path)
        except GateError as error:
            return Manifest(is_complete=False, parse_error=str(error))

    @cached_property
    def _manifest_paths_by_directory(self) -> dict[str, list[str]]:
        """The paths of the manifests that are not vendored, by the directory that they apply to."""
        paths = defaultdict(list)
        for path in self.tree.paths:
            if (parser := self.manifest_parsers.get(path)) and not is_vendored(path):
                directory = dirname(path)
                if basename(directory) == parser.subdirectory:
                    directory = dirname(directory)
                paths[directory].append(path)
        return paths

    def _may_exist_untracked(self, path: str) -> bool:
        """Return whether git ignores `path`, or it is under a symlink or a submodule."""
        for parent in walk_up(path):
            entry = self.tree.get_entry(parent)
            if entry and entry.mode in (SYMLINK, SUBMODULE):
                return True
            relative_path = path.removeprefix(parent).lstrip("/")
            if parent != path and relative_path in self._read_gitignore(parent):
                return True
        return False

    def _parse_gitignore(self, directory: str) -> PathPatterns:
        path = join(directory, ".gitignore")
        lines = self.tree.read_text(path).split("\n") if path in self.tree.paths else []
        try:
            return PathPatterns(line for line in lines if line.strip() and not line.startswith("#"))
        except GateError:
            return PathPatterns()


def split_package_names(text: str) -> list[str]:
    """List the words in `text` that could be package names."""
    return re.findall(r"(?:@[\w.-]++/)?[\w.-]++", text)
