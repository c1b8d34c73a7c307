"""Detect that a command failed because a program is not installed."""

import re
from collections.abc import Sequence

from gate.plugins.parsed_report import ParsedReport
from gate.plugins.tools import OutputDialect
from gate.support.process import ProcessResult

_EXIT_NOT_FOUND = 127
_MAX_TAIL_LENGTH = 5000
_MAX_LINE_LENGTH = 500


def detect_missing_tool(
    process: ProcessResult, results: ParsedReport, dialects: Sequence[OutputDialect]
) -> str | None:
    """Return the name of the missing program, or None.

    Only the last message in the output is considered, because a test may print the same text.
    """
    if not process.exit_code or process.timed_out:
        return None
    lines = [line[:_MAX_LINE_LENGTH] for line in process.output[-_MAX_TAIL_LENGTH:].split("\n")]
    has_exit_127 = process.exit_code == _EXIT_NOT_FOUND or any(
        re.search(pattern, line)
        for dialect in dialects
        for pattern in dialect.exit_127_patterns
        for line in lines[-4:]
    )
    if results.has_failures and not has_exit_127:
        return None
    trailers = [pattern for dialect in dialects for pattern in dialect.trailer_patterns]
    tool_patterns = [pattern for dialect in dialects for pattern in dialect.missing_tool_patterns]
    executable_patterns = [
        pattern for dialect in dialects for pattern in dialect.missing_executable_patterns
    ]
    for line in reversed(lines):
        is_trailer = any(re.match(pattern, line) for pattern in (r"\s|$", *trailers))
        may_be_executable = has_exit_127 and not is_trailer
        for pattern in tool_patterns + (executable_patterns if may_be_executable else []):
            if match := re.fullmatch(pattern, line):
                return None if _is_project_script(match[1]) else match[1]
        if not is_trailer:
            break
    return None


def _is_project_script(name: str) -> bool:
    """A missing script is an error in the project. `@scope/name` is a package, not a path."""
    return "/" in name and not re.search("bin/|^@", name)
