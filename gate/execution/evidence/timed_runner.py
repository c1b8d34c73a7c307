"""Gives each trial a timeout that suits its tests, within the policy's `timeout`."""

import math
import time
from collections.abc import Collection

from gate.execution.evidence.trial_result import TrialResult
from gate.execution.evidence.trials import InvalidTrialsError, Trial, TrialRunner
from gate.model.mutation import MutationPlan
from gate.model.runs import Selection
from gate.model.test_id import TestId

_TIMEOUT_FACTOR = 4
_TIMEOUT_MARGIN_SECONDS = 3
_CPU_LIMIT_FACTOR = 3
_CPU_MARGIN_SECONDS = 0.1
_MAX_OLD_TESTS_CPU_SECONDS = 1
_OLD_TEST_SECONDS = 0.2
"""The time that is allowed for each test whose duration no control run has measured."""


class OutOfTimeError(Exception):
    """The policy's `timeout` has passed."""


class TimedRunner:
    """`startup_seconds` is how long the test command took to reach the invocation of `runner`."""

    def __init__(
        self, runner: TrialRunner, plan: MutationPlan, deadline: float, startup_seconds: float
    ) -> None:
        self._runner = runner
        self._plan = plan
        self._deadline = deadline
        self._startup_seconds = startup_seconds
        self._control_seconds: float | None = None
        self._repeated_control_seconds = 0.0

    @property
    def has_control_time(self) -> bool:
        return self._control_seconds is not None

    def preload_suites(self, suites: frozenset[str]) -> None:
        self._runner.preload_suites(suites, self._get_time_left())

    def run_control(self, tests: Collection[TestId], *, stops_at_failure: bool) -> TrialResult:
        """Run `tests` without a mutant. If a warm runner changes their result, stop using it."""
        trial = Trial(Selection(tests=frozenset(tests)), stops_at_failure=stops_at_failure)
        timeout = _calculate_timeout(max(self._plan.suite_seconds, self._control_seconds or 0))
        result = self._run_within(trial, timeout if self._runner.is_warm else math.inf)
        if self._runner.can_fork and (result.timed_out or result.crashed):
            # A fork lacks the threads that were started during an import.
            self._runner.stop_forking()
            result = self._run_within(trial, math.inf)
        is_first = self._control_seconds is None
        if is_first and (result.skipped or not result.has_passed):
            result = self._retry_with_private_home(trial, result)
        self._control_seconds = max(result.seconds, self._control_seconds or 0)
        if is_first and not self._runner.can_fork:
            result = self._repeat_control(trial, result)
        elif result.is_repeated and not result.has_passed:
            fresh_result = self._run_within(trial._replace(needs_fresh_process=True), math.inf)
            if not result.has_same_outcomes(fresh_result):
                self._stop_repeating()
                raise InvalidTrialsError
        if result.is_repeated:
            self._repeated_control_seconds = max(result.seconds, self._repeated_control_seconds)
        return result

    def run_trial(self, trial: Trial, old_test_count: int = 0) -> TrialResult:
        old_test_seconds = min(old_test_count * _OLD_TEST_SECONDS, self._plan.suite_seconds)
        seconds = (self._control_seconds or 0) + old_test_seconds
        test_seconds = self._repeated_control_seconds or self._control_seconds or 0
        cpu_limit = _CPU_LIMIT_FACTOR * test_seconds + _CPU_MARGIN_SECONDS
        cpu_limit += min(old_test_count * _OLD_TEST_SECONDS, _MAX_OLD_TESTS_CPU_SECONDS)
        if not trial.needs_fresh_process:
            trial = trial._replace(cpu_limit=cpu_limit)
        elif self._runner.can_fork:
            seconds += self._startup_seconds  # The control ran in a fork.
        return self._run_within(trial, _calculate_timeout(seconds))

    def use_fresh_processes(self) -> None:
        if self._runner.can_fork and self._control_seconds is not None:
            self._control_seconds += self._startup_seconds
        self._runner.stop_forking()
        self._stop_repeating()

    def _retry_with_private_home(self, trial: Trial, result: TrialResult) -> TrialResult:
        """The tests may write to `HOME`, which is read-only. Keep a private one if more pass."""
        self._runner.set_private_home(True)
        retry = self._run_within(trial, math.inf)
        if retry.passed > result.passed:
            return retry
        self._runner.set_private_home(False)
        return result

    def _repeat_control(self, trial: Trial, first_result: TrialResult) -> TrialResult:
        """Let the runner repeat its run only if that reproduces `first_result`."""
        if self._runner.is_warm and first_result.passed:
            result = self._run_within(trial, _calculate_timeout(first_result.seconds))
            if result.is_repeated and result.has_same_outcomes(first_result):
                return result
        self._stop_repeating()
        return first_result

    def _stop_repeating(self) -> None:
        self._runner.stop_repeating()
        self._repeated_control_seconds = 0

    def _run_within(self, trial: Trial, timeout: float) -> TrialResult:
        """The result omits the failures and skips that the head has too."""
        result = self._runner.run_trial(trial, min(timeout, self._get_time_left()))
        self._get_time_left()
        return result._replace(
            failed=result.failed - self._plan.failing_tests,
            skipped=(result.skipped & trial.selection.tests) - self._plan.skipped_tests,
        )

    def _get_time_left(self) -> float:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise OutOfTimeError
        return seconds


def _calculate_timeout(expected_seconds: float) -> float:
    return _TIMEOUT_FACTOR * expected_seconds + _TIMEOUT_MARGIN_SECONDS
