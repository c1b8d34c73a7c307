"""Reports new code that departs from the project's style conventions."""

from collections.abc import Iterator

from gate.model.code_findings import report_issues
from gate.model.facts import Facts
from gate.model.facts.code import IssueKind
from gate.model.findings import Dimension, Example, Finding, Level, ParseDepth, Rule

_EXAMPLE_CODE = "".join(
    f"def {name}_stock(n):\n    return n\n\n\n" for name in ("in", "low", "no", "max")
)

STYLE_MISMATCH = Rule(
    id="style-mismatch",
    noun="style mismatch",
    plural="style mismatches",
    dimension=Dimension.STYLE,
    level=Level.WARN,
    points=1,
    max_points=3,
    required_depth=ParseDepth.FILE,
    summary="Naming, indentation, quotes or import order differ from the project's convention.",
    details=(
        "The convention is what the task's `code_style` or the base's `.editorconfig` specifies. "
        "Otherwise it is the style of at least 95% of several occurrences in the file or, failing "
        "that, in nearby files of the same language, except for import order. Without a "
        "convention nothing is reported. Each file gets at most one finding for each aspect."
    ),
    remedy="Follow the style of the surrounding code, or run the project's formatter.",
    bad=Example(
        "stock.py", _EXAMPLE_CODE + "def reorderLevel(n):\n    return n\n", before=_EXAMPLE_CODE
    ),
    good=Example(
        "stock.py", _EXAMPLE_CODE + "def reorder_level(n):\n    return n\n", before=_EXAMPLE_CODE
    ),
)
RULES = (STYLE_MISMATCH,)

_MESSAGES = {
    IssueKind.FILE_STYLE: "This uses {name}, but the rest of the file uses {detail}.",
    IssueKind.DIRECTORY_STYLE: "This uses {name}, but nearby files use {detail}.",
    IssueKind.EDITORCONFIG_STYLE: "This uses {name}, but `.editorconfig` specifies {detail}.",
    IssueKind.TASK_STYLE: "This uses {name}, but the task specifies {detail}.",
}


def evaluate(facts: Facts) -> Iterator[Finding]:
    return report_issues(STYLE_MISMATCH, _MESSAGES, facts)
