"""The plain text report, for a terminal or a coding agent."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from textwrap import indent

from gate.model.result import CheckEntry, CheckResult, CriterionEntry, FindingEntry
from gate.reporters import labels
from gate.reporters.checklist import exclude_checklist, find_checklist, get_hint, list_survivors
from gate.reporters.evidence import (
    EVIDENCE_HEADINGS,
    describe_gaps,
    describe_unlisted_faults,
    list_rows,
)
from gate.support.formatting import format_title
from gate.support.terminal import escape_control_characters

_MAX_FINDINGS_PER_RULE = 20
_MAX_EVIDENCE_ROWS = 10
_MAX_CHECKLIST_ITEMS = 8
_LINES_AT_EACH_END = 8
_NEXT_GOAL_HEADING = "Next goal, which never blocks: make a test fail on each of these faults"
_HEADINGS = {
    "block": "Release blockers",
    "review": "For a person to review",
    "warn": "Warnings",
    "note": "Notes",
}


def render_text(result: CheckResult) -> str:
    sections = (
        [
            labels.format_headline(result),
            result["evidence_summary"],
            *describe_gaps(result),
            *result["notices"],
        ],
        _format_findings(result),
        [render_next_goal(result)],
        _format_evidence(result),
        _format_dimensions(result),
        _format_task(result),
        map(_format_check, result["auto_checks"]),
        _format_harness(result),
        [f"Reproduce with: {result['run']['reproduce']}"],
    )
    return escape_control_characters("\n\n".join(filter(None, map("\n".join, sections)))) + "\n"


def render_next_goal(result: CheckResult) -> str:
    """Return the surviving mutants as a goal for an agent, or an empty string."""
    findings = list(map(_format_finding, list_survivors(result)))
    return escape_control_characters("\n".join([_NEXT_GOAL_HEADING, *findings])) if findings else ""


def _format_findings(result: CheckResult) -> Iterator[str]:
    survivors, checklist = list_survivors(result), find_checklist(result)

    def format_finding(finding: FindingEntry) -> str:
        if checklist and finding is checklist.finding:
            return _format_finding(finding, _format_checklist(checklist.criteria))
        return _format_finding(finding)

    other_findings = (finding for finding in result["findings"] if finding not in survivors)
    for index, (level, findings) in enumerate(groupby(other_findings, lambda f: f["level"])):
        yield ("\n" if index else "") + _HEADINGS[level]
        for rule, group in groupby(findings, lambda finding: finding["rule"]):
            rule_findings = list(group)
            yield from map(format_finding, rule_findings[:_MAX_FINDINGS_PER_RULE])
            if omitted := rule_findings[_MAX_FINDINGS_PER_RULE:]:
                yield f"  ... and {len(omitted):,} more of {rule}; `--format json` lists them all."
    for waiver in result["waivers"]:
        yield f"Waived by {waiver['by']}: {waiver['finding']['message']} ({waiver['reason']})"


def _format_finding(finding: FindingEntry, body: str = "") -> str:
    """`body` replaces the finding's evidence."""
    heading = (labels.format_location(finding), f"[{finding['rule']}]", finding["message"])
    lines = [
        " ".join(filter(None, heading)),
        body or indent(_elide_middle_lines(finding["evidence"]), "  | ", lambda _: True),
        f"  Fix: {finding['remedy']}",
    ]
    return indent("\n".join(lines), "  ")


def _format_checklist(criteria: Sequence[CriterionEntry]) -> str:
    lines = []
    for criterion in criteria[:_MAX_CHECKLIST_ITEMS]:
        lines.append(f"  [ ] {' '.join(criterion['description'].split())}")
        lines.append(indent(get_hint(criterion), " " * 6))
    if omitted := criteria[_MAX_CHECKLIST_ITEMS:]:
        lines.append(f"  ... and {len(omitted):,} more, under the task below.")
    return "\n".join(filter(None, lines))


def _elide_middle_lines(text: str) -> str:
    """Keep both ends of `text`, which have a failure's message and its location."""
    lines = text.split("\n")
    if len(lines) <= 2 * _LINES_AT_EACH_END + 1:
        return text
    return "\n".join([*lines[:_LINES_AT_EACH_END], "...", *lines[-_LINES_AT_EACH_END:]])


def _format_evidence(result: CheckResult) -> Iterator[str]:
    rows = list_rows(result)
    table = [
        (f"{row.path}:{row.function['line']} {row.function['name']}", *row.format_counts())
        for row in rows[:_MAX_EVIDENCE_ROWS]
    ]
    for code, executed, detected in (EVIDENCE_HEADINGS, *table) if table else ():
        yield f"{executed:<15} {detected:<16} {code}".rstrip()
    if omitted := rows[_MAX_EVIDENCE_ROWS:]:
        yield f"... and {len(omitted):,} more; `--format json` lists them all."
    if explanation := describe_unlisted_faults(rows):
        yield explanation


def _format_dimensions(result: CheckResult) -> Iterator[str]:
    for name, entry in result["dimensions"].items():
        score = entry["score"]
        cell = "not measured" if score is None else f"{labels.format_score_bar(score)} {score:4.1f}"
        reason = entry["deductions"] or entry["evidence"]
        suffix = " (low)" if name in result["low_dimensions"] else ""
        yield f"{format_title(name):<13} {cell:<15} {entry['weight']:4.0%}  {reason}{suffix}"


def _format_task(result: CheckResult) -> Iterator[str]:
    if task := result["task"]:
        yield f"Task: {task['goal']} ({task['source']}, {task['trust']})"
        yield from (f"  In scope, check manually: {text}" for text in task["prose"]["in_scope"])
        yield from (f"  Out of scope, check manually: {t}" for t in task["prose"]["out_of_scope"])
    for criterion in exclude_checklist(result, _MAX_CHECKLIST_ITEMS):
        yield f"  {criterion['status']:<10} {criterion['description']}"
        yield indent(criterion["evidence"], " " * 13)


def _format_check(check: CheckEntry) -> str:
    return f"{labels.get_check_status(check):<4}  {check['name']:<9} {check['evidence']}"


def _format_harness(result: CheckResult) -> Iterator[str]:
    if score := labels.format_harness_score(result):
        yield f"Harness Score: {score}"
        yield f"  {labels.HARNESS_SCORE_NOTE}"
    if review := result["harness"].get("opinion"):
        yield f"A model's opinion ({review['model']}). {review['note']}".rstrip()
        for entry in review["passes"]:
            yield f"  {entry['subject']}: {entry['verdict']}"
            yield from (f"    {labels.format_location(c)} {c['text']}" for c in entry["remarks"])
    if deltas := result["run"].get("deltas"):
        yield "Since the baseline: " + ", ".join(f"{name} {d:+g}" for name, d in deltas.items())
