"""Which of the changed statements the tests execute, and which faults in them they detect."""

from collections.abc import Mapping
from enum import Enum, auto

from msgspec import Struct

from gate.model.mutation import ChangedTest, LineDiff
from gate.model.test_id import TestId


class FunctionEvidence(Struct, frozen=True):
    name: str
    """The qualified name. Empty for the code outside functions."""
    line: int
    """The line of its first changed statement."""
    statement_count: int
    executed_count: int
    mutant_count: int = 0
    detected_count: int = 0
    survivor_count: int = 0
    untried_reason: str | None = None
    """Why `mutant_count` is 0."""


class FileEvidence(Struct, frozen=True):
    """In a language whose statements are not parsed, each line of a report counts as one."""

    path: str
    functions: tuple[FunctionEvidence, ...] = ()
    missed_lines: tuple[int, ...] = ()
    """The first line of each statement that no test executed."""
    unmeasured_reason: str | None = None

    @property
    def statement_count(self) -> int:
        return sum(function.statement_count for function in self.functions)


class UndetectedMutant(Struct, frozen=True):
    path: str
    function: str
    diff: LineDiff
    passed_tests: tuple[TestId, ...]


class IneffectiveReason(Enum):
    NO_CHANGED_CODE_RAN = auto()
    NO_ASSERTIONS = auto()
    ONLY_TYPE_ASSERTIONS = auto()
    ASSERTIONS_PASS = auto()


class IneffectiveTests(Struct, frozen=True):
    reason: IneffectiveReason
    tests: tuple[ChangedTest, ...]
    example: UndetectedMutant | None = None


class TestEvidence(Struct, frozen=True, kw_only=True):
    files: tuple[FileEvidence, ...] = ()
    survivors: tuple[UndetectedMutant, ...] = ()
    ineffective_tests: IneffectiveTests | None = None
    detects_fault: Mapping[tuple[str, int], bool] = {}
    """By path and first line, whether a changed test failed an assertion on a mutant.

    A test is absent if that was not measured.
    """
    mutation_error: str | None = None
    """Why the executed statements were not mutated, or not all of them."""
    is_sampled: bool = False

    @property
    def statement_count(self) -> int:
        return sum(file.statement_count for file in self.files)

    @property
    def executed_count(self) -> int:
        return self.statement_count - sum(len(file.missed_lines) for file in self.files)
