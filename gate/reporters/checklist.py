"""Separates the reviewer's checklist and the agent's next goal from the other findings."""

from typing import NamedTuple

from gate.model.findings import Level
from gate.model.result import CheckResult, CriterionEntry, FindingEntry
from gate.model.task import NO_EVIDENCE
from gate.rules.criteria import CRITERION_UNVERIFIED, UNVERIFIED_MESSAGE_PREFIX
from gate.rules.test_evidence import SURVIVING_MUTANT


class Checklist(NamedTuple):
    finding: FindingEntry
    """Its evidence lists the same criteria, so a report shows `criteria` instead."""
    criteria: list[CriterionEntry]


def find_checklist(result: CheckResult) -> Checklist | None:
    """Return None if no active finding reports unverified criteria."""
    for finding in result["findings"]:
        is_same_rule = finding["rule"] == CRITERION_UNVERIFIED.id
        # The rule also reports a task that cannot be parsed.
        if is_same_rule and finding["message"].startswith(UNVERIFIED_MESSAGE_PREFIX):
            criteria = [entry for entry in result["criteria"] if entry["status"] == "unverified"]
            return Checklist(finding, criteria)
    return None


def exclude_checklist(result: CheckResult, shown_count: int) -> list[CriterionEntry]:
    """Return the criteria other than the first `shown_count` of the checklist."""
    checklist = find_checklist(result)
    shown_ids = set(map(id, checklist.criteria[:shown_count])) if checklist else set()
    return [criterion for criterion in result["criteria"] if id(criterion) not in shown_ids]


def get_hint(criterion: CriterionEntry) -> str:
    """Return the criterion's evidence, unless it only repeats that there is none."""
    return "" if criterion["evidence"] == NO_EVIDENCE else criterion["evidence"]


def list_survivors(result: CheckResult) -> list[FindingEntry]:
    """List the surviving mutants, unless the policy raises them above a note."""
    return [
        finding
        for finding in result["findings"]
        if finding["rule"] == SURVIVING_MUTANT.id and finding["level"] == Level.NOTE
    ]
