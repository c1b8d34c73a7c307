"""Parses the imports and exports of a JavaScript or TypeScript module."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from gate.model.outline import Import
from gate.plugins.nodes import find_by_kinds, get_kind, get_line_range, get_named_children, get_text
from gate.plugins.syntax_tree import SyntaxTree
from gate.support.code_text import compile_regex, has_word, unquote

_GUARD_KINDS = ("try_statement", "if_statement", "ternary_expression", "switch_statement")


def parse_imports(tree: SyntaxTree) -> Iterator[Import]:
    for node in tree.find_all("import_statement", "export_statement"):
        clause = next(iter(get_named_children(node)), node)
        if module := node.field("source") or clause.field("source"):
            specifiers = find_by_kinds(node, ("import_specifier", "export_specifier"))
            names = [unquote(get_text(specifier.field("name"))) for specifier in specifiers]
            type_only = bool(specifiers) and all(s.text().startswith("type ") for s in specifiers)
            if clause.kind() == "import_clause" and get_kind(clause.child(0)) == "identifier":
                names.insert(0, "default")
                type_only = False
            if "*" in node.text().partition(" from")[0] and not specifiers:
                names.append("*")
            yield Import(
                unquote(module.text()),
                tuple(names),
                get_line_range(node),
                "import" if node.kind() == "import_statement" else "reexport",
                type_only=type_only or get_text(node.child(1)) == "type",
            )
    if "require(" in tree.text or "import(" in tree.text:
        yield from _parse_import_calls(tree)


def _parse_import_calls(tree: SyntaxTree) -> Iterator[Import]:
    for call in tree.calls:
        if call.callee not in ("require", "import") or not call.arguments:
            continue
        module = call.arguments[0]
        if module.kind() in tree.grammar.strings and "${" not in module.text():
            ancestors = call.node.ancestors()
            is_caught = len(ancestors) > 1 and get_text(ancestors[0].field("property")) == "catch"
            yield Import(
                unquote(module.text()),
                (),
                get_line_range(call.node),
                "require" if call.callee == "require" else "import",
                optional=is_caught or any(node.kind() in _GUARD_KINDS for node in ancestors),
                type_only=any(node.kind().startswith("type_") for node in ancestors),
                dynamic=call.callee == "import",
            )


def parse_exports(tree: SyntaxTree) -> frozenset[str] | None:
    statements = [node for node in tree.find_all("export_statement") if node.parent() == tree.root]
    if not statements or has_word(tree.text, "module.exports"):
        return None
    names = {name for node in statements for name in _list_exported_names(node)}
    # A declaration file also exports the declarations that have no `export`.
    return None if "*" in names or ".d." in tree.path else frozenset(names)


def _list_exported_names(statement: SgNode) -> list[str]:
    keywords = [child.kind() for child in statement.children()]
    if "default" in keywords:
        return ["default"]
    if "*" in keywords or "=" in keywords:
        return ["*"]
    declaration = statement.field("declaration") or get_named_children(statement)[0]
    if declaration.kind() == "ambient_declaration":
        declaration = get_named_children(declaration)[0]
    if name := declaration.field("name"):
        return [name.text()]
    targets = [n.field("alias") or n.field("name") or n for n in get_named_children(declaration)]
    return [name for target in targets for name in compile_regex(r"[\w$]+").findall(target.text())]
