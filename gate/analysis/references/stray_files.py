"""Finds the backups, scratch files, logs and merge leftovers that a change adds."""

from collections.abc import Iterator
from posixpath import basename, dirname, join, splitext

from gate.analysis.context import AnalysisContext
from gate.model.facts.references import StrayFile, StrayKind
from gate.model.roles import compile_path_predicate, is_doc, is_sample
from gate.support.code_text import compile_regex

_PATTERNS = {
    StrayKind.MERGE_LEFTOVER: (
        r"[^/]+\.(?:orig|rej)",
        r"[^/]+[._](?:BACKUP|BASE|LOCAL|REMOTE)[._]\d+(?:\.\w+)?",
    ),
    StrayKind.BACKUP: (r"[^/]+(?:\.(?:bak\d*|backup|old|save)|~)", r"\.[^/]+\.sw[op]", r"#[^/]+#"),
    StrayKind.SCRATCH: (
        r"[^/]+\.(?:tmp|temp)",
        r"^(?:te?mp|scratch|[Uu]ntitled)(?:[-_][\w-]*|\d*)\.\w+",
        r"^\.?(?:te?mp|scratch)/(?!\.|README).*",
    ),
    StrayKind.OUTPUT: (
        r"[^/]+\.(?:log|pid|stackdump)",
        r"nohup\.out|\.DS_Store|Thumbs\.db|\.coverage|\.eslintcache",
        r"^(?:(?:py)?test|lint|build|debug)[-_](?:output|results?|log)\.txt",
    ),
}
_COPY_SUFFIX = r"(?i)(?:[ _-]copy(?: \d+)?|[._-](?:old|bak|backup|orig)| \(?\d\)?)(?=\.\w+$)"
_PREDICATES = {kind: compile_path_predicate(*patterns) for kind, patterns in _PATTERNS.items()}


def find_stray_files(context: AnalysisContext) -> Iterator[StrayFile]:
    candidates = [
        StrayFile(file.path, kind)
        for file in context.change.files
        if file.status in ("added", "renamed")
        and (kind := _classify_file(context, file.path))
        and not (file.old and _classify_name(file.old.path))
        and not _is_conventional(context, file.path, kind)
    ]
    mentions = context.references.search.search_changed_files({file.path for file in candidates})
    for file in candidates:
        # A file is intended if the change also documents it.
        if not any(path != file.path and is_doc(path) for path in mentions.get(file.path, ())):
            yield file


def _classify_name(path: str) -> StrayKind | None:
    return next((kind for kind, matches_path in _PREDICATES.items() if matches_path(path)), None)


def _classify_file(context: AnalysisContext, path: str) -> StrayKind | None:
    original_path = compile_regex(_COPY_SUFFIX).sub("", path)
    if original_path != path and _is_copy_of(context, path, original_path):
        return StrayKind.BACKUP
    return _classify_name(path)


def _is_conventional(context: AnalysisContext, path: str, kind: StrayKind) -> bool:
    """Tests can read files of any name, and a directory can hold logs on purpose."""
    roles, directory = context.roles, dirname(path)
    is_source = roles.is_source(path) or roles.is_source(splitext(path)[0])
    is_test_data = roles.is_test(path) and not (is_source or basename(path).startswith("."))
    if is_test_data or is_sample(path):
        return True
    if kind is not StrayKind.OUTPUT or not directory:
        return False
    siblings = context.change.base.directories.get(directory, ())
    return any(_classify_name(join(directory, name)) is kind for name in siblings)


def _is_copy_of(context: AnalysisContext, path: str, original_path: str) -> bool:
    """Return whether most lines of `path` are in the base's `original_path`."""
    lines = set(context.change.head.read_text(path).split("\n")) - {""}
    original_lines = context.change.base.read_text(original_path).split("\n")
    return 2 * len(lines.intersection(original_lines)) > len(lines)
