"""Path patterns: gitignore syntax with brace expansion, in which the last match always wins.

The error texts are part of waiver fingerprints.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import batched
from typing import Any
from unicodedata import normalize

from msgspec import Struct
lazy import bracex
lazy import re2
lazy from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from gate.support.errors import GateError

MAX_EXPANSIONS = 1000

_MAX_ALTERNATIVES = 2000


class _Pattern(Struct, frozen=True):
    text: str
    is_negated: bool
    literal: str
    regex: Any


class PathPatterns:
    def __init__(self, entries: Iterable[str] = ()) -> None:
        self.entries = tuple(entries)
        self._reversed_patterns = [_compile_pattern(entry) for entry in reversed(self.entries)]

    @cached_property
    def distinct_entries(self) -> tuple[str, ...]:
        """`entries` without repetitions, for display. Fingerprints depend on `entries`."""
        return tuple(dict.fromkeys(self.entries))

    def __bool__(self) -> bool:
        return any(not pattern.is_negated for pattern in self._reversed_patterns)

    def __contains__(self, path: str) -> bool:
        return self.match(path) is not None

    def match(self, path: str) -> str | None:
        """Return the last pattern that matches `path`, or None if it is negated or none does."""
        path = normalize("NFC", path)  # macOS may store an accent as a separate character
        encoded = path.encode(errors="replace")
        for pattern in self._reversed_patterns:
            prefix = f"{pattern.literal.rstrip('/')}/"
            if path == pattern.literal or path.startswith(prefix) or pattern.regex.search(encoded):
                return None if pattern.is_negated else pattern.text
        return None


class PathPatternUnion(PathPatterns):
    """Matches what any of `groups` matches. A negation applies only within its own group."""

    def __init__(self, groups: Sequence[PathPatterns]) -> None:
        self.entries = tuple(entry for group in groups for entry in group.entries)
        self._groups = groups

    def __bool__(self) -> bool:
        return any(self._groups)

    def match(self, path: str) -> str | None:
        return next(filter(None, (group.match(path) for group in self._groups)), None)


def compile_safe_regex(source: str) -> Any:
    """Compile `source` with RE2, which matches in linear time. Raise ValueError if invalid."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(source, options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from error


def compile_alternations(sources: Sequence[str]) -> list[Any]:
    """Compile the union of `sources` into several regexes, because RE2 limits their size."""
    batches = batched(sources, _MAX_ALTERNATIVES, strict=False)
    return [compile_safe_regex("|".join(batch)) for batch in batches]


def expand_braces(
    text: str, limit: int = MAX_EXPANSIONS, *, keep_escapes: bool = False
) -> list[str] | None:
    """Expand `{a,b}` in `text`. Return None if there are more than `limit` expansions."""
    if text and "{" not in text and "\\" not in text:  # avoids the import
        return [text]
    try:
        return bracex.expand(text, keep_escapes=keep_escapes, limit=limit)
    except bracex.ExpansionLimitException:
        return None
    except RecursionError as error:
        raise GateError(f"The braces in `{text[:40]}…` are nested too deeply.") from error


def _compile_pattern(entry: str) -> _Pattern:
    # A backslash before a letter escapes nothing: it is a Windows separator.
    glob = re.sub(r"\\(?=\w|\*\*|$)", "/", normalize("NFC", entry).strip().removeprefix("!"))
    glob = re.sub(r"^\./(.*)", lambda match: f"/{match[1] or '**'}", "./" if glob == "." else glob)
    try:
        if (globs := expand_braces(glob, keep_escapes=True)) is None:
            raise GateError(f"The pattern `{entry}` expands to more than {MAX_EXPANSIONS:,} forms.")
        globs = [re.sub(r"\[(\[?[\w.-]++\]?)\]", _escape_invalid_class, glob) for glob in globs]
        # pathspec reads `a/**/` as `a/`, but in git it matches only the subdirectories of `a`.
        globs = [re.sub(r"/\*\*/$", "/**/*/", glob) for glob in globs]
        regexes = [GitIgnoreSpecPattern.pattern_to_regex(glob)[0] for glob in globs]
        union = "|".join(f"(?:{regex!s})" for regex in regexes if regex) or r"^\z"
        regex = compile_safe_regex("(?s)" + union.replace("?P<ps_d>", "?:"))
    except ValueError as error:
        raise GateError(f"`{entry}` is not a valid path pattern.") from error
    return _Pattern(entry, entry.strip().startswith("!"), glob.lstrip("/"), regex)


def _escape_invalid_class(match: re.Match[str]) -> str:
    """Escape a directory name such as `[user-id]`, whose range `r-i` is invalid in a class."""
    is_invalid = any(first > last for first, last in re.findall(r"(?=(\w)-(\w))", match[1]))
    return re.sub(r"[\[\]]", r"\\\g<0>", match[0]) if is_invalid else match[0]
