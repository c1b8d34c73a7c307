"""Routes of Spring MVC and WebFlux, declared with annotations in Java."""

import re
from collections.abc import Iterator
from itertools import product

from gate.analysis.declarations.routes import HTTP_METHODS, RouteTable
from gate.analysis.symbols.nodes import Call, Node
from gate.analysis.symbols.resolver import SymbolResolver
from gate.analysis.symbols.strings import UNKNOWN

_METHODS_BY_ANNOTATION = {
    **{f"{method.title()}Mapping": (method,) for method in HTTP_METHODS},
    "RequestMapping": (),
}
_PROPERTY_PLACEHOLDER = r"\$\{[^{}]*\}"
_CONTEXT_PATH = r"(?m)^[ \t]*[\w.]*context-path[ \t]*[:=][ \t]*[\"']?(/[\w/.-]*)"


def read_routes(table: RouteTable) -> None:
    modules = list(table.symbols.search_modules(*(f"@{name}" for name in _METHODS_BY_ANNOTATION)))
    # A task may declare its paths with or without the server's context path.
    context_paths = ["", *_find_context_paths(table.symbols)] if modules else []
    for module in modules:
        for controller in module.find_all("class_declaration", "interface_declaration"):
            _read_controller(table, controller, context_paths)


def _read_controller(table: RouteTable, controller: Node, context_paths: list[str]) -> None:
    mappings = controller.find_decorator_calls("RequestMapping")
    prefixes = [path for mapping in mappings for path in _evaluate_paths(table, mapping)] or [""]
    for declaration, handler in _list_handlers(table.symbols, controller):
        for mapping in declaration.find_decorator_calls(*_METHODS_BY_ANNOTATION):
            argument = mapping.options.get("method")
            methods = _METHODS_BY_ANNOTATION[mapping.name] or table.parse_methods(argument)
            for parts in product(context_paths, prefixes, _evaluate_paths(table, mapping)):
                table.add_route(None, methods, "/".join(parts), mapping.node, handler)


def _evaluate_paths(table: RouteTable, mapping: Call) -> list[str]:
    paths = table.strings.evaluate_all(mapping.get_argument(0, "value", "path"))
    return [re.sub(_PROPERTY_PLACEHOLDER, UNKNOWN, path) for path in paths]


def _find_context_paths(symbols: SymbolResolver) -> Iterator[str]:
    for path in symbols.search_paths("context-path", extensions=(".properties", ".yml", ".yaml")):
        yield from re.findall(_CONTEXT_PATH, symbols.tree.read_text(path))


def _list_handlers(symbols: SymbolResolver, controller: Node) -> list[tuple[Node, Node]]:
    """Pair each method with its implementation. The methods of a Feign client have none."""
    methods = [n for n in controller.get_field_children("body") if n.kind == "method_declaration"]
    if controller.kind == "class_declaration":
        return [(method, method) for method in methods]
    implementations = {
        member.name: member
        for module in symbols.search_modules(controller.name)
        for definition in module.find_all("class_declaration")
        if controller.name in re.findall(r"\w+", definition.get_field_text("interfaces"))
        for member in definition.get_field_children("body")
    }
    return [(m, implementations[m.name]) for m in methods if m.name in implementations]
