"""Go's executable statements and mutation operators. They call `hooks/go_runtime.go`."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from gate.model.tracing import TextEdit
from gate.plugins.nodes import Query, get_kind, get_offsets
from gate.plugins.statements import PROBE_NUMBER, Mutation, MutationOperator, StatementSyntax

_IN_BLOCK: Query = {"inside": {"kind": "statement_list, labeled_statement"}}
_BREAKABLE_KINDS = (
    "for_statement",
    "expression_switch_statement",
    "type_switch_statement",
    "select_statement",
)
_STATEMENT: Query = {
    "any": [
        {
            "kind": f"{', '.join(_BREAKABLE_KINDS)}, return_statement, expression_statement,"
            " assignment_statement, short_var_declaration, inc_statement, dec_statement,"
            " send_statement, go_statement, defer_statement, break_statement, continue_statement",
            **_IN_BLOCK,
        },
        {
            "kind": "if_statement",
            "inside": {"kind": "statement_list, labeled_statement, if_statement"},
        },
    ]
}
_VALUE_KINDS = (
    "identifier, selector_expression, call_expression, binary_expression, index_expression,"
    " slice_expression, parenthesized_expression, type_conversion_expression, true, false,"
    " int_literal, float_literal, interpreted_string_literal, raw_string_literal"
)
_VALUE: Query = {
    "any": [
        {"kind": _VALUE_KINDS},
        {"kind": "unary_expression", "regex": "^[!-]"},
        {"kind": "composite_literal", "regex": r"^(\[\]|map\[)"},
    ]
}
_CONDITION: Query = {"pattern": "$_", "inside": {"kind": "if_statement", "field": "condition"}}
_ASSIGNMENT: Query = {
    "kind": "assignment_statement, short_var_declaration",
    "regex": r"^[\w.*\[\]]+ [:+|-]?= ",  # one name, so its value is not a tuple
    **_IN_BLOCK,
}
_RETURNED_VALUE: Query = {
    **_VALUE,
    "inside": {"kind": "expression_list", "inside": {"kind": "return_statement"}},
}
_LAST_VALUE: Query = {"nthChild": {"position": 1, "reverse": True}, "stopBy": "end"}
_PRECEDES_FAILURE: Query = {
    "precedes": {**_LAST_VALUE, "regex": r"^(?:false$|[eE]rr|[[:alnum:]]+\.Err)"}
}
_PRECEDES_ERROR_VARIABLE: Query = {
    "precedes": {**_LAST_VALUE, "regex": r"^(?:err\w*|[[:alnum:]]+\.Err(?:\(\))?)$"}
}
_DELETION = "// removed"

_OPERATORS = (
    MutationOperator(_CONDITION, "!{}"),
    # By convention, callers ignore the values that come with a failure.
    MutationOperator({**_RETURNED_VALUE, "not": _PRECEDES_FAILURE}),
    # But an error variable may be nil, and its own mutant then has no effect.
    MutationOperator({**_RETURNED_VALUE, **_PRECEDES_ERROR_VARIABLE}),
    MutationOperator(
        {"kind": "expression_statement, inc_statement, dec_statement", **_IN_BLOCK}, _DELETION
    ),
    MutationOperator(
        {
            **_VALUE,
            "inside": {"kind": "expression_list", "inside": {**_ASSIGNMENT, "field": "right"}},
        }
    ),
    MutationOperator(_CONDITION, "false && {}", is_reportable=False),
    MutationOperator(_CONDITION, "true || {}", is_reportable=False),
    MutationOperator(
        {
            "kind": "assignment_statement, defer_statement, break_statement, continue_statement",
            **_IN_BLOCK,
        },
        _DELETION,
        is_reportable=False,
    ),
    MutationOperator(
        {
            "kind": _VALUE_KINDS,
            "inside": {"kind": "argument_list"},
            # The value is computed before the statement, where an initializer's names are unknown.
            "not": {"inside": {"kind": "if_statement, for_clause", "stopBy": {"kind": "block"}}},
        },
        is_reportable=False,
    ),
)


def insert_probe(statement: SgNode) -> Iterator[TextEdit]:
    return _prepend_code(statement, f"scoregateHit({PROBE_NUMBER}); ")


def render_mutant(mutation: Mutation) -> Iterator[TextEdit]:
    number, statement, target, replacement = mutation
    offsets, mark, prefix = get_offsets(target), f'scoregateMark({number}, "fixed")', ""
    if _is_negated_condition(mutation):
        replacement = f"{mark} != bool({target.text()})"
    elif replacement is None and _is_number(target):
        # In a variable, the constant would have its default type instead of the required one.
        prefix, replacement = f'scoregateMark({number}, "number"); ', f"{target.text()} + 1"
    elif replacement is None:
        replacement = f"scoregateValue{number}"
        alter = f"scoregateAlter({number}, &{replacement})"
        prefix = f"{replacement} := {target.text()}; if scoregateActive[{number}] {{ {alter} }}; "
    elif target == statement:
        replacement = f"if !{mark} {{ {target.text()} }}"
    elif target.text() in replacement:
        prefix = f"{mark}; "
    else:
        # Dead code keeps its variables and imports in use, which the compiler requires.
        prefix = f"{mark}; if false {{ _ = {target.text()} }}; "
    if prefix:
        yield from _prepend_code(statement, prefix)
    yield TextEdit(offsets.start, offsets.stop, replacement)


def is_switchable(mutation: Mutation) -> bool:
    _, statement, target, replacement = mutation
    if replacement is None:
        # The value is computed before its statement, so nothing else in that may have an effect.
        other_code = statement.text().replace(target.text(), "", 1)
        return not (_is_number(target) or "(" in other_code or "<-" in other_code)
    if target == statement:
        return not target.text().startswith("panic(")  # Its function may then lack a `return`.
    return _is_negated_condition(mutation)


def _is_negated_condition(mutation: Mutation) -> bool:
    is_condition = get_kind(mutation.target.parent()) == "if_statement"
    return is_condition and (mutation.replacement or "").startswith("!")


def _is_number(node: SgNode) -> bool:
    return node.kind() in ("int_literal", "float_literal")


def _prepend_code(statement: SgNode, code: str) -> Iterator[TextEdit]:
    parent = statement.parent()
    if parent and parent.kind() == "labeled_statement" and statement.kind() in _BREAKABLE_KINDS:
        # The label of a `break` or `continue` must directly precede its statement.
        statement = parent
    offsets = get_offsets(statement)
    if get_kind(parent) == "if_statement":  # `else if`
        yield TextEdit(offsets.start, offsets.start, f"{{ {code}")
        yield TextEdit(offsets.stop, offsets.stop, " }")
    else:
        yield TextEdit(offsets.start, offsets.start, code)


STATEMENT_SYNTAX = StatementSyntax(
    runtime="go",
    statement=_STATEMENT,
    # Go's tests cannot call `main`.
    excluded={"kind": "function_declaration", "regex": r"^func main\("},
    excluded_path=r"(?:^|/)(?:mage(?:file)?\.go$|_)",
    diagnostic=(
        r"^(?:defer )?(?:[\w.]*\.)?(?i:s?log|logger|klog|logrus)(?:\(.*\))?\.\w+\("
        r"|\btime\.(?:Sleep|Now|Since)\(|\.R?(?:Lock|Unlock)\(\)|^[\w.]*\.?[dD]ebug\w*\("
    ),
    type_assertion=(
        r"\.(?:NotNil|IsType|Implements)f?\(|^if\b.*\.\(.*\);!ok$"
        # A test that expects an error or a panic checks behavior.
        r"|^if\b(?!.*\brecover\()(?:.*;)?(?!\s*(?:\w*[eE]rr(?:or)?|r|recovered)\b)[^;|]*==nil$"
    ),
    no_error_assertion=r"\.NoErrorf?\(|^if\b(?:.*;)?\s*\w*[eE]rr!=nil$",
    other_assertion=r"\b\w+\.(?:Assert|Check|Match|Verify)\w*\(tb?,",
    operators=_OPERATORS,
    variants={"boolean": "!{}", "number": "{} + 1", "string": '"X"', "nil": "nil"},
    operand_kinds=tuple(
        "identifier selector_expression call_expression index_expression int_literal true false"
        " float_literal parenthesized_expression".split()
    ),
    render_mutant=render_mutant,
    is_switchable=is_switchable,
    insert_probe=insert_probe,
)
