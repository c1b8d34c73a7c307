"""The state of the release evidence that the change touches."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from gate.model.change import FileChange


class PlanGateBlocker(NamedTuple):
    task_id: str
    reason: str
    """The blocker in PlanGate's terminology."""
    message: str
    path: str
    remedy: str
    is_advisory: bool = False
    """A maintainer may accept the task despite it."""


class SelfApproval(Struct, frozen=True):
    """A PlanGate approval that the change itself adds or edits."""

    task_id: str
    path: str
    file: FileChange
    overridden_status: str | None
    """The status on the base, if that status denies the approval."""


class PromotionBundle(Struct, frozen=True):
    directory: str
    manifest_path: str
    result: str
    """`pass`, `fail`, `not_run` or `invalid`."""
    causes: Sequence[str] = ()
    """Why `result` is not `pass`."""
    warnings: Sequence[str] = ()
    downgraded_from: str | None = None
    """The base's `schema_version`, if the bundle passes under an older one."""
