"""Reports the matches of the policy's `custom_rules`."""

from collections.abc import Iterator

from gate.model.code_findings import report_issue
from gate.model.facts import Facts
from gate.model.facts.code import IssueKind
from gate.model.findings import Finding, Rule
from gate.model.policy import CustomRule

RULES: tuple[Rule, ...] = ()


def evaluate(facts: Facts) -> Iterator[Finding]:
    rules_by_id = {custom.id: _create_rule(custom) for custom in facts.policy.custom_rules}
    for issue in facts.code_issues:
        if issue.kind in (IssueKind.CUSTOM_MATCH, IssueKind.POSSIBLE_CUSTOM_MATCH):
            rule = rules_by_id[issue.name]
            message = rule.summary
            if issue.kind is IssueKind.POSSIBLE_CUSTOM_MATCH:
                message = (
                    f"This may match the rule but cannot be parsed ({issue.detail}): {message}"
                )
            yield report_issue(rule, message, issue)


def _create_rule(custom: CustomRule) -> Rule:
    return Rule(
        id=custom.id,
        dimension=custom.dimension,
        level=custom.level,
        points=custom.points,
        summary=custom.message,
        remedy=custom.remedy or f"Change the code so that the rule `{custom.id}` does not match.",
    )
