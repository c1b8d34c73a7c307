"""Resolves Rust imports: module files, paths from `crate`, and the nearest Cargo.toml's crates."""

import re
from collections.abc import Iterator
from copy import replace
from posixpath import dirname, join, normpath

from gate.model.change import FileChange
from gate.model.facts.imports import ResolutionError
from gate.model.outline import Import
from gate.plugins.import_resolver import (
    ImportResolver,
    create_export_error,
    create_package_error,
    guess_import_names,
)
from gate.plugins.project_index import ProjectIndex

_BUILTIN_PREFIXES = {"std", "core", "alloc", "proc_macro", "test", "self", "super"}
_DYNAMIC_ITEMS = r"(?m)^(?:pub\S* )?use [^;]{0,2000}\*|^[\w:]++! ?[({\[]|^#\[path\b"
"""A glob import, a top-level macro call or a `#[path]` module can define any name."""
_PUBLIC_ITEM = r"(?m)^pub\S* (?:(?:async|const|unsafe) )*\w+ (\w+)"


class RustResolver(ImportResolver):
    index_module_names = ("mod", "lib")

    def find_errors(self, path: str, statement: Import) -> Iterator[ResolutionError]:
        segments = [*statement.module.split("::"), *statement.names]
        segments = [segment.removeprefix("r#") for segment in segments if segment]
        if not segments or statement.dynamic:
            return
        first_segment = segments[0]
        manifest_path = next(iter(self.index.find_manifests_above(dirname(path))), None)
        if statement.form == "mod":
            yield from self._check_module(path, first_segment, statement.scope)
        elif manifest_path and first_segment == "crate":
            yield from self._check_crate_path(
                path, join(dirname(manifest_path), "src"), segments[1:]
            )
        elif manifest_path and first_segment not in _BUILTIN_PREFIXES and first_segment.islower():
            yield from self._check_external_crate(path, first_segment, manifest_path, statement)

    def find_removed_exports(self, file: FileChange, base: ProjectIndex) -> set[str]:
        return set(re.findall(_PUBLIC_ITEM, "\n".join(file.get_removed_lines().values())))

    def _check_module(
        self, path: str, name: str, scope: tuple[str, ...]
    ) -> Iterator[ResolutionError]:
        # The submodules of `a.rs` are in `a/`, or next to `a.rs` if it is a crate root. Try both.
        sibling_path = join(dirname(path), *scope, name)
        nested_path = join(path.removesuffix(".rs"), *scope, name)
        if not (self._find_module_file(sibling_path) or self._find_module_file(nested_path)):
            owns_directory = path.endswith(("/mod.rs", "lib.rs", "main.rs"))
            module_path = normpath(sibling_path if owns_directory else nested_path)
            may_be_generated = bool(scope) or self.index.may_exist_untracked(f"{module_path}.rs")
            yield self.create_module_error(
                f"mod {name}", name, module_path, may_be_generated=may_be_generated
            )

    def _check_crate_path(
        self, path: str, source_root: str, segments: list[str]
    ) -> Iterator[ResolutionError]:
        if not path.startswith(f"{source_root}/") or path.startswith(f"{source_root}/bin/"):
            return
        module_path, files = source_root, self._list_crate_roots(source_root)
        for segment in segments:
            if not files or segment in ("*", "self"):
                return
            module_path = join(module_path, segment)
            if module_file := self._find_module_file(module_path):
                files = [module_file]
                continue
            if not any(self._may_define(file, segment) for file in files):
                # `#[macro_export]` puts a macro at the crate root, wherever it is defined.
                may_be_macro = len(segments) == 1 and segment.islower()
                yield replace(create_export_error(segment, files[0]), is_certain=not may_be_macro)
            return

    def _check_external_crate(
        self, path: str, name: str, manifest_path: str, statement: Import
    ) -> Iterator[ResolutionError]:
        manifest = self.index.find_manifests_above(dirname(path))[manifest_path]
        crates = {manifest.name, *manifest.importable_names}
        if any(name.replace("_", "") in guess_import_names(crate) for crate in crates):
            return
        source_root = join(dirname(manifest_path), "src")
        # A path may start with any name in scope, or with an alias that the crate root declares.
        binding = rf"(?:\b(?:mod|as|enum|macro_rules!) |::|[{{,]\s*+){re.escape(name)}\b(?!::\w)"
        texts = map(self.index.read_text, (path, *self._list_crate_roots(source_root)))
        if not (
            self._has_other_local_glob(path, statement)
            or self._find_module_file(join(source_root, name))
            or any(re.search(binding, text) for text in texts)
            or not self._is_compiled(path, source_root)
        ):
            yield create_package_error(name, path, manifest_path if manifest.is_complete else None)

    def _is_compiled(self, path: str, source_root: str) -> bool:
        """Return False for a leftover module that its parent no longer declares."""
        crate_roots = self._list_crate_roots(source_root)
        directory, _, name = path.removesuffix(".rs").removesuffix("/mod").rpartition("/")
        parents = crate_roots if directory == source_root else [self._find_module_file(directory)]
        declarations = [self._may_define(parent, name) for parent in parents if parent]
        return path in crate_roots or not declarations or any(declarations)

    def _has_other_local_glob(self, path: str, statement: Import) -> bool:
        outline = self.index.get_outline(path)
        return any(
            "*" in other.names and not (other.scope and other.module == "super")
            for other in (outline.imports if outline else ())
            if other.lines != statement.lines
            and other.module.partition("::")[0] in ("super", "crate", "self")
        )

    def _may_define(self, path: str, name: str) -> bool:
        text = self.index.read_text(path)
        return bool(re.search(rf"\b{re.escape(name)}\b", text) or re.search(_DYNAMIC_ITEMS, text))

    def _find_module_file(self, module_path: str) -> str | None:
        candidates = (f"{module_path}.rs", f"{module_path}/mod.rs")
        return next((path for path in candidates if path in self.tree.paths), None)

    def _list_crate_roots(self, source_root: str) -> list[str]:
        candidates = (join(source_root, "lib.rs"), join(source_root, "main.rs"))
        return [path for path in candidates if path in self.tree.paths]
