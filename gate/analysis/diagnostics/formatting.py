"""Compares a formatter's diagnostics, each of which is about a whole file."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.model.change import Change, FileChange
from gate.model.runs import Diagnostic


class DiagnosticComparison(NamedTuple):
    new: list[Diagnostic]
    unverified: list[Diagnostic]
    """Those that may be new. `line` is the first added line about which the formatter is silent."""


def compare_formatting(
    base: Sequence[Diagnostic] | None, head: Sequence[Diagnostic], change: Change
) -> DiagnosticComparison:
    """A file that is unformatted on the base too counts only for the lines that the change adds.

    If `base` is None, every file that exists on the base may be unformatted there.
    """
    old_files = {(change.renames.get(d.path or "", d.path), d.formatter) for d in base or ()}
    moved_texts = set(_iter_removed_texts(base or (), change))
    comparison = DiagnosticComparison([], [])
    for diagnostic in head:
        file = change.by_path.get(diagnostic.path or "")
        added_lines = file.get_added_lines() if file else {}
        numbers = set(diagnostic.unformatted_lines)
        moved = {n for n in numbers if n in added_lines and added_lines[n].strip() in moved_texts}
        if base is None:
            is_old = not file or file.status != "added"
        else:
            is_old = (diagnostic.path, diagnostic.formatter) in old_files
        if not is_old and (not numbers or numbers != moved):
            comparison.new.append(diagnostic)
        elif new_numbers := (numbers & added_lines.keys()) - moved:
            comparison.new.append(diagnostic._replace(line=min(new_numbers)))
        elif file and (line := _find_unverified_line(diagnostic, file)):
            comparison.unverified.append(diagnostic._replace(line=line))
    return comparison


def _find_unverified_line(diagnostic: Diagnostic, file: FileChange) -> int | None:
    if file.is_binary:  # it has no hunks, so any of its lines may be new
        return 1
    if diagnostic.unformatted_lines and not diagnostic.is_diff_truncated:
        return None
    last_listed_line = max(diagnostic.unformatted_lines, default=0)
    return min((n for n in file.added_line_numbers if n > last_listed_line), default=None)


def _iter_removed_texts(base: Sequence[Diagnostic], change: Change) -> Iterator[str]:
    for diagnostic in base:
        if file := change.by_path.get(diagnostic.path or ""):
            removed_lines = file.get_removed_lines()
            numbers = removed_lines.keys() & diagnostic.unformatted_lines
            yield from (removed_lines[number].strip() for number in numbers)
