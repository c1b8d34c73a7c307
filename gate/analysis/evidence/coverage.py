"""Determines which changed statements ran, from the gate's traces and from coverage reports."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct

from gate.analysis.context import AnalysisContext
from gate.analysis.evidence.functions import index_function_names
from gate.analysis.evidence.unimported_files import CoverageScope, find_unimported_files
from gate.analysis.evidence.untried_statements import explain_untried_statement
from gate.execution.evidence.probes import find_untraceable_reason, is_expected_to_be_tested
from gate.model.change import FileChange
from gate.model.facts.test_evidence import FileEvidence, FunctionEvidence
from gate.model.mutation import MutantOutcome
from gate.model.tracing import Statement


class _Measurement(Struct, frozen=True):
    line: int
    is_executed: bool
    outcome: MutantOutcome | None = None
    number: int | None = None
    """The number of its statement. A line of a coverage report has none."""


def measure_files(
    context: AnalysisContext, outcomes: Mapping[int, MutantOutcome]
) -> Iterator[FileEvidence]:
    """`outcomes` are those of the statements' mutants, by statement number."""
    if not context.runs.filter_by_stage("test"):
        return
    coverage = _Coverage(context, outcomes)
    for file in context.change.files:
        measurements, reason = coverage.measure_file(file)
        if measurements:
            missed_lines = tuple(m.line for m in measurements if not m.is_executed)
            functions = tuple(_group_by_function(context, file.path, measurements))
            yield FileEvidence(file.path, functions, missed_lines)
        elif reason:
            yield FileEvidence(file.path, unmeasured_reason=reason)


class _Coverage:
    def __init__(self, context: AnalysisContext, outcomes: Mapping[int, MutantOutcome]) -> None:
        self._context = context
        self._outcomes = outcomes
        comparisons = context.runs.comparisons
        self._reports = [c.head.coverage for c in comparisons if c.head.coverage]
        self._traces = [c.head.trace for c in comparisons if c.head.trace]
        self._errors = [c.evidence.error for c in comparisons if c.evidence and c.evidence.error]
        measured_paths = {path for c in comparisons for path in c.head.measured_files}
        self._scope = CoverageScope(context, measured_paths)
        self._unimported_lines = dict(find_unimported_files(context, self._scope))
        self._statements: dict[str, dict[int, Statement]] = defaultdict(dict)
        for number, statement in enumerate(context.runs.statements):
            if not statement.is_declaration:
                self._statements[statement.path][number] = statement

    def measure_file(self, file: FileChange) -> tuple[list[_Measurement], str | None]:
        """Return the measurements or, if `file` needs some and has none, the reason."""
        context, path = self._context, file.path
        hits = self._merge_reports(path)
        if statements := self._statements.get(path):
            if self._scope.is_omitted(path):
                return [], None
            reason = self._explain_untraced(statements)
            if not reason or hits:
                return list(self._measure_statements(statements, hits, is_traced=not reason)), None
        elif context.roles.is_test(path):
            return [], None
        elif hits:
            lines = sorted(file.added_line_numbers & hits.keys())
            return [_Measurement(line, hits[line]) for line in lines], None
        else:
            reason = self._explain_missing_statements(file)
        return [_Measurement(line, False) for line in self._unimported_lines.get(path, ())], reason

    def _merge_reports(self, path: str) -> dict[int, bool]:
        hits: dict[int, bool] = {}
        for report in self._reports:
            for line, is_executed in report.get(path, {}).items():
                hits[line] = is_executed or hits.get(line, False)
        return hits

    def _measure_statements(
        self, statements: Mapping[int, Statement], hits: Mapping[int, bool], *, is_traced: bool
    ) -> Iterator[_Measurement]:
        for number, statement in statements.items():
            reported = [hits[line] for line in statement.lines if line in hits]
            if is_traced or reported:
                is_executed = any(reported) or self._is_hit(number)
                outcome = self._outcomes.get(number)
                yield _Measurement(statement.lines[0], is_executed, outcome, number)

    def _is_hit(self, number: int) -> bool:
        return any(number in trace.test_indexes for trace in self._traces)

    def _explain_untraced(self, statements: Mapping[int, Statement]) -> str | None:
        """Return why one of a file's `statements` may have run without a hit."""
        if self._errors:
            return self._errors[0]
        if all(map(self._is_hit, statements)):
            return None
        first = next(iter(statements.values()))
        for trace in self._traces:
            if reason := trace.untraced.get(first.path) or trace.untraced.get(first.runtime):
                return reason
        if any(first.runtime in trace.runtimes for trace in self._traces):
            return None
        return "no supported test runner ran for its language"

    def _explain_missing_statements(self, file: FileChange) -> str | None:
        context = self._context
        if not is_expected_to_be_tested(file, context.index) or self._scope.is_omitted(file.path):
            return None
        if not context.policy.test_evidence.coverage:
            return None
        if not any(comparison.command.run for comparison in context.runs.filter_by_stage("test")):
            return "no coverage report lists it"
        return find_untraceable_reason(file, context.index) or context.index.unparsed.get(file.path)


def _group_by_function(
    context: AnalysisContext, path: str, measurements: Sequence[_Measurement]
) -> Iterator[FunctionEvidence]:
    statement_lines = (m.line for m in measurements if m.number is not None)
    names, groups = index_function_names(context, path, statement_lines), defaultdict(list)
    for measurement in measurements:
        groups[names.get(measurement.line, "")].append(measurement)
    for name, group in groups.items():
        outcomes = [m.outcome for m in group if m.outcome not in (None, MutantOutcome.TIMED_OUT)]
        yield FunctionEvidence(
            name,
            group[0].line,
            statement_count=len(group),
            executed_count=sum(m.is_executed for m in group),
            mutant_count=len(outcomes),
            detected_count=outcomes.count(MutantOutcome.DETECTED),
            survivor_count=outcomes.count(MutantOutcome.SURVIVED),
            untried_reason=None if outcomes else _explain_untried(context, group),
        )


def _explain_untried(context: AnalysisContext, measurements: Iterable[_Measurement]) -> str:
    reasons = dict.fromkeys(
        explain_untried_statement(m.number, m.outcome, context.runs, context.policy.test_evidence)
        for m in measurements
        if m.is_executed
    )
    return ", or ".join(reasons) or "no test ran the changed statements"
