"""Reports what a linter fixed, if the gate cannot disable its autofix and it then exits with 0."""

from collections.abc import Iterator
from copy import replace
from pathlib import Path
lazy from difflib import SequenceMatcher

from gate.model.change import Change, FileChange
from gate.model.runs import Diagnostic, Run
from gate.model.tree import decode_source
from gate.syntax.index import SyntaxIndex


def add_rewritten_lines(run: Run, change: Change, index: SyntaxIndex, root: Path) -> Run:
    """Add a diagnostic for each source file in `root` in which `run` changed an added line."""
    if run.diagnostics is None:  # its failure or error is reported as a whole
        return run
    reported_paths = {diagnostic.path for diagnostic in run.diagnostics if diagnostic.formatter}
    diagnostics = [
        Diagnostic(file.path, line, "rewritten", "The command's automatic fix changes this line.")
        for file in change.files
        if change.roles.is_source(file.path)
        and file.path not in reported_paths
        and (line := _find_rewritten_added_line(file, root / file.path))
        and not index.is_generated(file)
    ]
    return replace(run, diagnostics=(*run.diagnostics, *diagnostics))


def _find_rewritten_added_line(file: FileChange, copy: Path) -> int | None:
    if not (file.new and file.new.is_regular and copy.is_file()):
        return None
    lines = find_rewritten_lines(file.new.read_text(), copy)
    return next((line for line in lines if line in file.added_line_numbers), None)


def find_rewritten_lines(original: str, copy: Path) -> Iterator[int]:
    """Yield the numbers of the lines of `original` that differ in the file `copy`."""
    # A checkout may convert the line endings.
    before, after = (
        text.replace("\r\n", "\n").split("\n")
        for text in (original, decode_source(copy.read_bytes()))
    )
    if before == after:
        return
    last_line = len(before) - (not before[-1])
    for tag, start, stop, _, _ in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":  # an insertion counts for the line that follows it, or else the last
            yield from (min(n, last_line) for n in range(start + 1, max(start + 1, stop) + 1))
