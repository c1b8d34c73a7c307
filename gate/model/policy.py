"""The policy: the settings that apply to every pull request of a repository."""

import re
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from msgspec import Struct, field

from gate.model.findings import Dimension, Level, Rule
from gate.support.patterns import PathPatterns

Stage = Literal["setup", "build", "typecheck", "lint", "test", "criterion"]

STAGES: tuple[Stage, ...] = ("setup", "build", "typecheck", "lint", "test")
CONVENTION_SOURCE = "convention"
"""The `Command.source` of a detected command that none of the project's scripts runs."""
DEFAULT_TIMEOUT = 20 * 60
DEFAULT_WEIGHTS = {
    Dimension.PROJECT_FIT: 0.15,
    Dimension.STYLE: 0.15,
    Dimension.REQUIREMENTS: 0.25,
    Dimension.COMPLETENESS: 0.20,
    Dimension.FOCUS: 0.15,
    Dimension.SCOPE: 0.10,
}


class Command(Struct, frozen=True):
    stage: Stage
    run: str | None
    """None if other CI steps or jobs produce the reports."""
    cwd: str = "."
    paths: tuple[str, ...] = ()
    """Path patterns. If any are given, the command runs only if a changed file matches."""
    report: tuple[str, ...] = ()
    """The globs of its test or lint reports, relative to `cwd`."""
    coverage: tuple[str, ...] = ()
    timeout: float = DEFAULT_TIMEOUT
    source: str | None = None
    """The file in which it was detected. None if a policy or a task names it."""
    install_command: str = ""
    """Installs the packages of a detected command's project."""

    @property
    def is_optional(self) -> bool:
        """Whether the check can continue without it if its tool is not installed."""
        return self.source is not None and self.stage != "setup"

    @property
    def label(self) -> str:
        """The full name. Its format is part of waiver fingerprints."""
        name = (self.run or ", ".join(self.report + self.coverage)).strip()
        return name if self.cwd == "." else f"{name} (in {self.cwd})"

    @property
    def display_name(self) -> str:
        """The label without a leading assignment to `PATH`, as for a virtual environment."""
        return re.sub(r"""^PATH=(?:"[^"]*"|[^\s";&|])++ ++(?=[\w./])""", "", self.label)


class RuleSetting(Struct, frozen=True):
    level: Level | Literal["off"] | None = None
    ignore: PathPatterns = PathPatterns()


class CustomRule(Struct, frozen=True):
    """A user-defined rule: an ast-grep `pattern` with its `language`, or a `regex`."""

    id: str
    message: str
    pattern: str | None = None
    language: str | None = None
    regex: str | None = None
    paths: PathPatterns = field(default_factory=PathPatterns)
    level: Level = Level.WARN
    dimension: Dimension = Dimension.PROJECT_FIT
    points: float = 1
    remedy: str | None = None


class ModelReviewConfig(Struct, frozen=True):
    """The language model that reviews the change for the Harness Score."""

    model: str
    api: Literal["openai", "anthropic"] = "openai"
    url: str | None = None
    max_tokens: int = 30_000
    timeout: float = 120


class PolicyLocation(NamedTuple):
    """A file that `extends` names."""

    path: str
    repository: str = ""
    """`OWNER/REPO`, or empty for the repository that is checked."""
    ref: str = ""

    def __str__(self) -> str:
        return f"{self.repository}/{self.path}@{self.ref}" if self.repository else self.path


type RemotePolicyReader = Callable[[PolicyLocation], bytes]
"""Reads a file in another repository, or raises GateError."""


class TestEvidenceSettings(Struct, frozen=True):
    coverage: bool = True
    mutation: bool = True
    max_mutants: int = 30
    timeout: float = 300
    """The seconds that all mutants of one test command may take."""


class Policy(Struct, frozen=True):
    source: str | None = None
    """The path of the policy file, or None for the default policy."""
    extended_paths: tuple[str, ...] = ()
    """The files in this repository that the policy extends."""
    digest: str | None = None
    toolchain: tuple[Command, ...] | None = None
    """None if the commands are to be detected."""
    out_of_scope: PathPatterns = field(default_factory=PathPatterns)
    rules: Mapping[str, RuleSetting] = field(default_factory=dict)
    custom_rules: tuple[CustomRule, ...] = ()
    pass_threshold: float = 8.0
    fail_threshold: float = 6.0
    weights: Mapping[Dimension, float] = field(default_factory=DEFAULT_WEIGHTS.copy)
    borderline: Literal["allow", "approve"] = "allow"
    require_task: bool = False
    self_waive: bool = False
    review: ModelReviewConfig | None = None
    test_evidence: TestEvidenceSettings = TestEvidenceSettings()
    notices: tuple[str, ...] = ()
    """Messages that explain why this policy was selected."""

    def is_defined_in(self, path: str) -> bool:
        return path == self.source or path in self.extended_paths

    def always_blocks(self, rule: Rule) -> bool:
        setting = self.rules.get(rule.id, RuleSetting())
        return (setting.level or rule.level) == Level.BLOCK and not setting.ignore

    def is_enabled(self, rule_id: str) -> bool:
        return rule_id not in self.rules or self.rules[rule_id].level != "off"
