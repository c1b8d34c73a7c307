"""Reads a bundle's files from a directory or a git tree, and never reads outside the bundle."""

import hashlib
import os
import posixpath
import re
import stat
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import NamedTuple, Protocol

from gate.model.tree import SUBMODULE, SYMLINK, FileTree
from gate.support.documents import calculate_line_ending_digests

_MAX_FILE_BYTES = 8 * 2**30
_MAX_JSON_BYTES = 8 * 2**20
_MAX_PATH_DEPTH = 64

_LFS_POINTER = rb"version https://git-lfs\S++\s++oid sha256:([0-9a-f]{64})"
_LFS_ERROR = "is a Git LFS pointer, not the evidence. Keep the bundle out of LFS in .gitattributes."
_LINE_ENDING_ERROR = (
    "had its line ends converted after it was hashed. "
    "Restore it, and mark the bundle `-text` in .gitattributes."
)


class UnreadableError(Exception):
    """A file cannot be used as evidence. The caller prefixes the message with the file's name."""


class Storage(Protocol):
    """Files by normalized path, relative to the bundle. Symbolic links are never followed."""

    def read_link(self, path: str) -> str | None:
        """Return the target relative to the link's directory, or None if `path` is not a link."""

    def open(self, path: str) -> BufferedIOBase:
        """Open a regular file. For any other path, raise `UnreadableError` without opening it."""


class DirectoryStorage:
    def __init__(self, directory: Path) -> None:
        if os.path.islink(directory):  # noqa: PTH114 (pathlib raises where this returns False)
            raise UnreadableError("is a symbolic link. Name the bundle's own folder.")
        if not os.path.isdir(directory):  # noqa: PTH112
            raise UnreadableError("is not a folder. Name the folder that holds manifest.json.")
        self._directory = directory.resolve()

    def read_link(self, path: str) -> str | None:
        link = self._directory / path
        try:
            return os.path.relpath(link.parent / link.readlink(), link.parent)
        except OSError, ValueError:
            return None

    def open(self, path: str) -> BufferedIOBase:
        file = self._directory / path
        try:
            if not stat.S_ISREG(file.lstat().st_mode):
                raise UnreadableError("is not a regular file.")
            return file.open("rb")
        except (FileNotFoundError, NotADirectoryError, ValueError) as error:
            raise UnreadableError("does not exist.") from error


class GitTreeStorage(NamedTuple):
    tree: FileTree
    directory: str

    def read_link(self, path: str) -> str | None:
        entry = self.tree.get_entry(posixpath.join(self.directory, path))
        return os.fsdecode(self.tree.read_blob(entry)) if entry and entry.mode == SYMLINK else None

    def open(self, path: str) -> BufferedIOBase:
        entry = self.tree.get_entry(posixpath.join(self.directory, path))
        if not entry:
            raise UnreadableError("is not a file in git. Add it, and see that it is not ignored.")
        if entry.mode in (SYMLINK, SUBMODULE):
            raise UnreadableError("is not a regular file.")
        return BytesIO(self.tree.read_blob(entry))


class FileInfo(NamedTuple):
    path: str
    """Normalized, and with symbolic links resolved."""
    size: int
    sha256: str


class BundleFiles:
    """Enforces the limits, and hashes each file once."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._info_by_path: dict[str, FileInfo] = {}
        self._conversions_by_path: dict[str, dict[str, str]] = {}

    def get_info(self, referenced_path: str) -> FileInfo:
        path = self._resolve_path(posixpath.normpath(referenced_path))
        if path not in self._info_by_path:
            try:
                self._info_by_path[path] = self._hash_file(path)
            except OSError as error:
                raise UnreadableError(f"cannot be read: {error.strerror}.") from error
        return self._info_by_path[path]

    def read(self, file: FileInfo) -> bytes:
        if file.size > _MAX_JSON_BYTES:
            raise UnreadableError(f"is larger than the limit of {_MAX_JSON_BYTES >> 20} MiB.")
        with self._storage.open(file.path) as stream:
            return stream.read(file.size)

    def explain_mismatch(self, file: FileInfo, expected_sha256: str) -> str:
        """Describe why the hash of `file` is not `expected_sha256`, such as a CRLF conversion."""
        if file.path not in self._conversions_by_path and file.size <= _MAX_JSON_BYTES:
            data = self.read(file)
            errors = dict.fromkeys(calculate_line_ending_digests(data), _LINE_ENDING_ERROR)
            if pointer := re.match(_LFS_POINTER, data):
                errors[pointer[1].decode()] = _LFS_ERROR
            self._conversions_by_path[file.path] = errors
        default = f"has the SHA-256 {file.sha256}. Restore the file, or record the evidence again."
        return self._conversions_by_path.get(file.path, {}).get(expected_sha256, default)

    def _hash_file(self, path: str) -> FileInfo:
        with self._storage.open(path) as stream:
            size = stream.seek(0, os.SEEK_END)
            if size > _MAX_FILE_BYTES:
                raise UnreadableError(f"is larger than the limit of {_MAX_FILE_BYTES >> 30} GiB.")
            stream.seek(0)
            return FileInfo(path, size, hashlib.file_digest(stream, "sha256").hexdigest())

    def _resolve_path(self, path: str, may_follow_link: bool = True) -> str:
        segments = path.split("/")
        if len(segments) > _MAX_PATH_DEPTH:
            raise UnreadableError(f"is deeper than the limit of {_MAX_PATH_DEPTH} levels.")
        for depth in range(1, len(segments) + 1):
            link = "/".join(segments[:depth])
            if (target := self._storage.read_link(link)) is None:
                continue
            if link == path:
                raise UnreadableError("is a symbolic link. Put the file itself there.")
            joined = posixpath.join(posixpath.dirname(link), target, *segments[depth:])
            resolved = posixpath.normpath(joined)
            # The format's reference validator follows a link whose path contains `\`, so this
            # does too. `check_symbolic_links` reports it as a warning.
            if may_follow_link and "\\" in link and resolved.split("/")[0] not in ("", ".."):
                return self._resolve_path(resolved, may_follow_link=False)
            raise UnreadableError(f"lies behind the symbolic link `{link}`. Use a real folder.")
        return path
