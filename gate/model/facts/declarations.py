"""The task's declarations that the code does not implement."""

from enum import Enum

from msgspec import Struct

from gate.model.task import Declaration


class GapKind(Enum):
    """The values are part of waiver fingerprints."""

    MISSING = "is missing"
    STUB = "is a stub"
    UNMOUNTED = "is on a router that no application mounts"
    UNDEFINED_HANDLER = "names a handler that does not exist"
    MISSING_FIELDS = "lacks"


class SpecGap(Struct, frozen=True):
    declaration: Declaration
    kind: GapKind
    evidence: str
    path: str | None = None
    line: int | None = None
    missing_fields: tuple[str, ...] = ()
    is_uncertain: bool = False
    """`evidence` quotes a mention of the missing declaration that the gate cannot interpret."""
