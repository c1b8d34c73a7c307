"""Selects, from everything that a project's scripts run, the commands for the gate to run."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import replace

from gate.model.scripts import DeclaredCommand, Invocation
from gate.model.tree import walk_up
from gate.plugins.project import Project
from gate.plugins.scripts import Precedence, ScriptSupport, recognize_tool
from gate.support.shell import split_words, unquote_word

type RankedInvocations = Sequence[tuple[Precedence, Invocation]]


def select_declared_commands(
    project: Project, support: ScriptSupport, invocations: RankedInvocations
) -> tuple[DeclaredCommand, ...]:
    """Return the commands in `invocations` that `support` recognizes and that `project` owns."""
    selected: list[DeclaredCommand] = []
    preferred_stages = set()
    for precedence, invocation in sorted(invocations, key=lambda entry: entry[0]):
        for command in _recognize_commands(project, support, invocation):
            is_fallback = precedence is Precedence.FALLBACK
            if is_fallback and command.stage in preferred_stages and not command.is_formatter:
                continue
            if not is_fallback and not command.is_formatter:
                preferred_stages.add(command.stage)
            if not any(_is_redundant(project, command, earlier) for earlier in selected):
                selected.append(command)
    jobs = defaultdict(list)
    for _, invocation in invocations:
        for descendant in invocation.walk():
            jobs[descendant.script.job].append(descendant)
    return tuple(
        replace(command, job_invocations=tuple(jobs[command.script.job]))
        for index, command in enumerate(selected)
        if command.stage != "build" or _precedes_check(command, selected[index:])
    )


def find_owner_directory(project: Project, support: ScriptSupport, directory: str) -> str:
    """Return the nearest directory at or above `directory` that has a manifest, else the root."""
    ancestors = (name for name in walk_up(directory) if name not in ("", "."))
    owners = (a for a in ancestors if replace(project, directory=a).has_any(*support.manifests))
    return next(owners, ".")


def _recognize_commands(
    project: Project, support: ScriptSupport, invocation: Invocation
) -> Iterator[DeclaredCommand]:
    command = None
    if find_owner_directory(project, support, invocation.script.directory) == project.directory:
        command = support.recognize_task(invocation, project)
        if not command and invocation.children is None:
            command = recognize_tool(support.tools, invocation)
    if command:
        yield command
        return
    for child in invocation.children or ():
        yield from _recognize_commands(project, support, child)


def _is_redundant(project: Project, command: DeclaredCommand, earlier: DeclaredCommand) -> bool:
    """Return whether `command` repeats `earlier`, as other jobs of a build matrix do."""
    if command.stage != earlier.stage or (command.stage != "test" and command.tool != earlier.tool):
        return False
    if (command.text, command.script.directory) == (earlier.text, earlier.script.directory):
        return True
    if command.script.job == earlier.script.job:
        return False
    targets, earlier_targets = _list_targets(project, command), _list_targets(project, earlier)
    # A command from another source, such as tox after a workflow, is only an alternative.
    is_other_test_job = command.stage == "test" and command.script.source == earlier.script.source
    if is_other_test_job and earlier_targets and not targets:
        targets = _list_similar_tests(project, earlier_targets)
    return not earlier_targets or all(_is_within(target, earlier_targets) for target in targets)


def _list_similar_tests(project: Project, targets: set[str]) -> set[str]:
    """List the test modules of `project` that have the extension of one in `targets`."""
    paths = project.tree.list_files("" if project.directory == "." else project.directory)
    tests = list(filter(project.roles.is_test_module, paths))
    extensions = tuple({posixpath.splitext(path)[1] for path in tests if _is_within(path, targets)})
    return {path for path in tests if path.endswith(extensions)}


def _is_within(path: str, targets: set[str]) -> bool:
    return not targets.isdisjoint(walk_up(path))


def _list_targets(project: Project, command: DeclaredCommand) -> set[str]:
    """Return the paths that `command` is limited to. The set is empty if it has no such limit."""
    working_directory = replace(project, directory=command.script.directory)
    arguments = map(unquote_word, split_words(command.text)[1:])
    # A package script such as `test` can have the name of a directory.
    names = (name for name in arguments if name not in command.tool.split())
    paths = {working_directory.resolve_path(posixpath.normpath(name)) for name in names}
    if project.directory in paths:
        return set()
    tree = project.tree
    return {path for path in paths if path in tree.directories or path in tree.paths}


def _precedes_check(build: DeclaredCommand, later_commands: Sequence[DeclaredCommand]) -> bool:
    return any(c.stage != "build" and c.script.job == build.script.job for c in later_commands)
