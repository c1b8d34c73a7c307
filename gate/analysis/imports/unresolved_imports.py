"""Finds the unresolved imports that a change adds or causes."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from posixpath import basename
from typing import NamedTuple

from gate.analysis.context import AnalysisContext
from gate.analysis.imports.environment import ImportEnvironment
from gate.analysis.imports.removed_names import RemovedName, find_removed_names
from gate.model.facts.imports import ResolutionError, ResolutionErrorKind, UnresolvedImport
from gate.model.outline import Import
from gate.model.roles import is_sample
from gate.plugins.import_resolver import ImportResolver

_MAX_BASE_FILES_PER_TERM = 30
_DEFAULT_EXPORT = "default"
"""Import statements omit this name, so it cannot be a search term."""


class _FailedImport(NamedTuple):
    path: str
    statement: Import
    error: ResolutionError


def find_unresolved_imports(context: AnalysisContext) -> tuple[UnresolvedImport, ...]:
    """Report each missing target once per file."""
    has_code_changes = any(map(context.roles.is_code, context.change.by_path))
    # A criterion such as "no new dependencies" needs them even if the rule is off.
    is_needed = context.policy.is_enabled("phantom-import") or (
        context.task and context.task.criteria
    )
    if not (has_code_changes and is_needed):
        return ()

    @lru_cache(maxsize=1)
    def read_lines(path: str) -> list[str]:
        return context.change.head.read_text(path).split("\n")

    results: dict[tuple[str, str], UnresolvedImport] = {}
    for path, statement, error in _ImportAnalyzer(context).find_new_failures():
        if (path, error.target) not in results:
            lines = read_lines(path)[statement.line - 1 : statement.lines.stop - 1] or [""]
            offset = next((i for i, text in enumerate(lines) if error.search_term in text), 0)
            results[path, error.target] = UnresolvedImport(
                path, statement.line + offset, lines[offset], error
            )
    return tuple(results.values())


class _ImportAnalyzer:
    def __init__(self, context: AnalysisContext) -> None:
        self._change = context.change
        self._base, self._head = context.base_imports, context.head_imports
        self._search = context.references.search
        self._removed_names: set[RemovedName] = set()
        # The failures in changed files, for added and for unchanged import statements.
        self._added_failures: list[_FailedImport] = []
        self._unchanged_failures: list[_FailedImport] = []
        for file in self._change.files:
            self._removed_names.update(find_removed_names(context, file))
            if file.new and file.new.is_regular and not context.index.is_generated(file):
                for failure in self._find_certain_failures(file.path):
                    if not file.added_line_numbers.isdisjoint(failure.statement.lines):
                        self._added_failures.append(failure)
                    elif file.old:
                        self._unchanged_failures.append(failure)

    def find_new_failures(self) -> Iterator[_FailedImport]:
        self._request_search_terms()
        preexisting_targets = self._find_preexisting_targets()
        for failure in self._added_failures:
            if failure.error.target not in preexisting_targets:
                yield failure
        for failure in self._unchanged_failures:
            if self._resolves_in_base(failure, self._change.by_path[failure.path].paths[-1]):
                yield failure
        for path in self._list_possible_importers():
            for failure in self._find_certain_failures(path):
                if self._resolves_in_base(failure, path):
                    yield failure

    def _find_certain_failures(self, path: str) -> list[_FailedImport]:
        if is_sample(path):
            return []
        return [failure for failure in _find_failures(self._head, path) if failure.error.is_certain]

    def _resolves_in_base(self, failure: _FailedImport, base_path: str) -> bool:
        resolver = self._base.get_resolver(failure.path)
        base_errors = resolver.find_errors(base_path, failure.statement) if resolver else ()
        # If the whole module was missing, it is unknown which of its exports were.
        return all(
            error.kind is ResolutionErrorKind.MISSING_EXPORT
            and error.search_term != failure.error.search_term
            for error in base_errors
        )

    def _find_preexisting_targets(self) -> set[str]:
        """Return the targets that are unresolved on the base too, and so presumably external."""
        targets_by_search = defaultdict(set)
        for path, _, error in self._added_failures:
            targets_by_search[error.search_term, self._head.get_resolver(path)].add(error.target)

        preexisting: set[str] = set()
        for (term, resolver), targets in targets_by_search.items():
            for path in self._list_base_paths(term, resolver)[:_MAX_BASE_FILES_PER_TERM]:
                if targets <= preexisting:
                    break
                preexisting.update(error.target for *_, error in _find_failures(self._base, path))
        return preexisting

    def _list_possible_importers(self) -> list[str]:
        """List the unchanged files that may import a removed name."""
        importers = set()
        for term, resolver, module_path in self._removed_names:
            module_importers = set(self._list_base_paths(basename(module_path), resolver))
            if term == _DEFAULT_EXPORT:
                importers |= module_importers
            for path in self._list_base_paths(term, resolver):
                is_in_module = path.startswith(f"{module_path}/")
                if not module_path or is_in_module or path in module_importers:
                    importers.add(path)
        return sorted(importers - self._change.by_path.keys())

    def _request_search_terms(self) -> None:
        terms = {failure.error.search_term for failure in self._added_failures}
        for name in self._removed_names:
            terms |= {name.search_term, basename(name.module_path)}
        self._search.request(terms - {_DEFAULT_EXPORT})

    def _list_base_paths(self, term: str, resolver: ImportResolver | None) -> list[str]:
        """List the base's files of one ecosystem that contain `term`, the changed files first."""
        if term in ("", _DEFAULT_EXPORT):
            return []
        paths = self._search.list_base_paths(term)
        same_ecosystem = (path for path in paths if self._head.get_resolver(path) is resolver)
        return sorted(same_ecosystem, key=lambda path: path not in self._change.by_path)


def _find_failures(environment: ImportEnvironment, path: str) -> Iterator[_FailedImport]:
    resolver = environment.get_resolver(path)
    if resolver and (outline := resolver.index.get_outline(path)):
        for statement in outline.imports:
            if not statement.optional:
                for error in resolver.find_errors(path, statement):
                    yield _FailedImport(path, statement, error)
