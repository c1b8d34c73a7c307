"""Parse LCOV line coverage."""

from pathlib import Path

from gate.plugins.parsed_report import InvalidReportError, ParsedReport, parse_line_number
from gate.plugins.path_resolver import PathResolver


def parse_lcov(file: Path, paths: PathResolver) -> ParsedReport:
    report, path, is_complete = ParsedReport(), None, False
    # Tools write `coverage/lcov.info` in the package that they measured.
    package_directory = paths.get_relative_path(file.parent.parent) or "."
    directories = [package_directory] if file.parent.name == "coverage" else []
    with file.open(encoding="utf-8-sig", errors="replace") as records:
        for record in records:
            if path and record.startswith("DA:"):
                line, _, fields = record[3:].partition(",")
                is_covered = is_nonzero(fields.partition(",")[0])
                report.add_line_coverage(path, parse_line_number(line) or 0, is_covered)
            elif record.startswith("SF:"):
                path, is_complete = paths.resolve_measured(record[3:].strip(), *directories), False
            elif record.startswith("end_of_record"):
                path, is_complete = None, True
    if not is_complete:
        raise InvalidReportError("is cut off: its last record does not end")
    return report


def is_nonzero(hit_count: str) -> bool:
    """Test `hit_count` as text, because tools write `0.0`, `1e+06` and overflowed counts."""
    return bool(hit_count.strip().strip("0."))
