"""The changed statements, and the record of which tests executed them."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from gate.model.test_id import TestId


class TextEdit(NamedTuple):
    """Replaces the characters from `start` up to `stop`."""

    start: int
    stop: int
    text: str


class Statement(Struct, frozen=True):
    """A changed, executable statement of production code."""

    path: str
    offset: int
    lines: tuple[int, ...]
    """Its own lines, without those of the statements that it contains."""
    runtime: str
    """See `StatementSyntax.runtime`."""
    is_declaration: bool = False
    """It only binds a name while its module loads, so its execution proves nothing."""
    is_diagnostic: bool = False
    """It only logs or measures time, so it is not mutated."""

    @property
    def is_logic(self) -> bool:
        return not (self.is_declaration or self.is_diagnostic)


class ProbePlan(Struct, frozen=True):
    """The statements to trace. Everywhere, a statement's number is its index in `statements`."""

    statements: tuple[Statement, ...] = ()
    probed_sources: Mapping[str, str] = {}
    """The text, with probes, that replaces each file whose runtime cannot report lines."""


class Trace(Struct, frozen=True):
    """The statements of a `ProbePlan` that one run executed."""

    runtimes: frozenset[str] = frozenset()
    """The runtimes in which a test runner was traced."""
    untraced: Mapping[str, str] = {}
    """Why a runtime or a file could not be traced, by its name or path."""
    tests: tuple[TestId, ...] = ()
    """The tests that passed and executed a statement."""
    test_indexes: Mapping[int, tuple[int, ...]] = {}
    """The indexes into `tests`, for each statement that was executed at all."""
    shared: frozenset[int] = frozenset()
    """The statements that were executed outside a known test, as during an import."""

    def list_covering_tests(self, statement_number: int) -> list[TestId]:
        return [self.tests[index] for index in self.test_indexes.get(statement_number, ())]
