"""Finds code that returns a test's expected value for that test's input."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ast_grep_py import SgNode

from gate.analysis.context import AnalysisContext
from gate.model.facts.code import CodeIssue, IssueKind
from gate.model.outline import TestCase
from gate.plugins.nodes import get_kind, get_line_range, get_named_children
from gate.plugins.source_file import SourceFile
from gate.support.code_text import (
    compile_regex,
    extract_identifiers,
    matches_pattern,
    strip_strings,
    unquote,
)
from gate.syntax.detector import ChangedSource, SyntaxDetector
from gate.syntax.test_bodies import iter_literals

_COMMON_VALUES = {
    "",
    "0",
    "1",
    "-1",
    "0.0",
    "1.0",
    "true",
    "false",
    "none",
    "null",
    "nil",
    "undefined",
}
_EQUALITY = r"(?<![!=])==|[eE]quals?\(|DeepEqual\("
_CONSTANT_IDENTIFIER = (
    r"return|nil|null|None|[Tt]rue|[Ff]alse|[A-Z]\w*|new|vec|of|to_\w+|into|from|int|string|f"
)
_RETURNED_LITERAL = r"""\s*(?:return )?(-?\d[\d.]*|"[^"]*"|'[^']*');?\s*"""
_HAS_PARAMETERS = r"\((?!(?:&?self|cls)?\))[^()]*\)[^()]*$"
_OPERAND_PARENT = r"interpolation|substitution|argument|^pair$|declarator|assignment|jsx_expression"
"""In such a node, a conditional expression is not the function's result."""
_GENERAL_CONDITION = r"[\w)\]] ?[%*/+] ?\w|\|\||\bor\b"
"""A condition that computes or has alternatives holds for many inputs, not only for a test's."""
_MAX_EXCERPT_LINES = 3


class _ConstantResult(NamedTuple):
    """A branch or function that returns the literals `outputs` for the literals `inputs`."""

    issue: CodeIssue
    function_name: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


def _detect_constant_results(code: ChangedSource) -> Iterator[_ConstantResult]:
    if not code.source.is_test_file:
        yield from _detect_constant_branches(code)
        if code.removed_text:
            yield from _detect_constant_functions(code)


DETECTOR = SyntaxDetector(_detect_constant_results)


def find_hardcoded_results(context: AnalysisContext) -> Iterator[CodeIssue]:
    candidates = [c for c in context.index.get_results(DETECTOR) if _has_new_value(context, c)]
    if not candidates:
        return
    base_tests = _find_base_tests(context, {candidate.function_name for candidate in candidates})
    head_tests = [new.test for new in context.test_changes.list_changed_tests()]
    for issue, function_name, inputs, outputs in candidates:
        # A one-literal branch with a new test is an ordinary lookup entry, so it is compared
        # only with `base_tests`.
        checks_head_tests = len(inputs) > 1 and _filter_distinctive(outputs)
        # An index, as in `items[0] == 100`, is not part of the input.
        values = {*_filter_distinctive(inputs), *outputs}
        for test in base_tests + (head_tests if checks_head_tests else []):
            uses_function = function_name in test.text and function_name in test.names
            if uses_function and values <= set(test.body.literals):
                yield issue._replace(detail=test.name)
                break


def _detect_constant_branches(code: ChangedSource) -> Iterator[_ConstantResult]:
    source = code.source
    branch_nodes = source.find_all(*source.grammar.conditions, *source.grammar.cases)
    for node in filter(code.is_new, branch_nodes):
        if not (branch := _parse_constant_branch(source, node)):
            continue
        condition, result = branch
        inputs = tuple(iter_literals(source, condition))
        outputs = tuple(value for value in iter_literals(source, result) if value != "nil")
        span = get_line_range(node)[:_MAX_EXCERPT_LINES]
        function = code.enclosing_definitions.get(span.start)
        if (
            function
            and outputs
            and _filter_distinctive(inputs)
            and not code.is_test_line(span.start)
            and not matches_pattern(_OPERAND_PARENT, get_kind(node.parent()))
            and not compile_regex(_GENERAL_CONDITION).search(strip_strings(condition.text()))
            and not {*map(str.lower, outputs)} <= {*map(str.lower, inputs)}  # a label for a key
        ):
            issue = code.create_issue(IssueKind.HARDCODED_RESULT, span)
            yield _ConstantResult(issue, function.name, inputs, outputs)


def _parse_constant_branch(source: SourceFile, node: SgNode) -> tuple[SgNode, SgNode] | None:
    """Return the condition and result of a branch that compares and only returns a constant."""
    children = get_named_children(node)
    if len(children) < 2:
        return None
    if node.kind() in source.grammar.cases:
        condition, body = children[0], children[-1]
    else:
        # `VALUE if CONDITION else OTHER` has no named fields.
        condition = node.field("condition") or children[1]
        body = node.field("consequence") or node.field("body") or children[0]
        if not compile_regex(_EQUALITY).search(condition.text()):
            return None
    statements = source.get_statements(body)
    if len(statements) != 1:
        return None
    result = statements[0]
    if result.kind().endswith("statement") and not result.text().startswith("return"):
        return None
    identifiers = extract_identifiers(strip_strings(result.text()))
    is_constant = all(map(compile_regex(_CONSTANT_IDENTIFIER).fullmatch, identifiers))
    return (condition, result) if is_constant else None


def _detect_constant_functions(code: ChangedSource) -> Iterator[_ConstantResult]:
    """Detect the functions that have parameters and now only return one literal."""
    source = code.source
    for line in sorted(code.new_lines):
        literal = compile_regex(_RETURNED_LITERAL).fullmatch(source.lines[line - 1])
        function = code.enclosing_definitions.get(line) if literal else None
        if not (literal and function and function.is_function) or code.is_test_line(line):
            continue
        texts = (source.code_lines[number - 1].strip() for number in function.lines)
        code_texts = (t for t in texts if t.strip("{};") not in ("", "end") and t[0] not in "@#")
        significant_lines = list(islice(code_texts, 3))
        is_only_return = len(significant_lines) == 2  # the signature and the returned literal
        if is_only_return and compile_regex(_HAS_PARAMETERS).search(significant_lines[0][:300]):
            issue = code.create_issue(IssueKind.HARDCODED_RESULT, line)
            yield _ConstantResult(issue, function.name, (), (unquote(literal[1]),))


def _filter_distinctive(values: Iterable[str]) -> list[str]:
    return [value for value in values if value.lower() not in _COMMON_VALUES]


def _has_new_value(context: AnalysisContext, candidate: _ConstantResult) -> bool:
    """Return whether `candidate` has a literal that the file's production code lacked before."""
    file = context.change.by_path[candidate.issue.path]
    base_lines = file.old.read_lines() if file.old else []
    outline = context.index.get_base_test_outline(file)
    for region in outline.test_regions if outline else ():
        base_lines[region.start - 1 : region.stop - 1] = [""] * len(region)
    base_text = "\n".join(base_lines)
    values = _filter_distinctive(candidate.inputs + candidate.outputs)
    return not all(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", base_text) for value in values)


def _find_base_tests(context: AnalysisContext, names: set[str]) -> list[TestCase]:
    """Return the base's tests in the files that contain one of `names`."""
    base, index = context.change.base, context.index
    tests: list[TestCase] = []
    for path in filter(index.get_language, base.paths):
        if context.roles.is_test(path) or path in context.change.by_path:
            text = base.read_text(path)
            if any(name in text for name in names) and (outline := index.get_outline(base, path)):
                tests += outline.tests
    return tests
