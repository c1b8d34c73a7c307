"""Finds merge conflict markers and invisible characters in the new lines of any file."""

from collections.abc import Iterator
from itertools import islice

from gate.analysis.context import AnalysisContext
from gate.model.change import FileChange
from gate.model.facts.code import CodeIssue, IssueKind
from gate.model.roles import is_doc
from gate.support.code_text import compile_regex

_INVISIBLE_CHARACTER = (
    "[\u202a-\u202e\u2066-\u2069]|(?<![\U0001f3f4\U000e0020-\U000e007f])[\U000e0020-\U000e007f]"
)
"""A bidirectional control character, or a tag character that is not part of a flag emoji."""
_RIGHT_TO_LEFT_CHARACTER = "[\u0590-\u08ff]"
_MAX_ISSUES_PER_FILE = 20


def find_misleading_text(context: AnalysisContext) -> Iterator[CodeIssue]:
    for file in context.change.files:
        yield from islice(_scan_file(context, file), _MAX_ISSUES_PER_FILE)


def _scan_file(context: AnalysisContext, file: FileChange) -> Iterator[CodeIssue]:
    path = file.path
    for line, text in context.index.get_new_lines(file).items():
        if text.startswith("<<<<<<< ") and _is_real_conflict(context, file, line):
            yield CodeIssue(IssueKind.CONFLICT_MARKER, path, line, text)
        elif not text.isascii() and (match := compile_regex(_INVISIBLE_CHARACTER).search(text)):
            is_right_to_left = compile_regex(_RIGHT_TO_LEFT_CHARACTER).search(text)
            if context.roles.is_source(path) or not is_right_to_left:
                escaped, code_point = ascii(text)[1:-1], f"U+{ord(match[0]):04X}"
                yield CodeIssue(IssueKind.INVISIBLE_CHARACTER, path, line, escaped, "", code_point)


def _is_real_conflict(context: AnalysisContext, file: FileChange, line: int) -> bool:
    """Return False for a marker in a document's code block or in test data."""
    if is_doc(file.path) and file.new:
        fence_count = sum(text.startswith("```") for text in file.new.read_lines()[:line])
        if fence_count % 2:
            return False
    if context.roles.is_test(file.path):
        outline = context.index.get_outline(context.change.head, file.path)
        return bool(outline.error_line) if outline else context.roles.is_test_module(file.path)
    return True
