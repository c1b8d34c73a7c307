"""How a language describes its statements, for coverage and mutation."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from ast_grep_py import SgNode
from msgspec import Struct

from gate.model.tracing import TextEdit
from gate.plugins.nodes import Kinds, Query

WORD_CHARACTER = "[[:word:][:^ascii:]]"
r"""For the regexes in a query that runs on every file. ast-grep compiles them for each search,
and the Unicode class `\w` takes about a millisecond."""
PROBE_NUMBER = "<number>"
"""The placeholder for a statement's number, which depends on the statements of other files."""


class MutationOperator(Struct, frozen=True):
    query: Query
    """Matches the node to replace: a statement, or an expression in one."""
    replacement: str | None = None
    """A template in which `{}` is the original node.

    With None, the mutant alters the node's value when it is executed, in a way that keeps its type.
    """
    is_reportable: bool = True
    """False if its survivors are often equivalent to the original. They are never shown."""


class Mutation(NamedTuple):
    number: int
    """The number that the mutant logs when it is executed."""
    statement: SgNode
    target: SgNode
    replacement: str | None
    """The code that replaces `target`, or None to alter its value."""


class StatementSyntax(Struct, frozen=True, kw_only=True):
    """Its regexes match raw text."""

    runtime: str
    """The name that the hooks log. Languages that run in the same process share it."""
    statement: Query
    """Matches every executable statement, simple or compound."""
    declaration: Query | None = None
    """Matches a statement that only binds a name. It counts only inside a function."""
    excluded: Query | None = None
    """Matches a node whose statements are not meant to run in tests."""
    excluded_path: str
    """The path of a file that tools run, such as a build script."""
    exclusion_comment: str | None = None
    """A coverage tool's directive. It excludes the node on its line, or else the next node."""
    exclusion_range: tuple[str, str] | None = None
    """The directives that start and stop excluding the nodes of a block."""
    find_type_spans: Callable[[SgNode], Iterable[range]] | None = None
    """Yields the offsets of the code below a node that only a type checker reads."""
    diagnostic: str
    """Occurs in the first line of a statement that only logs or measures time."""
    type_assertion: str
    """The normalized text of an assertion that checks only a value's presence or type."""
    no_error_assertion: str
    """The normalized text of an assertion that checks only that no error occurs."""
    other_assertion: str
    """Occurs in a test that asserts a value in a way that `TestSyntax` does not describe."""

    operators: tuple[MutationOperator, ...]
    """In order of preference. The order also ranks survivors."""
    variants: Mapping[str, str]
    """The template that is equivalent to each way in which the hooks alter a value."""
    operand_kinds: Kinds
    """The expressions that need no parentheses in a template."""
    render_mutant: Callable[[Mutation], Iterable[TextEdit]]
    """Applies a mutation, with code that logs its execution. Line numbers must not change."""
    is_switchable: Callable[[Mutation], bool] | None = None
    """Whether the rendered mutant has no effect unless the trial has its `mutant-NUMBER.marker`."""
    insert_probe: Callable[[SgNode], Iterable[TextEdit]] | None = None
    """Makes a statement log `PROBE_NUMBER`. None if the runtime reports executed lines itself."""
    probe_suffix: str = ""
    """Code that is appended to a file with probes or mutants."""


def match_field(parent_kinds: str, field: str) -> Query:
    """Return a query for the node in `field` of a parent whose kind is in `parent_kinds`."""
    return {"pattern": "$_", "inside": {"kind": parent_kinds, "field": field}}


def apply_edits(text: str, edits: Iterable[TextEdit]) -> str:
    """Apply `edits`, which must not overlap. Insertions at one offset keep their order."""
    parts, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.stop)):
        parts += [text[position : edit.start], edit.text]
        position = edit.stop
    return "".join(parts) + text[position:]
