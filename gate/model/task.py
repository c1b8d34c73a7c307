"""What a pull request is required to do, independent of the format that the task is written in."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from msgspec import Struct, field

from gate.model.policy import Command, Stage
from gate.support.patterns import PathPatterns

type Trust = Literal["agreed", "self-declared"]
type Progress = Literal["planned", "started", "finished"]
type CriterionStatus = Literal["met", "unmet", "unverified"]
type DeclarationKind = Literal["model", "endpoint", "component", "file"]

NO_EVIDENCE = "No test or check is linked to it."
"""The evidence of an unverified criterion about which nothing is known."""


class Verification(Struct, frozen=True):
    """The `verify` key of a criterion. Every check that is set must pass."""

    test: str | None = None
    run: str | None = None
    exists: str | None = None
    contains: str | None = None
    lacks: str | None = None
    search_pattern: str | None = None
    """The path pattern of the files that `contains` and `lacks` search."""
    untrusted_run: str | None = None
    """A `run` command that is not executed, because its source may not define commands."""

    def to_document(self) -> dict[str, str]:
        """Return the checks by their keys in a task file, without `untrusted_run`."""
        checks = {
            "test": self.test,
            "run": self.run,
            "exists": self.exists,
            "contains": self.contains,
            "lacks": self.lacks,
            "in": self.search_pattern,
        }
        return {key: value for key, value in checks.items() if value}


class Criterion(Struct, frozen=True):
    description: str
    id: str | None = None
    """An id that tests can cite (`FR-001`), or a built-in criterion's name (`no_regression`)."""
    verify: Verification | None = None
    group: str | None = None
    """The id of its user story or requirement, which subtasks can refer to."""
    preserves_behavior: bool = False
    """It requires existing behavior to stay unchanged, so its test also passes on the base."""
    is_self_declared: bool = False


class Subtask(Struct, frozen=True):
    id: str
    description: str
    status: str = "pending"
    files: tuple[str, ...] = ()
    criterion_ids: tuple[str, ...] = ()
    """The ids or groups of the criteria that it implements."""
    mentioned_paths: tuple[str, ...] = ()
    is_optional: bool = False
    claimed_stages: tuple[Stage, ...] = ()
    """The stages that its feedback reports as passed."""

    @property
    def is_done(self) -> bool:
        return self.status.strip().lower() in ("completed", "complete", "done")

    @property
    def is_open(self) -> bool:
        return not (self.is_done or self.is_optional)


class Declaration(NamedTuple):
    """An element that the task requires in the code. The field order is part of `prompt_hash`."""

    kind: DeclarationKind
    name: str
    """For an endpoint, its method and path: `GET /orders/:id`."""
    fields: tuple[str, ...] = ()


class Task(Struct, frozen=True):
    goal: str
    source: str
    """Where the task is defined, as display text."""
    trust: Trust = "self-declared"
    type: str | None = None
    in_scope: tuple[str, ...] = ()
    """The unparsed entries: path patterns and prose."""
    out_of_scope: tuple[str, ...] = ()
    criteria: tuple[Criterion, ...] = ()
    subtasks: tuple[Subtask, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    code_style: Mapping[str, str] = field(default_factory=dict)
    toolchain: tuple[Command, ...] = ()
    source_files: tuple[str, ...] = ()
    """The files in the repository that define the task."""
    is_from_issue: bool = False
    """An issue defines the task, or one of the tasks that it combines."""
    wording_changes: tuple[str, ...] = ()
    """The pull request's edits to the wording of this agreed task."""
    mentioned_paths: tuple[str, ...] = ()
    """The paths in its prose. They are the inferred scope if `in_scope` has no path pattern."""
    is_phased: bool = False
    """It is implemented over several pull requests, each of which completes some subtasks."""
    is_idle: bool = False
    """It is phased, and the pull request completes none of its open subtasks."""
    progress: Progress = "started"
    has_earlier_work: bool = False
    """Pull requests that are already merged may have implemented a part of it."""
    parse_errors: tuple[str, ...] = ()
    original_tasks: tuple[Task, ...] = ()
    """The complete tasks that it is derived from: the agreed ones, else the self-declared ones."""

    @property
    def is_agreed(self) -> bool:
        return self.trust == "agreed"

    @property
    def is_fix(self) -> bool:
        return self.type in ("bug-fix", "security-fix")

    @property
    def needs_proof(self) -> bool:
        """Whether some of its evidence requires a test that fails without the change."""
        return self.is_fix or any(
            criterion.verify is None or (criterion.is_self_declared and criterion.verify.test)
            for criterion in self.criteria
        )


class Boundary(Struct, frozen=True):
    """A task's scope entries, separated into path patterns and prose."""

    in_scope: PathPatterns = PathPatterns()
    out_of_scope: PathPatterns = PathPatterns()
    in_scope_prose: tuple[str, ...] = ()
    out_of_scope_prose: tuple[str, ...] = ()
    is_inferred: bool = False
    """`in_scope` was inferred from paths in prose, so a change outside it is only a warning."""


class Issue(Struct, frozen=True):
    """An issue that the pull request closes."""

    reference: str
    title: str
    body: str
    is_agreed: bool
    """Only users with write access wrote it, or edited it after the pull request was opened."""
