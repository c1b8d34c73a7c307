"""Requests to run the project's commands, and their results."""

from collections.abc import Container, Iterator, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct, field

from gate.model.mutation import ChangedTest, MutationPlan, MutationResults
from gate.model.policy import Command, Stage
from gate.model.test_id import TestId
from gate.model.tracing import ProbePlan, Statement, Trace
from gate.model.tree import FileTree

PREPARATION_STAGES = ("setup", "build")
"""The stages that run first. A failure in one stops the rest."""
LINT_STAGES = ("lint", "typecheck")
TEST_STAGES = ("test", "criterion")

NO_TEST_RAN = "no test ran"
"""The `Run.error` of a runner that worked and found no tests."""


Outcome = Literal["passed", "failed", "skipped"]
Coverage = Mapping[str, Mapping[int, bool]]
"""Whether each executable line ran, by repository path."""


class Selection(NamedTuple):
    """The tests to run. A runner may also run others, but only those that the command runs."""

    suites: frozenset[str] = frozenset()
    """Each is a `TestResult.suite` or a test file."""
    tests: frozenset[TestId] = frozenset()
    """A runner that cannot select single tests runs their whole suites."""

    @property
    def all_suites(self) -> frozenset[str]:
        return self.suites.union(test.suite for test in self.tests)


class RunPurpose(StrEnum):
    """The values appear in progress messages."""

    HEAD = "the head"
    PRIORITY_TESTS = "the last edit"
    BASE = "the base"
    HEAD_RERUN = "a clean head"
    BASE_TESTS = "the base's tests"
    HEAD_TESTS = "the base's code"
    MUTANT = "mutants"


class RunRequest(NamedTuple):
    command: Command
    tree: FileTree
    purpose: RunPurpose
    selection: Selection | None = None
    """None runs all tests."""
    probes: ProbePlan | None = None
    """If given, the run has a `trace` of these statements."""
    mutation: MutationPlan | None = None
    """If given, the run tests these mutants instead of `tree` itself."""

    @property
    def is_whole_commit(self) -> bool:
        """Whether all tests of one commit run on that commit's code."""
        is_mixed = self.purpose in (RunPurpose.BASE_TESTS, RunPurpose.HEAD_TESTS)
        return self.selection is None and not is_mixed


class TestResult(NamedTuple):
    suite: str
    """The test file's repository path if known, else a package or class."""
    name: str
    """Its name in the suite, outer groups first, joined by `::`, parameters included.

    Empty if the suite as a whole failed to load or compile, or was skipped.
    """
    outcome: Outcome
    message: str = ""
    """Why it failed or was skipped. The first line is the summary."""
    path: str | None = None
    line: int | None = None
    retried: bool = False
    """It failed, then passed when the runner retried it."""

    @property
    def id(self) -> str:
        return "::".join(filter(None, (self.suite, self.name)))

    @property
    def key(self) -> TestId:
        return TestId(self.suite, self.name)


class Diagnostic(NamedTuple):
    """One error or warning of a linter or a type checker."""

    path: str | None
    line: int | None
    code: str
    message: str
    formatter: str = ""
    """For a formatter's complaint about a whole file, the command that formats a file."""
    unformatted_lines: tuple[int, ...] = ()
    """The lines that `formatter` would change. Empty if they are unknown."""
    is_diff_truncated: bool = False
    """`formatter` may also change lines after the last of `unformatted_lines`."""


class Run(Struct, frozen=True):
    """The result of running a command once. Paths are relative to the root of its tree."""

    exit_code: int = 0
    output: str = ""
    """The last lines of its output."""
    seconds: float = 0
    timed_out: bool = False
    missing_tool: str | None = None
    """A program that the command needs and that is not installed."""
    tests: tuple[TestResult, ...] | None = None
    """None if the command reported no per-test results."""
    diagnostics: tuple[Diagnostic, ...] | None = None
    coverage: Coverage | None = None
    measured_files: tuple[str, ...] = ()
    """Every file that is listed in its coverage reports, changed or not."""
    error: str | None = None
    """Why its results are unreliable, such as a stale report. Part of waiver fingerprints."""
    deselected: tuple[TestResult, ...] = ()
    """The tests that the command's filter excluded, if the runner reports them."""
    notices: tuple[str, ...] = ()
    """Warnings that do not invalidate the results, such as report paths that match no file."""
    is_partial: bool = False
    """Part of the command may not have run: it stopped at a failure, as `a && b` and `-x` do."""
    aborted_suite: str | None = None
    """The suite in which its runner hung or crashed, if the runner reports it."""
    aborted_test: str = ""
    """The name of the test that was running in `aborted_suite`, if the runner reports it."""
    uninstrumented: bool = False
    """The instrumentation crashed the runner, so this is the result of a run without it."""
    may_fail_on_coverage: bool = False
    """It misses a coverage threshold that does not apply to it, and may fail for another reason."""
    lacks_build_output: bool = False
    """It ran in a sandbox that did not get the checkout's build output."""
    trace: Trace | None = None
    mutation: MutationResults | None = None
    opened_checkout_paths: tuple[str, ...] = ()
    """The changed source files that this run, in a sandbox, may have opened in the checkout."""
    has_unwatched_checkout: bool = False
    """It may also have opened changed source files that are not in `opened_checkout_paths`."""
    failure_excerpt: str = ""
    """The part of a failed test command's output that names the failure, if any part does."""

    @property
    def evidence(self) -> str:
        return self.failure_excerpt or self.output

    @property
    def succeeded(self) -> bool:
        return self.exit_code == 0 and not self.timed_out

    @property
    def failures(self) -> list[TestResult]:
        return [test for test in self.tests or () if test.outcome == "failed"]

    @property
    def may_fail_on_head_code(self) -> bool:
        """Whether this run of the base may have failed because it loaded the checkout's code."""
        return bool(self.opened_checkout_paths and (self.failures or not self.succeeded))

    @property
    def skips_all_tests(self) -> bool:
        return {test.outcome for test in self.tests or ()} == {"skipped"}


class Workspace(Struct, frozen=True):
    """A directory that contains one tree, and the variables that make commands use its code."""

    root: Path
    env: Mapping[str, str] = field(default_factory=dict)
    changed_paths: Container[str | None] | None = None
    """If given, coverage is read only for these files."""


class CommandEvidence(Struct, frozen=True):
    """What a test command shows about the changed statements, besides the head's `trace`."""

    changed_tests: Mapping[TestId, ChangedTest] = {}
    mutant_run: Run | None = None
    regression_tests: frozenset[TestId] = frozenset()
    """The changed tests that reproduce a fault of the base, if no mutant gave evidence."""
    error: str | None = None
    """Why a statement that is missing from the trace may still be tested."""


class CommandComparison(Struct, frozen=True):
    """One command on the head, and the further runs that its result required."""

    command: Command
    head: Run
    base: Run | None = None
    head_rerun: Run | None = None
    """A second run of the head, in a clean sandbox."""
    base_tests: Run | None = None
    """The base's tests and their settings, on the head's code."""
    head_tests: Run | None = None
    """The head's tests, on the base's code."""
    evidence: CommandEvidence | None = None
    head_ids: Mapping[TestId, TestId] = {}
    """The head's id for each test in `base` whose id differs there."""
    has_shifted_shard: bool = False
    """The command runs a share of the tests, and added or removed tests changed that share."""
    isolated_failures: tuple[str, ...] = ()
    """The ids of the tests that failed in a run of the base from which suites were omitted."""
    reordered_failures: frozenset[TestId] = frozenset()
    """The new failures that a shuffle may have caused, since it ran the tests in a new order."""
    has_only_priority_tests: bool = False
    """The check ended at their new failures, so the other tests and further runs are missing."""

    def get_head_id(self, base_test: TestResult) -> TestId:
        return self.head_ids.get(base_test.key, base_test.key)

    @property
    def runs(self) -> tuple[Run | None, ...]:
        return self.head, self.base, self.head_rerun, self.base_tests, self.head_tests

    @property
    def missing_tool(self) -> str | None:
        """A program that the head lacks, unless the base shows that the change is the cause."""
        return self.head.missing_tool if not self.base or self.base.missing_tool else None

    @property
    def has_no_tests(self) -> bool:
        """Whether the runner works and finds no tests on either the head or the base."""
        return not self.command.report and all(
            run and run.error == NO_TEST_RAN for run in (self.head, self.base)
        )

    @property
    def notices(self) -> tuple[str, ...]:
        if not any(run and run.uninstrumented for run in self.runs):
            return self.head.notices
        side = "the head" if self.head.uninstrumented else "a comparison run"
        if self.base and self.base.uninstrumented:
            side = "the head and the base" if self.head.uninstrumented else "the base"
        consequence = (
            "Per-test results come from its `report` alone."
            if self.command.report
            else "Per-test results are missing there, so skipped or deselected tests go "
            "unnoticed. Give the command a `report` to restore them."
        )
        return (
            *self.head.notices,
            f"`{self.command.display_name}` crashed with the gate's instrumentation on {side}, "
            f"and ran again without it. {consequence}",
        )


class UncheckedReason(StrEnum):
    """The values are part of waiver fingerprints."""

    HIDDEN_EDIT = "hidden-edit"
    MODIFIED_SUBMODULE = "modified-submodule"
    MISSING_SUBMODULE_COMMIT = "missing-submodule-commit"
    MISSING_LFS_OBJECT = "missing-lfs-object"
    INSUFFICIENT_SPACE = "insufficient-space"
    OVERWRITTEN_BUILD_OUTPUT = "overwritten-build-output"


class SkipReason(StrEnum):
    """Why a command did not run. The value is shown to the user."""

    EARLIER_FAILURE = "an earlier command failed"
    EMPTY_CHANGE = "nothing changed"
    NO_MATCHING_PATH = "the change touches none of its `paths`"
    CHECKOUT_DIFFERS = "the checkout that contains its reports differs from the checked commit"


class MissingTool(NamedTuple):
    """The program of a detected command, which is not installed."""

    command: Command
    name: str
    install_command: str
    """Empty if none is known."""


class ExecutionResults(NamedTuple):
    comparisons: tuple[CommandComparison, ...] = ()
    skipped: tuple[tuple[Command, SkipReason | str], ...] = ()
    """The commands that did not run, each with the reason or `CheckRequest.skip_reason`."""
    notices: tuple[str, ...] = ()
    unchecked: Mapping[str, UncheckedReason] = {}
    """The paths whose content the commands did not see."""
    missing_tools: tuple[MissingTool, ...] = ()
    base_fails_on_head_runtime: bool = False
    """Tests failed on the base, which shares the runtimes whose versions the change replaces."""
    statements: tuple[Statement, ...] = ()
    """The changed statements, to which the traces and mutants refer by index."""
    is_static_check: bool = False
    """The user chose to run no commands. A workflow that may not run them does not count."""

    def filter_by_stage(self, *stages: Stage) -> list[CommandComparison]:
        return [comparison for comparison in self.comparisons if comparison.command.stage in stages]

    def iter_test_results(self) -> Iterator[TestResult]:
        """Yield every test result on the head."""
        for comparison in self.filter_by_stage("test"):
            yield from comparison.head.tests or ()

    @property
    def test_commands(self) -> list[Command]:
        """The commands that ran tests, or whose test reports were read."""
        commands = (c.command for c in self.filter_by_stage("test") if not c.has_no_tests)
        return [command for command in commands if command.run or command.report]
