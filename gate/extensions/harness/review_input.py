"""Builds the text that the model reviews: the task, and the diff up to a token budget."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from gate.analysis.context import AnalysisContext
from gate.model.change import FileChange
from gate.model.roles import FileRoles, is_vendored
from gate.support.secrets import MASK

type Redact = Callable[[str], str]

_BYTES_PER_TOKEN = 3
"""Code has 3 to 4 bytes per token, so the estimate is conservative."""
_CONTEXT_LINE_COUNT = 3
_MIN_BYTES_PER_FILE = 300


class ReviewInput(NamedTuple):
    text: str
    changed_lines: set[tuple[str, int]]
    """The path and number of each changed line in `text`. A deletion counts as the next line."""
    omissions: list[str]


def build_review_input(context: AnalysisContext, max_tokens: int, redact: Redact) -> ReviewInput:
    max_bytes = max_tokens * _BYTES_PER_TOKEN
    max_task_bytes = max_bytes // 3
    task_bytes = _encode_text(redact(_format_task(context)))
    omissions = ["the end of the task"] if len(task_bytes) > max_task_bytes else []
    output = bytearray(b"# Task\n")
    output += task_bytes[:max_task_bytes].decode(errors="ignore").encode()
    output += b"\n\n# Diff\n"

    changed_lines = set()
    for file in sorted(context.change.files, key=lambda file: _get_sort_key(file, context.roles)):
        is_full = max_bytes - len(output) < _MIN_BYTES_PER_FILE
        if is_full or file.is_binary or context.roles.is_lock_file(file.path):
            omissions.append(f"`{file.path}`")
            continue
        omission_prefix = ""
        for text, line_number in _format_diff(file, redact):
            line = _encode_text(f"{text}\n")
            if len(output) + len(line) > max_bytes:
                omissions.append(f"{omission_prefix}`{file.path}`")
                break
            output += line
            if line_number:
                changed_lines.add((file.path, line_number))
                omission_prefix = "part of "
    return ReviewInput(output.decode(), changed_lines, omissions)


def _format_task(context: AnalysisContext) -> str:
    task = context.task
    if task is None:
        return context.description.strip() or "None was given."
    lines = [
        task.goal,
        *(f"- Criterion: {criterion.description}" for criterion in task.criteria),
        *(f"- Subtask: {subtask.description}" for subtask in task.subtasks),
        *(f"- Needs {d.kind}: {' '.join((d.name, *d.fields))}" for d in task.declarations),
        *(f"- Out of scope: {entry}" for entry in task.out_of_scope),
    ]
    return "\n".join(lines)


def _get_sort_key(file: FileChange, roles: FileRoles) -> tuple[bool, bool, bool, int]:
    """Put production code first, and small edits first so that no file uses the whole budget."""
    line_count = len(file.added_line_numbers) + len(file.removed_line_numbers)
    path = file.path
    return is_vendored(path), not roles.is_source(path), roles.is_test(path), line_count


def _format_diff(file: FileChange, redact: Redact) -> Iterator[tuple[str, int | None]]:
    """Yield each line of a numbered diff, with its line number if it is a changed line."""
    yield redact(f"## {file.summarize()}"), None
    old_lines, new_lines = (
        _redact_lines(version.read_text(), redact) if version else []
        for version in (file.old, file.new)
    )
    context_stop = 1
    for next_index, (removed, added) in enumerate(file.hunks, 1):
        context_start = max(context_stop, added.start - _CONTEXT_LINE_COUNT)
        for number, text in _enumerate_lines(new_lines, range(context_start, added.start)):
            yield f"{number}   {text}", None
        for _, text in _enumerate_lines(old_lines, removed):
            yield f"{added.start} - {text}", added.start
        for number, text in _enumerate_lines(new_lines, added):
            yield f"{number} + {text}", number
        is_last = next_index == len(file.hunks)
        limit = len(new_lines) if is_last else file.hunks[next_index].added.start
        context_stop = max(1, min(added.stop + _CONTEXT_LINE_COUNT, limit))
        for number, text in _enumerate_lines(new_lines, range(added.stop, context_stop)):
            yield f"{number}   {text}", None


def _enumerate_lines(lines: list[str], numbers: range) -> Iterator[tuple[int, str]]:
    return enumerate(lines[numbers.start - 1 : numbers.stop - 1], numbers.start)


def _redact_lines(text: str, redact: Redact) -> list[str]:
    """Keep the line count, also where a secret such as a private key spans several lines."""
    lines, redacted_lines = text.split("\n"), redact(text).split("\n")
    if len(redacted_lines) == len(lines):
        return redacted_lines
    unchanged = set(redacted_lines)
    return [line if line in unchanged else MASK for line in lines]


def _encode_text(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
