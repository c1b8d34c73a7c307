"""Go, with `testing` and testify."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from gate.ecosystems.go.api import API
from gate.ecosystems.go.statements import STATEMENT_SYNTAX
from gate.model.outline import AssertionDefect, Import, MarkerEffect
from gate.plugins.grammar import Grammar
from gate.plugins.language import (
    CodePatterns,
    Language,
    ParameterTable,
    PatternKeywords,
    RunnerHook,
    TestSyntax,
)
from gate.plugins.nodes import (
    find_by_kinds,
    get_line_range,
    get_text,
)
from gate.plugins.syntax_tree import SyntaxTree
from gate.support.code_text import unquote

_TEST_CONTEXT = r"(?:t|tb|tt|b|f|\w+\.T\(\))"


def _parse_imports(tree: SyntaxTree) -> Iterator[Import]:
    for node in tree.find_all("import_spec"):
        yield Import(unquote(get_text(node.field("path"))), (), get_line_range(node))


def _get_receiver_scope(function: SgNode) -> tuple[str, ...] | None:
    if receiver := function.field("receiver"):
        return tuple(name.text() for name in find_by_kinds(receiver, ("type_identifier",))[:1])
    return None


GO = Language(
    name="go",
    parsers={".go": "go"},
    api=API,
    statement_syntax=STATEMENT_SYNTAX,
    parse_imports=_parse_imports,
    get_receiver_scope=_get_receiver_scope,
    package_declaration=r"(?m)^package +(\w+)",
    pattern_contexts=("func f() {\n…\n}", "…\n"),
    camel_case=r"[A-Za-z][a-z\d]+[A-Z][^_]*",  # an initial capital only exports the name
    grammar=Grammar(
        comments=("comment",),
        strings=("interpreted_string_literal", "raw_string_literal"),
        constants=("int_literal", "float_literal", "rune_literal", "true", "false", "nil"),
        identifiers=("identifier", "field_identifier", "type_identifier"),
        calls=("call_expression",),
        members=("selector_expression",),
        concatenations=("binary_expression", "parenthesized_expression"),
        blocks=("block", "statement_list"),
        conditions=("if_statement",),
        cases=("expression_case",),
        defer_statements=("defer_statement",),
        definitions={
            "function_declaration": "function",
            "method_declaration": "function",
            "type_spec": "type",
            "type_alias": "type",
            "var_spec": "variable",
            "const_spec": "variable",
        },
        lambdas=("func_literal",),
        bindings={
            "short_var_declaration": ("left", "right"),
            "assignment_statement": ("left", "right"),
            "var_spec": ("name", "value"),
            "const_spec": ("name", "value"),
            "keyed_element": ("key", "value"),
        },
        binding_wrappers=("expression_list", "literal_element"),
        extra_kinds=("import_spec",),
    ),
    test_syntax=TestSyntax(
        collected_path=r"(?:^|/)[^/_.][^/]*_test\.go$",
        autoloaded_path=r"_test\.go$",
        declaration=r'"testing"',
        runner_override=r"os\.Exit\(",
        function_name=r"(?:Test|Fuzz)(?![a-z]|Main$)",
        assertion_callee=r"^(?:assert|require|is|qt)\w*(?:\.\w+)?$|^Expect$|^(?:s|suite)\.\w*(?:Equal|Nil|Error|True|False)$",
        failure_callee=rf"^{_TEST_CONTEXT}\.(?:Error|Fatal|Fail)(?:f|Now)?$",
        property_assertion=(
            r"\.(?:True|False|NotEqual|Greater\w*|Less\w*|Contains|Positive|IsType)f?\("
            r"|^if\b(?:.*;)?[^;]*(?:[<>]|==|&&|Contains\()[^;]*$"
        ),
        presence_assertion=(
            r"^(?:\w+(?:\(\))?\.)+(?:NotNil|NotEmpty|NotZero|Error)f?\("
            r"""|^if\b(?:.*;)?[\w.()]+==(?:nil|""|0)$"""
        ),
        tolerance=r"(?:\.In(?:Delta|Epsilon)\(.*,|Abs\(.*\)>=?)(?P<within>[\d.e-]+)\)?$",
        defects={r"^if\b.*(?:\bfalse&&|&&false$)": AssertionDefect.NEVER_TRUE},
        catches_failure=r"^defer func\(\)\{(?:_=)?recover\(\)\}",
        markers={
            rf"^{_TEST_CONTEXT}\.Skip(?:f|Now)?\(": MarkerEffect.SKIP,
            r"^//(?:go:|\+)build ignore": MarkerEffect.SKIP,
            r"^//(?:go:|\+)build": MarkerEffect.CONDITIONAL_SKIP,
        },
        marker_statement=r"//go:build |// \+build ",
        parameter_table=ParameterTable(
            keyword=r"\brange\b",
            is_in_body=True,
            row={
                "any": [{"kind": "literal_element"}, {"kind": "keyed_element"}],
                "has": {"kind": "literal_value", "stopBy": "end"},
                "inside": {
                    "kind": "literal_value",
                    "follows": {"any": [{"kind": "slice_type"}, {"kind": "map_type"}]},
                },
            },
        ),
    ),
    patterns=CodePatterns(
        format_callee=r"^fmt\.Sprintf$",
        placeholder_statement=r"panic\(\"(?i:todo|implement me)",
        disabled_tls=(r"\bInsecureSkipVerify *[:=] *true\b"),
        response_helper="gin",
        # Without type information, only these well-known calls are known to return an error.
        discarded_error=(
            r"_=\w*[eE]rr$|(?:\}else )?if\b.*\berr!=nil\{\}$"
            r"|(?:defer func\(\)\{)?(?:_=)?recover\(\)(?:\}\(\))?$"
            r"|(?:\w+,)?_:?=[\w.]+\.(?:Unmarshal|Atoi|Parse(?:Int|Float)|ReadFile|WriteFile"
            r"|MkdirAll|Commit|Exec|Save)\("
        ),
        false_success=r"if\b.*\berr!=nil\{return\b(?!.*\berr\b).*\bnil\}$",
        fallible_header=r"\berror\)? \{$",
        suppression_comment=r"^//\s*(?:nolint\b|lint:(?:file-)?ignore\b|revive:disable)|#nosec\b",
        test_detection=(
            r"""\btesting\.Testing\(\)|\bflag\.Lookup\("test\.|os\.Args\[0\].{0,20}"\.test\""""
        ),
        equality_method=r"Equals?",
        successful_exit=r"os\.Exit\(0\)",
        test_hook_name=r"TestMain",
        runner_hook=RunnerHook("TestMain", r"[(, ]m[,)]|\.Run\(|Exit\(0"),
        safe_value=r"^strconv\.Itoa\(",
        keywords=PatternKeywords(
            suppression=("nolint", "ignore", "disable", "nosec"), result_tampering=("testmain",)
        ),
    ),
)
