"""Finds tokens and private keys in arbitrary bytes, in linear time."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec import Struct

from gate.support.patterns import compile_safe_regex
from gate.support.secrets.firebase import is_firebase_key
from gate.support.secrets.formats import DOCUMENTED_EXAMPLES, FORMATS, Format
from gate.support.secrets.placeholders import looks_random

PRIVATE_KEY = "private key"
MAX_KEY_BYTES = 32 * 1024

_KEY_HEADER = r"-----BEGIN (?:[A-Z0-9]+ ){0,2}PRIVATE KEY(?: BLOCK)?-----"
_KEY_LINE = re.compile(rb"[0-9A-Za-z+/]{60,}")
_ESCAPED_NEWLINE = re.compile(rb"\\[rn]")
_WHITESPACE_RUN = re.compile(rb"\s{100,}")
_MAX_PEM_HEADERS_LENGTH = 300
_MAX_ANCHORED_ATTEMPTS = 8

# A token that follows a letter or digit is part of a longer word, unless that character ends an
# escape sequence or is a length byte in a binary format.
_ENDS_IN_WORD = re.compile(rb"[0-9A-Za-z]\Z")
_ENDS_IN_ESCAPE = re.compile(rb"(?:\\[nrt]|\\x..|\\u....|%..|\[[\d;]*m|[\x00-\x08\x0e-\x1f].)\Z")
# A signed request contains the public id of its key, and no secret.
_SIGNED_REQUEST_FIELDS = (b"Credential=", b"AWSAccessKeyId=")


class Secret(Struct, frozen=True):
    format_name: str
    prefix: str
    """The public part, which only identifies the format."""
    value: str
    start: int
    end: int
    """`start` and `end` enclose the value."""
    is_credible: bool
    """False for a placeholder, a documented example, a public key or part of a longer word."""


def find_candidates(data: bytes) -> Iterator[Secret]:
    """Yield everything that has the format of a secret, in order."""
    end = 0
    while match := _find_next_match(data, end):
        start, end = match.span()
        if match.lastindex:
            yield _parse_token(
                data, start, end, FORMATS[match.lastindex - 1], match[match.lastindex]
            )
        elif key := _parse_private_key(data, start, end):
            yield key


def find_secrets(data: bytes) -> Iterator[tuple[Secret, int | None]]:
    """Yield a file's credible secrets, each with its line number unless the file is binary."""
    is_text = b"\0" not in data
    # Without its NUL bytes, a token in UTF-16 is identical to ASCII.
    views = [(data, True)] if is_text else [(data, False), (data.replace(b"\0", b""), True)]
    for view, has_lines in views:
        line, position = 1, 0
        for secret in find_candidates(view):
            if secret.is_credible:
                line += view.count(b"\n", position, secret.start)
                position = secret.start
                yield secret, line if has_lines else None


def _find_next_match(data: bytes, position: int) -> Any:
    """Return the first match of any format from `position`, or None.

    Anchored matches at each prefix are much faster than a search, but quadratic in the worst case,
    so search after `_MAX_ANCHORED_ATTEMPTS` failures.
    """
    for _ in range(_MAX_ANCHORED_ATTEMPTS):
        if not (prefix_match := _compile_prefix_regex().search(data, position)):
            return None
        if match := _compile_format_regex().match(data, prefix_match.start()):
            return match
        position = prefix_match.start() + 1
    return _compile_format_regex().search(data, position)


def _parse_token(data: bytes, start: int, end: int, token_format: Format, secret: bytes) -> Secret:
    value = secret.decode()
    before = data[max(0, start - 16) : start]
    continues_word = (
        token_format.prefix[0].isalnum()
        and _ENDS_IN_WORD.search(before)
        and not _ENDS_IN_ESCAPE.search(before)
    )
    is_credible = (
        not continues_word
        and not data[end : end + 1].isalnum()
        and not before.endswith(_SIGNED_REQUEST_FIELDS)
        and not value.startswith(DOCUMENTED_EXAMPLES)
        and not is_firebase_key(data, start)
        and looks_random(value)
    )
    prefix = data[start : end - len(value)].decode(errors="replace")
    return Secret(token_format.name, prefix, value, end - len(value), end, is_credible)


def _parse_private_key(data: bytes, header_start: int, start: int) -> Secret | None:
    """Extract the base64 body, ignoring the quotes, escapes and indentation around its lines."""
    prefix = data[header_start:start].decode()
    if whitespace := _WHITESPACE_RUN.match(data, start):
        start = whitespace.end()
    footer = data.find(b"-----", start, start + MAX_KEY_BYTES)
    end = footer if footer >= 0 else start + MAX_KEY_BYTES
    body = _ESCAPED_NEWLINE.sub(b"  ", data[start:end])
    lines = list(_KEY_LINE.finditer(body))
    if not lines or lines[0].start() > _MAX_PEM_HEADERS_LENGTH:
        return None
    if footer < 0:
        end = start + lines[-1].end()
    value = b"".join(line[0] for line in lines).decode()
    is_truncated = b"..." in body[: lines[-1].end() + 20]
    is_credible = not is_truncated and looks_random(value)
    return Secret(PRIVATE_KEY, prefix, value, start, end, is_credible)


@cache
def _compile_prefix_regex() -> Any:
    """Compile a prefilter that is much smaller than the exact regex and rejects most text."""
    prefixes = "|".join(token_format.prefix for token_format in FORMATS)
    return compile_safe_regex(rf"{_KEY_HEADER}|(?:{prefixes})[\w+/=.~-]{{8}}")


@cache
def _compile_format_regex() -> Any:
    return compile_safe_regex(
        "|".join([_KEY_HEADER, *(f"{f.prefix}({f.secret})" for f in FORMATS)])
    )
