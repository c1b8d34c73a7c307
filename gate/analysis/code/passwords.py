"""Detects literal passwords in new production code."""

from collections.abc import Iterator
from typing import NamedTuple

from gate.model.facts.code import CodeIssue, IssueKind
from gate.plugins.nodes import get_line
from gate.support.code_text import compile_regex, unquote
from gate.support.secrets import has_token, is_placeholder, redact
from gate.support.secrets.redaction import (
    BEARER_TOKEN,
    CONNECTION_PASSWORD,
    QUOTED_PASSWORD,
    URL_PASSWORD,
)
from gate.syntax.detector import ChangedSource, SyntaxDetector

_KEYWORDS = (
    "pass", "pwd", "secret", "api_key", "apikey", "getconnection", "postgres", "mysql", "mongodb",
    "redis:", "amqp", "bearer ",
)  # fmt: skip
_EXEMPT_PATH = r"(?i)(?:^|/)(?:docs?|examples?|samples?|locales?|i18n)/"
_PASSWORD_NAME = (
    r"(?i)(?:pass(?:word|wd|phrase)|(?:db|user|admin)_?(?:pwd|pass)|secret(?:_?key)?)\W{0,2}$"
)
_API_KEY_NAME = r"(?i)api_?key\W{0,2}$"
_SECRET_KEY_VALUE = r"(?!pk_|pub)(?=.*\d)[\w+/=-]{20,}"
_LABEL_OR_TEMPLATE = (
    r"(?i)^(?!(?:super|top|my)(?:pass|secret))[a-z_.:/-]*(?:pass|secret|pwd)[a-z_.:/-]*$"
    r"|^(?:required|optional|string|text|hidden|none|null|true|false|invalid|missing)$"
    r"|^(?:android|changeit)$"  # the documented passwords of debug and trust key stores
    r"|(?-i:^(?:[A-Z]+_)+(?:TOKEN|KEY|PAT)$)"  # the name of an environment variable
    r"|[\s{<$%]|^\W+$|[^\x00-\x7f]"
)
_TYPE_CHECK_OR_TERNARY = r"""typeof |\? *["']\w*$"""
"""Precedes a false match, as in `shown ? "password" : "text"`."""
_REMOTE_HOST = r"@(?!127\.|0\.|[\w.-]*(?:example|docker\.internal))[\w-]+\.\w"
_SERVICE_HOST = r"@(?!localhost)[\w-]+(?![\w.-])"
_STRONG_PASSWORD = (
    r"(?!ENC[(\[]|arn:|/)(?=.{12})"
    r"(?:(?=.*\d)(?=.*[A-Z])(?=.*[a-z])(?!.*(?i:passw|secret))|(?:\D*+\d++){4})"
)
_MIN_PASSWORD_LENGTH = 4


class _Candidate(NamedTuple):
    name: str
    """The variable, function or URL scheme that receives `value`."""
    line: int
    value: str


def _detect_passwords(code: ChangedSource) -> Iterator[CodeIssue]:
    if code.source.is_test_file or compile_regex(_EXEMPT_PATH).search(code.source.path):
        return
    candidates = {(c.line, c.value): c for c in (*_search_lines(code), *_search_bindings(code))}
    for name, line, value in candidates.values():
        if compile_regex(code.source.language.patterns.password_setting).fullmatch(value):
            continue
        if _is_password(value) and not code.is_test_line(line) and not code.consume_removed(value):
            yield code.create_issue(IssueKind.LITERAL_PASSWORD, line, name, value)


DETECTOR = SyntaxDetector(_detect_passwords, lambda _: _KEYWORDS)


def _search_bindings(code: ChangedSource) -> Iterator[_Candidate]:
    """Search the strings that are assigned to a name, which can be on another line."""
    for name, nodes in code.source.bindings.items():
        for node in nodes:
            if node.kind() in code.source.grammar.strings and get_line(node) in code.new_lines:
                value = unquote(node.text())
                if _is_secret_assignment(name, value):
                    yield _Candidate(name, get_line(node), value)


def _search_lines(code: ChangedSource) -> Iterator[_Candidate]:
    """Search comparisons, defaults, setters and URLs, with the patterns that redaction uses."""
    source = code.source
    for line in sorted(code.new_lines):
        lowercase = source.lines[line - 1].lower()
        if not any(keyword in lowercase for keyword in _KEYWORDS):
            continue
        text, masked = source.code_lines[line - 1], source.masked_lines[line - 1]
        for match in compile_regex(QUOTED_PASSWORD).finditer(text):
            prefix = text[max(0, match.start() - 60) : match.start()]
            is_in_string = masked[match.start("call" if match["call"] else "link")] == " "
            if is_in_string or compile_regex(_TYPE_CHECK_OR_TERNARY).search(prefix):
                continue
            if match["call"]:
                yield _Candidate(match["call"].partition("(")[0], line, match["value"])
            else:
                name = compile_regex(r"\W").split(prefix)[-1] + match["name"]
                if _is_secret_assignment(name, match["value"]):
                    yield _Candidate(name, line, match["value"])
        for name, value in find_embedded_credentials(text):
            yield _Candidate(name, line, value)


def find_embedded_credentials(text: str) -> Iterator[tuple[str, str]]:
    """Yield the kind and value of each credential in a URL, a connection string or a header."""
    for match in compile_regex(URL_PASSWORD).finditer(text):
        is_remote = compile_regex(_REMOTE_HOST).match(text, match.end())
        is_service = compile_regex(_SERVICE_HOST).match(text, match.end())
        value = match["value"]
        if (is_remote and _is_password(value)) or (is_service and is_strong_password(value)):
            prefix = text[max(0, match.start() - 30) : match.start()]
            yield f"{compile_regex(r'[^\w+]').split(prefix)[-1]}://", value
    for name, pattern in (("Password=", CONNECTION_PASSWORD), ("Bearer", BEARER_TOKEN)):
        values = (match["value"] for match in compile_regex(pattern).finditer(text))
        yield from ((name, value) for value in values if is_strong_password(value))


def is_strong_password(value: str) -> bool:
    """Return whether `value` looks generated, unlike a default for development or a reference."""
    return bool(compile_regex(_STRONG_PASSWORD).match(value)) and _is_password(value)


def _is_secret_assignment(name: str, value: str) -> bool:
    if compile_regex(_PASSWORD_NAME).search(name):
        return True
    is_api_key = compile_regex(_API_KEY_NAME).search(name)
    # `redact` changes a key in a known format. Only the `secret-added` rule handles such keys.
    return bool(
        is_api_key and compile_regex(_SECRET_KEY_VALUE).fullmatch(value) and redact(value) == value
    )


def _is_password(value: str) -> bool:
    if len(value) < _MIN_PASSWORD_LENGTH or compile_regex(_LABEL_OR_TEMPLATE).search(value):
        return False
    return not is_placeholder(value) and not has_token(value)  # `secret-added` reports tokens
