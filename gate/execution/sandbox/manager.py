"""Creates, prepares and reuses sandboxes."""

import os
import re
from collections.abc import Sequence
from copy import replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from gate.execution.comparison.settings import changes_dependencies
from gate.execution.runner import CommandRunner
from gate.execution.sandbox.checkout_reads import CheckoutReadDetector
from gate.execution.sandbox.inventory import FileScope, UntrackedFileInventory
from gate.execution.sandbox.shared_home import SharedHome, create_home, get_sandbox_root
from gate.execution.sandbox.snapshot import DirectorySnapshot
from gate.git import lfs
from gate.git.diff import diff_trees
from gate.git.repository import Repository
from gate.git.submodules import copy_submodules
from gate.git.worktree import check_out
from gate.model.change import Change
from gate.model.policy import Command
from gate.model.runs import (
    PREPARATION_STAGES,
    Run,
    RunPurpose,
    RunRequest,
    UncheckedReason,
    Workspace,
)
from gate.model.tree import FileTree
from gate.plugins.registry import Registry
from gate.plugins.sandbox import SandboxContext

_EXTERNAL_DESTINATION = (
    r"(?:^|[\s=\"'])(?:/(?!dev/(?!shm/))|~|\$\{?HOME|--system\b|--user\b|--global\b|-g\b)"
)


class _SandboxKey(NamedTuple):
    tree_oid: str
    scope: FileScope
    preparation: tuple[Command, ...]
    runs_setup: bool


class SandboxManager:
    def __init__(
        self,
        repository: Repository,
        change: Change,
        registry: Registry,
        runner: CommandRunner,
        inventory: UntrackedFileInventory,
        commands: Sequence[Command],
        *,
        is_head_in_checkout: bool,
    ) -> None:
        self.inventory = inventory
        self.unchecked: dict[str, UncheckedReason] = {}
        self._repository = repository
        self._change = change
        self._registry = registry
        self._stacks = [ecosystem.sandbox for ecosystem in registry.ecosystems]
        self._runner = runner
        self._is_head_in_checkout = is_head_in_checkout
        self._reusable: dict[_SandboxKey, tuple[Workspace, DirectorySnapshot]] = {}
        self._shared_home = SharedHome(repository, inventory.files)
        self._shared_home_key: _SandboxKey | None = None
        self.close = self._shared_home.close

        candidates = (s.get_required_setup(repository.root, change.head) for s in self._stacks)
        self._required_setup = list(filter(None, candidates))
        has_setup = any(command.stage == "setup" for command in commands)
        self._implicit_setup = self._required_setup if is_head_in_checkout and not has_setup else []
        preparation = (command for command in commands if command.stage in PREPARATION_STAGES)
        self._preparation = [*self._implicit_setup, *preparation]
        self._setup = [step for step in self._preparation if step.stage == "setup"]
        installers = (pattern for stack in self._stacks for pattern in stack.global_installers)
        pattern = "|".join([_EXTERNAL_DESTINATION, *installers])
        self._installs_globally = any(re.search(pattern, step.run or "") for step in self._setup)
        if is_head_in_checkout and not any(command.stage == "build" for command in commands):
            inventory.back_up_build_output()

    def prefetch_packages(self) -> None:
        """Start to copy the packages for the first sandbox. The setup and build must have run."""
        if self._package_paths and not self._required_setup:
            self._shared_home.copy_in_background(self._package_paths)

    def create_head_sandbox(self, scope: FileScope) -> Workspace:
        """Create the sandbox in which the head runs instead of the checkout."""
        self._is_head_in_checkout = False
        home = create_home(self._repository)
        workspace = self._create_sandbox(self._change.head, scope, home, runs_setup=True)
        if scope is FileScope.CURRENT:
            self.inventory.restore_build_output(workspace.root)
        self._run_head_setup(self._implicit_setup, workspace)
        return workspace

    def run(self, request: RunRequest, scope: FileScope) -> Run:
        """Run `request` in a clean sandbox in which the necessary setup and build have run."""
        run = self._run_once(request, scope)
        # An editor or another program may have opened the files in the checkout by chance.
        return self._run_once(request, scope) if run.may_fail_on_head_code else run

    def _run_once(self, request: RunRequest, scope: FileScope) -> Run:
        key = self._plan_sandbox(request, scope)
        sandbox = self._acquire_sandbox(key, request)
        run = sandbox if isinstance(sandbox, Run) else self._run_in_sandbox(request, sandbox)
        if key.runs_setup and self._installs_globally:
            self._reusable.clear()  # the setup replaced packages that other sandboxes use
            if self._is_head_in_checkout:  # reinstall the head's packages
                self._run_head_setup(self._setup, Workspace(self._repository.root))
        excludes_builds = scope in (FileScope.INPUTS, FileScope.OLD_INPUTS)
        return replace(run, lacks_build_output=excludes_builds and self.inventory.has_build_output)

    def _run_in_sandbox(self, request: RunRequest, sandbox: Workspace) -> Run:
        """Also detect tests on the base that load the head's code despite the redirection."""
        if (request.purpose, request.command.stage) != (RunPurpose.BASE, "test"):
            return self._runner.run(request, sandbox)
        detector = CheckoutReadDetector(
            self._repository.root, self._change, self._stacks, self._changed_code_in_checkout
        )
        return detector.observe_run(self._runner.run, request, sandbox)

    @cached_property
    def _changed_code_in_checkout(self) -> dict[Path, str]:
        """Map each changed source file, and each compiled copy of it, to its repository path."""
        roles = self._change.roles
        files: dict[Path, str] = {}
        for path in self._change.by_path:
            if roles.is_source(path) and not roles.is_test(path):
                source = self._repository.root / path
                copies = (copy for s in self._stacks for copy in s.list_compiled_copies(source))
                files |= dict.fromkeys([source, *copies], path)
        return files

    def _plan_sandbox(self, request: RunRequest, scope: FileScope) -> _SandboxKey:
        runs_setup = request.command.stage == "setup" or self._needs_setup(request.tree)
        earlier_steps = takewhile(lambda step: step != request.command, self._preparation)
        steps = tuple(step for step in earlier_steps if runs_setup or step.stage != "setup")
        return _SandboxKey(request.tree.oid, scope, steps, runs_setup)

    def _needs_setup(self, tree: FileTree) -> bool:
        """Return whether `tree` cannot use what the setup installed in the checkout."""
        return bool(self._setup) and (
            not self._is_head_in_checkout
            or bool(self._required_setup)
            or "setup" in self._runner.shell.daemon_labels  # a daemon may serve the head's code
            or self.inventory.setup_wrote_build_output
            or changes_dependencies(
                diff_trees(self._repository, tree, self._change.head), self._registry
            )
        )

    def _acquire_sandbox(self, key: _SandboxKey, request: RunRequest) -> Workspace | Run:
        """Return a prepared sandbox or, if its preparation fails, the result of `request`."""
        if key in self._reusable:
            workspace, snapshot = self._reusable.pop(key)
            if snapshot.restore():
                self._reusable[key] = workspace, snapshot
                return workspace
        home = self._acquire_shared_home(key) or create_home(self._repository)
        if key.runs_setup or key.preparation:
            self._reusable.clear()  # a setup or build may replace files that sandboxes share
        workspace = self._create_sandbox(request.tree, key.scope, home, runs_setup=key.runs_setup)
        for step in key.preparation:
            run = self._runner.run(RunRequest(step, request.tree, request.purpose), workspace)
            if not run.succeeded:
                # The text of `error` is part of waiver fingerprints.
                return Run(1, run.output, error=f"`{step.label}` fails before it")
        if not self._runner.shell.daemon_labels:  # a daemon's state cannot be restored
            self._reusable[key] = workspace, DirectorySnapshot(home)
        return workspace

    @cached_property
    def _package_paths(self) -> list[str]:
        return self.inventory.list_copied_packages()

    def _acquire_shared_home(self, key: _SandboxKey) -> Path | None:
        """Return None if the sandbox in it was built or modified, or `key` has other packages."""
        if key.runs_setup:
            return None
        if occupant := self._shared_home_key:
            if occupant.preparation or occupant not in self._reusable:
                return None
            _, snapshot = self._reusable.pop(occupant)
            if not snapshot.restore():
                return None
        self._shared_home_key = key
        self._shared_home.clear(self._package_paths)
        return self._shared_home.path

    def _create_sandbox(
        self, tree: FileTree, scope: FileScope, home: Path, *, runs_setup: bool
    ) -> Workspace:
        """Create an unprepared sandbox, with all its files in `home`."""
        repository, change = self._repository, self._change
        runs_setup = runs_setup and bool(self._setup)
        self._runner.shell.terminate_daemons()  # they belong to the previous workspace
        root = get_sandbox_root(home, repository)
        commit = change.base_commit if tree.oid == change.base.oid else change.head_commit
        check_out(repository, tree, commit, root)
        self._add_external_content(tree, root)
        if home == self._shared_home.path:
            self._shared_home.restore_packages(self._package_paths)
        paths = self.inventory.list_paths(scope)
        for path in self.inventory.files.copy_untracked_files(paths, root, runs_setup=runs_setup):
            self.unchecked[path] = UncheckedReason.INSUFFICIENT_SPACE

        (home / "tmp").mkdir()
        shell = self._runner.shell
        variables = {
            name: _relocate_paths(value, repository.root, root)
            for name, value in shell.environment.items()
            if str(repository.root) in value
        }
        variables["TMPDIR"] = str(home / "tmp")
        for stack in self._stacks:
            context = SandboxContext(
                root=root,
                home=home,
                tree=tree,
                checkout=repository.root,
                worktrees=repository.worktrees,
                runs_setup=runs_setup,
                environment=shell.environment | variables,
                shell=shell,
            )
            variables |= stack.create_environment(context)
        return Workspace(root, variables)

    def _add_external_content(self, tree: FileTree, root: Path) -> None:
        """Copy the submodules. Record the submodules and changed LFS files that are missing."""
        roles = self._change.roles
        for path in copy_submodules(
            self._repository, tree, root, roles, self.inventory.files.is_derived
        ):
            self.unchecked[path] = UncheckedReason.MISSING_SUBMODULE_COMMIT
        changed_paths = (p for p in self._change.by_path if roles.is_code(p) or roles.is_test(p))
        for path in lfs.find_pointers(self._repository, root, changed_paths):
            self.unchecked[path] = UncheckedReason.MISSING_LFS_OBJECT

    def _run_head_setup(self, steps: Sequence[Command], workspace: Workspace) -> None:
        for step in steps:
            self._runner.run(RunRequest(step, self._change.head, RunPurpose.HEAD), workspace)


def _relocate_paths(search_path: str, checkout: Path, sandbox: Path) -> str:
    """Replace each path into `checkout` with the same path in `sandbox`, if that exists."""
    paths = search_path.split(os.pathsep)
    for index, path in enumerate(map(Path, paths)):
        if path.is_relative_to(checkout):
            relocated = sandbox / path.relative_to(checkout)
            if os.path.lexists(relocated):
                paths[index] = str(relocated)
    return os.pathsep.join(paths)
