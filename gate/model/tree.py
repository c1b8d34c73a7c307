"""Read-only access to files, independent of where they are stored."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

SYMLINK, SUBMODULE = "120000", "160000"


class TreeEntry(NamedTuple):
    mode: str
    oid: str


class FileReader(Protocol):
    """Files by path. A path is relative and uses `/`."""

    def read(self, path: str) -> bytes | None: ...

    def list_files(self, directory: str) -> list[str]:
        """Return the sorted paths of all files under `directory`."""


class FileTree(FileReader, Protocol):
    """An immutable tree of files: one side of a change."""

    def __hash__(self) -> int: ...

    @property
    def oid(self) -> str: ...

    @property
    def paths(self) -> Collection[str]:
        """The path of every file, symlink and submodule."""

    @property
    def directories(self) -> Mapping[str, Sequence[str]]:
        """The file names in each directory. A directory with only subdirectories has none."""

    @property
    def root_names(self) -> frozenset[str]:
        """The names of the files and directories at the root."""

    def get_entry(self, path: str) -> TreeEntry | None: ...

    def read_blob(self, entry: TreeEntry) -> bytes: ...

    def read_text(self, path: str) -> str:
        """Return the file as source text, or an empty string if it does not exist."""

    def read_many(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Yield each of `paths` that exists, with its content, in order."""

    def find_files_containing(
        self, texts: Iterable[str], path_filter: Callable[[str], bool] = bool
    ) -> list[str]:
        """List the files that pass `path_filter` and contain any of the one-line `texts`."""

    def find_word_candidates(self, words: Collection[str]) -> Collection[str]:
        """List at least the files that contain any of `words` as a whole word."""


def walk_up(path: str) -> Iterator[str]:
    """Yield `path`, then each parent directory, ending with "" for the root."""
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield ""


def decode_source(data: bytes) -> str:
    """Decode `data` so that line numbers match git's: only LF ends a line."""
    text = data.decode(errors="replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n") if "\r" in text else text
