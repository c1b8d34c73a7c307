"""Detects the heredocs on which the grammar's scanner aborts the process.

The scanner serializes its open heredocs and string literals into a fixed buffer. It aborts if a
delimiter's length does not fit one byte, or if the state overflows that buffer. Only parsing shows
which heredocs are open together, so a text that may reach a limit is first parsed in a subprocess.
"""

from gate.plugins.parser_probe import crashes_parser
from gate.support.code_text import compile_regex

_MAX_DELIMITER_LENGTH = 255
_BUFFER_BYTES = 1024
_HEADER_BYTES = 2
_HEREDOC_BYTES = 4
"""In addition to one byte for each character of the delimiter."""
_LITERAL_BYTES = 5

# A quoted delimiter may extend over several lines. Each is read only to just over the maximum.
_DELIMITER = r"""(?s)<(?=<[-~]?(?:(\w{1,256})|(["'`])((?:(?!\2).){0,256})))"""


def find_heredoc_limit(text: str) -> str | None:
    """Return the reason why `text` cannot be parsed, if any."""
    if _may_exceed_limit(text) and crashes_parser(text, "ruby"):
        return "heredoc delimiters that are too long or too many for the parser"
    return None


def _may_exceed_limit(text: str) -> bool:
    """Assume that every `<<` starts a heredoc, and that all heredocs and literals are open."""
    lengths = [len(word or quoted) for word, _, quoted in compile_regex(_DELIMITER).findall(text)]
    if not lengths:
        return False
    literal_depth = text.count("#{") + 1  # Literals nest only through interpolations.
    heredoc_bytes = sum(lengths) + _HEREDOC_BYTES * len(lengths)
    state_bytes = _HEADER_BYTES + heredoc_bytes + _LITERAL_BYTES * literal_depth
    return max(lengths) > _MAX_DELIMITER_LENGTH or state_bytes > _BUFFER_BYTES
