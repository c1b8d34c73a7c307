"""The rules about commands and tests, evaluated on facts without a repository."""

import pytest

from gate.model.facts import commands, tests
from gate.model.findings import Level
from gate.model.policy import Command
from gate.model.runs import ExecutionResults, SkipReason
from gate.model.runs import TestResult as Result
from gate.rules import commands as command_rules
from gate.rules import (
    evaluate_rules,
    hidden_failures,
    inconclusive,
    proof,
    removed_tests,
    weakened_tests,
)
from tests.support.memory import create_facts

MODULES = (command_rules, hidden_failures, inconclusive, proof, removed_tests, weakened_tests)
COMMAND = Command("test", "pytest")
RESULT = Result("a.py", "test_a", "failed")
RECORDS = [
    *(("command_outcomes", commands.FailedCommand(k, COMMAND, "")) for k in commands.FailureKind),
    *(
        ("command_outcomes", commands.InconclusiveCommand(kind, COMMAND, ""))
        for kind in commands.InconclusiveKind
    ),
    *(("command_outcomes", commands.FailedTest(k, RESULT, "")) for k in commands.TestFailureKind),
    *(
        ("unverified_tests", commands.UnverifiedTests(k, ("a.py",)))
        for k in commands.UnverifiedKind
    ),
    *(("weakened_tests", tests.WeakenedTest(k, "a.py", 1, "a", "")) for k in tests.WeakeningKind),
    *(("removed_tests", tests.RemovedTests(k, "a.py", 1, ("a",), ())) for k in tests.RemovalKind),
    *(
        ("masked_regressions", tests.MaskedRegression(kind, "a", "a", "a.py", 1, "", True, ""))
        for kind in tests.RegressionKind
    ),
]


def evaluate_facts(**fields):
    return evaluate_rules(MODULES, create_facts(after={"a.py": "", "b.py": ""}, **fields))


@pytest.mark.parametrize(("field", "record"), RECORDS, ids=[str(r.kind) for _, r in RECORDS])
def test_exactly_one_rule_reports_each_kind(field, record):
    assert len(evaluate_facts(**{field: (record,)})) == 1


def test_the_remedy_for_an_old_failure_that_stops_the_run_names_setup():
    kind = commands.InconclusiveKind.STOPPED_AT_OLD_FAILURE
    outcome = commands.InconclusiveCommand(kind, COMMAND, "No module named 'mock'")

    [finding] = evaluate_facts(command_outcomes=(outcome,))

    assert "install it in `toolchain.setup`" in finding.remedy


def test_the_fingerprint_key_of_a_timeout_is_independent_of_its_message():
    command = Command("test", "pytest", timeout=5)
    outcome = commands.FailedCommand(commands.FailureKind.TIMEOUT, command, "")

    [finding] = evaluate_facts(command_outcomes=(outcome,))

    assert finding.message == "`pytest` timed out after 5 seconds."
    assert finding.fingerprint_key == "`pytest` ran out of its 5 seconds."


@pytest.mark.parametrize(
    ("reason", "is_redundant"),
    [(SkipReason.EARLIER_FAILURE, True), (SkipReason.NO_MATCHING_PATH, False)],
)
def test_nothing_ran_is_redundant_only_after_a_failure(reason, is_redundant):
    outcome = commands.UntestedFiles(commands.UntestedReason.NO_TEST_RUN, ("a.py",))
    runs = ExecutionResults(skipped=((COMMAND, reason),))

    [finding] = evaluate_facts(command_outcomes=(outcome,), runs=runs)

    assert reason in finding.message
    assert finding.is_redundant_with_blocker == is_redundant


def test_unanalyzed_files_share_two_points():
    findings = evaluate_facts(unanalyzed_files={"a.py": "too large", "b.py": "too large"})

    assert [(finding.level, finding.points) for finding in findings] == [(Level.REVIEW, 1)] * 2
