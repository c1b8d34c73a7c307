"""Evaluates string expressions that are built from literals and constants."""

from functools import cache

from gate.analysis.symbols.nodes import Node
from gate.analysis.symbols.resolver import SymbolResolver

UNKNOWN = "\0"
"""Replaces a substring that is known only at run time."""

_MAX_STEPS = 100
_SETTING_KINDS = ("assignment", "variable_declarator", "const_spec", "pair")


class StringEvaluator:
    def __init__(self, symbols: SymbolResolver) -> None:
        self._symbols = symbols
        self._find_setting = cache(self._search_setting)

    def evaluate(self, node: Node | None) -> str:
        """Return the value of `node`, or "" for an omitted argument."""
        text = ""
        stack = [node] if node else []
        for _ in range(_MAX_STEPS):
            if not stack:
                return text
            value = self._symbols.resolve(stack.pop())
            if operands := self._list_operands(value):
                stack += reversed(operands)
            else:
                text += _parse_literal(value)
        return UNKNOWN

    def evaluate_all(self, node: Node | None) -> list[str]:
        """Evaluate an argument that is either a string or a list of strings."""
        return list(map(self.evaluate, self._symbols.resolve_items(node))) if node else [""]

    def _list_operands(self, node: Node) -> list[Node]:
        """Return the expressions whose concatenation is the value of `node`."""
        interpolation_kinds = node.source.grammar.interpolations
        if node.kind in interpolation_kinds:
            return node.children[:1]
        is_template = node.is_string and node.find_all(*interpolation_kinds)
        if is_template or node.kind == "concatenated_string":
            return [n for n in node.children if n.kind not in ("string_start", "string_end")]
        left, right = node.get_field("left"), node.get_field("right")
        if left and right:
            operator = node.get_field_text("operator")
            if operator in ("||", "??", "or"):  # use the default of `env.PREFIX || "/api"`
                return [right]
            return [left, right] if operator == "+" else []
        if not (node.member or node.kind == "identifier"):
            return []
        # A settings object is often created at run time, but a name like `api_prefix` is unique.
        name = node.member.name if node.member else node.text
        is_single_word = name.isalpha() and name in (name.lower(), name.title())
        setting = self._find_setting(name) if name and not is_single_word else None
        return [setting] if setting else []

    def _search_setting(self, name: str) -> Node | None:
        """Return the string that is assigned to `name`, if the project has exactly one."""
        strings = {}
        for module in self._symbols.search_modules(name):
            for node in module.find_all(*_SETTING_KINDS):
                is_match = node.get_field_text("left", "name", "key") == name
                if is_match and (expression := node.get_field("right", "value")):
                    value = self._symbols.resolve(expression)
                    if value.is_string:
                        strings[value.text] = value
        return next(iter(strings.values())) if len(strings) == 1 else None


def _parse_literal(node: Node) -> str:
    if node.kind in ("string_content", "string_fragment"):
        return node.text.replace("{{", "{").replace("}}", "}")
    if node.is_string:
        return node.text.lstrip("rRbBuUfF").strip("'\"`")
    return "" if node.kind in ("none", "null", "undefined") else UNKNOWN
