"""Groups Markdown blocks by the task field that their heading or label names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from gate.support.code_text import compile_regex
from gate.task import markdown
from gate.task.labels import LabelClassifier, TaskField, classify_label
from gate.task.markdown import Block

GHERKIN_KEYWORD = r"(?i)(given|when|then|and|but|scenario(?: outline)?|feature)\b"

_LABELLED_LINE = (
    r"[^\w*`【]{0,4}(?:(\*\*|__)(?P<bold>[^*_]{1,80})\1\s*(?P<colon>[:：])?"
    r"|【(?P<bracketed>[^】]{1,40})】|(?P<plain>[^:：`]{1,80})[:：](?!/))(?P<value>.*)"
)
_NONSTANDARD_BULLET = r"(?:[•・●▪◦☐☑✅]\ufe0f?|-?\[[ xX]?\]|\d{1,2}[、．）]|（\d{1,2}）|[①-⑳])\s*"


type BlocksByField = defaultdict[TaskField, list[Block]]


def group_blocks_by_field(
    blocks: Iterable[Block], classify: LabelClassifier = classify_label
) -> BlocksByField:
    parser = _FieldParser(classify)
    for block in blocks:
        if block.kind == "heading":
            parser.parse_heading(block)
        elif (block.kind, block.label) == (
            "code",
            "markdown",
        ):  # issue form with `render: markdown`
            for nested_block in markdown.parse_markdown(block.text, "a `markdown` code block"):
                parser.add_block(nested_block)
        elif block.kind in ("code", "row"):
            parser.add_block(block)
        else:
            for line in _split_at_labels(block, classify):
                parser.parse_line(line)
    return parser.blocks_by_field


class _FieldParser:
    """Tracks the field that the next block belongs to."""

    def __init__(self, classify: LabelClassifier) -> None:
        self.blocks_by_field: BlocksByField = defaultdict(list)
        self._classify = classify
        self._field: TaskField | None = None
        # The level of the heading or list item that opened the field, or 0 if none did.
        self._heading_level = 0
        self._list_level = 0

    def add_block(self, block: Block) -> None:
        if self._field:
            self.blocks_by_field[self._field].append(block)

    def parse_heading(self, heading: Block) -> None:
        title = markdown.to_plain_text(heading.text)
        label, _, value = title.replace("：", ":").rpartition(": ")
        if field := self._classify(label, self._field):
            self._open_field(field, value, heading_level=heading.level)
        elif field := self._classify(title, self._field):
            self._open_field(field, "", heading_level=heading.level)
        elif 0 < self._heading_level < heading.level:
            self.add_block(heading)
        else:
            self._field, self._heading_level = None, 0

    def parse_line(self, line: Block) -> None:
        is_item = line.kind == "item"
        if self._list_level and line.level <= self._list_level and (is_item or not line.level):
            self._field, self._list_level = None, 0
        label, value = (
            _split_label(line.text, self._classify) if line.checkbox is None else ("", "")
        )
        field = self._classify(label, self._field)
        if field and not (value and line.level and self._is_entry_of_open_field(field)):
            self._open_field(field, value, list_level=line.level if is_item else 0)
            if value and field == "out_of_scope" and not line.level:
                self._field = None  # a path on a later line must not become a blocking exclusion
        elif label and not (value or is_item or compile_regex(GHERKIN_KEYWORD).match(label)):
            self._parse_subtitle(line)
        else:
            self.add_block(line)

    def _parse_subtitle(self, line: Block) -> None:
        """Handle a line that is only bold text or an unknown label. It may end the open field."""
        blocks = self.blocks_by_field[self._field] if self._field else []
        is_inside_field = self._heading_level and self._field != "out_of_scope"
        if not is_inside_field and any(block.kind != "heading" for block in blocks):
            self._field = None
        elif self._field in ("criteria", "requirements", "expected"):
            self.add_block(Block("heading", line.text))

    def _is_entry_of_open_field(self, labelled_field: TaskField) -> bool:
        """Return whether `- Label: text` continues the open field instead of opening another."""
        is_list_field = self._field in ("criteria", "test_plan", "requirements", "checklist")
        if is_list_field and not self._list_level:
            return True
        return self._field is not None and labelled_field in ("goal", "summary", "other")

    def _open_field(
        self, field: TaskField, value: str, heading_level: int = 0, list_level: int = 0
    ) -> None:
        self._field, self._heading_level, self._list_level = field, heading_level, list_level
        if value:
            self.add_block(Block("item", value, level=1))


def _split_label(text: str, classify: LabelClassifier) -> tuple[str, str]:
    """Return the label at the start of `text` and the remaining text, or two empty strings."""
    first_line, _, other_lines = text.partition("\n")
    match = compile_regex(_LABELLED_LINE).match(first_line)
    if not match:
        is_label = classify(first_line, None) and not first_line.endswith(".")
        return (first_line, other_lines) if is_label else ("", "")
    label = match["bold"] or match["bracketed"] or match["plain"]
    value = match["value"].strip()
    has_colon = match["colon"] or label.rstrip().endswith((":", "："))
    if match["bold"] and value and not has_colon:
        return "", ""
    return label, f"{value}\n{other_lines}".strip()


def _split_at_labels(block: Block, classify: LabelClassifier) -> Iterator[Block]:
    """Split the lines that Markdown joins into a paragraph, at labels and nonstandard bullets."""
    lines: list[str] = []
    for line in map(str.strip, block.text.split("\n")):
        label, value = _split_label(line, classify)
        is_label = bool(classify(label, "in_scope") or (label and not value and lines))
        bullet = compile_regex(_NONSTANDARD_BULLET).match(line)
        if lines and (is_label or bullet):
            yield block._replace(text="\n".join(lines))
            block, lines = Block("text", ""), []
        if bullet:
            block = block._replace(kind="item", level=block.level or 1)
        lines.append(line[bullet.end() :] if bullet else line)
        if is_label and not value:
            yield block._replace(text=lines.pop())
            block = Block("text", "")
    if lines:
        yield block._replace(text="\n".join(lines))
