"""Ruby, with Minitest, Test::Unit and RSpec."""

from ast_grep_py import SgNode

from gate.ecosystems.ruby.api import API
from gate.ecosystems.ruby.heredocs import find_heredoc_limit
from gate.model.outline import AssertionDefect, MarkerEffect
from gate.plugins.grammar import Grammar
from gate.plugins.language import CodePatterns, Language, PatternKeywords, TestSyntax
from gate.plugins.nodes import get_kind, get_line, get_named_children, get_text
from gate.plugins.syntax_tree import SyntaxTree
from gate.support.code_text import compile_regex, strip_strings

_BLOCKS = ("body_statement", "block_body", "then", "else", "ensure")
_POSTFIX_CONDITIONS = ("if_modifier", "unless_modifier")
_MAX_COMMENT_LINES = 20

_RAISES_NOT_IMPLEMENTED = r"(?:raise|fail)[ (:]*NotImplementedError\b"
_UNFINISHED_PHRASE = r"(?i)\b(?:todo|fixme|yet|later|stub|placeholder)\b"
_ABSTRACT_PHRASE = (
    r"(?i)abstract|sub-?class|overrid|interface|self\.class|__method__|implemented (?:by|in)\b"
    r"|(?:must|should|needs? to) (?:be )?(?:implement|define)"
)
_ABSTRACT_CLASS_NAME = r"(?:^|::)Abstract|Base(?![a-z])|Interface$|(?:^|::)(?:Adapter|Strategy)$"

# `Minitest::Assertion` and RSpec's `ExpectationNotMetError` are not `StandardError`s.
_RESCUES_FAILURE = r"\bException\b|Assertion|ExpectationNotMet"
_HANDLES_FAILURE = r"raise|fail|flunk|assert|expect|must_|retry|\w=|<<"

_SUITE = r"(?:describe|context|feature)"
_EXAMPLE = r"(?:it|specify|example|scenario)"
_EXPECTATION = r"\.(?:to|should)[ (]"
_NEGATED_EXPECTATION = r"\.(?:not_to|to_not|should_not)[ (]"
_OPERAND = r"""(?P<operand>[\w.@:]+|"[^"]*")"""
_SELF_COMPARISONS = (
    rf"assert_(?:equal|same)[ (]?{_OPERAND},(?P=operand)\)?",
    rf"(?:expect|_)\({_OPERAND}\)(?:{_EXPECTATION}(?:eql?|equal|be)|\.must_equal)"
    r"[ (]?(?P=operand)\)?",
)
_FIXED_OPERAND = r'[\d":].*|@\w+|true|false|nil|subject'
_HOOK = r"(?:before|setup)(?:\(?:\w+\)?)?(?:\{| ?do )"
_NUMBER = r"\d[\d.e-]*"


def _is_abstract(tree: SyntaxTree, method: SgNode) -> bool:
    """Return whether `method` raises `NotImplementedError` to require an override."""
    text = method.text()
    if not compile_regex(_RAISES_NOT_IMPLEMENTED).search(text):
        return False
    text += _get_preceding_comment(tree, method)
    if compile_regex(_UNFINISHED_PHRASE).search(text):
        return False
    if compile_regex(_ABSTRACT_PHRASE).search(text):
        return True
    owner = next((n for n in method.ancestors() if n.kind() in ("class", "module")), None)
    if owner is None:
        return False
    if owner.kind() == "module" and method.kind() == "method":  # the including class must define it
        return True
    return bool(
        compile_regex(_ABSTRACT_CLASS_NAME).search(get_text(owner.field("name")))
        or compile_regex(_ABSTRACT_PHRASE).search(_get_preceding_comment(tree, owner))
    )


def _get_preceding_comment(tree: SyntaxTree, node: SgNode) -> str:
    start = stop = get_line(node) - 1
    first_index = max(0, stop - _MAX_COMMENT_LINES)
    while start > first_index and tree.lines[start - 1].lstrip().startswith("#"):
        start -= 1
    return "\n".join(tree.lines[start:stop])


def _find_defect(tree: SyntaxTree, assertion: SgNode, text: str) -> AssertionDefect | None:
    if _is_self_comparison(tree, text):
        return AssertionDefect.SELF_COMPARISON
    is_bare_expect = get_text(assertion.field("method")) == "expect"
    if is_bare_expect and get_kind(assertion.parent()) in _BLOCKS:
        return AssertionDefect.NO_MATCHER
    # A `rescue` clause is a sibling of the statements that it protects.
    child = assertion
    for parent in assertion.ancestors():
        if parent.kind() in ("begin", "body_statement") and not _is_clause(child):
            handlers = (node for node in get_named_children(parent) if node.kind() == "rescue")
            if any(_ignores_failure(tree, handler) for handler in handlers):
                return AssertionDefect.FAILURE_CAUGHT
        child = parent
    return None


def _is_self_comparison(tree: SyntaxTree, text: str) -> bool:
    """Return whether the assertion `text` compares a literal, variable or `let` with itself.

    Any other name is a method call, which can return a different object each time.
    """
    matches = (compile_regex(pattern).fullmatch(text) for pattern in _SELF_COMPARISONS)
    return any(
        compile_regex(_FIXED_OPERAND).fullmatch(operand)
        or operand in tree.bindings
        or f"let(:{operand})" in tree.text
        for operand in (match["operand"] for match in matches if match)
    )


def _is_clause(node: SgNode) -> bool:
    return node.kind() in ("rescue", "else", "ensure")


def _ignores_failure(tree: SyntaxTree, handler: SgNode) -> bool:
    if not compile_regex(_RESCUES_FAILURE).search(get_text(handler.field("exceptions"))):
        return False
    body = handler.field("body")
    code = strip_strings(tree.get_normalized_text(body)) if body else ""
    return not compile_regex(_HANDLES_FAILURE).search(code)


_GRAMMAR = Grammar(
    comments=("comment",),
    strings=("string", "heredoc_body", "subshell", "bare_string"),
    shell_strings=("subshell",),
    constants=("integer", "float", "true", "false", "nil", "simple_symbol", "regex"),
    identifiers=("identifier", "constant", "instance_variable"),
    calls=("call",),
    callee_fields=("receiver", "method"),
    bare_call={
        "kind": "identifier",
        "any": [
            {"inside": {"any": [{"kind": kind} for kind in (*_BLOCKS, "begin")]}},
            {"inside": {"any": [{"kind": kind} for kind in _POSTFIX_CONDITIONS], "field": "body"}},
        ],
    },
    concatenations=("binary", "chained_string", "parenthesized_statements"),
    interpolations=("interpolation",),
    blocks=_BLOCKS,
    conditions=("if", "unless", "elsif", "conditional", *_POSTFIX_CONDITIONS),
    cases=("when", "in_clause"),
    handlers=("rescue",),
    definitions={
        "method": "function",
        "singleton_method": "function",
        "class": "class",
        "module": "class",  # its functions are methods, and can be tests
        "assignment": "variable",
    },
    lambdas=("block", "do_block"),
    bindings={
        "assignment": ("left", "right"),
        "operator_assignment": ("left", "right"),
        "pair": ("key", "value"),
    },
    omits_empty_bodies=True,
)

_TEST_SYNTAX = TestSyntax(
    collected_path=r"(?:_(?:test|spec)|(?:^|/)(?:test|spec)_(?!helper)[^/]*)\.rb$",
    ambiguous_path=r"_(?:test|spec)\.rb$",
    declaration=(
        r"(?m)^[ \t]*(?:[xf]?(?:describe|context|feature|it|test)[ (]|shared_|def test_)"
        r"|RSpec|Mini[tT]est|Test::|TestCase|< [\w:]*Test\b|\bassert|(?:test|spec)_helper"
    ),
    has_name_shadowing=True,
    function_name=r"test_",
    test_callee=rf"^(?:[xf]?{_EXAMPLE}|test|should|its|focus|skip|pending)$",
    suite_callee=rf"^(?:(?:::)?RSpec\.)?(?:[xf]?{_SUITE}|shared_(?:examples(?:_for)?|context))$"
    r"|^sub_test_case$",
    option_kinds=("simple_symbol", "pair"),
    assertion_callee=(
        r"^(?:(?:assert|refute)(?:_\w+)?|expect(?:_any_instance_of)?|should(?:_not)?)$"
        r"|^is_expected\.|\.(?:(?:must|wont)_\w+|should(?:_not|_receive)?|expects)$"
    ),
    failure_callee=r"^flunk$",
    property_assertion=(
        r"^(?:assert|refute|assert_not)\b(?!.*==)"
        r"|^(?:assert_(?:includes?|match|operator|kind_of|instance_of|respond_to)"
        r"|(?:refute|assert_not?)_(?:equal|includes?|match|same))\b"
        r"|\.(?:must_(?:include|match|be_kind_of|be_instance_of|respond_to)\b|must_be:[<>]"
        r"|wont_(?:equal|include|match)\b)"
        rf"|{_EXPECTATION}(?:be_(?:truthy|falsey|falsy|an?|(?:an?_)?(?:kind|instance)_of|between)\b"
        r"|be[<>]|(?:include|match|start_with|end_with|respond_to|have_key)\b)"
        rf"|{_NEGATED_EXPECTATION}(?:eql?|equal|include|match)\b"
    ),
    presence_assertion=(
        r"^(?:refute|assert_not)_(?:nil|empty)\b|^assert_raises?(?:\{| do\b|[ (]\w*Exception\b)"
        r"|\.wont_be_(?:nil|empty)$"
        rf"|{_NEGATED_EXPECTATION}(?:be[_ (]nil|be_empty|eq[ (]nil)\)*$"
        rf"|{_EXPECTATION}(?:be|be_present|raise_error|raise_exception)\)?$"
    ),
    matcher_word=r"^(?:_|to|not_to|to_not|be|eql?|should|(?:be|must|wont|refute)_\w+|refute)$",
    negation=r"not_|_not",
    error_matcher=r"raise_e|_raise\b",
    tolerance=(
        r"(?:^assert_in_(?:delta|epsilon)\b.*,.*,|\.must_be_(?:close_to|within_\w+)\b.*,"
        rf"|\bbe_within\()(?P<within>{_NUMBER})(?:\)?$|\)\.of\b)"
    ),
    defects={
        r"^(?:refute|assert_not)[ (](?:false|nil)\)?$|^assert_nil[ (]nil\)?$"
        rf"|^expect\(true\){_EXPECTATION}be_truthy": AssertionDefect.CONSTANT,
        r"^assert\b[^,]*\|\|true\)?$": AssertionDefect.ALWAYS_TRUE,
    },
    find_defect=_find_defect,
    catching_statements=(),
    markers={
        rf"^(?:RSpec\.)?x(?:{_EXAMPLE}|{_SUITE})$": MarkerEffect.SKIP,
        rf"^(?:RSpec\.)?f(?:{_EXAMPLE}|{_SUITE})$|^:?focus(?::true)?$": MarkerEffect.FOCUS,
        r"""^:skip$|^skip:(?:true$|")""": MarkerEffect.SKIP,
        rf"^(?:skip|if|unless):(?!false|nil)|^omit_(?:if|unless)\b|^{_HOOK}.*\b(?:if|unless)\b": (
            MarkerEffect.CONDITIONAL_SKIP
        ),
        rf"^(?:{_HOOK})?(?:skip|omit)\b(?![.:])": MarkerEffect.SKIP,
        # RSpec runs a pending example, and reports it only if it passes.
        rf"^(?::|{_HOOK})?pend(?:ing)?\b(?!\.|:false|:nil)": MarkerEffect.EXPECT_FAILURE,
        r"^retry:[1-9]": MarkerEffect.RETRY,
    },
    marker_call_name=r"^(?:skip|pending|pend|omit(?:_if|_unless)?)$",
    marker_statement=r"(?:before|setup)\b[(:\w) ]{0,20}(?:\{|\bdo)\s*(?:skip|pending|omit)\b",
    platform_condition=r"(?i)RUBY_ENGINE|jruby|truffle|\bmri\b|mingw|\b(?:defined|respond_to)\?",
    name_error=r"\b(?:NameError|NoMethodError|LoadError)\b|wrong number of arguments",
)

_PATTERNS = CodePatterns(
    placeholder_statement=rf"{_RAISES_NOT_IMPLEMENTED}|fail\W*(?i:todo|not (?:yet )?implemented)",
    empty_function=r"def [a-z]\w*[?!]?\([a-z][^()]*\) ?(?:;? ?end)?:(?:nil)?$",
    is_abstract=_is_abstract,
    class_declaration=r"\bclass (?:\w+::)*(\w+) *< *([\w:]+)",
    eval_callee=r"^(?:(?:Kernel|\w*binding|\w*BINDING)\.)?eval$|\b(?:instance|class|module)_eval$",
    shell_callee=(
        r"^(?:(?:Kernel|Process)\.)?(?:system|exec|spawn)$|^sh$|^(?:IO\.popen|PTY\.spawn)$"
        r"|^Open3\.(?:capture|popen)\w+$"
    ),
    format_callee=r"^(?:Kernel\.)?(?:format|sprintf)$",
    # `&block` is not a string. A heredoc's text is not a child of the call that receives it.
    safe_value=(
        r"^(?:&|<<|(?:Integer|Float)\(|(?:__dir__|__FILE__|Gem\.ruby|RbConfig\.ruby)$)"
        r"|\.(?:to_[if]|size|count|pid|shelljoin|to_sql)$|\b(?:table_name|primary_key)$"
    ),
    disabled_tls=(
        r"(?<![=!])(?:=>?|:) *OpenSSL::SSL::VERIFY_NONE\b|\bssl: *\{ *verify: *false\b"
        r"|\bverify_ssl: *false\b"
    ),
    unsafe_deserialization=(
        r"(?:Marshal\.load(?!\W+Marshal\.dump)|(?:YAML|Psych)\.unsafe_load(?:_file)?)\b"
    ),
    broad_handler=r"^rescue(?:$|#|=>|;|\b[\w:, ]*(?<!\w)(?:StandardError|Exception)\b| then\b)",
    noop_statements=("nil", "next", "return"),
    error_token=r"\brescue\b",
    discarded_error=r".+\brescue nil\)?$",
    suppression_comment=(
        r"\b(?:rubocop|standard) ?: ?(?:disable|todo)\b|:nocov:|\bsteep:ignore\b"
        r"|\btyped: ignore\b|:reek:\w+"
    ),
    test_detection=(
        r"\bdefined\?[ (]*(?:::)?(?:RSpec|Mini[tT]est|Test::Unit)\b|\bRails\.env\.test\?"
        r"""|(?:\bRails\.env|\b(?:RAILS|RACK|APP)_ENV\W{2}) *== *["']test["']"""
        r"|(?:\$0|\$PROGRAM_NAME|\bcaller)\b.{0,40}(?:rspec|_(?:spec|test)\b)"
    ),
    equality_method=r"===?|eql\?",
    result_tampering=(
        r"\bat_exit\b.{0,40}\bexit!|^\s*exit![ (](?:0|true)\b|\bfailure_exit_code *= *0\b"
        r"|^\s*def (?:assert|assert_equal|passed\?)(?![\w?])"
    ),
    successful_exit=r"(?:Kernel\.)?exit[ (](?:0|true)\)?$",
    test_setup_path=r"(?:^|/)(?:(?:test|spec|rails)_helper|(?:test|spec)/helper)\.rb$",
    test_hook_name=r"at_exit|Minitest\.after_run|config\.(?:before|after)",
    keywords=PatternKeywords(
        eval_callee=("eval",),
        shell_callee=("system", "exec", "spawn", "sh ", "sh(", "popen", "open3", "`", "%x"),
        suppression=("rubocop", "standard", "nocov", "ignore", "reek"),
        test_detection=("spec",),
        result_tampering=("def assert", "passed?"),
    ),
)

RUBY = Language(
    name="ruby",
    parsers={".rb": "ruby", ".rake": "ruby", ".ru": "ruby"},
    api=API,
    grammar=_GRAMMAR,
    test_syntax=_TEST_SYNTAX,
    patterns=_PATTERNS,
    find_parser_limit=find_heredoc_limit,
    special_name=r"\w+[?!=]|\[\]=?|[-+*/%<=>!~^&|]+@?",
    block_header=r"\s*(?:def|if|unless|elsif) .*[\w)?!]|[^=\]]* do(?: \|[^|]*\|)?",
)
