"""The public API of an npm package: the names that its entry points export."""

from collections.abc import Iterator
from copy import replace
from functools import cache
from posixpath import dirname, join
from typing import Any

from gate.model.outline import Outline
from gate.plugins.api import ApiSyntax, Distribution, Exports, PackageKind, ProjectModules
from gate.support.code_text import compile_regex
from gate.support.config_files import load_if_valid

_WILDCARD = "*"
_ENTRY_FIELDS = ("exports", "main", "module", "types", "typings", "source")
_BUILD_DIRECTORY = r"^(?:dist|build|lib|out)/(?:(?:esm?|[cm]js|types|src)/)?"
_EXTENSION = r"(?:\.d)?\.[cm]?[jt]sx?$"
_EXPORT_LIST = r"(?m)^(?:export (?:type )?|module\.exports = )\{([^{}()]*)\}"
_SINGLE_EXPORT = r"(?m)^(?:(?:module\.)?exports\.|export \* as )([\w$]+)(?: =| from)"
_MAX_EXPORTS_DEPTH = 10


def _list_exports(_path: str, text: str, outline: Outline) -> Exports:
    if outline.exports is not None:
        return Exports(outline.exports, is_exhaustive=True)
    names = set(compile_regex(_SINGLE_EXPORT).findall(text))
    for entries in compile_regex(_EXPORT_LIST).findall(text):
        for entry in compile_regex(r"//.*|(?s:/\*.*?(?:\*/|\Z))").sub("", entries).split(","):
            names.update(entry.partition(":")[0].split()[-1:])
    return Exports(frozenset(name for name in names if not name.startswith(("_", "."))))


class _PackageDistribution(Distribution):
    manifest_name = r"package\.json"

    def __init__(self, modules: ProjectModules) -> None:
        super().__init__(modules)
        self._get_targets = cache(self._list_entry_targets)
        self._get_published_names = cache(self._collect_published_names)

    def classify_package(self, manifest: str) -> PackageKind:
        document = self._read_manifest(manifest)
        is_command = "bin" in document and not document.keys() & {"exports", "types", "typings"}
        is_extension = "activationEvents" in document or "contributes" in document
        if document.get("private") or is_command or is_extension:
            return PackageKind.APPLICATION
        has_entry_point = self._get_published_names(dirname(manifest))
        return PackageKind.LIBRARY if has_entry_point else PackageKind.UNKNOWN

    def is_internal(self, path: str, name: str) -> bool:
        # An entry point such as `./*` can publish any file.
        root = self.get_library_root(path)
        has_pattern = root is not None and any(_WILDCARD in t for t in self._get_targets(root))
        return not has_pattern and super().is_internal(path, name)

    def find_namespace(self, root: str, path: str, name: str) -> str | None:
        names = self._get_published_names(root).get(path, ())
        return root if name in names or (_WILDCARD in names and name != "default") else None

    def _read_manifest(self, path: str) -> dict[str, Any]:
        return load_if_valid(self.tree.read(path), path)

    def _collect_published_names(self, root: str) -> dict[str, set[str]]:
        """Follow the re-exports from the entry points of the package in `root`."""
        published = {path: {_WILDCARD, "default"} for path in self._find_entry_points(root)}
        pending = list(published)
        while pending:
            importer = pending.pop()
            for path, names in list(self._iter_reexports(importer, published[importer])):
                if not names <= published.setdefault(path, set()):
                    published[path] |= names
                    pending.append(path)
        return published

    def _iter_reexports(self, path: str, names: set[str]) -> Iterator[tuple[str, set[str]]]:
        """Yield each file from which `path` takes some of the `names` that it exports."""
        outline, text = self.modules.get_outline(path), self.tree.read_text(path)
        if not outline:
            return
        exported_names = _list_exports(path, text, outline).names
        for statement in outline.imports:
            is_reexport = statement.form == "reexport"
            forwarded = set(statement.names) & (
                set(statement.names) if is_reexport else exported_names
            )
            is_alias = statement.form == "require" and _is_module_alias(text, statement.module)
            if _WILDCARD in forwarded or is_alias:
                forwarded = set(names)
            elif _WILDCARD not in names:
                forwarded &= names
            if forwarded:
                for source in self.modules.resolve_import(path, statement.module)[:1]:
                    yield source, forwarded

    def _list_entry_targets(self, root: str) -> list[str]:
        document = self._read_manifest(join(root, "package.json"))
        return list(_iter_strings([document.get(field) for field in _ENTRY_FIELDS]))

    def _find_entry_points(self, root: str) -> Iterator[str]:
        for target in self._get_targets(root) or ["index"]:
            stem = compile_regex(_EXTENSION).sub("", target.removeprefix("./"))
            source_stem = compile_regex(_BUILD_DIRECTORY).sub("", stem)
            for module in dict.fromkeys([f"./src/{source_stem}", f"./{stem}", f"./{source_stem}"]):
                files = self.modules.resolve_import(join(root, "index.js"), module)
                yield from filter(compile_regex(_EXTENSION).search, files)


def _is_module_alias(text: str, module: str) -> bool:
    return any(f"module.exports = require({quote}{module}{quote})" in text for quote in "'\"")


def _iter_strings(value: Any, depth: int = 0) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict) and depth < _MAX_EXPORTS_DEPTH:
        for item in value.values() if isinstance(value, dict) else value:
            yield from _iter_strings(item, depth + 1)


JAVASCRIPT_API = ApiSyntax(
    public=r"(?m)^[ \t]*export (?!default)",
    private=(
        r"\A(?:async )?(?:function|const|let|class|interface|type|enum)\b"
        r"|\bprivate [\w ]*\Z|(?<![\w$])[#_][\w$]*\Z"
    ),
    open_container=r"\bclass\b",
    list_exports=_list_exports,
    distribution=_PackageDistribution,
    argument_binding="untyped",
    module_marker=r"(?m)^(?:import|export)\b|\brequire\(|\bmodule\.exports\b",
    implicit_name=r"^(?:constructor|main|run|handler|(?:de)?activate|up|down|setup|teardown)$",
    implicit_path=(
        r"(?:^|/)(?:app|pages|routes|api|functions|migrations|plugins?|\.[\w-]+)/"
        r"|(?:\.d|\.config|\.stories|middleware|proxy|instrumentation|gatsby-\w+|gulpfile)\.\w+$"
    ),
    dynamic_lookup=r"\bthis\[|\beval\(|\bnew Proxy\(",
    builtin_name=(
        r"^(?:fetch|structuredClone|atob|btoa|crypto|performance|process|global\w*|window|require"
        r"|set(?:Timeout|Immediate)|__(?:dir|file)name|URL\w*|Text(?:En|De)coder|Abort\w+|Promise"
        r"|Request|Response|Headers|FormData|Blob|File|Event\w*|WebSocket|Buffer|Awaited|Omit)$"
    ),
    route_code=(
        r"""\.(?:get|post|put|patch|delete|all|route|use)\(\s*["'`]/"""
        r"|@(?:Get|Post|Put|Patch|Delete|Controller)\("
    ),
    route_path=r"(?:^|/)(?:app/(?:.*/)?route|pages/api/.*)\.[jt]s$",
)
TYPESCRIPT_API = replace(JAVASCRIPT_API, argument_binding="position")
