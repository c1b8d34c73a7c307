"""The keys that are equal for a diagnostic of the base and its counterpart on the head."""

from bisect import bisect
from collections.abc import Hashable
from functools import cache

from gate.model.change import Change, FileChange
from gate.model.outline import Definition
from gate.model.runs import Diagnostic
from gate.model.tree import FileTree
from gate.support.code_text import compile_regex
from gate.syntax.index import SyntaxIndex

POSITION = r"(?i)(?<=line )\d+|(?<=[:(,])\d+(?=[:),]|$)"
_FILE_METRIC = r"(?i)\b(?:file|module)\b"


class DiagnosticKeys:
    """Each key includes the rule. It is None if it does not apply. `is_old` selects the base."""

    def __init__(self, change: Change, index: SyntaxIndex) -> None:
        self._change = change
        self._files_by_old_path = {file.old.path: file for file in change.files if file.old}
        self._read_lines = cache(lambda tree, path: tree.read_text(path).split("\n"))
        self._index = index
        self._get_definitions_by_line = cache(self._index_innermost_definitions)

    def get_line(self, diagnostic: Diagnostic, is_old: bool) -> Hashable:
        """Match on an unchanged line."""
        path, line = diagnostic.path, diagnostic.line
        if is_old and (file := self._get_file(diagnostic, is_old)):
            path, line = file.path, line and file.map_old_line(line)
            if diagnostic.line and not line:
                return None
        return path, line, diagnostic.code

    def get_line_and_message(self, diagnostic: Diagnostic, is_old: bool) -> Hashable:
        key = self.get_line(diagnostic, is_old)
        return key and (key, compile_regex(POSITION).sub("", diagnostic.message))

    def get_text_and_message(self, diagnostic: Diagnostic, is_old: bool) -> Hashable:
        """Match on a line that moved, even to another file, or a message with a renamed path."""
        path, line, message = diagnostic.path, diagnostic.line, diagnostic.message
        if not path:
            return None
        lines = self._read_lines(self._change.base if is_old else self._change.head, path)
        text = "".join(lines[line - 1].split()) if line and line <= len(lines) else None
        if path in self._change.by_path:
            stem = path.rpartition("/")[2].partition(".")[0]
            message, path = message.replace(path, "").replace(stem, ""), None
        elif is_old:
            for old_path, new_path in self._change.renames.items():
                message = message.replace(old_path, new_path)
        return path, text, diagnostic.code, compile_regex(POSITION).sub("", message)

    def get_hunk(self, diagnostic: Diagnostic, is_old: bool) -> Hashable:
        """Match on a line that was edited without fixing the diagnostic."""
        file = self._get_file(diagnostic, is_old)
        if not file or not self._is_edited(diagnostic, is_old):
            return None
        hunk_index = bisect(
            file.hunks,
            diagnostic.line or 0,
            key=lambda hunk: (hunk.removed if is_old else hunk.added).start,
        )
        return file.path, hunk_index, diagnostic.code

    def get_hunk_and_message(self, diagnostic: Diagnostic, is_old: bool) -> Hashable:
        key = self.get_hunk(diagnostic, is_old)
        return key and (key, compile_regex(r"\d+").sub("", diagnostic.message))

    def get_symbol(self, diagnostic: Diagnostic, is_old: bool) -> Hashable:
        """Match within the innermost definition of a changed file."""
        file = self._get_file(diagnostic, is_old)
        if not (file and diagnostic.path and diagnostic.line):
            return None
        tree = self._change.base if is_old else self._change.head
        symbol = self._get_definitions_by_line(tree, diagnostic.path).get(diagnostic.line)
        return symbol and (file.path, symbol.scope, symbol.name, diagnostic.code)

    def get_measured_scope(self, diagnostic: Diagnostic, is_old: bool) -> Hashable:
        """Match a size that is reported where it exceeds the limit, which moves with any edit."""
        file = self._get_file(diagnostic, is_old)
        if file and compile_regex(_FILE_METRIC).search(diagnostic.message):
            return file.path, diagnostic.code
        # On an added line, the diagnostic may be about that line alone.
        is_added = not is_old and self._is_edited(diagnostic, is_old)
        return None if is_added else self.get_symbol(diagnostic, is_old)

    def _index_innermost_definitions(self, tree: FileTree, path: str) -> dict[int, Definition]:
        outline = self._index.get_outline(tree, path)
        by_size = sorted(outline.definitions if outline else (), key=lambda d: len(d.lines))
        return {line: definition for definition in reversed(by_size) for line in definition.lines}

    def _get_file(self, diagnostic: Diagnostic, is_old: bool) -> FileChange | None:
        files = self._files_by_old_path if is_old else self._change.by_path
        return files.get(diagnostic.path or "")

    def _is_edited(self, diagnostic: Diagnostic, is_old: bool) -> bool:
        if not (file := self._get_file(diagnostic, is_old)):
            return False
        return diagnostic.line in (file.removed_line_numbers if is_old else file.added_line_numbers)
