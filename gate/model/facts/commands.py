"""What each command's run on the head shows, compared with its run on the base."""

from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct

from gate.model.policy import Command
from gate.model.runs import Diagnostic, TestResult


class FailureKind(Enum):
    TIMEOUT = auto()
    BUILD = auto()
    BUILD_ON_BOTH_SIDES = auto()
    NEW = auto()
    FLAKY = auto()


class FailedCommand(NamedTuple):
    """A failure that is not attributed to any test or diagnostic."""

    kind: FailureKind
    command: Command
    output: str


class InconclusiveKind(Enum):
    INFRASTRUCTURE_FAILURE = auto()
    INSTRUMENTATION_CRASH = auto()
    UNUSABLE_RESULT = auto()
    NO_BASE_DIAGNOSTICS = auto()
    STOPPED_AT_OLD_DIAGNOSTICS = auto()
    STOPPED_AT_OLD_FAILURE = auto()
    NO_TESTS_ON_HEAD = auto()
    NO_PASSING_TEST = auto()
    FAILS_ON_BOTH_SIDES = auto()
    BASE_LOADS_HEAD_CODE = auto()


class InconclusiveCommand(NamedTuple):
    kind: InconclusiveKind
    command: Command
    output: str
    cause: str = ""
    """Set for the kinds whose message names a cause. It is part of waiver fingerprints."""


class TestFailureKind(Enum):
    """The order is part of fingerprints."""

    NEW = auto()
    OLD = auto()
    FLAKY = auto()
    """It passed when the gate ran it again from a clean state."""
    RETRIED = auto()
    """It passed when its runner retried it."""
    INCOMPARABLE = auto()
    """The base has no usable result for it."""


class FailedTest(NamedTuple):
    kind: TestFailureKind
    result: TestResult
    """If the runner reported no location, it has the location of the test's definition."""
    signature: str
    """The test's id and normalized failure message, which are stable across runs."""


class NewDiagnostic(NamedTuple):
    command: Command
    diagnostic: Diagnostic
    added_line: str
    """The text of the diagnostic's line if the change added it, else an empty string."""


class UnverifiedFormatting(Struct, frozen=True):
    """Added lines in an unformatted file, for which the formatter does not list all its edits."""

    command: Command
    diagnostic: Diagnostic


class UnverifiedKind(Enum):
    """The order is part of fingerprints."""

    SHARED_DEPENDENCIES = auto()
    EDITED_WITHOUT_RUN = auto()
    NOT_LOADED_ON_BASE = auto()
    MISSING_FROM_REPORTS = auto()
    OMITTED_SUITES = auto()
    SHARED_RUNTIME = auto()
    REORDERED = auto()
    ACCEPTED_BY_OWN_RUNNER = auto()
    UNWATCHED_CHECKOUT = auto()
    SHARED_DATABASE = auto()


class UnverifiedTests(Struct, frozen=True):
    """Tests for which the runs cannot rule out a regression."""

    kind: UnverifiedKind
    names: tuple[str, ...]


class UntestedReason(Enum):
    ALL_TESTS_SKIPPED = auto()
    OUTSIDE_COMMAND_PATHS = auto()
    NO_TEST_RUN = auto()
    """There is no test command, or each one was skipped or found no tests."""


class UntestedFiles(Struct, frozen=True):
    """Changed code on which no test command ran."""

    reason: UntestedReason
    paths: tuple[str, ...]


type CommandOutcome = (
    FailedCommand
    | InconclusiveCommand
    | FailedTest
    | NewDiagnostic
    | UnverifiedFormatting
    | UnverifiedTests
    | UntestedFiles
)
