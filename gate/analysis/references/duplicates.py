"""Finds the new functions that repeat another, except for formatting and the names of locals."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from ast_grep_py import SgNode
from msgspec import Struct

from gate.analysis.context import AnalysisContext
from gate.analysis.references.index import is_standalone_program
from gate.analysis.references.module import Module, Symbol
from gate.analysis.references.parameters import parse_parameters
from gate.model.facts.references import CandidateLimit, DuplicateFunction
from gate.plugins.nodes import get_line_range
from gate.plugins.source_file import SourceFile
from gate.support.code_text import compile_regex, extract_words
from gate.syntax.definitions import index_definition_nodes

MIN_LINES = 5
MIN_TOKENS = 40
_LIMIT = CandidateLimit("duplicate-code", 30, "new functions")
_MAX_FILES_PER_FUNCTION = 10
_MIN_FRAGMENT_LENGTH = 8
_MAX_FRAGMENT_LENGTH = 80
_TOKEN = r""""(?:[^"\\]|\\.)*+"?|(?:\.|::|->)?[\w$]++|[^\s,;]"""
_LOCAL_VARIABLE = (
    r"(?m)(?:\b(?:let|const|var|val|mut|for|as) (?:_, )?"
    r"|^[ \t]*+(?:[\w<>\[\]]++ )?(?=[\w$]++ :?= ))"
    r"(?!mut |\()([\w$]++)"
)
_BRACKETS_ONLY = r"[\s\[\](){};,]*(?:end)?"


class _Function(Struct, frozen=True):
    symbol: Symbol
    tokens: tuple[str, ...]
    """Its parameter count and its body's tokens, with `#INDEX` for each local name."""
    fragment: str
    """The longest part of a line without local names. A copy contains it too."""


class DuplicateFinder:
    def __init__(self, context: AnalysisContext) -> None:
        self._context = context
        self._references = context.references
        self._get_nodes = cache(index_definition_nodes)
        self._get_function = cache(self._read_function)
        comparable = self._references.iter_new_symbols(_is_comparable)
        self._candidates = [
            (module, function)
            for module, symbol in self._references.take_candidates(comparable, _LIMIT)
            if (function := self._get_function(module, symbol))
        ]
        self._references.search.request(function.fragment for _, function in self._candidates)

    def find_duplicates(self) -> Iterator[DuplicateFunction]:
        duplicates: list[DuplicateFunction] = []
        # Of two new functions, the later one is the copy.
        for module, function in reversed(self._candidates):
            for other_module, other in self._iter_equal_functions(module, function):
                location = other_module.locate(other.line)
                is_reported = any(d.location == location for d in duplicates)
                if not is_reported:
                    name, line = function.symbol.name, function.symbol.line
                    duplicates.append(
                        DuplicateFunction(name, module.locate(line), other.name, location)
                    )
                    break
        return reversed(duplicates)

    def _iter_equal_functions(
        self, module: Module, function: _Function
    ) -> Iterator[tuple[Module, Symbol]]:
        head = self._references.head
        distribution = head.get_distribution(module.path)
        # A function in another package may be impossible to import.
        paths = (
            path
            for path in self._references.search.list_head_paths(function.fragment)
            if self._context.index.get_language(path)
            is self._context.index.get_language(module.path)
            and self._references.is_production_code(path)
            and not self._context.roles.has_generated_name(path)
            and distribution.is_same_package(path, module.path)
        )
        words = extract_words(" ".join(t for t in function.tokens if not t.startswith("#")))
        similar_paths = (path for path in paths if _contains_all(head.tree.read_text(path), words))
        identity = (module.path, function.symbol.qualified_name)
        for path in islice(similar_paths, _MAX_FILES_PER_FUNCTION):
            if other_module := head.get_module(path):
                for other in self._iter_functions_containing(other_module, words):
                    # An overload differs in its types, so it cannot call the function.
                    is_overload = (path, other.symbol.qualified_name) == identity
                    if not is_overload and other.tokens == function.tokens:
                        yield other_module, other.symbol

    def _iter_functions_containing(self, module: Module, words: set[str]) -> Iterator[_Function]:
        for symbol in module.symbols:
            span = symbol.definition.lines
            text = "\n".join(module.lines[span.start - 1 : span.stop - 1])
            is_similar = _contains_all(text, words) and _is_comparable(module, symbol)
            if is_similar and (function := self._get_function(module, symbol)):
                yield function

    def _read_function(self, module: Module, symbol: Symbol) -> _Function | None:
        source = self._context.parse_head_file(module.path)
        node = self._get_nodes(source).get(symbol.definition) if source else None
        return _parse_function(source, node, module, symbol) if source and node else None


def _is_comparable(module: Module, symbol: Symbol) -> bool:
    """Implementations of one interface, and constructors, are often equal by necessity."""
    definition = symbol.definition
    return (
        definition.is_function
        and len(definition.lines) >= MIN_LINES
        and not (symbol.may_be_inherited or is_standalone_program(module.path))
        and not compile_regex(r"__\w+__|constructor|initialize|new|main").fullmatch(symbol.name)
    )


def _parse_function(
    source: SourceFile, node: SgNode, module: Module, symbol: Symbol
) -> _Function | None:
    """Return None if the function is too small for its repetition to matter."""
    span = get_line_range(source.get_body(node) or node)
    first_line = max(span.start, symbol.line + 1)
    lines = [line for line in source.code_lines[first_line - 1 : span.stop - 1] if line.strip()]
    body = "\n".join(lines)
    parameters = [parameter.name for parameter in parse_parameters(node, module.syntax)]
    local_names = [*parameters, symbol.name, *compile_regex(_LOCAL_VARIABLE).findall(body)]
    indexes = {name: str(index) for index, name in enumerate(dict.fromkeys(local_names))}
    unified_body = body.replace("'", '"') if source.language.has_equivalent_quotes else body
    tokens = compile_regex(_TOKEN).findall(unified_body)
    fragment = max(
        (part for line in lines for part in _split_line(line, indexes)), key=len, default=""
    )
    statement_count = sum(not compile_regex(_BRACKETS_ONLY).fullmatch(line) for line in lines)
    if (
        statement_count < MIN_LINES - 1
        or len(tokens) < MIN_TOKENS
        or len(fragment) < _MIN_FRAGMENT_LENGTH
    ):
        return None
    normalized = (f"#{indexes[token]}" if token in indexes else token for token in tokens)
    return _Function(symbol, (f"#{len(parameters)}", *normalized), fragment)


def _split_line(line: str, local_names: dict[str, str]) -> Iterator[str]:
    """Yield the parts of `line` between local names. Each starts and ends with a whole word."""
    start, end = None, 0
    for word in compile_regex(r"[\w$]+").finditer(line):
        is_separator = word[0] in local_names or "  " in line[end : word.start()]
        if start is not None and (is_separator or word.end() - start > _MAX_FRAGMENT_LENGTH):
            yield line[start:end]
            start = None
        if start is None and word[0] not in local_names:
            start = word.start()
        end = word.end()
    if start is not None:
        yield line[start:end]


def _contains_all(text: str, words: set[str]) -> bool:
    return all(word in text for word in words)
