"""The state of the checkout's submodules, and copies of them at the commits that a tree records."""

import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path

from gate.git.history import History
from gate.git.repository import Repository
from gate.git.worktree import check_out, get_commit_tree, list_untracked_entries
from gate.model.roles import FileRoles, PathPredicate
from gate.model.tree import SUBMODULE, FileTree
from gate.support.errors import GateError
from gate.support.files import is_free_target


def list_submodules(tree: FileTree) -> dict[str, str]:
    """Map the path of each submodule in `tree` to its commit."""
    if ".gitmodules" not in tree.root_names:
        return {}
    entries = ((path, tree.get_entry(path)) for path in tree.paths)
    return {path: entry.oid for path, entry in entries if entry and entry.mode == SUBMODULE}


def is_initialized(repository: Repository, path: str) -> bool:
    return (repository.root / path / ".git").exists()


def open_initialized_submodules(repository: Repository) -> Iterator[Repository]:
    """Yield each submodule that the index lists. It is closed when the next one is requested."""
    if not (repository.root / ".gitmodules").exists():
        return
    for record in repository.run_fields("ls-files", "-z", "--stage"):
        path = record.partition("\t")[2]
        if record.startswith(SUBMODULE) and is_initialized(repository, path):
            with _open_submodule(repository, path) as submodule:
                if submodule.root != repository.root:  # git skips an invalid `.git` directory
                    yield submodule


def find_modified_submodules(
    repository: Repository, tree: FileTree, paths: Collection[str], roles: FileRoles
) -> list[str]:
    """List those of `paths` that are at another commit than in `tree`, or have uncommitted code."""
    if not paths:
        return []
    modified = repository.run_fields(
        "diff-index", "-z", "--name-only", "--ignore-submodules=untracked", tree.oid, "--", *paths
    )
    return [p for p in paths if p in modified or _has_untracked_source(repository, p, roles)]


def _has_untracked_source(repository: Repository, path: str, roles: FileRoles) -> bool:
    with _open_submodule(repository, path) as submodule:
        untracked = submodule.run_fields("ls-files", "-z", "--others", "--exclude-standard")
    return any(roles.is_source(file) and not roles.is_installed(file) for file in untracked)


def _open_submodule(repository: Repository, path: str) -> closing[Repository]:
    # Sandboxes refer to objects through this directory, so it outlives the Repository.
    temp_directory = Path(tempfile.mkdtemp(dir=repository.temp_directory))
    return closing(Repository(repository.root / path, temp_directory))


def copy_submodules(
    repository: Repository,
    tree: FileTree,
    destination: Path,
    roles: FileRoles,
    is_derived: PathPredicate,
) -> list[str]:
    """Write the initialized submodules of `tree` under `destination`, at their recorded commits.

    Return the paths of those whose commit cannot be fetched. A submodule at another
    commit than the checkout's gets the ignored files there, except those that match `is_derived`.
    """
    commits = list_submodules(tree)
    initialized = [path for path in commits if is_initialized(repository, path)]
    modified = find_modified_submodules(repository, tree, initialized, roles)
    unavailable = []
    for path in initialized:
        source, target = repository.root / path, destination / path
        if path not in modified:
            # A copy, unlike a checkout, includes the submodule's installed packages.
            ignore = shutil.ignore_patterns(".git")
            shutil.copytree(source, target, symlinks=True, ignore=ignore, dirs_exist_ok=True)
            continue
        with _open_submodule(repository, path) as submodule:
            if not _obtain_commit(submodule, commits[path]):
                unavailable.append(path)
                continue
            subtree = get_commit_tree(submodule, commits[path])
            check_out(submodule, subtree, commits[path], target)
            _copy_ignored_files(submodule, target, is_derived)
            nested = copy_submodules(submodule, subtree, target, roles, is_derived)
            unavailable += [f"{path}/{name}" for name in nested]
    return unavailable


def _obtain_commit(submodule: Repository, commit: str) -> bool:
    """Fetch `commit` if it is missing, as the base's is in a shallow checkout."""
    with suppress(GateError):
        return bool(History(submodule).resolve_commit(commit))
    return False


def _copy_ignored_files(
    submodule: Repository, destination: Path, is_derived: PathPredicate
) -> None:
    for entry in list_untracked_entries(submodule, ignored_only=True):
        source, target = submodule.root / entry, destination / entry
        if is_derived(entry) or not is_free_target(target):
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        if entry.endswith("/"):
            shutil.copytree(source, target, symlinks=True)
        else:
            shutil.copy2(source, target, follow_symlinks=False)
