"""Reads the title of a test or a suite as its runner will report it."""

import re
import sys
from collections.abc import Iterator

from ast_grep_py import SgNode

from gate.model.outline import Title
from gate.plugins.nodes import get_offsets, get_text
from gate.plugins.source_file import SourceFile
from gate.support.code_text import compile_regex, unquote

_VALUE = "\0"
"""Replaces a part that is known only at run time."""
_ESCAPE = (
    r"\\(?:u\{(?P<braced>[\da-fA-F]{1,6})\}|(?P<fixed>u[\da-fA-F]{4}|x[\da-fA-F]{2})"
    r"|(?P<continuation>\r?\n)|(?P<control>[bfnrtv]|\d+)|(?P<character>.))"
)
_VALUES = r"[\x00-\x1f\ud800-\udfff]+|%[a-z#$%]|\$[\w.#]+"
"""Reporters alter control characters, and `it.each` fills in placeholders such as `%s` and `$a`."""


def parse_title(source: SourceFile, expression: SgNode) -> Title:
    text = "".join(_iter_parts(source, expression))
    return Title(tuple(compile_regex(_VALUES).split(text)))


def _iter_parts(source: SourceFile, expression: SgNode) -> Iterator[str]:
    pending = [expression]
    while pending:
        node = pending.pop()
        if node.kind() in source.grammar.strings:
            yield _read_string(source, node)
        elif node.kind() in source.grammar.concatenations and _is_concatenation(node):
            pending += reversed(source.grammar.get_operands(node))
        else:
            yield _VALUE


def _is_concatenation(node: SgNode) -> bool:
    """Parentheses have no operator."""
    return get_text(node.field("operator")) in ("+", ".", "")


def _read_string(source: SourceFile, string: SgNode) -> str:
    text, start = string.text(), get_offsets(string).start
    for child in reversed(string.children()):
        if child.kind() in source.grammar.interpolations:
            offsets = get_offsets(child)
            text = f"{text[: offsets.start - start]}{_VALUE}{text[offsets.stop - start :]}"
    return compile_regex(_ESCAPE).sub(_decode_escape, unquote(text))


def _decode_escape(escape: re.Match[str]) -> str:
    if digits := escape["braced"] or (escape["fixed"] or "")[1:]:
        return chr(min(int(digits, 16), sys.maxunicode))
    return _VALUE if escape["control"] else escape["character"] or ""
