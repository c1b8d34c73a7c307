"""Removes the comments from a file of any type."""

import re

from gate.analysis.context import AnalysisContext
from gate.model.roles import is_doc

# For languages without a parser. It may also match code, which is safer than missing a comment.
_COMMENT = r"(?s)/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)|(?<!\S)(?://|--\s)[^\n]*"
_HASH_COMMENT = r"|(?<!\S)#[^\n]*"


def read_without_comments(context: AnalysisContext, path: str) -> str:
    """Return the head's file at `path` without comments, with its line numbers preserved."""
    if source := context.parse_head_file(path):
        return "\n".join(source.code_lines)
    text = context.change.head.read_text(path)
    if is_doc(path):
        return text
    finders = (ecosystem.declaration_finder for ecosystem in context.registry.ecosystems)
    lacks_hash_comments = any(path.endswith(f.extensions_without_hash_comments) for f in finders)
    pattern = _COMMENT if lacks_hash_comments else _COMMENT + _HASH_COMMENT
    return re.sub(pattern, lambda comment: " " + "\n" * comment[0].count("\n"), text)
