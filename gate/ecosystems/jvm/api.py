"""The public API of a Java library: its public and protected declarations."""

from gate.analysis.references.jvm_distribution import JvmDistribution
from gate.plugins.api import ApiSyntax

API = ApiSyntax(
    public=r"\b(?:public|protected)\s",
    private=r"\bprivate\s",
    open_container=r"\binterface\s",
    distribution=JvmDistribution,
    implicit_name=(
        r"^(?:main|(?:read|write)(?:Object\w*|Resolve|Replace)|equals|hashCode|toString|finalize)$"
    ),
    dynamic_lookup=r"\bimport lombok\b|\bgetDeclaredMethods?\(",
    builtin_name=r"^(?:Record|Module|Process|Object|Override|\w+Exception)$",
    has_directory_scope=True,
    has_implicit_receiver=True,
    route_code=r"@(?:Request|Get|Post|Put|Patch|Delete)Mapping\b",
)
