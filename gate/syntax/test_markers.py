"""Finds the markers that skip a test, focus it, retry it or expect it to fail."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from gate.model.outline import MarkerEffect, TestMarker
from gate.plugins.nodes import Query, find_matches, get_line, get_offsets, get_start, walk_ancestors
from gate.plugins.source_file import SourceFile
from gate.plugins.syntax_tree import Call
from gate.support.code_text import compile_regex, matches_pattern, normalize_code

_MAX_CALLEE_LENGTH = 200
_PLATFORM_CONDITION = (
    r"(?i)platform|os\.name|\bGO(?:OS|ARCH)\b|version|win(?:32|dows|\b)|linux|darwin|mac_?os|unix"
    r"|posix|pypy|cygwin|bsd|plan9|wasm|wasi|miri|target_|OnOs|Jre|\barch\b|\bpy\d|\bgo1\.|uid\b"
)
_REASON_ARGUMENT = r'(?:reason=|,)"[^"]*"'
_ASSERTION_WORD = r"assert|expect|require\.|\.(?:Error|Fatal)|\berr\b"
_ALWAYS_TRUE_HEADER = r"if[ (]*(?:[Tt]rue|1)\)?:?"


def find_annotation_markers(source: SourceFile, annotations: list[SgNode]) -> Iterator[TestMarker]:
    for annotation in annotations:
        # A marker on one row of a table does not apply to the other rows.
        query = get_row_marker_query(source, source.get_normalized_text(annotation))
        for node in find_matches(annotation, query) if query else [annotation]:
            yield from _parse_marker(source, node, source.get_normalized_text(node))


def get_row_marker_query(source: SourceFile, annotation: str) -> Query | None:
    """Return `ParameterTable.row_marker` if `annotation` contains a table."""
    table = source.language.test_syntax.parameter_table
    return table.row_marker if table and compile_regex(table.keyword).search(annotation) else None


def find_declaration_markers(source: SourceFile, call: Call) -> Iterator[TestMarker]:
    """Yield the markers in `it.skip(...)` or `it(title, {skip: true}, ...)`."""
    yield from _parse_marker(source, call.node, get_declaration_callee(source, call))
    for argument in call.arguments:
        if argument.kind() in source.language.test_syntax.option_kinds:
            yield from _parse_marker(source, call.node, source.get_normalized_text(argument))
    node = expand_declaration(source, call)
    while node != call.node and (receiver := node.child(0)):
        name = source.get_field(node, "name") or node
        yield from _parse_marker(source, name, normalize_code(node.text()[len(receiver.text()) :]))
        node = receiver


def expand_declaration(source: SourceFile, call: Call) -> SgNode:
    """Return the call that declares a test or suite, with any chained markers."""
    has_chain = source.language.test_syntax.has_chained_markers
    return source.expand_call_chain(call.node) if has_chain else call.node


def get_declaration_callee(source: SourceFile, call: Call) -> str:
    """Return the callee's text. A call such as `it.each(table)` is cut to `_MAX_CALLEE_LENGTH`."""
    if call.target and call.target.kind() in source.grammar.calls:
        return normalize_code(call.target.text()[:_MAX_CALLEE_LENGTH])
    return call.callee


def find_statement_markers(source: SourceFile, block: SgNode | None) -> Iterator[TestMarker]:
    """Yield the markers that are statements of a file or a class body, such as `pytestmark`."""
    regex = compile_regex(source.language.test_syntax.marker_statement)
    for node in block.named_children() if block else ():
        if regex.match(node.text()):
            yield from _parse_marker(source, node, normalize_code(node.text()))


def find_body_markers(source: SourceFile, body: SgNode, calls: list[Call]) -> Iterator[TestMarker]:
    for call in calls:
        if matches_pattern(source.language.test_syntax.marker_call_name, call.name):
            text = source.get_normalized_text(call.node)
            condition = _find_condition(source, call.node, body)
            yield from _parse_marker(source, call.node, text, condition)
    yield from _find_early_returns(source, body, calls)


def find_effect(source: SourceFile, text: str) -> MarkerEffect | None:
    for pattern, effect in source.language.test_syntax.markers.items():
        if compile_regex(pattern).search(text):
            return effect
    return None


def is_always_true(header: str) -> bool:
    return bool(compile_regex(_ALWAYS_TRUE_HEADER).fullmatch(header))


def _parse_marker(
    source: SourceFile, node: SgNode, text: str, condition: str = ""
) -> Iterator[TestMarker]:
    """Yield a marker if `text` matches one. `condition` is the header of the enclosing branch."""
    effect = find_effect(source, text)
    if effect is None:
        return
    if effect is MarkerEffect.SKIP and condition:
        effect = MarkerEffect.CONDITIONAL_SKIP
    # A platform in the reason is not evidence of a platform check; one in the condition is.
    code = condition or compile_regex(_REASON_ARGUMENT).sub("", text)
    is_conditional = effect is MarkerEffect.CONDITIONAL_SKIP or (
        effect is MarkerEffect.EXPECT_FAILURE and '("' not in code  # a leading string is a reason
    )
    if is_conditional and _checks_platform(source, code):
        effect = MarkerEffect.PLATFORM_SKIP
    yield TestMarker(f"{condition} {text}".strip(), get_line(node), effect)


def _checks_platform(source: SourceFile, condition: str) -> bool:
    patterns = (_PLATFORM_CONDITION, source.language.test_syntax.platform_condition)
    return any(compile_regex(pattern).search(condition) for pattern in patterns)


def _find_condition(source: SourceFile, node: SgNode, body: SgNode) -> str:
    """Return the header of the innermost branch that contains `node` and may not run."""
    grammar = source.grammar
    for ancestor, _ in walk_ancestors(node, body):
        if ancestor.kind() in (*grammar.conditions, *grammar.handlers, *grammar.cases):
            header = source.get_header(ancestor)
            if not is_always_true(header):
                return header
    return ""


def _find_early_returns(
    source: SourceFile, body: SgNode, calls: list[Call]
) -> Iterator[TestMarker]:
    """Yield a skip for each `if ...: return` before the first assertion.

    A return after an assertion narrows a type or ends one case, so it is not a skip.
    """
    if "return" not in body.text():
        return
    callee_pattern = source.language.test_syntax.assertion_callee
    assertion = next((call for call in calls if matches_pattern(callee_pattern, call.callee)), None)
    for statement in source.get_statements(body):
        has_assertion = assertion and get_start(assertion.node) in get_offsets(statement)
        if has_assertion or compile_regex(_ASSERTION_WORD).search(statement.text()):
            return
        # Some grammars wrap a conditional expression in a statement.
        guard = statement.child(0) if statement.kind() == "expression_statement" else statement
        if not guard or guard.kind() not in source.grammar.conditions:
            continue
        branch = source.get_statements(source.get_body(guard))
        if [node.text().rstrip(";") for node in branch] == ["return"]:
            header = source.get_header(guard)
            is_platform = _checks_platform(source, header)
            effect = MarkerEffect.PLATFORM_SKIP if is_platform else MarkerEffect.CONDITIONAL_SKIP
            yield TestMarker(f"{header} return", get_line(guard), effect)
