"""Starts a test command in a sandbox, and runs the mutants with each runner that it invokes."""

import os
import socket
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from gate.execution.command import instrument_run
from gate.execution.evidence.confinement import Confinement
from gate.execution.evidence.mutant_search import MutantSearch
from gate.execution.evidence.trials import TrialRunner
from gate.execution.results import RunBuilder
from gate.model.runs import Run, RunRequest, Selection, Workspace
from gate.plugins.registry import Registry
from gate.plugins.run_context import RunContext
from gate.support.process import ProcessResult, ShellRunner
from gate.support.watchdog import create_temp_directory

_POLL_SECONDS = 0.01
_MAX_SOCKET_PATH_BYTES = 103
"""The limit on macOS. On Linux, it is 107."""


def run_mutants(
    request: RunRequest,
    registry: Registry,
    workspace: Workspace,
    shell: ShellRunner,
    temp_directory: Path,
) -> Run:
    """Carry out `request.mutation`. It modifies `workspace`, which must be a sandbox."""
    assert request.mutation
    command, search = request.command, MutantSearch(request.mutation)
    timeout = request.mutation.timeout
    request = request._replace(selection=Selection(request.mutation.changed_suites))
    paths = RunBuilder(command, workspace, request.tree, registry).paths
    scratch_directory = Path(tempfile.mkdtemp(dir=temp_directory))
    context = RunContext(
        command.run or "", paths, scratch_directory, {**shell.environment, **workspace.env}
    )

    # The command has its own shell, so that it can be cancelled without the rest of the check.
    command_shell = ShellRunner(shell.environment)
    with (
        _create_socket_path(scratch_directory) as socket_path,
        ThreadPoolExecutor(1) as executor,
        socket.socket(socket.AF_UNIX) as listener,
    ):
        instrument_run(context, request, registry, trialSocket=socket_path)
        # A process that logs here, such as a server that the command starts, executes no mutant.
        (scratch_directory / "unconfined.marker").touch()
        try:
            listener.bind(socket_path)
            listener.listen()
            cwd = workspace.root / command.cwd
            process = executor.submit(
                command_shell.run, context.script, cwd, timeout, context.environment
            )
            # Creating it takes 0.2 s, during which the command starts.
            with closing(Confinement(temp_directory, shell)) as confinement:
                arguments = context, request, registry, shell, workspace, confinement
                for connection in _accept_until_done(listener, process):
                    with connection, closing(TrialRunner(connection, *arguments)) as runner:
                        search.run_trials(runner)
            error = None
        except OSError as cause:
            error = f"the test runner stopped responding ({cause.strerror or 'no reply'})"
        finally:
            command_shell.cancel()
    results = search.collect_results(error)
    return Run(timed_out=search.is_out_of_time, mutation=results)


@contextmanager
def _create_socket_path(directory: Path) -> Iterator[str]:
    """Yield a path for a socket in `directory`, through a symbolic link if it would be too long."""
    path = directory / "trials"
    if len(os.fsencode(path)) <= _MAX_SOCKET_PATH_BYTES:
        yield str(path)
        return
    with create_temp_directory(Path("/tmp")) as short_directory:
        link = short_directory / "link"
        link.symlink_to(directory)
        yield str(link / path.name)


def _accept_until_done(
    listener: socket.socket, process: Future[ProcessResult]
) -> Iterator[socket.socket]:
    listener.settimeout(_POLL_SECONDS)
    while not process.done():
        with suppress(TimeoutError):
            connection, _ = listener.accept()
            yield connection
