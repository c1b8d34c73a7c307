"""Evaluates the `exists`, `contains` and `lacks` checks of a criterion's `verify`."""

from collections.abc import Iterator
from posixpath import splitext

from gate.analysis.context import AnalysisContext
from gate.model.change import FileVersion
from gate.model.facts.task import Evidence
from gate.model.roles import FileRoles
from gate.model.task import Verification
from gate.model.tree import FileTree
from gate.support.code_text import decode_text
from gate.support.formatting import format_list
from gate.support.patterns import PathPatterns

_LFS_POINTER = b"version https://git-lfs."


def verify_files(
    verify: Verification, context: AnalysisContext, *, is_self_declared: bool
) -> Iterator[Evidence]:
    for evidence, passes_on_base in _evaluate_checks(verify, context):
        # The author could otherwise choose a check that already passes.
        if is_self_declared and passes_on_base and evidence.status == "met":
            yield Evidence("unverified", f"{evidence.text} That was already true on the base.")
        else:
            yield evidence


def _evaluate_checks(
    verify: Verification, context: AnalysisContext
) -> Iterator[tuple[Evidence, bool]]:
    """Yield the evidence for each check, and whether the check already passes on the base."""
    base, head, renames = context.change.base, context.change.head, context.change.renames
    if verify.exists:
        yield _verify_exists(verify.exists, context), bool(_match_paths(verify.exists, base))
    if not (pattern := verify.search_pattern):
        return
    base_paths, head_paths = (_select_paths(pattern, tree, context) for tree in (base, head))
    selected = set(head_paths)
    old_paths = [*base_paths, *(old for old, new in renames.items() if new in selected)]
    if text := verify.contains:
        passes_on_base = bool(_search_files(text, old_paths, base))
        yield _verify_contains(text, pattern, head_paths, context), passes_on_base
    if text := verify.lacks:
        passes_on_base = bool(old_paths) and not _search_files(text, old_paths, base)
        yield _verify_lacks(text, pattern, base_paths, head_paths, context), passes_on_base


def _verify_exists(pattern: str, context: AnalysisContext) -> Evidence:
    matches = _match_paths(pattern, context.change.head)
    if not matches:
        return Evidence("unmet", f"No file matches `{pattern}`.")
    if all(path in context.index.unanalyzed for path in matches):
        return _create_unanalyzed_evidence(matches)
    return Evidence("met", f"Found {format_list(matches)}.")


def _verify_contains(
    text: str, pattern: str, paths: list[str], context: AnalysisContext
) -> Evidence:
    matches = _search_files(text, paths, context.change.head)
    if not matches:
        return Evidence("unmet", f"`{text}` is in no file of `{pattern}`.")
    if all(_is_unanalyzed(path, context) for path in matches):
        return _create_unanalyzed_evidence(matches)
    return Evidence("met", f"`{text}` is in {format_list(matches)}.")


def _verify_lacks(
    text: str, pattern: str, base_paths: list[str], head_paths: list[str], context: AnalysisContext
) -> Evidence:
    renames = context.change.renames
    old_paths = {renames[path]: path for path in base_paths if path in renames}
    paths = list(dict.fromkeys([*head_paths, *old_paths]))
    if matches := _search_files(text, paths, context.change.head):
        names = [f"{p} (renamed from {old_paths[p]})" if p in old_paths else p for p in matches]
        return Evidence("unmet", f"`{text}` is in {format_list(names)}.")
    if not (paths or base_paths):
        return Evidence("unverified", f"No file matches `{pattern}`.")
    if unanalyzed := [path for path in paths if _is_unanalyzed(path, context)]:
        return _create_unanalyzed_evidence(unanalyzed)
    if targets := _find_move_targets(text, base_paths, context):
        message = f"`{text}` may have moved from a deleted file to {format_list(targets)}."
        return Evidence("unverified", message)
    return Evidence("met", f"`{text}` is in no file of `{pattern}`.")


def _find_move_targets(text: str, base_paths: list[str], context: AnalysisContext) -> list[str]:
    """List the files that gain `text` while a file of the same type that contained it is deleted.

    git reports a rename as a deletion and an addition once half of the content differs.
    """
    change, roles = context.change, context.roles
    deleted = [path for path in base_paths if path not in change.head.paths]
    file_types = {_get_file_type(path, roles) for path in _search_files(text, deleted, change.base)}
    return [
        file.path
        for file in change.files
        if _get_file_type(file.path, roles) in file_types
        and not context.is_task_file(file.path)
        and _count_occurrences(text, file.new) > _count_occurrences(text, file.old)
    ]


def _count_occurrences(text: str, version: FileVersion | None) -> int:
    return decode_text(version.read_bytes()).count(text) if version else 0


def _get_file_type(path: str, roles: FileRoles) -> tuple[bool, str]:
    """Return whether `path` is a test, and its extension ("source" for any source file)."""
    return roles.is_test(path), "source" if roles.is_source(path) else splitext(path)[1]


def _is_unanalyzed(path: str, context: AnalysisContext) -> bool:
    """Return whether `path` is changed, and is unanalyzed, a link or a Git LFS pointer."""
    file = context.change.by_path.get(path)
    if not (file and file.new):
        return False
    is_pointer = not file.new.is_regular or file.new.read_bytes().startswith(_LFS_POINTER)
    return is_pointer or path in context.index.unanalyzed


def _create_unanalyzed_evidence(paths: list[str]) -> Evidence:
    return Evidence("unverified", f"Not analyzed: {format_list(paths)}.")


def _search_files(text: str, paths: list[str], tree: FileTree) -> list[str]:
    return [path for path in paths if text in decode_text(tree.read(path) or b"")]


def _select_paths(pattern: str, tree: FileTree, context: AnalysisContext) -> list[str]:
    """List the paths matching `pattern`, except task files, which quote the searched text."""
    paths = _match_paths(pattern, tree)
    selected = [path for path in paths if not context.is_task_file(path)]
    return selected or [path for path in paths if path == pattern]


def _match_paths(pattern: str, tree: FileTree) -> list[str]:
    patterns = PathPatterns([pattern])
    return [path for path in tree.paths if path in patterns]
