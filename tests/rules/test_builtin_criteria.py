"""Criteria that name the gate's own checks, and the level of those that remain unverified."""

import json
from copy import replace

import pytest

from gate.model.facts.task import CriterionAssessment
from gate.model.policy import Command, Policy, RuleSetting
from gate.model.runs import CommandComparison, Diagnostic, ExecutionResults, Run
from gate.model.task import Criterion, Task
from gate.pipeline import judge_change
from gate.rules import criteria
from gate.scoring.dimensions import score_dimensions
from tests.support.memory import create_context, create_facts

SCRIPTS = {"lint": "oxlint || true; biome check .", "check": "tsc --noEmit && biome check ."}
FILES = {"package.json": json.dumps({"scripts": SCRIPTS}), "CHANGELOG.md": "# Log\n", "a.txt": "a"}
PASSING = [
    CommandComparison(Command(stage, script), Run())
    for stage, script in [
        ("test", "bun test"),
        ("lint", "npm run lint"),
        ("typecheck", "npx tsc --noEmit"),
        ("typecheck", "python -m mypy --strict src"),
    ]
]


def assess(description, change=None, comparisons=PASSING):
    task = Task("Goal", "task.yml", "agreed", criteria=(Criterion(description),))
    runs = ExecutionResults(tuple(comparisons))
    context = create_context(FILES, FILES | (change or {"a.txt": "b"}), task=task, runs=runs)
    [assessment] = judge_change(context)[0].criteria
    return assessment


@pytest.mark.parametrize(
    "description",
    [
        "mypy passes",
        "`mypy --strict` passes",
        "No new mypy errors",
        "AC-4: `bun test` and lint pass",
        "TypeScript, Biome and the existing tests pass.",
        "lint/type-check pass",
        "bunx tsc --noEmit passes when TypeScript touched",
        "`npm run check` is clean",
        "All existing tests continue to pass; no new dependencies",
        "No secrets are committed",
    ],
)
def test_check_that_passed_meets_the_criterion(description):
    assert assess(description).status == "met"


@pytest.mark.parametrize(
    ("description", "expected_evidence"),
    [
        ("pyright passes", "`pyright` did not run."),
        ("ESLint and mypy pass", "`eslint` did not run."),
        ("oxlint passes", "`oxlint` did not run."),
        ("`mypy tests` passes", "`mypy tests` did not run."),
        ("`bun test --coverage` passes", "`bun test --coverage` did not run."),
        ("Tests and the build pass", "No build command ran."),
        ("Tests are added", "No added or edited test was observed to detect a fault."),
        ("New code is covered by tests", "The coverage of the changed code was not measured."),
        (
            "A regression test fails before the fix and passes after it",
            "No test was observed to fail without the change.",
        ),
        ("Login succeeds", "No test or check is linked to it."),
        ("Tests pass on Windows", "No test or check is linked to it."),
        ("mypy does not pass", "No test or check is linked to it."),
        ("Lint passes and the page loads", "No test or check is linked to it."),
        ("The changelog explains the migration", "No test or check is linked to it."),
    ],
)
def test_what_was_not_checked_stays_unverified(description, expected_evidence):
    assert assess(description)[1:] == ("unverified", expected_evidence)


@pytest.mark.parametrize(
    ("script", "exit_code", "expected_status"),
    [
        ("mypy", 1, "unmet"),
        ("mypy && pyright", 1, "unverified"),
        ("mypy; pyright", 0, "unverified"),
    ],
)
def test_failure_is_blamed_only_on_a_single_tool(script, exit_code, expected_status):
    head = Run(exit_code, diagnostics=(Diagnostic("a.txt", 1, "misc", "Wrong type"),))
    comparison = CommandComparison(Command("typecheck", script), head, Run(diagnostics=()))
    assert assess("mypy passes", comparisons=[comparison]).status == expected_status


@pytest.mark.parametrize(
    ("named_command", "cwd", "expected_status"),
    [
        ("cd web && pytest", "api", "unverified"),
        ("cd web && pytest", ".", "unverified"),
        ("cd web && pytest", "web", "met"),
        ("pytest", "web", "met"),
        ("DATABASE=postgres pytest", ".", "unverified"),
    ],
)
def test_named_command_must_run_in_its_directory_and_environment(
    named_command, cwd, expected_status
):
    files = {"web/a.txt": "a", "api/a.txt": "a"}
    comparison = CommandComparison(Command("test", "pytest -q", cwd), Run())
    assert assess(f"`{named_command}` passes", files, [comparison]).status == expected_status


def test_disabled_rule_does_not_meet_the_risk_criterion():
    task = Task("Goal", "task.yml", "agreed", criteria=(Criterion("no_new_risk"),))
    context = create_context(
        {"a.js": 'router.get("/a", requireAuth, list);\n'},
        {"a.js": 'router.get("/a", list);\n'},
        task=task,
    )
    policy = Policy(rules={"risky-code": RuleSetting("off")})
    [assessment] = judge_change(replace(context, policy=policy))[0].criteria
    assert assessment[1:] == ("unverified", "See `risky-code`.")


NEW_PACKAGE = {"package.json": json.dumps({"scripts": SCRIPTS, "dependencies": {"left-pad": "1"}})}


@pytest.mark.parametrize(
    ("description", "change", "expected_status"),
    [
        ("No new dependencies", None, "met"),
        ("No new dependencies", NEW_PACKAGE, "unmet"),
        ("Adds no dependencies", NEW_PACKAGE, "unmet"),
        ("No external dependencies", NEW_PACKAGE, "unverified"),
        ("No new runtime dependencies", NEW_PACKAGE, "unverified"),
        ("No new dependencies except left-pad", NEW_PACKAGE, "unverified"),
        ("No new dependencies", {"package.json": "{"}, "unverified"),
        ("No new dependencies", {"mix.exs": "defp deps, do: [{:plug, []}]\n"}, "unverified"),
        ("The changelog has an entry", {"CHANGELOG.md": "# Log\n- Coupons\n"}, "met"),
        ("Add a changelog entry", {".changeset/coupons.md": "Coupons\n"}, "met"),
        ("`CHANGELOG.md` is updated", {"CHANGELOG.md": "# Log \n\n"}, "unverified"),
        ("The changelog has an entry", None, "unmet"),
        ("README updated", {"README.md": "Coupons\n"}, "met"),
        ("Docs are updated", {"docs/coupons.md": "Coupons\n"}, "met"),
        ("Docs are updated", {"CHANGELOG.md": "# Log\n- Coupons\n"}, "unverified"),
        ("No new TODOs", {"a.py": "# TODO: finish\n"}, "unverified"),
    ],
)
def test_diff_decides_the_criterion(description, change, expected_status):
    assert assess(description, change).status == expected_status


def create_assessed_facts(statuses, **fields):
    assessments = tuple(CriterionAssessment(Criterion("A"), status, "") for status in statuses)
    task = Task("Goal", "task.yml", criteria=tuple(a.criterion for a in assessments))
    return create_facts(after={"a.txt": "a"}, task=task, criteria=assessments, **fields)


@pytest.mark.parametrize(
    ("met_count", "expected_level"), [(0, "review"), (1, "review"), (2, "warn")]
)
def test_unverified_criterion_is_a_warning_if_most_are_met(met_count, expected_level):
    [finding] = criteria.evaluate(create_assessed_facts(["unverified", *["met"] * met_count]))
    assert finding.level == expected_level


def test_static_check_neither_charges_nor_credits_unverified_criteria():
    facts = create_assessed_facts(["unverified"], runs=ExecutionResults(is_static_check=True))
    assert not list(criteria.evaluate(facts))
    assert score_dimensions(facts, [])["requirements"]["score"] is None


@pytest.mark.parametrize(
    ("named_command", "script"),
    [("pytest", "pytest -k subset"), ("pytest && (cd web && npm test)", "pytest")],
)
def test_named_command_is_not_met_by_a_part_of_it(named_command, script):
    comparison = CommandComparison(Command("test", script), Run())
    assert assess(f"`{named_command}` passes", comparisons=[comparison]).status == "unverified"


def test_disabled_rule_does_not_meet_the_dependency_criterion():
    task = Task("Goal", "task.yml", "agreed", criteria=(Criterion("No new dependencies"),))
    files = {"package.json": '{"dependencies": {}}'}
    context = create_context(files, files | {"a.js": 'import "left-pad";\n'}, task=task)
    policy = Policy(rules={"phantom-import": RuleSetting("off")})
    [assessment] = judge_change(replace(context, policy=policy))[0].criteria
    assert assessment.status == "unverified"
