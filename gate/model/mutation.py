"""The mutants to try on the changed statements, and what the tests made of them."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from msgspec import Struct

from gate.model.test_id import TestId
from gate.model.tracing import Statement, TextEdit, Trace


class LineDiff(NamedTuple):
    """A mutation as it is shown to the user."""

    line: int
    original: str
    mutated: str


class Mutant(Struct, frozen=True, eq=False):
    """One fault in one statement.

    Some mutants choose a replacement that suits the type of a value when they are executed. They
    report that choice, their variant, which `create_edits` and `describe` then take.
    """

    number: int
    """The number of `statement`."""
    statement: Statement
    rank: int
    """The index of its operator. A survivor with a lower rank is more likely to matter."""
    is_reportable: bool
    is_switchable: bool
    """Without a variant, its edits have no effect unless a trial activates it."""
    create_edits: Callable[[str | None], Sequence[TextEdit]]
    describe: Callable[[str], LineDiff]


class Expectations(NamedTuple):
    """What a test checks, as far as its source shows."""

    has_assertions: bool = False
    """An assertion that no error occurs does not count: a crash fails any test."""
    asserts_values: bool = False
    """It asserts more than that values exist or have a type."""
    asserts_exact_value: bool = False
    asserts_class: bool = False
    """It asserts no value, but that a result is an instance of a specific class."""
    expects_no_error: bool = False
    """It asserts no value, and an assertion, its name or a comment says that no error may occur."""

    @property
    def can_give_evidence(self) -> bool:
        """A test without known assertions may have some that only its failure reveals."""
        return self.asserts_values or not self.has_assertions

    @property
    def can_reproduce_fault(self) -> bool:
        return self.asserts_values or self.asserts_class or self.expects_no_error


class ChangedTest(NamedTuple):
    """A test that the change adds or edits. Its parameter sets and subtests share one record."""

    path: str
    line: int
    name: str
    runtime: str
    is_added: bool
    expectations: Expectations


class MutationPlan(Struct, frozen=True):
    trace: Trace
    changed_tests: Mapping[TestId, ChangedTest]
    all_suites: frozenset[str]
    failing_tests: frozenset[TestId]
    """The tests that fail without a mutant."""
    skipped_tests: frozenset[TestId]
    """The tests that the head skips."""
    sample: Sequence[Sequence[Mutant]]
    """The candidates of each sampled statement. The first one that has an effect is its mutant."""
    reserve: Sequence[Mutant]
    """Further mutants, which are tried only on changed tests that have detected none so far."""
    needs_evidence_per_test: bool
    is_sampled: bool
    """There are more covered statements than the policy's `max_mutants`."""
    max_reserve_trials: int
    timeout: float
    suite_seconds: float
    """How long the test command took on the head."""
    earlier_results: Mapping[int, MutantResult] = {}
    """By statement number, the detections of the previous check that no edit has affected."""

    @property
    def changed_suites(self) -> frozenset[str]:
        return frozenset(test.suite for test in self.changed_tests)


class MutantOutcome(StrEnum):
    DETECTED = auto()
    UNDETECTED = auto()
    """No test that was run on it failed."""
    SURVIVED = auto()
    """Every file with a covering test also passed with it in a fresh process."""
    TIMED_OUT = auto()


class MutantResult(Struct, frozen=True):
    number: int
    """The number of its statement."""
    diff: LineDiff
    outcome: MutantOutcome
    passed_tests: tuple[TestId, ...] = ()
    crashed_tests: tuple[TestId, ...] = ()
    asserting_tests: tuple[TestId, ...] = ()
    """The tests that failed an assertion."""
    is_reserve: bool = False


class MutationResults(Struct, frozen=True):
    mutants: tuple[MutantResult, ...] = ()
    is_sampled: bool = False
    error: str | None = None
    """Why the plan was not completed. The absence of evidence then means nothing."""
    isolated_tests: frozenset[TestId] = frozenset()
    """The changed tests that passed in a control run, without the rest of the test suite."""
    sample_numbers: frozenset[int] = frozenset()
    """The statements in the plan's `sample`, whether or not one of their mutants had an effect."""
