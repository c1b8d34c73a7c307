"""Overwrites the valid C# that the grammar rejects."""

from bisect import bisect

from ast_grep_py import SgRoot

from gate.plugins.language import ParserInput
from gate.plugins.nodes import find_by_kinds, get_line_range, get_offsets
from gate.support.code_text import blank_text, compile_regex

_CONDITIONAL_DIRECTIVE_START = r"[ \t]*#[ \t]*(if|elif|else|endif)\b"
_CONDITIONAL_DIRECTIVE = rf"{_CONDITIONAL_DIRECTIVE_START}([^/]*)"
_DIRECTIVE_WITHOUT_DELIMITERS = rf'(?m)^{_CONDITIONAL_DIRECTIVE_START}[^\n/*"]*'
_QUERY_DISCARD = r"(?<=\bfrom )_(?= in\b)"
_ALTERNATIVE_TO_BODY = r"(\}\s*#else\s*);"
_MULTILINE_TOKENS = (
    "comment",
    "verbatim_string_literal",
    "raw_string_literal",
    "interpolated_string_expression",
)


def extract_code(text: str) -> ParserInput:
    return ParserInput(_resolve_directives(compile_regex(_QUERY_DISCARD).sub("x", text)))


def _resolve_directives(text: str) -> str:
    """Blank the code under `#if false`, and the directives if the grammar rejects their position.

    The grammar accepts `#if` only around whole statements and members. The other branches are all
    kept, since any of them may be compiled.
    """
    if "endif" not in text:
        return text
    text = _blank_unterminated_tokens(text)
    lines = compile_regex(_ALTERNATIVE_TO_BODY).sub(r"\1 ", text).split("\n")
    token_lines = _find_token_continuation_lines(text) if "false" in text else set()
    directive_indexes = []
    disabled_by_depth: list[bool] = []
    for index, line in enumerate(lines):
        if directive := compile_regex(_CONDITIONAL_DIRECTIVE).match(line):
            directive_indexes.append(index)
            if directive[1] != "if":
                del disabled_by_depth[-1:]
            if directive[1] != "endif":
                is_false = directive[2].strip() == "false"
                disabled_by_depth.append(is_false and index + 1 not in token_lines)
        elif any(disabled_by_depth):
            lines[index] = blank_text(line)
    if SgRoot("\n".join(lines), "csharp").root().find(kind="ERROR"):
        for index in directive_indexes:
            lines[index] = blank_text(lines[index])
    return "\n".join(lines)


def _blank_unterminated_tokens(text: str) -> str:
    """Blank each comment or string that is still open at the end of its `#if` branch.

    If the compiler skips that branch, it compiles the code after it.
    """
    # After an `#if`, the grammar does not read a comment that contains its `#endif` as one token.
    code = compile_regex(_DIRECTIVE_WITHOUT_DELIMITERS).sub(lambda m: blank_text(m[0]), text)
    tokens = find_by_kinds(SgRoot(code, "csharp").root(), _MULTILINE_TOKENS)
    spans = [get_offsets(token) for token in tokens]
    is_directive_by_depth: list[bool] = []  # False for an `#if` that is only text in a token
    for directive in compile_regex(f"(?m)^{_CONDITIONAL_DIRECTIVE_START}").finditer(text):
        offset = directive.start()
        index = bisect(spans, offset, key=lambda span: span.start) - 1
        span = spans[index] if index >= 0 and offset in spans[index] else None
        if directive[1] == "if":
            is_directive_by_depth.append(span is None)
            continue
        if span and is_directive_by_depth[-1:] == [True]:
            text = text[: span.start] + blank_text(text[span.start : offset]) + text[offset:]
        if directive[1] == "endif":
            del is_directive_by_depth[-1:]
    return text


def _find_token_continuation_lines(text: str) -> set[int]:
    """Return the lines that start inside a comment or a string, where a directive has no effect."""
    tokens = find_by_kinds(SgRoot(text, "csharp").root(), _MULTILINE_TOKENS)
    return {line for token in tokens for line in get_line_range(token)[1:]}
