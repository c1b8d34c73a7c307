"""Detects the nested blocks that overflow the 1 KiB state of the grammar's scanner."""

from gate.plugins.parser_probe import crashes_parser
from gate.support.code_text import compile_regex

_TAB_WIDTH = 8
_MAX_SAFE_WIDTH = 380
"""An open block takes 2 bytes and at least one column. Open strings take up to 257 bytes."""
_WIDE_INDENTATION = rf"\n(?:[ \t]|\\\r?\n){{{_MAX_SAFE_WIDTH // _TAB_WIDTH},}}"


def find_indentation_limit(text: str) -> str | None:
    """Return the reason why `text` cannot be parsed, if any."""
    indentations = compile_regex(_WIDE_INDENTATION).findall(text)
    widths = (prefix.count(" ") + _TAB_WIDTH * prefix.count("\t") for prefix in indentations)
    if max(widths, default=0) > _MAX_SAFE_WIDTH and crashes_parser(text, "python"):
        return "blocks that are nested too deeply for the parser"
    return None
