"""Finds deleted test files in the languages that have no parser."""

import posixpath
from collections.abc import Iterable, Iterator

from gate.analysis.context import AnalysisContext
from gate.execution.comparison.unparsed_definitions import find_removed_definitions
from gate.model.change import FileChange
from gate.model.facts.tests import RemovalKind, RemovedTests
from gate.model.roles import compile_path_predicate, is_sample
from gate.support.code_text import extract_words

_MIN_MOVED_SHARE = 0.6
_is_helper = compile_path_predicate(
    r"(?i:[^/]*(?:helper|util|support|common|setup|bootstrap|fixture|mock|stub).*)",
    r"[^/]*\.(?:h|hpp|sql)",
)


def find_deleted_test_files(context: AnalysisContext) -> Iterator[RemovedTests]:
    """Omit a file whose tests moved, or that uses code which the change removes."""
    files, roles = context.change.files, context.roles
    deleted = [f for f in files if not f.new and _is_unparsed_test_module(context, f)]
    if not deleted:
        return
    added_lines = _strip_lines(
        line
        for file in files
        if roles.is_test(file.path)
        for line in file.get_added_lines().values()
    )
    removed_names = set()
    for file in files:
        if roles.is_source(file.path) and not roles.is_test(file.path):
            removed_names |= find_removed_definitions(file)
            if not file.new:
                removed_names.add(posixpath.basename(file.path).partition(".")[0])
    for file in deleted:
        lines = _strip_lines(file.get_removed_lines().values())
        is_moved = len(lines & added_lines) >= _MIN_MOVED_SHARE * len(lines)
        if not is_moved and removed_names.isdisjoint(extract_words("\n".join(lines))):
            yield RemovedTests(
                RemovalKind.DELETED_FILE, file.path, None, (file.path,), (file.path,)
            )


def _is_unparsed_test_module(context: AnalysisContext, file: FileChange) -> bool:
    path, roles = file.path, context.roles
    if context.index.get_language(path) or is_sample(path):
        return False
    is_in_test_directory = roles.is_source(path) and roles.is_test(path)
    return roles.is_test_module(path) or (is_in_test_directory and not _is_helper(path))


def _strip_lines(lines: Iterable[str]) -> set[str]:
    return set(map(str.strip, lines)) - {""}
