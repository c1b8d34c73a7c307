"""Decides which statements a test run traces."""

from bisect import bisect
from collections.abc import Iterable, Mapping
from functools import partial

from msgspec import Struct

from gate.model.change import Change, FileChange
from gate.model.tracing import ProbePlan, Statement, TextEdit
from gate.plugins.statements import PROBE_NUMBER, StatementSyntax, apply_edits
from gate.support.code_text import compile_regex
from gate.support.parallel import LazyMap
from gate.syntax.index import SyntaxIndex
from gate.syntax.statements import find_changed_statements


class _Probe(Struct, frozen=True):
    statement: Statement
    edits: tuple[TextEdit, ...]


def plan_probes(
    change: Change, index: SyntaxIndex, files: Iterable[FileChange] | None = None
) -> ProbePlan:
    """Find the changed statements of `files`, by default of the whole change."""
    traceable_files = [
        file
        for file in (change.files if files is None else files)
        if is_expected_to_be_tested(file, index) and not find_untraceable_reason(file, index)
    ]
    results = LazyMap(partial(_find_probes, index), traceable_files)
    with results.run_workers():
        probes_by_file = results.collect_results()

    statements: list[Statement] = []
    probed_sources = {}
    for file, probes in zip(traceable_files, probes_by_file, strict=True):
        edits = [
            TextEdit(start, stop, text.replace(PROBE_NUMBER, str(number)))
            for number, probe in enumerate(probes, len(statements))
            for start, stop, text in probe.edits
        ]
        statements += [probe.statement for probe in probes]
        if edits and (syntax := get_statement_syntax(file.path, index)):
            text = apply_edits(change.head.read_text(file.path), edits)
            probed_sources[file.path] = text + syntax.probe_suffix
    return ProbePlan(tuple(statements), probed_sources)


def may_continue_missed_statement(file: FileChange, hits: Mapping[int, bool]) -> bool:
    """Return whether an added line follows an unchanged line that a report lists as not run.

    Reports list only the first line of a statement. Any other file is measured by its lines alone.
    """
    reported_lines = sorted(hits)
    added_lines = file.added_line_numbers
    indexes = {bisect(reported_lines, line) for line in added_lines - hits.keys()}
    preceding_lines = (reported_lines[index - 1] for index in indexes if index)
    return any(not hits[line] and line not in added_lines for line in preceding_lines)


def is_expected_to_be_tested(file: FileChange, index: SyntaxIndex) -> bool:
    """Return whether `file` has new production code, unlike tests, examples and build scripts."""
    path = file.path
    if not (file.new and file.new.is_regular and index.roles.is_production_code(path)):
        return False
    syntax = get_statement_syntax(path, index)
    is_excluded = syntax and compile_regex(syntax.excluded_path).search(path)
    return not is_excluded and bool(index.get_new_lines(file))


def get_statement_syntax(path: str, index: SyntaxIndex) -> StatementSyntax | None:
    language = index.get_language(path)
    return language.statement_syntax if language else None


def find_untraceable_reason(file: FileChange, index: SyntaxIndex) -> str | None:
    if not get_statement_syntax(file.path, index):
        return "its language is not supported"
    # The gate could not write such a file back with a probe or a mutant.
    if file.new and "\ufffd" in file.new.read_text():
        return "it is not valid UTF-8"
    return None


def _find_probes(index: SyntaxIndex, file: FileChange) -> list[_Probe]:
    source = index.parse_file(file.path, file.new.read_text()) if file.new else None
    if not (source and (syntax := source.language.statement_syntax)) or source.find_all("ERROR"):
        return []
    return [
        _Probe(statement, tuple(syntax.insert_probe(node)) if syntax.insert_probe else ())
        for statement, node in find_changed_statements(source, syntax, file, index)
    ]
