"""Applies the policy, waivers and per-rule caps to findings, and assigns their fingerprints.

Points are counted in integer tenths, so no result depends on floating-point rounding.
"""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from copy import replace

from gate.model.findings import Finding, Level, Waiver
from gate.model.policy import Policy, RuleSetting
from gate.model.result import FindingEntry, WaiverEntry
from gate.scoring.scores import MAX_SCORE_TENTHS

_RANK_BY_LEVEL = {level: rank for rank, level in enumerate(Level)}


def calculate_deductions(
    findings: Iterable[Finding], policy: Policy, waivers: Iterable[Waiver] = ()
) -> tuple[list[FindingEntry], list[WaiverEntry]]:
    """Return the active findings with their points, most severe first, and the waived findings."""
    waivers_by_fingerprint = {waiver.fingerprint: waiver for waiver in waivers}
    entries: list[FindingEntry] = []
    waived: list[WaiverEntry] = []
    tenths_by_rule: Counter[str] = Counter()
    occurrence_counts: Counter[str] = Counter()
    for finding in _deduplicate_findings(
        sorted(_apply_policy(findings, policy), key=_get_sort_key)
    ):
        if finding.is_redundant_with_blocker and entries and entries[0]["level"] == Level.BLOCK:
            continue
        fingerprint = _assign_fingerprint(finding, occurrence_counts)
        if waiver := waivers_by_fingerprint.get(fingerprint):
            entry = _create_entry(finding, fingerprint, 0)
            waived.append(
                WaiverEntry(
                    fingerprint=fingerprint, by=waiver.by, reason=waiver.reason, finding=entry
                )
            )
        else:
            tenths = _calculate_cost(finding, tenths_by_rule[finding.rule.id])
            tenths_by_rule[finding.rule.id] += tenths
            entries.append(_create_entry(finding, fingerprint, tenths))
    return entries, waived


def _apply_policy(findings: Iterable[Finding], policy: Policy) -> Iterator[Finding]:
    for finding in findings:
        setting = policy.rules.get(finding.rule.id, RuleSetting())
        if setting.level == "off" or (finding.path and finding.path in setting.ignore):
            continue
        # A finding that its rule lowered to a note stays a note at any configured level.
        is_lowered = finding.level == Level.NOTE and finding.rule.level != Level.NOTE
        yield replace(finding, level=setting.level) if setting.level and not is_lowered else finding


def _get_sort_key(finding: Finding) -> tuple[int, str, str, int, str]:
    location = (finding.path or "", finding.line or 0)
    return _RANK_BY_LEVEL[finding.level], finding.rule.id, *location, finding.sort_key


def _deduplicate_findings(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Drop a finding if another rule blocks on all of its tests, so one edit needs one waiver."""
    blocking_rules: dict[Hashable, str] = {}
    for finding in findings:
        rule_id, test_keys = finding.rule.id, finding.test_keys
        if test_keys and all(blocking_rules.get(key, rule_id) != rule_id for key in test_keys):
            continue
        if finding.level == Level.BLOCK:
            blocking_rules |= dict.fromkeys(test_keys, rule_id)
        yield finding


def _assign_fingerprint(finding: Finding, occurrence_counts: Counter[str]) -> str:
    """Hash the rule, path, key and occurrence number, so that a waiver covers only one finding."""
    identity = ascii((finding.rule.id, finding.path, finding.fingerprint_key.split()))
    occurrence_counts[identity] += 1
    return hashlib.sha256(f"{identity}{occurrence_counts[identity]}".encode()).hexdigest()[:12]


def _calculate_cost(finding: Finding, deducted_tenths: int) -> int:
    """Return the cost in tenths, given the `deducted_tenths` of the rule's earlier findings."""
    if finding.level == Level.NOTE:
        return 0
    if finding.level == Level.BLOCK:
        return MAX_SCORE_TENTHS
    remaining_tenths = round(finding.rule.max_points * 10) - deducted_tenths
    return max(0, min(round(finding.points * 10), remaining_tenths))


def _create_entry(finding: Finding, fingerprint: str, tenths: int) -> FindingEntry:
    return FindingEntry(
        rule=finding.rule.id,
        level=finding.level.value,
        dimension=finding.rule.dimension.value,
        points=tenths / 10,
        path=finding.path,
        line=finding.line,
        message=finding.message,
        evidence=finding.evidence,
        remedy=finding.remedy,
        fingerprint=fingerprint,
    )
