"""Go's public API: the capitalized names of the packages that other modules can import."""

from posixpath import dirname

from gate.plugins.api import ApiSyntax, Distribution
from gate.support.code_text import compile_regex


class _GoDistribution(Distribution):
    manifest_name = r"go\.mod"
    # `go get` cannot fetch a module whose path has no host.
    application_manifest = r"(?m)^module +[\w-]+(?:/|\s)"
    internal_path = r"(?:^|/)(?:internal|cmd)/"

    def find_library_root(self, path: str) -> str | None:
        is_command = compile_regex(r"(?m)^package +main\b").search(self.tree.read_text(path))
        return None if is_command else super().find_library_root(path)

    def find_namespace(self, root: str, path: str, name: str) -> str | None:
        return dirname(path)


API = ApiSyntax(
    public=r"\b[A-Z]\w*\Z",
    private=r"\b[a-z_]\w*\Z",
    distribution=_GoDistribution,
    implicit_name=r"^(?:main|init|_)$",
    builtin_name=r"^(?:min|max|clear|any|comparable|new|len|cap|copy|close|delete|print|println)$",
    has_directory_scope=True,
    route_code=(
        r"\.(?:Handle(?:Func)?|G[eE][tT]|P(?:ost|ut|atch|OST|UT|ATCH)|Delete|DELETE|Any|Group|Route"
        r'|Mount)\("(?:[A-Z]+ )?/'
    ),
)
