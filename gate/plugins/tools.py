"""How an ecosystem describes its test runners, linters and task runners."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from msgspec import Struct

from gate.model.roles import FileRoles
from gate.model.runs import RunRequest, TestResult
from gate.model.test_id import TestId
from gate.model.tree import FileTree
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.path_resolver import PathResolver
from gate.plugins.run_context import RunContext
from gate.support.process import ProcessResult


class SupportEntry(NamedTuple):
    """A row of the table in `docs/runners.md`. The text is Markdown."""

    name: str
    example_id: str
    instrumentation: str
    tested_versions: str
    selectable_units: str = "no"
    """What a `Selection` can restrict the run to: `files`, or `files, tests`."""
    supports_test_evidence: bool = False


class TestRunner(Protocol):
    """`prepare_run` is called for every test command, since `make test` can start any runner."""

    names: tuple[str, ...]
    """The command words that identify a script step as an invocation of this runner."""
    support: tuple[SupportEntry, ...]
    """One entry for each tool whose results this runner records."""

    def prepare_run(self, context: RunContext, request: RunRequest) -> None:
        """Instrument `context`, so that the runner records its results if it starts."""

    def parse_results(self, context: RunContext, process: ProcessResult) -> ParsedReport:
        """Return the recorded results, or an empty report if the runner did not start."""
        ...

    def prepare_uninstrumented_run(self, context: RunContext) -> None:
        """Make the changes to `context` that a run needs even without instrumentation."""
        return

    def is_assertion_failure(self, test: TestResult, paths: PathResolver, roles: FileRoles) -> bool:
        """Return whether an assertion of the failed `test` ended it, rather than a crash."""
        return False

    def list_suite_files(self, suite: str, tree: FileTree, roles: FileRoles) -> list[str] | None:
        """Return the files that may define the tests of `suite`, or None for the default lookup."""
        return None

    def strip_parameters(self, test_id: TestId) -> TestId:
        """Return the id that all cases of a parameterized test of this runner share."""
        return test_id


class Autofix(Struct, frozen=True):
    """The argument edits that keep a linter from modifying files."""

    command: str
    """The program and its subcommand, if any."""
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    launchers: tuple[str, ...] = ()
    """Programs that take `command` as their first argument."""
    uses_shim: bool = True
    """Whether the edits also apply to invocations from scripts, through a shim on `PATH`."""


class FormatMessage(Struct, frozen=True):
    """A formatter's complaint about a whole file, in any output or report format."""

    pattern: str
    """A regex for a part of the diagnostic's message."""
    formatter: str
    """The command that formats a file."""
    has_first_line: bool = False
    """Whether the diagnostic's line is the first unformatted line, instead of a placeholder."""


class LinterOutput(Struct, frozen=True):
    text: str
    """What the whole command printed."""
    includes_warnings: bool
    """Whether warnings count as diagnostics."""


class Linter(Struct, frozen=True):
    """A linter, type checker or formatter. Each lint or typecheck command prepares them all."""

    names: tuple[str, ...] = ()
    """The command words that identify a script step as an invocation of this linter.
    Empty if the linter prints no diagnostics that prove that the step ran."""
    autofixes: tuple[Autofix, ...] = ()
    format_message: FormatMessage | None = None
    crash_patterns: tuple[str, ...] = ()
    """Regexes for the start of a crash message. The matched text is part of fingerprints."""
    abort_patterns: tuple[str, ...] = ()
    """Regexes for output that shows that the linter stopped before it checked all code."""
    prepare_run: Callable[[RunContext, RunRequest], None] | None = None
    parse_output: Callable[[RunContext, LinterOutput], ParsedReport] | None = None
    """Parses a hook's log or a format of its own. `file:line: message` text is always parsed."""
    location_pattern: str | None = None
    """A regex for the printed locations of the diagnostics that `parse_output` returns."""


class TestContainer(NamedTuple):
    suite: str
    path: str | None = None
    groups: tuple[str, ...] = ()
    """The classes or groups within the suite, outermost first."""


class JUnitClass(NamedTuple):
    name: str
    file: str
    """The `file` attribute, if any."""
    report_path: str
    suite_names: tuple[str, ...]
    """The names of the enclosing `testsuite` elements, outermost first."""


type ReportParser = Callable[[Path, PathResolver], ParsedReport]


class OutputDialect(Struct, frozen=True):
    """The ecosystem-specific patterns and parsers for command output and report files."""

    missing_tool_patterns: tuple[str, ...] = ()
    """Regexes for the whole last line of output. Group 1 is the tool that is not installed."""
    missing_executable_patterns: tuple[str, ...] = ()
    """As `missing_tool_patterns`, but only after exit code 127."""
    exit_127_patterns: tuple[str, ...] = ()
    """Regexes for a line with which a task runner reports exit code 127 of a child."""
    trailer_patterns: tuple[str, ...] = ()
    """Regexes for the start of the lines that follow an error message."""
    diagnostic_patterns: tuple[str, ...] = ()
    """Regexes for a whole line, with the groups `path`, `line` and `text`."""
    temporary_directory_patterns: tuple[str, ...] = ()
    """Regexes for the randomly named directories that its tools create under `TMPDIR`."""
    dependency_directories: tuple[str, ...] = ()
    junit_file_extensions: tuple[str, ...] = ()
    """A JUnit class or suite name with one of these extensions is a file path."""
    resolve_junit_class: Callable[[JUnitClass, PathResolver], TestContainer | None] | None = None
    report_parsers: Mapping[str, ReportParser] = {}
    """Parsers of ecosystem-specific report formats, keyed by the text that starts a report."""


class ChildScript(Struct, frozen=True):
    """The script that a task runner ran in a child shell."""

    text: str
    has_pending_tasks: bool = False
    """Whether the task runner had further tasks to run after this script."""


type ChildScriptResolver = Callable[[str, ProcessResult, PathResolver], ChildScript | None]
"""Returns the script that a failed step such as `npm test` ran, or None for another runner."""


class WorkspaceTool(Struct, frozen=True):
    """A program that runs a script in each package of a workspace."""

    prepare_run: Callable[[RunContext], None]
    """Called for each test, lint and typecheck command, since any script can start the tool."""
    resolve_failed_tasks: Callable[[RunContext, str, ParsedReport], list[ChildScript]]
    """Returns the scripts that failed, given the output and the results of a failed command."""
