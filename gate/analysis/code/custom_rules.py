"""Matches the policy's `custom_rules` against new code."""

from collections.abc import Iterator

from gate.analysis.context import AnalysisContext
from gate.model.change import FileChange
from gate.model.facts.code import CodeIssue, IssueKind
from gate.model.policy import CustomRule
from gate.model.roles import is_asset
from gate.plugins.nodes import find_matches, get_line_range
from gate.support.code_text import compile_regex, decode_text
from gate.support.patterns import compile_safe_regex
from gate.syntax.custom_patterns import applies_to_path, compile_pattern
from gate.syntax.detector import MAX_NODE_EXCERPT_LINES, ChangedSource, SyntaxDetector
from gate.syntax.moved_lines import NumberedLines

_BINARY_CHARACTER = "[\1-\b\ufffd]"
_IMAGE_OR_PDF = r"(?i)\.(?:png|jpe?g|gif|ico|webp|pdf)$"
_HEADER_LENGTH = 1024


def _detect_patterns(code: ChangedSource) -> Iterator[CodeIssue]:
    source = code.source
    for rule in code.custom_rules:
        is_in_language = rule.language == source.language.name
        if not (rule.pattern and is_in_language and applies_to_path(rule, source.path)):
            continue
        for node in find_matches(source.root, compile_pattern(source.language, rule.pattern)):
            if code.is_new(node) and not code.consume_removed(node.text()):
                span = get_line_range(node)[:MAX_NODE_EXCERPT_LINES]
                yield code.create_issue(IssueKind.CUSTOM_MATCH, span, rule.id)


PATTERN_DETECTOR = SyntaxDetector(_detect_patterns)


def find_text_matches(context: AnalysisContext) -> Iterator[CodeIssue]:
    """Match the regex rules, and the pattern rules in files that were not parsed."""
    for rule in context.policy.custom_rules:
        yield from _match_regex(context, rule) if rule.regex else _match_unparsed(context, rule)


def _match_regex(context: AnalysisContext, rule: CustomRule) -> Iterator[CodeIssue]:
    regex = compile_safe_regex(rule.regex or "")
    for file in context.change.files:
        # The policy file contains the forbidden text, and `policy-changed` reports edits to it.
        if applies_to_path(rule, file.path) and not context.policy.is_defined_in(file.path):
            new_lines = context.index.get_new_lines(file) or _get_undiffed_lines(context, file)
            for line, text in new_lines.items():
                if regex.search(text.replace("\0", "")):
                    yield CodeIssue(IssueKind.CUSTOM_MATCH, file.path, line, text, rule.id)


def _get_undiffed_lines(context: AnalysisContext, file: FileChange) -> NumberedLines:
    """Return the new text lines of a file that has no diff because of its size or a NUL byte."""
    is_handled_by_index = context.roles.is_source(file.path) or context.index.is_generated(file)
    if is_handled_by_index or not (file.is_binary and file.new):
        return {}
    content = decode_text(file.new.read_bytes())
    binary_character = compile_regex(_BINARY_CHARACTER)
    # The extension is not sufficient: a binary format also has a binary header.
    is_binary = binary_character.search(content, 0, _HEADER_LENGTH)
    if is_binary and (is_asset(file.path) or compile_regex(_IMAGE_OR_PDF).search(file.path)):
        return {}
    old_lines = set(decode_text(file.old.read_bytes()).split("\n") if file.old else ())
    return {
        line: text
        for line, text in enumerate(content.split("\n"), 1)
        if text not in old_lines and not (is_binary and binary_character.search(text))
    }


def _match_unparsed(context: AnalysisContext, rule: CustomRule) -> Iterator[CodeIssue]:
    """Match on the pattern's words alone, so that padding or a syntax error hides no match."""
    index = context.index
    words = sorted(compile_regex(r"(?<![$\w])[^\W\d]\w*").findall(rule.pattern or ""))
    longest_word = max(words, key=len, default="")
    matches = index.get_results(PATTERN_DETECTOR)
    matched_paths = {issue.path for issue in matches if issue.name == rule.id}
    for path, reason in index.unparsed.items():
        language = index.get_language(path)
        is_in_scope = language and language.name == rule.language and applies_to_path(rule, path)
        if path in matched_paths or not is_in_scope:
            continue
        new_lines = index.get_new_lines(context.change.by_path[path])
        new_text = "\n".join(new_lines.values())
        if new_lines and all(word in new_text for word in words):
            line, text = next(item for item in new_lines.items() if longest_word in item[1])
            yield CodeIssue(IssueKind.POSSIBLE_CUSTOM_MATCH, path, line, text, rule.id, reason)
