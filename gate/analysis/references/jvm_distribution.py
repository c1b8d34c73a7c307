"""What a Maven or Gradle project publishes. The ecosystems of all JVM languages share it."""

from posixpath import dirname

from gate.plugins.api import Distribution, PackageKind
from gate.support.code_text import compile_regex

_PUBLISHING_PLUGIN = r"java-library|maven[-.]publish|mavenPublish|explicitApi"


class JvmDistribution(Distribution):
    manifest_name = r"pom\.xml|build\.gradle(?:\.kts)?"
    application_manifest = (
        r"spring-boot-(?:maven-plugin|starter-parent)|quarkus|<packaging>[we]ar<|\bmainClass\b"
        r"""|["'](?:org\.springframework\.boot|(?:com\.android\.)?application|war)["']"""
    )
    internal_path = r"^(?!src/\w*[mM]ain/)|/(?:internal|impl)/"

    def classify_package(self, manifest: str) -> PackageKind:
        kind = super().classify_package(manifest)
        if kind is PackageKind.APPLICATION or manifest.endswith(".xml"):
            return kind
        is_published = compile_regex(_PUBLISHING_PLUGIN).search(self.tree.read_text(manifest))
        return kind if is_published else PackageKind.UNKNOWN

    def find_namespace(self, root: str, path: str, name: str) -> str | None:
        return compile_regex(r"(?:^|.*/)src/\w+/\w+").sub("", dirname(path), 1)
