"""Find and parse the reports that a command's `report` and `coverage` globs match."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from gate.execution.reports.formats import parse_report
from gate.model.policy import Command
from gate.model.runs import TEST_STAGES, Diagnostic
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.path_resolver import PathResolver
from gate.plugins.tools import OutputDialect
from gate.support.errors import GateError
from gate.support.patterns import MAX_EXPANSIONS, expand_braces


class ReportCollector:
    """Parses a command's reports. Create it before the command runs, to detect stale ones."""

    def __init__(
        self, command: Command, paths: PathResolver, dialects: Sequence[OutputDialect]
    ) -> None:
        self._command = command
        self._paths = paths
        self._dialects = dialects
        patterns = command.report + command.coverage if command.run else ()
        self._initial_signatures = {
            file: _get_stat_signature(file)
            for pattern in _expand_patterns(patterns)
            for file in self._match_files(pattern)
        }

    def collect(self, *, requires_coverage: bool = True) -> ParsedReport:
        """Without `requires_coverage`, a missing or invalid coverage report is not an error."""
        results = ParsedReport()
        for file in self._find_fresh_files(self._command.report, results.errors):
            results.merge(self._parse_results(file))
        coverage = ParsedReport()
        for file in self._find_fresh_files(self._command.coverage, coverage.errors):
            report = parse_report(file, self._paths, self._dialects)
            if report.tests is not None or report.diagnostics is not None:
                report = ParsedReport(errors=[f"`{file}` is not a coverage report"])
            coverage.merge(report)
        if requires_coverage or not coverage.errors:
            results.merge(coverage)
        return results

    def _parse_results(self, file: Path) -> ParsedReport:
        expects_tests = self._command.stage in TEST_STAGES
        if not expects_tests and self._command.run and not file.stat().st_size:
            # A linter without diagnostics writes no text. The exit code shows whether it worked.
            return ParsedReport(diagnostics=[])
        report = parse_report(file, self._paths, self._dialects)
        if not expects_tests and report.tests is not None:
            diagnostics = [
                Diagnostic(test.path, test.line, test.name, test.message.partition("\n")[0])
                for test in report.tests
                if test.outcome == "failed"
            ]
            return ParsedReport(diagnostics=diagnostics)
        if not report.errors and (report.tests if expects_tests else report.diagnostics) is None:
            expected = "test results" if expects_tests else "findings"
            return ParsedReport(errors=[f"the report `{file}` is not in a format for {expected}"])
        return report

    def _find_fresh_files(self, patterns: Iterable[str], errors: list[str]) -> list[Path]:
        """Return the files that the run wrote. Append to `errors` for each pattern with none."""
        files: list[Path] = []
        for pattern in _expand_patterns(patterns):
            matches = self._match_files(pattern)
            untracked = [file for file in matches if not self._paths.is_tracked(file)]
            fresh = [
                file
                for file in untracked
                if self._initial_signatures.get(file) != _get_stat_signature(file)
            ]
            files += fresh
            if not matches:
                errors.append(f"the report `{pattern}` is missing")
            elif not untracked:
                errors.append(
                    f"the report `{pattern}` is a file of the repository: delete and git-ignore it"
                )
            elif not fresh:
                errors.append(f"the report `{pattern}` is stale: this run did not write it")
        return list(dict.fromkeys(files))

    def _match_files(self, pattern: str) -> list[Path]:
        directory = self._paths.root / self._command.cwd
        names = glob.glob(pattern, root_dir=directory, recursive=True)  # noqa: PTH207
        files = {Path(os.path.realpath(directory / name)) for name in names}
        # If `pattern` is inside the repository, drop the matches that are symlinks out of it.
        if self._paths.get_relative_path(directory / pattern):
            files = set(filter(self._paths.get_relative_path, files))
        return sorted(file for file in files if file.is_file())


def _expand_patterns(patterns: Iterable[str]) -> Iterator[str]:
    """Expand braces, so that each missing file of `shard-{1,2}.xml` is detected separately."""
    for pattern in patterns:
        if (expansions := expand_braces(pattern)) is None:
            raise GateError(f"`{pattern}` names more than {MAX_EXPANSIONS:,} reports.")
        yield from expansions


def _get_stat_signature(file: Path) -> tuple[int, ...]:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
