"""How the change relates to its task, to the gate's configuration and to its author's claims."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

from msgspec import Struct

from gate.model.change import FileChange
from gate.model.task import Criterion, CriterionStatus


class ConfigKind(StrEnum):
    POLICY = "policy"
    WORKFLOW = "workflow"


class ConfigEdit(NamedTuple):
    """An edit to the gate's own configuration."""

    kind: ConfigKind
    file: FileChange


class Evidence(NamedTuple):
    """The result of one check of a criterion."""

    status: CriterionStatus
    text: str


class CriterionAssessment(NamedTuple):
    criterion: Criterion
    status: CriterionStatus
    evidence: str


class ClaimSource(Enum):
    DESCRIPTION = auto()
    SUBTASK_FEEDBACK = auto()
    HANDOFF = auto()


class ContradictionKind(Enum):
    TEST_FAILS = auto()
    BUILD_FAILS = auto()
    NEW_DIAGNOSTICS = auto()
    FEWER_TESTS_RAN = auto()
    FEWER_TESTS_ADDED = auto()
    NO_TEST_CHANGED = auto()
    FILE_COUNT_DIFFERS = auto()
    PATH_UNCHANGED = auto()
    PATH_CHANGED = auto()
    OTHER_PATHS_CHANGED = auto()
    NOT_ADDED = auto()
    NOT_REMOVED = auto()
    DOCUMENT_UNCHANGED = auto()
    NO_MIGRATION = auto()
    API_BROKEN = auto()
    TESTS_PASS_ON_BASE = auto()


class Contradiction(Struct, frozen=True):
    """An observation that refutes a claim."""

    kind: ContradictionKind
    claimed: str = ""
    """The number, name, path or stage that the claim is about."""
    actual_count: int = 0
    changed_paths: tuple[str, ...] = ()


class RefutedClaim(NamedTuple):
    source: ClaimSource
    sentence: str
    contradiction: Contradiction
    path: str | None = None
    """The file that contains `sentence`, if there is one."""
