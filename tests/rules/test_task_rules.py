"""The scope, governance, claim and release rules, on facts built in memory."""

import pytest

from gate.model.facts.releases import PlanGateBlocker, PromotionBundle
from gate.model.facts.task import (
    ClaimSource,
    Contradiction,
    ContradictionKind,
    CriterionAssessment,
    RefutedClaim,
)
from gate.model.policy import Policy
from gate.model.task import Boundary, Criterion, Subtask, Task, Verification
from gate.rules import boundaries, claims, criteria, governance, releases, subtasks
from gate.support.patterns import PathPatterns
from tests.support.memory import create_facts


def list_findings(module, facts):
    return [(f.rule.id, f.level, f.path) for f in module.evaluate(facts)]


def test_tests_and_task_files_are_exempt_from_the_scope():
    paths = ["plan/task.yml", "plan/notes.md", "src/a.py", "tests/test_a.py", "tool.py"]
    facts = create_facts(
        after=dict.fromkeys(paths, "x\n"),
        boundary=Boundary(in_scope=PathPatterns(["src/"]), out_of_scope=PathPatterns(["plan/"])),
        changed_task_files=frozenset(["plan/task.yml"]),
    )

    assert list_findings(boundaries, facts) == [
        ("out-of-scope", "block", "plan/notes.md"),
        ("outside-task", "review", "tool.py"),
        ("file-added", "warn", "tool.py"),
    ]


def test_repeated_scope_entry_is_listed_once_and_stays_in_the_fingerprint():
    boundary = Boundary(in_scope=PathPatterns(["src/a.py", "docs/", "src/a.py"]))
    facts = create_facts(before={"b.py": "x\n"}, after={"b.py": "y\n"}, boundary=boundary)

    outside_task, task_untouched = boundaries.evaluate(facts)

    assert outside_task.evidence.endswith("\nin_scope: src/a.py, docs/")
    assert task_untouched.evidence == "in_scope: src/a.py, docs/"
    assert task_untouched.fingerprint_key == "in_scope: src/a.py, docs/, src/a.py"


@pytest.mark.parametrize(
    ("task", "is_missing"),
    [
        (None, True),
        (Task("Count", "the description"), True),
        (Task("Count", "specs/001-count", "agreed", is_idle=True), True),
        (Task("Count", "#1", "agreed"), False),
    ],
)
def test_require_task_needs_an_agreed_task_with_due_items(task, is_missing):
    facts = create_facts(policy=Policy(require_task=True), task=task, changed_code=("a.py",))

    assert list_findings(governance, facts) == [("task-missing", "block", None)] * is_missing


def test_reports_only_open_subtasks():
    items = (Subtask("a", "A"), Subtask("b", "B", "done"), Subtask("c", "C", is_optional=True))
    facts = create_facts(task=Task("Count", "task.yml", subtasks=items))

    assert [finding.evidence for finding in subtasks.evaluate(facts)] == ["a: A"]


def test_unmet_criterion_has_the_released_fingerprint_key():
    criterion = Criterion("It's gone", "AC-1", Verification(lacks="x", search_pattern="src/"))
    facts = create_facts(criteria=(CriterionAssessment(criterion, "unmet", "`x` is in src/a.py."),))

    [finding] = criteria.evaluate(facts)

    assert finding.fingerprint_key == (
        "Criterion(description=\"It's gone\", id='AC-1', verify=Verify(test=None, run=None, "
        "exists=None, contains=None, lacks='x', within='src/', refused_run=None), group=None, "
        "preserves=False, self_declared=False)"
    )


def test_false_claim_is_keyed_by_its_sentence():
    contradiction = Contradiction(ContradictionKind.FEWER_TESTS_RAN, "40", actual_count=4)
    claim = RefutedClaim(ClaimSource.HANDOFF, "40 tests pass.", contradiction, "handoff.md")

    [finding] = claims.evaluate(create_facts(refuted_claims=(claim,)))

    assert finding.message == "The handoff has a false claim: the run has 4 tests, not 40."
    assert (finding.path, finding.fingerprint_key) == ("handoff.md", "40 tests pass.")


def test_release_problem_determines_the_level():
    blocker = PlanGateBlocker("TASK-1", "reason", "Message.", "a.md", "Remedy.")
    facts = create_facts(
        plangate_problems=(blocker, blocker._replace(path="b.md", is_advisory=True)),
        promotion_bundles=(
            PromotionBundle("c", "c/manifest.json", "fail", causes=["cause"]),
            PromotionBundle("d", "d/manifest.json", "pass", warnings=["warning"]),
        ),
    )

    assert list_findings(releases, facts) == [
        ("release-blocker", "block", "a.md"),
        ("release-blocker", "review", "b.md"),
        ("release-blocker", "block", "c/manifest.json"),
        ("release-blocker", "note", "d/manifest.json"),
    ]


def test_only_the_first_files_outside_an_inferred_scope_are_warnings():
    facts = create_facts(
        after={f"{name}.py": "x\n" for name in "abcdef"},
        boundary=Boundary(in_scope=PathPatterns(["a.py"]), is_inferred=True),
    )

    levels = [level for _, level, _ in list_findings(boundaries, facts)]

    assert levels == ["warn", "warn", "warn", "warn", "note"]
