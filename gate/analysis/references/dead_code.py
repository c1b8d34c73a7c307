"""Finds the new definitions that no other project can use and that nothing refers to."""

from collections.abc import Iterator

from gate.analysis.context import AnalysisContext
from gate.analysis.references.module import Module, Symbol
from gate.model.facts.references import CandidateLimit, DeadDefinition
from gate.support.code_text import compile_regex, matches_pattern

_LIMIT = CandidateLimit("dead-code", 100, "new definitions")


class DeadCodeFinder:
    """Any occurrence of the name, in a file of any type, counts as a reference."""

    def __init__(self, context: AnalysisContext) -> None:
        self._references = context.references
        search = self._references.search
        unused = self._references.iter_new_symbols(self._is_unused_in_own_file)
        candidates = self._references.take_candidates(unused, _LIMIT)
        # Most new definitions are used by the change itself, which saves searching the tree.
        changed_paths = search.search_changed_files({symbol.name for _, symbol in candidates})
        self._candidates = [
            (module, symbol)
            for module, symbol in candidates
            if changed_paths.get(symbol.name) == [module.path]
        ]
        search.request(symbol.name for _, symbol in self._candidates)

    def find_definitions(self) -> Iterator[DeadDefinition]:
        for module, symbol in self._candidates:
            if not self._references.search.list_base_paths(symbol.name):
                yield DeadDefinition(symbol.name, module.locate(symbol.line))

    def _is_unused_in_own_file(self, module: Module, symbol: Symbol) -> bool:
        definition, syntax = symbol.definition, module.syntax
        return (
            definition.kind not in ("variable", "module")
            and not definition.is_stub
            # An annotation can register it, and a supertype can call it.
            and not (symbol.is_annotated or symbol.may_be_inherited)
            and not symbol.is_trait_implementation
            and not matches_pattern(syntax.implicit_name, symbol.name)
            and self._is_unpublished(module, symbol)
            and not module.has_dynamic_lookup
            and not _is_mentioned_elsewhere(module, symbol)
        )

    def _is_unpublished(self, module: Module, symbol: Symbol) -> bool:
        syntax = module.syntax
        if matches_pattern(syntax.implicit_path, module.path):
            return False
        if module.is_private(symbol):
            return bool(symbol.parent) or module.has_module_scope
        # Frameworks find public classes and methods by reflection.
        return (
            symbol.definition.kind == "function"
            and (symbol.name,) in module.public_symbols
            and self._references.head.get_distribution(module.path).is_internal(
                module.path, symbol.name
            )
        )


def _is_mentioned_elsewhere(module: Module, symbol: Symbol) -> bool:
    """Ignore the definition itself, and a doc comment that starts with its name."""
    return any(
        line not in symbol.definition.lines and not _is_doc_comment(module.lines[line - 1], symbol)
        for line in module.find_word_lines(symbol.name)
    )


def _is_doc_comment(line: str, symbol: Symbol) -> bool:
    comment = compile_regex(r"\s*(?://+|#|/?\*+) (\w+)").match(line)
    return bool(comment and comment[1] == symbol.word)
