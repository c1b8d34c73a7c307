"""Decides whether a call returns an error, from the return types that the project declares."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from gate.analysis.context import AnalysisContext
from gate.plugins.language import NEVER, Language
from gate.support.code_text import compile_regex, matches_pattern
from gate.syntax.definitions import parse_definitions

_CALLEE_END = r"(?:(?P<qualifier>\w+)::|(?P<dot>\.))?\b(?P<name>\w+)$"
_DEFINED_NAME = r"\b\w+ (\w+) ?[(<]"
_OWNER_KINDS = ("class", "type")


class _Function(NamedTuple):
    owner: str
    """The type or trait that it belongs to, if any."""
    is_fallible: bool


class ReturnTypeIndex:
    def __init__(self, context: AnalysisContext, callees: Iterable[str]) -> None:
        """Only the functions that `callees` name are indexed."""
        self._context = context
        self._names = {_split_callee(callee)[2] for callee in callees} - {""}

    def is_fallible(self, callee: str, language: Language) -> bool:
        """Return whether every function that `callee` may name returns an error.

        A function that is neither in the project nor well known is not assumed to.
        """
        qualifier, is_method, name = _split_callee(callee)
        functions = self._functions_by_name.get(name, [])
        is_well_known = matches_pattern(f"(?:{language.patterns.fallible_callee})$", callee)
        if is_well_known and qualifier:
            return True
        if qualifier[:1].isupper() and qualifier != "Self":
            functions = [function for function in functions if function.owner == qualifier]
        else:
            needs_owner = is_method or qualifier == "Self"
            functions = [function for function in functions if bool(function.owner) == needs_owner]
        return all(function.is_fallible for function in functions) if functions else is_well_known

    @cached_property
    def _functions_by_name(self) -> dict[str, list[_Function]]:
        context, functions = self._context, defaultdict(list)
        for path in context.head_sources.find_files_containing(tuple(sorted(self._names))):
            language = context.index.get_language(path)
            if not language or (pattern := language.patterns.fallible_return_type) == NEVER:
                continue
            if not (self._may_define_name(path) and (source := context.parse_head_file(path))):
                continue
            for node, definition, parents in parse_definitions(source):
                if definition.is_function and definition.name in self._names:
                    owners = [
                        p.definition for p in parents[-1:] if p.definition.kind in _OWNER_KINDS
                    ]
                    return_type = source.get_field(node, "return_type")
                    text = source.get_normalized_text(return_type) if return_type else ""
                    function = _Function(
                        owners[0].name if owners else "", matches_pattern(pattern, text)
                    )
                    functions[definition.name].append(function)
        return functions

    def _may_define_name(self, path: str) -> bool:
        """A file that only calls the functions is not parsed."""
        names = compile_regex(_DEFINED_NAME).findall(self._context.change.head.read_text(path))
        return not self._names.isdisjoint(names)


def _split_callee(callee: str) -> tuple[str, bool, str]:
    """Return the qualifier, whether it is a method call, and the function's name."""
    match = compile_regex(_CALLEE_END).search(callee)
    return (
        (match["qualifier"] or "", bool(match["dot"]), match["name"]) if match else ("", False, "")
    )
