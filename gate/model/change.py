"""A change between two trees."""

import hashlib
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

from msgspec import Struct

from gate.model.roles import FileRoles
from gate.model.tree import SUBMODULE, SYMLINK, FileTree, TreeEntry, decode_source

Status = Literal["added", "modified", "renamed", "deleted"]


class Hunk(NamedTuple):
    """The 1-based numbers of the removed and added lines, without context lines."""

    removed: range
    added: range


@dataclass(frozen=True)
class FileVersion:
    """A file on one side of a change. Its content is read on demand."""

    path: str
    entry: TreeEntry
    tree: FileTree = field(repr=False, compare=False)

    @property
    def is_regular(self) -> bool:
        return self.entry.mode not in (SYMLINK, SUBMODULE)

    def read_bytes(self) -> bytes:
        return self.tree.read_blob(self.entry)

    def read_text(self) -> str:
        return decode_source(self.read_bytes())

    def read_lines(self) -> list[str]:
        return self.read_text().split("\n")


class FileChange(Struct, frozen=True, dict=True):
    old: FileVersion | None
    new: FileVersion | None
    hunks: tuple[Hunk, ...] = ()
    is_binary: bool = False
    """The file contains a NUL byte or is too large to diff, so it has no hunks."""

    @property
    def path(self) -> str:
        """The new path, or the old path of a deleted file."""
        return self.paths[0]

    @cached_property
    def paths(self) -> tuple[str, ...]:
        """The distinct paths: two for a rename, the new one first."""
        return tuple(dict.fromkeys(version.path for version in (self.new, self.old) if version))

    @property
    def is_submodule(self) -> bool:
        return any(version.entry.mode == SUBMODULE for version in (self.new, self.old) if version)

    @property
    def status(self) -> Status:
        if not self.old or not self.new:
            return "added" if self.new else "deleted"
        return "modified" if self.old.path == self.new.path else "renamed"

    @cached_property
    def added_line_numbers(self) -> frozenset[int]:
        """Line numbers in the new version."""
        return frozenset().union(*(hunk.added for hunk in self.hunks))

    @cached_property
    def removed_line_numbers(self) -> frozenset[int]:
        """Line numbers in the old version."""
        return frozenset().union(*(hunk.removed for hunk in self.hunks))

    @property
    def first_line(self) -> int | None:
        return max(1, self.hunks[0].added.start) if self.hunks and self.new else None

    def get_added_lines(self) -> dict[int, str]:
        return _number_lines([hunk.added for hunk in self.hunks], self.added_by_hunk)

    def get_removed_lines(self) -> dict[int, str]:
        return _number_lines([hunk.removed for hunk in self.hunks], self.removed_by_hunk)

    @cached_property
    def added_by_hunk(self) -> list[list[str]]:
        return _slice_lines(self.new, [hunk.added for hunk in self.hunks])

    @cached_property
    def removed_by_hunk(self) -> list[list[str]]:
        return _slice_lines(self.old, [hunk.removed for hunk in self.hunks])

    def map_old_line(self, old_line: int) -> int | None:
        """Return the new line number of `old_line`, or None if the change removed it."""
        preceding_count = bisect_right(self.hunks, old_line, key=lambda hunk: hunk.removed.start)
        if not preceding_count:
            return old_line
        removed, added = self.hunks[preceding_count - 1]
        return None if old_line in removed else old_line - removed.stop + added.stop

    def summarize(self) -> str:
        name = " -> ".join(reversed(self.paths))
        line_counts = f", +{len(self.added_line_numbers)} -{len(self.removed_line_numbers)}"
        return f"{name} ({self.status}{line_counts if self.hunks else ''})"

    def calculate_digest(self) -> str:
        """Hash the edit without its line numbers, so that a rebase keeps the digest."""
        # The format is part of waiver fingerprints.
        if self.hunks:
            edit = ascii(([*chain(*self.removed_by_hunk)], [*chain(*self.added_by_hunk)]))
        elif self.new:
            edit = f"Entry(mode={self.new.entry.mode!a}, oid={self.new.entry.oid!a})"
        else:
            edit = "None"
        return hashlib.sha256(f"({self.paths!a}, {edit})".encode()).hexdigest()


class CommittedEdit(Struct, frozen=True):
    """One commit's version of a file. A later commit may replace it."""

    commit: str
    new: FileVersion
    old_versions: tuple[FileVersion, ...]
    """The file in each parent of `commit` that has it."""


class Change(Struct, frozen=True, kw_only=True, dict=True):
    files: tuple[FileChange, ...]
    head: FileTree
    base: FileTree
    """The tree of the merge base, which `files` is relative to."""
    base_tip: FileTree
    """The tree at the tip of the base branch, which provides the policy and agreed tasks."""
    roles: FileRoles
    base_name: str
    base_commit: str
    head_commit: str
    has_uncommitted_changes: bool = False
    """`head` differs from the tree of `head_commit`."""
    committed_edits: tuple[CommittedEdit, ...] = ()
    """The edits of each commit, the newest first. Empty if `files` is all of one commit."""
    has_complete_history: bool = True
    """False if `committed_edits` lacks commits that could not be fetched."""

    @cached_property
    def by_path(self) -> dict[str, FileChange]:
        """Each file by its old and its new path. A new path takes precedence."""
        by_old_path = {file.paths[-1]: file for file in self.files}
        return by_old_path | {file.path: file for file in self.files}

    @cached_property
    def renames(self) -> dict[str, str]:
        """Maps each old path to the new path."""
        return {file.paths[1]: file.path for file in self.files if file.status == "renamed"}


def _slice_lines(version: FileVersion | None, ranges: list[range]) -> list[list[str]]:
    lines = version.read_lines() if version and any(ranges) else []
    return [lines[span.start - 1 : span.stop - 1] for span in ranges]


def _number_lines(ranges: list[range], line_groups: list[list[str]]) -> dict[int, str]:
    return dict(chain.from_iterable(map(zip, ranges, line_groups, strict=False)))
