"""Routes of Gin and net/http, and of routers with a similar API."""

import re
from collections.abc import Collection
from functools import cache

from gate.analysis.declarations.routes import HTTP_METHODS, MAX_NESTING, RouteTable, infer_methods
from gate.analysis.symbols.nodes import Call, Node

_METHODS_BY_CALLEE = {
    **{name: (method,) for method in HTTP_METHODS for name in (method, method.title())},
    "Any": HTTP_METHODS,
}
_ROUTER_EXPRESSION = r"\b(?:gin|echo|chi|mux|fiber)\.(?!Context|Ctx|H\b)|ServeMux|\.Group$"
_ROUTING_TEXTS = "gin. echo. chi. mux. fiber. ServeMux .Handle .Group( .GET( .POST("


def read_routes(table: RouteTable) -> None:
    reader = _RouteReader(table)
    for module in table.symbols.search_modules(*_ROUTING_TEXTS.split()):
        for call in module.find_calls():
            reader.read_call(call)


class _RouteReader:
    def __init__(self, table: RouteTable) -> None:
        self._table = table
        self._evaluate_string = table.strings.evaluate
        self._find_methods = cache(self._search_methods)
        self._readers = {
            **dict.fromkeys(_METHODS_BY_CALLEE, self._read_method_call),
            **dict.fromkeys(("Group", "PathPrefix", "Route"), self._read_group),
            **dict.fromkeys(("Handle", "HandleFunc", "Mount"), self._read_handle_call),
        }

    def read_call(self, call: Call) -> None:
        if call.receiver and call.arguments and call.name in self._readers:
            self._readers[call.name](self._resolve_router(call.receiver), call)
            return
        for index, argument in enumerate(call.arguments):
            if self._is_router(argument):
                function = self._resolve_function(call.callee)
                self._table.bind_parameter(self._resolve_router(argument), function, index)

    def _read_method_call(self, router: Node, call: Call) -> None:
        path = self._evaluate_string(call.arguments[0])
        # Gin's paths may be relative. Any other `Get("key", ...)` is a lookup or a client request.
        if len(call.arguments) > 1 and (call.name.isupper() or not path[:1].isalnum()):
            handler = self._resolve_function(call.arguments[-1])
            self._table.add_route(router, _METHODS_BY_CALLEE[call.name], path, call.node, handler)

    def _read_group(self, router: Node, call: Call) -> None:
        callback = self._resolve_function(call.arguments[-1])  # in chi, it receives the subrouter
        parameter = next(
            (p for p in callback.parameters if re.search(_ROUTER_EXPRESSION, p.text)), None
        )
        prefix = (
            ""
            if parameter and len(call.arguments) == 1
            else self._evaluate_string(call.arguments[0])
        )
        self._table.mount_router(router, prefix, parameter or call.node)

    def _read_handle_call(self, router: Node, call: Call) -> None:
        target = call.arguments[-1]
        strip_prefix = next((c for c in target.find_calls() if c.name == "StripPrefix"), None)
        mount = call if call.name == "Mount" else strip_prefix
        if mount and mount.arguments:
            child = self._resolve_router(mount.arguments[-1])
            self._table.mount_router(router, self._evaluate_string(mount.arguments[0]), child)
        elif len(call.arguments) > 1 and not self._is_router(target):
            handler = self._resolve_function(target)
            methods, path = self._parse_pattern(call, handler)
            if path.endswith("/") and path != "/":  # a trailing slash also matches subpaths
                path += ":rest?"
            self._table.add_route(router, methods, path, call.node, handler)

    def _parse_pattern(self, call: Call, handler: Node) -> tuple[Collection[str], str]:
        if len(call.arguments) > 2:  # Gin: Handle(method, path, handler)
            return self._table.parse_methods(call.arguments[0]), self._evaluate_string(
                call.arguments[1]
            )
        method, _, path = self._evaluate_string(call.arguments[0]).rpartition(" ")
        chained = call.node.parent and call.node.parent.parent
        if chained and chained.call and chained.call.name == "Methods":  # gorilla/mux
            return self._table.parse_methods(chained.get_field("arguments")), path
        return method.split() or infer_methods(handler), path

    def _is_router(self, node: Node) -> bool:
        if node.kind not in ("identifier", "call_expression"):
            return False
        value = self._resolve_router(node)
        origin = value.call.callee if value.call else value
        return not origin.is_function and bool(re.search(_ROUTER_EXPRESSION, origin.short_text))

    def _resolve_router(self, node: Node) -> Node:
        for _ in range(MAX_NESTING):
            node = self._table.symbols.resolve(node)
            call = node.call
            if not (call and call.receiver and call.name in ("Use", "With", "Subrouter")):
                break
            node = call.receiver
        return node

    def _resolve_function(self, node: Node) -> Node:
        """Types are not inferred, so match a method by its name and the text of its receiver."""
        function = self._table.resolve_handler(node)
        if not function.member:
            return function
        receiver = self._table.symbols.resolve(function.member.owner)
        if receiver.is_module or receiver.kind == "import_spec":
            return function
        methods = self._find_methods(function.member.name)
        candidates = [m for m in methods if _get_receiver_type(m) in receiver.text] or methods
        return candidates[0] if len(candidates) == 1 else function

    def _search_methods(self, name: str) -> list[Node]:
        modules = self._table.symbols.search_modules(f") {name}(")
        methods = (node for module in modules for node in module.find_all("method_declaration"))
        return [method for method in methods if method.name == name]


def _get_receiver_type(method: Node) -> str:
    return method.get_field_text("receiver").strip("()").rpartition(" ")[2].lstrip("*")
