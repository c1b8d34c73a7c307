"""The results parsed from one report or one tool, before they become a `Run`.

The texts in `errors`, here and in every parser and hook, are part of waiver fingerprints.
"""

from msgspec import Struct, field

from gate.model.runs import Diagnostic, TestResult


class InvalidReportError(Exception):
    """A report cannot be parsed. The message, such as "is empty", is appended to its name."""


class ParsedReport(Struct):
    tests: list[TestResult] | None = None
    diagnostics: list[Diagnostic] | None = None
    coverage: dict[str, dict[int, bool]] = field(default_factory=dict)
    deselected: list[TestResult] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """The first one becomes `Run.error`."""
    is_partial: bool = False
    aborted_suite: str | None = None
    aborted_test: str = ""
    invocation_count: int = 0
    """The number of test runner invocations that were recorded."""
    linter_names: set[str] = field(default_factory=set)
    """The `Linter.names` of the linters whose own parser returned diagnostics."""

    @property
    def has_failures(self) -> bool:
        return any(test.outcome == "failed" for test in self.tests or ())

    def add_line_coverage(self, path: str | None, line: int, is_covered: bool) -> None:
        """Record the coverage of `line` in `path`. It is covered if any record covers it."""
        if path:
            lines = self.coverage.setdefault(path, {})
            lines[line] = is_covered or lines.get(line, False)

    def merge(self, other: ParsedReport) -> None:
        if other.tests is not None:
            self.tests = self.tests or []
            self.tests += other.tests
        if other.diagnostics is not None:
            self.diagnostics = self.diagnostics or []
            self.diagnostics += other.diagnostics
        for path, lines in other.coverage.items():
            if self.coverage.setdefault(path, lines) is not lines:
                for line, is_covered in lines.items():
                    self.add_line_coverage(path, line, is_covered)
        self.deselected += other.deselected
        self.errors += other.errors
        self.is_partial |= other.is_partial
        if not self.aborted_suite:
            self.aborted_suite, self.aborted_test = other.aborted_suite, other.aborted_test
        self.invocation_count += other.invocation_count
        self.linter_names |= other.linter_names

    def override_with(self, report: ParsedReport) -> None:
        """Replace the results with those of `report`. Keep existing failures if it has none."""
        if report.tests is not None:
            failures = [test for test in self.tests or () if test.outcome == "failed"]
            self.tests = [] if report.has_failures else failures
        if report.diagnostics:
            self.diagnostics = None
        self.merge(report)


def parse_line_number(value: object) -> int | None:
    """Return None if `value` is 0 or not a line number."""
    digits = str(value)
    return int(digits) or None if digits.isdecimal() and len(digits) < 10 else None
