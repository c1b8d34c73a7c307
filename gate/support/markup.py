"""Handle untrusted text in GitHub Flavored Markdown: escape it, or extract its plain lines."""

import re
from collections.abc import Iterator

lazy from markdown_it import MarkdownIt

from gate.support.formatting import truncate_text
from gate.support.terminal import escape_control_characters

_MAX_INLINE_LENGTH = 400
_MAX_BLOCK_LENGTH = 1500

_WORD = r"(?:`[^`]+`|\S)+"
_CODE_SPANS = r"((?:`[^`]+`)+)"
_MARKUP_CHARACTER = r"[\\`*_\[\]<>&~|]"
_BLOCK_START = r"^\d*+(?=[-+#=.):])"
# GitHub detects mentions, references, URLs, emoji and math after it processes backslash
# escapes, so only a code span disables them.
_AUTOLINK = r"(?i)[@$]|#\d|gh-\d|://|www\.|:[\w+-]++:"
_TOKEN_FORMATS = {"text": "{}", "code_inline": "`{}`", "softbreak": "\n", "hardbreak": "\n"}


def escape_text(text: str) -> str:
    """Return `text` as one line, in which backticks mark code and nothing else is markup."""
    escaped = re.sub(_WORD, lambda match: _escape_word(match[0]), _to_single_line(text))
    return re.sub(_BLOCK_START, r"\g<0>\\", escaped)


def format_code_span(text: str) -> str:
    return _wrap_in_backticks(_to_single_line(text))


def format_code_block(text: str, max_lines: int) -> str:
    lines = truncate_text(escape_control_characters(text), _MAX_BLOCK_LENGTH).split("\n")
    if len(lines) > max_lines:
        lines[max_lines - 1 :] = ["…"]
    fence = _create_delimiter("\n".join(lines), min_length=3)
    return "\n".join([f"{fence}text", *lines, fence])


def format_table_row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def format_details(summary: str, body: str) -> str:
    """`summary` is inserted as HTML, so it must not contain untrusted text."""
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>" if body else ""


def iter_unquoted_lines(markdown: str) -> Iterator[str]:
    """Yield the lines outside block quotes, code blocks and HTML. Code spans keep backticks."""
    quote_depth = 0
    for token in MarkdownIt("commonmark").parse(markdown):
        if token.type.startswith("blockquote"):
            quote_depth += token.nesting
        elif token.children and not quote_depth:
            parts = (_TOKEN_FORMATS.get(c.type, "").format(c.content) for c in token.children)
            yield from "".join(parts).split("\n")


def _to_single_line(text: str) -> str:
    return truncate_text(" ".join(escape_control_characters(text).split()), _MAX_INLINE_LENGTH)


def _escape_word(word: str) -> str:
    parts = re.split(_CODE_SPANS, word)  # plain text at even indexes, code at odd ones
    parts[1::2] = [span.replace("`", "") for span in parts[1::2]]
    if any(re.search(_AUTOLINK, text) for text in parts[::2]):
        return _wrap_in_backticks("".join(parts))
    parts[::2] = [re.sub(_MARKUP_CHARACTER, r"\\\g<0>", text) for text in parts[::2]]
    parts[1::2] = map(_wrap_in_backticks, parts[1::2])
    return "".join(parts)


def _wrap_in_backticks(code: str) -> str:
    delimiter = _create_delimiter(code, min_length=1)
    padding = " " if "`" in code or not code else ""
    return f"{delimiter}{padding}{code}{padding}{delimiter}"


def _create_delimiter(code: str, min_length: int) -> str:
    return "`" * max([min_length, *(len(run) + 1 for run in re.findall("`+", code))])
