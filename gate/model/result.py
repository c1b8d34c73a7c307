"""The result, in the shape of its JSON. `schemas/result.schema.json` is the contract."""

from typing import Literal, NotRequired, TypedDict

SCHEMA_VERSION = 1

Verdict = Literal["pass", "borderline", "fail"]


class FindingEntry(TypedDict):
    rule: str
    level: str
    dimension: str
    points: float
    path: str | None
    line: int | None
    message: str
    evidence: str
    remedy: str
    fingerprint: str


class DimensionEntry(TypedDict):
    score: float | None
    weight: float
    evidence: str
    """What was checked, or why the dimension was not measured."""
    deductions: str


class Counts(TypedDict):
    passed: int
    failed: int
    skipped: int


class FailureCounts(TypedDict):
    old: int
    new: int
    flaky: int


class CheckEntry(TypedDict):
    name: str
    result: Literal["pass", "fail", "skip"]
    evidence: str
    counts: NotRequired[Counts]
    failures: NotRequired[FailureCounts]
    """Only if the command failed, and each failure could be compared with the base."""


class CriterionEntry(TypedDict):
    description: str
    status: Literal["met", "unmet", "unverified"]
    evidence: str


class EvidenceCounts(TypedDict):
    statements_changed: int
    statements_run: int
    mutants_tried: int
    mutants_detected: int
    mutants_surviving: int
    """Those of the undetected mutants that were confirmed in a fresh process."""


class FunctionEntry(EvidenceCounts):
    name: str
    """Empty for the code outside functions."""
    line: int
    mutation_not_measured: NotRequired[str | None]
    """Why `mutants_tried` is 0."""


class FileEvidenceEntry(EvidenceCounts):
    path: str
    not_measured: str | None
    functions: list[FunctionEntry]


class TestEvidenceEntry(TypedDict):
    files: list[FileEvidenceEntry]
    mutation_not_measured: str | None
    sampled: bool


class WaiverEntry(TypedDict):
    fingerprint: str
    by: str
    reason: str
    finding: FindingEntry


class Prose(TypedDict):
    in_scope: list[str]
    out_of_scope: list[str]


class TaskEntry(TypedDict):
    goal: str
    type: str | None
    source: str
    trust: Literal["agreed", "self-declared"]
    in_scope: list[str]
    out_of_scope: list[str]
    prose: Prose


class PolicyEntry(TypedDict):
    source: str | None
    pass_at: float
    fail_under: float
    borderline: Literal["allow", "approve"]


class ReviewComment(TypedDict):
    path: str
    line: int
    text: str


class ReviewPass(TypedDict):
    subject: str
    verdict: Literal["pass", "needs-changes", "fail"]
    remarks: list[ReviewComment]


class ModelReview(TypedDict):
    """A model's review. It never affects the verdict."""

    model: str
    passes: list[ReviewPass]
    note: str
    """What was omitted from the review, or why there is no review."""


class HarnessScore(TypedDict):
    score: float | None
    compliance: float | None
    coverage: float | None
    compile: float | None
    review: float | None
    reason: NotRequired[str]
    """Why `score` is capped or None, if its components do not explain that."""
    opinion: NotRequired[ModelReview]


class RunEntry(TypedDict):
    run_id: str
    started_at: str
    prompt_hash: str | None
    base: str
    base_name: str
    head: str
    uncommitted: bool
    policy_hash: str | None
    profile: str | None
    reproduce: str
    durations: dict[str, float]
    session: NotRequired[dict[str, float | None]]
    """The usage and cost that the agent's session log records."""
    deltas: NotRequired[dict[str, float]]
    """The change in each score since the baseline."""


class CheckResult(TypedDict):
    schema_version: int
    status: bool
    verdict: Verdict
    total_score: float | None
    nothing_changed: NotRequired[bool]
    """Present only for an empty change."""
    evidence_summary: str
    low_dimensions: list[str]
    dimensions: dict[str, DimensionEntry]
    auto_checks: list[CheckEntry]
    findings: list[FindingEntry]
    criteria: list[CriterionEntry]
    test_evidence: NotRequired[TestEvidenceEntry]
    """Absent from results that version 1.1 stored."""
    release_blocker_violations: list[FindingEntry]
    waivers: list[WaiverEntry]
    notices: list[str]
    task: TaskEntry | None
    policy: PolicyEntry
    harness: HarnessScore
    run: RunEntry
