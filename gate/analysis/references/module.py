"""The definitions of one version of a source file, with their visibility."""

from bisect import bisect_left
from collections import defaultdict
from functools import cached_property

from msgspec import Struct

from gate.model.facts.references import Location
from gate.model.outline import Definition, Outline
from gate.plugins.api import ApiSyntax, Exports
from gate.support.code_text import compile_regex

type QualifiedName = tuple[str, ...]

_MAX_HEADER_LINES = 30
MAX_HEADER_LINE_LENGTH = 500
_ANNOTATION = r"\s*(?:@|#?\[)"
_SUPERTYPES = r"\s*(?::|extends |implements )"
_PLAIN_TYPE_HEADER = r"\s*(?:<[^{]*?>|\[[^\]]*\]|\((?:object)?\))?\s*(?::\s*$|:\s+#|\{|$)"
"""What follows the name of a type that has no supertypes."""


class Symbol(Struct, frozen=True):
    definition: Definition
    line: int
    """The line of its name."""
    prefix: str
    """The raw text from its first line to the end of its name."""
    suffix: str
    """The rest of `line`, and the next line if it names supertypes."""
    parent: Symbol | None
    """The enclosing definition."""

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def word(self) -> str:
        return strip_punctuation(self.name)

    @property
    def qualified_name(self) -> QualifiedName:
        return (*self.definition.scope, self.name)

    @property
    def is_annotated(self) -> bool:
        return bool(compile_regex(_ANNOTATION).match(self.prefix))

    @property
    def is_trait_implementation(self) -> bool:
        return " for " in self.prefix.rpartition("\n")[2]

    @property
    def has_supertypes(self) -> bool:
        if self.definition.kind == "module":
            return False
        is_plain = compile_regex(_PLAIN_TYPE_HEADER).match(self.suffix)
        return self.is_trait_implementation or not is_plain

    @property
    def may_be_inherited(self) -> bool:
        """Its type has supertypes, which can define, declare or call it."""
        return bool(self.parent and self.parent.has_supertypes)


class Module:
    def __init__(self, path: str, text: str, outline: Outline, syntax: ApiSyntax) -> None:
        self.path = path
        self.text = text
        self.outline = outline
        self.syntax = syntax

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def locate(self, line: int) -> Location:
        return Location(self.path, line, self.lines[line - 1])

    @cached_property
    def has_dynamic_lookup(self) -> bool:
        return bool(compile_regex(self.syntax.dynamic_lookup).search(self.text))

    @cached_property
    def has_module_scope(self) -> bool:
        return bool(compile_regex(self.syntax.module_marker).search(self.text))

    @cached_property
    def symbols(self) -> list[Symbol]:
        """The definitions outside functions and tests, in source order."""
        test_lines = {line for region in self.outline.test_regions for line in region}
        symbols: dict[QualifiedName, Symbol] = {}
        results = []
        local_scopes: set[QualifiedName] = set()
        for definition in self.outline.definitions:
            qualified_name = (*definition.scope, definition.name)
            is_local = definition.scope in local_scopes
            if is_local or definition.is_function:
                local_scopes.add(qualified_name)
            if not is_local and definition.lines.start not in test_lines:
                parent = symbols.get(definition.scope)
                # A method with a receiver is outside its type.
                is_inside = parent and definition.lines.start in parent.definition.lines
                symbols[qualified_name] = self._create_symbol(
                    definition, parent if is_inside else None
                )
                results.append(symbols[qualified_name])
        return results

    @cached_property
    def exports(self) -> Exports:
        list_exports = self.syntax.list_exports
        return list_exports(self.path, self.text, self.outline) if list_exports else Exports()

    @cached_property
    def public_symbols(self) -> dict[QualifiedName, list[Symbol]]:
        """The overloads of each public name. A re-exported name has none."""
        public: dict[QualifiedName, list[Symbol]] = defaultdict(list)
        public |= {(name,): [] for name in sorted(self.exports.names)}
        for symbol in self.symbols:
            if self._is_public(symbol, public):
                public[symbol.qualified_name].append(symbol)
        return dict(public)

    @cached_property
    def import_lines(self) -> frozenset[int]:
        return frozenset(line for statement in self.outline.imports for line in statement.lines)

    def find_word_lines(self, name: str) -> list[int]:
        return self._lines_by_word.get(strip_punctuation(name), [])

    @cached_property
    def _lines_by_word(self) -> dict[str, list[int]]:
        lines = defaultdict(list)
        for number, text in enumerate(self.lines, 1):
            for word in compile_regex(r"\w+").findall(text):
                lines[word].append(number)
        return lines

    def list_names(self) -> list[str]:
        """List the names that the file defines or exports, which is faster than `symbols`."""
        return [*(d.name for d in self.outline.definitions), *(self.outline.exports or ())]

    def may_provide(self, name: str) -> bool:
        """Return whether the file defines or imports `name`, or may do so with a wildcard."""
        return (
            name in self.list_names()
            or bool(self.wildcard_imports)
            or not self.import_lines.isdisjoint(self.find_word_lines(name))
        )

    @cached_property
    def wildcard_imports(self) -> set[str]:
        """The modules from which the file imports every name, outside its inline modules."""
        return {
            statement.module
            for statement in self.outline.imports
            if "*" in statement.names
            and not statement.scope
            and "* as " not in self.lines[statement.line - 1]
        }

    def is_private(self, symbol: Symbol) -> bool:
        if compile_regex(self.syntax.private).search(symbol.prefix):
            return True
        if not symbol.parent:
            return False
        index = bisect_left(self._private_section_lines, symbol.line)
        return index > 0 and self._private_section_lines[index - 1] > symbol.parent.line

    @cached_property
    def _private_section_lines(self) -> list[int]:
        is_section = compile_regex(self.syntax.private_section).match
        return [number for number, text in enumerate(self.lines, 1) if is_section(text)]

    def _is_public(self, symbol: Symbol, public: dict[QualifiedName, list[Symbol]]) -> bool:
        scope, has_modifier = symbol.definition.scope, compile_regex(self.syntax.public).search
        if not scope and (symbol.name in self.exports.names or self.exports.is_exhaustive):
            return symbol.name in self.exports.names
        if self.is_private(symbol):
            return False
        if not symbol.parent:
            return all(map(has_modifier, (symbol.prefix, *scope)))
        is_open = compile_regex(self.syntax.open_container).search(symbol.parent.prefix)
        return scope in public and bool(is_open or has_modifier(symbol.prefix))

    def _create_symbol(self, definition: Definition, parent: Symbol | None) -> Symbol:
        span = definition.lines[:_MAX_HEADER_LINES]
        header: list[str] = []
        for number in span:
            text = self.lines[number - 1][:MAX_HEADER_LINE_LENGTH]
            if (start := _find_declared_name(text, definition.name)) >= 0:
                end = start + len(definition.name)
                prefix = "\n".join([*header, text[:end]])
                next_line = "".join(self.lines[number : number + 1])[:MAX_HEADER_LINE_LENGTH]
                continuation = next_line if compile_regex(_SUPERTYPES).match(next_line) else ""
                return Symbol(definition, number, prefix, text[end:] + continuation, parent)
            header.append(text)
        return Symbol(definition, definition.lines.start, "", "", parent)


def strip_punctuation(name: str) -> str:
    """Return the word in a name such as `#count` or `empty?`."""
    return name.strip("$#?!=")


def _find_declared_name(line: str, name: str) -> int:
    """Return the offset of `name`, or -1. Skip an annotation that repeats it: `@name.setter`."""
    annotation = compile_regex(rf"{_ANNOTATION}[\w.:]+(?:\(.*?\))?").match(line)
    is_word_character = compile_regex(r"\w").match
    start = annotation.end() if annotation else 0
    while (offset := line.find(name, start)) >= 0:
        start = offset + len(name)
        if not (is_word_character(line, start) or (offset and is_word_character(line, offset - 1))):
            return offset
    return -1
