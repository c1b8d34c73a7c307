"""Java, with JUnit, TestNG, AssertJ, Truth and Mockito."""

from collections.abc import Iterator

from gate.ecosystems.jvm.api import API
from gate.model.outline import AssertionDefect, Import, MarkerEffect
from gate.plugins.grammar import Grammar
from gate.plugins.language import (
    CodePatterns,
    Language,
    ParameterTable,
    PatternKeywords,
    TestSyntax,
)
from gate.plugins.nodes import get_line_range, get_named_children, get_text
from gate.plugins.syntax_tree import SyntaxTree


def _parse_imports(tree: SyntaxTree) -> Iterator[Import]:
    for node in tree.find_all("import_declaration"):
        path = ".".join("".join(part.text().split()) for part in get_named_children(node))
        module, _, name = path.rpartition(".")
        is_static = get_text(node.child(1)) == "static"
        yield Import(module, (name,), get_line_range(node), "static" if is_static else "import")


JAVA = Language(
    name="java",
    parsers={".java": "java"},
    api=API,
    parse_imports=_parse_imports,
    package_declaration=r"(?m)^package +([\w.]+)",
    pattern_contexts=(
        "…",
        "class C { Object f = …; }",
        "class C { … }",
        "… class C {}",
        "try {} …",
    ),
    hidden_line_break=r"\r\s*+\S|(?<!\\)\\u+000[aAdD]",
    grammar=Grammar(
        comments=("line_comment", "block_comment"),
        strings=("string_literal",),
        constants=(
            "decimal_integer_literal",
            "hex_integer_literal",
            "decimal_floating_point_literal",
            "character_literal",
            "true",
            "false",
            "null_literal",
        ),
        identifiers=("identifier", "type_identifier"),
        calls=("method_invocation", "object_creation_expression"),
        callee_fields=("object", "name", "type"),
        members=("field_access",),
        concatenations=("binary_expression", "parenthesized_expression"),
        blocks=("block", "constructor_body"),
        conditions=("if_statement", "ternary_expression"),
        cases=("switch_block_statement_group", "switch_rule"),
        try_statements=("try_statement", "try_with_resources_statement"),
        handlers=("catch_clause",),
        annotations=("annotation", "marker_annotation"),
        definitions={
            "method_declaration": "function",
            "class_declaration": "class",
            "record_declaration": "class",
            "enum_declaration": "type",
            "interface_declaration": "type",
            "annotation_type_declaration": "type",
            "variable_declarator": "variable",
        },
        lambdas=("lambda_expression", "constructor_declaration", "static_initializer"),
        bindings={
            "variable_declarator": ("name", "value"),
            "assignment_expression": ("left", "right"),
        },
        extra_kinds=("import_declaration",),
        assert_statements=("assert_statement",),
        modifiers=("modifiers",),
    ),
    test_syntax=TestSyntax(
        collected_path=r"(?:(?:^|/)Test\w*|Tests?|TestCase|IT)\.java$",
        runner_override=r"System\.exit\(",
        name_error=r"Cannot find symbol",
        function_name=r"test",
        class_header=r"\bextends \w*TestCase\b",
        test_annotation=r"^@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b",
        title_annotation=r"^@DisplayName",
        assertion_callee=r"^(?:[\w.]+\.)?(?:assert\w*|verify\w*)$",
        failure_callee=r"^(?:Assert\w*\.)?fail$",
        property_assertion=(
            r"\bassert(?:True|False)\((?!.*(?:==|\.equals\())|\bassertNot(?:Equals|Same)\("
            r"|\.(?:isNotEqualTo|isGreater\w+|isLess\w+|isAtLeast|isAtMost|is(?:True|False))\("
            r"|\.(?:contains|doesNotContain)\("
            r"|\bassertEquals\((?:true|false),|\bis\((?:true|false)\)"
            r"|\.isEqualTo\((?:true|false|Boolean\.\w+)\)"
        ),
        presence_assertion=(
            r"\bassertNotNull\(|\.isNot(?:Null|Empty)\(\)$|!=null\)$|\bnotNullValue\("
            r"|\bassertThrows\((?:Exception|Throwable)\.class"
        ),
        tolerance=(
            r"(?:\bassertEquals\([^,]+,.+,(?=[\d.e-]+[fd]?\)$)|\b(?:within|offset|isWithin)\()"
            r"(?P<within>[\d.e-]+)"
        ),
        defects={r"\|\|true\)$": AssertionDefect.ALWAYS_TRUE},
        catches_failure=r"^catch.*\b(?:Throwable|AssertionError|AssertionFailedError|Error)\b",
        markers={
            r"^@(?:[\w.]+\.)?(?:Disabled|Ignore)\b|^@Test\(.*\benabled=false": MarkerEffect.SKIP,
            r"\bassume(?:True\(false|False\(true)\b|^Assumptions\.abort\(": MarkerEffect.SKIP,
            r"^@(?:Disabled|Enabled)\w+|^(?:\w+\.)?assume\w+\(": MarkerEffect.CONDITIONAL_SKIP,
            r"^@Test\(.*\bexpected(?:Exceptions)?=": MarkerEffect.EXPECT_FAILURE,
            r"^@Retry\w*": MarkerEffect.RETRY,
        },
        parameter_table=ParameterTable(
            keyword="Source",
            row={
                "pattern": "$ROW",
                "inside": {
                    "kind": "element_value_array_initializer",
                    "inside": {
                        "kind": "annotation",
                        "regex": "^@(Csv|Value)Source",
                        "stopBy": "end",
                    },
                },
            },
        ),
        mock_call=r"^(?:Mockito\.)?mock\((?P<module>\w+)\.class",
    ),
    patterns=CodePatterns(
        eval_callee=r"(?i:engine|shell)(?:\(\))?\.eval(?:uate)?$|getEngineBy\w+\(.*\)\.eval$",
        shell_callee=r"(?i:runtime)(?:\(\))?\.exec$",
        format_callee=r"^(?:String|MessageFormat)\.format$|\.(?:formatted|append)$|^StringBuilder$",
        placeholder_statement=r"throw new (?:UnsupportedOperation|NotImplemented)Exception\b",
        # The collection interfaces allow their optional operations to throw.
        abstract=(
            r"\babstract class\b|\bdefault\b|@Deprecated"
            r"|@Override.*\b(?:remove|add|set|put|clear|retain)(?:All|Value)?\("
        ),
        disabled_tls=(
            r"\bNoopHostnameVerifier\.INSTANCE|\bnew (?:NoopHostnameVerifier|TrustAllStrategy)\("
            r"|\b(?:InsecureTrustManagerFactory|TrustAllStrategy)\.INSTANCE|ALLOW_ALL_HOSTNAME_VERIFIER"
            r"|[hH]ostnameVerifier\(\([\w, ]*\) *-> *true\)"
            r"|\bcheckServerTrusted\([^()]*\)[\w ]*\{ *\}"
        ),
        unsafe_deserialization=(
            r"new (?:ObjectInputStream|XMLDecoder)\(|\w+\.enableDefaultTyping\("
        ),
        broad_handler=r"^catch(?!.*\b(?:ignored?|expected|unused|_)\))",
        suppression_comment=r"\bNOPMD\b|\bCHECKSTYLE[:.] ?OFF|^//\s*noinspection\b",
        suppression_code=r"@Suppress(?:FB)?Warnings\b",
        test_detection=(
            r"""(?:startsWith|contains|forName)\("(?:org\.)?(?:junit|testng)"""
            r"""|getClassName\(\)\.(?:endsWith|contains)\("Test"""
            r"""|getProperty\("surefire\."""
        ),
        equality_method=r"equals",
        successful_exit=r"System\.exit\(0\)",
        safe_value=r"^parseInt\(",
        import_group_prefix=r"javax?\b",
        keywords=PatternKeywords(
            eval_callee=("eval",),
            shell_callee=("exec",),
            suppression=("nopmd", "checkstyle", "noinspection", "suppress"),
            test_detection=("junit", "surefire"),
        ),
    ),
)
