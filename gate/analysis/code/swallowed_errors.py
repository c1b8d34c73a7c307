"""Detects empty exception handlers and statements that discard an error."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, partial
from itertools import takewhile

from ast_grep_py import SgNode

from gate.analysis.code.return_types import ReturnTypeIndex
from gate.analysis.context import AnalysisContext
from gate.model.facts.code import CodeIssue, IssueKind
from gate.plugins.nodes import get_line, get_line_range, get_start
from gate.support.code_text import compile_regex, matches_pattern, normalize_code, strip_strings
from gate.syntax.detector import ChangedSource, SyntaxDetector

_WORD = r"[^\W\d]+|[\u3000-\u9fff]"
_CLEANUP_NAME = (
    r"(?i)^_*(?:try_?|safe_?)?(?:a?close|remove|rm(?:tree|dir|_\w+)?|unlink|kill|terminate|dispose"
    r"|destroy|clean_?up\w*|cancel|abort|rollback|shutdown|disconnect|release|unlock|stop|quit|end"
    r"|wait(?:_closed)?|unsubscribe|tear_?down|deleteIfExists|restore\w*|disable_raw_mode"
    r"|(?:close|remove|delete|kill|release)\w*(?:file|dir|root|te?mp|lock|conn|process|listener)\w*)"
    r"(?:_?a?sync|_?all|Quietly)?$"
)
_CLEANUP_FUNCTION = r"(?i)^_*(?:del__|a?exit__|drop|dispose|clean_?up\w*|tear_?down|shutdown)$"
_INFALLIBLE_NAME = (
    r"^(?:if|catch|suppress|ok|Ok|Some|str|Path|join|exists\w*|toString|len"
    r"|(?:is|has)[_A-Z]\w+)$"
)
_FALLBACK_VALUE = r"(?:[^=]*[^=!<>]=(?![=>])|return |.*\(await ).*\.catch\(.*=>(?:null|undefined)\)"
_HANDLED_LATER = r"\w+\.catch\("
"""Marks a promise as handled, so that it can be awaited later."""
_PROPAGATION = r"(?:return Err\(|(?:anyhow::)?bail!|throw\b|raise\b|return\b.*\berr\b)"
_MAX_CONTINUATION_LINES = 5
_MAX_STATEMENT_LENGTH = 500
_MIN_JUSTIFICATION_WORDS = 3


def _detect_empty_handlers(code: ChangedSource) -> Iterator[CodeIssue]:
    source, patterns = code.source, code.source.language.patterns
    is_exempt = cache(partial(_is_exempt, code))  # many handlers can share one long line
    for handler in source.find_all(*source.grammar.handlers):
        span = get_line_range(handler)
        if not code.is_modified(span):
            continue
        statements = source.get_statements(source.get_body(handler))
        is_empty = all(node.text().rstrip(";") in patterns.noop_statements for node in statements)
        if (
            is_empty
            and compile_regex(patterns.broad_handler).search(source.get_header(handler))
            and not is_exempt(span)
            and not _guards_cleanup(code, handler)
            and not code.consume_removed(handler.text())
        ):
            yield code.create_issue(IssueKind.SWALLOWED_ERROR, span)


def _detect_discarded_errors(code: ChangedSource) -> Iterator[CodeIssue]:
    source, token_regex = code.source, compile_regex(code.source.language.patterns.error_token)
    lines_before_deletions = {line - 1 for line in code.deletion_points if line > 1}
    reported_until = 0
    for line in sorted(code.new_lines | lines_before_deletions):
        if line < reported_until or not token_regex.search(source.lines[line - 1]):
            continue
        span = _get_statement_span(source.code_lines, line)
        callee = _find_discarded_callee(code, span)
        if (
            (callee or _discards_error(code, span, line))
            and token_regex.search(source.masked_lines[line - 1])
            and code.is_modified(span)
            and not _is_cleanup_statement(code, span)
            and not _is_exempt(code, range(max(1, span.start - 1), span.stop))
        ):
            reported_until = span.stop
            yield code.create_issue(IssueKind.SWALLOWED_ERROR, range(line, span.stop), callee)


EMPTY_HANDLER_DETECTOR = SyntaxDetector(_detect_empty_handlers)
DISCARDED_ERROR_DETECTOR = SyntaxDetector(_detect_discarded_errors)


def find_discarded_errors(context: AnalysisContext) -> Iterator[CodeIssue]:
    """Yield the detector's issues, without the discarded calls that are not known to fail."""
    issues = context.index.get_results(DISCARDED_ERROR_DETECTOR)
    return_types = ReturnTypeIndex(context, (issue.name for issue in issues if issue.name))
    for issue in issues:
        language = context.index.get_language(issue.path)
        if not issue.name or (language and return_types.is_fallible(issue.name, language)):
            yield issue


def _get_statement(code: ChangedSource, span: range) -> str:
    text = " ".join(code.source.code_lines[span.start - 1 : span.stop - 1])
    return normalize_code(text[:_MAX_STATEMENT_LENGTH])


def _find_discarded_callee(code: ChangedSource, span: range) -> str:
    """Return the callee of the outermost call in `span`, if it is a `discarded_call`."""
    source = code.source
    if not compile_regex(source.language.patterns.discarded_call).match(_get_statement(code, span)):
        return ""
    calls = source.find_all(*source.grammar.calls)
    index = bisect_left(calls, span.start, key=get_line)
    if index == len(calls) or get_line(calls[index]) not in span:
        return ""
    is_macro = calls[index].kind() in source.grammar.macro_calls
    return "" if is_macro else source.parse_call(calls[index]).callee


def _discards_error(code: ChangedSource, span: range, line: int) -> bool:
    patterns, code_lines = code.source.language.patterns, code.source.code_lines
    statement = _get_statement(code, span)
    if compile_regex(f"{_FALLBACK_VALUE}|{_HANDLED_LATER}").match(statement):
        return False
    terminator = ";" if code_lines[span.stop - 2].rstrip().endswith(";") else ""
    if any(map(compile_regex(patterns.discarded_error).match, (statement, statement + terminator))):
        return True
    if not compile_regex(patterns.false_success).match(statement):
        return False
    function = code.enclosing_definitions.get(line)
    fallible_header = compile_regex(patterns.fallible_header)
    return bool(function and fallible_header.search(code_lines[function.lines.start - 1]))


def _guards_cleanup(code: ChangedSource, handler: SgNode) -> bool:
    statement = handler.parent()
    if not statement:
        return False
    guarded_text = code.source.text[get_start(statement) : get_start(handler)]
    ancestor_kinds = {ancestor.kind() for ancestor in statement.ancestors()}
    return "finally_clause" in ancestor_kinds or _is_cleanup(code, guarded_text, get_line(handler))


def _is_cleanup_statement(code: ChangedSource, span: range) -> bool:
    """Return whether `span` releases a resource, or undoes work before an error is propagated."""
    lines = code.source.code_lines
    text = " ".join(lines[span.start - 1 : span.stop - 1])
    if text.rstrip().endswith(":"):  # `with suppress(Exception):`
        indent = len(text) - len(text.lstrip())
        following = lines[span.stop - 1 : span.stop + _MAX_CONTINUATION_LINES]
        text = " ".join(takewhile(lambda line: not line[: indent + 1].strip(), following))
    elif _precedes_propagation(lines, span):
        return True
    return _is_cleanup(code, text, span.start)


def _precedes_propagation(lines: list[str], span: range) -> bool:
    """Return whether the block of `span` ends, within a few lines, by returning an error."""
    first_line = lines[span.start - 1]
    indentation = first_line[: len(first_line) - len(first_line.lstrip())]
    following = lines[span.stop - 1 : span.stop + _MAX_CONTINUATION_LINES]
    block = takewhile(lambda line: line.startswith(indentation), following)
    return any(compile_regex(_PROPAGATION).match(line, len(indentation)) for line in block)


def _is_cleanup(code: ChangedSource, text: str, line: int) -> bool:
    """Return whether the code `text` only releases resources, or is in a function that does."""
    function = code.enclosing_definitions.get(line)
    if function and function.is_function and matches_pattern(_CLEANUP_FUNCTION, function.name):
        return True
    callees = compile_regex(r"\b(\w+)\s*\(").findall(strip_strings(text[:_MAX_STATEMENT_LENGTH]))
    fallible = [name for name in callees if not matches_pattern(_INFALLIBLE_NAME, name)]
    return bool(fallible) and all(matches_pattern(_CLEANUP_NAME, name) for name in fallible)


def _get_statement_span(lines: list[str], line: int) -> range:
    """Extend `line` to its whole call chain, or to the end of the short block that it opens."""
    limit = _MAX_CONTINUATION_LINES
    first = last = line
    while first > max(1, line - limit) and _is_continued(lines[first - 2], lines[first - 1]):
        first -= 1
    while last < min(len(lines), line + limit) and _is_continued(lines[last - 1], lines[last]):
        last += 1
    if lines[last - 1].rstrip().endswith("{"):
        for end, text in enumerate(map(str.strip, lines[last : last + limit]), last + 1):
            if text and not text.startswith("return"):
                return range(first, (end if text.startswith("}") else last) + 1)
    return range(first, last + 1)


def _is_continued(text: str, next_text: str) -> bool:
    return text.rstrip().endswith("=") or next_text.lstrip().startswith(".")


def _is_exempt(code: ChangedSource, span: range) -> bool:
    """Return whether `span` is test code or has a comment that justifies ignoring the error."""
    source, words = code.source, []
    directive_regex = compile_regex(source.language.patterns.suppression_comment)
    for line in span:
        characters = zip(source.lines[line - 1], source.code_lines[line - 1], strict=True)
        comment = "".join(raw if masked == " " else " " for raw, masked in characters).strip()
        if not directive_regex.search(comment) and not compile_regex("TODO|FIXME").search(comment):
            words += compile_regex(_WORD).findall(comment)
    return code.is_test_line(span[-1]) or len(words) >= _MIN_JUSTIFICATION_WORDS
