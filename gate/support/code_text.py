"""Text operations on source code that need no parser."""

import codecs
import re
from functools import cache, lru_cache

# An unterminated string ends at the end of its line, which keeps matching linear in time.
_STRING_LITERAL = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`[^`]*+`?"""
_MARKUP_COMMENT = r"(?s)<!--(.*?)(?:(-->)|\Z)"
_OPENING_QUOTE = r"""[\w$@]{0,3}(#*)("{3}(?=...)|'{3}(?=...)|["'`])"""


@cache
def compile_regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Compile on first use: most checks need only a few patterns of one language."""
    return re.compile(pattern, flags)


@lru_cache(maxsize=20_000)
def matches_pattern(pattern: str, name: str) -> bool:
    """Return whether `pattern` occurs in `name`. It is cached because names repeat often."""
    return bool(compile_regex(pattern).search(name))


def decode_text(data: bytes) -> str:
    """Decode for searching: as UTF-16 with a byte order mark, else as UTF-8. Remove NULs."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    return text.replace("\0", "").replace("\r\n", "\n")


def normalize_code(code: str) -> str:
    """Normalize what formatters change: whitespace, quotes and trailing commas."""
    parts = compile_regex(f"({_STRING_LITERAL})").split(code)
    parts[::2] = [_strip_optional_tokens(part) for part in parts[::2]]
    parts[1::2] = [f'"{text[1:-1]}"' if text[0] == "'" else text for text in parts[1::2]]
    return "".join(parts).rstrip(";")


def _strip_optional_tokens(code: str) -> str:
    return compile_regex(r"(?<!\w) | (?!\w)|,(?= ?[)\]}])").sub("", " ".join(code.split()))


def blank_text(text: str) -> str:
    """Replace each character other than a line feed with a space."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def blank_markup(markup: str) -> str:
    """Blank HTML, but keep its comments as `/* */`: they can hold a TODO or a suppression."""
    parts, position = [], 0
    for comment in compile_regex(_MARKUP_COMMENT).finditer(markup):
        if comment[2]:
            content = comment[1].replace("*/", "* ")
            parts += [blank_text(markup[position : comment.start()]), f"/*  {content} */"]
            position = comment.end()
    return "".join(parts) + blank_text(markup[position:])


def strip_strings(code: str) -> str:
    """Replace each string literal with an empty one."""
    return compile_regex(_STRING_LITERAL).sub('""', code)


def unquote(literal: str) -> str:
    """Return the content of a string literal, without its prefix and quotes."""
    if literal[:1] in ('"', "'") and literal[1:2] != literal[0]:
        return literal[1:-1]
    opening = compile_regex(_OPENING_QUOTE, re.DOTALL).match(literal)
    return literal[opening.end() : -len(opening[1] + opening[2])] if opening else literal


def extract_identifiers(code: str) -> list[str]:
    """Return the identifiers and keywords outside strings."""
    return compile_regex(r"\b[^\W\d]\w*").findall(strip_strings(code))


def has_word(text: str, word: str) -> bool:
    # A regex that starts with a literal is many times faster than one that starts with `\b`.
    return bool(compile_regex(rf"{re.escape(word)}\b(?<!\w.{{{len(word)}}})").search(text))


def extract_words(text: str) -> set[str]:
    """Return the distinct words and numbers, including those in strings."""
    distinct_tokens = set(text.split())  # much shorter than `text`
    return set(compile_regex(r"\w+").findall(" ".join(distinct_tokens)))
