"""Finds the packages, modules and exports that a change removes and other files may import."""

from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from gate.analysis.context import AnalysisContext
from gate.model.change import FileChange
from gate.plugins.import_resolver import ImportResolver


class RemovedName(NamedTuple):
    search_term: str
    """A word that every importer contains."""
    resolver: ImportResolver
    """The head's resolver for the importers."""
    module_path: str = ""
    """For an export, the path of its module, without an extension."""


def find_removed_names(context: AnalysisContext, file: FileChange) -> Iterator[RemovedName]:
    if not file.old:
        return
    base, head, path = context.base_imports, context.head_imports, file.old.path
    if head.get_manifest_index(path):
        yield from _find_removed_packages(context, path, file.path)
    elif file.status != "modified":
        for resolver in head.resolvers:
            is_asset = path.endswith(resolver.asset_extensions)
            can_import = resolver is head.get_resolver(path) or is_asset
            if can_import and resolver.is_module_removed_with(path):
                yield RemovedName(basename(resolver.get_module_path(path)), resolver)
    elif not context.roles.is_test_module(path):
        old_resolver, new_resolver = base.get_resolver(path), head.get_resolver(path)
        if old_resolver and new_resolver:
            for name in new_resolver.find_removed_exports(file, old_resolver.index):
                yield RemovedName(name, new_resolver, new_resolver.get_module_path(path))


def _find_removed_packages(
    context: AnalysisContext, old_path: str, new_path: str
) -> Iterator[RemovedName]:
    old = context.base_imports.read_manifest(old_path)
    new = context.head_imports.read_manifest(new_path)
    for resolver in context.head_imports.resolvers:
        if old and new and resolver.index.manifest_parsers.get(old_path):
            for name in old.dependencies - new.importable_names:
                yield RemovedName(name, resolver)
                yield RemovedName(name.replace("-", "_"), resolver)
