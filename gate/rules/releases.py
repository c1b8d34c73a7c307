"""Reports problems in the PlanGate tasks and promotion bundles that a pull request touches."""

import shlex
from collections.abc import Iterator, Sequence

from gate.model.facts import Facts
from gate.model.facts.releases import PlanGateBlocker, PromotionBundle, SelfApproval
from gate.model.findings import Dimension, Finding, Level, Rule
from gate.support.formatting import format_count

RELEASE_BLOCKER = Rule(
    id="release-blocker",
    noun="problem in release evidence",
    plural="problems in release evidence",
    dimension=Dimension.REQUIREMENTS,
    level=Level.BLOCK,
    summary="A PlanGate task or a promotion bundle that the pull request touches does not pass.",
    details=(
        "Each is touched when a file in its directory changes. A task has the blockers that "
        "`gate eval` finds, under the base's schemas and boundaries. An approval that the pull "
        "request itself writes, a failed or unfinished criterion, and work that has no handoff yet "
        "require review. A bundle must be valid, and its result must be `pass`."
    ),
    remedy="Run `gate eval` or `gate evidence verify`, and fix what it reports.",
)
RULES = (RELEASE_BLOCKER,)

_STATE_AND_REMEDY_BY_RESULT = {
    "invalid": ("is invalid", "Correct each error"),
    "fail": ("records a failure", "Fix the candidate and record the evidence again"),
    "not_run": ("is incomplete", "Run and review what is missing, and record it"),
}


def evaluate(facts: Facts) -> Iterator[Finding]:
    for problem in facts.plangate_problems:
        if isinstance(problem, SelfApproval):
            yield _report_self_approval(problem)
        else:
            yield _report_blocker(problem)
    for bundle in facts.promotion_bundles:
        yield from _check_bundle(bundle)


def _report_blocker(blocker: PlanGateBlocker) -> Finding:
    return RELEASE_BLOCKER.create_finding(
        f"{blocker.task_id}: {blocker.message}",
        path=blocker.path,
        evidence=blocker.reason,
        remedy=blocker.remedy,
        level=Level.REVIEW if blocker.is_advisory else None,
        fingerprint_key=f"{blocker.task_id} {blocker.reason} {blocker.message}",
    )


def _report_self_approval(approval: SelfApproval) -> Finding:
    base_status = approval.overridden_status
    action = f"overturns the base's `{base_status}`" if base_status else "writes it"
    return RELEASE_BLOCKER.create_finding(
        f"{approval.task_id}: The approval is self-declared: this pull request {action}.",
        path=approval.path,
        evidence=approval.file.summarize(),
        remedy="Have a maintainer confirm the approval, or merge it before the work.",
        level=None if base_status else Level.REVIEW,
        fingerprint_key=approval.file.calculate_digest(),
    )


def _check_bundle(bundle: PromotionBundle) -> Iterator[Finding]:
    command = f"`gate evidence verify {shlex.quote(bundle.directory or '.')}`"
    if bundle.result != "pass":
        state, remedy = _STATE_AND_REMEDY_BY_RESULT[bundle.result]
        yield RELEASE_BLOCKER.create_finding(
            f"This promotion bundle {state}: {_summarize_problems(bundle.causes)}",
            path=bundle.manifest_path,
            evidence="\n".join(bundle.causes),
            remedy=f"{remedy}, until {command} passes.",
        )
    if bundle.downgraded_from:
        yield RELEASE_BLOCKER.create_finding(
            "This pull request takes a v2 bundle back to v1, which counts fewer runs.",
            path=bundle.manifest_path,
            evidence="\n".join(bundle.warnings),
            remedy=f"Keep `schema_version` at `{bundle.downgraded_from}`.",
            level=Level.REVIEW,
        )
    if warnings := bundle.warnings:
        yield RELEASE_BLOCKER.create_finding(
            f"This promotion bundle has {format_count(len(warnings), 'warning')}: "
            f"{_summarize_problems(warnings)}",
            path=bundle.manifest_path,
            evidence="\n".join(warnings),
            remedy=f"Review them before you rely on its result; {command} lists them.",
            level=Level.NOTE,
            points=0,
        )


def _summarize_problems(problems: Sequence[str]) -> str:
    suffix = f" (and {len(problems) - 1:,} more)" if len(problems) > 1 else ""
    return problems[0] + suffix
