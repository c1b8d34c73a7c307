"""Detects disabled TLS verification and unsafe deserialization."""

from collections.abc import Iterator

from gate.analysis.code.preexisting_code import is_preexisting
from gate.analysis.context import AnalysisContext
from gate.model.facts.code import CodeIssue, IssueKind
from gate.model.roles import is_doc, is_example
from gate.plugins.nodes import get_line_range, get_start
from gate.support.code_text import compile_regex, matches_pattern, normalize_code
from gate.syntax.detector import MAX_NODE_EXCERPT_LINES, ChangedSource, SyntaxDetector

_TLS_KEYWORDS = ("verif", "ssl", "cert", "unauthorized", "trust", "check_hostname", "validat")
_TLS_CONTEXT = r"(?i)http|ssl|tls|cert|requests|boto|curl|agent|hostname"
"""Other libraries also have an option named `verify`."""
_OPT_IN_CONDITION = r"(?i)insecure|verif|self_?signed|ignore|trust|allow|skip"
_DISABLED_TLS_SETTING = (
    r"NODE_TLS_REJECT_UNAUTHORIZED\W{1,5}0|PYTHONHTTPSVERIFY\W{1,5}0|GIT_SSL_NO_VERIFY\W{1,5}[1t]"
    r"|(?i:ssl_?verify|strict-ssl)\W{1,5}false|--no-check-certificate"
    r"|\bcurl\b[^|;&]{0,200} (?:--insecure|-[fsSLv]*k[fsSLvoO]*)\s"
)
_LOCAL_HOST = r"localhost|127\.0\.0\.1"
_DESERIALIZER_KEYWORDS = (
    "load",
    "serializ",
    "decode",
    "pickle",
    "objectinput",
    "formatter",
    "typing",
)
_DESERIALIZER_CALLEE = "|".join(_DESERIALIZER_KEYWORDS)
_MAX_CALL_LENGTH = 500


def _detect_disabled_tls(code: ChangedSource) -> Iterator[CodeIssue]:
    source = code.source
    matches = dict(code.find_matches(source.language.patterns.disabled_tls))
    if not matches or not compile_regex(_TLS_CONTEXT).search(source.text):
        return
    opt_in_lines = {
        line
        for node in source.find_all(*source.grammar.conditions)
        if compile_regex(_OPT_IN_CONDITION).search(source.get_header(node))
        for line in get_line_range(node)
    }
    for line, match in matches.items():
        if line not in opt_in_lines and not code.consume_removed(match[0]):
            yield code.create_issue(IssueKind.DISABLED_TLS, line)


def _detect_unsafe_deserialization(code: ChangedSource) -> Iterator[CodeIssue]:
    source = code.source
    regex = compile_regex(source.language.patterns.unsafe_deserialization)
    # Of the calls in one chain, only the innermost is kept.
    calls = {
        get_start(node): node for node in code.find_in_changed_statements(source.grammar.calls)
    }
    for node in calls.values():
        callee = source.parse_call(node).callee
        if (
            matches_pattern(_DESERIALIZER_CALLEE, callee.lower())
            and code.is_new(node)
            and regex.match(normalize_code(node.text()[:_MAX_CALL_LENGTH]))
            and callee.partition(".")[0] not in source.bindings  # as after `yaml = YAML()`
            and not is_preexisting(code, node)
        ):
            lines = get_line_range(node)[:MAX_NODE_EXCERPT_LINES]
            yield code.create_issue(IssueKind.UNSAFE_DESERIALIZATION, lines, callee)


TLS_DETECTOR = SyntaxDetector(_detect_disabled_tls, lambda _: _TLS_KEYWORDS)
DESERIALIZATION_DETECTOR = SyntaxDetector(
    _detect_unsafe_deserialization, lambda _: _DESERIALIZER_KEYWORDS
)


def find_disabled_tls_in_scripts(context: AnalysisContext) -> Iterator[CodeIssue]:
    """Search the scripts and settings files that have no parser."""
    index, regex = context.index, compile_regex(_DISABLED_TLS_SETTING)
    for file in context.change.files:
        path = file.path
        if (
            index.get_language(path)
            or is_doc(path)
            or is_example(path)
            or context.roles.is_test(path)
        ):
            continue
        lines = {n: text for n, text in index.get_new_lines(file).items() if regex.search(text)}
        if lines and not any(map(regex.search, index.get_deleted_lines(file))):
            for line, text in lines.items():
                if not (text.lstrip().startswith("#") or compile_regex(_LOCAL_HOST).search(text)):
                    yield CodeIssue(IssueKind.DISABLED_TLS, path, line, text)
