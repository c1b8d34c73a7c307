"""Resolves an expression to the node that creates its value."""

import posixpath
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import ClassVar

from gate.analysis.symbols.bindings import (
    INSTANCE_PREFIXES,
    WILDCARD,
    Binding,
    BindingReader,
    Destructured,
    ImportedName,
    read_definition,
)
from gate.analysis.symbols.nodes import CLASS_LIKE_KINDS, LIST_KINDS, MAPPING_KINDS, Call, Node
from gate.model.roles import is_vendored
from gate.plugins.declarations import ProjectSources
from gate.plugins.nodes import Kinds, get_offsets
from gate.plugins.source_file import SourceFile
from gate.support.code_text import compile_regex

_MAX_DEPTH = 40
MAX_CALL_DEPTH = 200
"""ast-grep finds a node's parent from the root, so deeper code takes quadratic time."""


class SymbolResolver:
    """Resolves names in one ecosystem's files. A subclass adds the rules of its language.

    An unresolvable node, such as a parameter, library call or undefined name, resolves to itself.
    """

    extensions: ClassVar[tuple[str, ...]]
    binding_readers: ClassVar[Mapping[str, BindingReader]] = {}
    """The reader for each node kind that binds names. Functions and classes need no entry."""
    wrapper_kinds: ClassVar[Kinds] = ()
    """Expressions whose value is that of their first child."""
    adapter_methods: ClassVar[tuple[str, ...]] = ()
    """Methods that return a callable form of their receiver, such as `bind`."""
    block_scope_kinds: ClassVar[Kinds] = ()
    has_implicit_this: ClassVar[bool] = False
    """A method can refer to the members of its class by their bare names."""

    def __init__(self, sources: ProjectSources) -> None:
        self.sources = sources
        self.tree = sources.tree
        self.parse_module = cache(self._parse_module)
        self._get_symbol_table = cache(self._build_symbol_table)
        self._resolved: dict[tuple[Node, bool], Node] = {}
        self._active_bindings: set[Binding] = set()
        self._depth = 0

    def search_paths(self, *texts: str, extensions: tuple[str, ...] = ()) -> list[str]:
        """List the application's files that contain any of `texts`."""
        paths = self.sources.find_files_containing(texts)
        candidates = (path for path in paths if path.endswith(extensions or self.extensions))
        return list(filter(self.sources.roles.is_application_code, candidates))

    def search_modules(self, *texts: str, pattern: str = "") -> Iterator[Node]:
        """Parse the results of `search_paths` whose text also matches the regex `pattern`."""
        for path in self.search_paths(*texts):
            is_match = compile_regex(pattern).search(self.tree.read_text(path))
            if is_match and (module := self.parse_module(path)):
                yield module

    def _parse_module(self, path: str) -> Node | None:
        source = self.sources.parse_file(path)
        if source is None or _measure_call_depth(source) > MAX_CALL_DEPTH:
            return None
        return Node.wrap(source, source.root)

    def import_module(self, importer: str, name: str) -> Node | None:
        """Return the module that `name` refers to in the file `importer`, unless it is external."""
        paths = self.list_module_files(importer, name) or self._guess_module_files(importer, name)
        return next(filter(None, map(self.parse_module, paths)), None)

    def list_module_files(self, importer: str, name: str) -> list[str]:
        return list(filter(self._is_importable, self.sources.resolve_import(importer, name)))

    def _guess_module_files(self, importer: str, name: str) -> list[str]:
        """Return the nearest module that matches `name` under any possible import root."""
        modules = self._modules_by_basename[posixpath.basename(self.convert_to_path(name))]
        matches = [paths for path, paths in modules.items() if self.matches_module(path, name)]
        return max(
            matches, key=lambda paths: len(posixpath.commonpath([paths[0], importer])), default=[]
        )

    @cached_property
    def _modules_by_basename(self) -> dict[str, dict[str, list[str]]]:
        index: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for path in filter(self._is_importable, self.tree.paths):
            module_path = self.get_module_path(path)
            index[posixpath.basename(module_path)][module_path].append(path)
        return index

    def _is_importable(self, path: str) -> bool:
        return path.endswith(self.extensions) and not is_vendored(path)

    def get_module_path(self, path: str) -> str:
        """Return the path by which the file at `path` is imported, relative to the root."""
        return posixpath.splitext(path)[0]

    def convert_to_path(self, name: str) -> str:
        """Return the end of the module path that the imported `name` specifies."""
        return name

    def matches_module(self, module_path: str, name: str) -> bool:
        return f"/{module_path}".endswith(f"/{self.convert_to_path(name)}")

    def _build_symbol_table(self, root: Node) -> dict[tuple[Node, str], list[Binding]]:
        """Return the file's bindings by scope and name, in source order."""
        grammar = root.source.grammar
        kinds = (*grammar.definitions, *grammar.lambdas, *CLASS_LIKE_KINDS, *self.binding_readers)
        table = defaultdict(list)
        for node in root.find_all(*kinds):
            is_definition = node.is_function or node.is_class
            read = read_definition if is_definition else self.binding_readers.get(node.kind)
            for binding in read(node) if read else ():
                table[self.get_scope_and_name(binding)].append(binding)
        return table

    def get_scope_and_name(self, binding: Binding) -> tuple[Node, str]:
        site, name = binding.site, binding.name
        if name.startswith(INSTANCE_PREFIXES):
            return site.enclosing_class or site.root, name.partition(".")[2]
        return _find_scope(site, self.block_scope_kinds), name

    def get_bindings(self, scope: Node, name: str) -> list[Binding]:
        return self._get_symbol_table(scope.root).get((scope, name), [])

    def resolve(self, node: Node, *, through_calls: bool = True) -> Node:
        key = (node, through_calls)
        if key not in self._resolved and self._depth < _MAX_DEPTH:
            self._resolved[key] = node  # ends the recursion for a circular definition
            self._depth += 1
            if value := self._resolve_step(node, through_calls):
                self._resolved[key] = self.resolve(value, through_calls=through_calls)
            self._depth -= 1
        return self._resolved.get(key, node)

    def resolve_items(self, node: Node) -> list[Node]:
        """Return the items of `node` if it resolves to a list, or else `node` alone."""
        value = self.resolve(node)
        return value.children if value.kind in LIST_KINDS else [node]

    def _resolve_step(self, node: Node, through_calls: bool) -> Node | None:
        if node.kind in ("parenthesized_expression", *self.wrapper_kinds):
            return next(iter(node.children), None)
        if node.kind == "this" or (node.is_identifier and node.text == "self"):
            return node.enclosing_class
        if node.is_identifier:
            return self._resolve_identifier(node)
        if node.member:
            return self.find_member(self.resolve(node.member.owner), node.member.name)
        return self.resolve_call(node.call, through_calls) if node.call else None

    def resolve_call(self, call: Call, through_calls: bool) -> Node | None:
        """Return the instantiated class, or the value of the function's last `return`."""
        if not through_calls:
            return None
        callee = self.resolve(call.callee)
        if not callee.is_function:
            return callee if callee.is_class else None
        body = callee.get_field("body")
        if body is None or body.kind not in body.source.grammar.blocks:
            return body
        returns = [r for r in body.find_all("return_statement") if r.enclosing_function == callee]
        return next(iter(returns[-1].children), None) if returns else None

    def _resolve_identifier(self, identifier: Node) -> Node | None:
        is_class_scope_visible = self.has_implicit_this or not identifier.enclosing_function
        for scope in identifier.ancestors:
            bindings = self.get_bindings(scope, identifier.text)
            if bindings and (is_class_scope_visible or not scope.is_class):
                index = bisect_right(bindings, identifier.start, key=lambda b: b.site.end)
                return self.follow_binding(bindings[max(0, index - 1)], identifier)
        return self.find_global(identifier)

    def find_global(self, identifier: Node) -> Node | None:
        """Look up an `identifier` that its own file does not bind."""
        return self.find_member(identifier.root, identifier.text)

    def find_member(self, owner: Node, name: str) -> Node | None:
        """Return the member `name` of a module, class or object literal."""
        if owner.is_module:
            return self._find_export(owner, name, set())
        bindings = self.get_bindings(owner, name)
        if declaration := owner if owner.is_class else owner.parent:
            # `controller.list = ...` adds a member after the owner is created.
            scope = _find_scope(declaration)
            bindings = self.get_bindings(scope, f"{declaration.name}.{name}") or bindings
        if bindings:
            return self.follow_binding(bindings[-1])
        return owner.entries.get(name) if owner.kind in MAPPING_KINDS else None

    def _find_export(self, module: Node, name: str, visited: set[Node]) -> Node | None:
        visited.add(module)
        if bindings := self.get_bindings(module, name):
            return self.follow_binding(bindings[-1])
        for imported in map(self.follow_binding, self.get_bindings(module, WILDCARD)):
            is_new = imported.is_module and imported not in visited and len(visited) < _MAX_DEPTH
            if is_new and (export := self._find_export(imported, name, visited)):
                return export
        return self.find_implicit_export(module, name)

    def find_implicit_export(self, module: Node, name: str) -> Node | None:
        """Look up a member of `module` that the module's own file does not bind."""
        return None

    def follow_binding(self, binding: Binding, reference: Node | None = None) -> Node:
        """Return the bound value, or the binding's site for a value from outside the project.

        If the name is imported from an owner that lacks it, return the undefined `reference`.
        """
        value = binding.value
        if isinstance(value, Node):
            return value
        if binding in self._active_bindings or len(self._active_bindings) > _MAX_DEPTH:
            return binding.site
        self._active_bindings.add(binding)
        if isinstance(value, Destructured):
            owner: Node | None = self.resolve(value.owner)
        else:
            owner = self.import_module(binding.site.path, value.module)
        target = self.find_member(owner, value.name) if owner and value.name else owner
        self._active_bindings.remove(binding)
        if target is None and isinstance(value, ImportedName):
            target = self.find_import_fallback(binding.site.path, value, owner)
        if target is None and owner and self.has_static_members(owner):
            target = reference
        return target or binding.site

    def find_import_fallback(
        self, importer: str, imported: ImportedName, module: Node | None
    ) -> Node | None:
        """Return what `imported` refers to if it is not a member of `module`."""
        return None

    def is_undefined(self, node: Node) -> bool:
        """Return whether the resolved expression `node` is certainly an undefined name."""
        if node.member:
            return self.has_static_members(self.resolve(node.member.owner))
        return node.is_identifier and not self.get_bindings(node.root, WILDCARD)

    def has_static_members(self, owner: Node) -> bool:
        """Return whether `owner` has no members other than those that `find_member` finds."""
        return owner.is_module and not self.get_bindings(owner, WILDCARD)


def _find_scope(node: Node, block_kinds: Kinds = ()) -> Node:
    scopes = (n for n in node.ancestors if n.is_function or n.is_class or n.kind in block_kinds)
    return next(scopes, node.root)


def _measure_call_depth(source: SourceFile) -> int:
    """Return the length of the longest sequence of chained or nested calls."""
    max_depth = 0
    open_call_ends: list[int] = []
    for offsets in map(get_offsets, source.find_all(*source.grammar.calls)):
        while open_call_ends and open_call_ends[-1] <= offsets.start:
            open_call_ends.pop()
        open_call_ends.append(offsets.stop)
        max_depth = max(max_depth, len(open_call_ends))
    return max_depth
