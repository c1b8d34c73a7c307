"""Runs a test runner's invocation repeatedly in a sandbox, each time with other mutants.

The test command runs once. When it starts a runner, the runner's hook connects to a Unix socket,
sends an `Invocation` and waits, so the command's other steps are not repeated and its services stay
up. A trial starts that invocation again, or repeats its run as `warm_runner.py` describes. If the
hook can fork, the gate instead sends it JSON requests, each answered by whether it was completed in
time:

- `{"preload": SELECTION}`: import these tests, so that later forks have them.
- `{"config": PATH, "mutatedFiles": [PATH, ...], "timeout": SECONDS, "cpuLimit": SECONDS}`: run
  a trial in a fork. `cpuLimit` applies only while the mutated code loops.

Such a hook first receives one byte with the descriptors of the `Confinement`'s Landlock rulesets.
"""

import json
import socket
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gate.execution.evidence.confinement import Confinement
from gate.execution.evidence.mutant_files import MutantFiles
from gate.execution.evidence.shared_build import SharedBuild
from gate.execution.evidence.trial_output import TrialOutput
from gate.execution.evidence.trial_result import TrialResult, parse_trial_result
from gate.execution.evidence.warm_runner import WarmRunner
from gate.model.mutation import Mutant
from gate.model.runs import RunRequest, Selection, Workspace
from gate.plugins.registry import Registry
from gate.plugins.run_context import RunContext
from gate.support.process import ProcessResult, ShellRunner

_REPLY_MARGIN_SECONDS = 10


class InvalidTrialsError(Exception):
    """A control failed because of how the trials run, so all of them must run in another way."""


class Invocation(NamedTuple):
    runtime: str
    argv: list[str]
    cwd: str
    environment: dict[str, str]
    can_fork: bool
    package_directories: Sequence[str] = ()
    """Where the runner may find an installed copy of the project."""
    cache_directories: Sequence[str] = ()
    """Where the runner itself must write, outside the sandbox."""


class Trial(NamedTuple):
    selection: Selection
    mutants: Sequence[tuple[Mutant, str | None]] = ()
    """Each with its variant, if that is known. There are none in a control run."""
    stops_at_failure: bool = False
    needs_fresh_process: bool = False
    cpu_limit: float = 0
    needs_clean_sandbox: bool = False


class TrialRunner:
    """Runs trials with one invocation. It raises `OSError` if the hook stops responding."""

    def __init__(
        self,
        connection: socket.socket,
        context: RunContext,
        request: RunRequest,
        registry: Registry,
        shell: ShellRunner,
        sandbox: Workspace,
        confinement: Confinement,
    ) -> None:
        self._connection = connection
        self._context = context
        self._request = request
        self._registry = registry
        self._shell = shell
        self.whole_suites: set[str] = set()
        """The suites of which a trial runs all tests, if it selects one."""
        self.foreign_suites: set[str] = set()
        """The suites that this invocation does not run, such as those of another package."""
        self.invocation = Invocation(*json.loads(self._receive_line()))
        self._files = MutantFiles(
            context, request.tree, registry, self.invocation.package_directories
        )
        self._may_fork = self.invocation.can_fork
        self._can_repeat = True
        self._is_closed = False
        self._confinement = confinement
        self._has_private_home = not confinement.protects_home
        self._script = confinement.create_script(
            self.invocation.argv, self.invocation.cache_directories
        )
        if self.invocation.can_fork:
            confinement.send_rulesets(connection)
        self._executor = confinement.create_executor()
        directories = sandbox.root, Path(sandbox.env["TMPDIR"]), confinement.private_home
        self._sandbox_root = sandbox.root
        self._output = TrialOutput(directories, registry)
        self._cwd = Path(self.invocation.cwd)
        # The name is no longer than that of the listener, whose path is within the length limit.
        socket_path = Path(connection.getsockname()).with_name("warm")
        self._warm_runner = WarmRunner(self._script, self._cwd, socket_path, shell, confinement)
        assert request.mutation
        self._shared_build = SharedBuild(request.mutation, self.invocation.runtime)
        self._has_run_mutant = False
        self._reloaded_paths: set[str] = set()
        """The files of the mutants that a repeated run has executed."""

    @property
    def can_fork(self) -> bool:
        """A fork cannot have a private `HOME`: imported modules may have stored the real one."""
        return self._may_fork and not self._has_private_home

    @property
    def is_warm(self) -> bool:
        return self.can_fork or self._warm_runner.can_load(())

    def has_output_in_tree(self) -> bool:
        """Return whether the trials so far have left a file in the project's directory."""
        return any(p.is_relative_to(self._sandbox_root) for p in self._output.list_paths())

    def remove_output(self) -> None:
        self._output.remove_files()

    def stop_forking(self) -> None:
        self._may_fork = False

    def stop_repeating(self) -> None:
        """Start a process for each later trial that does not run in a fork."""
        self._can_repeat = False
        self._warm_runner.stop_process()

    def set_private_home(self, is_private: bool) -> None:
        self._has_private_home = is_private or not self._confinement.protects_home
        self._warm_runner.stop_process()

    def close(self) -> None:
        self._is_closed = True  # After an interrupt, the executor may still be running a trial.
        with self._executor:
            self._warm_runner.close()

    def preload_suites(self, suites: frozenset[str], timeout: float) -> None:
        if self.can_fork:
            self._send_request(
                {"preload": self._context.serialize_selection(Selection(suites))}, timeout
            )

    def run_trial(self, trial: Trial, timeout: float) -> TrialResult:
        suites = trial.selection.suites | {test.suite for test in trial.selection.tests}
        selection = trial.selection._replace(
            suites=trial.selection.suites | (suites & self.whole_suites)
        )
        if trial.needs_clean_sandbox:
            self.remove_output()
        is_clean = trial.needs_clean_sandbox and not self._output.has_deletions()
        result = self._run_in_shared_build(trial._replace(selection=selection), timeout)
        self._has_run_mutant |= bool(trial.mutants)
        has_effect = result.variants or result.failed or result.crashed or result.timed_out
        if not (has_effect or trial.selection.suites):
            self.foreign_suites |= suites - {test.suite for test in result.passed}
        return result._replace(is_clean=is_clean)

    def _run_in_shared_build(self, trial: Trial, timeout: float) -> TrialResult:
        """Repeat `trial` with fewer inactive mutants while they may be what fails it."""
        active = [mutant for mutant, _ in trial.mutants]
        is_shared = not any(variant for _, variant in trial.mutants)
        failed_control = None
        while is_shared and (inactive := self._shared_build.list_inactive_mutants(active)):
            result = self._run_with_inactive_mutants(trial, inactive, timeout)
            has_build_error = any(not test.name for test in result.failed) and not result.variants
            if not has_build_error and (active or result.has_passed):
                return result
            failed_control = None if has_build_error else result
            self._shared_build.remove_invalid_mutants(result.output if has_build_error else "")
        result = self._run_with_inactive_mutants(trial, (), timeout)
        # An inactive mutant can keep a function from being inlined, and so cause an allocation.
        if failed_control and self._has_run_mutant and not failed_control.has_same_outcomes(result):
            raise InvalidTrialsError
        return result

    def _run_with_inactive_mutants(
        self, trial: Trial, inactive: Sequence[Mutant], timeout: float
    ) -> TrialResult:
        mutants = [*trial.mutants, *((mutant, None) for mutant in inactive)]
        active = (mutant for mutant, _ in trial.mutants)
        with self._files.write_mutants(mutants) as files, self._files.activate_mutants(active):
            result = self._run_once(trial, files, timeout)
            if result.is_repeated and self._may_be_stale(trial, result):
                self._warm_runner.stop_process()
                result = self._run_once(trial, files, timeout)
        return result

    def _run_once(self, trial: Trial, files: list[str], timeout: float) -> TrialResult:
        is_forked = self.can_fork and not trial.needs_fresh_process
        stays_warm = self._can_repeat and not (
            self.invocation.can_fork or trial.needs_fresh_process
        )
        is_repeated = stays_warm and self._warm_runner.can_load(files)
        environment = self.invocation.environment
        if self._has_private_home:
            environment = self._confinement.replace_home(environment)
        context = self._context.create_child(environment)
        config = context.write_hook_config(
            self._request._replace(selection=trial.selection),
            stopsAtFailure=trial.stops_at_failure,
            mutatedFiles=files,
            cpuLimit=trial.cpu_limit,
            warmSocket=str(self._warm_runner.socket_path) if stays_warm else None,
        )
        is_looping = partial(context.has_marker, "endless-loop")
        if is_forked:
            start_time = time.monotonic()
            message = {
                "config": str(config),
                "mutatedFiles": files,
                "timeout": timeout,
                "cpuLimit": trial.cpu_limit,
            }
            is_in_time = self._send_request(message, timeout)
            process = ProcessResult(0, "", time.monotonic() - start_time, not is_in_time)
        elif stays_warm:
            process = self._warm_runner.run_trial(context.environment, files, timeout, is_looping)
        else:
            process = self._executor.submit(
                self._shell.run,
                self._script,
                self._cwd,
                timeout,
                context.environment,
                should_stop=lambda: self._is_closed or is_looping(),
            ).result()
        return parse_trial_result(context, process, self._registry)._replace(
            is_repeated=is_repeated
        )

    def _may_be_stale(self, trial: Trial, result: TrialResult) -> bool:
        """Return whether a repeated run may have been affected by an earlier one."""
        paths = {mutant.number: mutant.statement.path for mutant, _ in trial.mutants}
        if not result.variants.keys() <= paths.keys():
            return True
        self._reloaded_paths.update(paths[number] for number in result.variants)
        has_outcome = result.passed or result.failed or result.variants
        return not (has_outcome and self._reloaded_paths.issuperset(paths.values()))

    def _send_request(self, message: object, timeout: float) -> bool:
        self._connection.settimeout(timeout + _REPLY_MARGIN_SECONDS)
        self._connection.sendall(f"{json.dumps(message)}\n".encode())
        return bool(json.loads(self._receive_line()))

    def _receive_line(self) -> bytes:
        """A hook sends one line and then waits, so the buffer never holds the next line."""
        with self._connection.makefile("rb") as stream:
            if line := stream.readline():
                return line
        raise ConnectionResetError
