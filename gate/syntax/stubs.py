"""Detects stub functions, with stricter criteria for route handlers and UI components.

The regexes here cover idioms that several languages share. `CodePatterns` has the others.
"""

from collections.abc import Iterable
from itertools import islice

from ast_grep_py import SgNode

from gate.plugins.nodes import find_by_kinds, get_kind, get_line_range, get_named_children
from gate.plugins.source_file import SourceFile
from gate.support.code_text import compile_regex, matches_pattern

_MAX_STUB_LENGTH = 3
"""The maximum number of statements in a stub, and of lines in each statement."""
_UNFINISHED_PHRASE = (
    r"(?i)\b(?:todo|fixme|stub(?:bed)?|placeholder|unimplemented|implement (?:me|this|later)"
    r"|not (?:yet )?implemented|to be implemented|in a real (?:implementation|app))\b"
)
_NOT_IMPLEMENTED_PHRASE = r"(?i)not (?:yet )?implemented"
_INTENTIONAL_ERROR_PHRASE = (
    r"(?i)sub-?class|overrid|abstract|derived|(?:not |un)support|must (?:be )?implement"
    r"|cannot|can't|does ?n.t|immutable|read.?only|deprecated|not (?:available|allowed)"
)
_INTENTIONAL_NOOP_PHRASE = r"(?i)no-?op|nothing|hook|dummy|ignore"
_ERROR_STATEMENT = (
    r"(?:raise|throw|panic|assert False)\b|(?:return\b.*)?\b(?:errors\.New|Errorf|Err|reject)\("
    r'|return"(?:TODO|[Nn]ot implemented)"$'
)
_NOOP_STATEMENT = (
    r"""pass|\.\.\.|(?:return\b)? ?(?:(?:None|null|nil|undefined|[Ff]alse|[Tt]rue|0|0\.0|""|\[\]"""
    r"|\{\}|Ok\(\(\)\)|(?:Vec|String)::new\(\)|Default::default\(\)|vec!\[\]|[A-Z]\w{0,40}\{\}"
    r"|(?:Optional|Collections)\.empty\w*\(\)|List\.of\(\)),?)*"
)
_LOG_OR_DISCARD_STATEMENT = r"(?:let |del )?_\b|(?:print|log|console)\w*[.!(]"

_EMPTY_RESPONSE = r"pass|\.\.\.|(?:return\b\s*)?(?:None|null|nil|undefined|<></>)?;?"
_NOT_IMPLEMENTED_RESPONSE = (
    r"(?i:not[ _]?(?:yet )?implemented|unimplemented|implement me)|\b501\b|UnsupportedOperation"
)
_TODO_MARKER = r"\b(?:TODO|FIXME)\b|(?i:\b(?:stub|placeholder)\b)"
_RESPONSE_IDENTIFIER = (
    r"\w*(?:Response|Error|Exception)\w*|panic|http|ok|build|of|List|Map|div|p|h\d"
)
_BRANCH_KINDS = ("if_statement", "try_statement", "switch_statement", "expression_switch_statement")


def classify_body(source: SourceFile, function: SgNode, parent: SgNode | None) -> tuple[bool, bool]:
    """Return whether `function` is a stub, and whether it is a no-op."""
    body = source.get_field(function, "body")
    is_declaration = not body and not source.grammar.omits_empty_bodies
    if is_declaration or matches_pattern(source.language.declaration_path, source.path):
        return False, False
    statements = list(islice(source.iter_statements(body), _MAX_STUB_LENGTH + 1))
    if len(statements) > _MAX_STUB_LENGTH or any(
        len(get_line_range(statement)) > _MAX_STUB_LENGTH for statement in statements
    ):
        return False, False
    *leading, last = [source.get_normalized_text(statement) for statement in statements] or [""]
    if not all(map(compile_regex(_LOG_OR_DISCARD_STATEMENT).match, leading)):
        return False, False

    is_noop = not leading and _is_noop(source, last)
    if _only_logs_not_implemented(leading, last):
        is_stub = True
    elif _is_placeholder(source, last):
        prose = find_by_kinds(function, (*source.grammar.strings, *source.grammar.comments))
        is_stub = not _contains_phrase(prose, _INTENTIONAL_ERROR_PHRASE)
    else:
        is_stub = is_noop and _is_unfinished_noop(source, function, last, is_nested=bool(parent))
    if is_stub or is_noop:
        nodes = [function, parent] if parent else [function]
        if any(_is_abstract(source, node) for node in nodes):
            return False, False
        if (is_abstract := source.language.patterns.is_abstract) and is_abstract(source, function):
            return False, False
    return is_stub, is_noop


def _is_noop(source: SourceFile, statement: str) -> bool:
    empty_result = rf"(?:return ?)?(?:{source.language.patterns.empty_result})"
    return bool(compile_regex(f"{_NOOP_STATEMENT}|{empty_result}").fullmatch(statement))


def _only_logs_not_implemented(leading: list[str], last: str) -> bool:
    return any(map(compile_regex(_NOT_IMPLEMENTED_PHRASE).search, [*leading, last])) and bool(
        compile_regex(_LOG_OR_DISCARD_STATEMENT).match(last)
        or compile_regex(_NOOP_STATEMENT).fullmatch(last)
    )


def _is_placeholder(source: SourceFile, statement: str) -> bool:
    if compile_regex(source.language.patterns.placeholder_statement).match(statement):
        return True
    is_error = compile_regex(_ERROR_STATEMENT).match(statement)
    return bool(is_error and compile_regex(_UNFINISHED_PHRASE).search(statement))


def _is_unfinished_noop(
    source: SourceFile, function: SgNode, statement: str, *, is_nested: bool
) -> bool:
    if _contains_phrase(find_by_kinds(function, source.grammar.comments), _UNFINISHED_PHRASE):
        return True
    # An empty method is a hook, and an empty annotated function is a declaration.
    if is_nested or source.get_annotations(function):
        return False
    parent = function.parent()
    if parent != source.root and get_kind(parent) not in source.grammar.export_statements:
        return False
    code = f"{source.get_header(function).rstrip(':')}:{statement}"
    is_empty = compile_regex(source.language.patterns.empty_function).match(code)
    return bool(is_empty) and not _contains_phrase([function], _INTENTIONAL_NOOP_PHRASE)


def _is_abstract(source: SourceFile, node: SgNode) -> bool:
    annotations = map(source.get_normalized_text, source.get_annotations(node))
    regex = compile_regex(source.language.patterns.abstract)
    return any(map(regex.search, [source.get_header(node), *annotations]))


def _contains_phrase(nodes: Iterable[SgNode], pattern: str) -> bool:
    return any(compile_regex(pattern).search(node.text()) for node in nodes)


def is_stub_handler(source: SourceFile, function: SgNode) -> bool:
    """Return whether a route handler or UI component is a stub.

    Unlike in `classify_body`, an empty body is never intentional, and `return []` is a response.
    """
    body = source.get_field(function, "body")
    if body is None or not source.is_function(function):
        return False
    statements = [node for node in source.get_statements(body) if not _is_directive(source, node)]
    if len(statements) > _MAX_STUB_LENGTH or source.find_known_kinds(body, _BRANCH_KINDS):
        return False
    if all(compile_regex(_EMPTY_RESPONSE).fullmatch(node.text()) for node in statements):
        return True
    if _contains_phrase(statements, _NOT_IMPLEMENTED_RESPONSE):
        return True
    # A TODO marks a stub only if the response is constant.
    return _contains_phrase([body], _TODO_MARKER) and all(
        _is_constant_response(source, function, statement) for statement in statements
    )


def _is_directive(source: SourceFile, statement: SgNode) -> bool:
    is_expression = statement.kind() == "expression_statement"
    return is_expression and get_kind(statement.child(0)) in source.grammar.strings


def _is_constant_response(source: SourceFile, function: SgNode, statement: SgNode) -> bool:
    """Return whether `statement` uses parameters only to respond, as in `res.json([])`."""
    parameter = function.field("parameter")
    declarations = [parameter] if parameter else get_named_children(function.field("parameters"))
    parameters = {
        identifier.text()
        for declaration in declarations
        for identifier in find_by_kinds(declaration, ("identifier",))[:1]
    }
    callees = (source.parse_call(n).target for n in find_by_kinds(statement, source.grammar.calls))
    receivers = [c.child(0) for c in callees if c and c.kind() in source.grammar.members]
    regex = compile_regex(f"{_RESPONSE_IDENTIFIER}|{source.language.patterns.response_helper}")
    return all(
        regex.fullmatch(node.text()) or (node in receivers and node.text() in parameters)
        for node in source.find_known_kinds(statement, ("identifier", "this"))
    )
