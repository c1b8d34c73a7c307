import pytest

from gate.model.facts import test_evidence as evidence
from gate.model.findings import Level
from gate.rules.test_evidence import evaluate
from tests.support.memory import create_facts


def evaluate_coverage(**counts_and_missed_lines):
    files = tuple(
        evidence.FileEvidence(
            name, (evidence.FunctionEvidence("f", 1, count, count - len(lines)),), lines
        )
        for name, (count, lines) in counts_and_missed_lines.items()
    )
    after = dict.fromkeys(counts_and_missed_lines, "run()\n")
    return list(evaluate(create_facts({}, after, test_evidence=evidence.TestEvidence(files=files))))


def test_the_cost_of_missed_statements_is_divided_among_files():
    findings = evaluate_coverage(a=(5, (1, 2, 5)), b=(3, (7,)))

    assert [finding.points for finding in findings] == [1.5, 0.5]
    assert findings[0].message == "No test ran 3 changed statements, on lines 1-2, 5."


@pytest.mark.parametrize(
    ("count", "missed_count", "expected_levels"),
    [
        (10, 2, []),
        (10, 3, [Level.WARN]),
        (10, 5, [Level.WARN]),
        (9, 5, [Level.REVIEW]),
        (4, 4, [Level.WARN]),
    ],
)
def test_review_needs_five_missed_statements_and_under_half(count, missed_count, expected_levels):
    findings = evaluate_coverage(a=(count, tuple(range(1, missed_count + 1))))

    assert [finding.level for finding in findings] == expected_levels


def test_only_the_file_with_most_missed_statements_goes_to_review():
    findings = evaluate_coverage(a=(2, (1, 2)), b=(3, (1, 2, 3)))

    assert [finding.level for finding in findings] == [Level.WARN, Level.REVIEW]
