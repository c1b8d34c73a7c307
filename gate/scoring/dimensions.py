"""Scores each dimension, or states why it was not measured."""

from collections import Counter
from collections.abc import Sequence

from gate.model.facts import Facts
from gate.model.findings import Dimension, Level
from gate.model.policy import Stage
from gate.model.result import DimensionEntry, FindingEntry
from gate.rules import RULES_BY_ID
from gate.scoring.scores import calculate_dimension_score
from gate.support.formatting import format_count

_UNMEASURED_REASONS = {
    Dimension.STYLE: "no linter ran and no file was parsed",
    Dimension.REQUIREMENTS: "no test ran and no criterion was checked",
    Dimension.FOCUS: "no task names paths",
}


def score_dimensions(facts: Facts, findings: Sequence[FindingEntry]) -> dict[str, DimensionEntry]:
    scored_findings = [finding for finding in findings if finding["level"] != Level.NOTE]
    entries = {}
    for dimension, subjects in _list_checked_subjects(facts).items():
        deductions = [finding for finding in scored_findings if finding["dimension"] == dimension]
        checked = ", ".join(filter(None, subjects)) if facts.change.files else ""
        rule_counts = Counter(finding["rule"] for finding in deductions)
        entries[dimension.value] = DimensionEntry(
            score=calculate_dimension_score(deductions) if deductions or checked else None,
            weight=facts.policy.weights[dimension],
            evidence=f"checked {checked}" if checked else _explain_unmeasured(facts, dimension),
            deductions=", ".join(_format_rule_count(*item) for item in rule_counts.items()),
        )
    return entries


def _explain_unmeasured(facts: Facts, dimension: Dimension) -> str:
    return _UNMEASURED_REASONS[dimension] if facts.change.files else "nothing changed"


def _format_rule_count(rule_id: str, count: int) -> str:
    if rule_id not in RULES_BY_ID:
        return format_count(count, f"{rule_id} finding")
    rule = RULES_BY_ID[rule_id]
    return format_count(count, rule.noun, rule.plural) if rule.noun else rule.plural


def _list_checked_subjects(facts: Facts) -> dict[Dimension, list[str]]:
    """Describe what was checked for each dimension. An empty string is an unchecked subject."""

    def describe_stage(stage: Stage, name: str) -> str:
        return name if facts.runs.filter_by_stage(stage) else ""

    def describe_count(count: int, noun: str, plural: str = "") -> str:
        return format_count(count, noun, plural) if count else ""

    task, parsed_count = facts.task, len(facts.parsed_paths)
    test_count = sum(test.outcome != "skipped" for test in facts.runs.iter_test_results())
    test_command = "the test command" if facts.runs.test_commands else ""
    evidence = facts.test_evidence
    tests = describe_count(test_count, "test") or test_command
    if tests and evidence.statement_count:
        share = f"{evidence.executed_count:,} of " if evidence.executed_count else "none of "
        tests += f" (they run {share}{format_count(evidence.statement_count, 'changed statement')})"
    criterion_count = len(task.criteria) if task else 0
    if facts.runs.is_static_check:  # an unverified criterion then costs nothing, and earns nothing
        criterion_count -= sum(assessment.status == "unverified" for assessment in facts.criteria)
    has_report = any(comparison.head.coverage for comparison in facts.runs.comparisons)
    return {
        Dimension.PROJECT_FIT: [
            describe_stage("build", "the build"),
            describe_stage("typecheck", "types"),
            "imports" if parsed_count else "",
            "secrets",
        ],
        Dimension.STYLE: [
            describe_stage("lint", "lint"),
            describe_count(parsed_count, "source file"),
        ],
        Dimension.REQUIREMENTS: [
            tests,
            describe_count(criterion_count, "criterion", "criteria"),
        ],
        Dimension.COMPLETENESS: [
            describe_count(len(task.subtasks) if task else 0, "subtask"),
            "coverage" if has_report or evidence.statement_count else "",
            "stubs" if parsed_count else "",
            "TODOs",
        ],
        Dimension.FOCUS: ["the task's paths" if facts.boundary.in_scope else ""],
        Dimension.SCOPE: [format_count(len(facts.change.files), "changed file")],
    }
