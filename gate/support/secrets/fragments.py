"""Locates known secret values in text, also after a tool has truncated, split or escaped them."""

import base64
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, quote_plus
lazy import html

from gate.support.secrets.environment import SecretValue

NGRAM_LENGTH = 4
MIN_FRAGMENT_LENGTH = 8
MIN_PHRASE_LENGTH = 20
"""A shorter fragment that consists of words can be a coincidence, such as the project's name."""

_ONLY_WORDS = re.compile(
    r"""(?x) [\W_]* (?:
        (?: [A-Z]?[a-z]{3,14}(?![a-z]) | [A-Z]{3,14}(?![A-Za-z])
          | (?<![^\W_])[A-Za-z]{1,2}(?![^\W_]) ) [\W_]? )+ [\W_]*"""
)
_HEXADECIMAL_BYTES = re.compile(r"(?ai)(?:[0-9a-f]{2}){4,}+|[0-9a-f]{2}(?: [0-9a-f]{2}){3,}+")
_TRUNCATION_AFTER = re.compile(r"\.\.\.|…|\[\d+ chars\]| \[truncated\]")
_TRUNCATION_BEFORE = ("...", "…", " chars]")
# A value is delimited unless it is part of an identifier or a path.
_DELIMITED = r"(?:(?<![\w/-])|(?<=\\[nrt]))(?:{})(?![\w/]|[.-]\w)"
_QUOTED_OR_ASSIGNED = r"""(?<=["'=])(?:{0})(?![\w/]|[ .-]\w)|(?<=:)(?:{0})(?=@)"""


class Span(NamedTuple):
    start: int
    end: int
    label: str
    """Identifies the secret without revealing it."""


class FragmentIndex:
    """An n-gram index of each secret's encodings. A run of consecutive hits is a fragment."""

    def __init__(self, secrets: Iterable[SecretValue]) -> None:
        self._labels = {
            encoding: secret.variable_name
            for secret in secrets
            for encoding in _list_encodings(secret.value)
        }
        self._ngrams: dict[str, set[str]] = defaultdict(set)
        for encoding, label in self._labels.items():
            for ngram in _split_ngrams(encoding):
                self._ngrams[ngram].add(label)
        self._prefixes = {encoding[:NGRAM_LENGTH] for encoding in self._labels}
        self._suffixes = {encoding[-NGRAM_LENGTH:] for encoding in self._labels}
        self._short_values = _compile_short_values(self._labels)

    def find_spans(self, text: str) -> Iterator[Span]:
        if not self._ngrams:
            return
        yield from self._find_literal_spans(text)
        # Hexadecimal has so few n-grams that an index of them would also match parts of hashes.
        for run in _HEXADECIMAL_BYTES.finditer(text):
            gap = int(run[0][2] == " ")
            decoded = bytes.fromhex(run[0]).decode("latin-1")
            for start, end, label in self._find_literal_spans(decoded):
                offset, width = run.start(), 2 + gap
                yield Span(offset + start * width, offset + end * width - gap, label)

    def _find_literal_spans(self, text: str) -> Iterator[Span]:
        hits = bytes(map(self._ngrams.__contains__, _split_ngrams(text)))
        if 1 not in hits:
            return
        for match in self._short_values.finditer(text):
            yield Span(*match.span(), self._labels[match[0]])
        for run in re.finditer(b"\x01+", hits):
            start, end = run.start(), run.end() + NGRAM_LENGTH - 1
            if _is_distinctive(text[start:end]) or self._is_truncated(text, start, end):
                yield Span(start, end, self._select_label(text[start:end]))

    def _is_truncated(self, text: str, start: int, end: int) -> bool:
        """Return whether the span is a secret's prefix before an ellipsis, or suffix after one."""
        is_prefix = text[start : start + NGRAM_LENGTH] in self._prefixes
        is_suffix = text[end - NGRAM_LENGTH : end] in self._suffixes
        return bool(is_prefix and _TRUNCATION_AFTER.match(text, end)) or (
            is_suffix and text.endswith(_TRUNCATION_BEFORE, 0, start)
        )

    def _select_label(self, fragment: str) -> str:
        """Return the label of the secret that shares the most n-grams with `fragment`."""
        counts = Counter(
            label for ngram in _split_ngrams(fragment) for label in self._ngrams[ngram]
        )
        return self._labels.get(fragment) or max(sorted(counts), key=counts.__getitem__)


def _list_encodings(value: str) -> list[str]:
    """Return `value` and each of its lines: raw, escaped and in base64."""
    encodings = []
    for text in dict.fromkeys([value, *map(str.strip, value.splitlines())]):
        data = text.encode(errors="surrogateescape")
        escaped = [
            repr(text)[1:-1],
            ascii(text)[1:-1],
            repr(data)[2:-1],
            json.dumps(text)[1:-1],
            json.dumps(text, ensure_ascii=False)[1:-1],
        ]
        escaped_twice = [encoding.replace("\\", "\\\\") for encoding in escaped]
        if len(text) >= NGRAM_LENGTH:
            # The last form is that of JavaScript's `encodeURIComponent`.
            urls = [quote(data), quote_plus(data), quote(data, safe="!'()*")]
            markup = [html.escape(text), html.escape(text, quote=False)]
            markup += [markup[0].replace("&#x27;", entity) for entity in ("&#39;", "&apos;")]
            encodings += [text, *urls, *markup, *escaped, *escaped_twice]
            encodings += _list_base64_encodings(data)
    return encodings


def _list_base64_encodings(data: bytes) -> list[str]:
    """Return `data` in base64, alone and as a part of longer data."""
    encodings = []
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        encodings.append(encode(data).decode())
        for offset in range(3):
            # Omit the characters that share bits with the surrounding bytes.
            start, end = math.ceil(offset * 4 / 3), (offset + len(data)) * 4 // 3
            if end - start >= MIN_FRAGMENT_LENGTH:
                encodings.append(encode(bytes(offset) + data)[start:end].decode())
    return encodings


def _split_ngrams(text: str) -> Iterator[str]:
    return (text[index : index + NGRAM_LENGTH] for index in range(len(text) - NGRAM_LENGTH + 1))


def _is_distinctive(fragment: str) -> bool:
    # Indentation and separator lines repeat one character.
    if len(fragment) < MIN_FRAGMENT_LENGTH or len(set(fragment)) < NGRAM_LENGTH:
        return False
    return len(fragment) >= MIN_PHRASE_LENGTH or not _ONLY_WORDS.fullmatch(fragment)


def _compile_short_values(values: Iterable[str]) -> re.Pattern[str]:
    """Compile a regex that matches, by context, the `values` that do not qualify as fragments."""
    patterns = []
    for value in sorted(values, key=len, reverse=True):
        if not _is_distinctive(value):
            is_common = len(value) < MIN_FRAGMENT_LENGTH and _ONLY_WORDS.fullmatch(value)
            context = _QUOTED_OR_ASSIGNED if is_common else _DELIMITED
            patterns.append(context.format(re.escape(value)))
    return re.compile("|".join(patterns) or "(?!)")
