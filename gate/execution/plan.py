"""Describes which commands a check runs, and under which conditions."""

import posixpath
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from gate.model.policy import Command, TestEvidenceSettings
from gate.model.roles import PathPredicate
from gate.model.task import Task
from gate.support.patterns import PathPatterns


class ProofRequirement(Enum):
    """When the head's tests run on the base's code, to show that they fail without the change."""

    NEVER = auto()
    IF_TESTS_CHANGED = auto()
    ALWAYS = auto()
    """An existing test can prove a fix, so all tests run if the change edits none."""


class ExecutionPlan(NamedTuple):
    commands: Sequence[Command]
    is_working_tree: bool
    """Whether the head is a snapshot of the working tree, rather than a commit."""
    skip_reason: str | None = None
    """If set, no command runs."""
    proof: ProofRequirement = ProofRequirement.NEVER
    test_evidence: TestEvidenceSettings = TestEvidenceSettings()
    needs_evidence_per_test: bool = False
    """Whether each changed test must detect a mutant, as criteria require, or only one test."""
    use_cache: bool = True
    may_stop_at_failure: bool = False
    """Whether any new test failure blocks, so that further tests cannot change the verdict."""
    in_workflow: bool = False
    in_container: bool = False


def get_proof_requirement(task: Task | None, *, is_claimed: bool = False) -> ProofRequirement:
    """With `is_claimed`, the description states that a new test fails without the change."""
    if not (task and task.needs_proof):
        return ProofRequirement.IF_TESTS_CHANGED if is_claimed else ProofRequirement.NEVER
    return ProofRequirement.ALWAYS if task.is_fix else ProofRequirement.IF_TESTS_CHANGED


def create_report_matcher(commands: Sequence[Command]) -> PathPredicate:
    """Match the repository paths of the commands' report and coverage files."""
    patterns = PathPatterns(
        f"/{posixpath.normpath(posixpath.join(command.cwd, glob))}"
        for command in commands
        for glob in command.report + command.coverage
        if not posixpath.isabs(glob)
    )
    return patterns.__contains__
