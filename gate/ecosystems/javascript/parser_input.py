"""Overwrites the valid TypeScript that the grammar rejects."""

from ast_grep_py import SgRoot

from gate.plugins.language import ParserInput
from gate.plugins.nodes import find_by_kinds, get_offsets
from gate.support.code_text import compile_regex

_MODULE_TYPE_ARGUMENT = r"""typeof import(?<=\w<typeof import)\((["'])[\w@~#$:./-]++\1\)(?=>\()"""
"""It starts with a literal, which makes the search many times faster."""
_SPACE_BEFORE_TYPE_PARAMETERS = r"\n[ \t]++(?=<\s*+(?:const )?\w++\s*+(?:extends\b|[=,]|>\s*+\())"
_TYPE_BODIES = ("interface_body", "object_type")


def extract_typescript(text: str) -> ParserInput:
    # The grammar reads `load<typeof import("a")>()` as two comparisons.
    text = compile_regex(_MODULE_TYPE_ARGUMENT).sub(lambda m: "object".ljust(len(m[0])), text)
    return ParserInput(_separate_call_signatures(text))


def _separate_call_signatures(text: str) -> str:
    """Put a `;` before each generic call signature that only a line break separates.

    The grammar reads its type parameters as type arguments of the previous member. The same line
    can continue an expression, so a `;` is kept only if it is parsed as a separator of members.
    """
    matches = compile_regex(_SPACE_BEFORE_TYPE_PARAMETERS).finditer(text)
    if not (candidates := {match.end() - 1 for match in matches}):
        return text
    separated = _put_semicolons(text, candidates)
    separators = {
        get_offsets(child).start
        for parser in ("typescript", "tsx")
        for body in find_by_kinds(SgRoot(separated, parser).root(), _TYPE_BODIES)
        for child in body.children()
        if child.kind() == ";"
    }
    return _put_semicolons(text, candidates & separators)


def _put_semicolons(text: str, offsets: set[int]) -> str:
    characters = list(text)
    for offset in offsets:
        characters[offset] = ";"
    return "".join(characters)
