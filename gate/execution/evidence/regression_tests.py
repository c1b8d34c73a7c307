"""Finds the changed tests that reproduce a fault of the base.

No mutant restores such a fault if the fix deletes code or edits data, or if the fault is a crash.
"""

from collections.abc import Callable, Mapping
from copy import replace

from gate.execution.comparison.requests import RunRequester, select_suites
from gate.model.mutation import ChangedTest, Expectations, MutationResults
from gate.model.policy import Command
from gate.model.runs import CommandComparison, Run, Selection
from gate.model.test_id import TestId
from gate.plugins.registry import Registry
from gate.support.code_text import compile_regex

_TIMEOUT_FACTOR = 4
_TIMEOUT_MARGIN_SECONDS = 20
_CLASS_CHECK_FAILURE = r"where False = isinstance\(|an instance of|toBeInstanceOf\("


def find_regression_tests(
    comparison: CommandComparison,
    changed_tests: Mapping[TestId, ChangedTest],
    mutation: MutationResults,
    create_requester: Callable[[Command], RunRequester],
    registry: Registry,
) -> frozenset[TestId]:
    """Run `changed_tests` on the base's code, if they may otherwise be reported as ineffective."""
    command, head = comparison.command, comparison.head
    tests = {i: test for i, test in changed_tests.items() if test.expectations.can_reproduce_fault}
    if not tests or mutation.error or _are_tests_cleared(head, changed_tests, mutation):
        return frozenset()
    # The fault may be an endless loop.
    timeout = min(command.timeout, _TIMEOUT_FACTOR * head.seconds + _TIMEOUT_MARGIN_SECONDS)
    runs = create_requester(replace(command, timeout=timeout))
    if not runs.partition.modifies_existing_code:
        return frozenset()
    selection = select_suites(test.path for test in tests.values())
    if tests.keys() <= mutation.isolated_tests:  # They depend on no other test.
        selection = Selection(tests=frozenset(tests))
    run = comparison.head_tests or runs.run_head_tests(selection)
    return select_reproductions(run, changed_tests, registry)


def select_reproductions(
    run: Run, changed_tests: Mapping[TestId, ChangedTest], registry: Registry
) -> frozenset[TestId]:
    """Return the `changed_tests` that fail in `run` for another reason than missing code."""
    name_errors = (language.test_syntax.name_error for language in registry.languages.values())
    is_missing_code = compile_regex("|".join([*name_errors, "NotImplementedError"])).search
    failures = [(test.key.without_subtest, test.message) for test in run.failures]
    if run.aborted_suite:  # The test hung, or crashed its runner.
        failures.append((TestId(run.aborted_suite, run.aborted_test), ""))
    return frozenset(
        test_id
        for test_id, message in failures
        if test_id in changed_tests
        and not is_missing_code(message.partition("\n")[0])
        and _violates_expectations(changed_tests[test_id].expectations, message)
    )


def _are_tests_cleared(
    head: Run, changed_tests: Mapping[TestId, ChangedTest], mutation: MutationResults
) -> bool:
    """Return whether a test detected a mutant, or asserts on the changed code and missed none."""
    asserting_ids = {test for mutant in mutation.mutants for test in mutant.asserting_tests}
    passed_ids = {test for mutant in mutation.mutants for test in mutant.passed_tests}
    has_misses = not passed_ids.isdisjoint(changed_tests)
    covering_ids = set(head.trace.tests if head.trace else ())
    return any(
        (test.expectations.can_give_evidence and test_id in asserting_ids)
        or (test.expectations.asserts_values and test_id in covering_ids and not has_misses)
        for test_id, test in changed_tests.items()
    )


def _violates_expectations(expectations: Expectations, message: str) -> bool:
    if expectations.expects_no_error or expectations.asserts_values:
        return True
    return expectations.asserts_class and bool(compile_regex(_CLASS_CHECK_FAILURE).search(message))
