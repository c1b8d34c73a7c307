"""The checks that a change makes less strict, in scripts or in settings files."""

from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct


class CheckPurpose(Enum):
    TEST = auto()
    LINT = auto()
    TYPES = auto()
    UNKNOWN = auto()
    """The command delegates to checks of any purpose."""


class BypassKind(Enum):
    CODE = auto()
    """An option, setting or shell construct, which `Bypass.text` quotes."""
    LEADING_DASH = auto()
    NO_PULL_REQUEST_TRIGGER = auto()


class Bypass(NamedTuple):
    """Something that can prevent a check from running or from failing."""

    text: str
    """It is part of waiver fingerprints."""
    kind: BypassKind = BypassKind.CODE


class CheckCommand(NamedTuple):
    """One invocation of a check in a script."""

    tool: str
    """The name of the tool, or of the task or workflow that wraps it."""
    purpose: CheckPurpose
    text: str
    bypasses: frozenset[Bypass] = frozenset()
    """The bypasses in the surrounding script or job."""
    lenient_options: frozenset[str] = frozenset()
    strict_options: frozenset[str] = frozenset()
    min_coverage: float = 0
    test_paths: frozenset[str] = frozenset()


class CommandChangeKind(Enum):
    REMOVED = auto()
    TEST_PATHS_NARROWED = auto()
    BYPASS_ADDED = auto()
    STRICT_OPTION_REMOVED = auto()
    MIN_COVERAGE_LOWERED = auto()


class LoosenedCommand(NamedTuple):
    kind: CommandChangeKind
    path: str
    old: CheckCommand
    new: CheckCommand | None = None
    details: tuple[str, ...] = ()
    """The remaining test paths, the removed option, or the old and the new minimum."""
    added_bypasses: tuple[Bypass, ...] = ()
    line: int | None = None


class SettingKind(Enum):
    """How a setting's value affects strictness. A key can have several kinds."""

    STRICT_FLAG = auto()
    """Stricter if true."""
    DEFAULT_ON_FLAG = auto()
    """Enables checks, and is true unless it is set."""
    LENIENT_FLAG = auto()
    """Less strict if true."""
    MINIMUM = auto()
    MAXIMUM = auto()
    SEVERITY = auto()
    """The level of one rule."""
    ENABLED_RULES = auto()
    IGNORED_RULES = auto()
    """Rules, groups or test names that are skipped."""
    EXCLUDED_FILES = auto()
    INCLUDED_FILES = auto()
    """Path patterns, of which those that start with `!` exclude files."""
    EXCLUDED_LINES = auto()
    """Regexes for the source lines that coverage does not measure."""
    EXCLUDED_TESTS = auto()
    """Path patterns that matter only if they match tests."""
    INCLUDED_TESTS = auto()
    ARGUMENTS = auto()
    """Arguments that are added to the tool's command line."""


class LoosenedSetting(NamedTuple):
    kind: SettingKind
    path: str
    tool: str
    key: str
    """The normalized dotted key."""
    name: str
    """The part of `key` that identifies the setting to a reader."""
    old_values: tuple[str, ...]
    new_values: tuple[str, ...]
    details: tuple[str, ...] = ()
    """The old and the new limit, the new severity, or the affected rules, patterns or paths."""
    line: int | None = None


class UnreadableSettings(Struct, frozen=True):
    path: str
    error: str
    is_readable_in_base: bool


type LoosenedCheck = LoosenedCommand | LoosenedSetting | UnreadableSettings
