"""The base class of import resolvers. A resolver reports no error for an ambiguous import."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from functools import cached_property
from posixpath import basename, dirname, splitext
from typing import ClassVar

from gate.model.change import FileChange
from gate.model.facts.imports import ResolutionError, ResolutionErrorKind
from gate.model.outline import Import
from gate.plugins.project_index import ProjectIndex
from gate.support.code_text import compile_regex

_AUXILIARY_DIRECTORY = (
    r"(?:^|/)(?:docs?|examples?|samples?|demos?|bench\w*|scripts?|tools|notebooks?|\.[\w-]+)/"
)
"""Code here is run manually or by other tools, with packages that no manifest lists."""


class ImportResolver(ABC):
    """Resolves one ecosystem's imports in one tree."""

    asset_extensions: ClassVar[tuple[str, ...]] = ()
    """The extensions of files that can be imported but are not in a parsed language."""
    index_module_names: ClassVar[tuple[str, ...]] = ()
    """A file with one of these stems is imported by the name of its directory."""

    def __init__(self, index: ProjectIndex, changed_paths: Collection[str] = ()) -> None:
        """`changed_paths` are the base's paths of the changed files, if `index` is the head's."""
        self.index = index
        self.tree = index.tree
        self._changed_paths = changed_paths

    @abstractmethod
    def find_errors(self, path: str, statement: Import) -> Iterator[ResolutionError]:
        """Yield an error for each unresolved part of `statement`, which is in the file `path`."""

    def resolve_module(self, path: str, module: str) -> list[str]:
        """List the project's files that `module` can refer to when the file `path` imports it.

        The list is empty for an external, missing or unsupported module.
        """
        return []

    def find_removed_exports(self, file: FileChange, base: ProjectIndex) -> set[str]:
        """Return the names that the modified `file` exports in `base` and no longer does."""
        return set()

    def get_module_path(self, path: str) -> str:
        """Return the path, without an extension, by which the file `path` is imported."""
        stem = splitext(path)[0]
        return dirname(path) if basename(stem) in self.index_module_names else stem

    def is_module_removed_with(self, path: str) -> bool:
        """Return whether deleting or renaming the file `path` removes its module."""
        return True

    def create_module_error(
        self, name: str, search_term: str, module_path: str, *, may_be_generated: bool = False
    ) -> ResolutionError:
        """`module_path` is where the module `name` was expected, without an extension."""
        if module_path in self._deleted_modules:
            kind, is_certain = ResolutionErrorKind.REMOVED_MODULE, True
        else:
            kind = ResolutionErrorKind.MISSING_MODULE
            is_certain = not (may_be_generated or self.index.may_exist_untracked(module_path))
        return ResolutionError(kind, name, "", search_term, module_path, is_certain)

    @cached_property
    def _deleted_modules(self) -> set[str]:
        return {
            module_path
            for path in self._changed_paths
            if path not in self.tree.paths
            for module_path in (path, splitext(path)[0], self.get_module_path(path))
        }


def create_export_error(name: str, file: str) -> ResolutionError:
    return ResolutionError(ResolutionErrorKind.MISSING_EXPORT, name, file, name, f"{file}:{name}")


def create_package_error(name: str, importer: str, manifest: str | None) -> ResolutionError:
    """Create the error for the undeclared package `name`, which the file `importer` imports.

    `manifest` is the nearest manifest that must declare `name`. If None, the error is uncertain.
    """
    auxiliary_directory = compile_regex(_AUXILIARY_DIRECTORY)
    return ResolutionError(
        ResolutionErrorKind.UNDECLARED_PACKAGE,
        name,
        container=manifest or "",
        search_term=name,
        target=f"package {name}",
        is_certain=(
            manifest is not None
            and not auxiliary_directory.search(importer, len(dirname(manifest)))
        ),
    )


def guess_import_names(package: str) -> set[str]:
    """Return the names by which `package` is likely to be imported: `PyYAML` gives `yaml`."""
    parts = re.split(r"[-_.]+", package.lower())[:8]
    names = {"".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end)}
    # A distribution's name often has a word that its module lacks: `google-api-python-client`.
    names |= {"".join(parts[:index] + parts[index + 1 :]) for index in range(len(parts))} - {""}
    return names | {re.sub(r"^(?:py|lib)|(?:py|lib|\d+)$", "", name) for name in names}
