"""Converts between git trees and files on disk, through a temporary index."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from gate.git import lfs
from gate.git.repository import WITHOUT_LFS_FILTER, Repository, create_read_error
from gate.git.tree import GitTree
from gate.model.roles import FileRoles, PathPredicate
from gate.model.tree import FileTree, TreeEntry


class DirtyPaths(NamedTuple):
    tracked: list[str]
    """The files that differ from HEAD."""
    untracked: list[str]
    """Without the ignored files."""


def list_dirty_paths(repository: Repository) -> DirtyPaths:
    records = repository.run_fields(
        "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames",
        "--ignore-submodules=dirty",
    )  # fmt: skip
    # A name that ends in a slash is another repository, nested in this one.
    return DirtyPaths(
        [record[3:] for record in records if not record.startswith("??")],
        [record[3:] for record in records if record.startswith("??") and not record.endswith("/")],
    )


def list_untracked_entries(repository: Repository, *, ignored_only: bool) -> list[str]:
    """List the untracked paths. A directory without tracked files is one entry."""
    options = ("--ignored", "--exclude-standard") if ignored_only else ()
    return repository.run_fields("ls-files", "-z", "--others", "--directory", *options)


def create_snapshot(
    repository: Repository,
    roles: FileRoles,
    is_excluded: PathPredicate = lambda _: False,
    dirty_paths: DirtyPaths | None = None,
) -> GitTree:
    """Write the working tree as a git tree, without the untracked files that are excluded."""
    tracked, untracked = dirty_paths or list_dirty_paths(repository)
    candidates = (p for p in untracked if not roles.is_installed(p))
    paths = tracked + [path for path in candidates if not is_excluded(path)]
    if not paths:
        return get_commit_tree(repository, "HEAD")
    # A submodule keeps the commit in the index: pull and switch do not update submodules,
    # so an unstaged difference is rarely intended.
    paths = [path for path in paths if not os.path.lexists(repository.root / path / ".git")]
    env = _create_temp_index_env(repository)
    # Preserve the mtime, which git uses to decide whether cached stat data is valid.
    shutil.copy2(repository.git_dir / "index", env["GIT_INDEX_FILE"])
    repository.run(
        "-c", "core.safecrlf=false", "update-index", "--add", "--remove", "--replace",
        "--ignore-skip-worktree-entries", "-z", "--stdin", stdin=_join_fields(paths), env=env,
    )  # fmt: skip
    return GitTree(repository, repository.run_text("write-tree", env=env))


def get_commit_tree(repository: Repository, commit: str) -> GitTree:
    if tree := repository.read_object(f"{commit}^{{tree}}"):
        return GitTree(repository, tree.oid)
    raise create_read_error(commit)


def overlay_files(
    repository: Repository, tree: FileTree, files: Mapping[str, TreeEntry | str | None]
) -> GitTree:
    """Return `tree` with `files` applied. Each value is an entry, text, or None to delete."""
    records = []
    for path, file in files.items():
        if isinstance(file, str):
            oid = repository.run_text("hash-object", "-w", "--stdin", stdin=file.encode())
            file = TreeEntry("100644", oid)
        mode, oid = file or ("0", "0" * len(tree.oid))
        records.append(f"{mode} {oid}\t{path}")
    env = _create_temp_index_env(repository)
    repository.run("read-tree", tree.oid, env=env)
    repository.run(
        "update-index", "--replace", "-z", "--index-info", stdin=_join_fields(records), env=env
    )
    return GitTree(repository, repository.run_text("write-tree", env=env))


def check_out(repository: Repository, tree: FileTree, commit: str, directory: Path) -> None:
    """Make `directory` a separate repository at `commit`, with `tree` as its working tree.

    It shares the objects and tags of `repository`, because builds read their version from git.
    It is not registered as a worktree.
    """
    git_dir = directory / ".git"
    env = {
        "GIT_OBJECT_DIRECTORY": str(git_dir / "objects"),
        "GIT_TEMPLATE_DIR": "",  # installs no hooks; GitPython refuses `--template`
        "GIT_DEFAULT_REF_FORMAT": "files",  # reftable would ignore the files written below
    }
    object_format = "sha1" if len(commit) == 40 else "sha256"
    repository.run("init", "--quiet", f"--object-format={object_format}", str(directory), env=env)
    (git_dir / "objects/info/alternates").write_bytes(bytes(repository.temp_objects) + b"\n")
    (git_dir / "HEAD").write_text(f"{commit}\n")
    tags = repository.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    (git_dir / "packed-refs").write_bytes(tags)
    if (shallow := repository.object_directory.with_name("shallow")).exists():
        shutil.copy(shallow, git_dir)
    reset_sandbox(repository, tree, directory)


def reset_sandbox(repository: Repository, tree: FileTree, directory: Path) -> list[str]:
    """Write `tree` into a directory from `check_out`. Return the files that were modified."""
    # Use the real git directory, so that its filters and line-ending settings apply.
    options = (
        *_get_work_tree_options(repository, directory),
        # The LFS filter would download objects, which fails without credentials.
        *(arg for setting in WITHOUT_LFS_FILTER for arg in ("-c", setting)),
    )
    env = {"GIT_INDEX_FILE": str(directory / ".git/index")}
    modified = repository.run_fields(*options, "ls-files", "-z", "--modified", env=env)
    repository.run(
        *options, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree.oid, env=env
    )
    lfs_files = lfs.list_lfs_files(repository, *options, env=env)
    lfs.resolve_pointers(repository, directory, lfs_files)
    return sorted(set(modified) - set(lfs_files))


def export_files(
    repository: Repository, tree: FileTree, paths: Iterable[str], directory: Path
) -> None:
    """Write the files `paths` of `tree` under `directory`, as a checkout would."""
    env = _create_temp_index_env(repository)
    options = _get_work_tree_options(repository, directory)
    repository.run(*options, "read-tree", tree.oid, env=env)
    repository.run(*options, "checkout-index", "-z", "--stdin", stdin=_join_fields(paths), env=env)


def find_modified_entries(repository: Repository, index_records: list[str]) -> list[str]:
    """List the paths in `index_records`, from `ls-files --stage`, whose content on disk differs."""
    if not index_records:
        return []
    env = _create_temp_index_env(repository)
    repository.run("update-index", "-z", "--index-info", stdin=_join_fields(index_records), env=env)
    return repository.run_fields("ls-files", "-z", "--modified", env=env)


def _get_work_tree_options(repository: Repository, directory: Path) -> tuple[str, ...]:
    return (
        "-C", str(directory), "--git-dir", str(repository.git_dir), "--work-tree", str(directory),
        "-c", "core.sparseCheckout=false",
    )  # fmt: skip


def _create_temp_index_env(repository: Repository) -> dict[str, str]:
    return {"GIT_INDEX_FILE": str(repository.temp_directory / f"index-{os.urandom(8).hex()}")}


def _join_fields(records: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(record) + b"\0" for record in records)
