"""What a change does to the project's definitions, files and lock files, besides its purpose."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

from msgspec import Struct


class Location(NamedTuple):
    path: str
    line: int | None = None
    line_text: str = ""


class ApiBreakKind(StrEnum):
    """The values are part of waiver fingerprints."""

    NAME_REMOVED = "name-removed"
    MODULE_REMOVED = "module-removed"
    MODULE_MOVED = "module-moved"
    ROUTE_REMOVED = "route-removed"
    PARAMETER_REMOVED = "parameter-removed"
    PARAMETER_RENAMED = "parameter-renamed"
    PARAMETER_MOVED = "parameter-moved"
    PARAMETER_REQUIRED = "parameter-required"


class ApiBreak(Struct, frozen=True):
    kind: ApiBreakKind
    name: str
    """The qualified name of the definition, the old path of the module, or `METHOD /path`."""
    location: Location
    parameter: str = ""
    new_name: str = ""
    """The new name of the parameter, or the new path of the module."""


class BrokenReference(Struct, frozen=True):
    target: str
    """The name of the removed definition, or the path of the removed file."""
    location: Location
    is_in_code: bool
    defining_path: str = ""
    """The file that defined `target`. Empty if `target` is a file."""
    new_path: str = ""
    """The new path of a renamed file."""


class MissingPath(NamedTuple):
    target: str
    """The path that `location` leads to, relative to the repository's root."""
    location: Location
    old_target: str = ""
    """The path that it led to before its file moved. Empty in a workflow."""


class DeadDefinition(NamedTuple):
    name: str
    location: Location


class DuplicateFunction(NamedTuple):
    name: str
    location: Location
    original_name: str
    original: Location


class StrayKind(Enum):
    BACKUP = auto()
    MERGE_LEFTOVER = auto()
    SCRATCH = auto()
    OUTPUT = auto()


class StrayFile(NamedTuple):
    path: str
    kind: StrayKind


class StaleLockFile(NamedTuple):
    path: str
    manifest: Location
    packages: tuple[str, ...]
    """The packages whose new requirements the lock file does not reflect."""
    update_command: str


class CandidateLimit(Struct, frozen=True):
    """How many candidates a rule examines, which bounds the time for a large change."""

    rule_id: str
    count: int
    plural_noun: str


class ReferenceFacts(Struct, frozen=True):
    broken_references: tuple[BrokenReference, ...] = ()
    missing_paths: tuple[MissingPath, ...] = ()
    dead_definitions: tuple[DeadDefinition, ...] = ()
    duplicate_functions: tuple[DuplicateFunction, ...] = ()
    stray_files: tuple[StrayFile, ...] = ()
    stale_lock_files: tuple[StaleLockFile, ...] = ()
    exceeded_limits: tuple[CandidateLimit, ...] = ()
