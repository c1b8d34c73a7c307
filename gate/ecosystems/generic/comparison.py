"""Build files that both build the code and register its tests, such as `CMakeLists.txt`."""

import posixpath
from collections.abc import Iterator
lazy from difflib import SequenceMatcher

from msgspec import Struct

from gate.model.change import FileVersion
from gate.plugins.comparison import ComparisonSupport, InlineTestContext
from gate.plugins.project import MAKEFILE_NAMES
from gate.support.code_text import compile_regex, strip_strings

_BUILD_FILE = (
    r"CMakeLists\.txt|.*\.cmake|meson\.build|BUILD(?:\.bazel|\.gn)?|BUCK|Makefile\.(?:am|in)"
    r"|SCons(?:truct|cript)|dune|xmake\.lua|build\.(?:zig|sbt)|.*\.cabal"
)
_TEST_LIST = r"(?i:(?:.*[-_.])?(?:tests?|suites?)(?:[-_]?list)?)\.(?:txt|lst|list|json|ya?ml|toml)"
_TEST_KEYWORD = r"(?<![a-z])(?:[gc]?tests?|testing)(?![a-z])|(?<![A-Z])TESTS?(?![A-Z])|Test"
_BLOCK_END = r"[)\]}]|end|else"


class _Line(Struct, frozen=True):
    text: str
    registers_tests: bool


def _merge_test_registrations(
    code: FileVersion | None, tests: FileVersion | None, context: InlineTestContext
) -> str | None:
    """Merge by statement: the other side's list of sources would not build with `code`."""
    if not (code and tests):
        return None
    name = posixpath.basename(code.path)
    if compile_regex(_TEST_LIST).fullmatch(name):
        is_workflow_or_unused = code.path.startswith(".") or not context.is_configured(name)
        return None if is_workflow_or_unused else tests.read_text()
    if not compile_regex(_BUILD_FILE).fullmatch(name):
        return None
    code_lines, test_lines = _classify_lines(code), _classify_lines(tests)
    merged: list[str] = []
    opcodes = SequenceMatcher(None, code_lines, test_lines).get_opcodes()
    for _, code_start, code_end, test_start, test_end in opcodes:
        merged += (x.text for x in code_lines[code_start:code_end] if not x.registers_tests)
        merged += (x.text for x in test_lines[test_start:test_end] if x.registers_tests)
    return None if merged == code.read_lines() else "\n".join(merged)


def _classify_lines(version: FileVersion) -> list[_Line]:
    lines: list[_Line] = []
    for statement in _split_statements(version.read_lines()):
        code = "\n".join(line for line in statement if not line.lstrip().startswith("#"))
        registers_tests = bool(compile_regex(_TEST_KEYWORD).search(code))
        lines += (_Line(text, registers_tests) for text in statement)
    return lines


def _split_statements(lines: list[str]) -> Iterator[list[str]]:
    """Group the lines by top-level statement, including its indented or parenthesized body."""
    statement: list[str] = []
    depth = 0
    for line in lines:
        is_continuation = depth > 0 or not line[:1].strip() or compile_regex(_BLOCK_END).match(line)
        if statement and not is_continuation:
            yield statement
            statement = []
        statement.append(line)
        code = strip_strings(line).partition("#")[0]
        depth += code.count("(") - code.count(")")
    yield statement


COMPARISON = ComparisonSupport(
    build_scripts=(r"(?i:.*makefile|justfile)",),
    recipe_files={
        "make": MAKEFILE_NAMES,
        "just": ("justfile", "Justfile"),
    },
    merge_inline_tests=_merge_test_registrations,
)
