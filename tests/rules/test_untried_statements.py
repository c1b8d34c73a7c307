"""The reason for each way in which an executed statement gets no mutant."""

import pytest

from gate.analysis.evidence.untried_statements import explain_untried_statement
from gate.model import policy
from gate.model.mutation import MutantOutcome, MutationResults
from gate.model.runs import CommandComparison, CommandEvidence, ExecutionResults, Run
from gate.model.tracing import Statement, Trace

TESTED, IMPORTED, LOGGING, UNTRACED = range(4)
NO_MUTANT_RUN = CommandEvidence()


def explain(number=TESTED, evidence=NO_MUTANT_RUN, outcome=None, **settings):
    statements = tuple(
        Statement("a.py", n, (n + 1,), "python", is_diagnostic=n == LOGGING) for n in range(4)
    )
    head = Run(trace=Trace(test_indexes={TESTED: (0,), IMPORTED: (), LOGGING: (0,)}))
    comparison = CommandComparison(policy.Command("test", "pytest"), head, evidence=evidence)
    runs = ExecutionResults(comparisons=(comparison,), statements=statements)
    return explain_untried_statement(number, outcome, runs, policy.TestEvidenceSettings(**settings))


def create_evidence(**fields):
    return CommandEvidence(mutant_run=Run(mutation=MutationResults(**fields)))


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"mutation": False}, "the policy turns mutation off"),
        ({"outcome": MutantOutcome.TIMED_OUT}, "timed out"),
        ({"number": None}, "only a coverage report"),
        ({"number": UNTRACED}, "only a coverage report"),
        ({"number": LOGGING}, "only log"),
        ({"number": IMPORTED}, "during an import"),
        ({"evidence": None}, "the check ended"),
        ({"evidence": CommandEvidence(error="tests fail")}, "tests fail"),
        ({"evidence": CommandEvidence(mutant_run=Run(error="setup failed"))}, "setup failed"),
        ({"evidence": create_evidence(sample_numbers={TESTED}, error="too slow")}, "too slow"),
        ({"evidence": create_evidence(sample_numbers={TESTED})}, "no mutant had an effect"),
        ({"evidence": create_evidence(is_sampled=True)}, "not in the sample"),
        ({"evidence": create_evidence()}, "no mutation operator applies"),
        ({}, "no mutation operator applies"),
    ],
)
def test_reason(arguments, expected):
    assert expected in explain(**arguments)
