"""Runs the head's tests on the base's code, to show that they fail without the change."""

from copy import replace

from gate.execution.comparison.failures import index_repetition
from gate.execution.comparison.requests import RunRequester, select_suites
from gate.execution.plan import ProofRequirement
from gate.model.runs import CommandComparison, Run


def run_proof(
    comparison: CommandComparison, requirement: ProofRequirement, runs: RunRequester
) -> Run | None:
    """Return None if the task needs no proof."""
    if requirement is ProofRequirement.NEVER:
        return None
    partition = runs.partition
    has_changed_tests = bool(partition.test_files or partition.inline_test_files)
    if requirement is ProofRequirement.IF_TESTS_CHANGED and not has_changed_tests:
        return None
    if has_changed_tests and not (partition.test_support_files or partition.inline_test_files):
        selection = select_suites(file.new.path for file in partition.test_files if file.new)
        run = runs.run_head_tests(selection)
        if not (run.failures and _has_order_dependent_test(runs.rerun_head(selection), comparison)):
            return run
    run = runs.run_head_tests()
    if run.failures and run.lacks_build_output:
        # Drop the failures that the head also has without build output: they prove nothing.
        rerun = index_repetition(runs.rerun_head(), run)
        tests = (test for test in run.tests or () if not rerun.get_failures(*test.key))
        return replace(run, tests=tuple(tests), exit_code=0)
    return run


def _has_order_dependent_test(isolated_run: Run, comparison: CommandComparison) -> bool:
    """Return whether a test of the head fails only in isolation, which proves nothing."""
    head = index_repetition(comparison.head, isolated_run)
    return any(not head.get_failures(*test.key) for test in isolated_run.failures)
