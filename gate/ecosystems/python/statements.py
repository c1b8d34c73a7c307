"""Python's executable statements and mutation operators."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from gate.model.tracing import TextEdit
from gate.plugins.nodes import Query, find_matches, get_named_children, get_offsets
from gate.plugins.statements import (
    WORD_CHARACTER,
    Mutation,
    MutationOperator,
    StatementSyntax,
    match_field,
)


def _match_value(position: Query) -> Query:
    """Match an expression at `position` whose value may be a number, a string or a collection."""
    other_kinds = (
        "none, ellipsis, lambda, comment, assignment, yield, generator_expression, expression_list,"
        " tuple, list_splat, dictionary_splat, keyword_argument, line_continuation"
    )
    return {"pattern": "$_", "all": [position], "not": {"kind": other_kinds}}


_BINDING: Query = {"kind": "expression_statement", "has": {"kind": "assignment"}}
_STATEMENT: Query = {
    "any": [
        {
            "kind": "if_statement, elif_clause, for_statement, while_statement, with_statement,"
            " match_statement, return_statement, raise_statement, assert_statement,"
            " delete_statement, break_statement, continue_statement"
        },
        {
            "kind": "expression_statement",
            "not": {
                "has": {
                    "any": [
                        {"kind": "string, concatenated_string, ellipsis"},
                        # An annotation without a value is not executed.
                        {"kind": "assignment", "not": {"has": {"field": "right", "regex": "."}}},
                    ]
                }
            },
        },
    ]
}
_MODULE_PREFIX = rf"({WORD_CHARACTER}+\.)?"
_EXCLUDED: Query = {
    "any": [
        {"kind": "if_statement", "regex": rf"^if ({_MODULE_PREFIX}TYPE_CHECKING\b|__name__ ==)"},
        {"kind": "raise_statement", "regex": r"^raise (NotImplementedError|AssertionError)\b"},
        {"kind": "expression_statement", "regex": rf"^{_MODULE_PREFIX}assert_never\("},
    ]
}

_TYPED_CODE: Query = {
    "any": [
        {"kind": "assignment", "has": {"field": "type", "regex": "."}},
        {"kind": "call", "has": {"field": "function", "regex": r"^((t|tp|typing)\.)?cast$"}},
    ]
}

_CONDITION = match_field("if_statement, elif_clause", "condition")
_RESULT: Query = {"inside": {"kind": "return_statement, yield"}}
_TUPLE_RESULT: Query = {"inside": {"kind": "expression_list, tuple", **_RESULT}}
_ASSIGNED_VALUE: Query = {
    "inside": {
        "kind": "assignment, augmented_assignment",
        "field": "right",
        "not": {"regex": r"(?i)^[\w.]*(msg|message|hint|reason|description|timeout)\w*\b"},
    }
}
_ARGUMENT: Query = {
    "any": [
        {"inside": {"kind": "argument_list"}},
        {"inside": {"kind": "keyword_argument, pair", "field": "value"}},
    ]
}
_CALL_STATEMENT: Query = {"kind": "expression_statement", "has": {"kind": "call, await"}}

_OPERATORS = (
    MutationOperator(_CONDITION, "not {}"),
    MutationOperator(_match_value(_RESULT)),
    MutationOperator(_match_value(_TUPLE_RESULT)),
    MutationOperator({"kind": "raise_statement"}, "pass"),
    MutationOperator({"any": [_CALL_STATEMENT, {"kind": "delete_statement"}]}, "pass"),
    MutationOperator(match_field("for_statement", "right"), "()"),
    MutationOperator(_match_value(_ASSIGNED_VALUE)),
    MutationOperator(_CONDITION, "False", is_reportable=False),
    MutationOperator(_CONDITION, "True", is_reportable=False),
    MutationOperator(match_field("while_statement", "condition"), "False", is_reportable=False),
    MutationOperator(
        {"pattern": "$_", "nthChild": 2, "inside": {"kind": "conditional_expression"}},
        "not {}",
        is_reportable=False,
    ),
    MutationOperator(
        {
            "kind": "break_statement, continue_statement, return_statement",
            "regex": r"^\w+( None)?$",
        },
        "pass",
        is_reportable=False,
    ),
    MutationOperator(
        {**_BINDING, "regex": r"^\w+[.\[]"},  # an attribute or an item
        "pass",
        is_reportable=False,
    ),
    MutationOperator(_match_value(_ARGUMENT), is_reportable=False),
)

_OPERAND = r"(?:(?!\band\b).)*"
_TYPE_CHECK = (
    r"(?: ?\(?(?:isinstance|hasattr|callable)\((?:(?!\band\b)[^=])*\)"
    rf"| type\({_OPERAND}\)(?:is |==)[\w.]+|{_OPERAND}(?:is not |!=)None)"
)


def find_type_spans(root: SgNode) -> Iterator[range]:
    """Yield the annotations of variables, and each call of `cast` except for its value."""
    for node in find_matches(root, _TYPED_CODE):
        offsets = get_offsets(node)
        if name := node.field("left"):
            annotation = node.field("type") or name
            yield range(get_offsets(name).stop, get_offsets(annotation).stop)
        elif arguments := get_named_children(node.field("arguments")):
            value = get_offsets(arguments[-1])
            yield from (range(offsets.start, value.start), range(value.stop, offsets.stop))


def render_mutant(mutation: Mutation) -> Iterator[TextEdit]:
    """Pass the result through a function of `hooks/python_mutants.py`, which logs its execution."""
    number, statement, target, replacement = mutation
    if replacement is None:
        call = f"alter(__scoregate__.enter({number}), ({target.text()})"
    elif target == statement:
        call = f"mark({number}"
    else:
        call = f"mark({number}, ({replacement})"
    padding = "\n" * (target.text().count("\n") - call.count("\n"))
    offsets = get_offsets(target)
    # The leading space separates it from a keyword, as in `return(x)`.
    separator = "" if target == statement else " "
    yield TextEdit(offsets.start, offsets.stop, f"{separator}__scoregate__.{call}{padding})")


STATEMENT_SYNTAX = StatementSyntax(
    runtime="python",
    statement=_STATEMENT,
    declaration=_BINDING,
    excluded=_EXCLUDED,
    excluded_path=(
        r"(?:^|/)(?:(?:setup|noxfile|manage|conf|fabfile|[aw]sgi|hatch_build)\.py$"
        r"|(?:migrations|alembic)/)|\.pyi$"
    ),
    find_type_spans=find_type_spans,
    exclusion_comment=r"(?i)pragma[: ]\s*no\s*cover",
    diagnostic=(
        r"^(?:await )?(?:[\w.]*\.)?_*(?i:log|logger|logging)(?:\(.*\))?\.\w+\(|^warnings\.warn"
        r"|\b(?:sleep|perf_counter|monotonic|time\.time)\(|^if .*\b(?:isEnabledFor|verbose|debug)\b"
    ),
    type_assertion=(
        rf"^assert\b{_TYPE_CHECK}(?: ?\band\b{_TYPE_CHECK})*$"
        r"|\bassert(?:IsNotNone|IsInstance|HasAttr)\("
    ),
    no_error_assertion=r"^(?:pytest|self)\.fail\(\)$",
    other_assertion=r"\.(?:no_)?(?:fnmatch|re_match)_lines?\(|\w_regression\.check\(",
    operators=_OPERATORS,
    variants={
        "boolean": "not {}",
        "number": "{} + 1",
        "string": '"X"',
        "bytes": 'b"X"',
        "list": "[]",
        "dict": "dict()",
        "set": "set()",
    },
    operand_kinds=tuple(
        "identifier attribute subscript call string integer float true false list dictionary set"
        " list_comprehension parenthesized_expression".split()
    ),
    render_mutant=render_mutant,
)
