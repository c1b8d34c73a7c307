"""Kotlin's grammar. It names almost no fields, so most are found by their kind."""

from ast_grep_py import SgNode

from gate.plugins.grammar import Grammar, get_initializer, select_descendant
from gate.plugins.nodes import get_kind

_get_argument_list = select_descendant("call_suffix", "value_arguments")
_get_trailing_lambda = select_descendant("call_suffix", "annotated_lambda", "lambda_literal")


def _get_arguments(call: SgNode) -> SgNode | None:
    if get_kind(call.child(0)) == "string_literal":  # Kotest's `"title" { ... }`
        return call
    return _get_argument_list(call) or _get_trailing_lambda(call)


GRAMMAR = Grammar(
    comments=("line_comment", "multiline_comment"),
    strings=("string_literal",),
    interpolated_expression={"kind": "interpolated_identifier, interpolated_expression"},
    constants=(
        "integer_literal",
        "hex_literal",
        "bin_literal",
        "real_literal",
        "character_literal",
        "boolean_literal",
        "null_literal",
    ),
    identifiers=("simple_identifier", "type_identifier"),
    calls=("call_expression", "infix_expression"),
    argument_lists=("value_arguments",),
    argument_wrappers=("value_argument", "call_suffix", "annotated_lambda"),
    members=("navigation_expression",),
    concatenations=("additive_expression", "parenthesized_expression"),
    blocks=("function_body", "control_structure_body", "statements"),
    conditions=("if_expression",),
    cases=("when_entry",),
    try_statements=("try_expression",),
    handlers=("catch_block",),
    annotations=("annotation",),
    modifiers=("modifiers",),
    definitions={
        "function_declaration": "function",
        "class_declaration": "class",
        "object_declaration": "class",
        "type_alias": "type",
        "property_declaration": "variable",
    },
    lambdas=(
        "lambda_literal",
        "anonymous_function",
        "anonymous_initializer",
        "secondary_constructor",
        "getter",
        "setter",
    ),
    bindings={"property_declaration": ("name", "value"), "assignment": ("left", "right")},
    field_getters={
        ("function_declaration", "name"): select_descendant("simple_identifier"),
        ("function_declaration", "parameters"): select_descendant("function_value_parameters"),
        ("function_declaration", "body"): select_descendant("function_body"),
        ("class_declaration", "name"): select_descendant("type_identifier"),
        ("class_declaration", "body"): select_descendant("class_body|enum_class_body"),
        ("object_declaration", "name"): select_descendant("type_identifier"),
        ("object_declaration", "body"): select_descendant("class_body"),
        ("type_alias", "name"): select_descendant("type_identifier"),
        ("property_declaration", "name"): select_descendant(
            "variable_declaration", "simple_identifier"
        ),
        ("property_declaration", "value"): get_initializer,
        ("assignment", "left"): select_descendant(0),
        ("assignment", "right"): select_descendant(1),
        ("lambda_literal", "body"): select_descendant("statements"),
        ("anonymous_function", "body"): select_descendant("function_body"),
        ("call_expression", "function"): select_descendant(0),
        ("call_expression", "arguments"): _get_arguments,
        ("call_expression", "block"): _get_trailing_lambda,
        ("infix_expression", "function"): select_descendant(1),
        ("navigation_expression", "object"): select_descendant(0),
    },
)
