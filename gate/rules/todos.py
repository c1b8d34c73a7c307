"""Reports new comments that mark unfinished work."""

from collections.abc import Iterator

from gate.model.code_findings import report_issues
from gate.model.facts import Facts
from gate.model.facts.code import IssueKind
from gate.model.findings import Dimension, Example, Finding, Level, ParseDepth, Rule

TODO_ADDED = Rule(
    id="todo-added",
    noun="new TODO",
    dimension=Dimension.COMPLETENESS,
    level=Level.WARN,
    points=1,
    max_points=3,
    required_depth=ParseDepth.LINES,
    summary="A new comment contains `TODO`, `FIXME` or `HACK`.",
    details=(
        "The tag must start the comment or a sentence in it, or be followed by a colon or a "
        "parenthesis. Strings, documentation and moved comments are not reported. In a language "
        "that the gate does not parse, a comment is what follows `#`, `//`, `/*`, `--` or `<!--`."
    ),
    remedy="Finish the work, or file an issue for it and remove the comment.",
    bad=Example("refund.py", "def refund(order):\n    # TODO: call the bank\n    order.close()\n"),
    good=Example("board.py", 'COLUMNS = ["TODO", "Done"]\n'),
)
RULES = (TODO_ADDED,)

_MESSAGES = {IssueKind.TODO_COMMENT: "A new `{name}` marks unfinished work."}


def evaluate(facts: Facts) -> Iterator[Finding]:
    return report_issues(TODO_ADDED, _MESSAGES, facts)
