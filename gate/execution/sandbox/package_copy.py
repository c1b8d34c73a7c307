"""Copies installed packages, so that a sandbox reaches neither them nor the checkout's code."""

import os
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

_LINKED_DIRECTORY = ".scoregate-linked"


def copy_packages(
    source: Path,
    copy: Path,
    sandbox: Path,
    worktrees: Sequence[Path],
    excluded_names: Collection[str] = (),
    *,
    inherited_name: str | None = None,
) -> None:
    """Copy `source` without its entries in `excluded_names`.

    A symlink to a worktree's file points to the same file in `sandbox`. A symlink to the
    user's files outside the worktrees, as `npm link` makes, points to a copy of them.
    A package also loads those in the directory `inherited_name` of each of its parents.
    """
    _PackageCopier(source, copy, sandbox, worktrees, inherited_name).copy_all(excluded_names)


class _PackageCopier:
    def __init__(
        self,
        source: Path,
        copy: Path,
        sandbox: Path,
        worktrees: Sequence[Path],
        inherited_name: str | None,
    ) -> None:
        self._source = source
        self._copy = copy
        self._sandbox = sandbox
        self._worktrees = worktrees
        self._inherited_name = inherited_name
        self._checkout = find_worktree(source, worktrees)
        self._copies = {source.resolve(): copy}
        self._pending_directories: list[Path] = []

    def copy_all(self, excluded_names: Collection[str]) -> None:
        self._copy.parent.mkdir(parents=True, exist_ok=True)
        self._copy_directory(self._source.resolve(), self._copy, excluded_names)
        while self._pending_directories:
            directory = self._pending_directories.pop()
            self._copy_directory(directory, self._copies[directory], (".git",))

    def _copy_directory(
        self, directory: Path | str, destination: Path, skipped: Collection[str]
    ) -> None:
        destination.mkdir(exist_ok=True)
        with os.scandir(directory) as entries:
            for entry in (entry for entry in entries if entry.name not in skipped):
                if entry.is_symlink():
                    target = Path(directory, Path(entry.path).readlink())
                    (destination / entry.name).symlink_to(self._relocate_target(target))
                elif entry.is_dir():
                    self._copy_directory(entry.path, destination / entry.name, ())
                elif entry.is_file():
                    shutil.copy2(entry, f"{destination}/{entry.name}")

    def _relocate_target(self, direct_target: Path) -> Path:
        # An intermediate link, such as the global one of `npm link`, may lead into a worktree.
        for normalize in (os.path.normpath, os.path.realpath):
            target = Path(normalize(direct_target))
            for original in (target, *target.parents):
                if original in self._copies:
                    return self._copies[original] / target.relative_to(original)
            worktree = find_worktree(target, self._worktrees)
            # The sandbox has no copy of the packages that are installed in other worktrees.
            if worktree and (
                worktree == self._checkout
                or self._source.name not in target.relative_to(worktree).parts
            ):
                return self._sandbox / target.relative_to(worktree)
        # An installed package needs its siblings, as in a package manager's global store.
        enclosing = (path for path in reversed(target.parents) if path.name == self._inherited_name)
        original = next(enclosing, target)
        if not is_copyable(original, self._sandbox, self._worktrees):
            return target
        return self._copy_link_target(original) / target.relative_to(original)

    def _copy_link_target(self, target: Path) -> Path:
        directory = self._copy / _LINKED_DIRECTORY / str(len(self._copies))
        directory.mkdir(parents=True)
        destination = self._copies[target] = directory / target.name
        if target.is_file():
            return Path(shutil.copy2(target, destination))
        self._pending_directories.append(target)
        if (name := self._inherited_name) and name != target.name:
            candidates = (parent / name for parent in target.parents)
            if hoisted := next(filter(Path.is_dir, candidates), None):
                (directory / name).symlink_to(self._relocate_target(hoisted))
        return destination


def is_copyable(target: Path, sandbox: Path, worktrees: Sequence[Path]) -> bool:
    """Return whether a copy can replace a symlink to `target`.

    A program may find its libraries relative to its location. A directory that contains `sandbox`
    or a worktree would be copied into itself, or twice.
    """
    if target.is_file():
        return not os.access(target, os.X_OK)
    contained = (path.is_relative_to(target) for path in (sandbox, *worktrees))
    return target.is_dir() and not any(contained)


def find_worktree(path: Path, worktrees: Sequence[Path]) -> Path | None:
    """Return the innermost of `worktrees` that contains `path`."""
    containing = (worktree for worktree in worktrees if path.is_relative_to(worktree))
    return max(containing, key=lambda worktree: len(worktree.parts), default=None)
