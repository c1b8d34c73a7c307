"""Calculates the run cache's key from the commits, the untracked files and the environment."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from gate.execution.modification_times import find_latest_modification
from gate.execution.plan import create_report_matcher
from gate.execution.sandbox.untracked_files import UntrackedFiles
from gate.git.repository import Repository
from gate.model.change import Change
from gate.model.policy import Command
from gate.model.runs import RunRequest
from gate.plugins.registry import Registry
from gate.support.cache import calculate_digest
from gate.support.code_text import compile_regex

_MAX_HASHED_BYTES = 256 * 1024
_MAX_UNTRACKED_FILES = 20_000
_SESSION_VARIABLE = (
    r"(TERM|TMUX|XDG_SESSION)(_.*)?|SSH_(AUTH_SOCK|AGENT_PID|CLIENT|CONNECTION|TTY)|_|OLDPWD|PWD"
    r"|SHLVL|COLUMNS|LINES|HOSTNAME|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID"
    r"|PYTEST_CURRENT_TEST"
)
_JOB_VARIABLE_PREFIXES = ("GITHUB_", "RUNNER_")


def identify_request(request: RunRequest) -> str:
    selection = request.selection and (
        sorted(request.selection.suites),
        sorted(request.selection.tests),
    )
    evidence = bool(request.probes), request.mutation and request.mutation.needs_evidence_per_test
    return calculate_digest(request.purpose, request.tree.oid, request.command, selection, evidence)


class CheckInputs:
    """Everything on this machine that is known to affect the results of a check's commands."""

    def __init__(
        self,
        repository: Repository,
        change: Change,
        registry: Registry,
        untracked_files: UntrackedFiles,
        commands: Sequence[Command],
        environment: Mapping[str, str],
        *,
        settings: object,
        in_workflow: bool,
    ) -> None:
        self._root = repository.root
        self._change = change
        self._runtimes = {name for e in registry.ecosystems for name in e.sandbox.runtimes}
        self._untracked_files = untracked_files
        self._commands = commands
        self._is_report = create_report_matcher(commands)
        self._environment = environment
        self._settings = settings
        self._in_workflow = in_workflow
        self.base_key, self.initial_key = self._calculate_keys()

    @cached_property
    def were_modified(self) -> bool:
        """Whether the commands, which have run, may have read other inputs than at the start."""
        # In a workflow, only the commands write files, and the next job starts without those.
        return not self._in_workflow and self._calculate_keys()[1] != self.initial_key

    def have_edits_since(self, time_ns: int) -> bool:
        """Return whether a directory changed that the keys identify only by package metadata."""
        # In a workflow, each job installs the packages anew.
        return not self._in_workflow and self._latest_modification > time_ns

    @cached_property
    def _latest_modification(self) -> float:
        """Only a cache hit needs it, so a first check does not read the time of every file."""
        files = self._untracked_files
        untracked = (self._root / path for path in files.iter_paths(ignored_only=False))
        directories = {*filter(Path.is_dir, untracked), *self._find_inherited_packages()}
        sources = (
            source
            for directory in directories | self._find_runtime_prefixes()
            for kind in files.package_directories
            for source in kind.list_sources(directory)
        )
        external_sources = {path for path in sources if not path.is_relative_to(self._root)}
        return find_latest_modification(directories | external_sources, self._root, files.is_cache)

    def _calculate_keys(self) -> tuple[str | None, str | None]:
        """Return a key without the inputs that only the head has, and a key of all inputs.

        Both are None if there are more than `_MAX_UNTRACKED_FILES` untracked files.
        """
        all_paths = self._untracked_files.iter_paths(ignored_only=False)
        paths = list(islice(all_paths, _MAX_UNTRACKED_FILES + 1))
        if len(paths) > _MAX_UNTRACKED_FILES:
            return None, None
        change, is_build_output = self._change, self._untracked_files.is_build_output
        files = {p: self._identify_file(self._root / p) for p in paths if not self._is_output(p)}
        base_key = calculate_digest(
            # Commands can read the history, as `git describe` and `git diff` do.
            (change.base_commit, change.base.oid),
            (self._commands, self._settings, self._get_variables()),
            {p: files[p] for p in files if not (p in change.head.paths or is_build_output(p))},
            {str(path): self._identify_file(path) for path in self._find_external_files()},
        )
        return base_key, calculate_digest(base_key, change.head_commit, change.head.oid, files)

    def _is_output(self, path: str) -> bool:
        # A fixture can have the name of a tool's output, as `tests/data/sample.log` does.
        is_fixture = self._change.roles.is_test(path)
        return self._is_report(path) or (
            self._untracked_files.is_tool_output(path) and not is_fixture
        )

    def _get_variables(self) -> dict[str, str]:
        is_session_variable = compile_regex(_SESSION_VARIABLE).fullmatch
        return {
            name: value
            for name, value in self._environment.items()
            if not is_session_variable(name)
            and not (self._in_workflow and name.startswith(_JOB_VARIABLE_PREFIXES))
        }

    def _find_external_files(self) -> set[Path]:
        """Return the programs and the package directories outside the checkout."""
        words = {word for command in self._commands for word in (command.run or "").split()}
        programs = self._find_programs(words | self._runtimes)
        return programs | self._find_runtime_prefixes() | self._find_inherited_packages()

    def _find_programs(self, names: Iterable[str]) -> set[Path]:
        locations = (shutil.which(name, path=self._environment.get("PATH")) for name in names)
        return {Path(location) for location in locations if location}

    def _find_runtime_prefixes(self) -> set[Path]:
        """A runtime's prefix contains its installed packages."""
        return {program.parent.parent for program in self._find_programs(self._runtimes)}

    def _find_inherited_packages(self) -> set[Path]:
        kinds = self._untracked_files.package_directories
        return {path for kind in kinds for path in kind.find_inherited(self._root)}

    def _identify_file(self, path: Path) -> object:
        """Identify `path` by content where possible, because a fresh checkout has new mtimes."""
        try:
            if path.is_dir():
                kinds = self._untracked_files.package_directories
                globs = (glob for kind in kinds for glob in kind.metadata_globs)
                metadata = (file for glob in globs for file in path.glob(glob))
                return os.path.realpath(path), {
                    str(file): file.is_file() and self._identify_file(file) for file in metadata
                }
            status = path.stat()
            if status.st_size > _MAX_HASHED_BYTES or not path.is_file():
                return os.path.realpath(path), status.st_size, status.st_mtime_ns
            return hashlib.sha256(path.read_bytes()).hexdigest()
        except OSError:
            return None
