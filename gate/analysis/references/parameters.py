"""Parses a function's parameters, and compares two parameter lists."""

from collections.abc import Iterator, Sequence
from copy import replace
from typing import NamedTuple

from ast_grep_py import SgNode
from msgspec import Struct

from gate.model.facts.references import ApiBreakKind
from gate.plugins.api import ApiSyntax
from gate.plugins.nodes import get_kind, get_named_children, get_text
from gate.support.code_text import compile_regex

_VARIADIC_KIND = r"splat|spread|variadic|rest_|block_parameter"
_NON_PARAMETER_KIND = r"self_parameter|receiver_parameter|attribute|annotation|modifiers"


class Parameter(Struct, frozen=True):
    name: str
    """Empty for `_`, a destructuring pattern and a type without a name."""
    is_optional: bool = False
    is_variadic: bool = False
    is_positional: bool = True
    is_keyword: bool = False


class ParameterBreak(NamedTuple):
    kind: ApiBreakKind
    name: str
    new_name: str = ""


def parse_parameters(function: SgNode, syntax: ApiSyntax) -> list[Parameter]:
    """The grammars of all supported languages use similar node kinds and field names."""
    if single_parameter := function.field("parameter"):
        return [Parameter(single_parameter.text())]
    lists = (child for child in function.children() if child.kind().endswith("value_parameters"))
    parameters: list[Parameter] = []
    binding, is_positional = syntax.argument_binding, True
    for node in get_named_children(function.field("parameters") or next(lists, None)):
        kind, text = node.kind(), node.text()
        if text == "/":
            parameters = [replace(parameter, is_keyword=False) for parameter in parameters]
        elif text == "*":
            is_positional = False
        elif _is_parameter(node):
            is_variadic, is_keyword_only = _is_variadic(node), kind == "keyword_parameter"
            parameters += [
                Parameter(
                    name,
                    is_optional=is_variadic or _has_default(node) or binding == "untyped",
                    is_variadic=is_variadic,
                    is_positional=is_positional and not is_keyword_only,
                    is_keyword=is_keyword_only or binding == "name",
                )
                for name in _parse_names(node)
            ]
            is_positional = is_positional and not (is_variadic and binding == "name")
    return parameters


def _is_parameter(node: SgNode) -> bool:
    """Exclude a Kotlin default value and the name of C#'s `params`, which follow a parameter."""
    previous_kind = get_kind(node.prev())
    is_continuation = previous_kind == "=" or previous_kind.endswith(("_type", "generic_name"))
    return not (is_continuation or compile_regex(_NON_PARAMETER_KIND).search(node.kind()))


def _is_variadic(node: SgNode) -> bool:
    is_pointer_type = node.kind() == "parameter_declaration"
    return bool(
        compile_regex(_VARIADIC_KIND).search(node.kind())
        or (node.text().startswith(("*", "...")) and not is_pointer_type)
        or get_text(node.prev()) in ("params", "vararg")
    )


def _has_default(node: SgNode) -> bool:
    tokens = [*node.children(), node.next()]
    has_assignment = any(token and token.kind() in ("=", "?") for token in tokens)
    return has_assignment or bool(node.field("value"))


def _parse_names(node: SgNode) -> list[str]:
    targets = node.field_children("name") or [node.field("pattern") or node.field("left") or node]
    if targets == [node] and node.kind() == "parameter_declaration":
        return [""]
    names = (compile_regex(r"[*&.]*(?:mut )?([\w$]*)").match(n.text()) for n in targets)
    return ["" if match[1] == "_" else match[1] for match in names if match]


def compare_parameters(
    old: Sequence[Parameter], new: Sequence[Parameter], syntax: ApiSyntax
) -> Iterator[ParameterBreak]:
    """Yield each difference that makes a valid call of `old` invalid, or changes its meaning."""
    old_names = {parameter.name for parameter in old} - {""}
    new_indexes = {parameter.name: index for index, parameter in enumerate(new) if parameter.name}
    checks_count = syntax.argument_binding != "untyped"
    accepts_extra_arguments = not checks_count or any(parameter.is_variadic for parameter in new)
    matched_indexes = set()
    for index, parameter in enumerate(old):
        new_index = new_indexes.get(parameter.name)
        if new_index is None and index < len(new) and new[index].name not in old_names:
            new_index = index
        if new_index is None:
            if not accepts_extra_arguments:
                yield ParameterBreak(ApiBreakKind.PARAMETER_REMOVED, parameter.name)
            continue
        matched_indexes.add(new_index)
        if not (parameter.is_variadic or new[new_index].is_variadic):
            yield from _compare_pair(parameter, new[new_index], is_moved=new_index != index)
    if not any(parameter.is_variadic for parameter in old):
        for index, parameter in enumerate(new):
            if index not in matched_indexes and not parameter.is_optional:
                yield ParameterBreak(ApiBreakKind.PARAMETER_REQUIRED, parameter.name)


def _compare_pair(old: Parameter, new: Parameter, *, is_moved: bool) -> Iterator[ParameterBreak]:
    if new.name != old.name and _can_be_named(old):
        yield ParameterBreak(ApiBreakKind.PARAMETER_RENAMED, old.name, new.name)
    elif old.is_positional and (is_moved or not new.is_positional):
        yield ParameterBreak(ApiBreakKind.PARAMETER_MOVED, old.name)
    elif old.is_optional and not new.is_optional:
        yield ParameterBreak(ApiBreakKind.PARAMETER_REQUIRED, new.name)


def _can_be_named(parameter: Parameter) -> bool:
    is_receiver = parameter.name in ("self", "cls")
    return parameter.is_keyword and not is_receiver and not parameter.name.startswith("_")
