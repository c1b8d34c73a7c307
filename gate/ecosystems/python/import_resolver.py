"""Resolves Python imports: the standard library, the source roots, then the declared packages."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from copy import replace
from functools import cache, cached_property
from posixpath import basename, commonpath, dirname, join

from gate.analysis.imports.named_exports import NamedExportResolver
from gate.ecosystems.python.module_names import MODULES_BY_PACKAGE, STANDARD_MODULES
from gate.model.facts.imports import ResolutionError, ResolutionErrorKind
from gate.model.outline import Import
from gate.model.tree import walk_up
from gate.plugins.import_resolver import (
    create_export_error,
    create_package_error,
    guess_import_names,
)
from gate.plugins.project_index import ProjectIndex

_MODULE_EXTENSIONS = (".py", ".pyi", ".pyx", ".pyd", ".so", ".c", ".cpp", ".py.in")
_GENERATED_MODULE = r"^_|_pb2|^version$|generated"
_LOCKED_PACKAGE = r'(?m)^name = "([^"\n]++)"|^ {8}"([\w.-]++)": \{'


class PythonResolver(NamedExportResolver):
    """A module path is the path of a package's directory, or of a file without its extension."""

    index_module_names = ("__init__",)

    def __init__(self, index: ProjectIndex, changed_paths: Collection[str] = ()) -> None:
        super().__init__(index, changed_paths)
        self._is_project_package = cache(self._check_project_package)
        self._get_files_by_module = cache(self._group_files_by_module)

    def find_errors(self, path: str, statement: Import) -> Iterator[ResolutionError]:
        level, parts = _split_module(statement.module)
        if level:
            for root in _list_relative_roots(path, level):
                yield from self._find_errors_under(root, parts, statement)
        elif parts and parts[0] not in STANDARD_MODULES:
            yield from self._find_absolute_errors(path, parts, statement)

    def resolve_module(self, path: str, module: str) -> list[str]:
        level, parts = _split_module(module)
        if level:
            roots = _list_relative_roots(path, level)
        else:
            roots = self._list_search_roots(path, parts[0]) if parts else []
            roots.sort(key=lambda root: -len(commonpath([root, path])))
        return next(filter(None, (self._get_import_files(join(r, *parts)) for r in roots)), [])

    def resolve_wildcard(self, path: str, statement: Import) -> list[str]:
        level, parts = _split_module(statement.module)
        if not level and statement.module.partition(".")[0] in STANDARD_MODULES:
            return []
        roots = _list_relative_roots(path, level) if level else walk_up(dirname(path))
        return [file for root in roots for file in self._get_import_files(join(root, *parts))]

    def _find_absolute_errors(
        self, path: str, parts: list[str], statement: Import
    ) -> list[ResolutionError]:
        top_level = parts[0]
        errors_by_root = {
            root: list(self._find_errors_under(root, parts, statement))
            for root in self._list_search_roots(path, top_level)
        }
        if not all(errors_by_root.values()):
            return []
        project_errors = [
            errors
            for root, errors in errors_by_root.items()
            if self._is_project_package(root, top_level)
        ]
        if project_errors:
            return max(project_errors, key=lambda errors: len(errors[0].target))
        if statement.type_only or top_level.lower().replace("_", "") in self._dependency_modules:
            return []
        if errors_by_root:
            return next(iter(errors_by_root.values()))
        return [create_package_error(top_level, path, self._find_manifest(path))]

    def _list_search_roots(self, path: str, top_level: str) -> list[str]:
        """List the directories from which the file `path` may import the module `top_level`."""
        # Besides the source roots, a script can import from its directory, and a test from parents.
        return [
            directory
            for directory in sorted(self._directories_by_module.get(top_level, ()))
            if not self._get_module_files(join(directory, "__init__")) or path.startswith(directory)
        ]

    def _check_project_package(self, root: str, name: str) -> bool:
        """Return whether the project ships the package `name`, so no dependency can provide it."""
        init_path = join(root, name, "__init__")
        project_root = re.sub(r"(?:^|/)(?:src|lib)$", "", root)
        return (
            bool(self._get_module_files(init_path))
            and (not project_root or project_root in map(dirname, self.index.manifests))
            and not self.index.read_words(f"{init_path}.py") & {"__path__", "declare_namespace"}
        )

    def _find_errors_under(
        self, root: str, parts: list[str], statement: Import
    ) -> Iterator[ResolutionError]:
        module_path = root
        for part in parts:
            if self._get_module_files(module_path) and module_path not in self.tree.directories:
                return  # A module can create any submodule at run time, as `six.moves` does.
            module_path = join(module_path, part)
            if not self._module_exists(module_path):
                yield self._create_submodule_error(statement.module, part, module_path)
                return
        files = self._get_import_files(module_path)
        for name in statement.names:
            submodule_path = join(module_path, name)
            if (
                name.startswith(("*", "__"))
                or self._module_exists(submodule_path)
                or any(self.may_export(file, name) for file in files)
            ):
                continue
            if module_path in self.tree.directories:
                yield replace(
                    self._create_submodule_error(name, name, submodule_path),
                    kind=ResolutionErrorKind.MISSING_PACKAGE_MEMBER,
                    container=module_path,
                )
            else:
                yield create_export_error(name, files[0])

    def _create_submodule_error(self, name: str, part: str, module_path: str) -> ResolutionError:
        is_generated = bool(re.search(_GENERATED_MODULE, part))
        error = self.create_module_error(name, part, module_path, may_be_generated=is_generated)
        is_ignored = self.index.may_exist_untracked(f"{module_path}.py")
        return replace(error, is_certain=False) if is_ignored else error

    def _find_manifest(self, path: str) -> str | None:
        manifests = self.index.find_manifests_above(dirname(path))
        has_inline_metadata = "# /// script" in self.index.read_text(path)
        if has_inline_metadata or any(manifest.parse_error for manifest in manifests.values()):
            return None
        return next((name for name, manifest in manifests.items() if manifest.is_complete), None)

    def _module_exists(self, module_path: str) -> bool:
        return module_path in self.tree.directories or bool(self._get_module_files(module_path))

    def _get_import_files(self, module_path: str) -> list[str]:
        """Return the files that an import of `module_path` loads. A package takes precedence."""
        init_files = self._get_module_files(join(module_path, "__init__"))
        return init_files or self._get_module_files(module_path)

    def _get_module_files(self, module_path: str) -> list[str]:
        directory, _, name = module_path.rpartition("/")
        return self._get_files_by_module(directory).get(name, [])

    def _group_files_by_module(self, directory: str) -> dict[str, list[str]]:
        files = defaultdict(list)
        for name in self.tree.directories.get(directory, ()):
            if name.endswith(_MODULE_EXTENSIONS):
                files[name.partition(".")[0]].append(join(directory, name))
        return files

    @cached_property
    def _directories_by_module(self) -> dict[str, set[str]]:
        """The directories that contain a module or a package of each name."""
        directories = defaultdict(set)
        packages: set[str] = set()
        for directory, names in self.tree.directories.items():
            modules = [
                name.partition(".")[0] for name in names if name.endswith(_MODULE_EXTENSIONS)
            ]
            packages.update(walk_up(directory) if modules else ())
            for module in modules:
                directories[module].add(directory)
        for package in packages - {""}:
            directories[basename(package)].add(dirname(package))
        return directories

    @cached_property
    def _dependency_modules(self) -> set[str]:
        """The modules of the dependencies in all manifests, which often share one environment."""
        manifests = self.index.manifests
        packages = {name for manifest in manifests.values() for name in manifest.importable_names}
        lock_files = {file for path in manifests for file in self.index.find_lock_files_above(path)}
        for lock_file in lock_files:
            packages.update(
                map("".join, re.findall(_LOCKED_PACKAGE, self.index.read_text(lock_file)))
            )
        packages -= {manifest.name for manifest in manifests.values()}
        return {
            module
            for package in packages
            for module in (*guess_import_names(package), *MODULES_BY_PACKAGE.get(package, ()))
        }


def _split_module(module: str) -> tuple[int, list[str]]:
    """Return the number of leading dots in `module`, and the components after them."""
    name = module.lstrip(".")
    return len(module) - len(name), name.split(".") if name else []


def _list_relative_roots(path: str, level: int) -> list[str]:
    """List the directory that `level` dots refer to in the file `path`, if it is in the tree."""
    return list(walk_up(dirname(path)))[level - 1 : level]
