"""Python's public API: the names without an underscore in the packages of a library."""

import builtins
from collections.abc import Iterator
from itertools import takewhile
from posixpath import basename, dirname, join

from gate.model.outline import Outline
from gate.model.tree import walk_up
from gate.plugins.api import ApiSyntax, Distribution, Exports, PackageKind
from gate.support.code_text import compile_regex

_ALL_ASSIGNMENT = r"(?m)^__all__\b[^=\n]*= *[\[(]([^\])]*)"
_COMPUTED_ALL = r"(?m)^[ \t]*__all__ *(?:\+=|\.)"
_PACKAGE_METADATA = r"(?m)^\[(?:project|tool\.poetry|options)\]|\bsetup\("
_LIBRARY_CLASSIFIER = "Software Development :: Libraries"
_DEPLOYMENT_FILE = r"Dockerfile|Procfile|manage\.py|(?:docker-)?compose\.ya?ml|alembic\.ini"


def _list_exports(path: str, text: str, outline: Outline) -> Exports:
    if assignment := compile_regex(_ALL_ASSIGNMENT).search(text):
        entries = compile_regex("#.*").sub("", assignment[1])
        names = frozenset(compile_regex(r"""["'](\w+)["']""").findall(entries))
        return Exports(names, is_exhaustive=not compile_regex(_COMPUTED_ALL).search(text))
    if basename(path) != "__init__.py" or _defines_functions(outline):
        return Exports()
    packages = ("", *dirname(path).split("/"))
    names = frozenset(
        name
        for statement in outline.imports
        if statement.module.partition(".")[0] in packages and not statement.type_only
        for name in statement.names
        if name[0].isalpha() and name in (outline.exports or statement.names)
    )
    return Exports(names)


def _defines_functions(outline: Outline) -> bool:
    """If so, an import may serve the file's own code instead of being a re-export."""
    return any(d.is_function and not d.name.startswith("__") for d in outline.definitions)


class _PythonDistribution(Distribution):
    manifest_name = r"pyproject\.toml|setup\.(?:py|cfg)"
    application_manifest = (
        r"(?m)^\[(?:project\.(?:gui-)?|tool\.poetry\.)scripts\]|\bconsole_scripts\b|Private ::"
        r"|^package(?:-mode)? *= *false"
    )
    internal_path = r"^(?:scripts?|tools|bench\w*)/|(?:^|/)(?:migrations/|__main__\.py)"

    def classify_package(self, manifest: str) -> PackageKind:
        root, text = dirname(manifest), self.tree.read_text(manifest)
        if not compile_regex(_PACKAGE_METADATA).search(text):
            return PackageKind.UNKNOWN
        if _LIBRARY_CLASSIFIER in text or self._has_type_marker(root):
            return PackageKind.LIBRARY
        if any(map(compile_regex(_DEPLOYMENT_FILE).fullmatch, self.tree.directories[root])):
            return PackageKind.APPLICATION
        return super().classify_package(manifest)

    def is_internal(self, path: str, name: str) -> bool:
        # A library can also publish single modules and namespace packages.
        is_ambiguous = super().find_library_root(path) is not None and not any(
            self._iter_packages(path)
        )
        return not is_ambiguous and super().is_internal(path, name)

    def find_library_root(self, path: str) -> str | None:
        packages = list(self._iter_packages(path))
        # Only an application that is run from its checkout has a package with such a name.
        is_importable = packages and basename(packages[-1]) not in ("src", "app", "backend")
        return super().find_library_root(path) if is_importable else None

    def find_namespace(self, root: str, path: str, name: str) -> str | None:
        packages = list(self._iter_packages(path))
        import_root = dirname(packages[-1])
        module = path.rpartition(".")[0].removesuffix("/__init__")
        exporters = [package for package in packages[::-1] if self._imports_name(package, name)]
        for candidate in (*exporters, module):
            namespace = candidate.removeprefix(import_root).lstrip("/")
            if not compile_regex(r"(?:^|/)(?:_|internal\b)").search(namespace):
                return namespace
        return None

    def _iter_packages(self, path: str) -> Iterator[str]:
        """Yield the packages that contain the file at `path`, the innermost first."""
        return takewhile(
            lambda directory: directory and join(directory, "__init__.py") in self.tree.paths,
            walk_up(dirname(path)),
        )

    def _imports_name(self, package: str, name: str) -> bool:
        outline = self.modules.get_outline(join(package, "__init__.py"))
        return any(name in statement.names for statement in (outline.imports if outline else ()))

    def _has_type_marker(self, root: str) -> bool:
        return any(
            "py.typed" in names and dirname(directory) in (root, join(root, "src"))
            for directory, names in self.tree.directories.items()
        )


API = ApiSyntax(
    # A variable must be a constant. A framework calls a function that `@app.route` registers.
    public=(
        r"\A(?!(?s:.*)@(?!\w+\.[sg]etter|t\.|typing|functools|contextlib|abc|dataclasses)\w+\.)"
        r"(?s:.*)\b(?:def|class) \w+\Z|\A\s*[A-Z][A-Z\d_]{2,}\Z"
    ),
    private=r"(?<!\w)_(?!_\w+__\Z)\w*\Z",
    list_exports=_list_exports,
    distribution=_PythonDistribution,
    argument_binding="name",
    implicit_name=r"^_\w*_$|^(?:_|main|(?:lambda_)?handler|create_app|pytest_\w+|(?:up|down)grade)$",
    implicit_path=r"(?:^|/)(?:migrations|versions|plugins?|hooks?|management)/|conf\w*\.py$|\.pyi$",
    dynamic_lookup=(
        r"\b(?:globals|locals|vars)\(\)|def __getattr__"
        r"""|\bgetattr\([\w.\[\]]+, *+(?!["']\w+["'] *[,)])"""
    ),
    builtin_name=rf"^(?:{'|'.join(dir(builtins))})$",
    route_code=(
        r"@\w+\.(?:route|get|post|put|patch|delete)\(|\b(?:re_)?path\(r?[\"']|\bAPIRouter\("
        r"|\.(?:include_router|register_blueprint|add_url_rule)\(|\burl_prefix="
    ),
)
