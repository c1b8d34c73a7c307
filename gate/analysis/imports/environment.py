"""The project indexes and import resolvers of all ecosystems, for one tree."""

from collections.abc import Callable, Collection

from gate.model.manifest import Manifest
from gate.model.outline import Outline
from gate.model.tree import FileTree
from gate.plugins.import_resolver import ImportResolver
from gate.plugins.project_index import ProjectIndex
from gate.plugins.registry import Registry


class ImportEnvironment:
    def __init__(
        self,
        tree: FileTree,
        registry: Registry,
        get_outline: Callable[[FileTree, str], Outline | None],
        changed_paths: Collection[str] = (),
    ) -> None:
        self.indexes: list[ProjectIndex] = []
        self.resolvers: list[ImportResolver] = []
        self._resolvers_by_language: dict[str, ImportResolver] = {}
        self._get_language = registry.get_language
        for ecosystem in registry.ecosystems:
            index = ProjectIndex(
                tree,
                manifest_parsers=ecosystem.manifest_parsers,
                lock_files=ecosystem.lock_files,
                get_language=registry.get_language,
                get_outline=get_outline,
            )
            self.indexes.append(index)
            if ecosystem.import_resolver:
                resolver = ecosystem.import_resolver(index, changed_paths)
                self.resolvers.append(resolver)
                for language in ecosystem.languages:
                    self._resolvers_by_language[language.name] = resolver

    def get_resolver(self, path: str) -> ImportResolver | None:
        """Return the resolver for the source file `path`, or None if its language has none."""
        language = self._get_language(path)
        return self._resolvers_by_language.get(language.name) if language else None

    def resolve_import(self, path: str, module: str) -> list[str]:
        """List the project's files that `module` can refer to in the source file `path`."""
        resolver = self.get_resolver(path)
        return resolver.resolve_module(path, module) if resolver else []

    def get_manifest_index(self, path: str) -> ProjectIndex | None:
        """Return the index of the ecosystem in which `path` is a manifest."""
        return next((index for index in self.indexes if index.manifest_parsers.get(path)), None)

    def read_manifest(self, path: str) -> Manifest | None:
        index = self.get_manifest_index(path)
        return index.read_manifest(path) if index else None
