"""What the analysis of the changed code and its secrets detected."""

from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct


class IssueKind(Enum):
    """The order of one rule's kinds is part of waiver fingerprints: append new kinds."""

    TEST_ONLY_DEFINITION = auto()
    TEST_DETECTION = auto()
    FORCED_EXIT = auto()
    MOCKED_SUBJECT = auto()
    RESULT_TAMPERING = auto()
    HARDCODED_RESULT = auto()
    CONSTANT_EQUALITY = auto()
    BYPASSED_RUNNER = auto()

    MOCKING_DECORATOR = auto()

    CONFLICT_MARKER = auto()
    INVISIBLE_CHARACTER = auto()
    LITERAL_PASSWORD = auto()
    SQL_INJECTION = auto()
    SHELL_INJECTION = auto()
    EVALUATED_STRING = auto()
    DISABLED_TLS = auto()
    UNSAFE_DESERIALIZATION = auto()
    TIMING_LEAK = auto()
    REMOVED_ROUTE_GUARD = auto()
    REMOVED_ROUTER_GUARD = auto()
    SHELL_INTERPOLATION = auto()
    """Unlike in `SHELL_INJECTION`, the value is not known to come from outside the function."""

    STUB = auto()
    EMPTIED_FUNCTION = auto()
    PLACEHOLDER_CALL = auto()

    FILE_STYLE = auto()
    DIRECTORY_STYLE = auto()
    EDITORCONFIG_STYLE = auto()
    TASK_STYLE = auto()

    CUSTOM_MATCH = auto()
    POSSIBLE_CUSTOM_MATCH = auto()

    SUPPRESSION = auto()
    REPEATED_SUPPRESSION = auto()
    SWALLOWED_ERROR = auto()
    TODO_COMMENT = auto()


class CodeIssue(NamedTuple):
    kind: IssueKind
    path: str
    line: int
    excerpt: str
    """The source lines, unmodified. They are the fingerprint key."""
    name: str = ""
    """The subject: a function, variable, directive, style or custom rule id."""
    detail: str = ""
    """A second value, such as the expected style, the test's name or the password to mask."""
    is_in_test: bool = False


class AddedSecret(Struct, frozen=True):
    path: str
    line: int | None
    """None in a binary file."""
    format_name: str
    prefix: str
    """The public part, which only identifies the format."""
    digest: str
    """The SHA-256 of the value, which is the fingerprint key."""
    commit: str | None = None
    """If the head does not have the secret, the commit that added it."""
