"""Routes of Express and Fastify."""

import posixpath
import re
from collections.abc import Iterator
from itertools import product

from gate.analysis.declarations.routes import HTTP_METHODS, RouteTable
from gate.analysis.symbols.nodes import Call, Node
from gate.analysis.symbols.resolver import MAX_CALL_DEPTH
from gate.analysis.symbols.strings import UNKNOWN
from gate.ecosystems.javascript.symbols import DEFAULT_EXPORT

_METHODS_BY_CALLEE = {method.lower(): (method,) for method in HTTP_METHODS} | {"all": HTTP_METHODS}
_ROUTING_CALLEES = (*_METHODS_BY_CALLEE, "use", "register", "route")
_APPLICATION_FACTORY = r"(?i)(?:require\(.)?(?:express|fastify)(?:.\))?"
_ROUTER_FACTORY = r"(?:.*\.)?Router|require\(.[\w@/-]*router.\)"
_ROUTER_NAME = r"(?i)(?:app|router|routes|fastify|server|instance)$"
_ROUTING_CODE = (
    rf"express|fastify|Router\(|\.(?:{'|'.join(_ROUTING_CALLEES)})\s*[(<]\s*['\"`]/"
    rf"|(?i:app|router|server|instance)\.(?:{'|'.join(_ROUTING_CALLEES)})\b"
)


def read_routes(table: RouteTable) -> None:
    texts = ("express", "astify", *(f".{name}" for name in _ROUTING_CALLEES))
    for module in table.symbols.search_modules(*texts, pattern=_ROUTING_CODE):
        for call in module.find_calls():
            _read_call(table, call)


def _read_call(table: RouteTable, call: Call) -> None:
    if _matches_callee(call, _APPLICATION_FACTORY):
        table.has_application = True
    elif _matches_callee(call, _ROUTER_FACTORY):
        table.subrouters[call.node] = table.strings.evaluate(call.options.get("prefix"))
    elif call.name not in _ROUTING_CALLEES:
        _read_router_arguments(table, call)
    elif call.receiver and call.arguments and (router := _resolve_router(table, call.receiver)):
        readers = {"use": _read_use, "register": _read_register, "route": _read_route}
        readers.get(call.name, _read_method_call)(table, router, call)


def _matches_callee(call: Call, *patterns: str) -> bool:
    return any(re.fullmatch(pattern, call.callee.short_text) for pattern in patterns)


def _resolve_router(table: RouteTable, node: Node) -> Node | None:
    """Return None if `node` is not a router. `axios` and `Map` also have a `get` method."""
    has_router_name = _has_router_name(node)
    for _ in range(MAX_CALL_DEPTH):
        node = table.symbols.resolve(node)
        call = node.call
        if call is None:
            return node if has_router_name or _is_parameter(node) else None
        if _matches_callee(call, _APPLICATION_FACTORY, _ROUTER_FACTORY):
            return node
        if call.name == "route" and not call.options:
            return node
        if call.receiver is None:
            return node if has_router_name else None
        node = call.receiver  # a router's methods return the router
    return None


def _has_router_name(node: Node | None) -> bool:
    return bool(node and re.search(_ROUTER_NAME, node.short_text))


def _is_parameter(node: Node) -> bool:
    parent = node.parent
    return parent is not None and (parent.kind == "formal_parameters" or node in parent.parameters)


def _read_method_call(table: RouteTable, router: Node, call: Call) -> None:
    methods = _METHODS_BY_CALLEE[call.name]
    handler = table.resolve_handler(call.options.get("handler") or call.arguments[-1])
    is_route = router.call or handler.is_function or _has_router_name(call.receiver)
    if router.call and router.call.name == "route":
        table.add_route(router, methods, "", call.node, handler)
    elif is_route and len(call.arguments) > 1:
        for path in table.strings.evaluate_all(call.arguments[0]):
            table.add_route(router, methods, path, call.node, handler)


def _read_route(table: RouteTable, router: Node, call: Call) -> None:
    """Read Express's `route(path)` or Fastify's `route({method, url, handler})`."""
    options = table.symbols.resolve(call.arguments[0]).entries
    if "handler" in options:
        path = table.strings.evaluate(options.get("url") or options.get("path"))
        methods = table.parse_methods(options.get("method"))
        table.add_route(router, methods, path, call.node, table.resolve_handler(options["handler"]))
    else:
        table.mount_router(router, table.strings.evaluate(call.arguments[0]), call.node)


def _read_use(table: RouteTable, router: Node, call: Call) -> None:
    first, *rest = call.arguments
    has_path = bool(rest) and not _is_middleware(table, first)
    prefixes = table.strings.evaluate_all(first) if has_path else [""]
    if prefixes == [UNKNOWN] and (pairs := list(_find_mount_pairs(table, call.node.root))):
        for prefix, paired_router in pairs:
            table.mount_router(router, prefix, paired_router)
        return
    arguments = rest if has_path else call.arguments
    items = [item for argument in arguments for item in table.symbols.resolve_items(argument)]
    for item, prefix in product(items, prefixes):
        if (child := _resolve_router(table, item)) and child.call:
            table.mount_router(router, prefix, child)
        elif _is_dynamic(table, item):
            table.mount_router(router, prefix, None)


def _is_middleware(table: RouteTable, node: Node) -> bool:
    value = table.symbols.resolve(node)
    return bool(value.call) or value.is_function or "import" in value.kind


def _is_dynamic(table: RouteTable, node: Node) -> bool:
    value = table.symbols.resolve(node)
    if value.call and value.call.name in ("require", "import"):
        return any(argument.kind != "string" for argument in value.call.arguments)
    return not _is_middleware(table, value)


def _find_mount_pairs(table: RouteTable, module: Node) -> Iterator[tuple[str, Node]]:
    """For `use(entry.path, entry.router)` in a loop, find the literals that contain both."""
    for literal in module.find_all("object", "array"):
        values = literal.children if literal.kind == "array" else literal.entries.values()
        path = next((value for value in values if value.is_string and "/" in value.text), None)
        for value in values if path else ():
            if (router := _resolve_router(table, value)) and router.call:
                yield table.strings.evaluate(path), router


def _read_register(table: RouteTable, router: Node, call: Call) -> None:
    nested = call.options.get("options")
    options = call.options | (nested.entries if nested else {})
    prefix = table.strings.evaluate(options.get("prefix"))
    directory = options.get("dir")
    plugins = _find_autoloaded_plugins(table, directory) if directory else [("", call.arguments[0])]
    for subpath, plugin in plugins:
        for parameter in table.resolve_handler(plugin).parameters[:1]:
            table.mount_router(router, f"{prefix}/{subpath}", parameter)


def _find_autoloaded_plugins(table: RouteTable, directory: Node) -> Iterator[tuple[str, Node]]:
    """@fastify/autoload registers each file under `directory`, prefixed with its subdirectories."""
    symbols = table.symbols
    parts = map(table.strings.evaluate, directory.find_all(*directory.source.grammar.strings))
    root = posixpath.normpath("/".join([posixpath.dirname(directory.path) or ".", *parts]))
    for path in symbols.tree.list_files(root):
        module = symbols.parse_module(path) if path.endswith(symbols.extensions) else None
        if module and (plugin := symbols.find_member(module, DEFAULT_EXPORT)):
            yield posixpath.dirname(path).removeprefix(root).replace("/_", "/:"), plugin


def _read_router_arguments(table: RouteTable, call: Call) -> None:
    """Read a call such as `addRoutes(router)`."""
    for index, argument in enumerate(call.arguments):
        router = _resolve_router(table, argument) if argument.kind == "identifier" else None
        if router and (router.call or _has_router_name(argument)):
            table.bind_parameter(router, table.symbols.resolve(call.callee), index)
