"""Separates a change's new and deleted lines from those that it only moves or reformats."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from copy import replace
from typing import NamedTuple

from msgspec import Struct

from gate.model.change import FileChange, FileVersion, Hunk
from gate.model.roles import FileRoles
from gate.support.code_text import compile_regex, strip_strings

_WHITESPACE = " \t\r\v\f\x1c\x1d\x1e\x1f\x85\xa0\u2028\u2029\u202f\u3000"
_ASCII_IDENTITY = {code: code for code in range(128)}
"""`str.translate` raises and catches an exception for each character that its table lacks."""
_STRIP_LINE_FORMATTING = _ASCII_IDENTITY | str.maketrans("'`", '""', f"{_WHITESPACE},;")
_STRIP_FORMATTING = _STRIP_LINE_FORMATTING | {ord("\n"): None}
_STRIP_WRAPPING = _STRIP_FORMATTING | dict.fromkeys(map(ord, "(){}\\"))

type NumberedLines = dict[int, str]


class LineChanges(NamedTuple):
    new_lines: NumberedLines
    """The added lines that match no removed line of the change."""
    deleted_lines: tuple[str, ...]
    """The removed lines that match no added line of the same file."""


class _Role(Struct, frozen=True):
    """A line counts as moved only between files of equal role, since the rules differ by role."""

    is_test: bool
    is_source: bool


def strip_formatting(code: str) -> str:
    """Remove whitespace and separators and unify quotes, even inside strings."""
    return code.translate(_STRIP_FORMATTING)


def find_line_changes(files: Iterable[FileChange], roles: FileRoles) -> dict[str, LineChanges]:
    """Match each removed line with at most one added line, preferably in the same file."""
    changes_by_path = {}
    unmatched_by_role: dict[_Role, Counter[str]] = defaultdict(Counter)
    new_lines_with_roles = []
    for file in files:
        old_role, new_role = (
            _Role(roles.is_test(path), roles.is_source(path))
            for path in (file.paths[-1], file.path)
        )
        removed_lines, new_lines = _list_edited_lines(file, old_role, new_role)
        removed_keys = _create_keys(removed_lines)
        unmatched = Counter(removed_keys)
        if old_role == new_role:
            _drop_moved_lines(new_lines, unmatched)
        unmatched_by_role[old_role].update(unmatched)
        deleted_lines = tuple(
            line
            for line, key in zip(removed_lines, removed_keys, strict=True)
            if _consume_key(unmatched, key)
        )
        changes_by_path[file.path] = LineChanges(new_lines, deleted_lines)
        new_lines_with_roles.append((new_lines, new_role))
    for new_lines, role in new_lines_with_roles:
        _drop_moved_lines(new_lines, unmatched_by_role[role])
    return changes_by_path


def _drop_moved_lines(new_lines: NumberedLines, unmatched: Counter[str]) -> None:
    for number, key in zip(list(new_lines), _create_keys(new_lines.values()), strict=True):
        if _consume_key(unmatched, key):
            del new_lines[number]


def _create_keys(lines: Collection[str]) -> list[str]:
    """Strip the formatting of each line. One `translate` call is much faster than many."""
    return "\n".join(lines).translate(_STRIP_LINE_FORMATTING).split("\n") if lines else []


def _consume_key(unmatched: Counter[str], key: str) -> bool:
    if not unmatched.get(key):
        return False
    unmatched[key] -= 1
    return True


def _list_edited_lines(
    file: FileChange, old_role: _Role, new_role: _Role
) -> tuple[list[str], NumberedLines]:
    """Return the removed and added lines, except blank lines and hunks that only reformat."""
    # One NUL byte makes git treat a file as binary, which must not hide its code.
    is_binary_source = new_role.is_source and file.is_binary and not file.hunks
    # After a rename such as `a.txt` to `a.py`, no rule has checked any line as code.
    becomes_source = new_role.is_source and not old_role.is_source
    if is_binary_source or becomes_source:
        file = replace(file, hunks=(Hunk(_get_line_range(file.old), _get_line_range(file.new)),))
    removed_lines: list[str] = []
    added_lines: NumberedLines = {}
    for hunk, old, new in zip(file.hunks, file.removed_by_hunk, file.added_by_hunk, strict=True):
        if not becomes_source and old and new and _strip_wrapping(old) == _strip_wrapping(new):
            continue
        removed_lines += filter(str.strip, old)
        added_lines |= {n: line for n, line in enumerate(new, hunk.added.start) if line.strip()}
    return removed_lines, added_lines


def _get_line_range(version: FileVersion | None) -> range:
    return range(1, len(version.read_lines()) + 1 if version else 1)


def _strip_wrapping(lines: list[str]) -> str:
    """Join `lines` without formatting or brackets. A NUL marks the end of each line comment."""
    terminated = (f"{line}\0" if _may_end_in_comment(line) else line for line in lines)
    return "".join(terminated).translate(_STRIP_WRAPPING)


def _may_end_in_comment(line: str) -> bool:
    return ("#" in line or "//" in line) and bool(compile_regex("#|//").search(strip_strings(line)))
