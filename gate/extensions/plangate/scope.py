"""Compares the changed files with a task's boundary."""

from collections.abc import Iterable, Sequence

from gate.extensions.plangate.boundary import Boundary
from gate.extensions.plangate.model import (
    AUDIT_DIRECTORY,
    PLAN,
    WORKING_DIRECTORY,
    AspectResult,
    Blocker,
)
from gate.model.roles import FileRoles, is_changelog
from gate.support.formatting import format_count, format_list
from gate.support.patterns import PathPatterns

_MAX_UNPLANNED_FILES = 2


def is_project_file(path: str) -> bool:
    """Return whether `path` is outside PlanGate's metadata."""
    return not path.startswith(f"{WORKING_DIRECTORY}/")


def check_scope(
    boundary: Boundary,
    changed_paths: Sequence[str],
    roles: FileRoles,
    other_boundaries: Iterable[Boundary] = (),
) -> AspectResult:
    """A path that only `other_boundaries` allow is attributed to those tasks, and ignored."""
    allowed = PathPatterns(boundary.allowed)
    allowed_by_others = PathPatterns(p for other in other_boundaries for p in other.allowed)
    if forbidden := _find_forbidden_paths(boundary, changed_paths):
        names = format_list(forbidden)
        message = f"`forbidden_files` in {boundary.work_item_path} closes {names}."
        remedy = "Undo these changes, and make them in a task that allows them."
        return Blocker(f"forbidden files: {names}", message, forbidden[0], remedy).to_result()
    if not allowed:
        return AspectResult("n/a", f"Neither `{PLAN}` nor a work item lists the files to change.")
    project_paths = filter(is_project_file, changed_paths)
    paths = [path for path in project_paths if path in allowed or path not in allowed_by_others]
    if not paths:
        return AspectResult("n/a", f"Nothing of this task changed outside `{WORKING_DIRECTORY}/`.")
    unplanned = [path for path in paths if path not in allowed and not _is_exempt(path, roles)]
    if not unplanned:
        return AspectResult("PASS", f"{format_count(len(paths), 'changed file')}, none unplanned.")
    reason = format_count(len(unplanned), "unplanned file")
    message = f"{reason}: {format_list(unplanned)}."
    if boundary.is_inferred:
        message += f" `{PLAN}` gives files in prose, which may cover them."
    if boundary.is_inferred or len(unplanned) <= _MAX_UNPLANNED_FILES:
        return AspectResult("WARN", message)
    remedy = (
        f"Undo these changes, or list the files in `{PLAN}` and have it approved again. "
        "In a pull request, a plan that is already on the base is the one that counts."
    )
    return Blocker(reason, message, unplanned[0], remedy).to_result()


def _find_forbidden_paths(boundary: Boundary, paths: Iterable[str]) -> list[str]:
    """Return the forbidden `paths`, except the metadata that PlanGate requires a task to write."""
    forbidden = PathPatterns(boundary.forbidden)
    metadata_prefixes = (f"{boundary.task_path}/", f"{AUDIT_DIRECTORY}/")
    matches = (path for path in paths if path in forbidden and path != boundary.work_item_path)
    return [path for path in matches if not path.startswith(metadata_prefixes)]


def _is_exempt(path: str, roles: FileRoles) -> bool:
    return roles.is_test(path) or is_changelog(path) or roles.is_lock_file(path)
