"""Detects that a result may outlive the test that computes it, from the code on the call stack.

A wrong positive only costs a run of the whole suite.
"""

from __future__ import annotations

import re
from functools import lru_cache
from io import FileIO
from types import CodeType, FrameType

_RUNNER_MODULES = ("_pytest.", "pluggy.", "unittest.case", "unittest.suite")
_STORES_RESULT = (
    rb"(?i)cache|memo(?!ry)|singleton|\bglobal \w"
    # Lazy initialization of an attribute or an item.
    rb"|\bif (?:not )?(\w+\.[\w.]+)(?: is None)?:\s+\1 =|\bnot in ([\w.]+):\s+\2\["
)


def may_store_result(frame: FrameType | None) -> bool:
    """Examine `frame` and its callers, up to the test runner."""
    while frame and not str(frame.f_globals.get("__name__")).startswith(_RUNNER_MODULES):
        # A module that a test imports stays loaded, with its variables.
        if frame.f_code.co_name == "_find_and_load" or _has_cache(frame.f_code):
            return True
        frame = frame.f_back
    return False


@lru_cache(maxsize=None)
def _has_cache(code: CodeType) -> bool:
    from dis import findlinestarts

    last_line = max((line or 0 for _, line in findlinestarts(code)), default=0)
    # The first line is that of the first decorator.
    lines = _read_lines(code.co_filename)[code.co_firstlineno - 1 : last_line]
    return bool(re.search(_STORES_RESULT, b"\n".join(lines)))


@lru_cache(maxsize=None)
def _read_lines(file: str) -> list[bytes]:
    try:
        with FileIO(file) as stream:
            return stream.read().split(b"\n")
    except OSError:  # The code was compiled from a string.
        return []
