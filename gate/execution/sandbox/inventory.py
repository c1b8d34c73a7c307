"""Selects, by name and change time, the untracked files that a sandbox gets."""

import os
import shutil
from enum import Enum, auto
from functools import cached_property
from itertools import islice
from pathlib import Path

from gate.execution.sandbox.snapshot import wait_for_next_timestamp
from gate.execution.sandbox.untracked_files import UntrackedFiles
from gate.git.repository import Repository
from gate.model.change import Change
from gate.support.files import is_free_target

_MAX_BACKUP_FILES = 5_000
_MAX_BACKUP_BYTES = 64 * 1024 * 1024


class FileScope(Enum):
    """Which untracked files a sandbox gets. Each member includes the files of the previous one."""

    OLD_INPUTS = auto()
    """The files that are older than the change or that the setup wrote, without build output."""
    INPUTS = auto()
    """Also the files that an earlier check of the head's code may have written."""
    BUILD_OUTPUT = auto()
    """Also the build output that existed when the setup ended."""
    CURRENT = auto()
    """Also the files, other than build output, that were written after the setup."""


class UntrackedFileInventory:
    """Classifies untracked files by ctime. Create it before the setup runs in the checkout."""

    def __init__(
        self, repository: Repository, change: Change, files: UntrackedFiles, *, ignored_only: bool
    ) -> None:
        self.files = files
        self._repository = repository
        self._change = change
        self._ignored_only = ignored_only
        self._setup_start = self._setup_end = wait_for_next_timestamp(repository.temp_directory)
        self._backup_directory = repository.temp_directory / "build-output"
        self._is_too_large_to_back_up = False

    def record_setup_end(self) -> None:
        """Files that are written to the checkout after this call are output of the head's run."""
        self._setup_end = wait_for_next_timestamp(self._repository.temp_directory)

    def back_up_build_output(self) -> None:
        """Keep the current build output, which a run that is later discarded may overwrite.

        Every check pays for the copy, so it is made only if the output is small.
        """
        root = self._repository.root
        paths = filter(
            self.files.is_build_output, self.files.iter_paths(ignored_only=self._ignored_only)
        )
        files = [path for path in islice(paths, _MAX_BACKUP_FILES + 1) if (root / path).is_file()]
        size = sum((root / path).lstat().st_size for path in files)
        self._is_too_large_to_back_up = len(files) > _MAX_BACKUP_FILES or size > _MAX_BACKUP_BYTES
        if not self._is_too_large_to_back_up:
            self.files.copy_untracked_files(files, self._backup_directory, runs_setup=False)

    def restore_build_output(self, sandbox: Path) -> None:
        """Copy the files of the backup that `sandbox` lacks."""
        for directory, _, names in self._backup_directory.walk():
            for source in (directory / name for name in names):
                target = sandbox / source.relative_to(self._backup_directory)
                if is_free_target(target) and not source.is_symlink():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(source, target)

    def list_lost_build_output(self) -> list[str]:
        """List the top-level entries in which a run wrote build output that has no backup."""
        if not self._is_too_large_to_back_up:
            return []
        lost_paths = self._change_times.keys() - set(self.list_paths(FileScope.CURRENT))
        return sorted({path.partition("/")[0] for path in lost_paths})

    def list_copied_packages(self) -> list[str]:
        """Unlike `list_paths`, this may be called before the head's run has ended."""
        return [
            path
            for path in self.files.iter_paths(ignored_only=self._ignored_only)
            if (kind := self.files.get_package_directory(path)) and not kind.is_overlay
        ]

    def list_paths(self, scope: FileScope) -> list[str]:
        return [path for path in self._change_times if self._is_in_scope(path, scope)]

    @cached_property
    def has_build_output(self) -> bool:
        return self.list_paths(FileScope.INPUTS) != self.list_paths(FileScope.BUILD_OUTPUT)

    @cached_property
    def setup_wrote_build_output(self) -> bool:
        return any(
            self._setup_start <= time < self._setup_end and self.files.is_build_output(path)
            for path, time in self._change_times.items()
        )

    @cached_property
    def recent_inputs(self) -> set[str]:
        """The inputs that are newer than the change, so the head's code may have written them."""
        changed_files = (self._repository.root / file.path for file in self._change.files)
        edit_times = (file.lstat().st_ctime_ns for file in changed_files if os.path.lexists(file))
        first_edit_time = min(edit_times, default=self._setup_start)
        return {
            path
            for path in self.list_paths(FileScope.INPUTS)
            if first_edit_time <= self._change_times[path] < self._setup_start
            and not (self._change.roles.is_installed(path) or self.files.is_tool_output(path))
        }

    def _is_in_scope(self, path: str, scope: FileScope) -> bool:
        is_run_output = self._change_times[path] >= self._setup_end
        if self.files.is_build_output(path):
            return scope in (FileScope.BUILD_OUTPUT, FileScope.CURRENT) and not is_run_output
        if is_run_output:
            return scope is FileScope.CURRENT
        return scope is not FileScope.OLD_INPUTS or path not in self.recent_inputs

    @cached_property
    def _change_times(self) -> dict[str, int]:
        """Package directories get the time 0, which puts them in every scope."""
        times = {}
        for path in self.files.iter_paths(ignored_only=self._ignored_only):
            is_package = self.files.get_package_directory(path)
            times[path] = 0 if is_package else (self._repository.root / path).lstat().st_ctime_ns
        return times
