"""Selects the tests that the last edit most likely breaks, and confirms their failures."""

from collections.abc import Iterator
from copy import replace

from gate.execution.comparison.failures import ResultIndex, classify_failures
from gate.execution.comparison.requests import RunRequester
from gate.execution.comparison.signatures import get_comparable_message
from gate.execution.incremental.record import CommandRecord, TracedStatement
from gate.execution.incremental.statement_keys import StatementKeys
from gate.model.policy import Command
from gate.model.runs import CommandComparison, CommandEvidence, Run, Selection, TestResult
from gate.model.test_id import TestId

MAX_TESTS = 20
MIN_COMMAND_SECONDS = 2
"""For a faster command, starting its runner twice costs more than it can save."""

_MAX_TIME_SHARE = 0.5
_MAX_SUITES = 2
"""Some runners select only whole suites."""


class UnconfirmedFailureError(Exception):
    """Only a run of the whole command can decide whether a priority test's failure is new."""


def select_priority_tests(record: CommandRecord, keys: StatementKeys) -> Selection | None:
    """Select the tests that failed in the previous check, or else those that cover the edit."""
    is_worthwhile = record.priority_seconds <= _MAX_TIME_SHARE * record.seconds
    if record.seconds < MIN_COMMAND_SECONDS or not is_worthwhile:
        return None
    tests = sorted(test for test, _ in record.failures) or [
        test for statement in _find_edited_statements(record, keys) for test in statement.tests
    ]
    # The failure of an added test needs no run of the base.
    tests = sorted(dict.fromkeys(tests), key=lambda test: test not in record.added_tests)
    suites = list(dict.fromkeys(test.suite for test in tests))[:_MAX_SUITES]
    tests = [test for test in tests if test.suite in suites][:MAX_TESTS]
    return Selection(tests=frozenset(tests)) if tests else None


def confirm_failures(
    command: Command, head: Run, record: CommandRecord, runs: RunRequester
) -> CommandComparison:
    """Raise `UnconfirmedFailureError` unless every failure in the priority run `head` is new.

    An order-dependent test fails in any selection. So each test must have passed in one, on the
    base or in an earlier check, or fail as it did in the previous check.
    """
    failed_ids = frozenset(test.key.without_subtest for test in head.failures)
    repeated = record.failures.intersection(map(identify_failure, head.failures))
    known_ids = record.isolated_tests.union(test for test, _ in repeated)
    base = (
        None
        if failed_ids <= known_ids & record.added_tests
        else runs.run_base(Selection(tests=failed_ids))
    )
    base_results = ResultIndex(base)
    if not all(base_results.has_passed(*test) for test in failed_ids - known_ids):
        raise UnconfirmedFailureError
    # One of the tests that passed together may depend on another.
    needs_others = not failed_ids.isdisjoint(record.isolated_tests)
    rerun = runs.rerun_head(
        Selection(tests=failed_ids.union(record.isolated_tests if needs_others else ()))
    )
    notice = (
        f"`{command.display_name}` ran only the tests that the last edit most likely "
        "affects, because they fail. `--no-cache` runs all tests."
    )
    head = replace(head, is_partial=True, notices=(*head.notices, notice))
    comparison = CommandComparison(
        command,
        head,
        base,
        rerun,
        evidence=CommandEvidence(error="tests fail"),
        has_only_priority_tests=True,
    )
    rerun_results = ResultIndex(rerun)
    for test, kind, is_confirmed, _ in classify_failures(comparison):
        if not (kind == "new" and is_confirmed and rerun_results.get_failures(*test.key)):
            raise UnconfirmedFailureError
    return comparison


def identify_failure(test: TestResult) -> tuple[TestId, str]:
    return test.key.without_subtest, get_comparable_message(test)


def _find_edited_statements(
    record: CommandRecord, keys: StatementKeys
) -> Iterator[TracedStatement]:
    """Yield the previous check's statements that were since replaced, or are next to a new one."""
    old_keys, new_keys = {statement.key for statement in record.statements}, set(keys.keys)
    yield from (old for old in record.statements if old.key not in new_keys)
    added = (
        new for key, new in zip(keys.keys, keys.statements, strict=True) if key not in old_keys
    )
    for path, line in {new.path: new.lines[0] for new in added}.items():
        neighbors = (old for old in record.statements if old.path == path and old.tests)
        yield from sorted(neighbors, key=lambda old: abs(old.line - line))[:1]
