"""Finds a constant-time comparison that the change replaces with an ordinary one."""

from collections.abc import Iterator
from itertools import chain

from gate.analysis.context import AnalysisContext
from gate.model.change import FileChange
from gate.model.facts.code import CodeIssue, IssueKind
from gate.support.code_text import compile_regex, extract_identifiers, strip_strings

_CONSTANT_TIME_CALL = (
    r"(?i)\b(compare_digest|timingSafeEqual|constant_?time_?(?:compare|eq\w*)|hmac\.Equal|ct_eq"
    r"|MessageDigest\.isEqual|(?:fixed_length_)?secure_compare|hash_equals|FixedTimeEquals"
    r"|safe_?(?:compare|equals?|str_cmp))\("
)
_CONSTANT_TIME_KEYWORD = r"compare|eq|cmp"
"""Occurs in the lowercase text of every `_CONSTANT_TIME_CALL`, and is much faster to find."""
_ORDINARY_COMPARISON = r"[=!]==?|(?i:\b(?:Sequence)?equals?|strcmp|eql\?)\("
_HARMLESS_COMPARISON = (
    r"(?:\blen\([^()]*\)|\.length|\.len\(\)|\btypeof \w+) *[=!]==?"
    r'|[=!]==? *(?:""|(?:None|null|nil|undefined|\d+)\b)'
)
_COMMON_NAMES = {"if", "not", "return", "const", "let", "var", "self", "this", "err"}


def find_timing_leaks(context: AnalysisContext) -> Iterator[CodeIssue]:
    for file in context.change.files:
        is_production = context.roles.is_source(file.path) and not context.roles.is_test(file.path)
        if is_production and _may_remove_call(file) and not context.index.is_generated(file):
            yield from _compare_hunks(file)


def _may_remove_call(file: FileChange) -> bool:
    removed_text = "\n".join(chain.from_iterable(file.removed_by_hunk))
    return bool(compile_regex(_CONSTANT_TIME_KEYWORD).search(removed_text.lower()))


def _compare_hunks(file: FileChange) -> Iterator[CodeIssue]:
    call_regex = compile_regex(_CONSTANT_TIME_CALL)
    for hunk, old, new in zip(file.hunks, file.removed_by_hunk, file.added_by_hunk, strict=True):
        old_code = "\n".join(map(_strip_comment, old))
        call = call_regex.search(old_code)
        if not call or any(call_regex.search(_strip_comment(text)) for text in new):
            continue
        statement = old_code[old_code.rfind("\n", 0, call.start()) + 1 : call.end() + 200]
        operands = set(extract_identifiers(statement)) - _COMMON_NAMES
        for line, text in enumerate(new, hunk.added.start):
            code = compile_regex(_HARMLESS_COMPARISON).sub(" ", _strip_comment(text))
            is_comparison = compile_regex(_ORDINARY_COMPARISON).search(code)
            if is_comparison and operands.intersection(extract_identifiers(code)):
                yield CodeIssue(IssueKind.TIMING_LEAK, file.path, line, text, call[1])
                break


def _strip_comment(line: str) -> str:
    return compile_regex(r"#|//").split(strip_strings(line[:1000]))[0]
