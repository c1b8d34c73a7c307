"""Resolves Go imports: the standard library, the project's modules, then go.mod's requirements."""

import re
from collections import defaultdict
from collections.abc import Iterator
from copy import replace
from functools import cached_property
from posixpath import basename, dirname, join

from gate.model.facts.imports import ResolutionError
from gate.model.outline import Import
from gate.model.tree import walk_up
from gate.plugins.import_resolver import ImportResolver, create_package_error

_STANDARD_LIBRARY = (
    "C|archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|embed|encoding"
    "|errors|expvar|flag|fmt|go|hash|html|image|index|internal|io|iter|log|maps|math|mime|net|os"
    "|path|plugin|reflect|regexp|runtime|simd|slices|sort|strconv|strings|structs|sync|syscall"
    "|testing|text|time|unicode|unique|unsafe|uuid|weak"
)
_GENERATED_DIRECTORY = r"\b(?:gen|generated|mocks?|\w*pb|proto)\b"


class GoResolver(ImportResolver):
    def find_errors(self, path: str, statement: Import) -> Iterator[ResolutionError]:
        package = statement.module
        if re.fullmatch(_STANDARD_LIBRARY, package.partition("/")[0]) or package.startswith("."):
            return
        manifests = self.index.find_manifests_above(dirname(path))
        nearest = next(iter(manifests), None)
        required_modules = manifests[nearest].importable_names if nearest else frozenset()
        # The module with the longest name owns the package.
        for module in filter(None, walk_up(package)):
            if directories := self._list_package_directories(module, package):
                if not any(map(self._list_go_files, directories)):
                    is_generated = bool(re.search(_GENERATED_DIRECTORY, directories[0]))
                    yield self.create_module_error(
                        package,
                        basename(package),
                        directories[0],
                        may_be_generated=is_generated or module in required_modules,
                    )
                return
            if module in required_modules:
                return
        is_in_module = "//go:build ignore" not in self.index.read_text(path)
        must_be_declared = is_in_module and nearest and manifests[nearest].is_complete
        error = create_package_error(package, path, nearest if must_be_declared else None)
        yield replace(error, search_term=basename(package) or package)

    def resolve_module(self, path: str, module: str) -> list[str]:
        for prefix in filter(None, walk_up(module)):
            if directories := self._list_package_directories(prefix, module):
                return next(filter(None, map(self._list_go_files, directories)), [])
        return []

    def get_module_path(self, path: str) -> str:
        return dirname(path) if path.endswith(".go") else super().get_module_path(path)

    def is_module_removed_with(self, path: str) -> bool:
        return dirname(path) not in self.tree.directories

    def _list_package_directories(self, module: str, package: str) -> list[str]:
        """List where `package` would be in each of the project's modules named `module`."""
        relative_path = package[len(module) + 1 :]
        return [
            join(root, relative_path).rstrip("/") for root in self._module_roots.get(module, ())
        ]

    def _list_go_files(self, directory: str) -> list[str]:
        names = self.tree.directories.get(directory, ())
        return [join(directory, name) for name in names if name.endswith(".go")]

    @cached_property
    def _module_roots(self) -> dict[str, list[str]]:
        roots = defaultdict(list)
        for path, manifest in self.index.manifests.items():
            roots[manifest.name].append(dirname(path))
        return roots
