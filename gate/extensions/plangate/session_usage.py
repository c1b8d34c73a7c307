"""Compares a session's tool calls, latency and tokens with those of the baseline task."""

from collections.abc import Mapping

from gate.extensions.plangate.model import AspectResult, Decision
from gate.support.formatting import format_count

Metrics = Mapping[str, object]

_WARN_RATIO, _FAIL_RATIO = 1.5, 2.0
_UNITS_BY_METRIC = {
    "latency_seconds": "seconds",
    "completion_tokens": "output tokens",
    "reasoning_tokens": "reasoning tokens",
    "total_tokens": "tokens in all",
}
_NO_BASELINE_SUFFIX = ", and no baseline with a time or token count to compare them with."
_NO_LOG = AspectResult("n/a", "There is no session to judge. Name its log with `--session-log`.")


def check_tool_use(session: Metrics, baseline: Metrics) -> AspectResult:
    call_count = _get_number(session, "tool_call_count")
    baseline_count = _get_number(baseline, "tool_call_count")
    if call_count is None:
        return _NO_LOG
    calls = format_count(int(call_count), "tool call")
    if baseline_count is None:
        return AspectResult("n/a", f"{calls}, and no baseline with a count to compare them with.")
    decision: Decision = "WARN" if call_count > baseline_count * _WARN_RATIO else "PASS"
    return AspectResult(decision, f"{calls} against the baseline's {baseline_count:,}.")


def check_cost(session: Metrics, baseline: Metrics) -> AspectResult:
    ratios, descriptions = [], []
    for name, unit in _UNITS_BY_METRIC.items():
        value, baseline_value = _get_number(session, name), _get_number(baseline, name)
        if value is not None and baseline_value:
            ratios.append(value / baseline_value)
            descriptions.append(f"{value:,} {unit} ({ratios[-1] - 1:+.0%})")
        elif value is not None:
            descriptions.append(f"{value:,} {unit}")
    if not descriptions:
        return AspectResult("n/a", "The log holds no times and no tokens.") if session else _NO_LOG
    decision: Decision = "PASS" if ratios else "n/a"
    if ratios and max(ratios) > _WARN_RATIO:
        decision = "FAIL" if min(ratios) > _FAIL_RATIO else "WARN"
    evidence = ", ".join(descriptions) + ("." if ratios else _NO_BASELINE_SUFFIX)
    if session.get("latency_estimated"):
        evidence += " The time is estimated from timestamps."
    return AspectResult(decision, evidence)


def _get_number(metrics: Metrics, name: str) -> float | None:
    value = metrics.get(name)
    return value if isinstance(value, int | float) else None
