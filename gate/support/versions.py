"""Parses and compares version numbers."""

import re
from itertools import zip_longest


def parse_version(text: str) -> tuple[int, ...]:
    """Return the leading numeric components: `1.2.0rc1` gives `(1, 2, 0)`."""
    match = re.match(r"v?(\d{1,20}(?:\.\d{1,20}){0,9})", text)
    return tuple(map(int, match[1].split("."))) if match else ()


def is_older(version: str, minimum: str) -> bool:
    """Return False if either version is not numeric."""
    first, second = parse_version(version), parse_version(minimum)
    differences = (a - b for a, b in zip_longest(first, second, fillvalue=0))
    return bool(first and second) and next(filter(None, differences), 0) < 0
