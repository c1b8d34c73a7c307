"""Recognizes a risky expression, or a part of it, that the base already had."""

import re

from ast_grep_py import SgNode

from gate.analysis.code.string_construction import (
    FORMAT_PLACEHOLDER,
    Operand,
    parse_string_expression,
)
from gate.plugins.nodes import get_line, get_line_range, get_start
from gate.support.code_text import compile_regex, extract_identifiers, extract_words
from gate.syntax.detector import ChangedSource
from gate.syntax.moved_lines import strip_formatting

_MAX_RENAMED_LENGTH = 300
_MAX_CONTEXT_LENGTH = 60


def is_preexisting(code: ChangedSource, node: SgNode) -> bool:
    """Return whether `node` was only moved or rewrapped, or had a variable renamed."""
    if f"sql{strip_formatting(node.text())}" in code.removed_text:
        return False  # a tagged template lost its tag
    return code.consume_removed(node.text()) or _is_variable_rename(code, node)


def is_preexisting_operand(code: ChangedSource, expression: SgNode, operand: Operand) -> bool:
    """Return whether the base's version of `expression` interpolated `operand` in the same way."""
    start, removed_text = get_start(expression), code.removed_text
    lines = [code.source.lines[n - 1] for n in get_line_range(expression) if n in code.new_lines]
    placeholder = compile_regex(FORMAT_PLACEHOLDER)
    if any(map(placeholder.search, lines)) and not placeholder.search(removed_text):
        return False
    # The text up to the opening quote shows whether a tag or a different function was removed.
    opening = compile_regex(r"""[^"'`]{0,30}.""").match(code.source.text, start)
    opening_text = _get_context(code, start) + (opening[0] if opening else "")
    if (
        get_line(expression) in code.new_lines
        and strip_formatting(opening_text) not in removed_text
    ):
        return False
    line_offset = code.source.text.count("\n", get_start(operand.node), operand.offset)
    line = get_line(operand.node) + line_offset
    text = _get_context(code, operand.offset) + operand.text
    return line not in code.new_lines or bool(
        re.search(rf"{re.escape(strip_formatting(text))}(?![\w.])", removed_text)
    )


def _get_context(code: ChangedSource, offset: int) -> str:
    """Return the word and the punctuation that precede `offset` on its line."""
    prefix = code.source.text[max(0, offset - _MAX_CONTEXT_LENGTH) : offset].rpartition("\n")[2]
    match = compile_regex(r"\w*\W*$").search(prefix)
    return match[0] if match else ""


def _is_variable_rename(code: ChangedSource, node: SgNode) -> bool:
    """Return whether `node` replaces code that differs only in a variable's name."""
    text = strip_formatting(node.text())
    if not code.removed_text or len(text) > _MAX_RENAMED_LENGTH:
        return False
    operands = parse_string_expression(code.source, node).operands
    variables = extract_identifiers(" ".join(operand.text for operand in operands))
    callees = compile_regex(r"\b(\w+)[.(]").findall(text)  # a changed callee is not a rename
    tokens = compile_regex(r"(\w+)").split(text)
    for name in sorted(set(variables) - set(callees)):
        if name not in tokens or "".join(tokens[: tokens.index(name)]) not in code.removed_text:
            continue
        pattern = "".join(r"(?:\1)" if token == name else re.escape(token) for token in tokens)
        old = re.search(pattern.replace(r"(?:\1)", r"([^\W\d]\w{0,60})", 1), code.removed_text)
        if old and not old[1].isupper():
            scope = code.source.find_enclosing_function(node) or code.source.root
            return old[1] not in extract_words(scope.text()) and code.consume_removed(old[0])
    return False
