"""Finds the executable statements that a change adds or edits."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from ast_grep_py import SgNode

from gate.model.change import FileChange
from gate.model.tracing import Statement
from gate.plugins.nodes import find_matches, get_line, get_line_range, get_offsets, get_start
from gate.plugins.source_file import SourceFile
from gate.plugins.statements import StatementSyntax
from gate.support.code_text import compile_regex
from gate.syntax.index import SyntaxIndex
from gate.syntax.moved_lines import strip_formatting
from gate.syntax.type_erasure import find_retyped_lines


class StatementNode(NamedTuple):
    statement: Statement
    node: SgNode


def find_changed_statements(
    source: SourceFile, syntax: StatementSyntax, file: FileChange, index: SyntaxIndex
) -> Iterator[StatementNode]:
    """Yield the statements of `source` with new code on one of their own lines, in source order."""
    edited_lines = _find_lines_with_new_code(source, file, index.get_new_lines(file))
    if syntax.find_type_spans:
        edited_lines -= find_retyped_lines(
            file, edited_lines, source, syntax.find_type_spans, index.registry
        )
    if not edited_lines:
        return
    is_excluded = _SpanSet(map(get_offsets, _find_excluded_nodes(source, syntax))).__contains__
    for node in find_matches(source.root, syntax.statement):
        offset = get_start(node)
        if edited_lines.isdisjoint(get_line_range(node)) or is_excluded(offset):
            continue
        lines = _list_own_lines(source, node)
        if edited_lines.isdisjoint(lines):
            continue
        first_line = node.text().partition("\n")[0]
        statement = Statement(
            source.path,
            offset,
            lines,
            syntax.runtime,
            is_declaration=_is_declaration(source, syntax, node),
            is_diagnostic=bool(compile_regex(syntax.diagnostic).search(first_line)),
        )
        yield StatementNode(statement, node)


def _is_declaration(source: SourceFile, syntax: StatementSyntax, node: SgNode) -> bool:
    if not syntax.declaration or source.find_enclosing_function(node):
        return False
    return node.matches(**syntax.declaration)


def _find_lines_with_new_code(
    source: SourceFile, file: FileChange, new_lines: Collection[int]
) -> set[int]:
    """Leave out the lines on which only a comment is new."""
    comment_start = compile_regex("#|//")
    old_code = {
        strip_formatting(comment_start.split(line, 1)[0])
        for line in file.get_removed_lines().values()
    }
    code_by_line = {line: strip_formatting(source.code_lines[line - 1]) for line in new_lines}
    return {line for line, code in code_by_line.items() if code and code not in old_code}


def _list_own_lines(source: SourceFile, node: SgNode) -> tuple[int, ...]:
    """Return the header of a compound statement, or all lines but those of nested functions."""
    lines = get_line_range(node)
    if body := _find_body(source, node):
        header = source.text[get_start(node) : get_start(body)].rstrip()
        return tuple(lines[: header.count("\n") + 1])
    if len(lines) == 1:
        return tuple(lines)
    blocks = source.find_known_kinds(node, source.grammar.blocks)
    nested_lines = {line for block in blocks for line in get_line_range(block)[1:]}
    return tuple(line for line in lines if line not in nested_lines)


def _find_body(source: SourceFile, node: SgNode) -> SgNode | None:
    if source.is_function(node):  # an expression that is the body of another function
        return None
    cases = (child for child in node.children() if child.kind() in source.grammar.cases)
    return source.get_body(node) or next(cases, None)


def _find_excluded_nodes(source: SourceFile, syntax: StatementSyntax) -> Iterator[SgNode]:
    if syntax.excluded:
        yield from find_matches(source.root, syntax.excluded)
    if syntax.exclusion_comment:
        is_directive = compile_regex(syntax.exclusion_comment).search
        directives = (comment for comment in source.comments if is_directive(comment.text()))
        yield from filter(None, (_find_commented_node(source, c) for c in directives))
    if syntax.exclusion_range:
        is_start, is_stop = (compile_regex(pattern).search for pattern in syntax.exclusion_range)
        for comment in source.comments:
            if is_start(comment.text()):
                yield from takewhile(lambda node: not is_stop(node.text()), comment.next_all())


def _find_commented_node(source: SourceFile, comment: SgNode) -> SgNode | None:
    """Return the outermost node that starts on the line of `comment`, or else the next node."""
    line = get_line(comment)
    if not source.code_lines[line - 1].strip():
        return comment.next()
    containers = (source.root.kind(), *source.grammar.blocks)
    candidates = [*reversed(comment.ancestors()), *reversed(comment.prev_all())]
    nodes = (node for node in candidates if node.kind() not in containers and node.is_named())
    return next((node for node in nodes if get_line(node) == line), None)


class _SpanSet:
    """A union of offset ranges that are disjoint or nested."""

    def __init__(self, spans: Iterable[range]) -> None:
        self._spans: list[range] = []
        for span in sorted(spans, key=lambda span: (span.start, -span.stop)):
            if not self._spans or span.start >= self._spans[-1].stop:
                self._spans.append(span)

    def __contains__(self, offset: int) -> bool:
        index = bisect_right(self._spans, offset, key=lambda span: span.start)
        return index > 0 and offset in self._spans[index - 1]
