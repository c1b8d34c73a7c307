"""PHP, with PHPUnit, Pest and Mockery."""

from gate.ecosystems.php.api import API
from gate.ecosystems.php.templates import extract_code
from gate.model.outline import AssertionDefect, MarkerEffect
from gate.plugins.grammar import Grammar, get_initializer, select_descendant
from gate.plugins.language import (
    CodePatterns,
    Language,
    ParameterTable,
    PatternKeywords,
    TestSyntax,
)

_INTERPOLATED_STRINGS = ("encapsed_string", "heredoc_body", "shell_command_expression")
_RECEIVER = r"(?:\$this->|[\w\\]+::|\\)?"
_OPERAND = r"""(?P<operand>\$?\w+|"[^"]*")"""


_GRAMMAR = Grammar(
    comments=("comment",),
    strings=("string", "nowdoc_body", *_INTERPOLATED_STRINGS),
    shell_strings=("shell_command_expression",),
    interpolated_expression={
        "regex": r"^\$",
        "not": {"any": [{"kind": "string_content"}, {"kind": "escape_sequence"}]},
        "inside": {"any": [{"kind": kind} for kind in _INTERPOLATED_STRINGS]},
    },
    constants=("integer", "float", "boolean", "null"),
    identifiers=("name", "variable_name"),
    calls=(
        "function_call_expression",
        "member_call_expression",
        "nullsafe_member_call_expression",
        "scoped_call_expression",
        "object_creation_expression",
        "exit_statement",
    ),
    callee_fields=("function", "object", "scope", "name"),
    argument_wrappers=("argument", "heredoc"),
    members=("member_access_expression", "nullsafe_member_access_expression"),
    concatenations=("binary_expression", "parenthesized_expression"),
    concatenation_operators=(".",),
    blocks=("compound_statement", "colon_block"),
    conditions=("if_statement", "else_if_clause", "conditional_expression"),
    cases=("case_statement", "match_conditional_expression"),
    try_statements=("try_statement",),
    handlers=("catch_clause",),
    annotations=("attribute",),
    modifiers=("attribute_list", "attribute_group"),
    definitions={
        "function_definition": "function",
        "method_declaration": "function",
        "class_declaration": "class",
        "trait_declaration": "class",
        "interface_declaration": "type",
        "enum_declaration": "type",
        "const_element": "variable",
    },
    lambdas=("anonymous_function", "arrow_function"),
    bindings={
        "assignment_expression": ("left", "right"),
        "augmented_assignment_expression": ("left", "right"),
        "property_element": ("name", "default_value"),
        "const_element": ("name", "value"),
    },
    field_getters={
        ("object_creation_expression", "function"): select_descendant("name|qualified_name"),
        ("object_creation_expression", "arguments"): select_descendant("arguments"),
        ("exit_statement", "function"): select_descendant("exit"),
        ("const_element", "name"): select_descendant(0),
        ("const_element", "value"): get_initializer,
    },
)

_TEST_SYNTAX = TestSyntax(
    collected_path=r"(?:Test|Cest)\.php$",
    ambiguous_path=r"Tests?\.php$",
    declaration=r"(?i)phpunit|TestCase|assert|@test|function test|\b(?:it|test)\(|extends \S*Test",
    function_name=r"test",
    class_header=r"\bextends\b|\btrait\b",
    test_annotation=r"^(?:[\w\\]*\\)?Test$",
    test_comment=r"@test\b",
    title_annotation=r"^(?:TestDox|Group|Ticket)\b",
    test_callee=r"^(?:it|test)$",
    suite_callee=r"^describe$",
    has_chained_markers=True,
    parameter_table=ParameterTable(keyword=r"^TestWith", row={"kind": "attribute"}),
    assertion_callee=(
        r"(?:^\\?|\.)assert\w*$|^(?:\$this|self|static)\.expect(?:Exception|Output)\w*$|^expect$"
        r"|\.(?:expects|should(?:Not)?(?:HaveReceived|Receive|BeCalled\w*|HaveBeenCalled\w*))$"
    ),
    failure_callee=r"^(?:\$this|self|static|Assert)\.fail$",
    property_assertion=(
        r"\bassert(?:True|False)\((?!.*==)|\bassert(?:Not(?:Equals|Same)|InstanceOf|Is[A-Z]\w+)\("
        r"|\bassert(?:Greater|Less|(?:String)?(?:Not)?Contains|String(?:Starts|Ends)|ArrayHasKey)"
        r"|\bassertMatchesRegularExpression\(|\bassert(?:Same|Equals)\((?:true|false),"
        r"|->not->|->to(?:Be(?:Tru|Fals|Greater|Less|InstanceOf|Array|String|Int)\w*|Contain|Match)\("
    ),
    presence_assertion=(
        r"\bassertNot(?:Null|Empty)\(|!==?null\)$|->not->toBe(?:Null|Empty)\("
        r"|\bexpectException\(\\?(?:Exception|Throwable)::class"
    ),
    matcher_word=r"^(?:this|static)$",
    negation=r"not->",
    error_matcher=r"expectException",
    tolerance=r"(?:assertEquals|toEqual)WithDelta\(.*,(?P<within>[\d.e-]+)\)$",
    defects={
        rf"^{_RECEIVER}assert(?:True\(true|False\(false|Null\(null)\)$"
        r"|^expect\(true\)->toBe(?:True\(|\(true)\)$": AssertionDefect.CONSTANT,
        rf"^{_RECEIVER}assert(?:Same|Equals)\({_OPERAND},(?P=operand)\)$": (
            AssertionDefect.SELF_COMPARISON
        ),
        rf"^expect\({_OPERAND}\)->to(?:Be|Equal)\((?P=operand)\)$": AssertionDefect.SELF_COMPARISON,
        r"\|\|true\)$": AssertionDefect.ALWAYS_TRUE,
    },
    # PHPUnit's `AssertionFailedError` is a `RuntimeException`.
    catches_failure=(
        r"^catch.*[(|]\\?(?:Throwable|(?:Runtime)?Exception)\b"
        r"|^catch.*(?:AssertionFailedError|ExpectationFailedException)"
    ),
    markers={
        r"\bmarkTest(?:Skipped|Incomplete)\(": MarkerEffect.SKIP,
        r"""^->(?:todo\(|skip\((?:\)|"|true\b))""": MarkerEffect.SKIP,
        r"^->(?:skip\w*|onlyOn\w+)\(|^Requires[A-Z]": MarkerEffect.CONDITIONAL_SKIP,
        r"^->only\(": MarkerEffect.FOCUS,
        r"^->fails\(": MarkerEffect.EXPECT_FAILURE,
        r"^->flaky\(|^Retry\b": MarkerEffect.RETRY,
    },
    marker_call_name=r"^markTest(?:Skipped|Incomplete)$",
    platform_condition=(
        r"\bPHP_[A-Z]|DIRECTORY_SEPARATOR|\b(?:extension_loaded|defined|ini_get)\("
        r"|\b(?:function|class|interface|method)_exists\(|^Requires(?!Env)|OnMac|OnPhp"
    ),
    runner_override=r"\b(?:exit|die) ?\(",
    name_error=(
        r"Call to undefined (?:function|method)|Class \S+ not found|ArgumentCountError"
        r"|Undefined constant|Unknown named parameter"
    ),
    mock_call=r"^\\?Mockery::mock\((?P<module>\w+)::class\)",
)

_PATTERNS = CodePatterns(
    placeholder_statement=r"throw new[ \\\w]*\bNot(?:Yet)?Implemented",
    empty_function=r"function [a-z]\w*\([^()]+\)[^()]*:(?:return null)?$",
    # A constructor with promoted properties needs no body.
    abstract=(
        r"\babstract class\b|\bclass (?:Null|No[oO]p)[A-Z]"
        r"|\b__construct\(.*\b(?:public|protected|private|readonly)\b"
    ),
    eval_callee=r"^\\?eval$",
    shell_callee=(
        r"^\\?(?:exec|shell_exec|system|passthru|popen|proc_open)$|\.fromShellCommandline$"
    ),
    format_callee=r"^\\?v?sprintf$",
    safe_value=(
        r"^\\?(?:intval|floatval|absint|count|esc_sql)\(|^\((?:int|float)\)|^__(?:DIR|FILE)__$"
        r"|^\$wpdb->\w+$|^\$this->_*(?i:\w*table|get\w*table|prefix)|\bwrap\w*\("
    ),
    # Laravel's validation rules and attribute casts.
    password_setting=r".*\|.*|hashed|encrypted|nullable|sometimes|confirmed|current_password",
    disabled_tls=(
        r"""\bCURLOPT_SSL_VERIFY(?:PEER|HOST) *(?:,|=>) *(?:false|0)\b|\bwithoutVerifying\("""
        r"""|\bverify(?:_peer(?:_name)?)?["'] *=> *false\b"""
    ),
    unsafe_deserialization=(r"\\?unserialize\((?!serialize\(|.*allowed_classes)"),
    broad_handler=r"^catch.*[(|]\\?(?:Throwable|Exception)\b(?!.*\$(?:ignored?|_)\))",
    suppression_comment=(
        r"@(?:phpstan-ignore[\w-]*|psalm-suppress|phan-(?:file-)?suppress[\w-]*|noinspection"
        r"|codeCoverageIgnore(?!End)|codingStandardsIgnore(?!End)|SuppressWarnings|infection-ignore)"
        r"|\bphpcs:(?:ignore|disable)"
    ),
    test_detection=(
        r"""\bdefined\(["']_*(?:PHPUNIT|PEST)|\bclass_exists\(\W*PHPUnit\b|\brunningUnitTests\("""
        r"""|(?:->|::)environment\(["']testing["']\)|\bAPP_ENV\W{1,3} *===? *["']test(?:ing)?["']"""
    ),
    equality_method=r"equals",
    result_tampering=r"\bregister_shutdown_function\(.{0,60}\b(?:exit|die)\(0?\)",
    successful_exit=r"exit(?:\(0?\))?$",
    test_setup_path=r"(?:^|/)tests?/(?:bootstrap|Pest)\.php$",
    keywords=PatternKeywords(
        eval_callee=("eval",),
        shell_callee=("exec", "system", "passthru", "popen", "proc_open", "`"),
        suppression=("ignore", "suppress", "noinspection", "phpcs:"),
        test_detection=("phpunit", "pest"),
    ),
)

PHP = Language(
    name="php",
    parsers={".php": "php"},
    api=API,
    grammar=_GRAMMAR,
    test_syntax=_TEST_SYNTAX,
    patterns=_PATTERNS,
    extract_code=extract_code,
    code_prefix="<?php\n",
    pattern_contexts=("…", "…;", "class C { … }", "try {} …"),
    # A lone CR ends a line comment.
    hidden_line_break=r"\r\s*+\S",
)
