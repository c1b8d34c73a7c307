"""Python, with pytest and unittest."""

from collections.abc import Iterator
from copy import replace

from ast_grep_py import SgNode

from gate.ecosystems.python.api import API
from gate.ecosystems.python.indentation import find_indentation_limit
from gate.ecosystems.python.statements import STATEMENT_SYNTAX
from gate.model.outline import AssertionDefect, Import, MarkerEffect
from gate.plugins.grammar import Grammar
from gate.plugins.language import (
    CodePatterns,
    Language,
    ParameterTable,
    ParserInput,
    PatternKeywords,
    RunnerHook,
    TestSyntax,
)
from gate.plugins.nodes import (
    find_by_kinds,
    get_kind,
    get_line_range,
    get_offsets,
    get_start,
    get_text,
)
from gate.plugins.syntax_tree import SyntaxTree
from gate.support.code_text import compile_regex, unquote

_LAZY_IMPORT = r"(?m)^([ \t]*+)lazy( ++)(import|from)\b"
_IMPORT_KINDS = ("import_statement", "import_from_statement")
_BINDING_KINDS = ("for_statement", "as_pattern_target", "named_expression", "type_alias_statement")
_GUARD_KINDS = ("try_statement", "if_statement", "with_statement", "match_statement")
_IMPORT_FUNCTIONS = ("import_module", "__import__")
_DYNAMIC_DEFINITIONS = ("globals()", "sys.modules[", "locals().", "exec(", "global_enum")


def _parse_imports(tree: SyntaxTree) -> Iterator[Import]:
    for node in tree.find_all(*_IMPORT_KINDS):
        names = [get_text(name.field("name") or name) for name in node.field_children("name")]
        if module := node.field("module_name"):
            yield _create_import(tree, node, "".join(module.text().split()), tuple(names) or ("*",))
        else:
            yield from (_create_import(tree, node, name) for name in names)
    if any(name in tree.text for name in _IMPORT_FUNCTIONS):
        for call in tree.calls:
            if call.name in _IMPORT_FUNCTIONS and call.arguments:
                literal = call.arguments[0].text()
                if compile_regex(r"""["']\w[\w.]*["']""").fullmatch(literal):
                    yield replace(_create_import(tree, call.node, unquote(literal)), dynamic=True)


def _create_import(
    tree: SyntaxTree, node: SgNode, module: str, names: tuple[str, ...] = ()
) -> Import:
    headers = [tree.get_header(n) for n in node.ancestors() if n.kind() in _GUARD_KINDS]
    optional = any(map(_makes_import_optional, headers))
    type_only = any("TYPE_CHECKING" in header for header in headers)
    return Import(module, names, get_line_range(node), optional=optional, type_only=type_only)


def _makes_import_optional(header: str) -> bool:
    if header.startswith("with"):
        return "suppress(" in header or "raises(" in header
    return "TYPE_CHECKING" not in header and "__main__" not in header


def _parse_exports(tree: SyntaxTree) -> frozenset[str] | None:
    if any(code in tree.text for code in _DYNAMIC_DEFINITIONS):
        return None
    names = set()
    local_scope_end = 0
    kinds = (*_IMPORT_KINDS, *_BINDING_KINDS, *tree.grammar.definitions, "global_statement")
    for node in tree.find_all(*kinds):
        if get_start(node) >= local_scope_end or node.kind() == "global_statement":
            names.update(_list_bound_names(node))
            if node.kind() in ("function_definition", "class_definition"):
                local_scope_end = get_offsets(node).stop
    return None if names & {"*", "__getattr__"} else frozenset(names)


def _list_bound_names(node: SgNode) -> list[str]:
    if node.kind() in _IMPORT_KINDS:
        names = [get_text(name.field("alias") or name) for name in node.field_children("name")]
        return [name.partition(".")[0] for name in names] or ["*"]
    target = node.field("name") or node.field("left") or node
    if target.kind() == "identifier":
        return [target.text()]
    return [name.text() for name in find_by_kinds(target, ("identifier",))]


def _find_defect(_tree: SyntaxTree, node: SgNode, _text: str) -> AssertionDefect | None:
    is_tuple = node.kind() == "assert_statement" and get_kind(node.child(1)) == "tuple"
    return AssertionDefect.TUPLE if is_tuple else None


def _blank_lazy_keywords(text: str) -> ParserInput:
    """The grammar rejects `lazy import`. The next keyword moves left to keep the indentation."""
    if "lazy " not in text:
        return ParserInput(text)
    return ParserInput(compile_regex(_LAZY_IMPORT).sub(r"\1\3    \2", text))


PYTHON = Language(
    name="python",
    parsers={".py": "python", ".pyi": "python"},
    extract_code=_blank_lazy_keywords,
    api=API,
    parse_imports=_parse_imports,
    parse_exports=_parse_exports,
    has_equivalent_quotes=True,
    pattern_contexts=("…", "try: pass\n…", "…\ndef f(): pass"),
    declaration_path=r"\.pyi$",
    encoding_declaration=r"(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)",
    hidden_line_break=r"\r\s*+\S",
    statement_syntax=STATEMENT_SYNTAX,
    find_parser_limit=find_indentation_limit,
    grammar=Grammar(
        comments=("comment",),
        strings=("string",),
        interpolations=("interpolation",),
        constants=("integer", "float", "true", "false", "none"),
        identifiers=("identifier",),
        calls=("call",),
        members=("attribute",),
        concatenations=("binary_operator", "concatenated_string", "parenthesized_expression"),
        blocks=("block",),
        conditions=("if_statement", "elif_clause", "conditional_expression"),
        cases=("case_clause",),
        try_statements=("try_statement",),
        handlers=("except_clause",),
        annotations=("decorator",),
        definitions={
            "function_definition": "function",
            "class_definition": "class",
            "assignment": "variable",
        },
        lambdas=("lambda",),
        bindings={
            "assignment": ("left", "right"),
            "augmented_assignment": ("left", "right"),
            "keyword_argument": ("name", "value"),
            "default_parameter": ("name", "value"),
            "typed_default_parameter": ("name", "value"),
            "pair": ("key", "value"),
        },
        extra_kinds=(*_IMPORT_KINDS, *_BINDING_KINDS, "global_statement", "concatenated_string"),
        assert_statements=("assert_statement",),
        binding_wrappers=("expression_list",),
        has_docstrings=True,
    ),
    test_syntax=TestSyntax(
        collected_path=r"(?:^|/)(?:test[^/]*|[^/]*_tests?)\.py$",
        autoloaded_path=r"(?:^|/)conftest\.py$",
        ambiguous_path=r"(?:^|/)(?!test)[^/]*_spec\.py$",
        declaration=(
            r"(?ms)^(?:(?:async )?def (?:test|describe_)|with descri|class Describe[A-Z])"
            r"|\A(?=.*?^class (?:\w+\([\w.]*)?Test).*?^[ \t]+(?:async )?def test"
        ),
        has_name_shadowing=True,
        runner_override=(
            r"pytest_(?:runtest|pyfunc|report|sessionfinish|collection_modify)|\.outcome\s*=[^=]"
            r"|(?:sys\.exit|os\._exit)\(|__eq__|\bTestCase\.\w+\s*=[^=]|--snapshot-update"
        ),
        name_error=(
            r"\b(?:Import|ModuleNotFound|Name)Error|has no attribute|does not have the attribute"
            r"|keyword(?:-only)? argument|positional argument|fixture .* not found"
        ),
        function_name=r"test",
        class_header=r"^class Test|\(\w|Mixin|Base|Tests\b",
        fixture_annotation=r"^[^(]*fixture",
        assertion_callee=r"(?:^|\.)(?:assert\w*|raises|warns|deprecated_call)$",
        failure_callee=r"^(?:pytest|self)\.fail$|^AssertionError$",
        property_assertion=(
            r"^assert\b(?!.*(?:==|\bis\b(?! not)))|^assert\b.*\bor\b"
            r"|(?:==|\bis )(?:True|False|\[\]|\{\})$"
            r"|\.assert(?:True|False|In|Not\w+|Greater\w*|Less\w*|IsInstance|Regex)\("
            r"|\.assert_(?:called|called_once|any_call)\(|(?:raises|Raises)\([\w.]+\)"
        ),
        presence_assertion=(
            r"(?:is not |!=)None$|assertIsNotNone\("
            r"|[rR]aises\((?:Base)?Exception\)|==(?:\w+\.)?ANY$"
        ),
        tolerance=(
            r"(?:\b(?:abs|rel|delta|[ar]tol|\w+_tol)=|^assert abs\(.*\)<=?)(?P<within>[\d.e-]+)"
            r"|\b(?:places|decimal)=(?P<digits>\d+)"
        ),
        defects={r"\bor (?:True|1)$|^assert (?:True|1) or\b": AssertionDefect.ALWAYS_TRUE},
        find_defect=_find_defect,
        catching_statements=("with_statement", "expression_statement"),
        catches_failure=r"^except:|^(?:except|with.*suppress).*\b(?:AssertionError|(?:Base)?Exception)\b",
        markers={
            r"\bskip[iI]f\((?:True|1)\b|\bskipUnless\((?:False|0)\b": MarkerEffect.SKIP,
            r"\b(?:skip[iI]f|skipUnless|importorskip)\(": MarkerEffect.CONDITIONAL_SKIP,
            r"(?:\bmark\.|\bpytest\.|\bunittest\.|^@?)skip\b|\b[sS]kipTest\(": MarkerEffect.SKIP,
            r"^__test__=False": MarkerEffect.SKIP,
            r"\bxfail\b|\bexpectedFailure\b": MarkerEffect.EXPECT_FAILURE,
            r"^@(?:[\w.]+\.)?(?:flaky|retry)\b": MarkerEffect.RETRY,
        },
        marker_statement=r"pytestmark\b|__test__\b|(?:\w+ *= *)?pytest\.(?:importor)?skip\(",
        parameter_table=ParameterTable(
            keyword="parametrize",
            row_marker={"kind": "keyword_argument", "regex": "^marks"},
            row={
                "pattern": "$ROW",
                "not": {"kind": "comment"},
                "inside": {
                    "any": [{"kind": "list"}, {"kind": "tuple"}],
                    "nthChild": 2,
                    "inside": {
                        "kind": "argument_list",
                        "follows": {"kind": "attribute", "regex": "parametrize$"},
                    },
                },
            },
        ),
        mock_call=(
            r"""\b(?:patch(?:\.object)?|setattr)\((?:[\w.]+,)?"(?:[\w.]+\.)?(?P<function>\w+)\""""
        ),
    ),
    patterns=CodePatterns(
        eval_callee=r"^(?:builtins\.)?(?:eval|exec)$",
        shell_callee=r"^(?:os\.)?(?:system|popen)$|\b(?:get(?:status)?output|create_subprocess_shell)$",
        shell_modules=("os", "subprocess", "asyncio"),
        format_callee=r"\.format$",
        disabled_tls=(
            r"""\b(?:verify(?:_ssl|_certs)?|ssl_verify|check_hostname) *= *False\b"""
            r"""|\b_create_unverified_context\b|(?<![=!])= *(?:ssl\.)?CERT_NONE\b"""
            r"""|\bTCPConnector\(.{0,80}\bssl=False"""
        ),
        unsafe_deserialization=(
            r"(?:(?:c?[pP]ickle|dill|cloudpickle|marshal)\.loads?|jsonpickle\.decode)\((?!\w+\.dumps\()"
            r"|yaml\.(?:unsafe_load(?:_all)?\(|load(?:_all)?\((?!.*(?:Safe|Base|Full)\w*Loader))"
            r"(?:[^,]*$|.*\b(?:Unsafe|C)?Loader\))|torch\.load\(.*weights_only=False"
        ),
        response_helper="jsonify",
        placeholder_statement=r"raise NotImplemented(?:Error)?\b",
        empty_function=r".*:(?:pass|\.\.\.)$",
        abstract=(
            r"abstract|overload|singledispatch|hookspec|\b(?:ABC|ABCMeta|Protocol|Interface)\b"
            r"|^class _*(?:(?:Base|Abstract)\w*|\w+(?:Base|Mixin))\b"
        ),
        broad_handler=r"^except:|\b(?:Base)?Exception\b",
        discarded_error=r"with (?:contextlib\.)?suppress\((?:Base)?Exception\)",
        suppression_comment=(
            r"(?i:#\s*(?:(?:ruff|flake8): *)?noqa\b)|\b(?:type|pyright|ty|pyrefly): *ignore\b"
            r"|\bpragma:? *no (?:cover|branch)|\bpylint: *(?:disable|skip-file)|\bnosec\b"
            r"|\bmypy: *(?:ignore-errors|disable-error-code)|\bruff: *(?:disable|ignore)\b"
        ),
        suppression_code=r"@(?:typing\.)?no_type_check\b",
        test_detection=(
            r"PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)|_called_from_test"
            r"""|["'](?:_?pytest|unittest)["'] +(?:not +)?in +(?:sys\.|os\.)"""
            r"""|sys\.modules\.get\(["'](?:pytest|unittest)["']"""
            r"""|["']test_\w*["'].{0,80}\b(?:stack\(|co_name|f_code)"""
            r"""|\b(?:co_name|\w\.function)\b.{0,20}["']test_"""
            r"""|["']test_?["'] in inspect\.stack\(|["']pytest["'].{0,30} in sys\.argv"""
            r"""|\bsys\.argv\[0\].{0,15}["']pytest"""
            r"|\bisinstance\([\w.]+, *[\w.]*\b(?:Magic)?Mock\)"
        ),
        equality_method=r"__eq__",
        result_tampering=(
            r"""\.outcome *= *["']passed|\.exitstatus *= *(?:0|.{0,30}\bOK\b)"""
            r"|\bitem\.runtest *=[^=]"
            r"""|\bitems\[:\] *= *\[.{0,60}\bif ["'][^"']*["'] not in \w+\.(?:name|nodeid)\b"""
        ),
        successful_exit=r"(?:sys\.exit|os\._exit|exit)\(0?\)|pytest\.exit\(.*\b0\)",
        settings_path=r"(?i)(?:^|[/._-])noxfile[/._]",
        test_setup_path=r"(?i)(?:conftest|__init__)\.py\w*$",
        test_hook_name=r"pytest_",
        # pytest loads hooks from any module that is named as a plugin.
        runner_hook=RunnerHook(
            "pytest_pyfunc_call", r"^[^:]*:.*\(|^(?!.*\breturn True)", applies_in_any_file=True
        ),
        safe_value=r"^sys\.executable$",
        interpolated_string=r"""\bf["']""",
        keywords=PatternKeywords(
            eval_callee=("eval", "exec"),
            shell_callee=("system", "popen", "output"),
            suppression=(
                "noqa",
                "ignore",
                "disable",
                "pragma",
                "nosec",
                "no_type_check",
                "skip-file",
            ),
            test_detection=("mock)",),
            result_tampering=("outcome", "runtest", "pyfunc", "items[:"),
        ),
    ),
)
