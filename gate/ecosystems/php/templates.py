"""Separates PHP from the markup around it, which the grammar does not accept."""

from gate.plugins.language import ParserInput
from gate.support.code_text import blank_markup, blank_text, compile_regex

_OPENING_TAG = r"<\?(?i:php\b|=|\s)"
# A closing tag has no effect in a string or a block comment, but ends a line comment.
_TOKEN = r"""(?msx)
      "(?:[^"\\]|\\.)*+"? | '(?:[^'\\]|\\.)*+'? | `(?:[^`\\]|\\.)*+`? | /\*.*?(?:\*/|\Z)
    | <<<[ \t]*["']?(?P<label>\w++).*?(?:^[ \t]*(?P=label)\b|\Z)
    | (?P<closing_tag> (?:(?://|\#(?!\[))[^\n]*?)? \?> )
    | (?://|\#(?!\[))[^\n]*
"""


def extract_code(text: str) -> ParserInput:
    parts, position, has_closing_tag = [], 0, "?>" in text
    while opening_tag := compile_regex(_OPENING_TAG).search(text, position):
        start = opening_tag.end()
        parts.append(blank_markup(text[position:start]))
        tokens = compile_regex(_TOKEN).finditer(text, start) if has_closing_tag else iter(())
        closing_tag = next((token for token in tokens if token["closing_tag"]), None)
        if not closing_tag:
            return ParserInput("".join(parts) + text[start:])
        code, position = text[start : closing_tag.start()], closing_tag.end()
        # The tag ends a statement, unless it follows a header such as `switch ($a):`.
        terminator = " " if code.rstrip().endswith((":", "{", ";")) else ";"
        parts += [code, terminator, blank_text(closing_tag[0][1:])]
    return ParserInput("".join(parts) + blank_markup(text[position:]))
