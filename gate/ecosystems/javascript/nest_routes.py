"""Routes of NestJS."""

from collections.abc import Iterator
from itertools import product

from gate.analysis.declarations.routes import HTTP_METHODS, RouteTable
from gate.analysis.declarations.url_paths import split_segments
from gate.analysis.symbols.nodes import Call, Node

_METHODS_BY_DECORATOR = {name.title(): (name,) for name in HTTP_METHODS} | {"All": HTTP_METHODS}


def read_routes(table: RouteTable) -> None:
    modules = table.symbols.search_modules("@Controller")
    classes = [node for module in modules for node in module.find_all("class_declaration")]
    if not classes:
        return
    strings = table.strings
    prefix_calls = _find_calls(table, "setGlobalPrefix")
    global_prefixes = [strings.evaluate(call.get_argument(0)) for call in prefix_calls] or [""]
    excluded = {split_segments(p) for call in prefix_calls for p in _list_exclusions(table, call)}
    versioning_calls = [
        call
        for call in _find_calls(table, "enableVersioning")
        if "type" not in call.options or "URI" in call.node.text
    ]
    for controller, handler, decorator in _find_handlers(classes):
        base_path = (
            controller.options.get("path") if controller.options else controller.get_argument(0)
        )
        paths = product(
            strings.evaluate_all(base_path), strings.evaluate_all(decorator.get_argument(0))
        )
        versions = _list_versions(table, controller, handler, versioning_calls)
        methods = _METHODS_BY_DECORATOR[decorator.name]
        for path in map("/".join, paths):
            prefixes = [""] if split_segments(path) in excluded else global_prefixes
            for parts in product(prefixes, versions, [path]):
                table.add_route(None, methods, "/".join(parts), decorator.node, handler)


def _find_handlers(classes: list[Node]) -> Iterator[tuple[Call, Node, Call]]:
    """Yield a class's `@Controller`, a method, and one of that method's route decorators."""
    for node in classes:
        methods = [n for n in node.get_field_children("body") if n.kind == "method_definition"]
        for controller, method in product(node.find_decorator_calls("Controller"), methods):
            for decorator in method.find_decorator_calls(*_METHODS_BY_DECORATOR):
                yield controller, method, decorator


def _list_exclusions(table: RouteTable, prefix_call: Call) -> list[str]:
    """List the paths without the global prefix, written as `"health"` or `{path: "health"}`."""
    exclude = prefix_call.options.get("exclude")
    items = table.symbols.resolve(exclude).children if exclude else []
    return [table.strings.evaluate(item.entries.get("path", item)) for item in items]


def _find_calls(table: RouteTable, name: str) -> list[Call]:
    modules = table.symbols.search_modules(name)
    return [call for module in modules for call in module.find_calls() if call.name == name]


def _list_versions(
    table: RouteTable, controller: Call, handler: Node, versioning_calls: list[Call]
) -> list[str]:
    """List the version segments of the URL. The most specific setting applies."""
    if not versioning_calls:
        return [""]
    settings = [
        *(decorator.get_argument(0) for decorator in handler.find_decorator_calls("Version")),
        controller.options.get("version"),
        *(call.options.get("defaultVersion") for call in versioning_calls),
    ]
    versions = table.strings.evaluate_all(next(filter(None, settings), None))
    return [f"v{version}" if version[:1].isalnum() else "" for version in versions]
