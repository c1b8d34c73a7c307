"""Lists, classifies and copies the checkout's untracked files: packages, settings and data."""

import os
import posixpath
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from gate.execution.sandbox.package_copy import copy_packages, is_copyable
from gate.git.repository import Repository
from gate.git.worktree import list_untracked_entries
from gate.model.change import Change
from gate.model.roles import compile_path_predicate
from gate.plugins.registry import Registry
from gate.plugins.sandbox import PackageDirectory
from gate.support.files import is_free_target

SMALL_FILE_BYTES = 1024 * 1024
_RESERVED_BYTES = 256 * SMALL_FILE_BYTES
"""The free space that copies of large files leave for the commands."""
_VERSION_FILE = r"_*version_*\.\w+"


class UntrackedFiles:
    """Paths are relative to the checkout. A package directory counts as one file."""

    def __init__(self, repository: Repository, change: Change, registry: Registry) -> None:
        self._repository = repository
        self._change = change
        stacks = [ecosystem.sandbox for ecosystem in registry.ecosystems]
        self.package_directories = [s.package_directory for s in stacks if s.package_directory]
        self.is_tool_output = compile_path_predicate(*(p for s in stacks for p in s.tool_output))
        self.is_cache = registry.is_tool_cache
        self._is_artifact = compile_path_predicate(*(p for s in stacks for p in s.build_output))
        self._is_version_file = compile_path_predicate(_VERSION_FILE)

    def is_build_output(self, path: str) -> bool:
        """Return whether the name of `path` suggests that it derives from the checkout's code."""
        is_generated = self._is_artifact(path) or self._change.roles.is_source(path)
        return is_generated and not self._is_version_file(path)

    def is_derived(self, entry: str) -> bool:
        """Return whether `entry` is build output or a cache. A directory has a trailing slash."""
        return self.is_build_output(entry) or self.is_cache(entry.rstrip("/"))

    def get_package_directory(self, path: str) -> PackageDirectory | None:
        directory = self._repository.root / path
        return next((kind for kind in self.package_directories if kind.matches(directory)), None)

    def iter_paths(self, *, ignored_only: bool) -> Iterator[str]:
        """Yield the untracked files outside cache directories."""
        entries = list_untracked_entries(self._repository, ignored_only=ignored_only)
        pending = list(dict.fromkeys(self._expand_to_package(e.rstrip("/")) for e in entries))
        while pending:
            path = pending.pop()
            if self.is_cache(path):
                continue
            file = self._repository.root / path
            if file.is_symlink() or not file.is_dir() or self.get_package_directory(path):
                yield path
            else:
                with suppress(OSError):
                    pending += [f"{path}/{child.name}" for child in file.iterdir()]

    def copy_untracked_files(
        self, paths: Iterable[str], sandbox: Path, *, runs_setup: bool
    ) -> list[str]:
        """Copy `paths` into `sandbox`, so that tests cannot modify the originals.

        Return the paths that were omitted, because they would fill the disk.
        """
        checkout, omitted_paths = self._repository.root, []
        for path in paths:
            source, target = checkout / path, sandbox / path
            packages = self.get_package_directory(path)
            if packages and packages.is_recreated_by_setup and runs_setup:
                continue
            if not is_free_target(target):
                continue
            with suppress(FileNotFoundError, NotADirectoryError, FileExistsError, PermissionError):
                target.parent.mkdir(parents=True, exist_ok=True)
                if packages:
                    packages.replicate(source, target, sandbox, self._repository.worktrees)
                elif source.is_symlink() and not self._links_to_external_data(source, sandbox):
                    target.symlink_to(_relocate_link(source.readlink(), checkout, sandbox))
                elif not _fits_on_disk(source, sandbox):
                    omitted_paths.append(path)
                elif source.is_dir():
                    copy_packages(source, target, sandbox, self._repository.worktrees)
                elif source.is_file():
                    shutil.copy2(source, target)
        return omitted_paths

    def _links_to_external_data(self, link: Path, sandbox: Path) -> bool:
        target, repository = Path(os.path.realpath(link)), self._repository
        is_external = not target.is_relative_to(repository.root)
        return is_external and is_copyable(target, sandbox, repository.worktrees)

    def _expand_to_package(self, path: str) -> str:
        """Return the parent of `path` if that is an untracked package directory, else `path`.

        Git lists the entries of a package directory that has its own `.gitignore` separately.
        """
        parent = posixpath.dirname(path)
        is_untracked = parent and parent not in self._change.head.directories
        return parent if is_untracked and self.get_package_directory(parent) else path


def _relocate_link(link: Path, checkout: Path, sandbox: Path) -> Path:
    return sandbox / link.relative_to(checkout) if link.is_relative_to(checkout) else link


def _fits_on_disk(source: Path, sandbox: Path) -> bool:
    files = source.rglob("*") if source.is_dir() else [source]
    size = sum(file.stat().st_size for file in files if file.is_file())
    return size < SMALL_FILE_BYTES or size + _RESERVED_BYTES < shutil.disk_usage(sandbox).free
