"""Kotlin, with kotlin.test, JUnit, Kotest, AssertJ, Truth and MockK."""

from ast_grep_py import SgNode

from gate.ecosystems.kotlin.api import API
from gate.ecosystems.kotlin.grammar import GRAMMAR
from gate.model.outline import AssertionDefect, MarkerEffect
from gate.plugins.language import CodePatterns, Language, ParserInput, PatternKeywords, TestSyntax
from gate.plugins.nodes import get_kind
from gate.plugins.syntax_tree import SyntaxTree
from gate.support.code_text import blank_text, compile_regex

_ANNOTATION = r"^@(?:[\w.]+\.)?"
_TEST = r"(?:test|it|should|[tT]hen|scenario|expect)"
_SUITE = r"(?:describe|context|[gG]iven|When|`when`|[aA]nd|feature)"
# The grammar reads the type in `a: @Composable (() -> Unit)?` as the annotation's arguments.
_FUNCTION_TYPE_ANNOTATION = r"(?<=: )@\w+(?= \()"
_COMMENT_BEFORE_CONSTRUCTOR = (
    r"(?m)(^.{0,80}\bclass \w+(?:<.{0,200}>)?\n)((?:[ \t]*(?://|/?\*).*\n){1,50}+)"
    r"(?=[ \t]*(?:@[\w.]+\s+)*(?:\w+ ){0,2}constructor\b)"
)


def _extract_code(text: str) -> ParserInput:
    """Blank the valid Kotlin that the grammar rejects."""
    text = compile_regex(_FUNCTION_TYPE_ANNOTATION).sub(lambda match: blank_text(match[0]), text)
    regex = compile_regex(_COMMENT_BEFORE_CONSTRUCTOR)
    return ParserInput(regex.sub(lambda match: match[1] + blank_text(match[2]), text))


def _find_defect(tree: SyntaxTree, assertion: SgNode, _text: str) -> AssertionDefect | None:
    call = tree.parse_call(assertion)
    # Hamcrest passes its matcher as a second argument.
    is_bare = call.callee == "assertThat" and len(call.arguments) == 1
    is_statement = is_bare and get_kind(assertion.parent()) == "statements"
    return AssertionDefect.NO_MATCHER if is_statement else None


_TEST_SYNTAX = TestSyntax(
    collected_path=r"\.kt$",
    function_name=r"test",
    class_header=r":\w*TestCase\(",
    test_annotation=rf"{_ANNOTATION}(?:(?:Parameterized|Repeated)?Test|Test(?:Factory|Template))\b",
    title_annotation=r"^@DisplayName",
    test_callee=rf'^(?:x?{_TEST}|".*")$',
    suite_callee=rf"^x?{_SUITE}$",
    assertion_callee=(
        r"^(?:[\w.]+\.)?(?:assert\w*|(?:co)?[vV]erify\w*)$|^expectThat$"
        r"|(?:^|\.)should(?:[A-Z]\w*)?$"
    ),
    failure_callee=r"^(?:Assert\w*\.)?fail$",
    property_assertion=(
        r"\bassert(?:True|False)?[({](?!.*(?:==|\.equals\())"
        r"|\bassert(?:Not(?:Equals|Same)|Contains|Is)\b|\bassertEquals\((?:true|false),"
        r"|\.(?:isNotEqualTo|isGreater\w+|isLess\w+|isAtLeast|isAtMost|isTrue|isFalse)\("
        r"|\.(?:contains|doesNotContain)\(|\bshouldBe[ (](?:true|false)\b"
        r"|\bshould(?:NotBe\b|(?:Not)?Contain\b|(?:Start|End)With|Be(?:True|False|Greater|Less))"
    ),
    presence_assertion=(
        r"\bassertNotNull\(|\.(?:isNot|shouldNotBe)(?:Null|Empty)\(\)$|!=null\)$"
        r"|\bshouldNotBe[ (]null\)?$|^(?:assertFails|shouldThrowAny)\{"
        r"|^(?:assertThrows|assertFailsWith|shouldThrow)<(?:Exception|Throwable)>"
    ),
    matcher_word=r"^should\w*$",
    error_matcher=r"assertFails",
    tolerance=(
        r"(?:\bassertEquals\([^,]+,.+,(?=[\d.e-]+f?\)$)|\b(?:within|offset|isWithin)\("
        r"|\bplusOrMinus[ (])(?P<within>[\d.e-]+)"
    ),
    defects={
        r"^true shouldBe true$": AssertionDefect.CONSTANT,
        r"^(\w+) shouldBe \1$": AssertionDefect.SELF_COMPARISON,
        r"\|\|true\)$": AssertionDefect.ALWAYS_TRUE,
    },
    find_defect=_find_defect,
    catches_failure=r"^catch\(\w+:(?:Throwable|Assertion\w*Error|Error)\)",
    catching_statements=(),
    markers={
        rf"{_ANNOTATION}(?:Disabled|Ignored?)\b|^@Test\(.*\benabled=false": MarkerEffect.SKIP,
        rf'^x(?:{_TEST}|{_SUITE})$|^"!': MarkerEffect.SKIP,
        r"\bassume(?:True\(false|False\(true)\b|^Assumptions\.abort\b": MarkerEffect.SKIP,
        r"^@(?:Disabled|Enabled)\w+|^(?:\w+\.)?assume\w+\(": MarkerEffect.CONDITIONAL_SKIP,
        r'^"f:': MarkerEffect.FOCUS,
        r"^@Test\(.*\bexpected(?:Exceptions)?=": MarkerEffect.EXPECT_FAILURE,
        r"^@Retry\w*": MarkerEffect.RETRY,
    },
    platform_condition=r"SDK_INT|\bis(?:Jvm|Js|Native|Browser|Android)\b",
    runner_override=r"exitProcess\(|System\.exit\(",
    name_error=r"Unresolved reference|No value passed for parameter|Too many arguments for",
    mock_call=r"^mockk?<(?P<module>\w+)>",
)

_PATTERNS = CodePatterns(
    placeholder_statement=r"TODO\(|throw NotImplementedError\b",
    placeholder_callee=r"^TODO$",
    empty_result=r"Unit|(?:empty(?:List|Map|Set|Flow)|(?:list|map|set)Of)\(\)",
    empty_function=r"fun [a-z]\w*\([a-z][^()]*\)[^()]*:(?:return null)?$",
    abstract=r"\b(?:abstract class|interface|open fun)\b|@Deprecated",
    class_declaration=r"\b(?:class|object) (\w+)([^{]{0,300})",
    eval_callee=r"(?i:engine|shell)(?:\(\))?\.eval(?:uate)?$|getEngineBy\w+\(.*\)\.eval$",
    shell_callee=r"(?i:runtime)(?:\(\))?\.exec$",
    format_callee=r'(?:^String|")\.format$|"\.trim(?:Indent|Margin)$',
    safe_value=r"\.(?:toInt\(\)|toLong\(\)|size)$",
    disabled_tls=(
        r"\b(?:NoopHostnameVerifier|InsecureTrustManagerFactory|TrustAllStrategy)\.INSTANCE"
        r"|[hH]ostnameVerifier *\{[\w, ]*-> *true *\}"
        r"|\bcheckServerTrusted\([^()]*\) *(?:\{ *\}|= Unit)"
    ),
    unsafe_deserialization=r"(?:ObjectInputStream|XMLDecoder)\(",
    broad_handler=r"^catch\((?!(?:ignored?|expected|_):)\w+:(?:Exception|Throwable)\)",
    noop_statements=("Unit", "null", "continue", "return"),
    suppression_comment=r"\bktlint-disable\b|^//\s*noinspection\b",
    suppression_code=r"@(?:file:)?Suppress(?:Warnings|Lint)?\b",
    test_detection=(
        r"""(?:startsWith|contains|forName)\("(?:org\.)?(?:junit|robolectric|io\.kotest)"""
        r"""|\bFINGERPRINT *== *"robolectric"|getProperty\("(?:surefire|org\.gradle\.test)\."""
    ),
    equality_method=r"equals",
    successful_exit=r"System\.exit\(0\)",
    result_tampering=r"^\s*exitProcess\(0\)",
    keywords=PatternKeywords(
        placeholder_callee=("todo(",),
        eval_callee=("eval",),
        shell_callee=("exec",),
        suppression=("ktlint", "noinspection", "suppress"),
        test_detection=("junit", "surefire", "robolectric"),
    ),
)

KOTLIN = Language(
    name="kotlin",
    parsers={".kt": "kotlin", ".kts": "kotlin"},
    api=API,
    grammar=GRAMMAR,
    test_syntax=_TEST_SYNTAX,
    patterns=_PATTERNS,
    extract_code=_extract_code,
    package_declaration=r"(?m)^package +([\w.]+)",
    pattern_contexts=("…", "class C {\n…\n}", "try {} …"),
    special_name=r"`([^`]+)`",
    hidden_line_break=r"\r\s*+\S",
)
