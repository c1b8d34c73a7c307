"""Collects a framework's routers, mounts and routes, and computes each route's full path."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from copy import replace
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from gate.analysis.declarations.url_paths import expand_optional_parameter
from gate.analysis.symbols.nodes import Node
from gate.analysis.symbols.resolver import SymbolResolver
from gate.analysis.symbols.strings import StringEvaluator
from gate.model.facts.declarations import GapKind
from gate.plugins.declarations import Route
from gate.syntax.stubs import is_stub_handler

HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
MAX_NESTING = 20
_MAX_PREFIXES = 100

_METHOD_IN_ARGUMENT = rf"""(?i)(?:["'`.]|\.Method)({"|".join(HTTP_METHODS)})\b"""
_METHOD_IN_HANDLER = rf"""["'`]({"|".join(HTTP_METHODS)})["'`]|\.Method([A-Z][a-z]+)\b"""
_METHOD_NOT_ALLOWED = r"\b405\b|NotAllowed|METHOD_NOT_ALLOWED"


class _Registration(NamedTuple):
    router: Node | None
    methods: Collection[str]
    path: str
    site: Node
    handler: Node | None


class _Mount(NamedTuple):
    parent: Node
    prefix: str
    overrides_prefix: bool


class _Prefix(Struct, frozen=True):
    path: str
    is_mounted: bool


class RouteTable:
    """A framework's reader fills the table. A router is identified by the node that creates it."""

    def __init__(self, symbols: SymbolResolver) -> None:
        self.symbols = symbols
        self.strings = StringEvaluator(symbols)
        self.has_application = False
        self.subrouters: dict[Node, str] = {}
        """The routers that serve nothing until they are mounted, each with its own prefix."""
        self._registrations: list[_Registration] = []
        self._mounts: dict[Node, list[_Mount]] = defaultdict(list)
        self._dynamic_mounts: list[_Mount] = []
        self._prefixes: dict[Node | None, list[_Prefix]] = {None: [_Prefix("", is_mounted=True)]}

    def add_route(
        self,
        router: Node | None,
        methods: Collection[str],
        path: str,
        site: Node,
        handler: Node | None,
    ) -> None:
        """Register a route. `site` is the node that declares it.

        `router` is None if `path` needs no prefix. `handler` is None if the framework provides it.
        """
        for variant in expand_optional_parameter(path):
            self._registrations.append(_Registration(router, methods, variant, site, handler))

    def mount_router(
        self, parent: Node, prefix: str, child: Node | None, *, overrides_prefix: bool = False
    ) -> None:
        """Mount `child` on `parent` at `prefix`.

        `child` is None if it is chosen at run time. It then matches any unmounted subrouter.
        """
        if child is None:
            self._dynamic_mounts.append(_Mount(parent, prefix, overrides_prefix))
        elif child != parent:
            self._mounts[child].append(_Mount(parent, prefix, overrides_prefix))

    def bind_parameter(self, router: Node, function: Node, index: int) -> None:
        """Attribute the routes that `function` adds to its parameter at `index` to `router`."""
        for parameter in function.parameters[index : index + 1]:
            self.mount_router(router, "", parameter)

    def is_mounted(self, router: Node) -> bool:
        return router in self._mounts

    def list_routes(self) -> Iterator[Route]:
        for router, methods, path, site, handler in self._registrations:
            handler_defect = self._find_defect(handler) if handler else None
            for prefix in self._resolve_prefixes(router, 0):
                defect = handler_defect if prefix.is_mounted else GapKind.UNMOUNTED
                url_path = f"{prefix.path}/{path}"
                yield Route(methods, url_path, site.path, site.line, site.text, defect)

    def _find_defect(self, handler: Node) -> GapKind | None:
        if self.symbols.is_undefined(handler):
            return GapKind.UNDEFINED_HANDLER
        return GapKind.STUB if is_stub_handler(handler.source, handler.raw) else None

    def _resolve_prefixes(self, router: Node | None, depth: int) -> list[_Prefix]:
        if router is None or router in self._prefixes:
            return self._prefixes[router]
        is_subrouter = router in self.subrouters
        local_prefix = self.subrouters.get(router, "")
        # This is the result if the router is never mounted. It also ends a cycle of mounts.
        is_mounted = not (is_subrouter and self.has_application)
        self._prefixes[router] = [_Prefix(local_prefix, is_mounted)]
        mounts = self._mounts.get(router) or (self._dynamic_mounts if is_subrouter else [])
        if depth < MAX_NESTING:
            candidates = (
                replace(outer, path=f"{outer.path}/{prefix}/{'' if overrides else local_prefix}")
                for parent, prefix, overrides in mounts
                if parent != router
                for outer in self._resolve_prefixes(parent, depth + 1)
            )
            if prefixes := list(dict.fromkeys(islice(candidates, _MAX_PREFIXES))):
                self._prefixes[router] = prefixes
        return self._prefixes[router]

    def resolve_handler(self, node: Node) -> Node:
        """Return the function or class inside wrappers: `catchAsync(list)`, `View.as_view()`."""
        for _ in range(MAX_NESTING):
            node = self.symbols.resolve(node, through_calls=False)
            if (call := node.call) is None:
                break
            arguments = (self.symbols.resolve(a, through_calls=False) for a in call.arguments[::-1])
            if call.name in self.symbols.adapter_methods and call.receiver:
                node = call.receiver
            elif wrapped := next(filter(self._may_be_handler, arguments), None):
                node = wrapped
            else:
                factory = self.symbols.resolve(call.callee)
                return factory if factory.is_function or factory.is_class else node
        return node

    def _may_be_handler(self, node: Node) -> bool:
        is_undefined = self.symbols.is_undefined(node) and not node.text.startswith("__")
        return node.is_function or node.call is not None or is_undefined

    def parse_methods(
        self, argument: Node | None, default: Collection[str] = HTTP_METHODS
    ) -> Collection[str]:
        """Return the HTTP methods in an `argument` like `["GET"]` or `RequestMethod.PUT`."""
        text = self.symbols.resolve(argument).text if argument else ""
        return {name.upper() for name in re.findall(_METHOD_IN_ARGUMENT, f".{text}")} or default


def infer_methods(handler: Node) -> Collection[str]:
    """Return the methods that `handler` names if it can respond with 405, or else all methods."""
    text = handler.text if handler.is_function else ""
    matches = re.findall(_METHOD_IN_HANDLER, text)
    methods = {(literal or constant).upper() for literal, constant in matches}
    return methods if methods and re.search(_METHOD_NOT_ALLOWED, text) else HTTP_METHODS
