"""The public API of a Composer library: its types, functions and non-private members."""

from posixpath import dirname

from gate.plugins.api import ApiSyntax, Distribution


class _ComposerDistribution(Distribution):
    manifest_name = r"composer\.json"
    # A package without a name cannot be required.
    application_manifest = r'"type": *"project"|\A(?!(?s:.*)"name": *"[\w.-]+/)'
    internal_path = r"^(?!src/|lib/)|/Internal/"

    def find_library_root(self, path: str) -> str | None:
        return None if "@internal" in self.tree.read_text(path) else super().find_library_root(path)

    def find_namespace(self, root: str, path: str, name: str) -> str | None:
        return dirname(path)


API = ApiSyntax(
    public=r"\b(?:function|class|interface|trait|enum|const)\b",
    private=r"\bprivate\s",
    distribution=_ComposerDistribution,
    implicit_name=r"^__",
    dynamic_lookup=r"->[{$]|::\$\w+\(|\bcall_user_func|\bfunction __call|(?m:^[ \t]+use [\w\\])",
)
