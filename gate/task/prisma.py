"""Parses a Prisma schema."""

import re
from collections.abc import Iterator

from gate.support.code_text import compile_regex

_BLOCK_START = r"(?m)^[ \t]*(?:model|type|enum|view)[ \t]+(\w+)[ \t]*\{"


def parse_prisma_models(text: str) -> Iterator[tuple[str, int, list[str]]]:
    """Yield the name, line number and field names of each model in the schema `text`."""
    name, start_line = "", 0
    fields: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        if match := compile_regex(_BLOCK_START).match(line):
            name, start_line, fields, line = match[1], number, [], line[match.end() :]
        line = re.sub(r'"[^"]*"', "", line).partition("//")[0]
        fields += re.findall(r"^\s*(\w+)", line)
        if name and "}" in line:
            yield name, start_line, fields
            name, fields = "", []
