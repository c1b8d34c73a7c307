"""Normalizes and compares URL paths across the route syntaxes of all frameworks."""

import glob
import re
from fnmatch import fnmatchcase

from gate.analysis.symbols.strings import UNKNOWN

type Segments = tuple[str, ...]

PARAMETER = "*"
_BRACKETED_PARAMETER = r"\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}|\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]"
_PREFIXED_PARAMETER = r"(?<![\w*]):\w+\*?|\*+\w*"
_QUANTIFIED_PARAMETER = r"\*[*?+]+"


def split_segments(path: str) -> Segments:
    """`/orders/:id`, `/orders/{id}/` and `orders/<int:pk>` all give `("orders", "*")`."""
    path = path.replace("{$}", "")
    for pattern in (_BRACKETED_PARAMETER, _PREFIXED_PARAMETER, _QUANTIFIED_PARAMETER):
        path = re.sub(pattern, PARAMETER, path)
    return tuple(filter(None, path.split("/")))


def expand_optional_parameter(path: str) -> list[str]:
    """`/orders/:id?` gives the path with and without its last segment."""
    parent, _, last = path.rpartition("/")
    return [path, parent] if last.startswith(":") and last.endswith("?") else [path]


def is_computed(segments: Segments) -> bool:
    """Return whether a part of the path is known only at run time."""
    return any(UNKNOWN in segment for segment in segments)


def may_be_equal(first: Segments, second: Segments) -> bool:
    """Return whether some values of the paths' `UNKNOWN` parts make them equal."""
    shorter, longer = sorted(map(_split_known_parts, (first, second)), key=len)
    if len(shorter) == 1:
        return fnmatchcase(shorter[0], "*".join(map(glob.escape, longer)))
    has_same_start = shorter[0].startswith(longer[0]) or longer[0].startswith(shorter[0])
    return has_same_start and (shorter[-1].endswith(longer[-1]) or longer[-1].endswith(shorter[-1]))


def has_literal_suffix(segments: Segments) -> bool:
    """Return whether more than parameters follow the last `UNKNOWN` part."""
    return bool(_split_known_parts(segments)[-1].strip(f"/{PARAMETER}"))


def format_path(path: str) -> str:
    return "/" + "/".join(filter(None, path.split("/"))).replace(UNKNOWN, "...")


def _split_known_parts(segments: Segments) -> list[str]:
    # An `UNKNOWN` part may be empty, so it includes the slash before it.
    return re.split(f"/?{UNKNOWN}", "".join(f"/{segment}" for segment in segments))


def differ_only_in_prefix(first: Segments, second: Segments) -> bool:
    shorter, longer = sorted((first, second), key=len)
    return bool(set(shorter) - {PARAMETER}) and longer[-len(shorter) :] == shorter


def parse_endpoint(endpoint: str) -> tuple[str, str]:
    """Return the method, which may be empty, and the path of `GET /orders?page=1`."""
    first, *rest = re.split(r"\?(?=\w)", endpoint)[0].split() or [""]
    return (first.upper(), rest[0]) if rest else ("", first)
