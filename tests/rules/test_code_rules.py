"""The rules about code, applied to facts without a repository."""

import pytest

from gate.model.facts.code import AddedSecret, CodeIssue, IssueKind
from gate.model.findings import Level, ParseDepth
from gate.model.policy import CustomRule, Policy, RuleSetting
from gate.rules import (
    custom,
    evaluate_rules,
    gamed_tests,
    risky_code,
    secrets,
    silenced_checks,
    stubs,
    style,
    swallowed_errors,
    todos,
    weakened_tests,
)
from gate.support.secrets import MASK
from tests.support.memory import create_facts, list_findings

MODULES = (
    custom,
    gamed_tests,
    risky_code,
    silenced_checks,
    stubs,
    style,
    swallowed_errors,
    todos,
    weakened_tests,
)


@pytest.mark.parametrize("kind", IssueKind)
def test_exactly_one_rule_reports_each_issue_kind(kind):
    issue = CodeIssue(kind, "a.py", 3, "  f({a})", name="no-f", detail="value")
    policy = Policy(custom_rules=(CustomRule("no-f", "Do not call {f}.", regex="f"),))

    [finding] = evaluate_rules(MODULES, create_facts(policy=policy, code_issues=(issue,)))

    assert (finding.path, finding.line) == ("a.py", 3)
    assert (finding.evidence, finding.fingerprint_key) == ("f({a})", "  f({a})")


def test_masks_a_password_in_the_evidence_but_not_in_the_fingerprint_key():
    issue = CodeIssue(IssueKind.LITERAL_PASSWORD, "a.py", 1, "pwd = 'k7Qz'", "pwd", "k7Qz")

    [finding] = risky_code.evaluate(create_facts(code_issues=(issue,)))

    assert (finding.evidence, finding.fingerprint_key) == (f"pwd = '{MASK}'", "pwd = 'k7Qz'")
    assert "k7Qz" not in finding.message


def test_shows_only_the_prefix_of_a_secret():
    secret = AddedSecret("a.env", 1, "GitHub token", "ghp_", digest="0123")

    [finding] = secrets.evaluate(create_facts(added_secrets=(secret,)))

    assert (finding.evidence, finding.fingerprint_key) == (f"ghp_{MASK}", "0123")


@pytest.mark.parametrize(
    ("level", "depth", "expected"),
    [
        (Level.BLOCK, ParseDepth.NONE, ["stub-added", "todo-added"]),
        (Level.BLOCK, ParseDepth.LINES, ["stub-added"]),
        (Level.REVIEW, ParseDepth.NONE, []),
    ],
)
def test_a_blocking_rule_reports_a_file_that_it_could_not_examine(level, depth, expected):
    facts = create_facts(
        after={"a.py": "a = 1\n"},
        policy=Policy(rules=dict.fromkeys(("stub-added", "todo-added"), RuleSetting(level))),
        unanalyzed_files={"a.py": "larger than 1 MiB"},
        parse_depths={"a.py": depth},
    )

    assert [finding.rule.id for finding in evaluate_rules(MODULES, facts)] == expected


@pytest.mark.parametrize(
    ("operand", "level"),
    [("job", Level.REVIEW), ("job.name", Level.REVIEW), ("find_latest()", Level.WARN)],
)
def test_shell_interpolation_requires_review_only_for_a_callers_value(operand, level):
    code = f'def show(job):\n    os.system(f"cat {{{operand}}}")\n'

    [finding] = list_findings("risky-code", {}, {"jobs.py": code})

    assert finding.level == level
