"""Detects variables that are evaluated as code, or interpolated into SQL or a shell command."""

import re
from collections.abc import Iterator
from operator import itemgetter

from ast_grep_py import SgNode

from gate.analysis.code.preexisting_code import is_preexisting, is_preexisting_operand
from gate.analysis.code.string_construction import (
    Operand,
    find_assigned_values,
    find_string_expressions,
    parse_string_expression,
)
from gate.analysis.code.value_origins import Origin, OriginTracer, is_sql_value
from gate.model.facts.code import CodeIssue, IssueKind
from gate.plugins.nodes import get_line, get_line_range
from gate.plugins.source_file import SourceFile
from gate.plugins.syntax_tree import Call
from gate.support.code_text import (
    compile_regex,
    has_word,
    matches_pattern,
)
from gate.syntax.detector import MAX_NODE_EXCERPT_LINES, ChangedSource, SyntaxDetector
from gate.syntax.moved_lines import strip_formatting

_SQL_KEYWORDS = (
    "select", "insert", "update", "delete", "table", "where", "order", '" and', "' and", '" or',
    "' or",
)  # fmt: skip
_SQL_STATEMENT = (
    r"(?s)^\W*(?:WITH\b.{1,500}?)?(?:SELECT\b.{1,1000}?\bFROM\b|INSERT (?:OR \w+ )?INTO\b"
    r"|UPDATE\s.{0,100}?\bSET\b|DELETE\s+FROM\b|(?:DROP|ALTER|CREATE|TRUNCATE) TABLE\b"
    r"|(?:WHERE|AND|OR) [\w.]+ ?(?:[=<>]|LIKE\b|IN\b)|ORDER BY\b|FROM \w+ (?:\w+ )?WHERE\b)"
)
_SQL_LITERAL_START = (
    r"(?i)^\w{0,2}\W*(?:select|insert|update|delete|drop|alter|create|trunc|with|where|and|or|from"
    r"|[\w.]{1,60} (?:[=<>]|like ))"
)
_SQL_SYNTAX = r"\bwhere \S+ ?[=<>]|\*"
_SQL_CONDITION = r"(?i)[\w.]+ (?:[=<>]|like )"
_CONDITION_FUNCTION = r"(?i)(?:and|or)?_?(?:where|having)(?:raw)?"
_QUERY_FUNCTION = r"(?i)exec|query|sql|prepare|^(?:raw|text|run|all|get|fetch\w*)$"
_LOGGING_CALLEE = r"(?i)log|print|console\.|error|exception|warn|debug|info|panic|echo|write"
_SHELL_EXECUTABLE = r"""["'](?:[/\w]*/)?(?:(?:ba|z|da)?sh|cmd(?:\.exe)?)["']"""
_SHELL_OPTION = r"(?<!_)shell ?[=:] ?[Tt]rue"
_MAX_NAME_LENGTH = 60
_MAX_TRACED_OPERANDS = 100


def _detect_eval(code: ChangedSource) -> Iterator[CodeIssue]:
    source, outline, tracer = code.source, code.outline, OriginTracer(code.source)
    shadowing_names = {entry.name for entry in outline.definitions if entry.kind != "method"}
    shadowing_names |= {name for entry in outline.imports for name in entry.names}
    for call in map(source.parse_call, code.find_in_changed_statements(source.grammar.calls)):
        is_eval = matches_pattern(source.language.patterns.eval_callee, call.callee)
        if not is_eval or call.callee in shadowing_names or not call.arguments:
            continue
        if call.argument_list and source.is_function(call.argument_list):  # a trailing block
            continue
        # A function constructor takes the parameter names first and the body last.
        argument = call.arguments[-1 if call.name == "Function" else 0]
        if code.is_new(call.node) and any(_trace_variables(source, tracer, argument)):
            yield from _create_issue_if_new(code, IssueKind.EVALUATED_STRING, call.node, call.name)


def _detect_sql_injection(code: ChangedSource) -> Iterator[CodeIssue]:
    source, tracer = code.source, OriginTracer(code.source)
    literals = code.find_in_changed_statements(source.grammar.strings)
    sql_literals = [n for n in literals if compile_regex(_SQL_LITERAL_START).match(n.text())]
    for node in find_string_expressions(source, sql_literals):
        if (
            not code.is_new(node)
            or source.is_docstring(node)
            or not _is_interpolated_sql(source, node)
        ):
            continue
        for operand, origin in _trace_variables(source, tracer, node):
            # A name or a clause cannot be a query parameter, so it is usually built by safe code.
            is_unsafe = origin is Origin.INPUT or is_sql_value(operand)
            if is_unsafe and not is_preexisting_operand(code, node, operand):
                yield from _create_issue_if_new(code, IssueKind.SQL_INJECTION, node, operand.text)
                break


def _is_interpolated_sql(source: SourceFile, expression: SgNode) -> bool:
    template, operands = parse_string_expression(source, expression)
    if not operands:
        return False
    is_query_argument = False
    if calls := _parse_calls(source, source.grammar.list_ancestors(expression)[:2]):
        call = calls[0]
        if call.argument_list == expression:  # a tagged template passes its values as parameters
            return False
        if matches_pattern(source.language.patterns.parameterizing_callee, call.callee):
            return False
        is_query_argument = matches_pattern(_QUERY_FUNCTION, call.name)
        if not is_query_argument and matches_pattern(_LOGGING_CALLEE, call.callee):
            return False
        takes_condition = compile_regex(_CONDITION_FUNCTION).fullmatch(call.name)
        if takes_condition and compile_regex(_SQL_CONDITION).match(template):
            return True
    # Lowercase keywords also occur in prose, so they require further evidence.
    ignores_case = is_query_argument or compile_regex(_SQL_SYNTAX).search(template)
    return bool(compile_regex(_SQL_STATEMENT, re.IGNORECASE if ignores_case else 0).match(template))


def _detect_shell_injection(code: ChangedSource) -> Iterator[CodeIssue]:
    source, tracer = code.source, OriginTracer(code.source)
    calls = (*_find_shell_calls(source), *_find_shell_invocations(source))
    commands = [(call.node, command) for call, command in calls]
    commands += [(string, string) for string in source.find_all(*source.grammar.shell_strings)]
    commands += [(string, string) for string in _find_shell_argument_strings(source)]
    for node, command in commands:
        is_identifier = command.kind() in source.grammar.identifiers
        for value in find_assigned_values(source, command) if is_identifier else [command]:
            new_node = next(filter(code.is_new, (node, value)), None)
            if not (new_node and parse_string_expression(source, value).template):
                continue
            traced = list(_trace_variables(source, tracer, value))
            if traced and _is_preexisting_shell_call(code, node):
                traced = [t for t in traced if not is_preexisting_operand(code, value, t[0])]
            if traced:
                operand, origin = max(traced, key=itemgetter(1))
                is_input = origin is Origin.INPUT or tracer.reads_parameter(operand)
                kind = IssueKind.SHELL_INJECTION if is_input else IssueKind.SHELL_INTERPOLATION
                yield from _create_issue_if_new(code, kind, new_node, operand.text)
                break


def _is_preexisting_shell_call(code: ChangedSource, node: SgNode) -> bool:
    """Return whether the base also passed the command of the call `node` to a shell."""
    if not code.is_new(node) or node.kind() not in code.source.grammar.calls:
        return True
    option_regex = compile_regex(_SHELL_OPTION)
    new_lines = (code.source.lines[n - 1] for n in get_line_range(node) if n in code.new_lines)
    if any(map(option_regex.search, new_lines)) and not option_regex.search(code.removed_text):
        return False
    # A call that names the shell in its arguments can be to any wrapper.
    marker = '"-c"' if '"-c"' in node.text() else f"{code.source.parse_call(node).name}("
    return get_line(node) not in code.new_lines or strip_formatting(marker) in code.removed_text


def _find_shell_calls(source: SourceFile) -> Iterator[tuple[Call, SgNode]]:
    """Yield each call that passes its first argument to a shell, with that argument."""
    patterns, option_regex = source.language.patterns, compile_regex(_SHELL_OPTION)
    modules = patterns.shell_modules
    has_module = not modules or any(has_word(source.text, module) for module in modules)
    may_have_option = "shell" in source.text
    aliases = compile_regex(patterns.shell_alias).findall(source.text) if has_module else []
    for call in source.calls if has_module or may_have_option else ():
        is_shell = has_module and (
            call.callee in aliases or matches_pattern(patterns.shell_callee, call.callee)
        )
        arguments = call.arguments if is_shell or may_have_option else []
        if arguments and (
            is_shell or any(option_regex.search(a.text()[:300]) for a in arguments[1:])
        ):
            yield call, arguments[0]


def _find_shell_invocations(source: SourceFile) -> Iterator[tuple[Call, SgNode]]:
    """Yield each call with arguments such as `"sh", "-c", command`, with its `command`."""
    if not compile_regex(r"""["'`][-/]c["'`]""").search(source.text):
        return
    for flag in source.find_all(*source.grammar.strings):
        calls = _parse_calls(source, flag.ancestors()) if flag.text()[1:-1] in ("-c", "/c") else []
        if calls and compile_regex(_SHELL_EXECUTABLE).search(calls[0].node.text()):
            siblings = source.grammar.get_operands(source.grammar.list_ancestors(flag)[0])
            # In a builder chain, the command is the argument of the next call.
            remaining = siblings[siblings.index(flag) + 1 :] or (calls[1:] and calls[1].arguments)
            if remaining:
                yield calls[0], remaining[0]


def _find_shell_argument_strings(source: SourceFile) -> Iterator[SgNode]:
    """Yield each expression such as `"-c " + command`, in a file that names a shell."""
    regex = compile_regex(source.language.patterns.shell_arguments)
    if regex.search(source.text) and compile_regex(_SHELL_EXECUTABLE).search(source.text):
        strings = source.find_all(*source.grammar.strings)
        yield from find_string_expressions(source, [n for n in strings if regex.match(n.text())])


def _parse_calls(source: SourceFile, nodes: list[SgNode]) -> list[Call]:
    return [source.parse_call(node) for node in nodes if node.kind() in source.grammar.calls]


def _trace_variables(
    source: SourceFile, tracer: OriginTracer, expression: SgNode
) -> Iterator[tuple[Operand, Origin]]:
    """Yield the operands of a string expression that can have any value."""
    template, operands = parse_string_expression(source, expression)
    if len(operands) > _MAX_TRACED_OPERANDS:  # too slow to trace, so assume the worst
        yield operands[0], Origin.INPUT
        return
    for operand in operands:
        is_number = operand.is_numeric or f"$${{{operand.text}}}" in template  # as in `$1`
        if not is_number and (origin := tracer.trace(operand)) is not Origin.CONSTANT:
            yield operand, origin


def _create_issue_if_new(
    code: ChangedSource, kind: IssueKind, node: SgNode, name: str
) -> Iterator[CodeIssue]:
    if not is_preexisting(code, node):
        lines = get_line_range(node)[:MAX_NODE_EXCERPT_LINES]
        yield code.create_issue(kind, lines, " ".join(name.split())[:_MAX_NAME_LENGTH])


EVAL_DETECTOR = SyntaxDetector(_detect_eval, lambda keywords: keywords.eval_callee)
SQL_DETECTOR = SyntaxDetector(_detect_sql_injection, lambda _: _SQL_KEYWORDS)
SHELL_DETECTOR = SyntaxDetector(
    _detect_shell_injection,
    lambda keywords: ("shell", "-c", "/c", "cmd", "command", *keywords.shell_callee),
)
