from copy import replace

from hypothesis import given
from hypothesis import strategies as st

from gate.model.findings import Dimension, Level, Waiver
from gate.model.policy import DEFAULT_WEIGHTS, Policy, RuleSetting
from gate.rules import RULES_BY_ID
from gate.scoring.deductions import calculate_deductions
from gate.scoring.scores import calculate_dimension_score, calculate_total_score, decide_verdict
from gate.support.patterns import PathPatterns

OUTSIDE_TASK = RULES_BY_ID["outside-task"]


def create_finding(path, line=1, evidence="x"):
    return OUTSIDE_TASK.create_finding("m", path=path, line=line, evidence=evidence)


def calculate_total(scores):
    pairs = zip(DEFAULT_WEIGHTS.items(), scores, strict=True)
    return calculate_total_score({name: {"score": s, "weight": w} for (name, w), s in pairs})


def test_the_total_is_truncated_and_excludes_unmeasured_dimensions():
    assert calculate_total([9, 8, 9, 8, 9, 8]) == 8.5
    assert calculate_total([8.1] * 6) == 8.1
    assert calculate_total([10, None, 0, None, None, None]) == 3.7
    assert calculate_total([None] * 6) is None


def test_a_total_equal_to_a_threshold_meets_it():
    verdicts = [decide_verdict([], score, 8, 6) for score in (8.0, 7.9, 6.0, 5.9)]
    assert verdicts == ["pass", "borderline", "borderline", "fail"]


def test_a_rule_costs_no_more_than_its_cap():
    entries, _ = calculate_deductions([create_finding(name) for name in "abcdef"], Policy())
    assert [entry["points"] for entry in entries] == [2, 2, 2, 2, 0, 0]


def test_the_policy_sets_levels_and_ignores_paths():
    policy = Policy(rules={OUTSIDE_TASK.id: RuleSetting(Level.BLOCK, PathPatterns(["scripts/"]))})
    note = replace(create_finding("b"), level=Level.NOTE)
    entries, _ = calculate_deductions(
        [create_finding("scripts/a"), create_finding("a"), note], policy
    )
    assert [(entry["path"], entry["level"]) for entry in entries] == [("a", "block"), ("b", "note")]


def test_a_waiver_follows_its_content_and_covers_one_finding():
    (entry,), _ = calculate_deductions([create_finding("a")], Policy())
    waivers = [Waiver(entry["fingerprint"], "maintainer", "agreed")]
    findings = [create_finding("a", 1, "other"), create_finding("a", 7), create_finding("a", 9)]
    entries, waived = calculate_deductions(findings, Policy(), waivers)
    assert [entry["line"] for entry in entries] == [1, 9]
    assert [waiver["finding"]["line"] for waiver in waived] == [7]


def test_the_sort_key_and_not_the_message_numbers_tied_findings():
    def get_fingerprints(*messages):
        findings = [
            OUTSIDE_TASK.create_finding(message, evidence="x", remedy=key, sort_key=key)
            for key, message in zip("12", messages, strict=True)
        ]
        entries, _ = calculate_deductions(findings, Policy())
        return {entry["remedy"]: entry["fingerprint"] for entry in entries}

    assert get_fingerprints("a", "b") == get_fingerprints("b", "a")


def test_every_rule_has_a_noun_for_its_findings():
    assert [rule.id for rule in RULES_BY_ID.values() if not (rule.noun or rule.plural)] == []


FINDINGS = st.builds(
    lambda rule, path: RULES_BY_ID[rule].create_finding("m", path=path, evidence="e"),
    st.sampled_from(sorted(RULES_BY_ID)),
    st.sampled_from("abc"),
)


@given(st.lists(FINDINGS, max_size=12), FINDINGS)
def test_a_new_finding_never_raises_a_score(before, extra):
    def calculate_scores(findings):
        entries, _ = calculate_deductions(findings, Policy())
        groups = ([entry for entry in entries if entry["dimension"] == name] for name in Dimension)
        return [calculate_dimension_score(group) for group in groups]

    old, new = calculate_scores(before), calculate_scores([*before, extra])
    assert all(new_score <= old_score for old_score, new_score in zip(old, new, strict=True))
    assert calculate_total(new) <= calculate_total(old)
