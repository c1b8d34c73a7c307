"""Samples a file's naming, indentation, quotes and import order."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise

from ast_grep_py import SgNode
from msgspec import Struct

from gate.model.outline import Import, Outline
from gate.plugins.nodes import get_kind, get_line, get_start
from gate.plugins.source_file import SourceFile
from gate.support.code_text import compile_regex, matches_pattern

SORTED_IMPORTS = "sorted imports"
MAX_LINE_LENGTH = 300
"""Only this many characters of a line are examined. Many nodes can share one very long line."""

_SUBCLASS_HEADER = r"class \w+\(\w|\bextends\b|\bimpl\b.* for "
_FIXED_NAME_MODIFIER = r"Override|override|extern|no_mangle"
_BLOCK_START = r"(?<![(,=])(?<![(,=] )[:{]$"


class Aspect(StrEnum):
    NAMING = "naming"
    INDENTATION = "indentation"
    QUOTES = "quotes"
    IMPORT_ORDER = "import order"


class StyleSample(Struct, frozen=True):
    aspect: Aspect
    style: str
    line: int


def sample_styles(source: SourceFile, outline: Outline) -> Iterator[StyleSample]:
    if not source.is_test_file:  # tests have their own naming conventions
        yield from _sample_naming(source, outline)
    yield from _sample_indentation(source)
    yield from _sample_import_order(source, outline)
    if source.language.has_equivalent_quotes:
        yield from _sample_quotes(source)


def _sample_naming(source: SourceFile, outline: Outline) -> Iterator[StyleSample]:
    """Sample the function names, except those that a superclass or an ABI may dictate."""
    subclasses = {
        definition.name
        for definition in outline.definitions
        if definition.kind == "class"
        and _header_matches(source, definition.lines, _SUBCLASS_HEADER)
    }
    for function in outline.definitions:
        if not function.is_function or subclasses.intersection(function.scope):
            continue
        span = function.lines
        name_lines = (n for n in span if function.name in source.lines[n - 1][:MAX_LINE_LENGTH])
        line = next(name_lines, span.start)
        is_in_test = any(line in region for region in outline.test_regions)
        if is_in_test or _header_matches(source, span, _FIXED_NAME_MODIFIER):
            continue
        name = function.name.strip("_#$")
        if "_" in name and name.islower():
            yield StyleSample(Aspect.NAMING, "snake_case", line)
        elif compile_regex(source.language.camel_case).fullmatch(name):
            yield StyleSample(Aspect.NAMING, "camelCase", line)


def _header_matches(source: SourceFile, span: range, pattern: str) -> bool:
    first_lines = source.lines[span.start - 1 : span.start + 1]
    header = " ".join(text[:MAX_LINE_LENGTH] for text in first_lines)[:MAX_LINE_LENGTH]
    return bool(compile_regex(pattern).search(header))


def _sample_indentation(source: SourceFile) -> Iterator[StyleSample]:
    """Sample the indentation between each one-line header and the first line of its body."""
    grammar, lines = source.grammar, source.lines
    function_kinds = [
        kind
        for kind, definition_kind in grammar.definitions.items()
        if definition_kind == "function"
    ]
    nodes = source.find_all(*function_kinds, *grammar.conditions, *grammar.lambdas)
    for line, node_count in Counter(map(get_line, nodes)).items():
        header, body = lines[line - 1], lines[line] if line < len(lines) else ""
        header_code, body_code = header.lstrip(), body.lstrip()
        body_indent = len(body) - len(body_code)
        width = body_indent - (len(header) - len(header_code))
        if (
            body_code
            and width > 0
            and _opens_block(source, header)
            and (header.count("(") == header.count(")") or header.endswith("=> {"))
            and not header_code.startswith(("?", ":", ".", "&&", "||"))
        ):
            style = "tabs" if body[body_indent - 1] == "\t" else f"{width} spaces"
            yield from [StyleSample(Aspect.INDENTATION, style, line + 1)] * node_count


def _opens_block(source: SourceFile, line: str) -> bool:
    if matches_pattern(_BLOCK_START, line[-3:]):
        return True
    return bool(compile_regex(source.language.block_header).fullmatch(line[:MAX_LINE_LENGTH]))


def _sample_quotes(source: SourceFile) -> Iterator[StyleSample]:
    """Sample the strings that could use either quote character."""
    interpolated_string = compile_regex(source.language.patterns.interpolated_string)
    # A part of a concatenation may need the quote of another part.
    parts = _find_concatenated_strings(source)
    for node in source.find_all(source.grammar.strings[0]):
        text = node.text()
        if text.count("'") + text.count('"') != 2 or node in parts:
            continue
        offset = get_start(node)
        prefix = source.text[max(0, offset - 120) : offset].rpartition("\n")[2]
        is_markup_attribute = prefix.endswith("=") and get_kind(node.parent()) == "jsx_attribute"
        is_nested = "{" in prefix and interpolated_string.search(prefix)
        if not is_markup_attribute and not is_nested:
            style = "single quotes" if text[-1] == "'" else "double quotes"
            yield StyleSample(Aspect.QUOTES, style, get_line(node))


def _find_concatenated_strings(source: SourceFile) -> set[SgNode]:
    return {part for node in source.find_all("concatenated_string") for part in node.children()}


def _sample_import_order(source: SourceFile, outline: Outline) -> Iterator[StyleSample]:
    """Sample adjacent imports of one group. The order of the groups varies between tools."""
    imports = (entry for entry in outline.imports if entry.form != "require" and not entry.dynamic)
    statements = {entry.lines: entry for entry in imports}
    for first, second in pairwise(statements.values()):
        if first.lines.stop != second.line or first.module == second.module:
            continue
        if _get_import_group(source, first) == _get_import_group(source, second):
            keys = zip(_get_sort_keys(source, first), _get_sort_keys(source, second), strict=True)
            is_sorted = any(first_key < second_key for first_key, second_key in keys)
            style = SORTED_IMPORTS if is_sorted else "unsorted imports"
            yield StyleSample(Aspect.IMPORT_ORDER, style, second.line)


def _get_sort_keys(source: SourceFile, entry: Import) -> tuple[str, ...]:
    """Return the key of `entry` in each of the common import orders."""
    natural_key = compile_regex(r"\d+").sub(
        lambda number: number[0].zfill(12), entry.module.lower()
    )
    # rustfmt compares the written path by segments, and Biome ignores the file's extension.
    line = source.lines[entry.line - 1][:MAX_LINE_LENGTH]
    path = line if entry.form == "use" else compile_regex(r"\.[cm]?[jt]sx?$").sub("", entry.module)
    segments = " ".join(compile_regex(r"\w+|[{*]").findall(path))
    qualified_name = ".".join((entry.module, *entry.names))
    return entry.module, natural_key, qualified_name, segments, segments.swapcase()


def _get_import_group(source: SourceFile, entry: Import) -> tuple[object, ...]:
    prefix_pattern = rf"[./@~#]+|{source.language.patterns.import_group_prefix}"
    prefix = compile_regex(prefix_pattern).match(entry.module)
    keyword = source.lines[entry.line - 1][:MAX_LINE_LENGTH].split()[:1]
    return keyword, entry.form, entry.type_only, prefix and prefix[0]
