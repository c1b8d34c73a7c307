"""Reports changed code that the tests do not execute, or in which they detect no fault."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from gate.model.facts import Facts
from gate.model.facts.test_evidence import IneffectiveReason, IneffectiveTests, UndetectedMutant
from gate.model.findings import Dimension, Finding, Level, Rule
from gate.support.formatting import format_code_list, format_count, format_list

_MIN_COVERAGE = 0.8
_REVIEW_COVERAGE = 0.5
_REVIEW_MISSED_COUNT = 5
_MAX_LISTED_RANGES = 12
_MAX_LISTED_TESTS = 3

UNTESTED_CHANGE = Rule(
    id="untested-change",
    plural="untested changes",
    dimension=Dimension.COMPLETENESS,
    level=Level.WARN,
    points=2,
    max_points=4,
    summary="Under 80% of the changed statements ran in the tests.",
    details=(
        "It costs 4 points times the share of the changed statements that did not run. It goes to "
        "review if under half of them ran and five or more did not. Where coverage is not "
        "[measured](test-evidence.md), a `new-feature` task that changes no test costs 2."
    ),
    remedy="Add tests that run these lines and assert their results.",
)
INEFFECTIVE_TESTS = Rule(
    id="ineffective-tests",
    plural="the changed tests detect no fault",
    dimension=Dimension.REQUIREMENTS,
    level=Level.REVIEW,
    points=4,
    max_points=4,
    summary="The change adds logic and tests, and none of those tests detects a fault in it.",
    details=(
        "A test that the change adds or edits must fail an assertion on a "
        "[mutant](test-evidence.md#mutation) of a changed statement. A crash, a hang, an old test "
        "and an assertion of presence or type are not evidence."
    ),
    remedy="Call the changed code in a test, and assert the exact value that it should produce.",
)
SURVIVING_MUTANT = Rule(
    id="surviving-mutant",
    noun="surviving mutant",
    dimension=Dimension.REQUIREMENTS,
    level=Level.NOTE,
    points=1,
    max_points=3,
    summary="No test detects a fault in a changed statement that the tests run.",
    details="At most three are shown, each confirmed in a fresh process.",
    remedy="Add an assertion that fails with this fault, or remove the code if it has no effect.",
)
RULES = (UNTESTED_CHANGE, INEFFECTIVE_TESTS, SURVIVING_MUTANT)

_INEFFECTIVE_MESSAGES = {
    IneffectiveReason.NO_CHANGED_CODE_RAN: "The new tests run none of the changed code.",
    IneffectiveReason.NO_ASSERTIONS: "The changed tests assert nothing about the changed code.",
    IneffectiveReason.ONLY_TYPE_ASSERTIONS: (
        "The changed tests assert only that a result exists or has a type."
    ),
    IneffectiveReason.ASSERTIONS_PASS: "The changed tests detect no fault in the changed code.",
}


def evaluate(facts: Facts) -> Iterator[Finding]:
    evidence = facts.test_evidence
    yield from _report_missed_statements(facts)
    is_measured = evidence.statement_count or any(c.head.coverage for c in facts.runs.comparisons)
    if facts.task and facts.is_feature_without_tests and not is_measured:
        yield UNTESTED_CHANGE.create_finding(
            "The task is a new feature, and no test is added or changed.",
            evidence=facts.task.goal,
            remedy="Add tests for the feature's main paths.",
        )
    if evidence.ineffective_tests and not _is_reported_as_masking(
        facts, evidence.ineffective_tests
    ):
        yield _report_ineffective_tests(facts, evidence.ineffective_tests)
    example = evidence.ineffective_tests and evidence.ineffective_tests.example
    for survivor in evidence.survivors:
        if not example or example.diff != survivor.diff:
            subject = f"`{survivor.function}`" if survivor.function else "this file"
            yield SURVIVING_MUTANT.create_finding(
                f"No test detects this fault in {subject}.",
                path=survivor.path,
                line=survivor.diff.line,
                evidence=_format_mutant(survivor),
                fingerprint_key=survivor.diff.original,
            )


def _report_missed_statements(facts: Facts) -> Iterator[Finding]:
    evidence = facts.test_evidence
    total_count, executed_count = evidence.statement_count, evidence.executed_count
    if not total_count or executed_count / total_count >= _MIN_COVERAGE:
        return
    needs_review = (
        executed_count / total_count < _REVIEW_COVERAGE
        and total_count - executed_count >= _REVIEW_MISSED_COUNT
    )
    files = [file for file in evidence.files if file.missed_lines]
    # One finding for review is enough, and needs only one waiver.
    worst_file = max(files, key=lambda file: len(file.missed_lines))
    # Rounding the cumulative cost makes the files' shares add up to the total.
    missed_count, previous_cost = 0, 0.0
    for file in files:
        lines = file.missed_lines
        missed_count += len(lines)
        cost = round(UNTESTED_CHANGE.max_points * missed_count / total_count, 1)
        location = f"{'lines' if len(set(lines)) > 1 else 'line'} {_format_ranges(lines)}"
        yield UNTESTED_CHANGE.create_finding(
            f"No test ran {format_count(len(lines), 'changed statement')}, on {location}.",
            path=file.path,
            line=lines[0],
            evidence=f"{executed_count:,} of {format_count(total_count, 'changed statement')} ran.",
            level=Level.REVIEW if needs_review and file is worst_file else None,
            points=cost - previous_cost,
            fingerprint_key=facts.change.by_path[file.path].calculate_digest(),
        )
        previous_cost = cost


def _is_reported_as_masking(facts: Facts, ineffective: IneffectiveTests) -> bool:
    """An edit that hides a failure has its own finding, and should need only one waiver."""
    masking_tests = {(regression.path, regression.name) for regression in facts.masked_regressions}
    return all((test.path, test.name) in masking_tests for test in ineffective.tests)


def _report_ineffective_tests(facts: Facts, ineffective: IneffectiveTests) -> Finding:
    tests, example = ineffective.tests, ineffective.example
    names = format_code_list((test.name for test in tests), _MAX_LISTED_TESTS)
    # A waiver ends when the tests or the measured code change.
    paths = {test.path for test in tests} | {file.path for file in facts.test_evidence.files}
    digests = (facts.change.by_path[path].calculate_digest() for path in sorted(paths))
    return INEFFECTIVE_TESTS.create_finding(
        _INEFFECTIVE_MESSAGES[ineffective.reason],
        path=example.path if example else tests[0].path,
        line=example.diff.line if example else tests[0].line,
        evidence=_format_mutant(example) if example else f"Tests: {names}",
        fingerprint_key=" ".join(digests),
    )


def _format_mutant(mutant: UndetectedMutant) -> str:
    tests = format_list([str(test) for test in mutant.passed_tests], _MAX_LISTED_TESTS)
    return f"- {mutant.diff.original}\n+ {mutant.diff.mutated}\nStill passing: {tests}"


def _format_ranges(lines: Sequence[int]) -> str:
    ranges = []
    # Consecutive line numbers have the same offset from their index.
    for _, group in groupby(enumerate(sorted(set(lines))), lambda item: item[1] - item[0]):
        first, *rest = (line for _, line in group)
        ranges.append(f"{first}-{rest[-1]}" if rest else str(first))
    return format_list(ranges, _MAX_LISTED_RANGES)
