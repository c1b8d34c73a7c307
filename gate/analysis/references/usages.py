"""Finds the identifiers with a given name in a file, and how each one is qualified."""

from ast_grep_py import SgNode
from msgspec import Struct

from gate.plugins.nodes import find_matches, get_line, get_start
from gate.plugins.source_file import SourceFile
from gate.support.code_text import compile_regex

_MAX_IDENTIFIERS = 200
_MAX_QUALIFIER_LENGTH = 200
_REVERSED_QUALIFIER = r"\s*(?:\.[?&]?(?!\.)|::|>-)\s*([\w$]*)([.>])?"
_BINDING_PARENT = (
    r"pattern|import|specifier|use_|alias|label|global|jsx_attribute|^(?:\w+_)?parameters$"
)
_BINDING_FIELDS = ("name", "left", "pattern", "key", "parameter", "field", "property")
_USE_PARENT = r"^jsx(?!_attr)|binary|comparison|boolean|^scoped_|^generic_name$|^struct_expression$"
"""The parents in which one of `_BINDING_FIELDS` holds a use."""


class Usage(Struct, frozen=True):
    line: int
    qualifier: str | None
    """`cart` in `cart.total`. Empty for any other receiver, and None for a bare name."""
    may_bind: bool
    """The identifier may introduce a name, as a parameter, a local variable or a key does."""


def find_usages(source: SourceFile, name: str) -> list[Usage]:
    kinds = [{"kind": kind} for kind in source.grammar.identifiers]
    literal = name.replace("$", r"\$").replace("?", r"\?")
    nodes = find_matches(source.root, {"any": kinds, "regex": f"^{literal}$"})
    return [_create_usage(source, node) for node in nodes[:_MAX_IDENTIFIERS]]


def _create_usage(source: SourceFile, node: SgNode) -> Usage:
    start = get_start(node)
    preceding_text = source.text[max(0, start - _MAX_QUALIFIER_LENGTH) : start]
    if match := compile_regex(_REVERSED_QUALIFIER).match(preceding_text[::-1]):
        return Usage(get_line(node), "" if match[2] else match[1][::-1], may_bind=False)
    return Usage(get_line(node), None, _may_bind(source, node))


def _may_bind(source: SourceFile, node: SgNode) -> bool:
    parent = node.parent()
    if parent and parent.kind() in source.grammar.binding_wrappers:
        node, parent = parent, parent.parent()
    if not parent or parent.kind() in source.grammar.calls:
        return False
    if compile_regex(_USE_PARENT).search(parent.kind()):
        return False
    is_declared = "parameter" in parent.kind() and node == parent.child(0) != parent.field("type")
    return (
        is_declared
        or bool(compile_regex(_BINDING_PARENT).search(parent.kind()))
        or any(node in parent.field_children(field) for field in _BINDING_FIELDS)
    )
