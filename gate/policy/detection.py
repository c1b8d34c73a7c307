"""Detects a project's commands from its files, for a policy without a `toolchain`."""

import re
import shlex
from collections.abc import Callable, Sequence
from copy import replace
from functools import cache
from pathlib import Path

from gate.model.policy import CONVENTION_SOURCE, STAGES, Command
from gate.model.scripts import Script
from gate.model.tree import FileTree
from gate.plugins.ecosystem import Ecosystem
from gate.plugins.project import Project
from gate.plugins.registry import Registry
from gate.policy.declared_commands import find_owner_directory, select_declared_commands
from gate.policy.invocations import InvocationReader
from gate.policy.path_dependencies import list_input_patterns

_NON_PROJECT_NAME = (
    r"(?s)\..*|docs?|examples?|samples?|demos?|tests?|e2e|bench\w*|fuzz|fixtures|templates?"
    r"|scripts|tools|vendor|third[-_]party|node_modules|website|.*[^\w.-].*|.*\.\w+"
)


def detect_toolchain(
    tree: FileTree,
    registry: Registry,
    *,
    with_setup: bool,
    checkout: Path | None = None,
    report_notice: Callable[[str], object] = lambda _notice: None,
) -> tuple[Command, ...]:
    """Detect the commands that the project runs, and conventional ones for the other stages."""
    root = Project(tree, registry.roles, ".", checkout, with_setup)
    detector = _Detector(root, registry)
    commands = [c for ecosystem in registry.ecosystems for c in detector.detect_commands(ecosystem)]
    for ecosystem in registry.ecosystems:
        covered_stages = {command.stage for command in commands}
        fallbacks = detector.detect_fallback_commands(ecosystem)
        commands += [command for command in fallbacks if command.stage not in covered_stages]
    for error in root.parse_errors.values():
        report_notice(f"No command was detected from a file that does not parse. {error}")
    if all(command.stage in ("setup", "build") for command in commands):
        return ()
    selected = [command for command in commands if with_setup or command.stage != "setup"]
    return tuple(sorted(selected, key=lambda command: STAGES.index(command.stage)))


class _Detector:
    def __init__(self, root: Project, registry: Registry) -> None:
        self._root = root
        self._reader = InvocationReader(registry.scripts)
        self._read_sources = cache(
            lambda directory: self._reader.read_sources(replace(root, directory=directory))
        )

    def detect_commands(self, ecosystem: Ecosystem) -> list[Command]:
        """Detect the root project, and the projects in which the root's scripts run a check.

        Without a root project, also search the top-level directories.
        """
        root_commands = self._detect_project(ecosystem, ".")
        directories = self._list_script_directories(ecosystem)
        if not root_commands:
            directories |= self._root.tree.root_names
        commands = [
            command
            for directory in sorted(directories)
            if not any(re.fullmatch(_NON_PROJECT_NAME, name) for name in directory.split("/"))
            for command in self._detect_project(ecosystem, directory)
        ]
        if commands and self._has_tests_only_in(ecosystem, commands):
            root_commands = [
                c for c in root_commands if (c.stage, c.source) != ("test", CONVENTION_SOURCE)
            ]
        has_root_check = any(command.stage != "setup" for command in root_commands)
        # The root's own linters and type checkers also cover the other projects.
        root_stages = {c.stage for c in root_commands if c.source != CONVENTION_SOURCE} - {"test"}
        commands = [
            c for c in commands if c.source != CONVENTION_SOURCE or c.stage not in root_stages
        ]
        return list(dict.fromkeys((root_commands if has_root_check else []) + commands))

    def detect_fallback_commands(self, ecosystem: Ecosystem) -> list[Command]:
        return [
            replace(command, source=command.source or CONVENTION_SOURCE)
            for command in ecosystem.detect_fallback_commands(self._root)
            if not self._may_release(command, self._root)
        ]

    def _detect_project(self, ecosystem: Ecosystem, directory: str) -> list[Command]:
        project, support = replace(self._root, directory=directory), ecosystem.scripts
        if support.tools and (directory == "." or project.has_any(*support.manifests)):
            sources = [e for name in sorted({".", directory}) for e in self._read_sources(name)]
            declared_commands = select_declared_commands(project, support, sources)
            project = replace(project, declared_commands=declared_commands)
        commands = [
            replace(c, cwd=project.resolve_path(c.cwd), source=c.source or CONVENTION_SOURCE)
            for c in ecosystem.detect_commands(project)
            if c.source or not self._may_release(c, project)
        ]
        setups = [command for command in commands if command.stage == "setup"]
        # A workspace's packages share one setup, and a change to any of them can affect another.
        is_independent = directory != "." and all(setup.cwd == directory for setup in setups)
        paths: tuple[str, ...] = ()
        if commands and is_independent:
            paths = list_input_patterns(directory, project.tree, project.roles)
        install_command = _format_install_command(setups)
        return [
            replace(c, paths=paths or c.paths, install_command=install_command) for c in commands
        ]

    def _list_script_directories(self, ecosystem: Ecosystem) -> set[str]:
        """List the projects of `ecosystem` in which the root's scripts run one of its tools."""
        root, support, sources = self._root, ecosystem.scripts, self._read_sources(".")
        directories = {i.script.directory for _, entry in sources for i in entry.walk()}
        owners = {find_owner_directory(root, support, directory) for directory in directories}
        return {
            owner
            for owner in owners - {"."}
            if select_declared_commands(replace(root, directory=owner), support, sources)
        }

    def _has_tests_only_in(self, ecosystem: Ecosystem, commands: Sequence[Command]) -> bool:
        """Return whether the test commands in `commands` cover all test files of `ecosystem`."""
        prefixes = tuple(f"{command.cwd}/" for command in commands if command.stage == "test")
        extensions = ecosystem.file_patterns.source_extensions
        paths = (path for path in self._root.tree.paths if path.rpartition(".")[2] in extensions)
        tests = list(filter(self._root.roles.is_test_module, paths))
        return bool(tests) and all(path.startswith(prefixes) for path in tests)

    def _may_release(self, command: Command, project: Project) -> bool:
        """Return whether a task that `command` starts has a deploy or publish step."""
        script = Script(command.run or "", "", "", project.resolve_path(command.cwd))
        tasks = (i for i in self._reader.read_script(script, self._root) if i.children)
        return command.stage != "setup" and any(task.may_release for task in tasks)


def _format_install_command(setups: Sequence[Command]) -> str:
    scripts = [setup.run or "" for setup in setups]
    if setups and setups[0].cwd != ".":
        scripts.insert(0, f"cd {shlex.quote(setups[0].cwd)}")
    return " && ".join(scripts)
