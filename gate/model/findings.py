"""Rules, their findings, and waivers."""

from collections.abc import Hashable, Iterable
from enum import IntEnum, StrEnum, auto

from msgspec import Struct


class Level(StrEnum):
    """In descending order of severity."""

    BLOCK = "block"
    REVIEW = "review"
    WARN = "warn"
    NOTE = "note"


class Dimension(StrEnum):
    PROJECT_FIT = "project_fit"
    STYLE = "style"
    REQUIREMENTS = "requirements"
    COMPLETENESS = "completeness"
    FOCUS = "focus"
    SCOPE = "scope"


class ParseDepth(IntEnum):
    """How much of a file's new code was parsed."""

    NONE = auto()
    LINES = auto()
    """Only the lines that contain a detector's keyword were parsed, each separately."""
    FILE = auto()


class Example(Struct, frozen=True):
    """A pull request that changes one file from `before` (None for a new file) to `after`."""

    path: str
    after: str
    before: str | None = None


class Rule(Struct, frozen=True, kw_only=True):
    id: str
    noun: str = ""
    """The name of one finding, as in "1 hidden failure"."""
    plural: str = ""
    """An irregular plural of `noun`. If there is no `noun`, it is shown without a count."""
    dimension: Dimension
    level: Level
    points: float = 3
    """The cost of each finding. For a blocking rule, it applies if the policy lowers the level."""
    max_points: float = 10
    required_depth: ParseDepth = ParseDepth.NONE
    """If a policy makes the rule block, it also blocks each file that was parsed less deeply."""
    summary: str
    """The condition that triggers the rule, in one sentence."""
    details: str = ""
    """What the rule reports and what it ignores, in Markdown."""
    remedy: str
    bad: Example | None = None
    good: Example | None = None

    def create_finding(
        self,
        message: str,
        *,
        evidence: str,
        path: str | None = None,
        line: int | None = None,
        remedy: str | None = None,
        level: Level | None = None,
        points: float | None = None,
        fingerprint_key: str | None = None,
        sort_key: str = "",
        test_keys: Iterable[Hashable] = (),
    ) -> Finding:
        return Finding(
            rule=self,
            level=level or self.level,
            points=self.points if points is None else points,
            path=path,
            line=line,
            message=message,
            evidence=evidence.strip() or message,
            remedy=remedy or self.remedy,
            fingerprint_key=evidence if fingerprint_key is None else fingerprint_key,
            sort_key=sort_key or message,
            test_keys=frozenset(test_keys),
        )


class Finding(Struct, frozen=True):
    rule: Rule
    level: Level
    points: float
    path: str | None
    line: int | None
    message: str
    """One plain sentence. Backticks mark code; nothing else in it is markup."""
    evidence: str
    """The complete excerpt. It is truncated only after redaction."""
    remedy: str
    fingerprint_key: str
    """The reported content, without line numbers or commit ids. A waiver is bound to it."""
    sort_key: str
    """Orders the findings of one rule at one location. It defaults to the message.

    Findings that also share a `fingerprint_key` are numbered in this order, and the number is part
    of the fingerprint. A rule that can emit such findings passes a key that never changes.
    """
    test_keys: frozenset[Hashable] = frozenset()
    """The affected tests. If another rule's blockers cover them all, this finding is dropped."""
    is_redundant_with_blocker: bool = False
    """The finding is dropped while the result has an active blocker, which implies it."""


class Waiver(Struct, frozen=True):
    """A maintainer's decision to accept one finding."""

    fingerprint: str
    by: str
    reason: str
