"""Detects changes to the checkout while commands run in it. It never writes to the checkout."""

import os
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gate.execution.plan import ExecutionPlan, create_report_matcher
from gate.git.checkout_state import CheckoutState, inspect_checkout
from gate.git.diff import list_changed_blobs
from gate.git.repository import Repository
from gate.git.worktree import (
    DirtyPaths,
    create_snapshot,
    export_files,
    get_commit_tree,
    list_dirty_paths,
)
from gate.model.change import Change
from gate.model.roles import PathPredicate
from gate.model.tree import FileTree
from gate.support.cache import get_cache_directory
from gate.support.file_access import watch_touched_files
from gate.support.formatting import format_code_list


class CheckoutMonitor:
    def __init__(
        self,
        repository: Repository,
        change: Change,
        state: CheckoutState,
        plan: ExecutionPlan,
        is_tool_output: PathPredicate,
    ) -> None:
        """`change.head` is the snapshot of the checkout, and `state` describes the checkout now."""
        self._repository = repository
        self._change = change
        self._state = state
        self._in_workflow = plan.in_workflow
        self._is_report = create_report_matcher(plan.commands)
        self._is_tool_output = is_tool_output
        self._initial_untracked = set(list_dirty_paths(repository).untracked)
        self._timestamps = self._read_timestamps()
        self._modified_files: set[str] = set()
        self._new_inputs: set[str] = set()
        self._list_touched_files: Callable[[], set[Path]] = set

    def detect_modifications(self, *, after_preparation: bool) -> bool:
        """Return whether the files on disk differed from the snapshot since the last call.

        A write counts even with the same content, since an edit may have been undone, as by
        `git stash` and `git stash pop`. Setup and build commands routinely write lock files and
        generated code, so with `after_preparation` only writes to the change's source files count.
        """
        change = self._change
        rewritten = self._find_rewritten_files()
        if after_preparation:
            rewritten = set(filter(change.roles.is_source, rewritten & change.by_path.keys()))
        state = inspect_checkout(self._repository, change.head, change.roles)
        dirty_paths = list_dirty_paths(self._repository)
        modified = {
            *rewritten,
            *self._find_edited_files(dirty_paths),
            *state.hidden_edits,
            *(set(state.modified_submodules) - set(self._state.modified_submodules)),
        }
        new_inputs = set(filter(self._may_affect_results, self._find_new_files(dirty_paths)))
        self._modified_files |= modified
        self._new_inputs |= new_inputs
        return bool(modified or new_inputs)

    @contextmanager
    def watch_checkout(self) -> Iterator[list[str]]:
        """Yield the notices, which are added on exit. Overwritten files are saved on errors too."""
        notices: list[str] = []
        try:
            with watch_touched_files(self._list_watched_directories()) as self._list_touched_files:
                yield notices
            notices += [*self._describe_modifications(), *self._save_overwritten_files()]
        except BaseException as error:
            for notice in self._save_overwritten_files():
                error.add_note(notice)
            raise

    def _find_rewritten_files(self) -> set[str]:
        previous, self._timestamps = self._timestamps, self._read_timestamps()
        # A test of a cache or a file watcher sets the times of its fixtures.
        touched_files = self._list_touched_files()
        return {
            path
            for path, time in previous.items()
            if time != self._timestamps[path] and self._repository.root / path not in touched_files
        }

    def _list_watched_directories(self) -> set[Path]:
        paths = self._timestamps.keys() & self._change.head.paths
        directories = {path.rpartition("/")[0] for path in paths}
        return {self._repository.root / directory for directory in directories}

    def _describe_modifications(self) -> list[str]:
        notices = []
        if self._modified_files:
            notices.append(
                f"{format_code_list(sorted(self._modified_files))} changed while the commands ran. "
                "That run was discarded and repeated in a sandbox, so the result is about the "
                "files as they were when the check started."
            )
        if self._new_inputs:
            notices.append(
                f"{format_code_list(sorted(self._new_inputs))} appeared while the commands ran. "
                "A new file can affect the results, so that run was discarded and repeated in a "
                "sandbox. If a command writes the file, add it to `.gitignore` to avoid the "
                "second run."
            )
        dirty_paths = list_dirty_paths(self._repository)
        if new_files := sorted(set(self._find_new_files(dirty_paths)) - self._new_inputs):
            notices.append(
                f"{format_code_list(new_files)} appeared while the commands ran. The next "
                "check counts untracked files as part of the change: add command output to "
                "`.gitignore`."
            )
        return notices

    def _save_overwritten_files(self) -> list[str]:
        """Back up the snapshot's uncommitted files that were since overwritten or deleted."""
        if not self._change.has_uncommitted_changes:
            return []
        head = self._change.head
        committed = get_commit_tree(self._repository, self._change.head_commit)
        paths = [
            path
            for path in self._find_edited_files(list_dirty_paths(self._repository))
            if head.get_entry(path) not in (None, committed.get_entry(path))
        ]
        if not paths:
            return []
        directory = _create_backup_directory()
        export_files(self._repository, head, paths, directory)
        return [
            f"The uncommitted content of {format_code_list(paths)} was overwritten while the "
            f"commands ran. The content from the start of the check is saved in {directory}."
        ]

    def _find_edited_files(self, dirty_paths: DirtyPaths) -> list[str]:
        head = self._change.head
        current = create_snapshot(
            self._repository, self._change.roles, lambda path: path not in head.paths, dirty_paths
        )
        return _list_differences(self._repository, head, current)

    def _find_new_files(self, dirty_paths: DirtyPaths) -> list[str]:
        return [
            path
            for path in dirty_paths.untracked
            if not (path in self._initial_untracked or path in self._change.head.paths)
            and not (self._is_report(path) or self._change.roles.is_installed(path))
        ]

    def _may_affect_results(self, new_file: str) -> bool:
        """Return whether the user may have created `new_file`, and a command may have read it."""
        roles = self._change.roles
        is_output = self._is_tool_output(new_file) or roles.is_lock_file(new_file)
        is_input = roles.is_code(new_file) or roles.is_test(new_file)
        return is_input and not is_output and not self._in_workflow

    def _read_timestamps(self) -> dict[str, int | None]:
        if self._in_workflow:  # Only the commands write there, and they would in a sandbox too.
            return {}
        root, change = self._repository.root, self._change
        # A deleted file has no timestamp, but a stash or switch that restores it writes the reflog.
        reflog_time = _read_change_time(f"{self._repository.git_dir}/logs/HEAD")
        return dict.fromkeys(change.by_path, reflog_time) | {
            path: _read_change_time(f"{root}/{path}") for path in change.head.paths
        }


def _list_differences(repository: Repository, before: FileTree, after: FileTree) -> list[str]:
    if before.oid == after.oid:
        return []
    return sorted({path for path, _ in list_changed_blobs(repository, before, after)})


def _read_change_time(path: str) -> int | None:
    """Return the ctime of `path`. Unlike the mtime, it also changes on a rename."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    # A submodule is a directory, whose time changes with every untracked file in it.
    return None if stat.S_ISDIR(status.st_mode) else status.st_ctime_ns


def _create_backup_directory() -> Path:
    parent = get_cache_directory() / "kept"
    try:
        parent.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(dir=parent))
    except OSError:
        return Path(tempfile.mkdtemp(prefix="scoregate-kept-"))
