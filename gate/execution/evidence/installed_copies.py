"""Finds the copies of a source file that a test command has installed, as tox does."""

from collections.abc import Iterable, Iterator
from pathlib import Path


def find_installed_copies(root: Path, path: str, directories: Iterable[str]) -> Iterator[Path]:
    """Yield the copies of `root / path` in those package `directories` that are inside `root`."""
    parts, data = Path(path).parts, (root / path).read_bytes()
    for directory in directories:
        for index in range(len(parts)):  # The installer drops a prefix such as `src/`.
            copy = Path(directory, *parts[index:]).resolve()
            is_in_sandbox = copy.is_file() and copy.is_relative_to(root)
            if is_in_sandbox and copy != root / path and copy.read_bytes() == data:
                yield copy
