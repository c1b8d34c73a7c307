"""Accumulates what the trials of one mutant have shown."""

from collections.abc import Collection, Set
from dataclasses import dataclass, field

from gate.execution.evidence.trial_result import TrialResult
from gate.model.mutation import Mutant, MutantOutcome, MutantResult
from gate.model.test_id import TestId


@dataclass
class MutantRecord:
    is_reserve: bool
    is_executed: bool = False
    variant: str = ""
    """Empty until the mutant has been executed with an effect."""
    tried: set[TestId] = field(default_factory=set)
    passed: set[TestId] = field(default_factory=set)
    failed: set[TestId] = field(default_factory=set)
    asserted: set[TestId] = field(default_factory=set)
    is_inconclusive: bool = False
    """A test that passes on the head was skipped, or failed before it reached the mutant."""
    timed_out: bool = False
    crashed: bool = False
    is_confirmed: bool = False

    @property
    def is_undetected(self) -> bool:
        may_be_detected = self.failed or self.crashed or self.timed_out or self.is_inconclusive
        return bool(self.variant) and not may_be_detected

    def add_trial(self, mutant: Mutant, tests: Collection[TestId], result: TrialResult) -> None:
        """`tests` are those that the trial selected."""
        self.is_executed |= mutant.number in result.variants
        is_unreached = mutant.number not in result.variants and not result.has_passed
        self.is_inconclusive |= is_unreached or bool(result.skipped)
        # Without proof that the mutant had an effect, the tests' results are not about it.
        if variant := result.variants.get(mutant.number):
            self.variant = self.variant or variant
            self.tried |= result.passed | (result.failed or set(tests))
            self.passed |= result.passed.intersection(tests)
            self.failed |= result.failed
            self.asserted |= result.asserted & result.failed
            self.timed_out |= result.timed_out
            self.crashed |= result.crashed

    def create_result(self, mutant: Mutant, unreliable_tests: Set[TestId]) -> MutantResult | None:
        failed = self.failed - unreliable_tests
        if failed or self.crashed:
            outcome = MutantOutcome.DETECTED
        elif self.timed_out:
            outcome = MutantOutcome.TIMED_OUT
        elif self.is_undetected:
            outcome = MutantOutcome.SURVIVED if self.is_confirmed else MutantOutcome.UNDETECTED
        else:
            return None
        return MutantResult(
            mutant.number,
            mutant.describe(self.variant),
            outcome,
            passed_tests=tuple(sorted(self.passed)),
            crashed_tests=tuple(sorted(failed - self.asserted)),
            asserting_tests=tuple(sorted(failed & self.asserted)),
            is_reserve=self.is_reserve,
        )
