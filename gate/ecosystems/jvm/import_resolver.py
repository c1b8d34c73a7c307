"""Resolves Java imports: the project's packages, then the vendors of its dependencies.

A build file lists neither a library's packages nor its transitive dependencies. An external import
is therefore unresolved only if no dependency contains the name of its vendor.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from copy import replace
from functools import cached_property
from itertools import takewhile
from posixpath import dirname, join

from gate.model.facts.imports import ResolutionError
from gate.model.outline import Import
from gate.plugins.import_resolver import ImportResolver, create_package_error

_SOURCE_ROOT = r"(?:^|.*/)src/[^/]+/(?:java|kotlin|groovy|scala)[^/]*/|(?:^|.*/)(?:java|src)/"
_NON_JAVA_EXTENSIONS = (".kt", ".scala", ".groovy")
_DOMAIN_PREFIXES = {"com", "org", "net", "io", "dev", "de", "ch", "me", "edu", "co", "uk", "github"}
_IMPLICIT_VENDORS = {
    *("java", "javax", "jakarta", "jdk", "sun", "w3c", "xml", "ietf", "android", "androidx"),
    *("kotlin", "slf4j", "hamcrest", "opentest4j", "jetbrains", "jspecify", "gradle"),
}
_FRAMEWORKS = {"springframework", "quarkus", "micronaut", "dropwizard", "android", "jenkins"}
_GENERATED_CLASS = (
    r"^(?:AutoValue|Dagger|Immutable|Q[A-Z]|R$|BuildConfig)"
    r"|(?:_|Impl|Builder|Grpc|Protos?|Binding)$"
)
_SCHEMA_SUFFIXES = (
    ".proto",
    ".avsc",
    ".xsd",
    ".wsdl",
    ".g4",
    ".thrift",
    "openapi.yaml",
    "openapi.yml",
)


class JavaResolver(ImportResolver):
    def find_errors(self, path: str, statement: Import) -> Iterator[ResolutionError]:
        parts = [*statement.module.split("."), *statement.names]
        package = list(takewhile(lambda part: part[:1].islower(), parts[:-1]))
        name, vendor = parts[len(package)], _get_vendor(package)
        if not package or vendor in _IMPLICIT_VENDORS:
            return
        directories = self._directories_by_package.get("/".join(package), [])
        if any(name == "*" or self._may_define(directory, name) for directory in directories):
            return
        package_name = ".".join(package)
        importer_package = dirname(path).removeprefix(_get_source_root(path)).split("/")
        is_own_vendor = vendor == _get_vendor(importer_package)
        if directories or (is_own_vendor and vendor not in self._dependency_vendors):
            directory = directories[0] if directories else join(_get_source_root(path), *package)
            may_be_generated = bool(re.search(_GENERATED_CLASS, name)) or self._has_schema_files
            yield self.create_module_error(
                f"{package_name}.{name}",
                package[-1] if name == "*" else name,
                join(directory, name),
                may_be_generated=may_be_generated or package_name in self._dependency_groups,
            )
        elif self._dependency_vendors.isdisjoint([vendor, *package[1:]]):
            error = create_package_error(package_name, path, self._find_manifest(path))
            yield replace(error, search_term=vendor or package_name, target=f"vendor {vendor}")

    def _may_define(self, directory: str, class_name: str) -> bool:
        # Only Java names a file after its class.
        names = self.tree.directories[directory]
        return f"{class_name}.java" in names or any(n.endswith(_NON_JAVA_EXTENSIONS) for n in names)

    def _find_manifest(self, path: str) -> str | None:
        """Return the nearest manifest, if the manifests list everything that can be imported."""
        manifests = self.index.manifests.values()
        artifacts = {manifest.name for manifest in manifests}
        if (
            all(manifest.is_complete and manifest.provided <= artifacts for manifest in manifests)
            and self._dependency_vendors.isdisjoint(_FRAMEWORKS)
            and "buildSrc" not in self.tree.directories
        ):
            return next(iter(self.index.find_manifests_above(dirname(path))), None)
        return None

    @cached_property
    def _directories_by_package(self) -> dict[str, list[str]]:
        directories = defaultdict(list)
        for directory, names in self.tree.directories.items():
            if any(name.endswith((".java", *_NON_JAVA_EXTENSIONS)) for name in names):
                directories[directory.removeprefix(_get_source_root(directory))].append(directory)
        return directories

    @cached_property
    def _dependencies(self) -> set[str]:
        manifests = self.index.manifests.values()
        names = {name for manifest in manifests for name in manifest.importable_names}
        return names - {manifest.name for manifest in manifests}

    @cached_property
    def _dependency_groups(self) -> set[str]:
        return {name.partition(":")[0] for name in self._dependencies}

    @cached_property
    def _dependency_vendors(self) -> set[str]:
        words = {word for name in self._dependencies for word in re.split(r"[-.:]", name)}
        return words - _DOMAIN_PREFIXES - {"core", "api", "util", "test"}

    @cached_property
    def _has_schema_files(self) -> bool:
        """Classes with any name can be generated from a schema."""
        return any(path.endswith(_SCHEMA_SUFFIXES) for path in self.tree.paths)


def _get_source_root(path: str) -> str:
    match = re.match(_SOURCE_ROOT, path)
    return match[0] if match else ""


def _get_vendor(package: list[str]) -> str:
    return next((part for part in package if part not in _DOMAIN_PREFIXES), "")
