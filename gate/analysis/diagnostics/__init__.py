"""Separates new lint and type diagnostics from the base's, across renames, moves and edits."""

from collections.abc import Iterable
from functools import partial

from gate.analysis.diagnostics.formatting import DiagnosticComparison, compare_formatting
from gate.analysis.diagnostics.keys import DiagnosticKeys
from gate.analysis.diagnostics.wording import WordingComparator, is_improved_metric
from gate.model.change import Change
from gate.model.runs import CommandComparison, Diagnostic, Run
from gate.support.pairing import Pairing
from gate.syntax.index import SyntaxIndex


def compare_diagnostics(
    comparison: CommandComparison, change: Change, index: SyntaxIndex
) -> DiagnosticComparison:
    head = _select_diagnostics(comparison.head, is_formatting=False)
    if comparison.base is None:
        new = [diagnostic for diagnostic in head if _is_on_changed_line(diagnostic, change)]
    else:
        base = _select_diagnostics(comparison.base, is_formatting=False)
        new = list(_pair_diagnostics(base, head, change, index).unpaired_new)
    formatting = _compare_formatting(comparison, change)
    return formatting._replace(new=new + formatting.new)


def _compare_formatting(comparison: CommandComparison, change: Change) -> DiagnosticComparison:
    base = _select_diagnostics(comparison.base, is_formatting=True) if comparison.base else None
    head = _select_diagnostics(comparison.head, is_formatting=True)
    return compare_formatting(base, head, change)


def _select_diagnostics(run: Run, *, is_formatting: bool) -> list[Diagnostic]:
    return [d for d in run.diagnostics or () if bool(d.formatter and d.path) == is_formatting]


def _pair_diagnostics(
    base: Iterable[Diagnostic], head: Iterable[Diagnostic], change: Change, index: SyntaxIndex
) -> Pairing[Diagnostic]:
    keys, wording = DiagnosticKeys(change, index), WordingComparator(change, index)
    pairing = Pairing(base, head)
    for get_key, accept in (
        # The same message
        (keys.get_line_and_message, None),
        (keys.get_text_and_message, None),
        (keys.get_hunk_and_message, None),
        # The same rule, with other wording
        (keys.get_line, is_improved_metric),
        (keys.get_line, wording.follows_edits),
        (keys.get_hunk, wording.follows_renames),
        (keys.get_symbol, wording.follows_renames),
        (keys.get_measured_scope, is_improved_metric),
    ):
        pairing.pair_by(
            partial(get_key, is_old=True), partial(get_key, is_old=False), accept=accept
        )
    return pairing


def _is_on_changed_line(diagnostic: Diagnostic, change: Change) -> bool:
    if diagnostic.path is None:
        return True
    file = change.by_path.get(diagnostic.path)
    # A binary file has no hunks, so any of its lines may be new.
    return file is not None and (
        file.is_binary or not diagnostic.line or diagnostic.line in file.added_line_numbers
    )
