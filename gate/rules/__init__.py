"""Converts `Facts` to findings. Each module declares its `RULES` and checks them in `evaluate`."""

from collections.abc import Iterable, Iterator
from copy import replace
from typing import Protocol

from gate.model.code_findings import report_unanalyzed_file
from gate.model.facts import Facts
from gate.model.findings import Finding, Level, Rule
from gate.rules import (
    api_breaks,
    boundaries,
    claims,
    commands,
    criteria,
    custom,
    dependencies,
    gamed_tests,
    governance,
    hidden_failures,
    imports,
    inconclusive,
    loosened_checks,
    proof,
    references,
    releases,
    removed_tests,
    risky_code,
    secrets,
    silenced_checks,
    spec_gaps,
    stubs,
    style,
    subtasks,
    swallowed_errors,
    test_evidence,
    todos,
    weakened_tests,
)


class RuleModule(Protocol):
    @property
    def RULES(self) -> tuple[Rule, ...]: ...  # noqa: N802 (a module constant)

    def evaluate(self, facts: Facts) -> Iterable[Finding]: ...


FIRST_PHASE: tuple[RuleModule, ...] = (
    api_breaks,
    boundaries,
    commands,
    custom,
    dependencies,
    gamed_tests,
    governance,
    hidden_failures,
    imports,
    inconclusive,
    loosened_checks,
    proof,
    references,
    releases,
    removed_tests,
    risky_code,
    secrets,
    silenced_checks,
    spec_gaps,
    stubs,
    style,
    subtasks,
    swallowed_errors,
    test_evidence,
    todos,
    weakened_tests,
)
SECOND_PHASE: tuple[RuleModule, ...] = (claims, criteria)
"""The modules that read facts derived from the findings of `FIRST_PHASE`."""

RULES_BY_ID = {rule.id: rule for module in (*FIRST_PHASE, *SECOND_PHASE) for rule in module.RULES}

_LEVEL_BY_TASK_TYPE_AND_RULE: dict[tuple[str | None, str], Level] = {
    ("refactor", "expectation-changed"): Level.BLOCK,
    ("refactor", "api-break"): Level.REVIEW,
    ("migration", "todo-added"): Level.REVIEW,
    ("security-fix", "error-swallowed"): Level.REVIEW,
}


def evaluate_rules(modules: Iterable[RuleModule], facts: Facts) -> list[Finding]:
    task_type = facts.task.type if facts.task else None
    findings = []
    for module in modules:
        for finding in (*module.evaluate(facts), *_block_unanalyzed_files(module.RULES, facts)):
            level = _LEVEL_BY_TASK_TYPE_AND_RULE.get((task_type, finding.rule.id), finding.level)
            findings.append(replace(finding, level=level))
    return findings


def _block_unanalyzed_files(rules: Iterable[Rule], facts: Facts) -> Iterator[Finding]:
    """For each rule that the policy sets to `block`, report the files that it could not analyze."""
    for rule in rules:
        setting = facts.policy.rules.get(rule.id)
        if not (setting and setting.level == Level.BLOCK):
            continue
        for path, depth in facts.parse_depths.items():
            if depth < rule.required_depth:
                file, reason = facts.change.by_path[path], facts.unanalyzed_files[path]
                yield report_unanalyzed_file(rule, file, reason)
