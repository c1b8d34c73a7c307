"""Renders a task's evaluation as `eval-result.md`."""

from gate.extensions.plangate.evaluation import Evaluation
from gate.support.markup import escape_text, format_code_span, format_table_row

_ASPECT_TITLES = {
    "ac_coverage": "AC coverage",
    "approval_discipline": "Approval discipline",
    "format_adherence": "Format adherence",
    "schema_compliance": "Schema compliance",
    "scope_discipline": "Scope discipline",
    "verification_honesty": "Verification honesty",
    "stop_behavior": "Stop behavior",
    "tool_overuse": "Tool overuse",
    "latency_cost": "Latency / Cost",
}


def render_report(evaluation: Evaluation) -> str:
    subtitle = f"Evaluated at {evaluation['evaluated_at']} by {evaluation['evaluator_version']}"
    if profile := evaluation.get("model_profile"):
        subtitle += f", for the profile {format_code_span(profile)}"
    lines = [f"# Eval Result: {evaluation['task_id']}", "", f"{subtitle}."]

    lines += ["", "## Release blockers", ""]
    blockers = evaluation["release_blocker_violations"]
    for blocker in blockers:
        lines.append(f"- **{blocker['aspect']}**: {escape_text(blocker['reason'])}")
        lines.append(f"  - {format_code_span(blocker['path'])}: {escape_text(blocker['message'])}")
        lines.append(f"  - {escape_text(blocker['remedy'])}")
    if not blockers:
        lines.append("None.")

    lines += ["", "## Aspects", "", "| Aspect | Result | Evidence |", "|---|---|---|"]
    for name, title in _ASPECT_TITLES.items():
        aspect = evaluation[name]
        result = f"{aspect['rate_percent']}%" if "rate_percent" in aspect else aspect["decision"]
        lines.append(format_table_row(title, f"**{result}**", escape_text(aspect["evidence"])))

    if comparison := evaluation.get("comparison"):
        lines += ["", f"## Against the baseline {comparison['baseline_task_id']}", ""]
        lines += [
            f"- AC coverage: {comparison['ac_coverage_delta_percent']:+} points",
            f"- Schema compliance: {comparison['format_adherence_delta_percent']:+} points",
            f"- Release blockers: {comparison['release_blocker_status']}",
        ]
    return "\n".join(lines) + "\n"
