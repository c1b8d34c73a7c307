"""The public API of a NuGet package: its public and protected declarations."""

from gate.plugins.api import ApiSyntax, Distribution, PackageKind
from gate.support.code_text import compile_regex

_PACKAGE_PROPERTY = (
    r"<(?:Package(?:Id|Tags|License\w+)>|(?:IsPackable|GeneratePackageOnBuild)>true)"
)


class _ProjectDistribution(Distribution):
    manifest_name = r".*\.csproj"
    application_manifest = r'(?i)<OutputType>\w*Exe<|<IsPackable>false|Sdk\.(?:Web|Worker)"'
    internal_path = r"(?:^|/)Internal/"

    def classify_package(self, manifest: str) -> PackageKind:
        """Most class libraries are only parts of an application."""
        kind = super().classify_package(manifest)
        is_packaged = compile_regex(_PACKAGE_PROPERTY).search(self.tree.read_text(manifest))
        return kind if is_packaged or kind is PackageKind.APPLICATION else PackageKind.UNKNOWN


API = ApiSyntax(
    public=r"\b(?:public|protected)\s",
    private=r"\bprivate\s",
    open_container=r"\binterface\s",
    distribution=_ProjectDistribution,
    argument_binding="name",
    implicit_name=r"^(?:Main|Equals|GetHashCode|ToString|Deconstruct|ShouldSerialize\w+)$",
    dynamic_lookup=r"\bpartial (?:class|struct|record)\b|\bGetMethods?\(|\busing static\b",
    has_implicit_receiver=True,
)
