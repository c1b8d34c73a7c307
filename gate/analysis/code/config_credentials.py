"""Finds literal passwords and bearer tokens in the new lines of settings files."""

from collections.abc import Iterator

from gate.analysis.code.passwords import find_embedded_credentials, is_strong_password
from gate.analysis.context import AnalysisContext
from gate.model.facts.code import CodeIssue, IssueKind
from gate.model.roles import compile_path_predicate, is_doc, is_example, is_sample
from gate.support.code_text import compile_regex

_is_settings_file = compile_path_predicate(
    r"[^/]*\.(?:env|jsonc?|ya?ml|toml|ini|cfg|conf|config|properties|tfvars|sh)",
    r"\.env(?:rc|\.[^/]*)?",
    r"Dockerfile[^/]*",
)
_is_exempt_file = compile_path_predicate(
    r"[^/]*(?i:example|sample|template|\.dist|\btest|openapi|swagger)[^/]*"
)
_VERSION_OR_CALL = r"[~^v]?\d+\.\d|[\w.:]+\("
_KEYWORD = r"(?i)pass|pwd|bearer|://"
_PASSWORD_SETTING = (
    r"""(?i)(?<![\w/.-])(?P<name>[\w.-]{0,60}?pass(?:word|wd))["']? *[=:] *["']?"""
    r"""(?P<value>[^\s"',;]{1,200})"""
)


def find_config_credentials(context: AnalysisContext) -> Iterator[CodeIssue]:
    for file in context.change.files:
        path = file.path
        is_illustration = (
            is_doc(path) or is_example(path) or is_sample(path) or _is_exempt_file(path)
        )
        is_exempt = is_illustration or context.roles.is_test(path)
        if not _is_settings_file(path) or is_exempt:
            continue
        lines = context.index.get_new_lines(file)
        candidates = {n: text for n, text in lines.items() if compile_regex(_KEYWORD).search(text)}
        old_text = file.old.read_text() if file.old and candidates else ""
        for line, text in candidates.items():
            for value, name in _find_credentials(text).items():
                if value not in old_text:
                    yield CodeIssue(IssueKind.LITERAL_PASSWORD, path, line, text, name, value)


def _find_credentials(text: str) -> dict[str, str]:
    """Map each credential in the line `text` to its name."""
    settings = compile_regex(_PASSWORD_SETTING).finditer(text) if "pass" in text.lower() else ()
    names = {m["value"]: m["name"] for m in settings if _is_literal_password(m["value"])}
    return names | {value: name for name, value in find_embedded_credentials(text)}


def _is_literal_password(value: str) -> bool:
    return is_strong_password(value) and not compile_regex(_VERSION_OR_CALL).match(value)
