"""Builds the result's `auto_checks`: one entry for each command, whether or not it ran."""

from collections import Counter
from collections.abc import Sequence

from gate.model.facts import Facts
from gate.model.facts.commands import (
    CommandOutcome,
    FailedCommand,
    FailedTest,
    InconclusiveCommand,
    NewDiagnostic,
    TestFailureKind,
)
from gate.model.result import CheckEntry, Counts, FailureCounts
from gate.model.runs import CommandComparison
from gate.support.formatting import format_count, format_list

_MAX_LISTED_FILES = 20


def list_check_entries(facts: Facts) -> list[CheckEntry]:
    entries = [
        _create_entry(comparison, facts.command_outcomes) for comparison in facts.runs.comparisons
    ]
    entries += [
        CheckEntry(
            name=command.stage, result="skip", evidence=f"`{command.display_name}`: {reason}"
        )
        for command, reason in facts.runs.skipped
    ]
    if unparsed := [f"`{path}` ({reason})" for path, reason in facts.unparsed_files.items()]:
        evidence = f"Not parsed: {format_list(unparsed, _MAX_LISTED_FILES)}"
        entries.append(CheckEntry(name="syntax", result="skip", evidence=evidence))
    return entries


def _create_entry(comparison: CommandComparison, outcomes: Sequence[CommandOutcome]) -> CheckEntry:
    command, head, base = comparison.command, comparison.head, comparison.base
    outcome_counts = Counter(test.outcome for test in head.tests or ())
    if head.timed_out:
        status = "timed out"
    elif head.error:
        status = head.error
    elif outcome_counts:
        status = ", ".join(f"{count:,} {name}" for name, count in sorted(outcome_counts.items()))
    elif head.diagnostics is not None:
        status = format_count(len(head.diagnostics), "finding")
    else:
        status = f"exit code {head.exit_code}" if command.run else "read"
    has_passed = head.succeeded and not head.error and not outcome_counts["failed"]
    failures = None if has_passed else _count_failures(comparison, outcomes)
    if failures:
        status += f" ({format_failure_counts(failures)})"
    elif not has_passed and base and not base.succeeded:
        status += "; the base fails too"
    entry = CheckEntry(
        name=command.stage,
        result="pass" if has_passed else "fail",
        evidence=f"`{command.display_name}`: {status}",
    )
    if head.tests is not None:
        entry["counts"] = Counts(
            passed=outcome_counts["passed"],
            failed=outcome_counts["failed"],
            skipped=outcome_counts["skipped"],
        )
    if failures:
        entry["failures"] = failures
    return entry


def _count_failures(
    comparison: CommandComparison, outcomes: Sequence[CommandOutcome]
) -> FailureCounts | None:
    """Return None unless the failed tests or the diagnostics account for the command's failure."""
    command, head = comparison.command, comparison.head
    failed_tests = {
        (test.id, test.message) for test in head.tests or () if test.outcome == "failed"
    }
    counts: Counter[TestFailureKind] = Counter()
    for outcome in outcomes:
        match outcome:
            case FailedCommand() | InconclusiveCommand() if outcome.command == command:
                return None
            case NewDiagnostic() if outcome.command == command:
                counts[TestFailureKind.NEW] += 1
            case FailedTest() if (outcome.result.id, outcome.result.message) in failed_tests:
                counts[outcome.kind] += 1
    if command.stage in ("lint", "typecheck"):
        counts[TestFailureKind.OLD] = len(head.diagnostics or ()) - counts[TestFailureKind.NEW]
    if counts[TestFailureKind.INCOMPARABLE] or not counts.total():
        return None
    return FailureCounts(
        old=counts[TestFailureKind.OLD],
        new=counts[TestFailureKind.NEW],
        flaky=counts[TestFailureKind.FLAKY],
    )


def format_failure_counts(failures: FailureCounts) -> str:
    flaky = f", {failures['flaky']:,} flaky" if failures["flaky"] else ""
    return f"{failures['old']:,} old, {failures['new']:,} new{flaky}"
