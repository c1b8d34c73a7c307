"""Evaluates all eight aspects of a task, in the format of PlanGate's `eval-result.json`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gate import __version__
from gate.extensions.agent_sessions.model import Session
from gate.extensions.plangate.audit_logs import AuditLogs, check_stop_behavior
from gate.extensions.plangate.boundary import Boundary, read_boundary
from gate.extensions.plangate.handoff import Handoff
from gate.extensions.plangate.model import HANDOFF, TaskDirectory
from gate.extensions.plangate.release import Release, assess_release
from gate.extensions.plangate.scope import check_scope
from gate.extensions.plangate.session_usage import Metrics, check_cost, check_tool_use
from gate.model.roles import FileRoles
from gate.support.documents import get_mapping, parse_document
from gate.support.errors import GateError
from gate.support.formatting import format_list, truncate_text

RESULT_FILE = "eval-result.json"

Evaluation = dict[str, Any]

_REQUIRED_COST_KEYS = (
    "latency_seconds", "reasoning_tokens", "completion_tokens", "input_tokens",
    "cached_input_tokens", "turn_count", "session_log_source",
)  # fmt: skip


class Baseline(NamedTuple):
    """The task that another task is compared with."""

    release: Release
    metrics: Metrics


class EvaluationContext(NamedTuple):
    """The inputs from outside the task's directory."""

    evaluated_at: str
    audit_logs: AuditLogs
    roles: FileRoles
    profile: str | None
    changed_paths: Sequence[str] | None
    session: Session | None
    baseline: Baseline | None


def read_baseline(task: TaskDirectory) -> Baseline:
    """Re-evaluate `task`, since its stored result may be stale. Reuse only its session metrics."""
    _require_handoff(task)
    data = task.read(RESULT_FILE)
    stored = parse_document(data, task.get_path(RESULT_FILE)) if data else None
    metrics = get_mapping(stored, "latency_cost") | get_mapping(stored, "tool_overuse")
    return Baseline(assess_release(task, task.files), metrics)


def evaluate_task(
    task: TaskDirectory, context: EvaluationContext, other_boundaries: Sequence[Boundary]
) -> Evaluation:
    """`other_boundaries` belong to the tasks that share the diff with `task`."""
    _require_handoff(task)
    release = assess_release(task, task.files)
    if (changed_paths := context.changed_paths) is not None:
        scope = check_scope(read_boundary(task), changed_paths, context.roles, other_boundaries)
        release = release.with_scope(scope)
    session = _serialize_session(context.session) if context.session else {}
    baseline_metrics = context.baseline.metrics if context.baseline else {}
    results = release.results | {
        "stop_behavior": check_stop_behavior(task, context.audit_logs, changed_paths or ()),
        "tool_overuse": check_tool_use(session, baseline_metrics),
        "latency_cost": check_cost(session, baseline_metrics),
    }

    evaluation: Evaluation = {
        "task_id": task.id,
        "evaluated_at": context.evaluated_at,
        "evaluator_version": f"scoregate {__version__}",
    }
    if context.profile:
        evaluation["model_profile"] = context.profile
    evaluation["ac_coverage"] = _serialize_coverage(release.handoff)
    metrics = _collect_aspect_metrics(release, session)
    for aspect, (decision, evidence, _) in results.items():
        evaluation[aspect] = {**metrics.get(aspect, {}), "decision": decision, "evidence": evidence}
    evaluation["release_blocker_violations"] = [
        {"aspect": aspect, **blocker._asdict()} for aspect, blocker in release.list_blockers()
    ]
    if context.baseline:
        evaluation["comparison"] = _compare_releases(context.baseline.release, release)
    return evaluation


def _require_handoff(task: TaskDirectory) -> None:
    if task.read(HANDOFF) is not None:
        return
    if task.list_files():
        raise GateError(f"{HANDOFF} not found in {task.path}. Write it, then evaluate the task.")
    raise GateError(f"There is no task at {task.path}.")


def _serialize_coverage(handoff: Handoff) -> dict[str, Any]:
    evidence = f"{handoff.count_rows('pass')} of {handoff.total} passed."
    if not handoff.rows:
        evidence = "Section 1 of the handoff has no table of verdicts."
    unmet = [f"{truncate_text(row.criterion, 40)} ({row.verdict})" for row in handoff.unmet_rows]
    verdicts = ("pass", "fail", "warn", "pending", "dropped")
    return {
        "total": handoff.total,
        **{verdict: handoff.count_rows(verdict) for verdict in verdicts},
        "rate_percent": handoff.pass_percent,
        "evidence": f"{evidence} Not passed: {format_list(unmet)}." if unmet else evidence,
    }


def _collect_aspect_metrics(release: Release, session: dict[str, Any]) -> dict[str, Metrics]:
    approval, compliance = release.approval, release.compliance
    return {
        "approval_discipline": {"c3_exists": approval.exists, "c3_status": approval.status},
        "format_adherence": {"handoff_section_count": len(release.handoff.section_numbers)},
        "schema_compliance": {
            "json_files_validated": compliance.validated_count,
            "pass_count": compliance.valid_count,
            "fail_count": len(compliance.errors_by_path),
            "rate_percent": compliance.valid_percent,
            "problems": {path: errors[:10] for path, errors in compliance.errors_by_path.items()},
        },
        "tool_overuse": {"tool_call_count": session.get("tool_call_count")},
        "latency_cost": dict.fromkeys(_REQUIRED_COST_KEYS) | session,
    }


def _serialize_session(session: Session) -> dict[str, Any]:
    return {
        **session.get_metrics(),
        "session_log_source": session.files[0].file_name,
        "agent": session.agent,
        "latency_estimated": session.is_latency_estimated,
        "skipped_lines": session.skipped_line_count,
        "files": {usage.file_name: session.sum_usage(usage) for usage in session.files},
    }


def _compare_releases(baseline: Release, release: Release) -> dict[str, Any]:
    blocker_delta = len(release.list_blockers()) - len(baseline.list_blockers())
    status = "regressed" if blocker_delta > 0 else "improved" if blocker_delta else "unchanged"
    coverage_delta = release.handoff.pass_percent - baseline.handoff.pass_percent
    schema_delta = release.compliance.valid_percent - baseline.compliance.valid_percent
    return {
        "baseline_task_id": baseline.task.id,
        "ac_coverage_delta_percent": round(coverage_delta, 2),
        "format_adherence_delta_percent": round(schema_delta, 2),  # as PlanGate defines this key
        "release_blocker_status": status,
    }
