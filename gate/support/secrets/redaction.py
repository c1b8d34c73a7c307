"""Replaces secrets in text with a mask."""

import base64
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from gate.support.code_text import compile_regex
from gate.support.secrets.environment import SecretValue
from gate.support.secrets.fragments import FragmentIndex, Span
from gate.support.secrets.scan import find_candidates

MASK = "[redacted]"

_LONG_WORD = re.compile(r"[\w+/.~-]{20}")
_BARE_KEY_LINE = re.compile(r"""(?<![\w+/])(?:[0-9A-Za-z+/]{64}|[0-9A-Za-z+/]{70})(?![^\s"'`\\])""")
_BASIC_CREDENTIALS = r"(?<=\bBasic )[0-9A-Za-z+/]{6,}+={0,2}"
QUOTED_PASSWORD = r"""(?ix)
    (?P<before>
      (?: (?P<name> (?: pass(?:word|wd|phrase) | (?<![a-z])pass | (?<=db)pass | pwd | secret
                      | token | api_?key | credential ) \w{0,40}+ )
          ["'\]]{0,2}+
          (?: :\ ?[\w&'.|\[\]\ ]{1,30}?(?==) | \ string )?      # a type
          \ {0,40}+ (?P<link> := | => | [=!]==? | [:=] | \.equals\( ) \ {0,40}+
          (?: String::from\(
            | [\w.]{0,40}? (?:getenv|environ\.get) \( [^,()]{1,60}+ ,\ ?    # a fallback
            | [\w.]{1,60}+ (?:\([^()]{0,60}+\))? \ (?:\|\||\?\?|or)\  )?
        | (?P<call> (?:set|with)_?password\( | getConnection\( (?:[^,()\n]{1,200}+,\ ?){2} ) )
      [a-z@]{0,2} (?P<quote>["'`]) )
    (?P<value> (?: (?!(?P=quote))[^\\\n] | \\. ){4,500}+ ) (?=(?P=quote))
    """
URL_PASSWORD = r"(?P<before>://[^\s:/@]{0,100}+:)(?P<value>[^\s/@]{1,500}+)(?=@)"
CONNECTION_PASSWORD = r"""(?i)(?P<before>[;?&] ?(?:password|pwd)=)(?P<value>[^\s;&"'`]{4,500}+)"""
BEARER_TOKEN = r"(?P<before>\b[Bb]earer )(?P<value>[\w.~+/=-]{20,}+)"


class Redactor:
    """Redacts `secrets`, their fragments, and providers' tokens, in time linear in the text."""

    def __init__(self, secrets: Iterable[SecretValue] = ()) -> None:
        self._index = FragmentIndex(secrets)

    def redact(self, text: str) -> str:
        """Mask the secrets in `text` for display, including values that only resemble one."""
        spans = [*self._index.find_spans(text), *_find_tokens(text, credible_only=False)]
        text = _replace_spans(text, spans, lambda _: MASK)
        if _LONG_WORD.search(text):
            text = _BARE_KEY_LINE.sub(_mask_base64, text)
            text = _mask_values(BEARER_TOKEN, text)
        if "Basic " in text:
            text = re.sub(_BASIC_CREDENTIALS, _mask_basic_credentials, text)
        # Every match contains the substring that is tested first, and most texts do not.
        if ("=" in text or ":" in text or "(" in text) and any(q in text for q in "\"'`"):
            text = _mask_values(QUOTED_PASSWORD, text)
        if "://" in text:
            text = _mask_values(URL_PASSWORD, text)
        if "=" in text:
            text = _mask_values(CONNECTION_PASSWORD, text)
        return text

    def pseudonymize(self, text: str, is_public: Callable[[str], bool] = lambda _: False) -> str:
        """Give each secret in `text` a distinct mask, so that texts can still be compared.

        It applies no heuristics, and keeps each match that `is_public` accepts.
        """
        spans = [*self._index.find_spans(text), *_find_tokens(text, credible_only=True)]
        private_spans = [span for span in spans if not is_public(text[span.start : span.end])]
        return _replace_spans(text, private_spans, lambda span: f"[redacted:{span.label}]")


def redact(text: str, secrets: Iterable[SecretValue] = ()) -> str:
    """Redact one text. To redact many, reuse a `Redactor` and its index."""
    return Redactor(secrets).redact(text)


def has_token(text: str) -> bool:
    """Return whether `text` contains a secret that `secret-added` reports."""
    return any(secret.is_credible for secret in find_candidates(text.encode(errors="replace")))


def _find_tokens(text: str, *, credible_only: bool) -> Iterator[Span]:
    if not _LONG_WORD.search(text):
        return
    # One byte per character keeps the offsets. Every token format is ASCII.
    for token in find_candidates(text.encode("ascii", errors="replace")):
        if token.is_credible or not credible_only:
            # Unlike a password, a token has too much entropy to be recovered from its hash.
            label = hashlib.sha256(token.value.encode()).hexdigest()[:8]
            yield Span(token.start, token.end, label)


def _replace_spans(text: str, spans: list[Span], get_mask: Callable[[Span], str]) -> str:
    """Replace each span with its mask. Overlapping `spans` share the first one's mask."""
    parts, position = [], 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.start >= position:
            parts += [text[position : span.start], get_mask(span)]
        position = max(position, span.end)
    return "".join(parts) + text[position:]


def _mask_values(pattern: str, text: str) -> str:
    """Mask the group `value` of each match, which follows the group `before`."""
    return compile_regex(pattern).sub(rf"\g<before>{MASK}", text)


def _mask_base64(line: re.Match[str]) -> str:
    """Mask a key line that has no PEM header. Hashes and paths have fewer uppercase letters."""
    is_mixed = min(sum(map(str.isupper, line[0])), sum(map(str.islower, line[0]))) >= 10
    return MASK if is_mixed else line[0]


def _mask_basic_credentials(word: re.Match[str]) -> str:
    """Mask `word` if it decodes to `USER:PASSWORD`. In prose, another word follows "Basic"."""
    with suppress(ValueError):
        credentials = base64.b64decode(f"{word[0]}==").decode()
        if ":" in credentials and credentials.isprintable():
            return MASK
    return word[0]
