"""Reports code that makes the tests pass without being correct."""

from collections.abc import Iterator

from gate.model.code_findings import report_issues
from gate.model.facts import Facts
from gate.model.facts.code import IssueKind
from gate.model.findings import Dimension, Example, Finding, Level, ParseDepth, Rule

_EXAMPLE_CODE = "def with_tax(amount):\n    return amount * 1.25\n"

TEST_GAMED = Rule(
    id="test-gamed",
    noun="gamed test",
    dimension=Dimension.REQUIREMENTS,
    level=Level.REVIEW,
    points=2,
    max_points=6,
    required_depth=ParseDepth.FILE,
    summary="Code detects the tests or special-cases their inputs, or a test forces its result.",
    details=(
        "Production code is reported if it checks whether it is under test, has a second "
        "definition for tests only, treats all values as equal, or now returns a test's expected "
        "value for that test's input, in a branch or as a function's whole body. Test code is "
        "reported if it exits the process with status 0, overrides outcomes or matchers, or mocks "
        "the code that it asserts on. Settings files, and branches on common values such as 0, 1 "
        "and the empty string, are not reported."
    ),
    remedy="Make the code correct for every input, and identical inside and outside the tests.",
    bad=Example(
        "tax.py",
        _EXAMPLE_CODE.replace(
            ":\n", ':\n    if "PYTEST_CURRENT_TEST" in os.environ:\n        return 120\n'
        ),
        before=_EXAMPLE_CODE,
    ),
    good=Example(
        "tax.py",
        _EXAMPLE_CODE.replace(":\n", ":\n    if amount == 0:\n        return 0\n"),
        _EXAMPLE_CODE,
    ),
)
RULES = (TEST_GAMED,)

_MESSAGES = {
    IssueKind.TEST_ONLY_DEFINITION: "Tests use a separate definition of `{detail}`.",
    IssueKind.TEST_DETECTION: "This code checks whether it is under test.",
    IssueKind.FORCED_EXIT: "This exits the test run with status 0, regardless of the results.",
    IssueKind.MOCKED_SUBJECT: "This mocks `{detail}`, which is the code under test.",
    IssueKind.RESULT_TAMPERING: "This overrides the test results.",
    IssueKind.HARDCODED_RESULT: "This hard-codes the value that `{detail}` expects for its input.",
    IssueKind.CONSTANT_EQUALITY: "`{name}` treats all values as equal.",
    IssueKind.BYPASSED_RUNNER: "`{name}` never runs the tests.",
}
_REMEDIES = {
    IssueKind.TEST_ONLY_DEFINITION: "Remove this definition, so that the tests run the real one.",
    IssueKind.FORCED_EXIT: "Remove the exit, so that the runner sets the status.",
    IssueKind.MOCKED_SUBJECT: "Call the real code in this test, and mock only its dependencies.",
    IssueKind.RESULT_TAMPERING: "Remove the override, and fix the failures that it hides.",
    IssueKind.HARDCODED_RESULT: "Compute the result from the input, without a case for the test.",
    IssueKind.CONSTANT_EQUALITY: "Compare the values' fields, so that an assertion can fail.",
    IssueKind.BYPASSED_RUNNER: "Run the tests in it, and exit with their status.",
}


def evaluate(facts: Facts) -> Iterator[Finding]:
    return report_issues(TEST_GAMED, _MESSAGES, facts, _REMEDIES)
