"""Ruby's public API: the constants and public methods under a gem's `lib` directory."""

from gate.plugins.api import ApiSyntax, Distribution


class _GemDistribution(Distribution):
    manifest_name = r".*\.gemspec"
    internal_path = r"^(?!lib/)|/(?:internal|generators)/"


API = ApiSyntax(
    public=r"\b(?:def|class|module) |\A\s*[A-Z]\w*\Z",
    private=r"\b(?:private|protected)\w* def |def (?:self\.)?_",
    private_section=r"\s*(?:private|protected)\s*(?:#.*)?$",
    distribution=_GemDistribution,
    implicit_name=(
        r"^(?:initialize\w*|method_missing|respond_to_missing\?|included|extended|inherited"
        r"|prepended|to_s|inspect|hash|eql\?)$|^\W|=$"
    ),
    dynamic_lookup=(
        r"""send\(? ?:?["']|send\((?!:)|\bdefine_method\b|\bdef method_missing\b"""
        r"|(?m:^[ \t]*(?:include|prepend) )"
    ),
    builtin_name=r"^(?:format|open|print|puts|warn|system|sleep|select|test|name|call|then|tap)$",
    has_implicit_receiver=True,
)
