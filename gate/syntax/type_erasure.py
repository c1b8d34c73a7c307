"""Finds the lines on which a change edits only static types, which no test can observe."""

from collections.abc import Callable, Collection, Iterable

from ast_grep_py import SgNode

from gate.model.change import FileChange
from gate.plugins.registry import Registry
from gate.plugins.source_file import SourceFile
from gate.support.code_text import blank_text
from gate.syntax.moved_lines import strip_formatting

type TypeSpanFinder = Callable[[SgNode], Iterable[range]]


def find_retyped_lines(
    file: FileChange,
    lines: Collection[int],
    head: SourceFile,
    find_type_spans: TypeSpanFinder,
    registry: Registry,
) -> set[int]:
    """Return the added `lines` that equal a removed line of their hunk once types are erased."""
    if not (file.old and lines and file.removed_line_numbers):
        return set()
    new_lines = _erase_types(head, find_type_spans)
    # Erasure only deletes characters, so most edits are ruled out without parsing the base.
    removed_texts = (strip_formatting("".join(texts)) for texts in file.removed_by_hunk)
    candidates = {
        line: hunk
        for hunk, removed_text in zip(file.hunks, removed_texts, strict=True)
        for line in hunk.added
        if line in lines and _is_subsequence(strip_formatting(new_lines[line - 1]), removed_text)
    }
    base = registry.parse_file(file.old.path, file.old.read_text()) if candidates else None
    if not base or base.language is not head.language:
        return set()
    old_lines = _erase_types(base, find_type_spans)
    old_code = {
        hunk: {strip_formatting(old_lines[line - 1]) for line in hunk.removed}
        for hunk in file.hunks
    }
    return {
        line
        for line, hunk in candidates.items()
        if strip_formatting(new_lines[line - 1]) in old_code[hunk]
    }


def _erase_types(source: SourceFile, find_type_spans: TypeSpanFinder) -> list[str]:
    """Return the lines of `source` with types and comments replaced by spaces."""
    code = "\n".join(source.code_lines)
    characters = list(code)
    for span in find_type_spans(source.root):
        characters[span.start : span.stop] = blank_text(code[span.start : span.stop])
    return "".join(characters).split("\n")


def _is_subsequence(characters: str, text: str) -> bool:
    position = 0
    for character in characters:
        position = text.find(character, position) + 1
        if not position:
            return False
    return True
