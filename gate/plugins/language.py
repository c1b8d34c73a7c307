"""The description of a language. Most fields default to a value that disables their check.

A `Regex` is compiled on first use. Unless its field says otherwise, it is applied to code after
`normalize_code`, which removes optional whitespace and uses double quotes.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from ast_grep_py import SgNode
from msgspec import Struct, field

from gate.model.change import FileVersion
from gate.model.outline import AssertionDefect, Import, MarkerEffect, Outline
from gate.plugins.grammar import Grammar
from gate.plugins.nodes import Kinds, Query
from gate.plugins.statements import StatementSyntax
from gate.plugins.syntax_tree import SyntaxTree

if TYPE_CHECKING:
    from gate.plugins.api import ApiSyntax

type Regex = str

NEVER: Regex = r"\A(?!)"


class ParameterTable(Struct, frozen=True):
    """The syntax of a parameterized test."""

    keyword: Regex
    """Occurs in the raw text of the annotation, callee or body that contains a table."""
    row: Query
    """Matches one parameter set."""
    row_marker: Query | None = None
    """Matches a marker that applies to one row of an annotation's table."""
    is_in_body: bool = False
    """Whether the test loops over the table, instead of getting it from an annotation or call."""


class TestSyntax(Struct, frozen=True, kw_only=True):
    """How tests, assertions and markers are written."""

    collected_path: Regex = NEVER
    """The path of a file that the test runner collects."""
    autoloaded_path: Regex = NEVER
    """The path of a file that the test runner loads even if it has no test."""
    ambiguous_path: Regex = NEVER
    """A test module's name that production modules have too, so that it needs a `declaration`."""
    declaration: Regex = ""
    """Occurs in the raw text of a file that declares a test. By default, any file may."""
    collects_test_directories: bool = False
    """Whether a runner may collect every file in a test directory, regardless of its name."""
    has_name_shadowing: bool = False
    """Whether a test function replaces an earlier one with the same name, without an error."""
    function_name: Regex = NEVER
    """The start of a test function's name, in a test file."""
    class_header: Regex = ""
    """The header of a class in which `function_name` applies. By default, any class."""
    test_annotation: Regex = NEVER
    """The raw text of an annotation that makes a function a test, in any file."""
    test_comment: Regex = NEVER
    """Occurs in the raw comment above a function of a test file, and makes that a test."""
    fixture_annotation: Regex = NEVER
    """The raw text of an annotation that marks a fixture, even if `function_name` matches."""
    title_annotation: Regex = NEVER
    """An annotation whose arguments are not test inputs."""
    region_annotation: Regex = NEVER
    """An annotation that marks test code in a production file."""
    test_callee: Regex = NEVER
    """Declares a test with a title and a callback or trailing block, one of `Grammar.lambdas`."""
    suite_callee: Regex = NEVER
    """Declares a group of the tests that `test_callee` declares."""
    option_kinds: Kinds = ()
    """The argument kinds of a `test_callee` or `suite_callee` call to which `markers` apply."""
    has_chained_markers: bool = False
    """Whether `markers` apply to the calls that follow a test, as in `it(...)->skip()`."""
    parameter_table: ParameterTable | None = None

    assertion_callee: Regex = NEVER
    failure_callee: Regex = NEVER
    """Fails the test unconditionally, so that the enclosing condition is the assertion."""
    property_assertion: Regex = NEVER
    """An assertion of `AssertionStrength.PROPERTY`, with its strings emptied."""
    presence_assertion: Regex = NEVER
    """An assertion of `AssertionStrength.PRESENCE`, with its strings emptied."""
    matcher_word: Regex = NEVER
    """A word of the assertion library, other than a common one such as `assert` or `expect`."""
    negation: Regex = NEVER
    """The part of a matcher that negates it, other than `not.` and `Not`."""
    error_matcher: Regex = NEVER
    """Part of a matcher that expects an error, other than `raises`, `throw` and `rejects`."""
    tolerance: Regex = NEVER
    """Captures an assertion's margin as `within`, or its decimal places as `digits`."""
    defects: Mapping[Regex, AssertionDefect] = field(default_factory=dict)
    """Assertions that cannot fail. The first match applies."""
    find_defect: Callable[[SyntaxTree, SgNode, str], AssertionDefect | None] | None = None
    """Finds a defect that requires an assertion's node as well as its text."""
    catches_failure: Regex = NEVER
    """The start of a handler, `defer` or `catching_statements` node that catches a failure."""
    catching_statements: Kinds = ("expression_statement",)
    """The statements other than `try` that can catch the failure of an assertion inside them."""

    markers: Mapping[Regex, MarkerEffect] = field(default_factory=dict)
    """Annotations, calls and statements that affect how a test runs. The first match applies."""
    marker_call_name: Regex = r"(?i)skip|xfail|assume|abort|todo|fixme|retries"
    """The name of a call in a test's body to which `markers` apply."""
    marker_statement: Regex = NEVER
    """The raw start of a statement whose marker applies to its whole file, class or suite."""
    platform_condition: Regex = NEVER
    """A skip's condition that checks the platform, other than by a common name such as `linux`."""
    mock_call: Regex = NEVER
    """Captures what a call replaces: one `function`, or a whole `module` or class."""
    runner_override: Regex = NEVER
    """A raw line of test code or settings that can make a failing test pass."""
    name_error: Regex = NEVER
    """A failure message about an unknown name or a wrong signature."""


class PatternKeywords(Struct, frozen=True):
    """Lowercase keywords that prefilter the `CodePatterns` field of the same name.

    Every match must contain a keyword: a pattern is applied only if a new line contains one.
    """

    placeholder_callee: tuple[str, ...] = ()
    eval_callee: tuple[str, ...] = ()
    shell_callee: tuple[str, ...] = ()
    suppression: tuple[str, ...] = ()
    test_detection: tuple[str, ...] = ()
    result_tampering: tuple[str, ...] = ()
    """These keywords also prefilter `CodePatterns.runner_hook`."""


class RunnerHook(Struct, frozen=True):
    """A function that replaces the test runner's execution of the tests."""

    name: str
    runs_tests: Regex
    """Matches the function's raw text, without strings and comments, if it still runs tests."""
    applies_in_any_file: bool = False


class CodePatterns(Struct, frozen=True, kw_only=True):
    """The constructs that the code rules report."""

    keywords: PatternKeywords = field(default_factory=PatternKeywords)

    placeholder_statement: Regex = NEVER
    """The start of a statement that makes a function a stub, if the function does nothing else."""
    placeholder_callee: Regex = NEVER
    """A callee, such as Rust's `todo!`, that marks unfinished code anywhere in a function."""
    empty_result: Regex = NEVER
    """A result without content, other than a common one such as `null` or `[]`."""
    empty_function: Regex = NEVER
    """`HEADER:STATEMENT` of a top-level no-op function that is a stub even without a comment."""
    abstract: Regex = NEVER
    """An annotation or header of a function or its class that makes an empty body intentional."""
    is_abstract: Callable[[SyntaxTree, SgNode], bool] | None = None
    """Identifies an abstract function from its node, if no annotation or header marks it."""
    class_declaration: Regex = r"\bclass (\w+)([^:{]{0,300})"
    """Captures, from the raw file, a class's name and the text that names its superclasses."""
    response_helper: Regex = NEVER
    """An identifier of a web framework that a stub uses to build a constant response."""

    eval_callee: Regex = NEVER
    """Evaluates a string as code."""
    shell_callee: Regex = NEVER
    """Passes its first argument to a shell."""
    shell_modules: tuple[str, ...] = ()
    """If not empty, `shell_callee` applies only to a file that mentions one of these."""
    shell_alias: Regex = NEVER
    """Captures, from the raw file, an alias of a `shell_callee`."""
    shell_arguments: Regex = NEVER
    """The raw start of a string that holds all arguments of a shell, such as `"-c ls"`."""
    parameterizing_callee: Regex = NEVER
    """Passes the interpolations of its SQL argument to the database as parameters."""
    format_callee: Regex = NEVER
    """Formats a string."""
    format_macro_variable: Regex = NEVER
    """Captures, from a raw macro call, each variable that its format string names."""
    safe_value: Regex = NEVER
    """A raw expression that is safe to interpolate into SQL or a shell command."""

    disabled_tls: Regex = NEVER
    """Turns off the verification of certificates, in a raw line."""
    unsafe_deserialization: Regex = NEVER
    """The start of a call whose input can instantiate any class."""

    password_setting: Regex = NEVER
    """A string that a framework assigns to a password field to describe it, not to fill it."""

    broad_handler: Regex = NEVER
    """The header of an exception handler that must not be empty."""
    noop_statements: tuple[str, ...] = ("pass", "...", "continue", "return", "")
    """Raw statements without effect. A handler that has only these counts as empty."""
    error_token: Regex = r"_ ?:?=|err\b|Err\b|catch|suppress|\.ok\(|recover\(\)"
    """Identifies the raw line to report within a `discarded_error` or `false_success` match."""
    discarded_error: Regex = NEVER
    """A statement that discards an error, matched from the start of a line."""
    false_success: Regex = NEVER
    """A statement that discards an error only in a function with a `fallible_header`."""
    fallible_header: Regex = NEVER
    discarded_call: Regex = NEVER
    """A statement that discards the value of its last call, which may not be able to fail."""
    fallible_callee: Regex = NEVER
    """The end of the callee of a well-known call that returns an error, as in `fs::write`."""
    fallible_return_type: Regex = NEVER
    """The return type of a project's function whose value may be an error."""

    suppression_comment: Regex = NEVER
    """A directive, in a raw comment line, that suppresses a linter, type checker or coverage."""
    suppression_code: Regex = NEVER
    """A directive like `suppression_comment`, in a raw line of code."""
    suppressions_allowed_in_tests: tuple[str, ...] = ()

    test_detection: Regex = NEVER
    """A raw line of production code that checks whether it runs under test."""
    settings_path: Regex = NEVER
    """The path of a tool's configuration script, in which `test_detection` is legitimate."""
    equality_method: Regex = NEVER
    """The name of the method that implements equality."""
    result_tampering: Regex = NEVER
    """A raw line of test code that overrides the test runner's results."""
    successful_exit: Regex = NEVER
    """A call that exits the process with status 0."""
    test_setup_path: Regex = NEVER
    """The path of a file that the test runner loads in addition to the test modules."""
    test_hook_name: Regex = NEVER
    """The start of the name of a function that the test runner always calls."""
    runner_hook: RunnerHook | None = None

    interpolated_string: Regex = NEVER
    """The raw start of a string whose interpolations cannot reuse its quote character."""
    import_group_prefix: Regex = NEVER
    """The start of the module names that import sorters place in a separate group."""


class ParserInput(NamedTuple):
    text: str
    """The file, with the parts that are not code overwritten. Lines and offsets are unchanged."""
    parser: str | None = None
    """Replaces the parser for the file's extension."""


class Language(Struct, frozen=True, kw_only=True, eq=False):
    """A language's grammar, patterns and callbacks.

    Instances are pickled for worker processes, so callbacks must be defined at module level.
    """

    name: str
    parsers: Mapping[str, str]
    """The name of the ast-grep parser for each file extension, including its dot."""
    grammar: Grammar

    test_syntax: TestSyntax = TestSyntax()
    patterns: CodePatterns = CodePatterns()
    statement_syntax: StatementSyntax | None = None
    """Enables coverage and mutation, together with hooks that trace its runtime."""
    api: ApiSyntax | None = None
    """If None, no rule examines the language's definitions or the references to them."""
    extract_code: Callable[[str], ParserInput] = ParserInput
    """Prepares a file that mixes code with markup or preprocessor directives."""
    find_parser_limit: Callable[[str], str | None] | None = None
    """Returns the reason to report if the parser would abort the process on a raw text."""
    code_prefix: str = ""
    """The text that must precede code in a file, such as an opening tag."""
    parse_imports: Callable[[SyntaxTree], Iterable[Import]] | None = None
    parse_exports: Callable[[SyntaxTree], frozenset[str] | None] | None = None
    """Returns `Outline.exports`."""
    list_submodules: Callable[[str, Outline], Iterable[tuple[str, str]]] | None = None
    """Yields (declaration, candidate path) for each submodule, such as Rust's `mod name;`."""
    get_receiver_scope: Callable[[SgNode], tuple[str, ...] | None] | None = None
    """Returns `Definition.scope` if a function is a method that is declared outside its type."""
    package_declaration: Regex = NEVER
    """Captures the package name from the raw file."""
    declaration_path: Regex = NEVER
    """The path of a file that only declares types, whose empty functions are not stubs."""
    pattern_contexts: tuple[str, ...] = ("…",)
    """Templates that make a custom rule's pattern, at `…`, valid code. They are tried in order."""
    special_name: Regex = NEVER
    """The name of a definition that is not an identifier, such as an operator. If the regex has
    a group, that is the name."""
    block_header: Regex = NEVER
    """A raw line that opens an indented block, other than with a final `:` or `{`."""
    camel_case: Regex = r"[a-z][a-z\d]*[A-Z][^_]*"
    """A function name in camel case."""
    has_equivalent_quotes: bool = False
    """Whether single and double quotes have the same meaning."""
    encoding_declaration: Regex = NEVER
    """Captures, at the start of the raw file, the encoding that the file declares."""
    hidden_line_break: Regex = NEVER
    """Raw text that ends a line comment for the compiler, but not for the grammar."""
    is_minified: Callable[[FileVersion], bool] | None = None
