"""Finds each line that Ruff or Black would change, in the diffs that they print."""

from collections.abc import Iterator

from gate.model.runs import Diagnostic
from gate.plugins.formatting import (
    UNIFIED_HUNKS,
    create_format_diagnostics,
    list_replaced_lines,
    parse_unified_hunks,
)
from gate.plugins.path_resolver import PathResolver
from gate.support.code_text import compile_regex

BLACK = "black"
RUFF = "ruff format"

_BLACK_DIFF = rf"(?m)^--- ([^\t\n]+)\t.*\n\+\+\+ \1\t.*\n({UNIFIED_HUNKS})"
_RUFF_UNIFIED_DIFF = rf"(?m)^--- ([^\t\n]+?)(?::cell \d+)?\n\+\+\+ \1(?::.*)?\n({UNIFIED_HUNKS})"
_RUFF_FULL_DIFF = r"(?m)^unformatted: .*\n *--> (.+?):\d+:\d+\n((?:[ \d]+[-+|].*\n|-+\n)+)"
_RUFF_LINE = r"(?m)^ *+(?:(\d{1,9}) ++)?([-+|])(?: |$)"


def add_unformatted_lines(
    diagnostics: list[Diagnostic], output: str, paths: PathResolver
) -> list[Diagnostic]:
    """Also add a diagnostic for each file that has only a diff, as with `--diff` or `--quiet`."""
    if "\n+++ " not in output and "unformatted: " not in output:
        return diagnostics
    lines_by_file = {
        # The line numbers in a notebook's diff are relative to a cell.
        (resolved, formatter): () if path.endswith(".ipynb") else tuple(parse_diff(diff))
        for formatter, pattern, parse_diff in (
            (BLACK, _BLACK_DIFF, parse_unified_hunks),
            (RUFF, _RUFF_UNIFIED_DIFF, parse_unified_hunks),
            (RUFF, _RUFF_FULL_DIFF, _parse_ruff),
        )
        for path, diff in compile_regex(pattern).findall(f"{output}\n")
        if (resolved := paths.resolve(path))
    }
    completed = [
        diagnostic._replace(unformatted_lines=lines, is_diff_truncated=False)
        if (lines := lines_by_file.get((diagnostic.path or "", diagnostic.formatter)))
        else diagnostic
        for diagnostic in diagnostics
    ]
    reported_files = {(diagnostic.path, diagnostic.formatter) for diagnostic in diagnostics}
    # `ruff check --diff` prints diffs of the same form, with another summary.
    formatters = (BLACK, RUFF) if " would be reformatted" in output else (BLACK,)
    for (path, formatter), lines in lines_by_file.items():
        if formatter in formatters and (path, formatter) not in reported_files:
            completed += create_format_diagnostics(formatter, {path: lines}, paths)
    return completed


def _parse_ruff(diff: str) -> Iterator[int]:
    """Ruff numbers the lines of the formatted file, so each hunk's old position is calculated."""
    markers: list[str] = []
    first_line, last_number = 1, 0
    for number, marker in compile_regex(_RUFF_LINE).findall(diff):
        if number and (omitted_count := int(number) - last_number - 1) > 0:
            yield from list_replaced_lines("\n".join(markers), first_line)
            first_line += len(markers) - markers.count("+") + omitted_count
            markers.clear()
        if number or marker == "-":
            markers.append(marker.replace("|", " "))
        last_number = max(last_number, int(number or 0))
    yield from list_replaced_lines("\n".join(markers), first_line)
