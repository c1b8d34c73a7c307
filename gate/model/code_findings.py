"""Creates the findings that have the same form in all the rules about code."""

from collections.abc import Iterator, Mapping

from gate.model.change import FileChange
from gate.model.facts import Facts
from gate.model.facts.code import CodeIssue, IssueKind
from gate.model.findings import Finding, Rule

_UNANALYZED_REMEDY = (
    "Make it a UTF-8 file of at most 1 MiB that parses, or mark it `linguist-generated` in the "
    "base branch's `.gitattributes`. If it is valid as it is, have a person review it."
)


def report_issues(
    rule: Rule,
    messages: Mapping[IssueKind, str],
    facts: Facts,
    remedies: Mapping[IssueKind, str] | None = None,
) -> Iterator[Finding]:
    """Yield a finding for each issue whose kind is in `messages`."""
    for issue in facts.code_issues:
        if issue.kind in messages:
            message = messages[issue.kind].format(**issue._asdict())
            yield report_issue(rule, message, issue, (remedies or {}).get(issue.kind))


def report_issue(rule: Rule, message: str, issue: CodeIssue, remedy: str | None = None) -> Finding:
    quoted_name = f"`{issue.name}`" if issue.name else ""
    return rule.create_finding(
        message,
        path=issue.path,
        line=issue.line,
        evidence=issue.excerpt,
        remedy=remedy,
        # Keep this format: it orders findings with equal keys, which affects their fingerprints.
        sort_key=f"{quoted_name}{issue.kind.value:03}",
    )


def report_unanalyzed_file(
    rule: Rule, file: FileChange, reason: str, remedy: str = _UNANALYZED_REMEDY
) -> Finding:
    return rule.create_finding(
        f"This file could not be checked: {reason}.",
        path=file.path,
        evidence=file.summarize(),
        fingerprint_key=file.calculate_digest(),
        remedy=remedy,
    )
