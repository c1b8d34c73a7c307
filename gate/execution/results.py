"""Build a `Run` from parsed results, without the text that varies between runs of one tree."""

import re
import tempfile
from copy import replace

from gate.execution.linters import identify_formatters
from gate.execution.reports.collector import ReportCollector
from gate.execution.script_steps import get_initial_directory
from gate.model.policy import Command
from gate.model.runs import LINT_STAGES, NO_TEST_RAN, Diagnostic, Run, TestResult, Workspace
from gate.model.tree import FileTree
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.path_resolver import PathResolver
from gate.plugins.registry import Registry
from gate.support.formatting import format_count, format_list, truncate_text

_MAX_MESSAGE_LENGTH = 4000
_OBJECT_ADDRESS = r" at 0x[0-9a-f]{6,16}(?=>)"
_TEMPORARY_DIRECTORIES = (r"scoregate-\w+/tmp\w+", r"\.?tmp\.?\w{6,10}")


def read_reports(command: Command, workspace: Workspace, tree: FileTree, registry: Registry) -> Run:
    """Return the `Run` of a report-only `command`, whose reports other steps or jobs wrote."""
    builder = RunBuilder(command, workspace, tree, registry)
    results = ReportCollector(command, builder.paths, registry.output_dialects).collect()
    return builder.build(Run(), results, requires_tests=True)


class RunBuilder:
    def __init__(
        self, command: Command, workspace: Workspace, tree: FileTree, registry: Registry
    ) -> None:
        dependency_directories: list[str] = []
        temporary_directories = list(_TEMPORARY_DIRECTORIES)
        for dialect in registry.output_dialects:
            dependency_directories += dialect.dependency_directories
            temporary_directories += dialect.temporary_directory_patterns
        directory = get_initial_directory(command)
        self.paths = PathResolver(workspace, tree, directory, dependency_directories)
        self._command = command
        self._registry = registry
        self._workspace_temp_directory = workspace.env.get("TMPDIR")
        roots = "|".join(map(re.escape, self.paths.root_aliases))
        self._root_regex = re.compile(rf"(?:file://|(?<![\w.]))(?:{roots})(?:(/)|(?![\w.-]))")
        self._temporary_directory_regex = re.compile(
            rf"{re.escape(tempfile.gettempdir())}/(?:{'|'.join(temporary_directories)})"
        )

    def build(self, run: Run, results: ParsedReport, *, requires_tests: bool) -> Run:
        """Return `run` with `results`. With `requires_tests`, an empty test list is an error."""
        tests, diagnostics, errors = results.tests, results.diagnostics, results.errors
        if diagnostics and self._command.report:  # those in the output are already identified
            diagnostics = identify_formatters(diagnostics, self._registry)
        if tests == [] and requires_tests:
            errors = [*errors, NO_TEST_RAN]
        if not run.succeeded and not diagnostics:
            diagnostics = None
        elif self._command.run and self._command.stage in LINT_STAGES and not errors:
            diagnostics = diagnostics or []
        return replace(
            run,
            output=self._normalize_text(run.output),
            failure_excerpt=self._normalize_text(run.failure_excerpt),
            tests=None if tests is None else tuple(map(self._normalize_test, tests)),
            diagnostics=(
                None if diagnostics is None else tuple(map(self._normalize_diagnostic, diagnostics))
            ),
            coverage=results.coverage or None,
            measured_files=() if errors else tuple(sorted(self.paths.measured_files)),
            error=self._normalize_text(errors[0]) if errors and not run.timed_out else None,
            deselected=tuple(results.deselected),
            is_partial=results.is_partial,
            aborted_suite=results.aborted_suite,
            aborted_test=self._normalize_text(results.aborted_test),
            notices=self._create_notices(),
        )

    def _create_notices(self) -> tuple[str, ...]:
        paths = [f"`{self._normalize_text(path)}`" for path in sorted(self.paths.unresolved_paths)]
        if not paths:
            return ()
        return (
            f"`{self._command.display_name}` reports {format_count(len(paths), 'path')} "
            f"not found in the repository: {format_list(paths, 3)}. Set `cwd` to the directory "
            "that its paths are relative to.",
        )

    def _normalize_text(self, text: str) -> str:
        """Remove object addresses, the workspace root and random temporary directory names."""
        if " at 0x" in text:
            text = re.sub(_OBJECT_ADDRESS, "", text)
        if "/" not in text:
            return text
        text = self._root_regex.sub(lambda match: "" if match[1] else ".", text)
        if self._workspace_temp_directory:
            text = text.replace(self._workspace_temp_directory, tempfile.gettempdir())
        return self._temporary_directory_regex.sub("<tmp>", text)

    def _normalize_message(self, message: str) -> str:
        return truncate_text(self._normalize_text(message).strip(), _MAX_MESSAGE_LENGTH)

    def _normalize_test(self, test: TestResult) -> TestResult:
        if not (test.message or "/" in test.name or " at 0x" in test.name or test.suite[:1] == "/"):
            return test
        return test._replace(
            suite=self._normalize_text(test.suite),
            name=self._normalize_text(test.name),
            message=self._normalize_message(test.message),
        )

    def _normalize_diagnostic(self, diagnostic: Diagnostic) -> Diagnostic:
        return diagnostic._replace(message=self._normalize_message(diagnostic.message))
