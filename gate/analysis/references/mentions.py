"""Selects the files whose mention of a removed name or path is a defect."""

from collections.abc import Iterable, Iterator
from itertools import islice

from gate.analysis.context import AnalysisContext
from gate.model.roles import (
    compile_path_predicate,
    is_agent_instructions,
    is_changelog,
    is_doc,
    is_sample,
)

_MAX_FILES_PER_TERM = 200

_is_record = compile_path_predicate(
    r"(?i:[_.]?(?:issues|sprints?|archived?|adrs?|decisions|plans?|specs?|proposals|rfcs?|blog|posts|releases?"
    r"|release[-_]notes|news\w*|changes|backlog|tasks|research|reports?|history|stories)/.*)",
    r"(?i:[^/]*(?:migrat|upgrad|changelog|breaking|\brfc\b|\d{4}-\d\d|plan\b|summary|report|audit|proposal|(?-i:PROGRESS)).*)",
)
"""If it is a document, it describes the past or a plan rather than the current project."""
_is_manual = compile_path_predicate(
    r"(?i:(?:docs?|documentation|guides?|manual|wiki|(?:web)?site|skills)/.*|\.github/.*)",
    r"(?:README|CONTRIBUTING|DEVELOP|INSTALL|ARCHITECTURE)[^/]*",
)
"""Agents leave their work logs in directories of any name, so other documents are not read."""
_is_tool_output = compile_path_predicate(
    r"[^/]*(?:\.log|\.jsonl|(?:output|results?)\.txt)",
    r"\.[^/]+/[^/]+/.*\.json",
    r"(?i:.*summary)\.json",
)
_is_pattern_list = compile_path_predicate(
    r"[^/]*\.\w*ignore", r"\.gitattributes", r"settings\.local\.json", r"[^/]*\.map"
)


def select_maintained_paths(context: AnalysisContext, paths: Iterable[str]) -> Iterator[str]:
    """Yield the first of `paths` that are expected to describe the current project."""
    return islice((path for path in paths if _is_maintained(context, path)), _MAX_FILES_PER_TERM)


def is_new_line(context: AnalysisContext, path: str, line: int) -> bool:
    file = context.change.by_path.get(path)
    return bool(file and line in context.index.get_new_lines(file))


def _is_maintained(context: AnalysisContext, path: str) -> bool:
    roles = context.roles
    is_derived = (
        roles.has_generated_name(path) or roles.is_bundled(path) or roles.is_lock_file(path)
    )
    is_prose = is_doc(path) and not roles.is_source(path)
    is_manual = is_agent_instructions(path) or _is_manual(path) or "/" not in path
    is_history = (
        is_changelog(path)
        or _is_tool_output(path)
        or (is_prose and (_is_record(path) or not is_manual))
    )
    return not (
        is_derived
        or is_history
        or is_sample(path)
        or _is_pattern_list(path)
        or context.is_task_file(path)
    )
