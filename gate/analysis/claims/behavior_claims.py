"""Checks the claims that the change is compatible, and that its tests fail without it."""

from collections.abc import Iterator, Sequence

from gate.analysis.claims.change_claims import SUBJECT
from gate.analysis.context import AnalysisContext
from gate.model.facts.references import ApiBreak
from gate.model.facts.task import Contradiction, ContradictionKind
from gate.support.code_text import compile_regex

_IS_COMPATIBLE = (
    rf"{SUBJECT}(?:(?:(?:there are|has|contains|introduces|makes) )?"
    r"no (?:breaking (?:API )?|(?:public )?API )changes?(?: (?:to|in) the (?:public )?API)?"
    r"(?: (?:are )?introduced)?"
    r"|breaking changes?\W{1,3}(?:none|no)"
    r"|(?:(?:this|it|(?:the|all) changes?) )?(?:(?:is|are|remains?) )?(?:fully |100% )?"
    r"(?:backwards?[ -]compatible|non-breaking|not a breaking change)"
    r"|(?:maintain|preserve|keep)s (?:full )?backwards? compatibility"
    r"|(?:the )?public API (?:is |remains )?unchanged"
    r")(?:\W{0,2}$|[,:] | [(–—-])"
)
_NEW_TEST = r"(?i)\b(?:regression|new|add(?:ed|s)) (?:\w+ ){0,2}tests?\b"
_FAILS_WITHOUT_CHANGE = (
    r"(?i)\bfail(?:s|ed)? (?:(?:without|before|prior to) (?:the|this|my) (?:fix|change|patch|PR)"
    r"|on (?:main|master|the (?:base|old code)))\b"
    r"|\b(?:without|before) (?:the|this) (?:fix|change|patch), .{0,60}\bfail(?:s|ed)?\b"
)
_UNCERTAIN = r"(?i)\b(?:should|will|must|may|might|if|not|no|todo|also|too|verify)\b|n['’]t|[?\"“]"


def is_proof_claim(sentence: str) -> bool:
    """Return whether `sentence` states that a new test fails without the change."""
    patterns = (_NEW_TEST, _FAILS_WITHOUT_CHANGE)
    is_stated = all(compile_regex(pattern).search(sentence) for pattern in patterns)
    return is_stated and not compile_regex(_UNCERTAIN).search(sentence)


def refute_proof(context: AnalysisContext) -> Iterator[Contradiction]:
    """Yield a contradiction if every added or edited test was observed to pass on the base."""
    tests, evidence = context.test_changes.list_changed_tests(), context.evidence
    results_by_test = [evidence.get_results(file.path, test) for file, test in tests]
    # If only tests changed, the fix is already on the base.
    changes_code = not all(map(context.roles.is_test, context.list_changed_code()))
    if changes_code and tests and all(results_by_test) and not evidence.is_fix_proven():
        results = (result for results in results_by_test for result in results)
        if all(evidence.fails_without_change(result) is False for result in results):
            yield Contradiction(ContradictionKind.TESTS_PASS_ON_BASE)


def refute_compatibility(sentence: str, api_breaks: Sequence[ApiBreak]) -> Iterator[Contradiction]:
    if api_breaks and compile_regex(_IS_COMPATIBLE).match(sentence):
        yield Contradiction(ContradictionKind.API_BROKEN, api_breaks[0].name)
