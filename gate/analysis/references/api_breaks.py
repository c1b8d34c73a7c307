"""Finds the published names, modules and parameters that a change removes or alters."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import basename, dirname, join, splitext

from ast_grep_py import SgNode

from gate.analysis.context import AnalysisContext
from gate.analysis.references.index import EditedModule, TreeSymbols
from gate.analysis.references.module import Module, QualifiedName, Symbol, strip_punctuation
from gate.analysis.references.parameters import Parameter, compare_parameters, parse_parameters
from gate.analysis.references.removed_routes import find_removed_routes
from gate.model.change import FileChange
from gate.model.facts.references import ApiBreak, ApiBreakKind, Location
from gate.model.outline import Definition
from gate.support.code_text import matches_pattern
from gate.syntax.definitions import index_definition_nodes

_MAX_OVERLOADS = 50


def find_api_breaks(context: AnalysisContext) -> tuple[ApiBreak, ...]:
    """The result does not depend on whether `api-break` is enabled, since claims also use it."""
    return (*_ApiComparison(context).find_breaks(), *find_removed_routes(context))


class _ApiComparison:
    def __init__(self, context: AnalysisContext) -> None:
        self._context = context
        self._references = context.references
        library_files = filter(self._was_in_library, self._references.iter_edited_files())
        self._edits = list(self._references.iter_edited_modules(library_files))
        self._reported_names: set[tuple[str, QualifiedName]] = set()

    def find_breaks(self) -> Iterator[ApiBreak]:
        for file in self._references.production_files:
            if file.status == "renamed" and self._was_in_library(file):
                yield from self._check_rename(file)
        for edit in self._edits:
            if edit.new:
                yield from self._find_removed_names(edit, edit.new)
                yield from self._find_changed_signatures(edit.old, edit.new)
            elif next(self._iter_lost_names(edit.old, None), None):
                yield ApiBreak(ApiBreakKind.MODULE_REMOVED, edit.old.path, Location(edit.old.path))

    def _was_in_library(self, file: FileChange) -> bool:
        path = file.paths[-1]
        return self._references.base.get_distribution(path).get_library_root(path) is not None

    def _check_rename(self, file: FileChange) -> Iterator[ApiBreak]:
        new_path, old_path = file.paths
        base, head = self._references.base, self._references.head
        # The head's names stand in for the base's, which saves parsing the base.
        if not (module := head.get_module(new_path)) or old_path in head.tree.paths:
            return
        if self._moves_with_package(old_path):
            return
        for name, *_ in module.public_symbols:
            namespace = base.get_distribution(old_path).get_namespace(old_path, name)
            if namespace not in (None, _get_namespace(head, module, (name,))):
                location = Location(new_path)
                yield ApiBreak(ApiBreakKind.MODULE_MOVED, old_path, location, new_name=new_path)
                return

    def _moves_with_package(self, old_path: str) -> bool:
        """Return whether the file keeps its path relative to its package's manifest."""
        renames, is_manifest = self._context.change.renames, self._context.roles.is_manifest
        root = self._references.base.get_distribution(old_path).get_library_root(old_path) or ""
        names = filter(is_manifest, self._references.base.tree.directories.get(root, ()))
        new_manifests = filter(None, (renames.get(join(root, name)) for name in names))
        relative_path = old_path.removeprefix(root).lstrip("/")
        return any(join(dirname(new), relative_path) == renames[old_path] for new in new_manifests)

    def _iter_lost_names(self, old: Module, new: Module | None) -> Iterator[QualifiedName]:
        """Yield the names that `old` publishes and that the head lacks in the same namespace."""
        for name in old.public_symbols:
            if new and name in new.public_symbols:
                continue
            namespace = _get_namespace(self._references.base, old, name)
            if namespace is None or (namespace, name) in self._reported_names:
                continue
            head, destinations = self._references.head, self._modules_by_public_name.get(name, ())
            if all(_get_namespace(head, module, name) != namespace for module in destinations):
                self._reported_names.add((namespace, name))
                yield name

    def _find_removed_names(self, edit: EditedModule, new: Module) -> Iterator[ApiBreak]:
        file, old = edit.file, edit.old
        if new.has_dynamic_lookup and not old.has_dynamic_lookup:
            return
        if new.wildcard_imports - old.wildcard_imports:
            return
        defined_names = {symbol.qualified_name for symbol in new.symbols}
        for name in self._iter_lost_names(old, new):
            symbols = old.public_symbols[name]
            if len(name) == 1 and name[0] in self._removed_module_names:
                continue
            if symbols and _is_removal_covered(symbols[0], new):
                continue
            is_unexported = name in defined_names or not (symbols or new.has_dynamic_lookup)
            if is_unexported or strip_punctuation(name[-1]) not in edit.added_words:
                line = symbols[0].line if symbols else min(old.find_word_lines(name[0]), default=1)
                location = Location(file.path, _map_line(file, line, new), old.lines[line - 1])
                yield ApiBreak(ApiBreakKind.NAME_REMOVED, ".".join(name), location)

    @cached_property
    def _modules_by_public_name(self) -> dict[QualifiedName, list[Module]]:
        """The changed files to which a removed definition may have moved."""
        old_names = {name[-1] for edit in self._edits for name in edit.old.public_symbols}
        modules = defaultdict(list)
        for file in self._references.production_files:
            module = self._references.head.get_module(file.path) if file.new else None
            if module and not old_names.isdisjoint(module.list_names()):
                for name in module.public_symbols:
                    modules[name].append(module)
        return modules

    @cached_property
    def _removed_module_names(self) -> set[str]:
        files = self._references.production_files
        return {splitext(basename(file.path))[0] for file in files if not file.new}

    def _find_changed_signatures(self, old: Module, new: Module) -> Iterator[ApiBreak]:
        names = [
            name
            for name, symbols in old.public_symbols.items()
            if name in new.public_symbols
            and _get_headers(old, symbols) != _get_headers(new, new.public_symbols[name])
            and _get_namespace(self._references.base, old, name) is not None
        ]
        if not names:
            return
        old_nodes, new_nodes = self._index_nodes(old), self._index_nodes(new)
        for name in names:
            old_overloads = _parse_overloads(old, name, old_nodes)
            new_overloads = _parse_overloads(new, name, new_nodes)
            for parameters in old_overloads if new_overloads else ():
                comparisons = (compare_parameters(parameters, n, new.syntax) for n in new_overloads)
                if breaks := min(map(list, comparisons), key=len):
                    # The first difference usually causes the others, by shifting positions.
                    kind, parameter, new_name = breaks[0]
                    location = new.locate(new.public_symbols[name][0].line)
                    yield ApiBreak(kind, ".".join(name), location, parameter, new_name)
                    break

    def _index_nodes(self, module: Module) -> dict[Definition, SgNode]:
        source = self._context.registry.parse_file(module.path, module.text)
        return index_definition_nodes(source) if source else {}


def _get_namespace(symbols: TreeSymbols, module: Module, name: QualifiedName) -> str | None:
    return symbols.get_distribution(module.path).get_namespace(module.path, name[0])


def _is_removal_covered(symbol: Symbol, new: Module) -> bool:
    """Return whether `symbol` may still be inherited or generated, or its type is removed too."""
    if symbol.parent and symbol.definition.scope not in new.public_symbols:
        return True
    owners = new.public_symbols.get(symbol.definition.scope, ()) if symbol.parent else ()
    return (
        symbol.may_be_inherited
        or any(owner.has_supertypes for owner in owners)
        or matches_pattern(new.syntax.implicit_name, symbol.name)
    )


def _get_headers(module: Module, symbols: Sequence[Symbol]) -> list[list[str]]:
    """Return the lines that can contain each function's parameters."""
    functions = (symbol.definition for symbol in symbols if symbol.definition.is_function)
    return [module.lines[f.lines.start - 1 : f.body_line or f.lines.stop - 1] for f in functions]


def _parse_overloads(
    module: Module, name: QualifiedName, nodes: dict[Definition, SgNode]
) -> list[list[Parameter]]:
    definitions = (symbol.definition for symbol in module.public_symbols[name][:_MAX_OVERLOADS])
    functions = (nodes[d] for d in definitions if d.is_function and d in nodes)
    return [parse_parameters(function, module.syntax) for function in functions]


def _map_line(file: FileChange, old_line: int, new: Module) -> int:
    """Return the head's line at the position of `old_line`."""
    line = file.map_old_line(old_line)
    if line is None:
        index = bisect_right(file.hunks, old_line, key=lambda hunk: hunk.removed.start)
        line = file.hunks[index - 1].added.start
    return max(1, min(line, len(new.lines) - 1))
