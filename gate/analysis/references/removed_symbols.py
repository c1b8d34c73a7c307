"""Finds the code, documents and settings that still name a removed definition.

Imports of a removed name are left to `phantom-import`.
"""

import re
from collections.abc import Iterator
from functools import cache
from posixpath import basename, dirname, splitext
from typing import NamedTuple

from gate.analysis.context import AnalysisContext
from gate.analysis.references.index import EditedModule
from gate.analysis.references.mentions import is_new_line, select_maintained_paths
from gate.analysis.references.module import Module, Symbol
from gate.analysis.references.usages import Usage, find_usages
from gate.model.facts.references import BrokenReference, CandidateLimit, Location
from gate.model.outline import Import
from gate.model.roles import is_doc
from gate.support.code_text import compile_regex, has_word, matches_pattern

_LIMIT = CandidateLimit("broken-reference", 300, "removed definitions")
_RECEIVERS = ("self", "this", "$this", "Self", "cls", "static")
_COMPOUND_NAME = r"[a-z\d][A-Z]|[^\W_]_[^\W_]"
_DEFINITION_KEYWORD = r"\b(?:def|fn|fun|func|function|class|const) "
_RELATIVE_IMPORT = r"\.|(?:crate|super|self)\b"


class _RemovedSymbol(NamedTuple):
    module: Module
    """The base's version of the defining file."""
    symbol: Symbol
    head_path: str


class RemovedSymbolFinder:
    def __init__(self, context: AnalysisContext) -> None:
        self._context = context
        self._head = context.references.head
        self._search = context.references.search
        self._imports_file = cache(self._has_import_of)
        edits = context.references.iter_edited_modules(context.references.iter_edited_files())
        removed = (symbol for edit in edits for symbol in _iter_removed_symbols(edit))
        self._removed_symbols = context.references.take_candidates(removed, _LIMIT)
        self._search.request(removed.symbol.name for removed in self._removed_symbols)

    def find_references(self) -> Iterator[BrokenReference]:
        """Report the first mention of each removed definition in each file."""
        for removed in self._removed_symbols:
            name = removed.symbol.name
            paths = self._search.list_head_paths(name)
            if any(map(self._context.roles.is_source, paths)):
                locations, is_in_code = self._find_code_references(removed, paths), True
            else:
                documents = select_maintained_paths(self._context, paths)
                locations = (self._find_text_reference(removed, path) for path in documents)
                is_in_code = False
            for location in filter(None, locations):
                yield BrokenReference(name, location, is_in_code, removed.module.path)

    def _find_code_references(
        self, removed: _RemovedSymbol, paths: list[str]
    ) -> Iterator[Location | None]:
        is_file_deleted = removed.head_path not in self._head.tree.paths
        requires_import = not removed.module.syntax.has_directory_scope
        language = self._context.index.get_language(removed.head_path)
        # If the imports are unknown, so is the origin of a top-level name.
        is_resolvable = removed.symbol.parent or (language and language.parse_imports)
        if (is_file_deleted and requires_import) or not is_resolvable:
            return
        if self._may_still_resolve(removed, paths):
            return
        directory = dirname(removed.head_path)
        nearest_first = sorted(paths, key=lambda path: dirname(path) != directory)
        for path in select_maintained_paths(self._context, nearest_first):
            yield self._find_code_reference(removed, path)

    def _may_still_resolve(self, removed: _RemovedSymbol, paths: list[str]) -> bool:
        """Return whether the head defines the name where the old references can find it."""
        module, symbol, head_path = removed
        module_name = self._get_module_name(module.path)
        # A type can be extended in another file, and a framework can import names automatically.
        is_extensible = bool(symbol.parent or module.syntax.find_markup_call)

        def is_in_scope(path: str) -> bool:
            return (
                path == head_path
                or self._get_module_name(path) == module_name
                or (module.syntax.has_directory_scope and dirname(path) == dirname(module.path))
                or (is_extensible and path in self._context.change.by_path)
            )

        sources = filter(self._context.index.get_language, filter(is_in_scope, paths))
        modules = map(self._head.get_module, sources)
        return any(not other or other.may_provide(symbol.name) for other in modules)

    def _find_code_reference(self, removed: _RemovedSymbol, path: str) -> Location | None:
        if not self._may_reach(removed, path):
            return None
        module, source = self._head.get_module(path), self._context.parse_head_file(path)
        if not (module and source):
            return None
        name = removed.symbol.name
        usages = find_usages(source, name)
        # An occurrence that is no plain identifier, as in a destructuring, may bind the name too.
        word = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
        occurrence_count = sum(len(word.findall(line)) for line in source.masked_lines)
        is_shadowed = (
            occurrence_count > len(usages)
            or any(usage.may_bind for usage in usages)
            or module.may_provide(name)
        )
        for usage in usages:
            if usage.line in module.import_lines or (is_shadowed and usage.qualifier is None):
                continue
            if self._resolves_to(removed, module, usage):
                return module.locate(usage.line)
        find_markup_call = module.syntax.find_markup_call
        if find_markup_call and path == removed.head_path and removed.symbol.definition.is_function:
            line = find_markup_call(module.text, name)
            return module.locate(line) if line and not is_shadowed else None
        return None

    def _may_reach(self, removed: _RemovedSymbol, path: str) -> bool:
        """A cheap test that avoids parsing the files that only contain the same word."""
        language = self._context.index.get_language(path)
        if not (language and language.api and language.api.public == removed.module.syntax.public):
            return False
        qualifier = self._get_qualifier(removed)
        return dirname(path) == dirname(removed.head_path) or has_word(
            self._head.tree.read_text(path), qualifier
        )

    def _resolves_to(self, removed: _RemovedSymbol, module: Module, usage: Usage) -> bool:
        old, symbol, head_path = removed
        is_in_directory = old.syntax.has_directory_scope and (
            dirname(module.path) == dirname(old.path)
            and module.outline.package == old.outline.package
        )
        if symbol.parent:
            is_in_type = module.path == head_path and any(
                usage.line in owner.definition.lines and not owner.has_supertypes
                for owner in module.symbols
                if owner.qualified_name == symbol.definition.scope
            )
            if usage.qualifier is None:
                return is_in_type and old.syntax.has_implicit_receiver
            if usage.qualifier in _RECEIVERS:
                return is_in_type
            is_visible = module.path == head_path or is_in_directory
            return usage.qualifier == symbol.parent.name and (
                is_visible or self._imports_file(module, old.path, usage.qualifier)
            )
        if usage.qualifier is None:
            return module.path == head_path or is_in_directory
        is_module_member = usage.qualifier == self._get_qualifier(removed)
        return is_module_member and self._imports_file(module, old.path, usage.qualifier)

    def _has_import_of(self, importer: Module, path: str, name: str) -> bool:
        """Return whether `importer` binds `name` with an import of the base's file at `path`."""
        source = self._context.parse_head_file(importer.path)
        if not source or any(
            usage.may_bind and usage.line not in importer.import_lines
            for usage in find_usages(source, name)
        ):
            return False
        return any(
            self._refers_to_file(importer.path, statement, path)
            for statement in importer.outline.imports
            if any(has_word(importer.lines[line - 1], name) for line in statement.lines)
        )

    def _refers_to_file(self, importer: str, statement: Import, path: str) -> bool:
        if path in self._context.base_sources.resolve_import(importer, statement.module):
            # Inside a package, `import json` means the library even if a sibling has that name.
            is_sibling = dirname(importer) == dirname(path) != ""
            return not (is_sibling and statement.module.isidentifier())
        # Otherwise the import must spell the end of the module's path, or be relative.
        *parents, module_name = ["", *self._get_module_path(path).split("/")]
        words = compile_regex(r"[\w-]+").findall(statement.module)
        is_relative = statement.form == "mod" or compile_regex(_RELATIVE_IMPORT).match(
            statement.module
        )
        if "/" in statement.module:
            return False
        if module_name in statement.names:
            return words[-1:] == parents[-1:] or bool(is_relative and len(words) <= 1)
        return words[-1:] == [module_name] and bool(is_relative or words[-2:-1] == parents[-1:])

    def _find_text_reference(self, removed: _RemovedSymbol, path: str) -> Location | None:
        """Find the name, which no source file contains, where it cannot be an ordinary word."""
        name, qualifier = re.escape(removed.symbol.name), re.escape(self._get_qualifier(removed))
        patterns = [rf"\b{qualifier}(?:[.:#]|::){name}\b(?![./-]\w)"]
        if is_doc(path) and matches_pattern(_COMPOUND_NAME, removed.symbol.name):
            patterns.append(rf"`{name}[`(]|(?<![\w.]){name}\(")
        regex = re.compile("|".join(patterns))
        text = self._head.tree.read_text(path)
        if re.search(rf"{_DEFINITION_KEYWORD}{name}\b", text):  # an example with its own definition
            return None
        for number, line in enumerate(text.split("\n"), 1):
            if regex.search(line) and not is_new_line(self._context, path, number):
                return Location(path, number, line)
        return None

    def _get_qualifier(self, removed: _RemovedSymbol) -> str:
        parent = removed.symbol.parent
        return parent.name if parent else self._get_module_name(removed.module.path)

    def _get_module_name(self, path: str) -> str:
        return basename(self._get_module_path(path))

    def _get_module_path(self, path: str) -> str:
        resolver = self._context.head_imports.get_resolver(path)
        return resolver.get_module_path(path) if resolver else splitext(path)[0]


def _iter_removed_symbols(edit: EditedModule) -> Iterator[_RemovedSymbol]:
    old, new = edit.old, edit.new
    seen_names = {symbol.name for symbol in new.symbols} if new else set()
    if new and new.has_dynamic_lookup:
        return
    for symbol in old.symbols:
        # The type of a receiver is unknown, and the removal of a type covers its members.
        is_member_of_existing_type = symbol.parent and new and symbol.definition.is_function
        may_be_replaced = symbol.may_be_inherited or symbol.word in edit.added_words
        if symbol.definition.scope and (may_be_replaced or not is_member_of_existing_type):
            continue
        if (
            symbol.name not in seen_names
            and compile_regex(r"[\w$]+[?!]?").fullmatch(symbol.name)
            and symbol.definition.kind != "module"
            and symbol.line not in old.import_lines
            and not symbol.is_trait_implementation
            and not matches_pattern(old.syntax.builtin_name, symbol.name)
            and not matches_pattern(old.syntax.implicit_name, symbol.name)
        ):
            seen_names.add(symbol.name)
            yield _RemovedSymbol(old, symbol, edit.file.path)
