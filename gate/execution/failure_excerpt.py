"""Selects the part of a command's output that names its failure."""

from gate.support.code_text import compile_regex

_MAX_LINES = 30
_MAX_CHARACTERS = 16 * 1024
_FAILURE_MARKERS = (
    # The heading of a runner's list of failures.
    r"(?:\d+ failing|Failures:|Failed tests:|The following tests FAILED:|=+ (?:FAILURES|ERRORS) =+"
    r"|There (?:was|were) \d+ (?:failure|error)s?:|\S failing tests:)$",
    # The result of one test.
    r"(?:not ok\b|(?:--- |\[ *|\()?(?:FAIL(?:ED|URE)?|Failed|fail\))(?![\w.]|:? +0\b)|[✗✘✖×●] "
    r"|\d+\) \S|(?:Failure|Error):$)",
    # An exception, a failed assertion or a compiler error.
    r".{0,300}?(?:(?:Error|Exception)(?: \[\w+\])?:|\b(?:error|ERROR|panic)(?:\[\w+\])?:"
    r"|\b[Aa]ssertion\b.{0,200}\bfailed|\bFAIL(?:ED)?\b|\bpanicked at)",
)
"""Regexes for the start of a stripped line, from the most to the least specific."""


def extract_failure_excerpt(output: str) -> str:
    """Return the non-blank lines from the first failure marker, or "" if `output` has none."""
    for marker in _FAILURE_MARKERS:
        if match := compile_regex(rf"(?m)^[ \t]*+{marker}").search(output):
            lines = output[match.start() : match.start() + _MAX_CHARACTERS].split("\n")
            return "\n".join([line for line in lines if line.strip()][:_MAX_LINES])
    return ""
