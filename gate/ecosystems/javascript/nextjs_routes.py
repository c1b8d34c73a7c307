"""Routes of Next.js, which derives a route's URL from its file path."""

from gate.analysis.declarations.routes import HTTP_METHODS, RouteTable, infer_methods
from gate.analysis.symbols.nodes import Node
from gate.ecosystems.javascript.symbols import DEFAULT_EXPORT
from gate.support.code_text import compile_regex

_APP_ROUTE = r"(?:^|/)app/((?:[^/]+/)*)route\.[jt]sx?$"
_PAGES_ROUTE = r"(?:^|/)pages/(api(?:/.+?)??)(?:/index)?\.[jt]sx?$"


def read_routes(table: RouteTable) -> None:
    for path in table.symbols.tree.paths:
        app_match = compile_regex(_APP_ROUTE).search(path)
        match = app_match or compile_regex(_PAGES_ROUTE).search(path)
        if not match or ".test." in path:
            continue
        # Under `app` or `pages`, a directory named `test` or `vendor` is only a URL segment.
        is_served = table.symbols.sources.roles.is_application_code(f"{path[: match.start()]}/")
        if is_served and (module := table.symbols.parse_module(path)):
            read_handlers = _read_method_exports if app_match else _read_default_export
            read_handlers(table, module, _convert_to_url_path(match[1]))


def _convert_to_url_path(path: str) -> str:
    """Remove `(group)` and `@slot` directories, and treat `[[optional]]` as a parameter."""
    segments = (name for name in path.split("/") if not name.startswith(("(", "@")))
    return "/".join(segments).replace("[[", "[").replace("]]", "]")


def _read_method_exports(table: RouteTable, module: Node, url_path: str) -> None:
    exports = " ".join(node.text.partition("(")[0] for node in module.find_all("export_statement"))
    for method in HTTP_METHODS:
        if method in exports and (export := table.symbols.find_member(module, method)):
            table.add_route(None, [method], url_path, export, table.resolve_handler(export))


def _read_default_export(table: RouteTable, module: Node, url_path: str) -> None:
    if export := table.symbols.find_member(module, DEFAULT_EXPORT):
        handler = table.resolve_handler(export)
        table.add_route(None, infer_methods(handler), url_path, export, handler)
