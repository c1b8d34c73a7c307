"""C#, with xUnit, NUnit, MSTest, FluentAssertions, Shouldly, Moq and NSubstitute."""

from ast_grep_py import SgNode

from gate.ecosystems.dotnet.api import API
from gate.ecosystems.dotnet.parser_input import extract_code
from gate.model.outline import AssertionDefect, MarkerEffect
from gate.plugins.grammar import Grammar, get_initializer
from gate.plugins.language import (
    CodePatterns,
    Language,
    ParameterTable,
    PatternKeywords,
    TestSyntax,
)
from gate.plugins.nodes import get_kind
from gate.plugins.syntax_tree import SyntaxTree

_NAMESPACE = r"(?:[\w.]+\.)?"
_SKIP_METHOD = r"(?:Skip|Ignore|Inconclusive|Pass)"
_OPERAND = r"""(?P<operand>\w+|"[^"]*")"""


def _find_defect(tree: SyntaxTree, assertion: SgNode, text: str) -> AssertionDefect | None:
    if get_kind(assertion.parent()) != "expression_statement":
        return None
    if text.endswith(".Should()"):
        return AssertionDefect.NO_MATCHER
    # NUnit's `Assert.ThrowsAsync` blocks, unlike that of xUnit and MSTest.
    is_async = text.startswith("Assert.Throws") and "Async" in text.partition("(")[0]
    uses_task = "Xunit" in tree.text or "[Fact" in tree.text or "[TestMethod" in tree.text
    return AssertionDefect.NOT_AWAITED if is_async and uses_task else None


_GRAMMAR = Grammar(
    comments=("comment",),
    strings=(
        "string_literal",
        "verbatim_string_literal",
        "raw_string_literal",
        "interpolated_string_expression",
    ),
    # The first named child is the opening brace.
    interpolated_expression={"inside": {"kind": "interpolation"}, "nthChild": 2},
    constants=(
        "integer_literal",
        "real_literal",
        "character_literal",
        "boolean_literal",
        "null_literal",
    ),
    identifiers=("identifier",),
    calls=("invocation_expression", "object_creation_expression"),
    callee_fields=("function", "type"),
    argument_wrappers=("argument",),
    members=("member_access_expression", "conditional_access_expression"),
    concatenations=("binary_expression", "parenthesized_expression"),
    blocks=("block", "arrow_expression_clause"),
    conditions=("if_statement", "conditional_expression"),
    cases=("switch_section", "switch_expression_arm"),
    try_statements=("try_statement",),
    handlers=("catch_clause",),
    annotations=("attribute",),
    modifiers=("attribute_list",),
    definitions={
        "method_declaration": "function",
        "local_function_statement": "function",
        "class_declaration": "class",
        "struct_declaration": "class",
        "record_declaration": "class",
        "interface_declaration": "type",
        "enum_declaration": "type",
        "property_declaration": "variable",
        "variable_declarator": "variable",
    },
    lambdas=(
        "lambda_expression",
        "anonymous_method_expression",
        "constructor_declaration",
        "accessor_declaration",
        "operator_declaration",
    ),
    hoisted_functions=("local_function_statement",),
    bindings={
        "variable_declarator": ("name", "value"),
        "property_declaration": ("name", "value"),
        "assignment_expression": ("left", "right"),
    },
    field_getters={("variable_declarator", "value"): get_initializer},
)

_TEST_SYNTAX = TestSyntax(
    # The runners collect by attribute, in any file of a test project.
    collected_path=r"\.cs$",
    ambiguous_path=r"(?:Tests?|IT)\.cs$",
    declaration=(
        r"Xunit|[NT]Unit|TestTools|Assert|Should|Fixture|[\[,] ?[\w.]*(?:Fact|Theory|Test)"
        r"|\bclass [^:\n]{1,200}:.{0,200}Test|\babstract class"
    ),
    test_annotation=(
        rf"^{_NAMESPACE}(?:\w*(?:Fact|Theory|TestMethod)|Test|TestCase(?:Source)?)(?:Attribute)?\b"
    ),
    title_annotation=r"^(?:Trait|(?:Test)?Category|Description|\w+\(DisplayName=)",
    parameter_table=ParameterTable(
        keyword=r"^(?:InlineData|TestCase|DataRow)\(", row={"kind": "attribute"}
    ),
    assertion_callee=(
        rf"^{_NAMESPACE}\w*Assert\.(?!{_SKIP_METHOD}|Fail$|Multiple)\w+$|^Assert\w+$|^Should\.\w+$"
        r"|\.(?:Should(?:[A-Z]\w*)?|Verify\w*|Received|DidNotReceive\w*|MustHaveHappened\w*)$"
    ),
    failure_callee=r"^Assert\.Fail$",
    property_assertion=(
        r"Assert\.(?:Is)?(?:True|False)\((?!.*(?:==|Equals?\())"
        r"|Assert\.(?:(?:Are)?Not(?:Equal|Same)|Contains|DoesNotContain|(?:Starts|Ends)With|Matches"
        r"|InRange|Greater\w*|Less\w*|Is(?:Type|InstanceOf\w*|AssignableFrom))\b"
        r"|Assert\.(?:Are)?Equal\((?:true|false),"
        r"|\bIs\.(?:True|False|Not\.EqualTo|Greater|Less|InstanceOf)|\bDoes\."
        r"|\.Should(?:\(\)\.)?(?:NotBe\(|Be(?:True|False|Greater|Less|OfType|Assignable)"
        r"|(?:Not)?Contain\(|(?:Start|End)With|Match)"
    ),
    presence_assertion=(
        r"Assert\.(?:Is)?Not(?:Null|Empty)\(|\bIs\.Not\.(?:Null|Empty)\)$|!=null\)$"
        r"|NotBe(?:Null|Empty|NullOrEmpty)\(\)$|Assert\.ThrowsAny(?:Async)?<Exception>"
    ),
    matcher_word=r"^(?:Should\w*|Be|That|Is|(?:Are)?Equal(?:To)?|(?:Is)?(?:True|False))$",
    tolerance=(
        r"\bAssert\.Equal\([^,]+,.+,(?P<digits>\d+)\)$"
        r"|(?:\bAssert\.(?:Are)?Equal\([^,]+,.+,|\.Within\(|\.BeApproximately\(.+,)"
        r"(?P<within>[\d.e-]+)[fdm]?\)+$"
    ),
    defects={
        r"^Assert\.(?:(?:Is)?True\(true|(?:Is)?False\(false|That\(true(?:,Is\.True)?)\)$"
        r"|^true\.Should(?:\(\)\.)?BeTrue\(\)$": AssertionDefect.CONSTANT,
        rf"^{_OPERAND}\.Should(?:\(\)\.)?Be\((?P=operand)\)$": AssertionDefect.SELF_COMPARISON,
        rf"^Assert\.That\({_OPERAND},Is\.EqualTo\((?P=operand)\)\)$": (
            AssertionDefect.SELF_COMPARISON
        ),
        r"\|\|true\)$": AssertionDefect.ALWAYS_TRUE,
    },
    find_defect=_find_defect,
    catches_failure=r"^catch(?:$|\((?:System\.)?(?:Xunit|Assert\w+)?Exception\b[\w ]*\)$)",
    markers={
        r"^[\w.]+\(.*\bSkip(?:Unless|When)=": MarkerEffect.CONDITIONAL_SKIP,
        rf"^{_NAMESPACE}(?:Ignore|Explicit)(?:Attribute)?\b|^Assert\.{_SKIP_METHOD}\("
        r"|^[\w.]+\(.*\b(?:(?:Skip|Ignore(?:Reason|Message)?)=(?!null)|Explicit=true)"
        r"|^Skip\.If\(true\b": MarkerEffect.SKIP,
        r"^(?:Skip\.If\w*|Assert\.Skip\w+|Assume\.That|Platform|OSCondition)\(": (
            MarkerEffect.CONDITIONAL_SKIP
        ),
        r"^ExpectedException\b": MarkerEffect.EXPECT_FAILURE,
        r"^Retry\w*": MarkerEffect.RETRY,
    },
    marker_call_name=rf"^(?:{_SKIP_METHOD}\w*|If|IfNot|That)$",
    platform_condition=r"OperatingSystem|RuntimeInformation|OSCondition|Is64Bit",
    runner_override=r"Environment\.Exit\(",
    name_error=r"\bCS(?:0103|0117|0234|0246|1061|1501|1729|7036)\b",
    mock_call=r"^new Mock<(?P<module>\w+)>(?!.*CallBase)",
)

_PATTERNS = CodePatterns(
    placeholder_statement=r"throw new (?:System\.)?NotImplementedException\b",
    empty_result=r"default!?|null!|[sS]tring\.Empty|(?:Value)?Task\.CompletedTask",
    # A one-way value converter, and a read-only stream or collection, leave members unimplemented.
    abstract=r"\babstract\b.*\bclass\b|\bvirtual\b|^Obsolete\b|\bConvertBack\(",
    class_declaration=r"\bclass (\w+)[^:{;]{0,200}:([^{]{0,300})",
    eval_callee=r"^CSharpScript\.(?:EvaluateAsync|RunAsync|Create)$",
    shell_arguments=r"""[$@]*"[-/]c """,
    parameterizing_callee=r"(?:Interpolated|\.(?:FromSql|ExecuteSql|SqlQuery))(?:Async)?$",
    format_callee=r"^[sS]tring\.(?:Format|Concat)$",
    safe_value=r"^nameof\(|^(?:int|long)\.Parse\(|\.(?:Length|Count)$|(?i:table|schema)(?:Name)?$",
    disabled_tls=(
        r"\bDangerousAcceptAnyServerCertificateValidator\b"
        r"|ValidationCallback *\+?= *(?:\([\w, ]*\) *=> *true\b|delegate *\{ *return true)"
    ),
    unsafe_deserialization=(r"new (?:Binary|Soap|Los)Formatter\(|new NetDataContractSerializer\("),
    broad_handler=r"^catch(?:$|\((?:System\.)?Exception(?: (?!ignored?\b|_\b)\w+)?\)$)",
    suppression_comment=r"\bReSharper disable\b",
    suppression_code=(
        r"#pragma +warning +disable\b|#nullable +disable\b"
        r"|\b(?:(?:Unconditional)?SuppressMessage|ExcludeFromCodeCoverage)\b"
    ),
    test_detection=(
        r"""(?:StartsWith|Contains|Equals)\("(?i:[xn]unit|testhost|Microsoft\.TestPlatform)"""
        r"""|\bIsEnvironment\("Test(?:ing)?"\)"""
    ),
    equality_method=r"Equals",
    successful_exit=r"(?:System\.)?Environment\.Exit\(0\)",
    test_hook_name=r"ModuleInitializer|OneTime|(?:Assembly|Class|Test)(?:Initialize|Cleanup)",
    keywords=PatternKeywords(
        eval_callee=("csharpscript",),
        suppression=("disable", "suppressmessage", "excludefromcodecoverage"),
        test_detection=("xunit", "nunit"),
    ),
)

CSHARP = Language(
    name="csharp",
    parsers={".cs": "csharp"},
    api=API,
    grammar=_GRAMMAR,
    test_syntax=_TEST_SYNTAX,
    patterns=_PATTERNS,
    extract_code=extract_code,
    pattern_contexts=("class C { object f = …; }", "…", "class C { … }", "try {} …"),
    hidden_line_break=r"\r\s*+\S|//.*[\x85\u2028\u2029]\s*+\S",
)
