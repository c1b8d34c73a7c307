"""Declared files that belong to no stack."""

from gate.plugins.declarations import DeclarationFinder


class GenericFinder(DeclarationFinder):
    marker_files = (".gitkeep", ".keep")
    extensions_without_hash_comments = (
        *(".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".swift"),
        *(".css", ".scss", ".less"),
    )
