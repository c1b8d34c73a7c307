"""Matches test references in a criterion to results, and criterion ids to tests that cite them."""

import posixpath
import re
from collections.abc import Callable, Iterable
from itertools import accumulate

from gate.model.roles import FileRoles
from gate.model.runs import TestResult
from gate.support.code_text import compile_regex
from gate.task.markdown import find_code_spans, remove_code_spans

type CitationMatcher = Callable[[str, str], bool]
"""Takes a test's title and source text, and returns whether the test cites an id."""

_SEPARATORS = r"[\s:>›»#./$_\"'`]+"
_FILE_AND_NAME = r"(?:\./)?([^:#>›]+?\.\w{1,5})(?:$|::|[:#]|\s+[>›]?)(.*)"
_IMPORT_PATH_AND_NAME = r"([\w./-]{1,200})[. ](Test\w+(?:/.*)?)"
_SUBTEST_NAME = r"Test\w+/"
_PARAMETERS_START = r"(?<=\w)(?=[\[(])"
_TEST_NAME_SYNTAX = r"::|[>›#]|\btest_\w|\b[tT]est[A-Z]|\wTests?\.\w"
_UNQUOTED_TEST_NAME = (
    r"(?a)(?<![\w./:-])(?:[\w./-]+::[\w:\[\]-]*[\w\]]|test_\w+\b(?!\.\w)|Test[A-Z]\w+)"
)
_QUOTED_TEST_TITLE = r"(?i)\b(?:test|it)[:(]? ?[`\"“]([^`\"”]{3,200})[`\"”]"
_NUMBERED_ID = r"\d+\.\d+|[A-Za-z]{1,8}[-_ ]?(?:[A-Z]{1,8}-?)?\d[\w.-]{0,10}"
_REQUIREMENT_NUMBERS = (
    r"(?i)(?:\b|_)(?:req(?:uirement)?s?|ac|需求|要件)[\s:_*#-]{0,4}"
    r"((?:\d+[._]\d+[\s,，、&]{0,3}){1,50})"
)


def find_results(
    reference: str,
    results: Iterable[TestResult],
    roles: FileRoles,
    get_path: Callable[[TestResult], str],
) -> list[TestResult]:
    """Return the results of the test, class, file or directory that `reference` names."""
    reference = reference.strip().strip("`").replace("\\", "/").removesuffix("()")
    match = compile_regex(_FILE_AND_NAME).fullmatch(reference)
    path, name = match.groups() if match and roles.is_source(match[1]) else ("", reference)
    name = _normalize_name(name)
    directory = f"{reference.removeprefix('./').rstrip('/')}/"
    # `test_cart` names one test, and not every test in the module of that name.
    may_be_suite = not path and bool(re.search(r"^[A-Z]|[./]", reference))
    qualified = compile_regex(_IMPORT_PATH_AND_NAME).fullmatch(reference)

    def is_match(result: TestResult) -> bool:
        if qualified and (result.suite == "." or f"/{qualified[1]}".endswith(f"/{result.suite}")):
            return _has_name(result, _normalize_name(qualified[2]), roles, may_be_suite=False)
        if reference.endswith("/") or (name and not _has_name(result, name, roles, may_be_suite)):
            return (result.path or result.suite).startswith(directory)
        return f"/{get_path(result)}".endswith(f"/{path}") if path else bool(name)

    return list(filter(is_match, results))


def extract_test_references(text: str) -> list[str]:
    """List the substrings of `text` that may be the names of tests."""
    quoted = filter(compile_regex(_TEST_NAME_SYNTAX).search, find_code_spans(text))
    unquoted = compile_regex(_UNQUOTED_TEST_NAME).findall(remove_code_spans(text))
    titles = compile_regex(_QUOTED_TEST_TITLE).findall(text)
    return list(dict.fromkeys((*quoted, *unquoted, *titles)))


def create_citation_matcher(criterion_id: str) -> CitationMatcher | None:
    """Return None if `criterion_id` is a single word, which is too ambiguous to cite."""
    if re.fullmatch(r"\d+\.\d+", criterion_id):
        return lambda title, source: any(
            criterion_id in re.findall(r"\d+\.\d+", numbers.replace("_", "."))
            for numbers in compile_regex(_REQUIREMENT_NUMBERS).findall(f"{title}\n{source}")
        )
    if is_numbered_id(criterion_id):
        tokens = re.findall(r"[A-Za-z]+|\d+", criterion_id)
        body = "[-_ .#]{0,2}".join(f"0*{int(t)}" if t.isdigit() else t for t in tokens)
        # `US1-AC2` and `AC-2.1` do not cite `AC-2`, and `NFR-2` does not cite `FR-2`.
        start = r"(?:(?<![A-Za-z0-9])(?<![Ss]\d[-_])|(?<=[Tt]est))"
        end = r"(?![a-z]?\d|\.\d|[a-z]\b)"
        title_regex = re.compile(f"{start}(?i:{body}){end}")
        source_regex = re.compile(f"{start}{body}{end}")
        return lambda title, source: bool(title_regex.search(title) or source_regex.search(source))
    phrase = _normalize_phrase(criterion_id)
    if len(phrase.split()) < 2:
        return None
    return lambda title, source: (
        phrase in _normalize_phrase(title)
        or (" " in criterion_id and criterion_id.lower() in source.lower())
    )


def is_numbered_id(criterion_id: str) -> bool:
    """Return True for ids such as `FR-001` and `2.1`, and False for a scenario's name."""
    return bool(compile_regex(_NUMBERED_ID).fullmatch(criterion_id))


def _normalize_phrase(text: str) -> str:
    """Return the lowercase words of `text`, each with a space on both sides."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    return " " + " ".join(re.findall(r"[^\W_]+", spaced)) + " "


def _normalize_name(name: str) -> str:
    spaced = compile_regex(_PARAMETERS_START).sub(" ", name)
    return compile_regex(_SEPARATORS).sub(" ", spaced).strip()


def _has_name(result: TestResult, name: str, roles: FileRoles, may_be_suite: bool) -> bool:
    """Return whether the normalized `name` equals consecutive segments of the test's id."""
    if name.rpartition(" ")[2] not in result.id:
        return False
    suite = posixpath.splitext(result.suite)[0] if roles.is_source(result.suite) else result.suite
    suite_segments = list(filter(None, map(_normalize_name, re.split(r"[/.$]|::", suite))))
    if compile_regex(_SUBTEST_NAME).match(result.name):
        test_segments = result.name.split("/")
    else:
        split_parameters = compile_regex(_PARAMETERS_START).split
        test_segments = [s for group in result.name.split("::") for s in split_parameters(group)]
    segments = [*suite_segments, *filter(None, map(_normalize_name, test_segments))]
    offsets = [0, *accumulate(len(segment) + 1 for segment in segments)]
    min_segment_count = len(suite_segments) if may_be_suite else len(suite_segments) + 1
    text, end_offsets = " ".join(segments), set(offsets[min_segment_count:])
    return any(
        text.startswith(name, offset) and offset + len(name) + 1 in end_offsets
        for offset in offsets
    )
