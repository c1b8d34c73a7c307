"""Trace a test command, with given source files as the change."""

import os

from gate.execution.command import execute_command
from gate.execution.evidence.probes import plan_probes
from gate.model import runs
from gate.model.policy import Command, Policy
from gate.pipeline import REGISTRY
from gate.support.process import ShellRunner
from gate.syntax.index import SyntaxIndex
from tests.support.memory import create_change
from tests.support.running import open_head_tree


def plan_new_files(files):
    change = create_change({}, files)
    return plan_probes(change, SyntaxIndex(change, Policy(), REGISTRY, ()))


def trace_command(project, script, path):
    """Return the run, and the names of the tests that executed each line of `path`."""
    with open_head_tree(project) as tree:
        probes = plan_new_files({path: tree.read_text(path)})
        command = Command("test", script, timeout=120)
        request = runs.RunRequest(command, tree, runs.RunPurpose.HEAD, probes=probes)
        workspace, shell = runs.Workspace(project.root, {}), ShellRunner(os.environ)
        run = execute_command(request, REGISTRY, workspace, shell, project.temp_directory)
    assert run.succeeded and run.trace, run.output
    names_by_line = {
        statement.lines[0]: [test.name for test in run.trace.list_covering_tests(number)]
        for number, statement in enumerate(probes.statements)
        if number in run.trace.test_indexes and not statement.is_declaration
    }
    return run, names_by_line
