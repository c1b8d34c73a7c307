"""Cargo's test settings, and the tests in production files: test modules and doctests."""

from collections import Counter
from collections.abc import Iterator

from gate.model.change import FileVersion
from gate.plugins.comparison import ComparisonSupport, InlineTestContext, SettingsKeys
from gate.support.code_text import compile_regex

_ITEM_DECLARATION = r"\b(?:fn|struct|enum|trait|type|macro_rules!) +\w+"
_CODE_FENCE = "```"
_CARGO_TEST_KEYS = (
    "test", "lib", "package.autotests", "features.default", "workspace.members",
    "workspace.default-members", "workspace.exclude", "profile.test",
)  # fmt: skip


def _merge_inline_tests(
    code: FileVersion | None, tests: FileVersion | None, context: InlineTestContext
) -> str | None:
    version = code or tests
    if not (version and version.path.endswith(".rs")):
        return None
    production_code, current_tests = _split_tests(code, context)
    documented_code, new_tests = _split_tests(tests, context)
    merged_code = _copy_doctests(documented_code, production_code)
    if merged_code == production_code and new_tests == current_tests:
        return None
    return merged_code + new_tests


def _split_tests(version: FileVersion | None, context: InlineTestContext) -> tuple[str, str]:
    """Return the file's production code and its top-level test code."""
    outline = context.get_outline(version)
    if not (version and outline):
        return "", ""
    lines = version.read_lines()
    top_level = (r for r in outline.test_regions if not lines[r.start - 1][:1].isspace())
    test_line_numbers = {number for region in top_level for number in region}
    production_lines: list[str] = []
    test_lines: list[str] = []
    for number, line in enumerate(lines, 1):
        (test_lines if number in test_line_numbers else production_lines).append(f"{line}\n")
    return "".join(production_lines), "".join(test_lines)


def _copy_doctests(source: str, target: str) -> str:
    """Return `target` with those doc comments of `source` that contain a code block."""
    if _CODE_FENCE not in source:
        return target
    source_lines, target_lines = source.split("\n"), target.split("\n")
    comments = {item: source_lines[span] for item, span in _iter_doc_comments(source_lines)}
    for item, span in reversed(list(_iter_doc_comments(target_lines))):
        if any(_CODE_FENCE in line for line in comments.get(item, ())):
            target_lines[span] = comments[item]
    return "\n".join(target_lines)


def _iter_doc_comments(lines: list[str]) -> Iterator[tuple[tuple[str, int], slice]]:
    """Yield each item, as (name, occurrence), with its doc comment's span, which may be empty."""
    occurrences: Counter[str] = Counter()
    start = end = 0
    for index, line in enumerate(map(str.lstrip, lines)):
        if line.startswith("///"):
            end = index + 1
        elif not line.startswith("#["):
            if item := compile_regex(_ITEM_DECLARATION).search(line.partition("//")[0]):
                occurrences[item[0]] += 1
                yield (item[0], occurrences[item[0]]), slice(start, end)
            start = end = index + 1


COMPARISON = ComparisonSupport(
    settings_keys={"Cargo.toml": SettingsKeys(tests=_CARGO_TEST_KEYS)},
    merge_inline_tests=_merge_inline_tests,
)
