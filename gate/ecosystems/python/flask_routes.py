"""Routes of Flask and FastAPI, which both register handlers with decorators on routers."""

from gate.analysis.declarations.routes import HTTP_METHODS, RouteTable
from gate.analysis.symbols.nodes import Call, Node
from gate.ecosystems.python.class_views import collect_view_methods

_METHODS_BY_DECORATOR = {method.lower(): (method,) for method in HTTP_METHODS}
_DECORATORS = (*_METHODS_BY_DECORATOR, "route", "api_route")
_APPLICATION_CLASSES = ("FastAPI", "Flask", "Quart", "Starlette")
_ROUTER_CLASSES = ("APIRouter", "Blueprint")
_MOUNT_METHODS = ("include_router", "register_blueprint", "mount")
_VIEW_PARAMETERS = {
    "add_resource": (0, "resource"),
    "add_api_route": (1, "endpoint"),
    "add_url_rule": (2, "view_func"),
}
"""The methods that register a view, each with the index and the name of that parameter."""
_SETUP_CALLS = (*_APPLICATION_CLASSES, *_ROUTER_CLASSES, *_MOUNT_METHODS, *_VIEW_PARAMETERS)
_ROUTING_CODE = rf"(?m)^[ \t]*@[\w.]+\.(?:{'|'.join(_DECORATORS)})\(|(?:{'|'.join(_SETUP_CALLS)})\("


def read_routes(table: RouteTable) -> None:
    texts = (f"{name}(" for name in (*_SETUP_CALLS, *_DECORATORS))
    for module in table.symbols.search_modules(*texts, pattern=_ROUTING_CODE):
        for call in module.find_calls():
            _read_call(table, call)


def _read_call(table: RouteTable, call: Call) -> None:
    if call.name in _APPLICATION_CLASSES:
        table.has_application = True
    elif call.name in _ROUTER_CLASSES:
        prefix = table.strings.evaluate(call.get_argument(None, "prefix", "url_prefix"))
        table.subrouters[call.node] = prefix
    elif call.name == "Api" and call.arguments:  # Flask-RESTful
        prefix = table.strings.evaluate(call.options.get("prefix"))
        table.mount_router(table.symbols.resolve(call.arguments[0]), prefix, call.node)
    elif call.receiver and call.name in _MOUNT_METHODS:
        _read_mount(table, table.symbols.resolve(call.receiver), call)
    elif call.receiver and call.name in _VIEW_PARAMETERS:
        _read_view_registration(table, table.symbols.resolve(call.receiver), call)
    elif call.receiver and call.name in _DECORATORS:
        _read_decorator(table, table.symbols.resolve(call.receiver), call)


def _read_mount(table: RouteTable, router: Node, call: Call) -> None:
    if call.name == "mount":
        prefix, argument = call.get_argument(0, "path"), call.get_argument(1, "app")
    else:
        prefix = call.get_argument(None, "prefix", "url_prefix")
        argument = call.get_argument(0, "router")
    child = argument and table.symbols.resolve(argument)
    if not (child and child.call and child.call.name in (*_ROUTER_CLASSES, *_APPLICATION_CLASSES)):
        child = None
    if child or call.name != "mount":  # `mount` also accepts static files
        table.mount_router(
            router,
            table.strings.evaluate(prefix),
            child,
            overrides_prefix=call.name == "register_blueprint" and prefix is not None,
        )


def _read_decorator(table: RouteTable, router: Node, call: Call) -> None:
    decorator = call.node.parent
    decorated = decorator and decorator.kind == "decorator" and decorator.parent
    path = table.strings.evaluate(call.get_argument(0, "path", "rule"))
    is_url_path = not path[:1].isalpha()  # unlike the argument of `@mock.patch("a.b")`
    if decorated and is_url_path and (handler := decorated.get_field("definition")):
        _add_routes(table, router, call, path, handler)


def _read_view_registration(table: RouteTable, router: Node, call: Call) -> None:
    if view := call.get_argument(*_VIEW_PARAMETERS[call.name]):
        is_resource = call.name == "add_resource"
        paths = call.arguments[1:] if is_resource else [call.get_argument(0, "path", "rule")]
        for path in map(table.strings.evaluate, paths):
            _add_routes(table, router, call, path, table.resolve_handler(view))


def _add_routes(table: RouteTable, router: Node, call: Call, path: str, handler: Node) -> None:
    argument = call.options.get("methods")
    if not handler.is_class:
        methods = _METHODS_BY_DECORATOR.get(call.name) or table.parse_methods(argument, ["GET"])
        table.add_route(router, methods, path, call.node, handler)
        return
    view_methods = collect_view_methods(table.symbols, handler)
    for method in table.parse_methods(argument):
        if method.lower() in view_methods:
            table.add_route(router, [method], path, call.node, view_methods[method.lower()])
