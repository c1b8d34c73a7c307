"""Detects new suppression directives and TODO comments."""

from collections.abc import Iterator

from msgspec import Struct

from gate.analysis.context import AnalysisContext
from gate.model.facts.code import CodeIssue, IssueKind
from gate.model.roles import FileRoles, is_changelog, is_doc
from gate.support.code_text import compile_regex, strip_strings
from gate.syntax.detector import ChangedSource, SyntaxDetector

_UNIVERSAL_SUPPRESSION = r"\b(?:NOSONAR|nosemgrep)\b"
_RULE_NAME = r"[\w@][\w@/:.-]*"
_NARROW_SUPPRESSION = (
    rf"""(?:-next-line|-line)?(?:(?<=\()|[\[(:=] ?| (?=\S*[-/\d]))\{{?"?"""
    rf"""(?P<rules>{_RULE_NAME}(?:, ?(?!reason){_RULE_NAME})*)(?P<reason>.*)"""
)
"""The text after a directive that names the rules that it suppresses."""
_REASON = r"[^\W\d]{2,}\W+[^\W\d]{2,}"
_TODO = (
    r"(?:^[\s#/*!<;@-]*|[.;#] +|// *)(?P<word>TODO|FIXME|HACK)\b(?![-./]\w| (?:list|item|app)s?\b)"
    r"|(?<![`\"'\w])(?P<labelled>TODO|FIXME|HACK)(?::|\((?!\)))"
    r"|^[\s#/*!<;-]*(?P<lower>(?i:@todo\b|(?:todo|fixme)(?=:|\(\w+\):)))"
)
_TODO_KEYWORDS = ("todo", "fixme", "hack")
_TODO_PREFIX_LENGTH = 40
_COMMENT_START = r"(?:^|\s)(?:#|//|/\*|--|<!--)|^\s*[*;%]"
_DATA_EXTENSIONS = (".txt", ".json", ".csv", ".patch", ".diff", ".po", ".sample")


class _Todo(Struct, frozen=True):
    tag: str
    prefix: str
    """The start of the text, which is unchanged if the comment is rewrapped."""


def _detect_suppressions(code: ChangedSource) -> Iterator[CodeIssue]:
    patterns = code.source.language.patterns
    directives = {
        line: match
        for line, match in code.find_matches(patterns.suppression_code)
        if code.source.masked_lines[line - 1][match.start()] != " "
    }
    for line, text in code.iter_comment_lines():
        comment_pattern = f"{patterns.suppression_comment}|{_UNIVERSAL_SUPPRESSION}"
        match = compile_regex(comment_pattern).search(text)
        if match and not text[: match.start()].endswith(("`", '"', "'")):
            directives[line] = match
    reported_rules = set()
    for line, directive in sorted(directives.items()):
        name = directive[0].strip("/* (").removeprefix("# ")
        narrow = compile_regex(_NARROW_SUPPRESSION).match(directive.string, directive.end())
        is_allowed = name in patterns.suppressions_allowed_in_tests or bool(
            narrow and _has_reason(code, line, narrow["reason"])
        )
        if (is_allowed and code.is_test_line(line)) or code.consume_removed(
            directive[0], in_comment=True
        ):
            continue
        is_repeated = narrow and (name, narrow["rules"]) in reported_rules
        reported_rules.add((name, narrow and narrow["rules"]))
        kind = IssueKind.REPEATED_SUPPRESSION if is_repeated else IssueKind.SUPPRESSION
        yield code.create_issue(kind, line, name + "]" * name.count("["))


def _has_reason(code: ChangedSource, line: int, trailing_text: str) -> bool:
    """Look for an explanation after a directive, or in a comment beside or above it."""
    source = code.source
    comments = [trailing_text]
    if source.code_lines[line - 1].rstrip().endswith(trailing_text.rstrip()):  # not in a comment
        comments.append(source.lines[line - 1][len(source.code_lines[line - 1].rstrip()) :])
    if line > 1 and not source.code_lines[line - 2].strip():
        comments.append(source.lines[line - 2])
    directive = compile_regex(source.language.patterns.suppression_comment)
    texts = (text[:200] for text in comments if not directive.search(text))
    return any(map(compile_regex(_REASON).search, texts))


def _detect_todos(code: ChangedSource) -> Iterator[CodeIssue]:
    for line, text in code.iter_comment_lines():
        if (todo := _parse_todo(text)) and not code.consume_removed(todo.prefix, in_comment=True):
            yield code.create_issue(IssueKind.TODO_COMMENT, line, todo.tag)


SUPPRESSION_DETECTOR = SyntaxDetector(
    _detect_suppressions, lambda keywords: ("nosonar", "nosemgrep", *keywords.suppression)
)
TODO_DETECTOR = SyntaxDetector(_detect_todos, lambda _: _TODO_KEYWORDS)


def find_todos_in_other_languages(context: AnalysisContext) -> Iterator[CodeIssue]:
    """Search the files that have no parser, assuming the common comment delimiters."""
    index, keyword_regex = context.index, compile_regex(f"(?i){'|'.join(_TODO_KEYWORDS)}")
    for file in context.change.files:
        if index.get_language(file.path) or not _may_have_comments(file.path, context.roles):
            continue
        for line, text in index.get_new_lines(file).items():
            if not keyword_regex.search(text):
                continue
            delimiter = compile_regex(_COMMENT_START).search(strip_strings(text))
            todo = _parse_todo(text[text.find(delimiter[0].strip()) :]) if delimiter else None
            if todo and not any(todo.prefix in old for old in index.get_deleted_lines(file)):
                yield CodeIssue(IssueKind.TODO_COMMENT, file.path, line, text, todo.tag)


def _parse_todo(comment: str) -> _Todo | None:
    match = compile_regex(_TODO).search(comment)
    if not match or not match.lastgroup:
        return None
    prefix = comment[match.start(match.lastgroup) :][:_TODO_PREFIX_LENGTH]
    return _Todo(match[match.lastgroup], prefix.rstrip("*/ "))


def _may_have_comments(path: str, roles: FileRoles) -> bool:
    is_data = path.endswith(_DATA_EXTENSIONS) or roles.is_lock_file(path) or roles.is_test(path)
    return roles.is_source(path) or not (is_data or is_doc(path) or is_changelog(path))
