"""Rust's public API: the `pub` items that are reachable from the root of a library crate."""

from functools import cache
from posixpath import dirname, join

from msgspec import Struct

from gate.model.outline import Outline
from gate.plugins.api import ApiSyntax, Distribution, Exports, PackageKind, ProjectModules
from gate.support.code_text import compile_regex

_REEXPORT = r"(?m)^pub use ([^;]{0,5000}+);"
_GLOB_REEXPORT = r"(?m)^pub use (?:\w++::)*?(\w++)::\*"
_PUBLIC_MODULE = r"(?m)(?<!#\[doc\(hidden\)\]\n)^pub mod (\w++);"
_EXPORTED_NAME = r"\b(\w++)\s*+(?=[,}]|\Z)"


class _Interface(Struct, frozen=True):
    reexported_names: frozenset[str]
    globbed_modules: frozenset[str]
    public_modules: frozenset[str]


def _list_exports(_path: str, text: str, _outline: Outline) -> Exports:
    return Exports(_find_reexported_names(text))


def _find_reexported_names(text: str) -> frozenset[str]:
    use_trees = compile_regex(_REEXPORT).findall(text)
    names = {name for tree in use_trees for name in compile_regex(_EXPORTED_NAME).findall(tree)}
    return frozenset(names - {"self", "_"})


class _CrateDistribution(Distribution):
    manifest_name = r"Cargo\.toml"
    # No other crate can import a crate that is built only as a native library.
    application_manifest = r'(?m)^(?:publish *= *false|crate-type *= *\["(?:cdylib|staticlib)"\])'
    internal_path = r"^(?!src/)|^src/(?:bin/|main\.rs)"

    def __init__(self, modules: ProjectModules) -> None:
        super().__init__(modules)
        self._get_interface = cache(self._read_interface)

    def classify_package(self, manifest: str) -> PackageKind:
        source_root = join(dirname(manifest), "src")
        # A crate with both roots usually has a library only so that its tests can import it.
        if join(source_root, "main.rs") in self.tree.paths:
            return PackageKind.APPLICATION
        if join(source_root, "lib.rs") not in self.tree.paths:
            return PackageKind.UNKNOWN
        return super().classify_package(manifest)

    def find_namespace(self, root: str, path: str, name: str) -> str | None:
        """Descend from the crate root until a module re-exports `name`, or is not public."""
        module = join(root, "src")
        relative_path = path.removeprefix(f"{module}/").removesuffix(".rs").removesuffix("/mod")
        for segment in [] if relative_path == "lib" else relative_path.split("/"):
            interface = self._get_interface(module)
            if name in interface.reexported_names or segment in interface.globbed_modules:
                return module
            if segment not in interface.public_modules:
                return None
            module = join(module, segment)
        return module

    def _read_interface(self, module: str) -> _Interface:
        paths = (f"{module}/lib.rs", f"{module}.rs", f"{module}/mod.rs")
        text = next(filter(None, map(self.tree.read_text, paths)), "")
        return _Interface(
            _find_reexported_names(text),
            frozenset(compile_regex(_GLOB_REEXPORT).findall(text)),
            frozenset(compile_regex(_PUBLIC_MODULE).findall(text)),
        )


API = ApiSyntax(
    public=r"(?m)^[ \t]*pub |#\[macro_export",
    private=(
        r"#\[doc\(hidden"
        r"|(?m:^)[ \t]*(?:pub\([\w: ]+\) )?(?:(?:async|const|unsafe) )*"
        r"(?:fn|struct|enum|type) \w+\Z"
    ),
    list_exports=_list_exports,
    distribution=_CrateDistribution,
    implicit_name=r"^(?:main$|_)",
    dynamic_lookup=r"\b(?:paste|concat_idents|include)!",
    builtin_name=r"^(?:Result|Option|String|Vec|Box|drop|size_of|align_of)$",
)
