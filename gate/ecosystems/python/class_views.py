"""The methods that a class-based view defines or inherits."""

from gate.analysis.symbols.nodes import Node
from gate.analysis.symbols.resolver import SymbolResolver

_METHODS_BY_MIXIN = {
    "List": ("list", "get"),
    "Create": ("create", "post"),
    "Retrieve": ("retrieve", "get"),
    "Update": ("update", "partial_update", "put", "patch"),
    "Destroy": ("destroy", "delete"),
}
_FORM_VIEW_PREFIXES = ("Form", "Create", "Update", "Delete", "Login", "Logout", "Password")


def collect_view_methods(symbols: SymbolResolver, view: Node) -> dict[str, Node | None]:
    """Return each method's definition by name, or None if the framework provides the method."""
    methods: dict[str, Node | None] = {}
    hierarchy = [view]
    for definition in hierarchy:
        for statement in definition.get_field_children("body"):
            method = statement.get_field("definition") or statement
            if method.kind == "function_definition" and not methods.get(method.name):
                methods[method.name] = method
        for reference in definition.get_field_children("superclasses"):
            base = symbols.resolve(reference)
            if not base.is_class:
                inherited = _list_framework_methods(reference.text.rpartition(".")[2])
                methods = dict.fromkeys(inherited) | methods
            elif base not in hierarchy:
                hierarchy.append(base)
    for action, *_, http_method in _METHODS_BY_MIXIN.values():
        if http_method in methods:  # a generic view's `get` calls its `list`
            methods[http_method] = methods[http_method] or methods.get(action)
    return methods


def _list_framework_methods(class_name: str) -> list[str]:
    """Derive the methods of a Django or REST framework class from its name."""
    name = class_name.replace("ReadOnlyModelViewSet", "ListRetrieveModelMixin")
    name = name.replace("ModelViewSet", "".join(_METHODS_BY_MIXIN) + "ModelMixin")
    if name.endswith(("APIView", "ModelMixin")):
        return [m for mixin, methods in _METHODS_BY_MIXIN.items() if mixin in name for m in methods]
    if name.startswith(_FORM_VIEW_PREFIXES) and name.endswith("View"):
        return ["get", "post", "delete"] if name.startswith("Delete") else ["get", "post"]
    return ["get"] if name.endswith("View") and name not in ("View", "MethodView") else []
