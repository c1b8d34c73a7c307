"""The executable statements of JavaScript and TypeScript, their probes and mutation operators."""

from collections.abc import Iterator
from copy import replace

from ast_grep_py import SgNode

from gate.model.tracing import TextEdit
from gate.plugins.nodes import Query, find_by_kinds, get_kind, get_offsets
from gate.plugins.statements import (
    PROBE_NUMBER,
    WORD_CHARACTER,
    Mutation,
    MutationOperator,
    StatementSyntax,
    match_field,
)

_TRACER = "true.constructor.prototype.__scoregate"
"""The property that `hooks/javascript/tracer.cjs` defines.

No variable can shadow it, and its type is `any`. An assignment to it has no branch for a coverage
tool to count, and is harmless without the tracer, as in a function that is sent to a browser.
"""
_IGNORE_HINT = "/* istanbul ignore next -- @preserve */"
_REMOVED = "/* removed */;"
_STATEMENT_LISTS = ("program", "statement_block", "switch_case", "switch_default")
_FUNCTIONS = "arrow_function, function_expression, generator_function, class"
_FILLED_COLLECTION = r"(?s)^new (Array|Map|Object|Proxy|Set)\b.*\(\s*[^\s)]"
_TYPE_KINDS = ("type_annotation", "type_predicate_annotation", "type_arguments", "type_parameters")
_TYPE_ASSERTION_KINDS = ("as_expression", "satisfies_expression", "non_null_expression")
_GROUPED_OPERAND: Query = {
    "kind": "parenthesized_expression",
    "inside": {"kind": "member_expression, subscript_expression, call_expression"},
}


def _match_condition(kind: str) -> Query:
    """Match the expression inside the parentheses."""
    return {"pattern": "$_", "inside": match_field(kind, "condition"), "not": {"kind": "comment"}}


def _match_value(position: Query) -> Query:
    """Match an expression at `position` whose value may be a primitive or a collection."""
    other_kinds = (
        f"{_FUNCTIONS}, null, undefined, this, regex, comment, spread_element, statement_block,"
        " assignment_expression, yield_expression"
    )
    other_values: Query = {
        "any": [
            {"kind": other_kinds},
            {"regex": r"^(require|import)\("},
            # `alter` returns an empty collection or an instance of another class unchanged.
            {"regex": r"^(\[\s*\]|\{\s*\})$"},
            {"kind": "new_expression", "not": {"regex": _FILLED_COLLECTION}},
        ]
    }
    return {"pattern": "$_", "all": [position], "not": other_values}


_DECLARATIONS = "lexical_declaration, variable_declaration"
_INITIALIZATION: Query = {
    "kind": _DECLARATIONS,
    "has": {"kind": "variable_declarator", "has": {"field": "value", "pattern": "$_"}},
}
_BINDING: Query = {
    "any": [
        {**_INITIALIZATION, "not": {"inside": {"kind": "export_statement, for_statement"}}},
        {
            "kind": "export_statement",
            "any": [{"has": _INITIALIZATION}, {"has": {"field": "value", "pattern": "$_"}}],
        },
        {"kind": "expression_statement", "has": {"kind": "assignment_expression"}},
    ]
}
_ARROW_BODY: Query = {
    **match_field("arrow_function", "body"),
    "not": {"kind": f"statement_block, {_FUNCTIONS}"},
}
_STATEMENT: Query = {
    "any": [
        {
            "kind": "if_statement, for_statement, for_in_statement, while_statement, do_statement,"
            " switch_statement, return_statement, throw_statement, break_statement,"
            " continue_statement"
        },
        _BINDING,
        {
            "kind": "expression_statement",
            "not": {"regex": rf"""^(["']|(namespace|module) {WORD_CHARACTER})"""},
        },
        _ARROW_BODY,
    ]
}
_EXCLUDED: Query = {
    "any": [
        {
            "kind": "if_statement",
            "regex": r"^if \((require\.main ==|!module\.parent|import\.meta\.(main|vitest|hot)\b)",
        },
        {
            "kind": "expression_statement, return_statement, throw_statement, lexical_declaration",
            "regex": r"^(return |throw )?assert(Never|Unreachable)\("
            rf"|^const {WORD_CHARACTER}+: never\b",
        },
        # A browser driver sends these functions to the page.
        {
            "kind": "arguments",
            "follows": {
                "kind": "member_expression",
                "regex": rf"\.(evaluate{WORD_CHARACTER}*|\$\$?eval|waitForFunction|addInitScript"
                r"|executeScript)$",
            },
        },
    ]
}

_CONDITION = _match_condition("if_statement")
_RESULT: Query = {"any": [{"inside": {"kind": "return_statement, yield_expression"}}, _ARROW_BODY]}
_ASSIGNED_VALUE: Query = {
    "any": [
        match_field("variable_declarator", "value"),
        match_field("assignment_expression, augmented_assignment_expression", "right"),
    ],
    "not": {"inside": {"regex": r"(?i)^[\w.]*(msg|message|hint|reason|description|timeout)\w*\b"}},
}
_ARGUMENT: Query = {"any": [{"inside": {"kind": "arguments"}}, match_field("pair", "value")]}
_CALL_STATEMENT: Query = {
    "kind": "expression_statement",
    "has": {"kind": "call_expression, await_expression, unary_expression, update_expression"},
    "not": {"regex": r"^super\("},
}

_OPERATORS = (
    MutationOperator(_CONDITION, "!{}"),
    MutationOperator(_match_value(_RESULT)),
    MutationOperator({"kind": "throw_statement"}, _REMOVED),
    MutationOperator(_CALL_STATEMENT, _REMOVED),
    MutationOperator(match_field("for_in_statement", "right"), "[]"),
    MutationOperator(_match_value(_ASSIGNED_VALUE)),
    MutationOperator(_CONDITION, "false", is_reportable=False),
    MutationOperator(_CONDITION, "true", is_reportable=False),
    MutationOperator(match_field("ternary_expression", "condition"), "!{}", is_reportable=False),
    MutationOperator(_match_condition("while_statement"), "false", is_reportable=False),
    MutationOperator({"kind": "regex"}, "/(?!)/", is_reportable=False),
    MutationOperator(
        {"kind": "break_statement, continue_statement, return_statement", "regex": r"^\w+;?$"},
        _REMOVED,
        is_reportable=False,
    ),
    MutationOperator(
        {"kind": "expression_statement", "has": {"kind": "assignment_expression"}},
        _REMOVED,
        is_reportable=False,
    ),
    MutationOperator(_match_value(_ARGUMENT), is_reportable=False),
)


def find_type_spans(root: SgNode) -> Iterator[range]:
    """Yield TypeScript's annotations, and each type assertion except for its value."""
    yield from map(get_offsets, find_by_kinds(root, _TYPE_KINDS))
    for node in find_by_kinds(root, _TYPE_ASSERTION_KINDS):
        parent = node.parent()
        # In `(a as B).c`, the parentheses belong to the assertion. In `if (a!)`, they do not.
        outer = parent if parent and parent.matches(**_GROUPED_OPERAND) else node
        offsets, value = get_offsets(outer), get_offsets(node.children()[0])
        yield from (range(offsets.start, value.start), range(value.stop, offsets.stop))


def insert_probe(statement: SgNode) -> Iterator[TextEdit]:
    """Precede `statement` with a probe. Nested statements that end together all close with `}`."""
    probe = f"{_IGNORE_HINT}{_TRACER}={PROBE_NUMBER};"
    while (parent := statement.parent()) and parent.kind() == "labeled_statement":
        statement = parent
    offsets = get_offsets(statement)
    if get_kind(parent) in _STATEMENT_LISTS:
        yield TextEdit(offsets.start, offsets.start, probe)
    else:
        keyword = "return " if get_kind(parent) == "arrow_function" else ""
        yield TextEdit(offsets.start, offsets.start, f"{{{probe}{keyword}")
        yield TextEdit(offsets.stop, offsets.stop, "}")


def render_mutant(mutation: Mutation) -> Iterator[TextEdit]:
    """Pass the result through a function of `hooks/javascript/mutants.cjs`, which logs it."""
    number, _, target, replacement = mutation
    if replacement is None:
        call = f" {_TRACER}.alter({number}, ({target.text()})"
    elif replacement == _REMOVED:
        call = f"{_TRACER}.mark({number}"
    else:
        call = f" {_TRACER}.mark({number}, ({replacement})"
    padding = "\n" * (target.text().count("\n") - call.count("\n"))
    terminator = ";" if replacement == _REMOVED else ""
    offsets = get_offsets(target)
    yield TextEdit(offsets.start, offsets.stop, f"{call}{padding}){terminator}")


JAVASCRIPT_STATEMENTS = StatementSyntax(
    runtime="javascript",
    statement=_STATEMENT,
    declaration=_BINDING,
    excluded=_EXCLUDED,
    excluded_path=(
        r"(?:\.(?:config|conf|d|stories)|(?:^|/)(?:\.\w+rc|[gG]ulpfile|Gruntfile))\.[cm]?[jt]sx?$"
        r"|(?:^|/)migrations/"
    ),
    exclusion_comment=r"\b(?:(?:istanbul|[cv]8) ignore (?:next|if|else)|node:coverage ignore)\b",
    exclusion_range=(
        r"\b(?:(?:istanbul|[cv]8) ignore (?:start|file)|node:coverage disable)\b",
        r"\b(?:(?:istanbul|[cv]8) ignore stop|node:coverage enable)\b",
    ),
    diagnostic=(
        r"^(?:await |void )?(?:[\w.]*\.)?(?:(?:console|_*(?i:log|logger))\??\.\w+"
        r"|debug\w*|log|warn\w*|deprecate|emitWarning)(?:\?\.)?\("
        r"|\b(?:sleep|delay|performance\.now|hrtime)\(|^if .*\b(?:verbose|debug|DEBUG)\b"
    ),
    type_assertion=(
        r"\.(?:toBeDefined|not\.toBe(?:Null|Undefined)|toBeTypeOf)\(|^expectTypeOf\b"
        r"|^(?!.*\.rejects\.).*\.toBeInstanceOf\(|\.to\w+\(expect\.any(?:thing)?\(\w*\)\)$"
        r"|^[\w.]+\((?:typeof |Array\.isArray\()(?!.*&&)"
        r"|^assert(?:\.ok)?\([^=&]* instanceof [\w.]+\)$"
        r"|^assert(?:\.not\w*Equal\(.*,|(?:\.ok)?\([^=&]*!==?)(?:undefined|null)\)$"
        r"|\.to\.(?:exist|not\.be\.(?:undefined|null)|be\.an?(?:\.instance[oO]f)?\([^()]+\))$"
    ),
    no_error_assertion=(
        r"\.(?:not\.toThrow\w*|(?:not\.to|to\.not)\.throw)\(\w*\)$"
        r"|^(?:t\.)?assert\.(?:doesNot(?:Throw|Reject)|ifError)\("
    ),
    other_assertion=(
        # Supertest, the named exports of `node:assert`, and a hand-written check.
        r"\)\s*\.expect\("
        r"|(?<![\w.])(?:(?:deep|strict|deepStrict)Equal|equal|throws|rejects)\((?!typeof )"
        r"|\bif \(.*[!=]==?.*\)[\s{]*(?:throw|(?:return )?done\() ?new \w*Error\("
    ),
    operators=_OPERATORS,
    variants={
        "boolean": "!{}",
        "number": "{} + 1",
        "bigint": "{} + 1n",
        "string": '"X"',
        "array": "[]",
        "object": "({ })",
        "map": "new Map()",
        "set": "new Set()",
    },
    operand_kinds=tuple(
        "identifier member_expression subscript_expression call_expression string template_string"
        " number true false parenthesized_expression".split()
    ),
    render_mutant=render_mutant,
    insert_probe=insert_probe,
)
TYPESCRIPT_STATEMENTS = replace(
    JAVASCRIPT_STATEMENTS,
    excluded={"any": [_EXCLUDED, {"kind": "ambient_declaration"}]},
    find_type_spans=find_type_spans,
)
