"""Turns a formatter's complaints into diagnostics: one for each file, with the lines it changes."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile

from gate.model.runs import Diagnostic
from gate.plugins.path_resolver import PathResolver
from gate.support.code_text import compile_regex

UNIFIED_HUNKS = r"(?:(?!--- .*\n\+\+\+ )[-+ \\@].*\n)+"
"""Matches the hunks of one file in a unified diff."""

_UNIFIED_HUNK = r"(?m)^@@ -(\d{1,9}).*\n((?:[-+ \\].*\n?)*+)"


def create_format_diagnostics(
    formatter: str, lines_by_path: Mapping[str, Iterable[int]], paths: PathResolver
) -> list[Diagnostic]:
    diagnostics = []
    for path, numbers in lines_by_path.items():
        lines = tuple(sorted(set(numbers)))
        diagnostic = paths.create_diagnostic(
            path, min(lines, default=None), "format", "The file is not formatted."
        )
        diagnostics.append(diagnostic._replace(formatter=formatter, unformatted_lines=lines))
    return diagnostics


def parse_unified_hunks(diff: str) -> Iterator[int]:
    """Yield the old line numbers that `diff`, a unified diff of one file, replaces."""
    for first_line, hunk in compile_regex(_UNIFIED_HUNK).findall(diff):
        yield from list_replaced_lines(hunk, int(first_line))


def list_replaced_lines(hunk: str, first_line: int) -> Iterator[int]:
    """Yield the old line numbers that `hunk`, the body of a unified diff's hunk, removes.

    An insertion counts for the line that follows it.
    """
    line, previous_marker = first_line, " "
    markers = (text[:1] or " " for text in hunk.split("\n") if not text.startswith("\\"))
    for marker in takewhile(" -+".__contains__, markers):
        if marker == "-" or (marker, previous_marker) == ("+", " "):
            yield line
        line += marker != "+"
        previous_marker = marker
