"""Rust, with the built-in test harness and rstest."""

from collections.abc import Iterator
from copy import replace

from ast_grep_py import SgNode

from gate.ecosystems.rust.api import API
from gate.model.outline import AssertionDefect, Import, MarkerEffect, Outline
from gate.plugins.grammar import Grammar
from gate.plugins.language import (
    CodePatterns,
    Language,
    ParameterTable,
    PatternKeywords,
    TestSyntax,
)
from gate.plugins.nodes import (
    get_line_range,
    get_named_children,
    get_text,
)
from gate.plugins.syntax_tree import SyntaxTree
from gate.support.code_text import compile_regex


def _parse_imports(tree: SyntaxTree) -> Iterator[Import]:
    for node in tree.find_all("use_declaration", "mod_item", "extern_crate_declaration"):
        if node.field("body"):  # an inline module
            continue
        ancestors = node.ancestors()
        attributes = [
            tree.get_normalized_text(attribute)
            for item in (node, *ancestors)
            for attribute in tree.get_annotations(item)
        ]
        modules = [ancestor for ancestor in reversed(ancestors) if ancestor.kind() == "mod_item"]
        declaration = Import(
            get_text(node.field("name")),
            (),
            get_line_range(node),
            "mod" if node.kind() == "mod_item" else "extern-crate",
            optional=any(
                text.startswith("#[cfg(") and text != "#[cfg(test)]" for text in attributes
            ),
            dynamic=any("path=" in text for text in attributes),
            scope=tuple(get_text(module.field("name")) for module in modules),
        )
        if not (use_tree := node.field("argument")):
            yield declaration
            continue
        for *parents, name in _expand_use_tree(use_tree):
            names = (name,) if parents and name != "self" else ()
            yield replace(declaration, module="::".join(parents) or name, names=names, form="use")


def _expand_use_tree(use_tree: SgNode) -> Iterator[list[str]]:
    """Yield the segments of each path in a tree such as `a::{b, c::d}`."""
    pending: list[tuple[str, SgNode]] = [("", use_tree)]
    while pending:
        prefix, node = pending.pop()
        if node.kind() in ("scoped_use_list", "use_list"):
            prefix += f"{get_text(node.field('path'))}::"
            children = get_named_children(node.field("list") or node)
            pending += [(prefix, child) for child in reversed(children)]
        else:
            leaf = get_text(node.field("path")) if node.kind() == "use_as_clause" else node.text()
            segments = "".join((prefix + leaf).split()).split("::")
            yield [segment for segment in segments if segment] or [leaf]


def _list_submodules(path: str, outline: Outline) -> Iterator[tuple[str, str]]:
    directory = compile_regex(r"(?:lib|main|mod)\.rs$").sub("", path).replace(".rs", "/")
    for name in (entry.module for entry in outline.imports if entry.form == "mod"):
        for suffix in (".rs", "/mod.rs"):
            yield f"mod {name};", f"{directory}{name}{suffix}"


RUST = Language(
    name="rust",
    parsers={".rs": "rust"},
    api=API,
    parse_imports=_parse_imports,
    list_submodules=_list_submodules,
    pattern_contexts=("…", "fn f() { … }"),
    grammar=Grammar(
        comments=("line_comment", "block_comment"),
        strings=("string_literal", "raw_string_literal"),
        constants=("integer_literal", "float_literal", "boolean_literal", "char_literal"),
        identifiers=("identifier", "field_identifier", "type_identifier"),
        calls=("call_expression", "macro_invocation"),
        macro_calls=("macro_invocation",),
        callee_fields=("function", "macro"),
        members=("field_expression",),
        concatenations=("binary_expression", "parenthesized_expression", "reference_expression"),
        blocks=("block", "declaration_list"),
        conditions=("if_expression",),
        cases=("match_arm",),
        annotations=("attribute_item",),
        definitions={
            "function_item": "function",
            "macro_definition": "function",
            "impl_item": "class",
            "struct_item": "class",
            "enum_item": "type",
            "union_item": "type",
            "trait_item": "type",
            "type_item": "type",
            "mod_item": "module",
            "const_item": "variable",
            "static_item": "variable",
        },
        lambdas=("closure_expression",),
        bindings={
            "let_declaration": ("pattern", "value"),
            "assignment_expression": ("left", "right"),
            "const_item": ("name", "value"),
            "static_item": ("name", "value"),
            "field_initializer": ("field", "value"),
        },
        extra_kinds=("use_declaration", "extern_crate_declaration"),
    ),
    test_syntax=TestSyntax(
        collected_path=r"\.rs$",
        test_annotation=r"^#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|\w+_test)\b",
        region_annotation=r"^#\[cfg\((?:all\()?test\b",
        assertion_callee=r"(?:^|::)(?:debug_|prop_)?assert\w*$",
        failure_callee=r"^(?:panic|unreachable)$",
        property_assertion=r"^assert_ne!|^assert!\((?!.*(?:==|matches!))|^assert!.*\|\||,(?:true|false)\)$",
        presence_assertion=r"^assert!\(.*\.is_(?:ok|some|err)\(\)\)$",
        tolerance=r"(?:\.abs\(\)<=?|epsilon=)(?P<within>[\d.e-]+)",
        defects={r"\|\|true\)$": AssertionDefect.ALWAYS_TRUE},
        catching_statements=("let_declaration", "expression_statement"),
        catches_failure=r"^(?:let _\w*=)?(?:\w+::)*catch_unwind\(",
        markers={
            r"^#\[ignore\b|^#!?\[cfg\((?:any\(\)|false|FALSE|not\(test\))\)": MarkerEffect.SKIP,
            r"^#!?\[cfg\(all\(test,(?:any\(\)|false)\)": MarkerEffect.SKIP,
            r"^#\[cfg_attr\(.*\bignore\b|^#!?\[cfg\((?!test\))": MarkerEffect.CONDITIONAL_SKIP,
            r"^#\[should_panic\b": MarkerEffect.EXPECT_FAILURE,
        },
        marker_statement=r"#!\[cfg\(",
        parameter_table=ParameterTable(
            keyword=r"case\b",
            row={"kind": "attribute_item", "regex": "^#.(test_)?case[(:]"},
        ),
    ),
    patterns=CodePatterns(
        format_callee=r'^format$|^String::from$|"\.to_(?:string|owned)$',
        placeholder_statement=r"(?:todo|unimplemented)!",
        disabled_tls=(
            r"\bdanger_accept_invalid_(?:certs|hostnames)\(true\)|\bSslVerifyMode::NONE\b"
        ),
        placeholder_callee=r"^todo$",
        abstract=r"^(?:pub )?trait\b",
        discarded_call=(
            r"let _=(?!\(|.*\.(?:send|join|lock|remove|insert|pop|take|set)\().*\)(?:\.await)?$"
        ),
        fallible_callee=(
            r"\bfs::\w+|\bFile::(?:open|create\w*)|\bio::copy|\benv::set_current_dir"
            r"|\bserde_json::(?:to|from)_\w+|\bCommand::new\(.*\.(?:spawn|status|output)"
            r"|\.(?:write_all|write_fmt|flush|sync_all|sync_data|read_exact|read_line|map_err"
            r"|read_to_(?:string|end)|set_(?:permissions|nonblocking|nodelay|\w+_timeout))"
        ),
        fallible_return_type=r"^(?:impl Future<Output=)?[\w:]*Result\b",
        discarded_error=(
            r"(?:.*[{,])?Err\(_\w*\)=>(?:\{\}|\(\))[,}]?$|if let Err\(_\w*\)=.*\{\}$"
            # Setting a static `OnceLock` fails only if it is already set.
            r"|(?!let |return |[A-Z_\d]+\.set\()[\w.:]+\(.*\)\.ok\(\);$"
        ),
        suppression_comment=r"\b(?:LCOV|GRCOV)_EXCL_(?:LINE|START)",
        suppression_code=r"#!?\[(?:cfg_attr\(.{0,80})?(?:allow|expect)\(|#\[coverage\(off\)",
        test_detection=r"\bcfg!\((?:not\()?test\)",
        equality_method=r"eq",
        successful_exit=r"(?:std::)?process::exit\(0\)",
        format_macro_variable=r"(?<!\{)\{([^\W\d]\w*)[:}]",
        import_group_prefix=r"(?:std|crate|super|self)\b",
        keywords=PatternKeywords(
            placeholder_callee=("todo!",),
            suppression=("allow(", "[expect(", "coverage(", "cov_excl"),
        ),
    ),
)
