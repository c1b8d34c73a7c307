"""JavaScript and TypeScript, with Jest, Vitest, Mocha, AVA, Playwright and `node:test`."""

from copy import replace

from ast_grep_py import SgNode

from gate.ecosystems.javascript.api import JAVASCRIPT_API, TYPESCRIPT_API
from gate.ecosystems.javascript.module_syntax import parse_exports, parse_imports
from gate.ecosystems.javascript.parser_input import extract_typescript
from gate.ecosystems.javascript.statements import JAVASCRIPT_STATEMENTS, TYPESCRIPT_STATEMENTS
from gate.model.change import FileVersion
from gate.model.outline import AssertionDefect, MarkerEffect
from gate.plugins.grammar import Grammar
from gate.plugins.language import (
    CodePatterns,
    Language,
    ParameterTable,
    PatternKeywords,
    TestSyntax,
)
from gate.plugins.nodes import get_kind
from gate.plugins.syntax_tree import SyntaxTree
from gate.support.code_text import compile_regex

_CALLEE = r"(?:it|test|specify|describe|context|suite)"
"""The names of the functions that declare a test or a suite."""
_PROMISE_ASSERTION = r"\)\.(?:resolves|rejects)\.|^assert\.rejects\((?!.*\)\.then\()"
_MIN_MINIFIED_LINE_LENGTH = 500
_MIN_MINIFIED_FRACTION = 0.9
_MIN_MINIFIED_FUNCTIONS = 10


def _find_defect(tree: SyntaxTree, node: SgNode, text: str) -> AssertionDefect | None:
    """Detect an uncalled matcher, or a missing `await`, in an assertion statement."""
    if not text.startswith(("expect(", "assertThat(", "assert.rejects(")):
        return None
    if get_kind(node.parent()) != "expression_statement":
        return None
    if node.kind() in tree.grammar.members and compile_regex(r"\)\.to[A-Z]\w+$").search(text):
        return AssertionDefect.MATCHER_NOT_CALLED
    return AssertionDefect.NOT_AWAITED if compile_regex(_PROMISE_ASSERTION).search(text) else None


def _is_minified(version: FileVersion) -> bool:
    """Return whether the file is mostly long lines that define functions, unlike a data table."""
    if not version.path.endswith((".js", ".mjs", ".cjs")):
        return False
    data = version.read_bytes()
    code = b"".join(line for line in data.split(b"\n") if len(line) >= _MIN_MINIFIED_LINE_LENGTH)
    function_count = code.count(b"function") + code.count(b"=>")
    has_long_lines = len(code) >= _MIN_MINIFIED_FRACTION * len(data)
    return has_long_lines and function_count >= _MIN_MINIFIED_FUNCTIONS


JAVASCRIPT = Language(
    name="javascript",
    parsers=dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    api=JAVASCRIPT_API,
    statement_syntax=JAVASCRIPT_STATEMENTS,
    parse_imports=parse_imports,
    parse_exports=parse_exports,
    is_minified=_is_minified,
    has_equivalent_quotes=True,
    pattern_contexts=("…", "try {} …", "class C { … }"),
    grammar=Grammar(
        comments=("comment",),
        strings=("string", "template_string"),
        interpolations=("template_substitution",),
        constants=("number", "true", "false", "null", "undefined", "regex"),
        identifiers=("identifier", "property_identifier", "shorthand_property_identifier"),
        calls=("call_expression", "new_expression"),
        callee_fields=("function", "constructor"),
        members=("member_expression",),
        concatenations=("binary_expression", "parenthesized_expression"),
        blocks=("statement_block",),
        conditions=("if_statement", "ternary_expression"),
        cases=("switch_case",),
        try_statements=("try_statement",),
        handlers=("catch_clause",),
        annotations=("decorator",),
        definitions={
            "function_declaration": "function",
            "generator_function_declaration": "function",
            "method_definition": "function",
            "class_declaration": "class",
            "variable_declarator": "variable",
            "field_definition": "variable",
        },
        lambdas=("arrow_function", "function_expression", "generator_function"),
        bindings={
            "variable_declarator": ("name", "value"),
            "assignment_expression": ("left", "right"),
            "augmented_assignment_expression": ("left", "right"),
            "field_definition": ("property", "value"),
            "pair": ("key", "value"),
        },
        export_statements=("export_statement",),
        extra_kinds=("import_statement",),
    ),
    test_syntax=TestSyntax(
        collected_path=r"(?:[._-](?:test|spec|test-d|cy)|(?:^|/)(?:test|__tests__/.*))\.[cm]?[jt]sx?$",
        autoloaded_path=r"(?:^|/)__mocks__/|\.(?:test|spec|test-d|cy)\.\w+$",
        declaration=r"(?m)^[ \t]*(?:await )?(?:it|test|describe|suite)[.(]",
        collects_test_directories=True,
        runner_override=(
            r"process\.exit\(|expect\.extend|\b(?:assert|expect)\.\w+\s*=[^=]|--update-?[sS]napshot"
        ),
        name_error=(
            r"\bReferenceError|is not a (?:function|constructor)|does not provide an export"
            r"|Cannot find module"
        ),
        test_callee=(
            r"^(?:[xf]?it|x?test|specify|expectFailure|Deno\.test)"
            r"(?:$|\.(?!describe|step|before|after|use|ext|mock)|[(`])"
        ),
        suite_callee=r"^(?:[xf]?describe|x?context|suite|test\.describe)\b",
        option_kinds=("object",),
        assertion_callee=(
            r"^(?:expect\w*(?:\.soft)?|(?:t\.)?assert\w*(?:\.\w+)*"
            r"|t\.(?:is|not|true|false|truthy|falsy|ok|like|\w*[eE]qual|throws\w*))$|\.should\."
        ),
        failure_callee=r"^(?:(?:assert|t|expect|done)\.)?fail$",
        property_assertion=(
            r"\.not\.|\.to(?:BeTruthy|BeFalsy|BeGreater\w+|BeLess\w+|Contain|Match|MatchObject"
            r"|BeInstanceOf|HaveBeenCalled|BeCalled)\("
            r"|\.to(?:Be|\w*Equal)\((?:true|false|\[\]|\{\})\)"
            r"|^(?:assert(?:\.ok)?|t\.(?:true|truthy|ok))\((?!.*===)|^assert\.(?:not\w+|match)\("
            r"|\.to\.(?:be\.(?:ok|above|below)|include|contain)\b|expect\.any\("
        ),
        presence_assertion=(
            r"\.toBeDefined\(|\.not\.toBe(?:Null|Undefined)\(|\.toThrow(?:Error)?\(\)|\.to\.exist"
            r"|\(expect\.anything\(\)\)$|!==?(?:undefined|null)\)$"
        ),
        tolerance=r"\.toBeCloseTo\(.*,(?P<digits>-?\d+)\)$|\.closeTo\(.*,(?P<within>[\d.e-]+)\)$",
        defects={r"\|\|true\)": AssertionDefect.ALWAYS_TRUE},
        find_defect=_find_defect,
        catches_failure=r"^catch",
        markers={
            rf"^{_CALLEE}[\w.]*\.(?:skipIf\(true\)|runIf\(false\))": MarkerEffect.SKIP,
            rf"^{_CALLEE}[\w.]*\.(?:skipIf|runIf)\(|^test\.skip\([^\"`)]": (
                MarkerEffect.CONDITIONAL_SKIP
            ),
            rf"^(?:{_CALLEE}[\w.]*|t|this|ctx)\.(?:skip|fixme)\b|^x{_CALLEE}\b": MarkerEffect.SKIP,
            r"""^\{.*\bskip:(?:true|")""": MarkerEffect.SKIP,
            r"^\{.*\bskip:(?!false)": MarkerEffect.CONDITIONAL_SKIP,
            rf"^(?:{_CALLEE}[\w.]*|t)\.(?:todo|failing|fails)\b": MarkerEffect.EXPECT_FAILURE,
            rf"^(?:{_CALLEE}[\w.]*\.)?expectFailure\b": MarkerEffect.EXPECT_FAILURE,
            r"^\{.*\b(?:todo|fails|expectFailure):(?!false)": MarkerEffect.EXPECT_FAILURE,
            rf"^{_CALLEE}[\w.]*\.only\b|^f(?:it|describe)\b|^\{{.*\bonly:true": MarkerEffect.FOCUS,
            r"^\{.*\bretry:[1-9]|^(?:this\.retries|jest\.retryTimes)\(": MarkerEffect.RETRY,
        },
        marker_statement=r"jest\.retryTimes\(",
        parameter_table=ParameterTable(
            keyword=r"\.each|\.for\b",
            row={
                "pattern": "$ROW",
                "not": {"kind": "comment"},
                "inside": {
                    "kind": "array",
                    "inside": {
                        "kind": "arguments",
                        "follows": {"kind": "member_expression", "regex": "[.](each|for)$"},
                    },
                },
            },
        ),
        mock_call=(
            r'^(?:jest|vi)\.(?:mock|doMock)\("\.[^"]*?(?P<module>[\w-]+)(?:\.[cm]?[jt]sx?)?"'
            r'|^(?:jest|vi)\.spyOn\([\w.]+,"(?P<function>\w+)"\)\.mock(?:Return|Resolved)Value'
        ),
    ),
    patterns=CodePatterns(
        eval_callee=(
            r"^(?:(?:window|globalThis|global|self)\.)?(?:eval|Function)$|^\(0,eval\)$"
            r"|^vm\.runIn\w+$"
        ),
        shell_callee=r"(?:^|(?:child_?[pP]rocess.?\)?|^cp|^shell(?:js)?)\.)exec(?:Sync|Async)?$",
        shell_modules=("child_process", "shelljs"),
        shell_alias=r"\b(?:const|let|var) (\w+) = (?:util\.)?promisify\((?:\w+\.)?exec\)",
        empty_function=r"(?:async )?function [a-z]\w*\([a-z][^()]*\)[^()]*:(?:return null)?$",
        disabled_tls=(
            r"""\b(?:rejectUnauthorized|strictSSL)["']? *[:=] *false\b"""
            r"""|\bNODE_TLS_REJECT_UNAUTHORIZED\W{0,2} *[:=] *["'`]?0"""
        ),
        unsafe_deserialization=(
            r"(?:\w*[sS]erializ\w*\.)unserialize\(|funcster\.deepDeserialize\("
        ),
        placeholder_statement=r"throw new NotImplemented\w*",
        abstract=r"\babstract class\b",
        broad_handler=r"^catch",
        discarded_error=(
            r".*\.catch\((?:async ?)?(?:\([\w:]*\)=>|\w+=>|function\(\w*\))"
            r"(?:\{\}\)|(?:null|undefined)\)$)"
        ),
        suppression_comment=(
            r"^\W*(?:@ts-(?:ignore|nocheck|expect-error)|(?:es|ox)lint-disable|tslint:disable"
            r"|biome-ignore|deno-lint-ignore|(?:istanbul|c8|v8) ignore|\$FlowFixMe"
            r"""|node:coverage (?:disable|ignore)|eslint [\w@/-]+: *["']?(?:off|0)\b)"""
        ),
        test_detection=(
            r"\bJEST_WORKER_ID\b|\benv\W{1,2}(?:VITEST\w*|NODE_TEST_CONTEXT)\b"
            r"|\btypeof +(?:jest|vi|describe) *[!=]|\bprocess\.(?:execA|a)rgv\.includes\(.--test.\)"
            r"""|\b(?:NODE_ENV|env\.MODE)\W{0,3} *===? *["'`]test["'`]"""
            r"""|["'`]test["'`] *===? *process\.env"""
        ),
        equality_method=r"equals",
        result_tampering=(
            r"\bexpect\.extend\(\s*\{\s*(?:toBe|toEqual|toStrictEqual|toThrow)\b"
            r"|\b(?:assert\.\w+|global(?:This)?\.expect) *=[^=>]"
            r"|\bprocess\.on\(.exit.{0,80}(?:exitCode *= *0|exit\(0\))"
        ),
        successful_exit=r"process\.exit\(0?\)",
        suppressions_allowed_in_tests=("as any", "<any>", "@ts-expect-error"),
        settings_path=r"(?i)(?:^|[/._-])babelrc[/._]",
        safe_value=r"^(?:Number|parseInt)\(|^(?:process\.execPath|__dirname)$",
        import_group_prefix=r"node:",
        keywords=PatternKeywords(
            eval_callee=("eval", "function(", "runin"),
            shell_callee=("exec",),
            suppression=("ignore", "disable", "@ts-", "flowfixme", "eslint ", "as any", "<any>"),
            test_detection=("jest", "typeof"),
            result_tampering=("expect", "assert."),
        ),
    ),
)

_GRAMMAR = JAVASCRIPT.grammar
TYPESCRIPT = replace(
    JAVASCRIPT,
    name="typescript",
    parsers={".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "tsx"},
    extract_code=extract_typescript,
    api=TYPESCRIPT_API,
    statement_syntax=TYPESCRIPT_STATEMENTS,
    grammar=replace(
        _GRAMMAR,
        identifiers=(*_GRAMMAR.identifiers, "type_identifier"),
        definitions={
            **{kind: value for kind, value in _GRAMMAR.definitions.items() if "field" not in kind},
            "public_field_definition": "variable",
            "abstract_class_declaration": "class",
            "interface_declaration": "type",
            "type_alias_declaration": "type",
            "enum_declaration": "type",
            "internal_module": "module",
        },
        bindings={
            **{kind: value for kind, value in _GRAMMAR.bindings.items() if "field" not in kind},
            "public_field_definition": ("name", "value"),
        },
    ),
    patterns=replace(JAVASCRIPT.patterns, suppression_code=r"\bas any\b|(?<![\w>.])<any>(?=[\w(])"),
)
