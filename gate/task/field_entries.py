"""Splits the blocks of one task field into its entries."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from gate.support.code_text import compile_regex
from gate.task import markdown
from gate.task.entries import is_placeholder
from gate.task.field_parser import GHERKIN_KEYWORD
from gate.task.markdown import Block

_TRAILER = r"(?i)\W*(?:(?:close|fixe?|resolve)[sd]?:? \S*#\d|generated with|co-authored)"
_STATEMENT = r".*[.。]$|(?:\S+ ){3}.*[^:：?]$|[A-Z]{1,5}[- ]?\d+\W+\w"


def extract_entries(blocks: Sequence[Block]) -> list[str]:
    """Return a field's list items and table rows or, if it has neither, its paragraphs' lines."""
    entries = [
        text
        for block, text in markdown.merge_nested_text(blocks)
        if block.kind in ("item", "row") and block.label != "head"
    ]
    entries = entries or [line for block in blocks for line in _extract_lines(block)]
    return [
        entry
        for entry in _join_scenario_steps(entries)
        if not is_placeholder(entry) and not compile_regex(_TRAILER).match(entry)
    ]


def extract_criteria(blocks: Sequence[Block]) -> list[str]:
    """Like `extract_entries`, but a subtitle that is a statement and has no body is an entry."""
    converted = []
    for block, following in pairwise([*blocks, Block("heading", "")]):
        is_bare = block.kind == following.kind == "heading"
        is_entry = is_bare and compile_regex(_STATEMENT).match(markdown.to_plain_text(block.text))
        converted.append(Block("text", block.text) if is_entry else block)
    return extract_entries(converted)


def _extract_lines(block: Block) -> Iterator[str]:
    if block.kind != "heading" and block.label != "head":
        for line in markdown.split_logical_lines(block.text):
            if not line.rstrip().endswith((":", "：")):
                yield markdown.to_plain_text(line)


def _join_scenario_steps(entries: Sequence[str]) -> list[str]:
    """Join the Given, When and Then steps of each scenario into one entry."""
    scenarios: list[list[str]] = []
    in_scenario = has_outcome = False
    for entry in entries:
        match = compile_regex(GHERKIN_KEYWORD).match(entry)
        keyword = match[1].lower() if match else ""
        if in_scenario and keyword in ("given", "when") and not has_outcome:
            is_complete_scenario = bool(re.search(r"(?i), |\bthen\b", entry))
            follows_title = scenarios[-1][-1].lower().startswith("scenario")
            is_next_step = follows_title or not is_complete_scenario
        else:
            is_next_step = in_scenario and keyword in ("then", "and", "but")
        if is_next_step:
            scenarios[-1].append(entry)
        elif keyword != "feature":
            scenarios.append([entry])
            in_scenario, has_outcome = bool(keyword), False
        has_outcome = has_outcome or bool(re.search(r"(?i)\bthen\b", entry))
    return [" ".join(steps) for steps in scenarios]
