"""Finds the packages, package sources and install scripts that a change adds to a project."""

import re
from collections import defaultdict
from collections.abc import Iterator
from copy import replace
from functools import cache, cached_property
from posixpath import basename

from gate.analysis.context import AnalysisContext
from gate.model.change import FileChange
from gate.model.facts.imports import DependencyChange, DependencyChangeKind
from gate.model.manifest import Manifest
from gate.model.roles import is_sample
from gate.model.task import Task
from gate.plugins.project_index import ProjectIndex
from gate.support.config_files import normalize_words


def find_dependency_changes(context: AnalysisContext) -> tuple[DependencyChange, ...]:
    """Report each new package once, unless the task names it."""
    if not context.policy.is_enabled("dependency-added"):
        return ()
    requested_names = _extract_mentioned_names(context.task)
    reported_packages = set()
    get_added_lines = cache(lambda path: AddedLineIndex(context.change.by_path[path]))
    changes = []
    for change in iter_dependency_changes(context):
        if change.kind is DependencyChangeKind.NEW_PACKAGE:
            if change.name in reported_packages or _get_aliases(change.name) & requested_names:
                continue
            reported_packages.add(change.name)
        line, line_text = get_added_lines(change.path).find_line(change.value)
        changes.append(replace(change, line=line, line_text=line_text))
    return tuple(changes)


def iter_dependency_changes(context: AnalysisContext) -> Iterator[DependencyChange]:
    """Yield every change, whatever the task and the policy say, without its line."""
    for file in context.change.files:
        is_code = context.roles.is_source(file.path) and not context.roles.is_manifest(file.path)
        if file.new and not is_code and not is_sample(file.path):
            yield from _compare_manifest(context, file)
            yield from _compare_lock_file(context, file)


def _compare_manifest(context: AnalysisContext, file: FileChange) -> Iterator[DependencyChange]:
    path = file.path
    base_index = context.base_imports.get_manifest_index(path)
    head_index = context.head_imports.get_manifest_index(path)
    if not (base_index and head_index and (new := head_index.read_manifest(path))):
        return
    if new.parse_error:
        yield DependencyChange(DependencyChangeKind.UNREADABLE_MANIFEST, path, "", new.parse_error)
    old = (file.old and context.base_imports.read_manifest(file.old.path)) or Manifest()
    if old.parse_error:
        return

    added_names = sorted(new.dependencies - old.dependencies)
    known_names = _collect_known_packages(base_index, head_index) if added_names else set()
    for name in added_names:
        if _remove_major_version(name) not in known_names:
            yield DependencyChange(DependencyChangeKind.NEW_PACKAGE, path, name, name)
    for source, value in new.sources.items():
        if source not in old.sources:
            yield DependencyChange(source.kind, path, source.name, value)


def _compare_lock_file(context: AnalysisContext, file: FileChange) -> Iterator[DependencyChange]:
    for ecosystem in context.registry.ecosystems:
        if basename(file.path) in ecosystem.lock_files.names:
            for host in ecosystem.lock_files.find_new_hosts(file):
                yield DependencyChange(
                    DependencyChangeKind.NEW_LOCK_FILE_HOST, file.path, host, host
                )


def _collect_known_packages(base: ProjectIndex, head: ProjectIndex) -> set[str]:
    """Return the dependencies of all manifests in `base`, and the project's packages in `head`."""
    names = {name for manifest in base.manifests.values() for name in manifest.dependencies}
    names |= {manifest.name for manifest in head.manifests.values()}
    return set(map(_remove_major_version, names))


def _remove_major_version(name: str) -> str:
    """A suffix such as `/v2` names another version of the same package."""
    return re.sub(r"(?<=.)/v\d+$", "", name)


def _extract_mentioned_names(task: Task | None) -> set[str]:
    if task is None:
        return set()
    descriptions = [part.description for parts in (task.criteria, task.subtasks) for part in parts]
    words = re.findall(r"[@\w][\w./:-]*", " ".join([task.goal, *task.in_scope, *descriptions]))
    return {alias for word in words for alias in _get_aliases(word)}


def _get_aliases(name: str) -> set[str]:
    """Return the full and the short name: a task may call `github.com/google/uuid` "uuid"."""
    short_name = re.split("[/:]", re.sub(r"/v\d+$|[.:]$", "", name))[-1]
    return {normalize_words(name), normalize_words(short_name)}


class AddedLineIndex:
    """A file's added lines by word, since a change may add thousands of packages."""

    def __init__(self, file: FileChange) -> None:
        self._file = file

    def find_line(self, value: str) -> tuple[int | None, str]:
        """Return the number and text of the line with `value`, ignoring case and punctuation."""
        query = normalize_words(value if " " in value else value.rpartition(":")[2])
        lines_by_word = (self._lines_by_word.get(word, []) for word in query.split())
        for number, text, normalized_text in min(lines_by_word, key=len, default=[]):
            if query in normalized_text:
                return number, text
        return self._file.first_line, value

    @cached_property
    def _lines_by_word(self) -> dict[str, list[tuple[int, str, str]]]:
        lines = defaultdict(list)
        for number, text in self._file.get_added_lines().items():
            normalized_text = normalize_words(text)
            for word in set(normalized_text.split()):
                lines[word].append((number, text, normalized_text))
        return lines
