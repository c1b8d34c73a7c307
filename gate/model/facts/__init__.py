"""The results of analysis. Rules and scoring read these and nothing else."""

from collections.abc import Mapping

from msgspec import Struct, field

from gate.model.change import Change
from gate.model.facts.code import AddedSecret, CodeIssue
from gate.model.facts.commands import CommandOutcome, UnverifiedTests
from gate.model.facts.declarations import SpecGap
from gate.model.facts.imports import DependencyChange, UnresolvedImport
from gate.model.facts.references import ApiBreak, ReferenceFacts
from gate.model.facts.releases import PlanGateBlocker, PromotionBundle, SelfApproval
from gate.model.facts.settings import LoosenedCheck
from gate.model.facts.task import ConfigEdit, CriterionAssessment, RefutedClaim
from gate.model.facts.test_evidence import TestEvidence
from gate.model.facts.tests import (
    MaskedCommandFailure,
    MaskedRegression,
    RemovedTests,
    WeakenedTest,
)
from gate.model.findings import ParseDepth
from gate.model.policy import Policy
from gate.model.runs import ExecutionResults
from gate.model.task import Boundary, Task


class Facts(Struct, frozen=True, kw_only=True):
    """Every field but `change` defaults to "nothing found", so a test sets only what it needs."""

    change: Change
    policy: Policy = field(default_factory=Policy)
    task: Task | None = None
    boundary: Boundary = field(default_factory=Boundary)
    runs: ExecutionResults = field(default_factory=ExecutionResults)

    changed_code: tuple[str, ...] = ()
    """The changed paths that can affect the project's behavior."""
    parsed_paths: tuple[str, ...] = ()
    unparsed_files: Mapping[str, str] = field(default_factory=dict)
    """The changed source files that were not parsed completely, each with the reason."""
    unanalyzed_files: Mapping[str, str] = field(default_factory=dict)
    """The files in a supported language with edits that no detector saw, each with the reason."""
    parse_depths: Mapping[str, ParseDepth] = field(default_factory=dict)
    """The parse depth of each of the `unanalyzed_files` that has new lines."""
    partially_scanned_paths: tuple[str, ...] = ()
    """The `unparsed_files` that have too many lines to parse one by one."""
    code_issues: tuple[CodeIssue, ...] = ()
    added_secrets: tuple[AddedSecret, ...] = ()

    command_outcomes: tuple[CommandOutcome, ...] = ()
    masked_regressions: tuple[MaskedRegression, ...] = ()
    masked_command_failures: tuple[MaskedCommandFailure, ...] = ()
    unverified_tests: tuple[UnverifiedTests, ...] = ()
    weakened_tests: tuple[WeakenedTest, ...] = ()
    removed_tests: tuple[RemovedTests, ...] = ()
    test_evidence: TestEvidence = field(default_factory=TestEvidence)
    is_unproven_fix: bool = False
    is_feature_without_tests: bool = False

    unresolved_imports: tuple[UnresolvedImport, ...] = ()
    dependency_changes: tuple[DependencyChange, ...] = ()
    api_breaks: tuple[ApiBreak, ...] = ()
    references: ReferenceFacts = field(default_factory=ReferenceFacts)
    loosened_checks: tuple[LoosenedCheck, ...] = ()

    changed_task_files: frozenset[str] = frozenset()
    code_under_test: frozenset[str] = frozenset()
    """The paths in which the change edits production code, if its task is `add-tests`."""
    config_edits: tuple[ConfigEdit, ...] = ()
    spec_gaps: tuple[SpecGap, ...] = ()

    # Set by the pipeline, from the extensions.
    plangate_problems: tuple[PlanGateBlocker | SelfApproval, ...] = ()
    promotion_bundles: tuple[PromotionBundle, ...] = ()

    # Set in the second phase, because they depend on the findings of the first.
    criteria: tuple[CriterionAssessment, ...] = ()
    refuted_claims: tuple[RefutedClaim, ...] = ()
