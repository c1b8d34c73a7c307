"""Runs the analyzers of `ReferenceFacts`, so that they share one search of the tree."""

from collections.abc import Callable, Iterable
from itertools import filterfalse
from operator import attrgetter
from pathlib import PurePosixPath

from gate.analysis.context import AnalysisContext
from gate.analysis.imports.stale_lock_files import find_stale_lock_files
from gate.analysis.references.dead_code import DeadCodeFinder
from gate.analysis.references.duplicates import DuplicateFinder
from gate.analysis.references.missing_paths import find_missing_paths
from gate.analysis.references.removed_files import RemovedFileFinder
from gate.analysis.references.removed_symbols import RemovedSymbolFinder
from gate.analysis.references.stray_files import find_stray_files
from gate.model.facts.imports import UnresolvedImport
from gate.model.facts.references import BrokenReference, ReferenceFacts


class ReferenceAnalysis:
    """Creating it requests the search terms, and `collect_facts` uses the results."""

    def __init__(self, context: AnalysisContext) -> None:
        def create_finder[T](
            rule_id: str, finder_class: Callable[[AnalysisContext], T]
        ) -> T | None:
            return finder_class(context) if context.policy.is_enabled(rule_id) else None

        self._context = context
        self._files = create_finder("broken-reference", RemovedFileFinder)
        self._dead_code = create_finder("dead-code", DeadCodeFinder)
        self._duplicates = create_finder("duplicate-code", DuplicateFinder)
        # Last, because it usually waits for every file's outline. The others stop at their limits.
        self._symbols = create_finder("broken-reference", RemovedSymbolFinder)

    def collect_facts(self, unresolved_imports: Iterable[UnresolvedImport]) -> ReferenceFacts:
        references = [r for f in (self._files, self._symbols) if f for r in f.find_references()]
        return ReferenceFacts(
            broken_references=_drop_reported_imports(references, unresolved_imports),
            missing_paths=tuple(find_missing_paths(self._context) if self._files else ()),
            dead_definitions=tuple(self._dead_code.find_definitions() if self._dead_code else ()),
            duplicate_functions=tuple(
                self._duplicates.find_duplicates() if self._duplicates else ()
            ),
            stray_files=tuple(find_stray_files(self._context)),
            stale_lock_files=find_stale_lock_files(self._context),
            exceeded_limits=tuple(
                sorted(self._context.references.exceeded_limits, key=attrgetter("rule_id"))
            ),
        )


def _drop_reported_imports(
    references: Iterable[BrokenReference], unresolved_imports: Iterable[UnresolvedImport]
) -> tuple[BrokenReference, ...]:
    """Drop a reference if `phantom-import` reports the same removal in the same file."""
    reported = {(failure.path, failure.error.search_term) for failure in unresolved_imports}

    def is_reported(reference: BrokenReference) -> bool:
        module_path = PurePosixPath(reference.defining_path or reference.target)
        terms = (reference.target, module_path.stem, module_path.parent.name)
        return any((reference.location.path, term) in reported for term in terms)

    return tuple(filterfalse(is_reported, references))
