"""Parses Markdown into a flat list of blocks, which is all the structure that readers need."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

lazy from markdown_it import MarkdownIt
lazy from markdown_it.rules_core import StateCore
lazy from markdown_it.token import Token

from gate.model.tree import FileReader
from gate.support import documents
from gate.support.code_text import compile_regex
from gate.support.errors import GateError
from gate.support.limits import describe_long_list, exceeds_task_list_cutoff

_SPACE_TRANSLATIONS = str.maketrans("\u00a0\u3000", "  ", "\ufeff\u200b")
_COMMENT = r"(?s)(`[^`\n]*`)|<!--.*?(?:-->|\Z)"
_HTML_TAG = r"<(/?[A-Za-z]\w*+)[^<>]*>"
_MARKDOWN_BY_TAG = {
    **dict.fromkeys(("summary", "h1", "h2", "h3", "h4", "h5", "h6"), "\n### "),
    **dict.fromkeys(("code", "/code"), "`"),
    **dict.fromkeys(("p", "/p", "br", "/summary"), "\n"),
    "li": "\n- ",
}
_QUOTED_TEXT = (
    r"(?ims)^ *>[^\n]*|<blockquote.*?(?:</blockquote>|\Z)|"
    r"<summary>(?:release notes|changelog|commits|original prompt)</summary>.*?(?:</details>|\Z)|"
    r"^#{1,6} release notes\s*+<details>(?:.*</details>|.*)"
)
_CHECKBOX = r"\[ ?([ xX✓✔~/-]?) ?\](?![(\[])\s*"
_BOLD_OR_LINK = r"(`[^`]*`)|\*\*(?![/.])(?<!/\*\*)|\[([^\[\]]*)\]\([^()\s]*\)"
_REQUIREMENT_ID = r"\**[A-Z]{2,3}-\d+[a-z]?\**[:：]"
_FRONT_MATTER = r"(?s)\A\s*---[ \t]*\n(\w.*?)\n---[ \t]*(?:\n|\Z)"


class Block(NamedTuple):
    kind: Literal["heading", "text", "item", "code", "row"]
    text: str
    """The inline Markdown source, with its line breaks and without comments."""
    level: int = 0
    """A heading's level. For other blocks, the list nesting depth."""
    label: str = ""
    """A numbered item's number, a fence's language, or `head` for a table's first row."""
    checkbox: str | None = None
    """The content of an item's checkbox, such as `x` or an empty string. None without one."""
    cells: tuple[str, ...] = ()

    @property
    def is_checked(self) -> bool:
        return self.checkbox in ("x", "X", "✓", "✔")


class Section(NamedTuple):
    title: str
    """Plain text. Empty for the blocks before the first heading."""
    level: int
    blocks: list[Block]
    """The blocks up to the next heading of the same or a higher rank, including subheadings."""


def read_markdown(files: FileReader, path: str) -> list[Block]:
    """Return the blocks after the front matter, or an empty list if `path` does not exist."""
    return parse_page(documents.decode_text(files.read(path) or b"", path), path)


def parse_page(text: str, task_source: str | None = None) -> list[Block]:
    return parse_markdown(split_front_matter(text.replace("\r\n", "\n"))[1], task_source)


def split_front_matter(text: str) -> tuple[str, str]:
    """Return the YAML front matter of `text`, and its body."""
    match = compile_regex(_FRONT_MATTER).match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


def parse_markdown(text: str, task_source: str | None = None) -> list[Block]:
    """Parse `text`. With `task_source`, raise GateError as soon as a list has too many entries."""
    tokens = _tokenize_markdown(text.translate(_SPACE_TRANSLATIONS), task_source, html=True)
    return list(_convert_tokens(tokens, task_source))


def remove_quoted_text(text: str) -> str:
    """Remove block quotes, and the release notes that dependency update bots insert."""
    return compile_regex(_QUOTED_TEXT).sub("", text)


def split_sections(blocks: Sequence[Block], title_pattern: str = "") -> list[Section]:
    """Return the sections of any level whose title matches `title_pattern`, ignoring case."""
    sections = [Section("", 0, [])]
    open_sections = sections.copy()
    for block in blocks:
        if block.kind == "heading":
            open_sections = [s for s in open_sections if 0 < s.level < block.level]
        for section in open_sections:
            section.blocks.append(block)
        if block.kind == "heading":
            sections.append(Section(to_plain_text(block.text), block.level, []))
            open_sections.append(sections[-1])
    return [s for s in sections if re.search(title_pattern, s.title, re.IGNORECASE)]


def find_section_blocks(blocks: Sequence[Block], title_pattern: str) -> list[Block]:
    """Return the blocks of the first section whose title matches `title_pattern`."""
    return next((section.blocks for section in split_sections(blocks, title_pattern)), [])


def merge_nested_text(blocks: Iterable[Block]) -> list[tuple[Block, str]]:
    """Pair each block with its plain text. A list item's text includes its nested blocks.

    A nested checkbox or requirement is a separate entry. An item that only groups them is omitted.
    """
    entries: list[tuple[Block, list[str]]] = []
    for block in blocks:
        if entries and _is_nested(block, entries[-1][0]):
            parent, parent_texts = entries[-1]
            if not _is_standalone(block):
                parent_texts.append(to_plain_text(block.text))
                continue
            if not _is_standalone(parent):
                entries.pop()
        entries.append((block, [to_plain_text(block.text)]))
    return [(block, " ".join(texts)) for block, texts in entries]


def find_first_heading(blocks: Iterable[Block]) -> str:
    return next((to_plain_text(block.text) for block in blocks if block.kind == "heading"), "")


def find_first_paragraph(blocks: Iterable[Block]) -> str:
    return next((to_plain_text(block.text) for block in blocks if block.kind == "text"), "")


def split_logical_lines(text: str) -> list[str]:
    """A line that starts with a lowercase word continues the previous line."""
    return re.split(r"\n(?![ \t]*[a-z]+ )", text)


def split_sentences(text: str) -> list[str]:
    """Return the plain text of each sentence in a block's `text`."""
    lines = map(to_plain_text, split_logical_lines(text))
    return [sentence for line in lines for sentence in re.split(r"(?<=[.!;])\s|(?<=。)", line)]


def to_plain_text(text: str) -> str:
    """Return one line without bold markers and link targets. Code spans keep their backticks."""
    return " ".join(
        compile_regex(_BOLD_OR_LINK).sub(lambda match: match[1] or match[2] or "", text).split()
    )


def find_code_spans(text: str) -> list[str]:
    return [span.strip() for span in re.findall(r"`([^`]+)`", text)]


def remove_code_spans(text: str) -> str:
    return re.sub(r"`[^`]*`", " ", text)


def _is_nested(block: Block, parent: Block) -> bool:
    if parent.kind != "item" or block.kind == "heading":
        return False
    return block.level > parent.level if block.kind == "item" else block.level >= parent.level


def _is_standalone(block: Block) -> bool:
    return block.checkbox is not None or bool(compile_regex(_REQUIREMENT_ID).match(block.text))


@cache
def _create_parser(*, html: bool) -> MarkdownIt:
    # With the `code` rule disabled, an over-indented list is not parsed as a code block.
    return MarkdownIt("commonmark", {"html": html}).enable("table").disable(["inline", "code"])


class _BoundedTokenList(list["Token"]):
    """Collects the parser's tokens, and aborts parsing at a list that exceeds the cutoff."""

    def __init__(self, task_source: str) -> None:
        self._task_source = task_source
        self._entry_counts: list[int] = []

    def append(self, token: Token) -> None:
        match token.type:
            case "bullet_list_open" | "ordered_list_open":
                self._entry_counts.append(0)
            case "bullet_list_close" | "ordered_list_close":
                self._entry_counts.pop()
            case "list_item_open":
                self._entry_counts[-1] += 1
                if exceeds_task_list_cutoff(self._entry_counts[-1]):
                    raise GateError(describe_long_list(f"A list in {self._task_source}"))
        super().append(token)


def _tokenize_markdown(text: str, task_source: str | None, *, html: bool) -> list[Token]:
    parser = _create_parser(html=html)
    state = StateCore(text, parser, {})
    if task_source:
        state.tokens = _BoundedTokenList(task_source)
    parser.core.process(state)
    return state.tokens


def _convert_tokens(tokens: Sequence[Token], task_source: str | None) -> Iterator[Block]:
    depth = 0
    cells: list[str] = []
    for index, token in enumerate(tokens):
        match token.type:
            case "list_item_open" | "list_item_close":
                depth += token.nesting
            case "fence":
                yield Block("code", token.content, depth, token.info.strip().lower())
            case "html_block":
                text = compile_regex(_HTML_TAG).sub(_convert_tag, _remove_comments(token.content))
                for block in _convert_tokens(
                    _tokenize_markdown(text, task_source, html=False), task_source
                ):
                    is_heading = block.kind == "heading"
                    yield block if is_heading else block._replace(level=block.level + depth)
            case "inline" if tokens[index - 1].type in ("th_open", "td_open"):
                cells.append(_remove_comments(token.content))
            case "inline" if text := _remove_comments(token.content):
                yield _convert_inline(text, tokens[index - 1], tokens[index - 2], depth)
            case "tr_close":
                label = "head" if tokens[index - 1].type == "th_close" else ""
                yield Block("row", " | ".join(cells), depth, label, cells=tuple(cells))
                cells = []


def _convert_inline(text: str, parent: Token, grandparent: Token, depth: int) -> Block:
    if parent.type == "heading_open":
        return Block("heading", text, int(parent.tag[1]))
    if grandparent.type != "list_item_open":
        return Block("text", text, depth)
    if checkbox := compile_regex(_CHECKBOX).match(text):
        return Block("item", text[checkbox.end() :], depth, grandparent.info, checkbox[1].strip())
    return Block("item", text, depth, grandparent.info)


def _convert_tag(tag: re.Match[str]) -> str:
    return _MARKDOWN_BY_TAG.get(tag[1].lower(), "")


def _remove_comments(text: str) -> str:
    return compile_regex(_COMMENT).sub(lambda match: match[1] or "", text).strip()
