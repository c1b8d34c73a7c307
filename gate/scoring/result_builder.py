"""Builds the `CheckResult`, from which every output is rendered."""

from collections.abc import Iterable, Iterator, Sequence

from gate.model.facts import Facts
from gate.model.findings import Level
from gate.model.outline import NO_PARSER
from gate.model.policy import Policy
from gate.model.result import (
    SCHEMA_VERSION,
    CheckResult,
    CriterionEntry,
    FindingEntry,
    HarnessScore,
    PolicyEntry,
    Prose,
    RunEntry,
    TaskEntry,
    WaiverEntry,
)
from gate.scoring.check_entries import list_check_entries
from gate.scoring.dimensions import score_dimensions
from gate.scoring.evidence_entry import create_evidence_entry
from gate.scoring.scores import calculate_total_score, decide_verdict
from gate.support.formatting import format_code_list, format_count


def build_result(
    facts: Facts,
    entries: list[FindingEntry],
    waived: list[WaiverEntry],
    *,
    harness: HarnessScore,
    run: RunEntry,
    notices: Iterable[str],
) -> CheckResult:
    """Return the result, which the caller must still redact."""
    policy = facts.policy
    dimensions = score_dimensions(facts, entries)
    total = calculate_total_score(dimensions)
    verdict = decide_verdict(entries, total, policy.pass_threshold, policy.fail_threshold)
    result = CheckResult(
        schema_version=SCHEMA_VERSION,
        status=verdict != "fail",
        verdict=verdict,
        total_score=total,
        evidence_summary=_summarize_result(facts, entries, total),
        low_dimensions=[
            name
            for name, entry in dimensions.items()
            if entry["score"] is not None and entry["score"] < policy.fail_threshold
        ],
        dimensions=dimensions,
        auto_checks=list_check_entries(facts),
        findings=entries,
        criteria=[
            CriterionEntry(description=criterion.description, status=status, evidence=evidence)
            for criterion, status, evidence in facts.criteria
        ],
        test_evidence=create_evidence_entry(facts.test_evidence),
        release_blocker_violations=[entry for entry in entries if entry["level"] == Level.BLOCK],
        waivers=waived,
        notices=[
            *policy.notices,
            *notices,
            *facts.runs.notices,
            *_describe_unsupported_files(facts),
            *_describe_partial_analyses(facts),
        ],
        task=_create_task_entry(facts),
        policy=PolicyEntry(
            source=policy.source,
            pass_at=policy.pass_threshold,
            fail_under=policy.fail_threshold,
            borderline=policy.borderline,
        ),
        harness=harness,
        run=run,
    )
    if not facts.change.files:
        result["nothing_changed"] = True
    return result


def _describe_partial_analyses(facts: Facts) -> Iterator[str]:
    if not facts.change.has_complete_history:
        yield (
            "Earlier commits of this change could not be fetched, so they were not scanned for "
            "secrets. Run `git fetch --unshallow`, or check out with `fetch-depth: 0`."
        )
    for limit in facts.references.exceeded_limits:
        yield f"`{limit.rule_id}` examined only the first {limit.count:,} {limit.plural_noun}."


def _describe_unsupported_files(facts: Facts) -> list[str]:
    paths = [
        path
        for path, reason in facts.unparsed_files.items()
        if reason == NO_PARSER and facts.change.by_path[path].hunks
    ]
    notice = (
        f"Not analyzed, because the language is not supported: {format_code_list(paths)}. "
        "Weakened tests, stubs and risky code there are not detected."
    )
    return [notice] if paths else []


def _summarize_result(facts: Facts, findings: Sequence[FindingEntry], total: float | None) -> str:
    reasons = ", ".join(_list_reasons(findings, total, facts.policy)).capitalize()
    if facts.change.files:
        return f"{reasons or 'Nothing to fix'}."
    prefix = f"Nothing changed against `{facts.change.base_name}`"
    return f"{prefix}. {reasons}." if reasons else f"{prefix}, so nothing was scored."


def _list_reasons(
    findings: Sequence[FindingEntry], total: float | None, policy: Policy
) -> list[str]:
    levels = [finding["level"] for finding in findings]
    reasons = []
    if blocker_count := levels.count(Level.BLOCK):
        reasons.append(format_count(blocker_count, "release blocker"))
    if review_count := levels.count(Level.REVIEW):
        reasons.append(f"{format_count(review_count, 'finding')} for a person to review")
    if warning_count := levels.count(Level.WARN):
        reasons.append(format_count(warning_count, "warning"))
    if total is not None and total < policy.pass_threshold and not blocker_count:
        limit = policy.fail_threshold if total < policy.fail_threshold else policy.pass_threshold
        reasons.append(f"a total under {limit:.1f}")
    return reasons


def _create_task_entry(facts: Facts) -> TaskEntry | None:
    task, boundary = facts.task, facts.boundary
    if task is None:
        return None
    return TaskEntry(
        goal=task.goal,
        type=task.type,
        source=task.source,
        trust=task.trust,
        in_scope=list(boundary.in_scope.distinct_entries),
        out_of_scope=list(boundary.out_of_scope.distinct_entries),
        prose=Prose(
            in_scope=list(boundary.in_scope_prose), out_of_scope=list(boundary.out_of_scope_prose)
        ),
    )
