"""Diffs two trees in one git call, independent of git settings and attributes."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from gate.git.repository import GitError, Repository, create_read_error, split_fields
from gate.model.change import CommittedEdit, FileChange, FileVersion, Hunk
from gate.model.tree import SUBMODULE, FileTree, TreeEntry

MAX_DIFFED_BYTES = 32 * 1024 * 1024

_BlobPair = tuple[str, str]
_ABSENT_MODE = "000000"

# With no context, content lines start with +, - or \, so these cannot match inside a hunk.
_PATCH_LINE = re.compile(
    rb"\n(?:index (\w+)\.\.(\w+)|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@|Binary files )"
)


def diff_trees(repository: Repository, base: FileTree, head: FileTree) -> tuple[FileChange, ...]:
    try:
        return _parse_diff(_run_diff(repository, base, head), base, head)
    except GitError as error:  # git names an unreadable file only by its oid
        for path, oid in list_changed_blobs(repository, base, head):
            if oid in str(error):
                raise create_read_error(oid, path) from error
        raise


def _run_diff(repository: Repository, base: FileTree, head: FileTree) -> bytes:
    # An empty work tree and index hide `.gitattributes`, where `-diff` would hide a file's lines.
    work_tree = repository.temp_directory / "empty"
    work_tree.mkdir(exist_ok=True)
    return repository.run(
        "-C", str(work_tree), "--git-dir", str(repository.git_dir), "--work-tree", str(work_tree),
        "-c", f"core.attributesFile={os.devnull}",
        "-c", f"core.bigFileThreshold={MAX_DIFFED_BYTES}",
        "diff-tree", "-r", "-z", "--raw", "--patch", "--unified=0", "--inter-hunk-context=0",
        "--full-index", "--no-abbrev", "--find-renames", "-l10000", "--diff-algorithm=myers",
        "--indent-heuristic", "--no-color", "--no-ext-diff", "--no-textconv",
        "--ignore-submodules=none", "--submodule=short", base.oid, head.oid,
        env={"GIT_INDEX_FILE": str(work_tree / "index"), "GIT_ATTR_NOSYSTEM": "1"},
    )  # fmt: skip


def list_changed_blobs(
    repository: Repository, base: FileTree, head: FileTree
) -> Iterator[tuple[str, str]]:
    """Yield the path and oid of each changed blob in either tree, without comparing contents."""
    fields = repository.run_fields(
        "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", base.oid, head.oid
    )
    for record, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_oid, new_oid, _ = record[1:].split()
        for mode, oid in ((old_mode, old_oid), (new_mode, new_oid)):
            if mode not in (_ABSENT_MODE, SUBMODULE):
                yield path, oid


def list_committed_edits(
    repository: Repository, commits: Sequence[str], reader: FileTree
) -> tuple[CommittedEdit, ...]:
    """List the files that each of `commits` writes. Any tree can be the `reader` of their blobs."""
    if not commits:
        return ()
    output = repository.run(
        "diff-tree", "--stdin", "--root", "-c", "-r", "-z", "--raw", "--no-abbrev", "--no-renames",
        stdin="".join(f"{commit}\n" for commit in commits).encode(),
    )  # fmt: skip
    edits, commit, fields = [], "", iter(split_fields(output))
    for record in fields:
        if not record.startswith(":"):
            commit = record
            continue
        # A record has a colon for each parent, then all modes, then all oids.
        words, count, path = record.lstrip(":").split(), record.count(":") + 1, next(fields)
        *old_versions, new = (
            None
            if mode in (_ABSENT_MODE, SUBMODULE)
            else FileVersion(path, TreeEntry(mode, oid), reader)
            for mode, oid in zip(words[:count], words[count:-1], strict=True)
        )
        if new:
            edits.append(CommittedEdit(commit, new, tuple(filter(None, old_versions))))
    return tuple(edits)


def _parse_diff(output: bytes, base: FileTree, head: FileTree) -> tuple[FileChange, ...]:
    listing, _, patch = output.partition(b"\0\0")
    hunks, binary_pairs = _parse_patch(patch)
    files = []
    fields = iter(os.fsdecode(listing).split("\0"))
    while record := next(fields, ""):
        old_mode, new_mode, old_oid, new_oid, status = record[1:].split()
        old_path = next(fields)
        new_path = next(fields) if status.startswith("R") else old_path
        old = FileVersion(old_path, TreeEntry(old_mode, old_oid), base) if status != "A" else None
        new = FileVersion(new_path, TreeEntry(new_mode, new_oid), head) if status != "D" else None
        # A file that becomes a symlink, or the reverse, appears as a deletion and an addition.
        zero_oid = "0" * len(old_oid)
        pairs = (
            [(old_oid, zero_oid), (zero_oid, new_oid)] if status == "T" else [(old_oid, new_oid)]
        )
        file_hunks = tuple(hunk for pair in pairs for hunk in hunks[pair])
        files.append(FileChange(old, new, file_hunks, is_binary=pairs[-1] in binary_pairs))
    return tuple(files)


def _parse_patch(patch: bytes) -> tuple[dict[_BlobPair, list[Hunk]], set[_BlobPair]]:
    """Return the hunks of each blob pair, and the binary pairs.

    Files are identified by their blob oids, because the paths in patch headers are ambiguous.
    """
    hunks: dict[_BlobPair, list[Hunk]] = defaultdict(list)
    binary_pairs = set()
    pair = ("", "")
    for match in _PATCH_LINE.finditer(patch):
        if match[1]:
            pair = (match[1].decode(), match[2].decode())
            hunks[pair] = []
        elif match[3]:
            removed, added = _parse_range(match[3], match[4]), _parse_range(match[5], match[6])
            hunks[pair].append(Hunk(removed, added))
        else:
            binary_pairs.add(pair)
    return hunks, binary_pairs


def _parse_range(start: bytes, length: bytes | None) -> range:
    line_count = int(length or 1)
    first_line = int(start) + (line_count == 0)  # git gives the line before an empty range
    return range(first_line, first_line + line_count)
