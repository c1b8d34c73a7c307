import pytest

from gate.model.facts.declarations import GapKind, SpecGap
from gate.model.task import Declaration
from gate.rules import spec_gaps
from tests.support.memory import create_facts

ORDER = Declaration("model", "Order", ("id", "total"))
LIST_ORDERS = Declaration("endpoint", "GET /orders")


@pytest.mark.parametrize(
    ("gap", "message", "fingerprint_key"),
    [
        (
            SpecGap(ORDER, GapKind.MISSING_FIELDS, "evidence", "a.py", 3, ("total",)),
            "The declared model `Order` lacks `total`.",
            "model Order lacks `total`",
        ),
        (
            SpecGap(LIST_ORDERS, GapKind.UNDEFINED_HANDLER, "evidence", "a.py", 3),
            "The declared endpoint `GET /orders` has an undefined handler.",
            "endpoint GET /orders names a handler that does not exist",
        ),
    ],
)
def test_reports_a_gap_with_its_frozen_fingerprint_key(gap, message, fingerprint_key):
    [finding] = spec_gaps.evaluate(create_facts(spec_gaps=(gap,)))

    assert (finding.message, finding.fingerprint_key) == (message, fingerprint_key)
    assert (finding.path, finding.line) == ("a.py", 3)
