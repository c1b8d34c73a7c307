"""Compiles the pattern of a custom rule to an ast-grep query."""

from contextlib import suppress
from functools import cache

from ast_grep_py import SgNode

from gate.model.policy import CustomRule
from gate.plugins.language import Language
from gate.plugins.nodes import Query, find_matches, get_offsets
from gate.plugins.source_file import parse_snippet
from gate.support.code_text import compile_regex
from gate.support.errors import GateError

_METAVARIABLE = r"\$+[A-Z_\d]*"
_LIST_METAVARIABLE = r"\$\$\$[A-Z_\d]*"


def applies_to_path(rule: CustomRule, path: str) -> bool:
    return not rule.paths.entries or path in rule.paths


def validate_pattern(rule: CustomRule, language: Language) -> None:
    """Reject a pattern that is not valid code. ast-grep would accept it and match nothing."""
    try:
        compile_pattern(language, rule.pattern or "")
    except ValueError as error:
        raise GateError(
            f"custom_rules: the pattern of `{rule.id}` is not one piece of valid {language.name}. "
            "Write a single expression, statement or declaration, with `$NAME` for any node and "
            "`$$$` for any list."
        ) from error


@cache
def compile_pattern(language: Language, pattern: str) -> Query:
    """Raise ValueError if `pattern` is not a single node in any of `language.pattern_contexts`."""
    pattern = pattern.strip()
    for context in language.pattern_contexts:
        prefix, suffix = context.split("…")
        offsets = range(len(prefix), len(prefix) + len(pattern))
        for sample in _create_samples(pattern):
            root = parse_snippet(prefix + sample + suffix, language)
            if _is_valid(root) and (node := _find_node_at(root, offsets)):
                query = {"pattern": {"context": prefix + pattern + suffix, "selector": node.kind()}}
                with suppress(RuntimeError):  # ast-grep rejects the query
                    find_matches(node, query)
                    return query
    raise ValueError(pattern)


def _create_samples(pattern: str) -> list[str]:
    """Return `pattern` as code of the same length, with `$$$` as a name and as an empty list."""
    without_lists = _overwrite_matches(pattern, _LIST_METAVARIABLE, " ")
    return [_overwrite_matches(text, _METAVARIABLE, "x") for text in (pattern, without_lists)]


def _overwrite_matches(text: str, regex: str, character: str) -> str:
    return compile_regex(regex).sub(lambda match: character * len(match[0]), text)


def _is_valid(root: SgNode) -> bool:
    """Return whether the tree has no error, and no empty node inserted for a missing token."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.kind() == "ERROR" or (not node.text() and node.kind() != ";"):
            return False
        pending += node.children()
    return True


def _find_node_at(root: SgNode, offsets: range) -> SgNode | None:
    """Return the innermost node that spans exactly `offsets`, unless it is several statements."""
    descendants = find_matches(root, {"pattern": "$ANY"})[1:]
    nodes = [node for node in descendants if get_offsets(node) == offsets]
    return nodes[-1] if nodes and not nodes[-1].kind().endswith("statement_list") else None
