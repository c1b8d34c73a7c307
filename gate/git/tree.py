"""Read-only views of files: a git tree, or a directory on disk."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from gate.git.repository import GitError, Repository, create_read_error, split_fields
from gate.model.tree import SUBMODULE, SYMLINK, TreeEntry, decode_source, walk_up
from gate.support.documents import read_file
from gate.support.errors import GateError
from gate.support.patterns import compile_alternations

_MAX_GIT_GREP_TERMS = 40
"""`git grep` makes one pass per term, so with more terms it is faster to read every file."""
MAX_SEARCH_TERM_LENGTH = 200

_MAX_UNLISTED_LOOKUPS = 100
"""After this many reads by path, it is faster to list the whole tree."""
_OBJECT_MODES = ("100644", "100755", "40000", SYMLINK)


class GitTree:
    """The `FileTree` of a git tree object."""

    def __init__(self, repository: Repository, oid: str) -> None:
        self._repository = repository
        self.oid = oid
        self._lookup_count = 0

    @cached_property
    def _listing(self) -> dict[str, str]:
        """Map each path to `MODE TYPE OID`. This is slow in a large repository."""
        records = self._repository.run_fields("ls-tree", "-r", "-z", "--full-tree", self.oid)
        return {path: info for info, _, path in (record.partition("\t") for record in records)}

    @property
    def paths(self) -> Collection[str]:
        return self._listing.keys()

    @cached_property
    def directories(self) -> dict[str, list[str]]:
        directories: dict[str, list[str]] = {}
        for path in self.paths:
            directory, _, name = path.rpartition("/")
            if directory not in directories:
                for ancestor in walk_up(directory):
                    directories.setdefault(ancestor, [])
            directories[directory].append(name)
        return directories

    @cached_property
    def root_names(self) -> frozenset[str]:
        names = self._repository.run_fields("ls-tree", "-z", "--name-only", "--full-tree", self.oid)
        return frozenset(names)

    def get_entry(self, path: str) -> TreeEntry | None:
        if info := self._listing.get(path):
            mode, _, oid = info.split()
            return TreeEntry(mode, oid)
        return None

    def list_files(self, directory: str) -> list[str]:
        prefix = f"{directory}/" if directory else ""
        return [path for path in self.paths if path.startswith(prefix)]

    def find_files_containing(
        self, texts: Iterable[str], path_filter: Callable[[str], bool] = bool
    ) -> list[str]:
        terms = sorted({text for text in texts if text.strip()})
        if _can_grep(terms) or not all(map(str.isprintable, terms)):
            return list(filter(path_filter, self._grep(terms))) if terms else []
        patterns = compile_alternations(
            [re.escape(text[:MAX_SEARCH_TERM_LENGTH]) for text in terms]
        )
        files = self.read_many(filter(path_filter, self.paths))
        return [path for path, data in files if any(p.search(data) for p in patterns)]

    def find_word_candidates(self, words: Collection[str]) -> Collection[str]:
        if not _can_grep(words):
            return self.paths
        return self._grep(words, "--word-regexp") if words else []

    def _grep(self, texts: Iterable[str], *options: str) -> list[str]:
        stdin = b"".join(os.fsencode(text) + b"\n" for text in texts)
        output = self._repository.run(
            "grep", "-z", "--files-with-matches", "--fixed-strings", "--no-color", "--no-textconv",
            "--no-recurse-submodules", *options, "-f", "-", self.oid, "--",
            stdin=stdin, allowed_exit_codes=(0, 1),
        )  # fmt: skip
        return [name.partition(":")[2] for name in split_fields(output)]

    def read(self, path: str) -> bytes | None:
        """Return a file's content or a symlink's target. Symlinks are never followed."""
        if {"", ".", ".."} & set(path.split("/")):
            return None
        self._lookup_count += 1
        is_listed = "_listing" in vars(self) or self._lookup_count > _MAX_UNLISTED_LOOKUPS
        if is_listed or not path.isprintable():
            entry = self.get_entry(path)
            return self.read_blob(entry) if entry and entry.mode != SUBMODULE else None
        git_object = self._repository.read_object(f"{self.oid}:{path}")
        if not git_object and self._has_entry(path):
            raise create_read_error(f"{self.oid}:{path}")
        return git_object.data if git_object and git_object.kind == "blob" else None

    def _has_entry(self, path: str) -> bool:
        """Return whether the parent tree lists `path`, to distinguish corrupt from missing."""
        directory, _, name = path.rpartition("/")
        if not (parent := self._repository.read_object(f"{self.oid}:{directory}")):
            return not directory or self._has_entry(directory)
        entries = (os.fsencode(f"{mode} {name}\0") for mode in _OBJECT_MODES)
        return parent.kind == "tree" and any(entry in parent.data for entry in entries)

    def read_text(self, path: str) -> str:
        return decode_source(self.read(path) or b"")

    def read_many(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        entries = ((path, self.get_entry(path)) for path in paths)
        oids = {path: entry.oid for path, entry in entries if entry and entry.mode != SUBMODULE}
        cache = self._repository.blob_cache
        blobs = self._repository.read_objects([oid for oid in oids.values() if oid not in cache])

        def read_next(path: str, oid: str) -> bytes:
            try:
                return cache[oid] if oid in cache else next(blobs)
            except GitError as error:
                raise create_read_error(oid, path) from error

        return ((path, read_next(path, oid)) for path, oid in oids.items())

    def read_blob(self, entry: TreeEntry) -> bytes:
        if entry.mode == SUBMODULE:
            return b""
        if entry.oid in self._repository.blob_cache:
            return self._repository.blob_cache[entry.oid]
        if git_object := self._repository.read_object(entry.oid):
            return git_object.data
        paths = (path for path, info in self._listing.items() if info.endswith(entry.oid))
        raise create_read_error(entry.oid, next(paths, None))


class DiskDirectory:
    """The `FileReader` of a directory. Paths and symlinks cannot escape `root`."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def read(self, path: str) -> bytes | None:
        file = self.resolve_path(path)
        return read_file(file) if file and file.is_file() else None

    def list_files(self, directory: str) -> list[str]:
        start = self.resolve_path(directory)
        return sorted(
            Path(parent, name).relative_to(self.root).as_posix()
            for parent, _, names in (os.walk(start) if start else ())
            for name in names
        )

    def resolve_path(self, path: str) -> Path | None:
        real_path = Path(os.path.realpath(self.root / path))
        return real_path if real_path.is_relative_to(self.root) else None

    def require_path(self, path: str) -> Path:
        if file := self.resolve_path(path):
            return file
        raise GateError(f"{path} resolves to a path outside the repository.")


def _can_grep(terms: Collection[str]) -> bool:
    r"""Git quotes a fixed string as `\Q...\E` for PCRE, which fails if it contains `\E`."""
    return len(terms) <= _MAX_GIT_GREP_TERMS and not any("\\E" in term for term in terms)
