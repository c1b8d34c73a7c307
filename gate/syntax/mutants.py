"""Applies a language's mutation operators to the changed statements of one file."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import product
from typing import NamedTuple

from ast_grep_py import SgNode

from gate.model.mutation import LineDiff, Mutant
from gate.model.tracing import Statement, TextEdit
from gate.plugins.nodes import find_matches, get_line, get_line_range, get_offsets, get_start
from gate.plugins.source_file import SourceFile
from gate.plugins.statements import Mutation, MutationOperator, StatementSyntax
from gate.support.code_text import compile_regex

_MAX_CANDIDATES = 6
_MAX_COMMAS = 300
"""A statement with more is a data table. Searching a list takes time quadratic in its length."""
_MAX_TARGET_LENGTH = 100
_NEGATED_LITERALS = {"!true": "false", "!false": "true", "not True": "False", "not False": "True"}
_MAX_CONTEXT_LENGTH = 60
_INCIDENTAL_STATEMENT = (
    # The initial value of a local variable or of a loop's counter.
    r"""(?:(?:var|let) )?\w+ :?= (?:0|""|'');?$|for \((?:var|let) \w+ = """
    r"|[\w.]+\.(?:[fF]lush|Sync)\(\);?$"
)


def create_mutants(
    source: SourceFile,
    syntax: StatementSyntax,
    statements: Mapping[int, Statement],
    new_lines: Collection[int],
) -> dict[int, list[Mutant]]:
    """Return the candidates for each of `statements`, by its number, in order of preference.

    They depend only on the statement, so a later push does not replace a mutant with another.
    """
    numbers_by_offset = {statement.offset: number for number, statement in statements.items()}
    statement_nodes = dict.fromkeys(find_matches(source.root, syntax.statement))
    changed_nodes = [
        node
        for node in statement_nodes
        if get_start(node) in numbers_by_offset and node.text().count(",") <= _MAX_COMMAS
    ]
    incidental_nodes = {node for node in changed_nodes if _is_incidental(source, syntax, node)}
    mutants: dict[int, list[Mutant]] = defaultdict(list)
    for (rank, operator), node in product(enumerate(syntax.operators), changed_nodes):
        number = numbers_by_offset[get_start(node)]
        for target in find_matches(node, operator.query):
            # A fault in the unchanged part of a long statement says nothing about the change.
            if not any(line in new_lines for line in get_line_range(target)):
                continue
            owner = next(n for n in (target, *target.ancestors()) if n in statement_nodes)
            if owner == node and len(mutants[number]) < _MAX_CANDIDATES:
                site = _MutationSite(source, syntax, operator, Mutation(number, node, target, None))
                mutants[number].append(
                    Mutant(
                        number,
                        statements[number],
                        rank,
                        operator.is_reportable and node not in incidental_nodes,
                        site.is_switchable,
                        site.create_edits,
                        site.describe,
                    )
                )
    return dict(mutants)


def _is_incidental(source: SourceFile, syntax: StatementSyntax, statement: SgNode) -> bool:
    """Return whether a survivor in `statement` would rarely be worth a test."""
    if statement.kind() in source.grammar.conditions and not statement.field("alternative"):
        body = source.get_statements(source.get_body(statement))
        first_lines = [node.text().partition("\n")[0] for node in body]
        return bool(body) and all(map(compile_regex(syntax.diagnostic).search, first_lines))
    return bool(compile_regex(_INCIDENTAL_STATEMENT).match(statement.text()))


class _MutationSite(NamedTuple):
    source: SourceFile
    syntax: StatementSyntax
    operator: MutationOperator
    mutation: Mutation

    @property
    def is_switchable(self) -> bool:
        is_switchable = self.syntax.is_switchable
        return bool(is_switchable and is_switchable(self._create_mutation(None)))

    def _create_mutation(self, variant: str | None) -> Mutation:
        template = self._get_template(variant)
        target = self.mutation.target
        replacement = None if template is None else self._fill(template, target, target.text())
        return self.mutation._replace(replacement=replacement)

    def create_edits(self, variant: str | None) -> list[TextEdit]:
        return list(self.syntax.render_mutant(self._create_mutation(variant)))

    def describe(self, variant: str) -> LineDiff:
        text, target = self.source.text, self.mutation.target
        offsets = get_offsets(target)
        prefix = text[: offsets.start].rpartition("\n")[2].lstrip()[-_MAX_CONTEXT_LENGTH:]
        suffix = text[offsets.stop :].partition("\n")[0].rstrip()[:_MAX_CONTEXT_LENGTH]
        original = " ".join(map(str.strip, target.text().split("\n")))
        if len(original) > _MAX_TARGET_LENGTH:
            half = _MAX_TARGET_LENGTH // 2
            original = f"{original[:half]} … {original[-half:]}"
        mutated = self._fill(self._get_template(variant) or "", target, original)
        mutated = _NEGATED_LITERALS.get(mutated, mutated)
        return LineDiff(get_line(target), prefix + original + suffix, prefix + mutated + suffix)

    def _get_template(self, variant: str | None) -> str | None:
        if self.operator.replacement is None and variant:
            return self.syntax.variants[variant]
        return self.operator.replacement

    def _fill(self, template: str, target: SgNode, code: str) -> str:
        is_operand = target.kind() in self.syntax.operand_kinds
        return template.replace("{}", code if is_operand else f"({code})")
