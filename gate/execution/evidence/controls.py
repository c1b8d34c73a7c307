"""Runs tests without a mutant, to find those whose result in the sandbox means nothing."""

from collections.abc import Collection

from gate.execution.evidence.timed_runner import TimedRunner
from gate.execution.evidence.trial_result import TrialResult
from gate.execution.evidence.trials import InvalidTrialsError, TrialRunner
from gate.model.mutation import MutationPlan
from gate.model.test_id import TestId

_MAX_FIRST_CONTROLS = 3
_FAILED_CONTROL_ERROR = (
    "`{}` does not pass in the mutants' sandbox, even without a mutant. There, a test can write "
    "only to the project and `TMPDIR`, and cannot connect to ports 20 to 1023"
)


class Controls:
    """Collects the controls' results for all invocations of one test command."""

    def __init__(self, plan: MutationPlan) -> None:
        self._plan = plan
        self.unreliable_tests: list[TestId] = []
        """Those that do not pass in the sandbox without a mutant, in the order of detection."""
        self.isolated_tests: set[TestId] = set()
        """The changed tests that have passed without the rest of their suites."""
        self._runner: TrialRunner
        self._timed_runner: TimedRunner
        self._retried_suites: set[str] = set()

    def set_runners(self, runner: TrialRunner, timed_runner: TimedRunner) -> None:
        self._runner, self._timed_runner = runner, timed_runner
        self._retried_suites.clear()

    def describe_error(self) -> str | None:
        test = next((t for t in self.unreliable_tests if t in self._plan.changed_tests), None)
        return _FAILED_CONTROL_ERROR.format(test) if test else None

    def run_first(self, tests: Collection[TestId]) -> None:
        """Stop at each failure, since a test that is denied a socket may wait long for it."""
        remaining = set(tests)
        for _ in range(_MAX_FIRST_CONTROLS):
            # An old failure in the same suite would stop every run.
            result = self.run(remaining, stops_at_failure=not self._plan.failing_tests)
            remaining -= {*result.passed, *self.unreliable_tests}
            if not result.failed:
                return
        self.unreliable_tests += sorted(remaining)

    def run(self, tests: Collection[TestId], *, stops_at_failure: bool = False) -> TrialResult:
        """Raise `InvalidTrialsError` if the search must start again with whole suites."""
        if not tests:
            return TrialResult()
        result = self._timed_runner.run_control(tests, stops_at_failure=stops_at_failure)
        failed = result.failed | (set(tests) - result.passed if result.crashed else set())
        changed_tests, whole_suites = self._plan.changed_tests, self._runner.whole_suites
        # A changed test may depend on an unselected test of its suite.
        if (
            suites := {test.suite for test in failed if test in changed_tests}
            - self._retried_suites
        ):
            self._retried_suites |= suites
            whole_suites |= suites
            self.isolated_tests.clear()
            raise InvalidTrialsError
        self.isolated_tests |= {
            t for t in result.passed if t in changed_tests and t.suite not in whole_suites
        }
        whole_suites -= {test.suite for test in failed}  # Each trial would repeat the failure.
        # Some runners report the tests after a failure as skipped.
        skipped = () if stops_at_failure and failed else result.skipped
        self.unreliable_tests += sorted({*failed, *skipped})
        return result
