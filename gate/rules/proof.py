"""Reports a fix that no test proves."""

from collections.abc import Iterator

from gate.model.facts import Facts
from gate.model.findings import Dimension, Finding, Level, Rule

FIX_UNPROVEN = Rule(
    id="fix-unproven",
    plural="no test proves the fix",
    dimension=Dimension.REQUIREMENTS,
    level=Level.REVIEW,
    summary="A bug or security fix has no test that fails without it.",
    details=(
        "The head's tests are run on the base's code. One that passes now must fail there. "
        "It is not reported with `--no-run`."
    ),
    remedy="Add a test that fails on the base and passes with the fix.",
)
RULES = (FIX_UNPROVEN,)


def evaluate(facts: Facts) -> Iterator[Finding]:
    task = facts.task
    if task and facts.is_unproven_fix and not facts.runs.is_static_check:
        yield FIX_UNPROVEN.create_finding(
            "No test was observed to fail without this fix and pass with it.",
            evidence=f"{task.type}: {task.goal}",
        )
