"""Resolves JavaScript and TypeScript imports: files, tsconfig aliases, then packages."""

import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property, partial
from posixpath import basename, dirname, join, normpath

from gate.analysis.imports.named_exports import NamedExportResolver
from gate.ecosystems.javascript.tsconfig import PathAliases, read_path_aliases
from gate.model.facts.imports import ResolutionError
from gate.model.outline import Import
from gate.model.tree import walk_up
from gate.plugins.import_resolver import create_export_error, create_package_error
from gate.plugins.project_index import ProjectIndex

_BUILTIN_MODULE = (
    "assert|async_hooks|buffer|child_process|cluster|console|constants|crypto|dgram|dns|domain"
    "|diagnostics_channel|events|fs|http|http2|https|inspector|module|net|os|path|perf_hooks"
    "|process|punycode|querystring|readline|repl|stream|string_decoder|sys|timers|tls|trace_events"
    "|tty|url|util|v8|vm|wasi|worker_threads|zlib"
    # Provided by a runtime or a framework.
    "|bun|k6|vscode|electron|meteor|server-only|client-only|@jest/globals"
    "|@(?:site|theme|theme-original|docusaurus|generated|ember|glimmer)/.*"
)
_PACKAGE_NAME = r"(?:@[\w.-]++/)?\w[\w.-]*+(?=/|$)"
_SCRIPT_EXTENSION = r"\.[cm]?[jt]sx?$"
_EXTENSIONS = ".ts .tsx .d.ts .js .jsx .mts .cts .mjs .cjs .json .vue".split()
_PLATFORM_SUFFIXES = ("", ".native", ".ios", ".android", ".web")
_GENERATED_PATH = r"(?:^|/)(?:dist|build|out|node_modules|\+types|\$types)\b|generated|\.gen\b"
_TSCONFIG_NAME = r"[jt]sconfig.*\.json"
_BUNDLER_CONFIG_NAME = r"config\.(?:\w+\.)?[cm]?[jt]s$|^\.babelrc|^deno\.json|^import.?map"
_AMBIENT_MODULE = r"""declare module ["']((?:@[\w.-]+/)?[\w.-]+)"""


class JavaScriptResolver(NamedExportResolver):
    asset_extensions = (".json", ".css", ".vue")
    index_module_names = ("index",)

    def __init__(self, index: ProjectIndex, changed_paths: Collection[str] = ()) -> None:
        super().__init__(index, changed_paths)
        self._get_files = cache(self._find_files)
        self._read_tsconfig = cache(partial(read_path_aliases, self.tree))
        self._get_path_aliases = cache(self._read_path_aliases)
        self._get_bundler_aliases = cache(self._read_bundler_aliases)

    def find_errors(self, path: str, statement: Import) -> Iterator[ResolutionError]:
        module, directory = statement.module.partition("?")[0], dirname(path)
        if ":" in module or "!" in module or module.startswith(("/", "#")):
            return
        if files := self.resolve_module(path, module):
            if statement.form != "require" and "?" not in statement.module:
                for name in statement.names:
                    if name != "*" and not any(self.may_export(file, name) for file in files):
                        yield create_export_error(name, files[0])
        elif not _is_relative(module) and (match := re.match(_PACKAGE_NAME, module)):
            package = match[0]
            if not (
                re.fullmatch(_BUILTIN_MODULE, package) or self._is_provided(package, directory)
            ):
                yield create_package_error(package, path, self._find_manifest(directory))
        else:
            candidates = self._expand_module(directory, module)
            if candidates and not candidates[0].startswith("../"):
                yield self._create_file_error(directory, module, candidates[0])

    def resolve_module(self, path: str, module: str) -> list[str]:
        directory = dirname(path)
        candidates = self._expand_module(directory, module)
        if not _is_relative(module):
            base_urls = (aliases.base_url for aliases in self._get_path_aliases(directory))
            candidates += [normpath(join(base_url, module)) for base_url in base_urls if base_url]
        return next(filter(None, map(self._get_files, candidates)), [])

    def resolve_wildcard(self, path: str, statement: Import) -> list[str] | None:
        if statement.form != "reexport":
            return None
        is_resolvable = _is_relative(statement.module) and ".d." not in path
        return self.resolve_module(path, statement.module) if is_resolvable else []

    def get_module_path(self, path: str) -> str:
        return super().get_module_path(re.sub(r"\.d(?=\.\w+$)", "", path))

    def _expand_module(self, directory: str, module: str) -> list[str]:
        """List the paths that a relative or aliased `module` resolves to in `directory`."""
        if _is_relative(module):
            return [normpath(join(directory, module))]
        return [
            path
            for aliases in self._get_path_aliases(directory)
            for path in aliases.expand_module(module)
        ]

    def _find_files(self, path: str) -> list[str]:
        """List every file that `path` can refer to, since tools differ in which they prefer."""
        path = "" if path == "." else path
        if join(path, "package.json") in self.tree.paths:
            return [join(path, "package.json")]
        # In TypeScript, `./a.js` can refer to `a.ts`.
        stems = dict.fromkeys([path, re.sub(_SCRIPT_EXTENSION, "", path), join(path, "index")])
        files = (
            stem + platform + extension
            for stem in stems
            for platform in _PLATFORM_SUFFIXES
            for extension in _EXTENSIONS
        )
        return [file for file in (path, *files) if file in self.tree.paths]

    def _create_file_error(self, directory: str, module: str, path: str) -> ResolutionError:
        stem = re.sub(_SCRIPT_EXTENSION, "", path)
        may_be_generated = (
            any(aliases.has_root_dirs for aliases in self._get_path_aliases(directory))
            or bool(re.search(_GENERATED_PATH, module))
            or any(map(self.index.may_exist_untracked, (path, f"{stem}.ts", f"{stem}.js")))
        )
        return self.create_module_error(
            module, basename(stem), stem, may_be_generated=may_be_generated
        )

    def _is_provided(self, package: str, directory: str) -> bool:
        names = {package, "@types/" + package.removeprefix("@").replace("/", "__")}
        aliases = {package, package.partition("/")[0]}
        manifests = self.index.find_manifests_above(directory).values()
        lock_files = self.index.find_lock_files_above(directory)
        return (
            any(names & manifest.importable_names for manifest in manifests)
            or package in self._workspace_packages
            or any(names & self.index.read_words(lock_file) for lock_file in lock_files)
            or any(aliases & self._get_bundler_aliases(parent) for parent in walk_up(directory))
            or package in self._ambient_modules
        )

    def _find_manifest(self, directory: str) -> str | None:
        manifests = self.index.find_manifests_above(directory)
        are_complete = all(manifest.is_complete for manifest in manifests.values())
        return next(iter(manifests), None) if are_complete else None

    def _read_path_aliases(self, directory: str) -> list[PathAliases]:
        """Read the tsconfig files in `directory` and its parents, the nearest first."""
        return [
            self._read_tsconfig(join(parent, name))
            for parent in walk_up(directory)
            for name in self.tree.directories.get(parent, ())
            if re.fullmatch(_TSCONFIG_NAME, name)
        ]

    def _read_bundler_aliases(self, directory: str) -> set[str]:
        """Return every word in the bundler configuration in `directory`: any may be an alias."""
        aliases = set()
        for name in self.tree.directories.get(directory, ()):
            if re.search(_BUNDLER_CONFIG_NAME, name):
                text = self.index.read_text(join(directory, name))
                if re.search(r'(?i)alias|mapper|"imports"', text):
                    aliases.update(re.findall(r"@?[\w.-]+", text))
        return aliases

    @cached_property
    def _workspace_packages(self) -> set[str]:
        return {manifest.name for manifest in self.index.manifests.values()}

    @cached_property
    def _ambient_modules(self) -> set[str]:
        texts = (self.index.read_text(path) for path in self.tree.paths if path.endswith(".d.ts"))
        return {name for text in texts for name in re.findall(_AMBIENT_MODULE, text)}


def _is_relative(module: str) -> bool:
    return module.partition("/")[0] in (".", "..")
