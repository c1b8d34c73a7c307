"""What one check stores about a command for the next check of the same checkout."""

from collections.abc import Mapping
from copy import replace
from typing import NamedTuple

from msgspec import Struct

from gate.model.mutation import MutantResult
from gate.model.runs import Run
from gate.model.test_id import TestId


class TracedStatement(NamedTuple):
    key: str
    """See `StatementKeys`."""
    path: str
    line: int
    tests: tuple[TestId, ...]
    """A sample of the tests that executed it."""


class DetectedMutant(NamedTuple):
    result: MutantResult
    """Its line is relative to the first line of its statement."""
    digest: str
    """Identifies the code that the detecting tests executed."""


class CommandRecord(Struct, frozen=True):
    inputs_key: str | None = None
    """The `CheckInputs.base_key` for which `base_runs`, `mutants` and `added_tests` hold."""
    base_runs: Mapping[str, Run] = {}
    """By the id of their request."""
    mutants: Mapping[str, DetectedMutant] = {}
    """By the key of their statement."""
    added_tests: frozenset[TestId] = frozenset()
    statements: tuple[TracedStatement, ...] = ()
    failures: frozenset[tuple[TestId, str]] = frozenset()
    """The new failures, each with its comparable message."""
    isolated_tests: frozenset[TestId] = frozenset()
    """The tests that have passed together in a selection, so they depend on no others."""
    seconds: float = 0
    """How long the whole command took."""
    priority_seconds: float = 0
    """How long it took with only the priority tests."""

    @property
    def without_results(self) -> CommandRecord:
        """This record without the fields that hold only for `inputs_key`."""
        return replace(self, base_runs={}, mutants={}, added_tests=frozenset())
