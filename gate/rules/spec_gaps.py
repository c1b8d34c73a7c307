"""Reports the task's declarations that the code does not implement."""

from collections.abc import Iterator

from gate.model.facts import Facts
from gate.model.facts.declarations import GapKind
from gate.model.findings import Dimension, Finding, Level, Rule
from gate.support.formatting import format_code_list

SPEC_GAP = Rule(
    id="spec-gap",
    noun="missing part",
    dimension=Dimension.COMPLETENESS,
    level=Level.REVIEW,
    summary="A model, endpoint, component or file that the task declares is not in the code.",
    details=(
        "A model needs all of its fields, and an endpoint its method and full path. Stubs and "
        "test code do not count. [The Harness Score](harness.md#declarations) lists the "
        "supported frameworks."
    ),
    remedy="Implement it as the task declares it, or have the task corrected.",
)
RULES = (SPEC_GAP,)

_MESSAGES = {
    GapKind.MISSING: "is missing",
    GapKind.STUB: "is a stub",
    GapKind.UNMOUNTED: "is on a router that is never mounted",
    GapKind.UNDEFINED_HANDLER: "has an undefined handler",
    GapKind.MISSING_FIELDS: "lacks {fields}",
}
_UNCERTAIN_MESSAGE = "could not be verified"
_UNCERTAIN_REMEDY = "Have a reviewer confirm that the code named in the evidence implements it."


def evaluate(facts: Facts) -> Iterator[Finding]:
    for gap in facts.spec_gaps:
        kind, name = gap.declaration.kind, gap.declaration.name
        fields = format_code_list(gap.missing_fields, 10)
        problem = _UNCERTAIN_MESSAGE if gap.is_uncertain else _MESSAGES[gap.kind]
        yield SPEC_GAP.create_finding(
            f"The declared {kind} `{name}` {problem.format(fields=fields)}.",
            remedy=_UNCERTAIN_REMEDY if gap.is_uncertain else None,
            evidence=gap.evidence,
            path=gap.path,
            line=gap.line,
            fingerprint_key=f"{kind} {name} {gap.kind.value} {fields}".rstrip(),
        )
