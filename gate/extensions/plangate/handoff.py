"""Parses `handoff.md`: its six sections, and the verdict of each acceptance criterion."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from gate.extensions.plangate.model import HANDOFF, AspectResult, Blocker, TaskDirectory
from gate.support.code_text import compile_regex
from gate.task import markdown
from gate.task.markdown import Block

Verdict = Literal["fail", "warn", "pending", "dropped", "pass"]
_Table = list[tuple[str, ...]]

CRITERION_ID_PATTERN = r"(?i)\W*+AC[-_ ]?(\d{1,4})(?: ?[〜~] ?(?:AC[-_ ]?)?(\d{1,4}))?"

_SECTION_TITLES = {
    1: "criteria results",
    2: "known issues",
    3: "later candidates",
    4: "compromises",
    5: "handover notes",
    6: "test summary",
}
_MAX_RANGE_LENGTH = 50
_MAX_COLUMNS = 20
_SECTION_NUMBER = r"([1-6])\.(?!\d)"
_VERDICT_HEADERS = ("判定$", "^(?:検証)?結果$", "(?i)^(?:verdict|result|status)$")
_CRITERIA_HEADER = r"(?i)\bAC\b|基準|criteri"
_TRAILING_PARENTHESES = r" ?\([^()]*+\)$"
_TOTAL_LABEL = r"(?i)(?:合計|総合|total)$"
_CELL_SEPARATOR = r"(?<!\\)\|"
_ROW_BEFORE_PROSE = r"(?m)^ *+\|.*\n(?=[^|\n]++$)"

# Ordered from worst to best.
_VERDICT_SPELLINGS: dict[Verdict, str] = {
    "fail": "FAIL(?:ED|URE)?|NG|不合格|不適合|失敗|未達|[❌✗✘×🔴]",
    "warn": "WARN(?:ING)?|PARTIAL|CONDITIONAL|保留|(?:一部|部分|条件付き?) ?(?:PASS|達成)|[⚠△🟡]",
    "pending": r"PENDING|TODO|TBD|SKIP(?:PED)?|PASS ?(?:予定|見込|\?)|⏳"
    "|未(?:実施|実行|確認|検証|完了|対応|着手)",
    "dropped": "N/?A|対象外|該当なし",
    "pass": "PASS(?:ED)?|OK|合格|適合|達成|[✅✔✓☑○〇◎🟢]",
}
_ANY_VERDICT = "|".join(f"(?P<{name}>{words})" for name, words in _VERDICT_SPELLINGS.items())
_VERDICT_TOKEN = rf"(?i)[\s*_`\[/>→\ufe0f-]*+(?:{_ANY_VERDICT})(?:(?<![a-z])|(?![a-z0-9]))"
_IGNORED_CELL_TEXT = r"~~[^~]*~~|</?[a-z]++>|\x1b\[[\d;]*+m|\([^()]*+\)(?= ?[/→])"
"""Strikethrough, HTML tags, ANSI color codes, and a comment between two verdicts."""


class CriterionRow(NamedTuple):
    criterion: str
    verdict: Verdict

    @property
    def numbers(self) -> range:
        """The `n` of each `AC-n` in this row: none, one, or a range such as `AC-8〜13`."""
        match = re.match(CRITERION_ID_PATTERN, self.criterion)
        if not match:
            return range(0)
        first, last = int(match[1]), int(match[2] or 0)
        return range(first, last + 1 if first < last < first + _MAX_RANGE_LENGTH else first + 1)


class Handoff(NamedTuple):
    path: str
    section_numbers: frozenset[int]
    rows: list[CriterionRow]
    summary_lines: list[str]
    """The prose in section 1, and the totals row of its table."""

    def count_rows(self, verdict: str) -> int:
        return sum(row.verdict == verdict for row in self.rows)

    @property
    def total(self) -> int:
        return len(self.rows) - self.count_rows("dropped")

    @property
    def pass_percent(self) -> float:
        return round(100 * self.count_rows("pass") / self.total, 2) if self.total else 0.0

    @property
    def unmet_rows(self) -> list[CriterionRow]:
        return [row for row in self.rows if row.verdict not in ("pass", "dropped")]


def read_handoff(task: TaskDirectory) -> Handoff:
    text = unicodedata.normalize("NFKC", task.read_text(HANDOFF))  # full-width digits and letters
    # Without a blank line, Markdown parses the prose after a table as another row.
    blocks = markdown.parse_page(re.sub(_ROW_BEFORE_PROSE, "\\g<0>\n", text))
    sections: dict[int, list[Block]] = {}
    for section in markdown.split_sections(blocks):
        if section.level == 2 and (number := re.match(_SECTION_NUMBER, section.title)):
            sections.setdefault(int(number[1]), []).extend(section.blocks)
    result_blocks = sections.get(1, [])
    tables = [table for table in _parse_tables(result_blocks) if _find_verdict_columns(table)]
    prose = (block.text for block in result_blocks if block.kind not in ("row", "code"))
    summary_lines = [markdown.to_plain_text(line) for part in prose for line in part.split("\n")]
    if tables:
        summary_lines += [" ".join(row) for row in tables[0] if re.match(_TOTAL_LABEL, row[0])]
    rows = _collect_criteria(tables, _parse_tables(blocks))
    return Handoff(task.get_path(HANDOFF), frozenset(sections), rows, summary_lines)


def check_sections(handoff: Handoff) -> AspectResult:
    present = handoff.section_numbers
    missing = [f"`## {n}.` ({title})" for n, title in _SECTION_TITLES.items() if n not in present]
    if not missing:
        return AspectResult("PASS", "The handoff has all 6 sections.")
    reason = f"only {len(present)}/6 handoff sections"
    message = f"The handoff has {len(present)} of its 6 sections."
    blocker = Blocker(reason, message, handoff.path, f"Add {', '.join(missing)}.")
    return blocker.to_result("WARN" if len(missing) == 1 else "FAIL")


def _collect_criteria(result_tables: list[_Table], all_tables: list[_Table]) -> list[CriterionRow]:
    """Return the rows of the result tables that have the same header as the first one.

    A failure in another table overrides the verdict of its criterion, or is added as a new row.
    """
    main_tables = [table for table in result_tables if table[0] == result_tables[0][0]]
    other_tables = [table for table in result_tables if table[0] != result_tables[0][0]]
    rows = [row for table in main_tables for row in _parse_rows(table)]
    index_by_number = {number: index for index, row in enumerate(rows) for number in row.numbers}
    for table in other_tables:
        for row in _parse_failed_rows(table):
            if row.numbers and (index := index_by_number.get(row.numbers.start)) is not None:
                rows[index] = rows[index]._replace(verdict="fail")
            elif not row.numbers and re.search(_CRITERIA_HEADER, table[0][0]):
                rows.append(row)
    for table in all_tables:
        for row in _parse_failed_rows(table):
            if row.numbers and row.numbers.start not in index_by_number:
                index_by_number[row.numbers.start] = len(rows)
                rows.append(row)
    return rows


def _parse_tables(blocks: Iterable[Block]) -> list[_Table]:
    tables: list[_Table] = []
    for block in blocks:
        for cells in _split_cells(block):
            if block.label == "head" or not tables:
                tables.append([])
            tables[-1].append(tuple(map(markdown.to_plain_text, cells)))
    return tables


def _split_cells(block: Block) -> Iterator[Sequence[str]]:
    """Yield the cells of each table row in `block`."""
    if block.kind == "row":
        yield block.cells
    elif block.kind != "code":  # after a blank line or a typo, rows are parsed as a paragraph
        for line in map(str.strip, block.text.split("\n")):
            if line.startswith("|") and line.strip("|-: "):
                yield re.split(_CELL_SEPARATOR, line[1:].removesuffix("|"))


def _find_verdict_columns(table: _Table) -> list[int]:
    """Return the indexes of the columns with a verdict header, else with the most verdicts.

    Headers take precedence, because evidence cells can also contain PASS and FAIL.
    """
    headers = [re.sub(_TRAILING_PARENTHESES, "", header) for header in table[0][:_MAX_COLUMNS]]
    # A legend or a summary also has verdicts in column 0, but no criteria in column 1.
    first_column = 0 if re.search(_CRITERIA_HEADER, " ".join(headers[1:2])) else 1
    candidates = range(first_column, len(headers))
    for pattern in _VERDICT_HEADERS:
        if columns := [column for column in candidates if re.search(pattern, headers[column])]:
            return columns
    counts = {
        column: sum(bool(_parse_verdict(cells, [column])) for cells in table[1:])
        for column in candidates
    }
    max_count = max(counts.values(), default=0)
    return [column for column in counts if counts[column] == max_count >= len(table) / 2]


def _parse_rows(table: _Table) -> Iterator[CriterionRow]:
    """An unrecognized verdict is `pending`, so that it never counts as a pass."""
    columns = _find_verdict_columns(table)
    for cells in table[1:] if columns else ():
        criterion = next((cell for column, cell in enumerate(cells) if column not in columns), "")
        verdict = _parse_verdict(cells, columns)
        if verdict == "fail" or ((criterion or verdict) and not re.match(_TOTAL_LABEL, criterion)):
            yield CriterionRow(criterion, verdict or "pending")


def _parse_failed_rows(table: _Table) -> Iterator[CriterionRow]:
    return (row for row in _parse_rows(table) if row.verdict == "fail")


def _parse_verdict(cells: Sequence[str], columns: Collection[int]) -> Verdict | None:
    """Return the worst of the verdicts at the start of the cells in `columns`."""
    verdicts = set()
    for cell in (cells[column] for column in columns if column < len(cells)):
        text, position = re.sub(_IGNORED_CELL_TEXT, "", cell), 0
        while token := compile_regex(_VERDICT_TOKEN).match(text, position):
            verdicts.add(token.lastgroup)
            position = token.end()
    return next((verdict for verdict in _VERDICT_SPELLINGS if verdict in verdicts), None)
