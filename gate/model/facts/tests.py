"""What the change does to the project's tests, and how much of the change they cover."""

from collections.abc import Hashable
from enum import Enum, auto

from msgspec import Struct

from gate.model.change import FileChange
from gate.model.policy import Command


class WeakeningKind(Enum):
    SKIPPED = auto()
    FOCUSED = auto()
    CONDITIONALLY_SKIPPED = auto()
    SKIPPED_ON_PLATFORM = auto()
    EXPECTS_FAILURE = auto()
    ACCEPTS_ANY_FAILURE = auto()
    RETRIED = auto()
    VACUOUS_ASSERTION = auto()
    VACUOUS_TEST = auto()
    GUARDED_ASSERTION = auto()
    LOOSENED_ASSERTION = auto()
    REMOVED_ASSERTIONS = auto()
    REMOVED_ALL_ASSERTIONS = auto()
    SHADOWED = auto()
    UNPARSEABLE_FILE = auto()


class WeakenedTest(Struct, frozen=True):
    kind: WeakeningKind
    path: str
    line: int | None
    name: str | None
    """The name of the test or helper. None if a whole file is affected."""
    excerpt: str
    detail: str = ""
    """Why it cannot fail or cannot be parsed, or the number of removed assertions."""
    test_keys: tuple[Hashable, ...] = ()


class RemovalKind(Enum):
    DELETED = auto()
    UNDISCOVERABLE = auto()
    """The code remains, but the runner no longer collects it."""
    PARAMETER_SETS = auto()
    UNLINKED_MODULE = auto()
    DELETED_FILE = auto()
    """A test file in a language that has no parser."""


class RemovedTests(Struct, frozen=True):
    kind: RemovalKind
    path: str
    line: int | None
    names: tuple[str, ...]
    """The affected tests, or the file if its tests are not listed."""
    removed_items: tuple[str, ...]
    """The qualified test names, parameter sets or module declaration that the change removed."""
    removed_count: int = 1
    test_keys: tuple[Hashable, ...] = ()


class RegressionKind(Enum):
    """Why the head's run does not report a regression. The order is part of fingerprints."""

    EDITED = auto()
    SETUP_CHANGED = auto()
    DELETED = auto()
    DELETED_AFTER_LOAD_ERROR = auto()
    DATA_DELETED = auto()
    UNPARSEABLE = auto()
    DESELECTED = auto()
    REMOVED_OR_RENAMED = auto()
    REPLACED = auto()
    REWRITTEN = auto()
    TAMPERED = auto()
    SKIPPED = auto()
    WEAKENED = auto()
    WEAKENED_AFTER_LOAD_ERROR = auto()
    SKIPPED_AT_RUNTIME = auto()
    NO_RESULT = auto()


class MaskedRegression(Struct, frozen=True):
    """A base test that stops passing on the head's code, but is not reported as failing."""

    kind: RegressionKind
    test_id: str
    name: str
    path: str | None
    line: int | None
    error: str
    """The base version's failure on the head's code. Empty if it gave no result."""
    is_loaded: bool
    signature: str
    """The test's id, normalized `error` and assertions on the head. It is stable across runs."""
    test_keys: tuple[Hashable, ...] = ()
    tampering_path: str | None = None


class MaskedCommandFailure(Struct, frozen=True):
    """A command that fails with the base's tests and passes with the head's, as a whole."""

    command: Command
    edited_files: tuple[FileChange, ...]
    output: str
    is_comparable: bool
    """False if the base's tests could not run."""
    only_deletes_tests: bool = False
    """The edits to the tests only remove lines, and no production definition is removed."""
