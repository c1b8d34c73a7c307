"""Names the function that contains each line of a file."""

from collections.abc import Iterable

from gate.analysis.context import AnalysisContext
from gate.plugins.nodes import get_kind, get_line_range, get_start
from gate.plugins.source_file import SourceFile
from gate.support.code_text import compile_regex, unquote

_ASSIGNMENT_TARGET = r"(?:(?:module\.)?exports\.)?([\w$.-]+)"


def index_function_names(
    context: AnalysisContext, path: str, statement_lines: Iterable[int]
) -> dict[int, str]:
    """Return the qualified name of the outermost function at each line of the head's `path`.

    The file is parsed again only if one of `statement_lines` is outside its outline's functions.
    """
    head = context.change.head
    if not (outline := context.index.get_outline(head, path)):
        return {}
    names: dict[int, str] = {}
    for definition in reversed(outline.definitions):
        if definition.is_function:
            name = ".".join((*definition.scope, definition.name))
            names |= dict.fromkeys(definition.lines, name)
    if all(line in names for line in statement_lines):
        return names
    source = context.index.parse_file(path, head.read_text(path))
    return _index_assigned_functions(source) | names if source else names


def _index_assigned_functions(source: SourceFile) -> dict[int, str]:
    """Name the anonymous functions that are assigned to a member, as in `exports.f = () => 1`."""
    functions = [
        (value, name[1])
        for target, values in source.bindings.items()
        if (name := compile_regex(_ASSIGNMENT_TARGET).fullmatch(unquote(target)))
        for value in values
        if value.kind() in source.grammar.lambdas
        # An argument such as `key=lambda x: x` is part of its statement.
        and ("." in target or get_kind(source.get_body(value)) in source.grammar.blocks)
    ]
    names: dict[int, str] = {}
    for function, function_name in sorted(functions, key=lambda entry: -get_start(entry[0])):
        names |= dict.fromkeys(get_line_range(function), function_name)
    return names
