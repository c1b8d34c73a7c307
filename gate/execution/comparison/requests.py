"""Creates the tree and the request for each purpose for which one command can run."""

from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from gate.execution.comparison.partition import ChangePartition
from gate.git.repository import Repository
from gate.git.worktree import overlay_files
from gate.model.change import Change
from gate.model.policy import Command
from gate.model.runs import Run, RunPurpose, RunRequest, Selection
from gate.syntax.index import SyntaxIndex


def select_suites(suites: Iterable[str]) -> Selection:
    return Selection(frozenset(suites))


class RunRequester:
    """In each method, the selection None runs the whole command."""

    def __init__(
        self,
        repository: Repository,
        change: Change,
        index: SyntaxIndex,
        execute: Callable[[RunRequest], Run],
        command: Command,
    ) -> None:
        self.partition = ChangePartition(change, index, command)
        self._repository = repository
        self._change = change
        self._execute = execute
        self._command = command

    def run_base(self, selection: Selection | None = None) -> Run:
        if self._is_in_new_directory():
            return Run(diagnostics=())
        tree = self._change.base
        return self._execute(RunRequest(self._command, tree, RunPurpose.BASE, selection))

    def rerun_head(self, selection: Selection | None = None) -> Run:
        tree = self._change.head
        return self._execute(RunRequest(self._command, tree, RunPurpose.HEAD_RERUN, selection))

    def run_base_tests(self, selection: Selection | None = None) -> Run:
        overlay = self.partition.get_base_test_overlay()
        tree = overlay_files(self._repository, self._change.head, overlay)
        return self._execute(RunRequest(self._command, tree, RunPurpose.BASE_TESTS, selection))

    def run_head_tests(self, selection: Selection | None = None) -> Run:
        overlay = self.partition.get_head_test_overlay()
        tree = overlay_files(self._repository, self._change.base, overlay)
        return self._execute(RunRequest(self._command, tree, RunPurpose.HEAD_TESTS, selection))

    def _is_in_new_directory(self) -> bool:
        prefix = f"{PurePosixPath(self._command.cwd)}/"
        is_changed = any(file.path.startswith(prefix) for file in self._change.files)
        return is_changed and not any(path.startswith(prefix) for path in self._change.base.paths)
