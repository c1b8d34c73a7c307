"""Extracts the files that `plan.md` lists. The list is free-form, and may be partly prose."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from gate.task import markdown
from gate.task.markdown import Block

_FILES_TITLE = r"^\W*+(?:\d+\W++)?(?:Files\b|変更ファイル)"
_READ_ONLY_MARKER = (
    r"(?i:参照のみ|確認のみ|触らない|(?:変更|編集)(?:しない|不要)"
    r"|\bread[ -]only\b|(?:do ?)?n[o']t (?:touch|change)(?:e?d)?)"
)
_READ_ONLY_CLAUSE = rf"(?i)\W*+(?:は|is )?{_READ_ONLY_MARKER}\W*+"
_CLAUSE_SEPARATOR = r"[|()（）:：、]| [-–—] |`[^`]*+`|(?<!\S)[\w-]*+[./][!-~]++"
_BRACE_GROUP = r"\{[^{}]*+\}"
_WORD = r"(?:\{[^{}\s]*+\}|<\w++>|[A-Za-z0-9_./*@+-])++"
_FILE_NAME = r"\.[A-Za-z]\w{0,15}$|/\*|\w/$|^[A-Z][a-z]+file$|^LICENSE$"
_NOT_AN_UNQUOTED_PATH = r"`[^`]*+`|\([^()]*+\)|（[^（）]*+）|/(?=[^\x00-\x7f])\w"
_CODE_SYNTAX = r"""^!|[\\|$=;'"]| -"""


class FileList(NamedTuple):
    globs: list[str]
    has_prose: bool
    """Files are named in a paragraph or described in words, so `globs` may be incomplete."""


def parse_file_list(plan: list[Block]) -> FileList:
    globs: list[str] = []
    has_prose = False
    blocks = markdown.find_section_blocks(plan, _FILES_TITLE)
    for block, has_children in _select_editable_entries(blocks):
        paths = list(_extract_paths(block.text))
        globs += paths
        has_prose |= bool(paths) if block.kind == "text" else not (paths or has_children)
    return FileList(globs, has_prose)


def _select_editable_entries(blocks: list[Block]) -> Iterator[tuple[Block, bool]]:
    """Yield each entry outside read-only groups, and whether the next entry is nested in it."""
    read_only_parent: Block | None = None
    for block, next_block in pairwise([*blocks, Block("heading", "")]):
        depth = _get_depth(block)
        if block.label == "head" or (read_only_parent and depth > _get_depth(read_only_parent)):
            continue
        read_only_parent = block if _is_read_only(block) else None
        if not read_only_parent and block.kind != "heading":
            yield block, _get_depth(next_block) > depth


def _get_depth(block: Block) -> int:
    if block.kind == "heading":
        return block.level - 7  # negative, so that every other block is nested in a heading
    return block.level + (block.kind in ("row", "code"))


def _is_read_only(block: Block) -> bool:
    """Return whether the entry's label, or one complete clause, marks it as read-only.

    A marker within a longer clause, as in `a.py: don't change the API`, does not count.
    """
    text = markdown.to_plain_text(block.text)
    marker = re.search(_READ_ONLY_MARKER, text)
    if not marker or (block.kind == "text" and text.endswith((".", "。"))):
        return False
    is_label = block.kind != "row" and not any(_extract_paths(text[: marker.start()]))
    clauses = re.split(_CLAUSE_SEPARATOR, text)
    return is_label or any(re.fullmatch(_READ_ONLY_CLAUSE, clause) for clause in clauses)


def _extract_paths(entry: str) -> Iterator[str]:
    """Yield the quoted and unquoted paths in `entry`, but not prose such as `CI/CD`."""
    text = markdown.to_plain_text(entry)
    text = re.sub(_BRACE_GROUP, lambda group: group[0].replace(", ", ","), text)
    spans = markdown.find_code_spans(text)
    quoted = dict.fromkeys(span for span in spans if not re.search(_CODE_SYNTAX, span))
    words = re.findall(_WORD, re.sub(_NOT_AN_UNQUOTED_PATH, " ", text))
    unquoted = [word.rstrip(".") for word in words if any(map(str.isalpha, word))]
    for word in (*quoted, *unquoted):
        has_separator = re.search(r"\w/[\w.{<\[]", word)
        has_directory = has_separator and (word in quoted or not word[0].isupper())
        if has_directory or re.search(_FILE_NAME, word):
            yield re.sub(r"<\w+>", "*", word)
