"""Reports errors that new code silently discards."""

from collections.abc import Iterator

from gate.model.code_findings import report_issues
from gate.model.facts import Facts
from gate.model.facts.code import IssueKind
from gate.model.findings import Dimension, Example, Finding, Level, ParseDepth, Rule

ERROR_SWALLOWED = Rule(
    id="error-swallowed",
    noun="swallowed error",
    dimension=Dimension.COMPLETENESS,
    level=Level.WARN,
    points=1,
    max_points=3,
    required_depth=ParseDepth.FILE,
    summary="An error is caught and discarded.",
    details=(
        "Examples are an empty `catch`, `except Exception: pass`, `.catch(() => {})`, `_ = err`, "
        "an `if err != nil` that is empty or returns no error, `let _ =` on a `Result`, and an "
        "empty `Err(_)` arm. "
        "Ignoring one specific Python exception is an idiom and is not reported. Nor "
        "is a handler that returns a fallback value, a handler with a comment of at least three "
        "words that gives the reason, best-effort clean-up such as closing or removing a file, or "
        "test code."
    ),
    remedy="Handle, log or propagate the error. If it is safe to ignore, say why in a comment.",
    bad=Example("mail.py", "try:\n    send()\nexcept Exception:\n    pass\n"),
    good=Example("mail.py", "try:\n    draft.unlink()\nexcept FileNotFoundError:\n    pass\n"),
)
RULES = (ERROR_SWALLOWED,)

_MESSAGES = {IssueKind.SWALLOWED_ERROR: "This error is silently discarded."}


def evaluate(facts: Facts) -> Iterator[Finding]:
    return report_issues(ERROR_SWALLOWED, _MESSAGES, facts)
