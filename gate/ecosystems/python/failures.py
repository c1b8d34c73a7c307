"""Distinguishes a failed assertion from a crash, by the message and traceback of a failure."""

import re

from gate.model.roles import FileRoles
from gate.plugins.path_resolver import PathResolver

_ASSERTION_MESSAGE = (
    r"assert |AssertionError\b|Failed: (?!Timeout)|>>> .*\n(?:.*\.\.\..*\n)*Expected"
)
_PRESENCE_MESSAGE = (
    r"(?:assert |AssertionError: )(?:None|\[\]|\{\}|set\(\))(?: is not true)?(?:\n|$)"
    r"(?!.*(?:match|search))"
)
"""`assert result` checks only that a result exists, unless it is a boolean or a regex match."""
_FRAME = r'(?m)^ +File "(.+)", line (\d+)'
_EXPECTS_EXCEPTION = r"\b(?:raises|assertRaises\w*)\("


def is_failed_assertion(message: str, paths: PathResolver, roles: FileRoles) -> bool:
    if re.match(_PRESENCE_MESSAGE, message):
        return False
    frames = [
        (path, int(line))
        for file, line in re.findall(_FRAME, message)
        if (path := paths.get_relative_path(file)) and path in paths.tree.paths
    ]
    # An `assert` in production code is a crash.
    if re.match(_ASSERTION_MESSAGE, message) and (not frames or roles.is_test(frames[-1][0])):
        return True
    return any(
        roles.is_test(path) and _expects_exception(paths.tree.read_text(path), line)
        for path, line in frames
    )


def _expects_exception(source: str, line: int) -> bool:
    """Return whether `line` is in an assertion such as `raises`, which another exception fails."""
    indentation = len(source)
    for text in filter(str.strip, reversed(source.split("\n")[:line])):
        if (current := len(text) - len(text.lstrip())) < indentation:
            if re.search(_EXPECTS_EXCEPTION, text):
                return True
            indentation = current
    return False
