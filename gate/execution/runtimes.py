"""Installs the runtimes that the commands need in the container, from conda-forge."""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gate.model.change import Change
from gate.model.policy import Command
from gate.model.scripts import Script
from gate.model.tree import FileTree
from gate.plugins.ci_setup import CiSetup, Environment
from gate.plugins.project import Project
from gate.plugins.registry import Registry
from gate.policy.invocations import InvocationReader
from gate.support.cache import calculate_digest, get_cache_directory
from gate.support.errors import GateError
from gate.support.process import ShellRunner
from gate.support.watchdog import create_temp_directory

_TIMEOUT_SECONDS = 15 * 60
_ERROR_LINE = r"(?:npm )?(?:error|critical) "
_MAX_ERROR_LINES = 3
_COMPLETION_MARKER = ".scoregate-complete"


class RuntimeRequest(NamedTuple):
    setup: CiSetup
    project: Project
    """The directory of the first command that needs `setup`. Its files select the version."""


class CommandEnvironment(NamedTuple):
    variables: Environment
    notices: tuple[str, ...] = ()
    runner_advice: str | None = None
    """In the container, how to use the runner action if a tool is missing."""


class _InstallError(Exception):
    """The message says what could not be installed, and why."""


def find_runtime_requests(
    commands: Sequence[Command], tree: FileTree, registry: Registry
) -> Iterator[RuntimeRequest]:
    """Yield the setups that `commands` need, also through a Make target or a shell script."""
    reader, root = InvocationReader(registry.scripts), Project(tree)
    expanded_commands = list(commands)
    for command in commands:
        for task in reader.read_script(Script(command.run or "", "", "", command.cwd), root):
            leaves = task.list_leaves() if task.children else []
            expanded_commands += [
                Command(command.stage, leaf.words[0], leaf.script.directory) for leaf in leaves
            ]
    for setup in registry.find_ci_setups(expanded_commands):
        directory = next(c.cwd for c in expanded_commands if setup.is_needed_by([c]))
        yield RuntimeRequest(setup, root.enter_directory(directory))


def changes_runtimes(commands: Sequence[Command], change: Change, registry: Registry) -> bool:
    """Return whether the head asks for another version of a runtime that `commands` need."""

    def list_versions(tree: FileTree) -> list[object]:
        return [
            (
                setup.list_packages(project),
                setup.format_install(project),
                setup.is_in_container_image(tree),
            )
            for setup, project in find_runtime_requests(commands, tree, registry)
        ]

    return list_versions(change.base) != list_versions(change.head)


def provision_runtimes(
    commands: Sequence[Command], tree: FileTree, registry: Registry
) -> CommandEnvironment:
    """Install the runtimes that `commands` need, in the versions that `tree` asks for."""
    is_detected = all(command.source for command in commands if command.stage != "criterion")
    requests = list(find_runtime_requests(commands, tree, registry))
    steps = "".join(request.setup.format_steps(tree) for request in requests)
    runner_advice = (
        "To use the job's own tools, replace the container action with the runner action:\n"
        f"{steps}- uses: OWNER/scoregate/runner@v1"
    )
    environment: Environment = dict(os.environ)
    notices = []
    # The path is the same in every job, because the run cache's key contains `PATH`.
    scratch_directory = Path(tempfile.gettempdir(), "scoregate-tools")
    shutil.rmtree(scratch_directory, ignore_errors=True)
    scratch_directory.mkdir()
    for request in requests:
        is_in_image = request.setup.is_in_container_image(tree)
        if is_in_image and not is_detected:
            continue  # the policy's `setup` is known to work with the image's version
        try:
            environment = _provision_runtime(request, environment, scratch_directory)
        except _InstallError as error:
            # Otherwise the image's version works, or the policy's `setup` may install one.
            if is_detected and not is_in_image:
                raise GateError(f"{error}\n{runner_advice}") from error
            notices.append(f"{error} The commands ran with the tools of the container image.")
    return CommandEnvironment(environment, tuple(notices), runner_advice)


def _provision_runtime(
    request: RuntimeRequest, environment: Environment, scratch_directory: Path
) -> Environment:
    setup, project = request
    if packages := setup.list_packages(project):
        prefix = _create_conda_environment(packages, environment)
        # Activation sets variables such as `JAVA_HOME` and `CC`.
        variables_file = scratch_directory / "variables"
        script = (
            f"micromamba run --prefix {shlex.quote(str(prefix))} env -0"
            f" > {shlex.quote(str(variables_file))}"
        )
        _run_installer(script, " ".join(packages), environment, scratch_directory)
        entries = os.fsdecode(variables_file.read_bytes()).split("\0")
        activated = dict(entry.partition("=")[::2] for entry in entries if entry)
        # Without these, the next activation would remove this one from `PATH`.
        environment = {k: v for k, v in activated.items() if not k.startswith("CONDA_")}
    elif script := setup.format_install(project):
        _run_installer(script, script.split()[-1], environment, scratch_directory)
    return setup.isolate_installs(environment, scratch_directory, project)


def _create_conda_environment(packages: Sequence[str], environment: Environment) -> Path:
    """Return the prefix that has `packages`. It is reused if the job restores it from a cache."""
    directory = get_cache_directory().with_name("scoregate-runtimes")
    prefix = directory / calculate_digest(packages)[:16]
    if (prefix / _COMPLETION_MARKER).exists():
        return prefix
    shutil.rmtree(prefix, ignore_errors=True)
    directory.mkdir(parents=True, exist_ok=True)
    # Downloads stay on the file system of `prefix`, so that they are linked instead of copied.
    with create_temp_directory(directory) as root_prefix:
        arguments = [
            *("micromamba", "create", "--yes", "--no-rc", "--channel", "conda-forge"),
            *("--root-prefix", str(root_prefix), "--prefix", str(prefix), *packages),
        ]
        _run_installer(shlex.join(arguments), " ".join(packages), environment, directory)
    (prefix / _COMPLETION_MARKER).touch()
    return prefix


def _run_installer(script: str, name: str, environment: Environment, directory: Path) -> None:
    process = ShellRunner(environment).run(script, directory, _TIMEOUT_SECONDS)
    if process.exit_code or process.timed_out:
        reason = "timed out" if process.timed_out else _extract_error(process.output)
        raise _InstallError(f"The container could not install `{name}` ({reason}).")


def _extract_error(output: str) -> str:
    """Return the lines from the first error, or else the last lines."""
    lines = [" ".join(line.split()) for line in output.split("\n") if line.strip()]
    errors = (index for index, line in enumerate(lines) if re.match(_ERROR_LINE, line))
    return " ".join(lines[next(errors, -_MAX_ERROR_LINES) :][:_MAX_ERROR_LINES])
