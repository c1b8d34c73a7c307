"""Decides which tests run on which mutants, and in which order."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy

from gate.execution.evidence.controls import Controls
from gate.execution.evidence.mutant_record import MutantRecord
from gate.execution.evidence.mutation_plan import sample_evenly, select_disjoint
from gate.execution.evidence.survivors import confirm_survivors
from gate.execution.evidence.timed_runner import OutOfTimeError, TimedRunner
from gate.execution.evidence.trials import InvalidTrialsError, Trial, TrialRunner
from gate.model.mutation import ChangedTest, Mutant, MutantResult, MutationPlan, MutationResults
from gate.model.runs import Selection
from gate.model.test_id import TestId

_MAX_TESTS_PER_TRIAL = 50
_MAX_SUITES_PER_TRIAL = 8
_MAX_SAMPLED_SUITES = 2
_MAX_ISOLATED_TESTS = 8
_MAX_CLEAN_TRIALS = 8


class MutantSearch:
    """Collects the results of all invocations of one test command."""

    def __init__(self, plan: MutationPlan) -> None:
        self._plan = plan
        self._idle_since = time.monotonic()
        self._deadline = self._idle_since + plan.timeout
        self._records: dict[Mutant, MutantRecord] = {}
        self._reused_results: dict[int, MutantResult] = {}
        self._controls = Controls(plan)
        self._shared_statements = set(plan.trace.shared)
        """Those that can affect tests which do not cover them, as a `beforeAll` hook does."""
        self._runner: TrialRunner
        self._timed_runner: TimedRunner

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    def run_trials(self, runner: TrialRunner) -> None:
        startup_seconds = time.monotonic() - self._idle_since
        self._runner = runner
        self._timed_runner = TimedRunner(runner, self._plan, self._deadline, startup_seconds)
        self._controls.set_runners(runner, self._timed_runner)
        self._search_from(self._records, self._controls.unreliable_tests)
        self._idle_since = time.monotonic()

    def collect_results(self, error: str | None) -> MutationResults:
        unreliable_tests = set(self._controls.unreliable_tests)
        results = (r.create_result(m, unreliable_tests) for m, r in self._records.items())
        mutants = (*filter(None, results), *self._reused_results.values())
        if self.is_out_of_time:
            error = f"the mutants did not finish within {self._plan.timeout:g} seconds"
        elif control_error := self._controls.describe_error():
            error = error or control_error
        elif not (mutants or any(record.is_executed for record in self._records.values())):
            error = error or "the tests could not be run on mutants"
        isolated_tests = frozenset(self._controls.isolated_tests - unreliable_tests)
        numbers = frozenset(candidates[0].number for candidates in self._plan.sample)
        return MutationResults(mutants, self._plan.is_sampled, error, isolated_tests, numbers)

    def _search_from(
        self, records: Mapping[Mutant, MutantRecord], unreliable_tests: Collection[TestId]
    ) -> None:
        """Start with the results of the earlier invocations, which are not modified."""
        self._records = {mutant: deepcopy(record) for mutant, record in records.items()}
        self._controls.unreliable_tests = list(unreliable_tests)
        try:
            self._search()
        except InvalidTrialsError:
            self._search_from(records, unreliable_tests)

    def _search(self) -> None:
        runtime = self._runner.invocation.runtime
        sample = [c for c in self._plan.sample if c[0].statement.runtime == runtime]
        reserve = [mutant for mutant in self._plan.reserve if mutant.statement.runtime == runtime]
        with suppress(OutOfTimeError):
            self._controls.run_first(
                {test for m in reserve for test in self._list_changed_tests(m, is_reserve=True)}
            )
            tried = [(c, self._try_changed_tests(c)) for c in sample if not self._reuse_result(c)]
            self._try_old_tests(tried)
            self._try_reserve(reserve)
            cached = set(self._find_cached_statements([candidates[0] for candidates in sample]))
            self._shared_statements |= cached
            self._try_reserve([mutant for mutant in reserve if mutant.number in cached])
            self._retry_without_output([mutant for _, mutant in tried if mutant])
            # A mutant may have damaged the sandbox, so failures count only if they stop now.
            failed = (test for record in self._records.values() for test in record.failed)
            self._controls.run(set(self._exclude_foreign(failed)))
            # This comes last, since it deletes files that a warm runner may need.
            records = {m: self._records[m] for c in sample for m in c if m in self._records}
            confirm_survivors(records, self._plan, self._timed_runner)

    def _reuse_result(self, candidates: Sequence[Mutant]) -> bool:
        """Take the previous check's result, but only once no finding can depend on it."""
        result = self._plan.earlier_results.get(candidates[0].number)
        if not result or self._find_tests_without_evidence():
            return False
        self._reused_results[result.number] = result
        return True

    def _try_changed_tests(self, candidates: Sequence[Mutant]) -> Mutant | None:
        """Return the first candidate that has an effect in the changed tests."""
        for mutant in candidates:
            tests = self._list_changed_tests(mutant)
            if tests and self._try_mutant(mutant, tests).variant:
                return mutant
        return None

    def _try_old_tests(self, sample: Sequence[tuple[Sequence[Mutant], Mutant | None]]) -> None:
        """Run the other covering tests on the mutants that no changed test detected.

        A statement that no changed test covers has no mutant yet, so its candidates are tried.
        """
        remaining = [
            ([mutant] if mutant else candidates, tests)
            for candidates, mutant in sample
            if (
                self._records[mutant].is_undetected
                if mutant
                else candidates[0] not in self._records
            )
            if (tests := self._select_old_tests(mutant or candidates[0]))
        ]
        if remaining:
            suites = {test.suite for _, tests in remaining for test in tests}
            self._timed_runner.preload_suites(self._plan.changed_suites | suites)
            if not self._timed_runner.has_control_time:
                self._controls.run(remaining[0][1])
        for candidates, tests in remaining:
            for mutant in candidates:
                if not self._exclude_foreign(tests) or self._try_mutant(mutant, tests).variant:
                    break

    def _try_reserve(self, mutants: Sequence[Mutant]) -> None:
        """Give the changed tests that have failed no assertion more mutants to detect."""
        trial_count = 0
        for mutant in mutants:
            pending = self._find_tests_without_evidence()
            record = self._records.get(mutant)
            tests = [
                test
                for test in self._list_changed_tests(mutant, is_reserve=True)
                if self._plan.changed_tests[test] in pending
                and not (record and (test in record.tried or record.timed_out))
            ]
            if tests and trial_count < self._plan.max_reserve_trials:
                trial_count += 1
                self._try_mutant(mutant, tests, is_reserve=True)

    def _retry_without_output(self, mutants: Sequence[Mutant]) -> None:
        """A file that the control wrote can satisfy an assertion, although a mutant writes none."""
        missed = [mutant for mutant in mutants if self._records[mutant].is_undetected]
        if not (missed and self._find_tests_without_evidence()):
            return
        if self._runner.has_output_in_tree():
            self._timed_runner.use_fresh_processes()  # A warm runner may need those files.
            for mutant in sample_evenly(missed, _MAX_CLEAN_TRIALS):
                tests = frozenset(self._list_changed_tests(mutant))
                trial = Trial(Selection(tests=tests), [(mutant, None)], needs_clean_sandbox=True)
                if (result := self._timed_runner.run_trial(trial)).is_clean:
                    self._records[mutant].add_trial(mutant, tests, result)
            self._runner.remove_output()  # The next control must run under the same conditions.

    def _find_cached_statements(self, mutants: Sequence[Mutant]) -> Iterator[int]:
        """Yield the statements that a test without evidence executes only if it runs alone.

        In the traced run, it read what an earlier test had computed. One trial for each test, with
        all of `mutants` that it does not cover, finds these statements.
        """
        plan = self._plan
        pending = sorted(
            test for test in self._find_tests_without_evidence() if test.expectations.has_assertions
        )
        for changed_test in sample_evenly(pending, _MAX_ISOLATED_TESTS):
            test_ids = self._exclude_foreign(plan.changed_tests)
            tests = frozenset(t for t in test_ids if plan.changed_tests[t] == changed_test)
            uncovered = select_disjoint(
                mutant
                for mutant in mutants
                if mutant.number not in self._shared_statements
                and tests.isdisjoint(plan.trace.list_covering_tests(mutant.number))
            )
            if tests and uncovered:
                trial = Trial(Selection(tests=tests), [(mutant, None) for mutant in uncovered])
                yield from self._timed_runner.run_trial(trial, len(tests)).variants

    def _try_mutant(
        self, mutant: Mutant, tests: Collection[TestId], *, is_reserve: bool = False
    ) -> MutantRecord:
        trial = Trial(
            Selection(tests=frozenset(tests)),
            [(mutant, None)],
            stops_at_failure=not is_reserve,
            # A fork does not import its modules again.
            needs_fresh_process=self._runner.can_fork
            and not self._plan.trace.test_indexes[mutant.number],
        )
        old_test_count = sum(test not in self._plan.changed_tests for test in tests)
        result = self._timed_runner.run_trial(trial, old_test_count)
        was_forked = self._runner.can_fork and not trial.needs_fresh_process
        if was_forked and result.passed and mutant.number not in result.variants:
            trial = trial._replace(needs_fresh_process=True)
            result = self._timed_runner.run_trial(trial, old_test_count)
        record = self._records.setdefault(mutant, MutantRecord(is_reserve))
        record.add_trial(mutant, tests, result)
        return record

    def _list_changed_tests(self, mutant: Mutant, *, is_reserve: bool = False) -> list[TestId]:
        """Return the changed tests that can depend on the statement of `mutant`."""
        plan = self._plan
        covering_tests = plan.trace.list_covering_tests(mutant.number)
        is_shared = not covering_tests or (is_reserve and mutant.number in self._shared_statements)
        tests = self._exclude_foreign(plan.changed_tests if is_shared else covering_tests)
        unreliable_tests = set(self._controls.unreliable_tests)
        reliable = [t for t in tests if t in plan.changed_tests and t not in unreliable_tests]
        return list(sample_evenly(reliable, _MAX_TESTS_PER_TRIAL))

    def _select_old_tests(self, mutant: Mutant) -> Sequence[TestId]:
        record = self._records.get(mutant)
        tests = [
            test
            for test in self._exclude_foreign(self._plan.trace.list_covering_tests(mutant.number))
            if test not in self._plan.changed_tests and not (record and test in record.tried)
        ]
        suites: Sequence[str] = sorted({test.suite for test in tests})
        if len(tests) > _MAX_TESTS_PER_TRIAL or len(suites) > _MAX_SUITES_PER_TRIAL:
            # Not all of them can run, so the mutant cannot be a survivor and is worth less time.
            suites = sample_evenly(suites, _MAX_SAMPLED_SUITES)
        return sample_evenly([test for test in tests if test.suite in suites], _MAX_TESTS_PER_TRIAL)

    def _exclude_foreign(self, tests: Iterable[TestId]) -> list[TestId]:
        return [test for test in tests if test.suite not in self._runner.foreign_suites]

    def _find_tests_without_evidence(self) -> set[ChangedTest]:
        changed_tests = self._plan.changed_tests
        capable = {test for test in changed_tests.values() if test.expectations.can_give_evidence}
        asserted = (test for record in self._records.values() for test in record.asserted)
        effective = capable & set(map(changed_tests.get, asserted))
        is_enough = bool(effective) and not self._plan.needs_evidence_per_test
        return set() if is_enough else capable - effective
