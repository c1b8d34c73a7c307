"""Routes of Django and Django REST framework."""

import re
from collections.abc import Collection

from gate.analysis.declarations.routes import HTTP_METHODS, RouteTable, infer_methods
from gate.analysis.symbols.nodes import LIST_KINDS, Call, Node
from gate.ecosystems.python.class_views import collect_view_methods

_ROUTES_BY_VIEWSET_ACTION = {
    "list": ("GET", ""),
    "create": ("POST", ""),
    "retrieve": ("GET", ":pk"),
    "update": ("PUT", ":pk"),
    "partial_update": ("PATCH", ":pk"),
    "destroy": ("DELETE", ":pk"),
}
_METHODS_BY_DECORATOR = {
    "require_GET": ["GET"],
    "require_POST": ["POST"],
    "require_safe": ["GET", "HEAD"],
}


def read_routes(table: RouteTable) -> None:
    for module in table.symbols.search_modules("urlpatterns", "DefaultRouter", "SimpleRouter"):
        routers = []
        for call in module.find_calls():
            if call.name in ("path", "re_path", "url") and (view := call.get_argument(1, "view")):
                routers.append(call.node.find_ancestor(LIST_KINDS) or module)
                _read_url_pattern(table, routers[-1], call, view)
            elif call.name == "register" and call.receiver and len(call.arguments) > 1:
                routers.append(table.symbols.resolve(call.receiver))
                _read_viewset(table, routers[-1], call)
        for router in routers:
            if not table.is_mounted(router):  # assume that this module's `urlpatterns` has it
                table.mount_router(module, "", router)


def _evaluate_path(table: RouteTable, call: Call) -> str:
    path = table.strings.evaluate(call.get_argument(0, "route"))
    if call.name == "path":
        return path
    return re.sub(r"/\?$", "", path.removeprefix("^").removesuffix("$")).replace("\\", "")


def _read_url_pattern(table: RouteTable, router: Node, call: Call, view: Node) -> None:
    path = _evaluate_path(table, call)
    view_argument = view.call.arguments[0] if view.call and view.call.arguments else None
    if view_argument and view.call and view.call.name == "include":
        if included := _resolve_include(table, view_argument):
            table.mount_router(router, path, included)
        return
    handler = table.resolve_handler(view)
    if not handler.is_class:
        table.add_route(router, _list_allowed_methods(table, handler), path, call.node, handler)
        return
    view_methods = collect_view_methods(table.symbols, handler)
    # A viewset maps HTTP methods to its actions: `as_view({"get": "list"})`.
    actions = view_argument.entries if view_argument else {}
    for method in HTTP_METHODS:
        name = table.strings.evaluate(actions.get(method.lower())) if actions else method.lower()
        if name in view_methods:
            table.add_route(router, [method], path, call.node, view_methods[name])


def _resolve_include(table: RouteTable, argument: Node) -> Node | None:
    if argument.kind == "tuple" and argument.children:  # with a namespace
        argument = argument.children[0]
    if argument.member and argument.member.name == "urls":
        owner = table.symbols.resolve(argument.member.owner)
        if not owner.is_module:
            return owner
    value = table.symbols.resolve(argument)
    if value.is_string:
        return table.symbols.import_module(value.path, table.strings.evaluate(value))
    return value


def _list_allowed_methods(table: RouteTable, function: Node) -> Collection[str]:
    if calls := function.find_decorator_calls("api_view", "require_http_methods"):
        return table.parse_methods(calls[0].get_argument(0, "http_method_names"), default=["GET"])
    for decorator in function.decorators:
        if methods := _METHODS_BY_DECORATOR.get(decorator.text.rpartition(".")[2]):
            return methods
    return infer_methods(function)


def _read_viewset(table: RouteTable, router: Node, call: Call) -> None:
    prefix = _evaluate_path(table, call)
    viewset = table.resolve_handler(call.arguments[1])
    for name, handler in collect_view_methods(table.symbols, viewset).items():
        if name in _ROUTES_BY_VIEWSET_ACTION:
            method, suffix = _ROUTES_BY_VIEWSET_ACTION[name]
            table.add_route(router, [method], f"{prefix}/{suffix}", call.node, handler)
        for action in handler.find_decorator_calls("action") if handler else ():
            detail = action.options.get("detail")
            parameter = ":pk" if detail and detail.kind == "true" else ""
            suffix = table.strings.evaluate(action.options.get("url_path")) or name
            methods = table.parse_methods(action.options.get("methods"), default=["GET"])
            table.add_route(router, methods, f"{prefix}/{parameter}/{suffix}", action.node, handler)
