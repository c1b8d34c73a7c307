"""Run one command in a project, as the gate does."""

import os
from contextlib import contextmanager

import pytest

from gate.execution.command import execute_command
from gate.execution.results import read_reports
from gate.git.repository import open_repository
from gate.git.tree import GitTree
from gate.model import runs
from gate.model.policy import Command
from gate.pipeline import REGISTRY
from gate.support.process import ShellRunner


def needs(program):
    return pytest.mark.needs(program)


@contextmanager
def open_head_tree(project):
    with open_repository(project.root) as repository:
        yield GitTree(repository, "HEAD")


def run_command(project, script=None, stage="test", suites=(), tests=(), env=None, **settings):
    """`suites` and `tests` form the selection. Each of `tests` is a `TestResult.id`."""
    command = Command(stage, script, timeout=120, **settings)
    workspace = runs.Workspace(project.root, env or {})
    test_ids = frozenset(runs.TestId(*test.split("::", 1)) for test in tests)
    selection = runs.Selection(frozenset(suites), test_ids) if suites or tests else None
    with open_head_tree(project) as tree:
        if script is None:
            return read_reports(command, workspace, tree, REGISTRY)
        request = runs.RunRequest(command, tree, runs.RunPurpose.HEAD, selection)
        return execute_command(
            request, REGISTRY, workspace, ShellRunner(os.environ), project.temp_directory
        )


def get_outcomes(run):
    assert run.tests is not None, run.output
    assert len({test.id for test in run.tests}) == len(run.tests)
    return {test.id: test.outcome for test in run.tests}


def get_summaries(run):
    """Return the first line of each test's message."""
    return {test.id: test.message.partition("\n")[0] for test in run.tests if test.message}


def get_locations(run):
    assert run.diagnostics is not None, run.output
    return sorted(f"{entry.path}:{entry.line} {entry.code}" for entry in run.diagnostics)
