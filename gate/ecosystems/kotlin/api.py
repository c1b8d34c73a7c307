"""The public API of a Kotlin library: every declaration that is not private or internal."""

from gate.analysis.references.jvm_distribution import JvmDistribution
from gate.plugins.api import ApiSyntax

API = ApiSyntax(
    public=r"\b(?:fun|class|interface|object|va[lr]|typealias)\b",
    private=r"\b(?:private|internal)\s",
    distribution=JvmDistribution,
    argument_binding="name",
    implicit_name=r"^(?:main|equals|hashCode|toString|readResolve)$",
    dynamic_lookup=r"\b(?:operator|external|actual) fun\b",
    builtin_name=r"^(?:run|let|also|apply|with|check|require|error|println|copy|to)$",
    has_implicit_receiver=True,
)
