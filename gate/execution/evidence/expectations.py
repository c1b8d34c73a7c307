"""Classifies what a test expects of the code that it runs."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from gate.model.mutation import Expectations
from gate.model.outline import Assertion, AssertionStrength, TestCase
from gate.plugins.statements import StatementSyntax
from gate.support.code_text import compile_regex, matches_pattern

_NO_ERROR_INTENT = (
    r"(?i)(?:(?:(?<![a-z])|(?-i:(?=[A-Z])))(?:not?|never|without)|(?:does|do|wo|should)n'?t)"
    r"[\W_]*(?:\w+ )?"
    r"(?:rais|throw|crash|panic|hang|error|exception|fail|overflow|infinite|deadlock)"
)
"""Occurs in the name or a comment of a test that passes merely by finishing."""
_CLASS_CHECK = (
    r"(?:(?:isinstance|IsInstance)\(.*,\(?|[iI]nstance[oO]f[ (])(?:\w+\.)*"
    r"(?!(?:Object|Array|Function|Promise)\b)[A-Z][\w.,]*\)+$"
)


def classify_expectations(
    case: TestCase, syntax: StatementSyntax, list_assertions: Callable[[], Iterable[Assertion]]
) -> Expectations:
    """`list_assertions` is lazy, so helpers in other files are parsed only if they matter."""
    is_no_error_assertion = partial(matches_pattern, syntax.no_error_assertion)

    def iter_result_assertions() -> Iterator[Assertion]:
        return (a for a in list_assertions() if not is_no_error_assertion(a.text))

    def iter_value_assertions() -> Iterator[Assertion]:
        assertions = iter_result_assertions()
        return (a for a in assertions if not matches_pattern(syntax.type_assertion, a.text))

    has_other_assertion = bool(compile_regex(syntax.other_assertion).search(case.text))
    asserts_values = has_other_assertion or any(iter_value_assertions())
    if asserts_values:
        is_exact = any(a.strength is AssertionStrength.VALUE for a in iter_value_assertions())
        return Expectations(has_assertions=True, asserts_values=True, asserts_exact_value=is_exact)
    assertions = list(iter_result_assertions())
    # Beside an assertion, a comment about errors often only tells the history of a bug.
    description = case.name if assertions else f"{case.name}\n{case.text}"
    return Expectations(
        has_assertions=bool(assertions),
        asserts_class=any(compile_regex(_CLASS_CHECK).search(a.text) for a in assertions),
        expects_no_error=any(is_no_error_assertion(a.text) for a in list_assertions())
        or bool(compile_regex(_NO_ERROR_INTENT).search(description)),
    )
