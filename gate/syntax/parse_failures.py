"""Detects new code that the gate's parser reads differently from the compiler or interpreter."""

import codecs

from gate.plugins.nodes import get_line_range
from gate.plugins.source_file import SourceFile
from gate.support.code_text import compile_regex
from gate.syntax.moved_lines import NumberedLines

_MAX_RECOVERED_LENGTH = 80
_BRACKET_PAIRS = (("(", ")"), ("[", "]"), ("{", "}"))
# UTF-7, the escape codecs, HZ, ISO-2022 and EBCDIC do not decode these bytes as ASCII does.
_ASCII_SAMPLE = b"+AAo- \\u000a ~{~} \x1b(B"


def find_encoding_problem(source: SourceFile, data: bytes, new_lines: NumberedLines) -> str | None:
    """Return the reason why the compiler reads `data` differently from `source.text`, if any."""
    language = source.language
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        return "encoded as UTF-16 or UTF-32"
    declaration = compile_regex(language.encoding_declaration).match(source.text)
    if declaration and not _is_ascii_compatible(declaration[1]):
        return "declared in an encoding that is not ASCII-compatible"
    find_line_break = compile_regex(language.hidden_line_break).search
    for number, text in new_lines.items():
        if "\0" in text:
            return f"a NUL byte at line {number}"
        if find_line_break(text):
            return f"a line break other than LF or CRLF at line {number}"
    return None


def find_unrecovered_error(source: SourceFile, changed_lines: frozenset[int]) -> int | None:
    """Return the first of `changed_lines` inside a syntax error without recovery.

    The parser has recovered if it skipped only a few tokens of one line, with balanced brackets.
    That is typical of syntax newer than the grammar.
    """
    scanned_until = 0
    for error in source.find_all("ERROR"):
        lines = get_line_range(error)
        if lines.stop <= scanned_until or (len(lines) == 1 and _is_recovered(error.text())):
            continue
        if overlap := changed_lines.intersection(lines):
            return min(overlap)
        scanned_until = lines.stop
    return None


def _is_recovered(skipped_text: str) -> bool:
    return len(skipped_text) <= _MAX_RECOVERED_LENGTH and all(
        skipped_text.count(left) == skipped_text.count(right) for left, right in _BRACKET_PAIRS
    )


def _is_ascii_compatible(encoding: str) -> bool:
    try:
        return _ASCII_SAMPLE.decode(encoding) == _ASCII_SAMPLE.decode("ascii")
    except LookupError:  # the compiler rejects the file, or ignores a suffix such as `utf-8-unix`
        return True
    except ValueError:
        return False
