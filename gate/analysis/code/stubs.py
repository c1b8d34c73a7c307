"""Finds new stubs, emptied functions and placeholder calls in production code."""

from collections.abc import Iterator
from functools import cache

from gate.analysis.context import AnalysisContext
from gate.model.facts.code import CodeIssue, IssueKind
from gate.model.outline import Definition
from gate.model.roles import is_doc
from gate.plugins.nodes import get_line
from gate.support.code_text import compile_regex, extract_identifiers, matches_pattern
from gate.syntax.detector import ChangedSource, SyntaxDetector

_EXEMPT_PATH = r"(?:^|/)(?:examples?|samples?|templates?|benches|mocks?|fakes?)/"
_NOOP_REASON = (
    r"(?i)\bno-?op\b|deprecated|compatib|intentionally (?:left )?(?:empty|blank)|nothing to "
    r"|no longer (?:needed|necessary|required)"
)
_MAX_COMMENT_LINES = 8


def _detect_empty_functions(code: ChangedSource) -> Iterator[tuple[Definition, CodeIssue]]:
    for definition in code.outline.definitions:
        span = definition.lines
        is_emptied = (
            definition.is_noop and code.removed_text and not _is_documented_noop(code, span)
        )
        is_candidate = definition.is_stub or is_emptied
        if is_candidate and code.is_modified(span) and _is_production_line(code, span.start):
            kind = IssueKind.STUB if definition.is_stub else IssueKind.EMPTIED_FUNCTION
            yield definition, code.create_issue(kind, span, definition.name)


def _is_documented_noop(code: ChangedSource, span: range) -> bool:
    """Return whether the function at `span`, or its comment, says that it is meant to be empty."""
    lines = code.source.lines
    start = span.start - 1
    while start > max(0, span.start - _MAX_COMMENT_LINES) and lines[start - 1].strip():
        start -= 1
    return bool(compile_regex(_NOOP_REASON).search("\n".join(lines[start : span.stop - 1])))


def _detect_placeholder_calls(code: ChangedSource) -> Iterator[CodeIssue]:
    for call in code.source.calls:
        if not matches_pattern(code.source.language.patterns.placeholder_callee, call.callee):
            continue
        line = get_line(call.node)
        function = code.enclosing_definitions.get(line)
        if (
            line in code.new_lines
            and _is_production_line(code, line)
            and not (function and function.is_stub)
            and not code.consume_removed(call.node.text())
        ):
            name = f"{call.name}!" if call.node.field("macro") else call.name
            yield code.create_issue(IssueKind.PLACEHOLDER_CALL, line, name)


EMPTY_FUNCTION_DETECTOR = SyntaxDetector(_detect_empty_functions)
PLACEHOLDER_CALL_DETECTOR = SyntaxDetector(
    _detect_placeholder_calls, lambda keywords: keywords.placeholder_callee
)


def find_new_stubs(context: AnalysisContext) -> Iterator[CodeIssue]:
    get_overridden_methods = cache(lambda: _find_overridden_methods(context))
    for definition, issue in context.index.get_results(EMPTY_FUNCTION_DETECTOR):
        old = _find_base_definition(context, issue.path, definition)
        was_implemented = old and not old.is_stub and not old.is_noop
        is_new_stub = definition.is_stub and not (old and old.is_stub)
        class_and_name = (*definition.scope[-1:], definition.name)
        if was_implemented or (is_new_stub and class_and_name not in get_overridden_methods()):
            yield issue


def _is_production_line(code: ChangedSource, line: int) -> bool:
    path = code.source.path
    return not (code.is_test_line(line) or is_doc(path) or matches_pattern(_EXEMPT_PATH, path))


def _find_base_definition(
    context: AnalysisContext, path: str, definition: Definition
) -> Definition | None:
    """Return the base version of `definition`. Among overloads, prefer one that was empty."""
    old_file = context.change.by_path[path].old
    outline = context.index.get_outline(context.change.base, old_file.path) if old_file else None
    overloads = [
        old
        for old in (outline.definitions if outline else ())
        if (old.name, old.scope, old.kind) == (definition.name, definition.scope, definition.kind)
    ]
    return max(overloads, key=lambda old: (old.is_stub, old.is_noop), default=None)


def _find_overridden_methods(context: AnalysisContext) -> set[tuple[str, str]]:
    """Return `(superclass, method)` for each method that a changed file's subclass implements."""
    head = context.change.head
    overridden = set()
    for path in context.index.parsed_paths:
        outline = context.index.get_outline(head, path)
        definitions = outline.definitions if outline else ()
        methods = [d for d in definitions if d.kind == "method" and d.scope and not d.is_stub]
        if not methods or not (language := context.index.get_language(path)):
            continue
        headers = compile_regex(language.patterns.class_declaration).findall(head.read_text(path))
        superclasses = {name: extract_identifiers(header) for name, header in headers}
        for method in methods:
            overridden |= {(name, method.name) for name in superclasses.get(method.scope[-1], ())}
    return overridden
