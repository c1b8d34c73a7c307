"""Finds where the files on disk differ from a snapshot although `git status` shows nothing."""

import os
import re

from msgspec import Struct

from gate.git import lfs, submodules
from gate.git.repository import Repository
from gate.git.worktree import find_modified_entries
from gate.model.roles import FileRoles
from gate.model.tree import SUBMODULE, FileTree

# A record of `ls-files -v --stage -z` for a submodule, or with the tag `S` (`skip-worktree`) or a
# lowercase tag (`assume-unchanged`). The leading NUL lets the search skip to each record.
_FLAGGED_OR_SUBMODULE = re.compile(rb"\0(?:[Sa-z] |H (?=160000))(\d+ \w+ \d\t[^\0]+)")


class CheckoutState(Struct, frozen=True):
    absent_files: tuple[str, ...] = ()
    """Outside a sparse checkout, or left as LFS pointers whose objects are available."""
    hidden_edits: tuple[str, ...] = ()
    """Edited under the `assume-unchanged` or `skip-worktree` flag."""
    modified_submodules: tuple[str, ...] = ()
    """At another commit than the snapshot records, or with uncommitted edits."""
    uninitialized_submodules: tuple[str, ...] = ()
    missing_lfs_objects: tuple[str, ...] = ()

    @property
    def matches_snapshot(self) -> bool:
        """False if a sandbox would reproduce the snapshot more accurately than the checkout."""
        return not (self.absent_files or self.hidden_edits or self.modified_submodules)

    @property
    def unavailable_paths(self) -> tuple[str, ...]:
        """The paths whose content is neither in the checkout nor obtainable for a sandbox."""
        return self.uninitialized_submodules + self.missing_lfs_objects


def inspect_checkout(repository: Repository, snapshot: FileTree, roles: FileRoles) -> CheckoutState:
    listing = repository.run("ls-files", "-v", "--stage", "-z")
    records = map(os.fsdecode, _FLAGGED_OR_SUBMODULE.findall(b"\0" + listing))
    entries = {record.partition("\t")[2]: record for record in records}
    absent = {path for path in entries if not os.path.lexists(repository.root / path)}
    submodule_paths = [path for path, record in entries.items() if record.startswith(SUBMODULE)]
    flagged_records = [entries[path] for path in entries.keys() - absent - set(submodule_paths)]
    initialized = [path for path in submodule_paths if submodules.is_initialized(repository, path)]
    lfs_files = lfs.list_lfs_files(repository) if b".gitattributes\0" in listing else []
    pointers = lfs.find_pointers(repository, repository.root, lfs_files)
    resolvable = {path for path, lfs_object in pointers.items() if lfs_object.is_file()}
    return CheckoutState(
        absent_files=tuple(sorted(absent | resolvable)),
        hidden_edits=tuple(find_modified_entries(repository, flagged_records)),
        modified_submodules=tuple(
            submodules.find_modified_submodules(repository, snapshot, initialized, roles)
        ),
        uninitialized_submodules=tuple(p for p in submodule_paths if p not in initialized),
        missing_lfs_objects=tuple(path for path in pointers if path not in resolvable),
    )
