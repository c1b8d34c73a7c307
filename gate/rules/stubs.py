"""Reports new placeholders for unimplemented code."""

from collections.abc import Iterator

from gate.model.code_findings import report_issues
from gate.model.facts import Facts
from gate.model.facts.code import IssueKind
from gate.model.findings import Dimension, Example, Finding, Level, ParseDepth, Rule

STUB_ADDED = Rule(
    id="stub-added",
    noun="stub",
    dimension=Dimension.COMPLETENESS,
    level=Level.REVIEW,
    points=2,
    max_points=6,
    required_depth=ParseDepth.FILE,
    summary="A function's body is a placeholder.",
    details=(
        'The body only raises `NotImplementedError` or similar, calls `todo!()` or `panic("TODO")`'
        ", or returns an empty value with a comment that calls it a placeholder; or the change "
        "emptied it. Abstract methods, protocols, overloads, methods that a subclass implements, "
        "errors that state a reason, documented no-ops, test doubles and examples are not reported."
    ),
    remedy="Implement the function, or remove it until it is needed.",
    bad=Example("refund.py", "def refund(order):\n    raise NotImplementedError\n"),
    good=Example(
        "gateway.py",
        "class Gateway(ABC):\n    @abstractmethod\n    def charge(self, amount):\n"
        "        raise NotImplementedError\n",
    ),
)
RULES = (STUB_ADDED,)

_MESSAGES = {
    IssueKind.STUB: "`{name}` is only a placeholder.",
    IssueKind.EMPTIED_FUNCTION: "`{name}` no longer does anything.",
    IssueKind.PLACEHOLDER_CALL: "`{name}` is a placeholder for unimplemented code.",
}
_REMEDIES = {
    IssueKind.EMPTIED_FUNCTION: "Restore its body, or remove the function and its calls.",
    IssueKind.PLACEHOLDER_CALL: "Implement this case, or report it as an error with a reason.",
}


def evaluate(facts: Facts) -> Iterator[Finding]:
    return report_issues(STUB_ADDED, _MESSAGES, facts, _REMEDIES)
