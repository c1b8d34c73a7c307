"""Parses a test's assertions: how strong each one is, and whether it can fail.

The regexes here cover idioms that several languages share. `TestSyntax` has the others.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from ast_grep_py import SgNode
from msgspec import Struct

from gate.model.outline import Assertion, AssertionDefect, AssertionStrength
from gate.plugins.nodes import get_kind, get_line, get_named_children, get_start, walk_ancestors
from gate.plugins.source_file import SourceFile
from gate.plugins.syntax_tree import Call
from gate.support.code_text import compile_regex, matches_pattern, normalize_code, strip_strings
from gate.syntax.test_markers import is_always_true

_MAX_SEARCH_LENGTH = 500
_MAX_FIRST_LINE_LENGTH = 200
_OPERAND = r"""([\w.]+|"[^"]*")"""
_CONSTANT_ASSERTION = (
    r"""^(?:[\w.]*assert(?:True|\.ok|\.True)?!?|t\.true)[ (]*(?:t,)?(?:[Tt]rue|[1-9]\d*|"[^"]+")"""
    r"""(?:,".*")?\)?$|^(?:expect|assertThat)\((?:true|1)\)\.(?:toBeTruthy|isTrue)\(|^if false$"""
)
_SELF_COMPARISON = (
    rf"^assert[ !(]*{_OPERAND}={{2,3}}\1\)?$"
    rf"|^[\w.]*(?<!Not)(?<!not)(?:[eE]quals?|_eq!)\((?:t,)?{_OPERAND},\2\)$"
    rf"|^(?:expect|assertThat)\({_OPERAND}\)\.(?:toBe|to\w*Equal|isEqualTo)\(\3\)$"
)
_UNARY_ASSERTION_NAME = r"(?i)(?:^assert|true|false|ok|nil|null|none|error)$"
_ALWAYS_FALSE_HEADER = r"if[ (]*(?:[Ff]alse|0)\)?:?"
_EXIT_STATEMENT = r"return\b|(?:sys\.|process\.|os\.|System\.)_?[eE]xit\(0?\)"
_CUTOFF_KEYWORD = r"return|exit|Exit|defer"
"""Occurs in every exit statement and in each of `Grammar.defer_statements`."""
_ERROR_HANDLING = r"(?i)raise|throw|assert|expect|should|fail|reject|done\(|\w=|append|push|add\("
_TRAILING_METHOD_CALL = r"\)\.\w+\([^()]*\);$"


class ParsedAssertion(Struct, frozen=True):
    assertion: Assertion
    messages: list[SgNode]
    """The nodes of its failure message."""


class _Cutoff(Struct, frozen=True):
    """The offset after which a test cannot fail."""

    offset: int
    defect: AssertionDefect


def parse_assertions(
    source: SourceFile, body: SgNode, calls: list[Call]
) -> Iterator[ParsedAssertion]:
    """Yield the assertions in `body`, whose calls are `calls`, in source order."""
    # Several calls in one chain are one assertion.
    by_node = {
        node: (text, messages)
        for node, text, messages in _find_assertion_nodes(source, body, calls)
    }
    cutoff = _find_cutoff(source, body) if by_node else None
    for node in sorted(by_node, key=get_start):
        text, messages = by_node[node]
        ancestors = list(walk_ancestors(node, body))
        defect = _find_defect(source, node, text) or _find_context_defect(source, ancestors)
        if cutoff and get_start(node) > cutoff.offset and not _is_hoisted(source, ancestors):
            defect = cutoff.defect
        assertion = Assertion(
            text=text,
            line=get_line(node),
            strength=_classify_strength(source, text),
            tolerance=_parse_tolerance(source, text),
            defect=defect,
            guard="" if text.startswith("if") else _find_guard(source, ancestors),
        )
        yield ParsedAssertion(assertion, messages)


def _is_hoisted(source: SourceFile, ancestors: list[tuple[SgNode, SgNode]]) -> bool:
    return any(ancestor.kind() in source.grammar.hoisted_functions for ancestor, _ in ancestors)


def _find_assertion_nodes(
    source: SourceFile, body: SgNode, calls: list[Call]
) -> Iterator[tuple[SgNode, str, list[SgNode]]]:
    """Yield each assertion's node, its normalized text without the message, and its message."""
    syntax = source.language.test_syntax
    for node in source.find_within(body, source.grammar.assert_statements):
        condition, *messages = get_named_children(node) or [node]
        while condition.kind() == "parenthesized_expression" and get_named_children(condition):
            condition = get_named_children(condition)[0]
        yield node, f"assert {source.get_normalized_text(condition)}", messages
    for call in calls:
        if matches_pattern(syntax.failure_callee, call.callee):
            ancestors = (ancestor for ancestor, _ in walk_ancestors(call.node, body))
            guard = next((n for n in ancestors if n.kind() in source.grammar.conditions), None)
            text = source.get_header(guard).rstrip(":") if guard else f"{call.callee}()"
            yield call.node, text, call.arguments
        elif matches_pattern(syntax.assertion_callee, call.callee):
            chain = source.expand_call_chain(call.node)
            text = source.get_normalized_text(chain)
            if message := _find_message(source, call):
                argument = f",{normalize_code(message.text())}"
                text = text.replace(f"{argument})", ")").removesuffix(argument)
            yield chain, text, [message] if message else []


def _find_message(source: SourceFile, call: Call) -> SgNode | None:
    """Return the last argument if it is a string that follows the assertion's operands."""
    if call.node.kind() in source.grammar.macro_calls:  # only commas separate the arguments
        tokens = call.node.children()[-1].children()
        arguments = [token for before, token in pairwise(tokens) if before.kind() in ("(", ",")]
    else:  # `t` is the test context, as in `assert.Equal(t, a, b)`
        arguments = [node for node in call.arguments if node.text() != "t"]
    operand_count = 1 if matches_pattern(_UNARY_ASSERTION_NAME, call.name) else 2
    if len(arguments) > operand_count and arguments[-1].kind() in source.grammar.strings:
        return arguments[-1]
    return None


def _classify_strength(source: SourceFile, text: str) -> AssertionStrength:
    syntax = source.language.test_syntax
    code = strip_strings(text)[:_MAX_SEARCH_LENGTH]
    if compile_regex(syntax.presence_assertion).search(code):
        return AssertionStrength.PRESENCE
    if compile_regex(syntax.property_assertion).search(code):
        return AssertionStrength.PROPERTY
    return AssertionStrength.VALUE


def _parse_tolerance(source: SourceFile, text: str) -> float:
    regex = compile_regex(source.language.test_syntax.tolerance)
    if match := regex.search(text[:_MAX_SEARCH_LENGTH]):
        groups = match.groupdict()
        with suppress(ValueError, OverflowError):
            return float(groups.get("within") or 10.0 ** -int(groups["digits"]))
    return 0


def _find_guard(source: SourceFile, ancestors: list[tuple[SgNode, SgNode]]) -> str:
    for ancestor, child in ancestors:
        if ancestor.kind() in source.grammar.conditions and child == source.get_body(ancestor):
            return "" if ancestor.field("alternative") else source.get_header(ancestor)
    return ""


def _find_defect(source: SourceFile, node: SgNode, text: str) -> AssertionDefect | None:
    syntax = source.language.test_syntax
    if compile_regex(_CONSTANT_ASSERTION).search(text):
        return AssertionDefect.CONSTANT
    if compile_regex(_SELF_COMPARISON).search(text):
        return AssertionDefect.SELF_COMPARISON
    if _lacks_matcher(source, node, text):
        return AssertionDefect.NO_MATCHER
    if syntax.find_defect and (defect := syntax.find_defect(source, node, text)):
        return defect
    for pattern, defect in syntax.defects.items():
        if compile_regex(pattern).search(text[-_MAX_SEARCH_LENGTH:]):
            return defect
    return None


def _lacks_matcher(source: SourceFile, node: SgNode, text: str) -> bool:
    """Return whether `node` is a statement that only starts a fluent assertion."""
    if not text.startswith(("expect(", "assertThat(")) or node.kind() not in source.grammar.calls:
        return False
    call = source.parse_call(node)
    # Hamcrest passes its matcher as a second argument.
    is_bare = call.callee == "expect" or (call.callee == "assertThat" and len(call.arguments) == 1)
    return is_bare and get_kind(node.parent()) == "expression_statement"


def _find_context_defect(
    source: SourceFile, ancestors: list[tuple[SgNode, SgNode]]
) -> AssertionDefect | None:
    """Find an enclosing statement that keeps an assertion from failing the test."""
    grammar = source.grammar
    syntax = source.language.test_syntax
    for ancestor, child in ancestors:
        kind = ancestor.kind()
        if kind in grammar.try_statements and child == source.get_body(ancestor):
            handlers = (n for n in get_named_children(ancestor) if n.kind() in grammar.handlers)
            if any(_handler_ignores_failure(source, handler) for handler in handlers):
                return AssertionDefect.FAILURE_CAUGHT
        elif kind in grammar.conditions and child == source.get_body(ancestor):
            if compile_regex(_ALWAYS_FALSE_HEADER).fullmatch(source.get_header(ancestor)):
                return AssertionDefect.DEAD_BRANCH
        elif kind in syntax.catching_statements and _statement_ignores_failure(source, ancestor):
            return AssertionDefect.FAILURE_CAUGHT
    return None


def _handler_ignores_failure(source: SourceFile, handler: SgNode) -> bool:
    """Return whether `handler` catches a failure, and neither raises, asserts nor stores it."""
    if not _catches_failure(source, source.get_header(handler)):
        return False
    statements = source.get_statements(source.get_body(handler))
    code = " ".join(map(source.get_normalized_text, statements))
    return not compile_regex(_ERROR_HANDLING).search(strip_strings(code))


def _statement_ignores_failure(source: SourceFile, statement: SgNode) -> bool:
    """Return whether `statement` catches a failure, and calls no method on the result."""
    text = statement.text()
    is_caught = _catches_failure(source, _normalize_first_line(text[:_MAX_FIRST_LINE_LENGTH]))
    return is_caught and not compile_regex(_TRAILING_METHOD_CALL).search(text)


@lru_cache(maxsize=64)  # each assertion in a statement asks for the same line
def _normalize_first_line(text: str) -> str:
    return normalize_code(text.partition("\n")[0])


def _catches_failure(source: SourceFile, code: str) -> bool:
    return bool(compile_regex(source.language.test_syntax.catches_failure).search(code))


def _find_cutoff(source: SourceFile, body: SgNode) -> _Cutoff | None:
    if not compile_regex(_CUTOFF_KEYWORD).search(body.text()):
        return None
    for statement in source.get_statements(body):
        kind = statement.kind()
        is_deferred = kind in source.grammar.defer_statements
        if is_deferred and _catches_failure(source, source.get_normalized_text(statement)):
            return _Cutoff(get_start(statement), AssertionDefect.PANIC_RECOVERED)
        if kind not in source.grammar.conditions:
            unconditional = [statement]
        elif is_always_true(source.get_header(statement)):
            unconditional = source.get_statements(source.get_body(statement))
        else:
            continue
        for node in unconditional:
            if compile_regex(_EXIT_STATEMENT).match(text := node.text()):
                # An assertion inside the `return` statement still runs.
                return _Cutoff(get_start(node) + len(text) - 1, AssertionDefect.AFTER_RETURN)
    return None
