"""Finds the paths that a workflow or a moved file needs and that the head does not have."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath
from typing import Any

from gate.analysis.context import AnalysisContext
from gate.model.change import FileChange
from gate.model.facts.references import Location, MissingPath
from gate.model.roles import is_sample, is_workflow
from gate.model.tree import FileTree
from gate.support.code_text import compile_regex
from gate.support.config_files import as_list, get_table, load_if_valid

_WORKFLOW_DIRECTORY = ".github/workflows"
_LOCAL_USE = r"""[\s-]*uses: *["']?\./([\w./-]+)["']?\s*(?:#.*)?"""
_SEGMENT = r"""["'][\w./-]+["']"""
_FILE_RELATIVE_PATH = (
    r"Path\(__file__\)(?:\.(?:resolve|absolute)\(\))?(?:\.parent\b|\.parents\[\d\])+"
    rf"(?: / {_SEGMENT})*"
    rf"|(?:join|resolve)\((?:__dirname|import\.meta\.dirname|__dir__)(?:, {_SEGMENT})+"
    rf"|(?:URL|expand_path)\({_SEGMENT}, (?:import\.meta\.url|__dir__)"
    rf"|__DIR__ ?\. ?{_SEGMENT}"
    r"""|dirname "?\$\{?(?:0|BASH_SOURCE\[0\])\}?"?\)"?(?P<suffix>/[\w./-]+)"""
)
"""An expression that locates a path from the directory of the file that contains it."""
_MAX_LINE_LENGTH = 500


def find_missing_paths(context: AnalysisContext) -> Iterator[MissingPath]:
    change = context.change
    workflows = {file.path for file in change.files if file.new and is_workflow(file.path)}
    for file in change.files:
        if file.status in ("deleted", "renamed") and basename(file.paths[-1]).startswith("action."):
            workflows.update(filter(is_workflow, change.head.list_files(_WORKFLOW_DIRECTORY)))
        is_moved = len(set(map(dirname, file.paths))) > 1
        if is_moved and context.roles.is_source(file.path) and not is_sample(file.path):
            yield from _check_moved_file(context, file)
    for path in sorted(workflows):
        if dirname(path) == _WORKFLOW_DIRECTORY:
            yield from _check_workflow(context, path)


def _check_workflow(context: AnalysisContext, path: str) -> Iterator[MissingPath]:
    """Report the first use of each missing local action or reusable workflow."""
    change, text = context.change, context.change.head.read_text(path)
    file, seen_targets = change.by_path.get(path), set()
    for number, line in enumerate(text.split("\n") if "./" in text else (), 1):
        match = "uses:" in line and compile_regex(_LOCAL_USE).fullmatch(line[:_MAX_LINE_LENGTH])
        if not match or (target := normpath(match[1])) in seen_targets:
            continue
        seen_targets.add(target)
        was_missing = not _exists(change.base, target) and (
            not file or (file.old and f"./{target}" in file.old.read_text())
        )
        if not (was_missing or _may_exist(context, target) or _may_create(text, path, target)):
            yield MissingPath(target, Location(path, number, line))


def _may_create(text: str, path: str, target: str) -> bool:
    """Return whether a step before each use of the action `target` can put it in the workspace."""
    if is_workflow(target):  # GitHub reads it from the repository
        return False
    workflow = load_if_valid(text.encode(), path)
    if "workflow_call" in str(workflow.get("on")):  # the workspace is the caller's
        return True
    jobs = get_table(workflow, "jobs").values()
    return not any(_uses_before_creation(get_table(job), target) for job in jobs)


def _uses_before_creation(job: dict[str, Any], target: str) -> bool:
    top_directory = target.partition("/")[0]
    for step in map(get_table, as_list(job.get("steps"))):
        if normpath(str(step.get("uses"))) == target:
            return True
        script = str(step.get("run", ""))
        fetches_files = get_table(step, "with").keys() & {"path", "repository", "ref"}
        if fetches_files or top_directory in script or compile_regex(r"\bgit\b").search(script):
            return False
    return False


def _check_moved_file(context: AnalysisContext, file: FileChange) -> Iterator[MissingPath]:
    """Find the unedited paths that led to something that did not move with the file."""
    head, text = context.change.head, file.new.read_text() if file.new else ""
    if not compile_regex(r"__(?:file|dir|DIR)__|dirname|import\.meta").search(text):
        return
    for number, line in enumerate(text.split("\n"), 1):
        match = compile_regex(_FILE_RELATIVE_PATH).search(line[:_MAX_LINE_LENGTH])
        if not match or number in file.added_line_numbers:
            continue
        relative_path = _parse_relative_path(match)
        target, old_target = (normpath(join(dirname(path), relative_path)) for path in file.paths)
        if target == old_target or not _exists(head, old_target):
            continue
        # Any directory has a parent, so a path without a name must have led to a project's root.
        if relative_path.strip("./"):
            is_broken = not _may_exist(context, target)
        else:
            is_broken = _is_project_root(context, old_target) > _is_project_root(context, target)
        if is_broken:
            yield MissingPath(target, Location(file.path, number, line), old_target)


def _parse_relative_path(match: re.Match[str]) -> str:
    expression = match[0]
    depth = expression.count(".parent") + sum(map(int, re.findall(r"parents\[(\d)", expression)))
    segments = [text[1:-1] for text in re.findall(_SEGMENT, expression)]
    # The first parent of a file is its own directory.
    return "/".join([".", *[".."] * (depth - 1), *filter(None, [match["suffix"]]), *segments])


def _exists(tree: FileTree, path: str) -> bool:
    return path == "." or path in tree.paths or path in tree.directories


def _may_exist(context: AnalysisContext, path: str) -> bool:
    if _exists(context.change.head, path):
        return True
    return not path.startswith("..") and context.head_imports.indexes[0].may_exist_untracked(path)


def _is_project_root(context: AnalysisContext, directory: str) -> bool:
    names = context.change.head.directories.get(directory, ())
    return directory == "." or any(map(context.roles.is_manifest, names))
