"""Reports everything that the gate could not check, so that it never counts as a pass."""

import shlex
from collections.abc import Iterator
from copy import replace

from gate.model.code_findings import report_unanalyzed_file
from gate.model.facts import Facts
from gate.model.facts.commands import (
    FailedTest,
    InconclusiveCommand,
    InconclusiveKind,
    TestFailureKind,
    UnverifiedFormatting,
    UnverifiedKind,
    UnverifiedTests,
)
from gate.model.facts.tests import RegressionKind
from gate.model.findings import Dimension, Finding, Level, Rule
from gate.model.runs import SkipReason, UncheckedReason
from gate.support.formatting import format_list

INCONCLUSIVE = Rule(
    id="inconclusive",
    noun="inconclusive result",
    dimension=Dimension.REQUIREMENTS,
    level=Level.BLOCK,
    summary="A report is missing or unreadable, or the head and base results cannot be compared.",
    details=(
        "The gate does not pass what it could not check. It blocks if a command gives no usable "
        "result, or if a failure has no base result to compare with. These go to review instead: "
        "a test failure that [may or may not be old](comparison.md), edited tests whose base "
        "versions did not run, added lines that a formatter may have omitted, changed source that "
        "could not be analyzed, edits that are hidden from git, submodules and LFS files whose "
        "content is not available, and a detected tool that is not installed."
    ),
    remedy="Make the command pass, or give it a `report` so that new failures can be identified.",
)
RULES = (INCONCLUSIVE,)

_UNANALYZED_POINTS = 2
"""Shared among the unanalyzed files, so that their number alone cannot fail a change."""
_MISSING_TOOL_POINTS = 1
"""Shared among the missing tools, for the same reason."""
_UNVERIFIED_FORMATTING_POINTS = 1
"""Shared among the files, for the same reason."""

_COMMAND_MESSAGES = {
    InconclusiveKind.INFRASTRUCTURE_FAILURE: "gave no result: {cause}",
    InconclusiveKind.INSTRUMENTATION_CRASH: (
        "crashes with the gate's instrumentation on the head but not on the base, so hidden "
        "failures cannot be ruled out"
    ),
    InconclusiveKind.UNUSABLE_RESULT: "gave no usable result: {cause}",
    InconclusiveKind.NO_BASE_DIAGNOSTICS: "reports errors, and has no base result to compare with",
    InconclusiveKind.STOPPED_AT_OLD_DIAGNOSTICS: (
        "stopped on errors that also exist on the base. Its remaining steps did not run"
    ),
    InconclusiveKind.STOPPED_AT_OLD_FAILURE: (
        "stopped on a test that also fails on the base. Its remaining tests or steps did not run"
    ),
    InconclusiveKind.NO_TESTS_ON_HEAD: "runs tests on the base, but none on the head",
    InconclusiveKind.NO_PASSING_TEST: "has no passing test on the head or the base",
    InconclusiveKind.FAILS_ON_BOTH_SIDES: (
        "also fails on the base, and reports no tests or diagnostics to compare"
    ),
    InconclusiveKind.BASE_LOADS_HEAD_CODE: (
        "fails on the base, but there it may read the checkout's version of {cause}"
    ),
}
_COMMAND_REMEDIES = {
    InconclusiveKind.INFRASTRUCTURE_FAILURE: (
        "Run the check again. If it fails again, inspect what the change makes it fetch or write."
    ),
    InconclusiveKind.INSTRUMENTATION_CRASH: (
        "Revert the change to the runner, its plugins or its settings, or give the command a "
        "`report` in the base branch's policy."
    ),
    InconclusiveKind.UNUSABLE_RESULT: "Make the command finish and write a complete report.",
    InconclusiveKind.NO_BASE_DIAGNOSTICS: "Fix these errors, or make the command run on the base.",
    InconclusiveKind.STOPPED_AT_OLD_DIAGNOSTICS: (
        "Fix the old errors, or list each step as a separate command in the policy."
    ),
    InconclusiveKind.STOPPED_AT_OLD_FAILURE: (
        "Fix the old failure, or make the command continue after a failed test. If a dependency "
        "is missing, install it in `toolchain.setup`."
    ),
    InconclusiveKind.NO_TESTS_ON_HEAD: "Find what prevents the tests from running, and revert it.",
    InconclusiveKind.NO_PASSING_TEST: "Fix the tests, or add what they need to `toolchain.setup`.",
    InconclusiveKind.BASE_LOADS_HEAD_CODE: (
        "Make the tests pass, or make the command load the code from its working directory "
        "instead of through an editable install or an absolute path."
    ),
}
_FROZEN_KEYS = {
    InconclusiveKind.INFRASTRUCTURE_FAILURE: "`{label}` gave no result: {cause}.",
    InconclusiveKind.INSTRUMENTATION_CRASH: (
        "`{label}` crashes with the gate's instrumentation on the new code and not on the base, "
        "so hidden failures cannot be ruled out."
    ),
    InconclusiveKind.UNUSABLE_RESULT: "{label} {cause}",
    InconclusiveKind.NO_BASE_DIAGNOSTICS: (
        "`{label}` reports faults, and gave no result on the base."
    ),
    InconclusiveKind.STOPPED_AT_OLD_DIAGNOSTICS: (
        "`{label}` stops at old faults, so the rest of it never ran."
    ),
    InconclusiveKind.STOPPED_AT_OLD_FAILURE: (
        "`{label}` stops at an old failure, so the rest of it never ran."
    ),
    InconclusiveKind.NO_TESTS_ON_HEAD: (
        "`{label}` runs tests on the base, and none on the new code."
    ),
    InconclusiveKind.NO_PASSING_TEST: "`{label}` passes no test, on either side.",
    InconclusiveKind.FAILS_ON_BOTH_SIDES: (
        "`{label}` fails on the base too, and names nothing to compare."
    ),
    InconclusiveKind.BASE_LOADS_HEAD_CODE: "`{label}` loads {cause} on the base.",
}
"""Part of waiver fingerprints, and never shown. Do not reword them."""

_UNVERIFIED_MESSAGE_AND_REMEDY = {
    UnverifiedKind.SHARED_DEPENDENCIES: (
        "Tests also fail on the base, but it may have run with the head's dependencies.",
        "Set the install command as `toolchain.setup`, so that it also runs on the base.",
    ),
    UnverifiedKind.SHARED_RUNTIME: (
        "Tests also fail on the base, but the change selects another version of a runtime, and "
        "both sides ran on the same one.",
        "Make them pass on the new version, or have a person confirm that they failed before.",
    ),
    UnverifiedKind.SHARED_DATABASE: (
        "Tests also fail on the base, but it ran after the head, whose edited migration or SQL "
        "file may have changed a database that both use.",
        "Make the tests pass, or have a person confirm that they failed before the change.",
    ),
    UnverifiedKind.NOT_LOADED_ON_BASE: (
        "The base versions of these tests fail on the new code, and do not load on the base.",
        "Set the command that generates what they import as `toolchain.build`.",
    ),
    UnverifiedKind.OMITTED_SUITES: (
        "These tests also fail on the base, but it ran without the suites that stop it, and they "
        "may depend on those.",
        "Have a person review the failures, or remove the option that stops at a failure.",
    ),
    UnverifiedKind.REORDERED: (
        "These unchanged tests fail in the new random order of the tests, also on the base's code.",
        "Make them independent of other tests, and check that no changed test leaves state behind.",
    ),
    UnverifiedKind.ACCEPTED_BY_OWN_RUNNER: (
        "These tests fail, but the project's own runner, which starts them, succeeds.",
        "Have a person confirm that the runner expects these failures, or make the tests pass.",
    ),
    UnverifiedKind.UNWATCHED_CHECKOUT: (
        "These tests fail on the base, and without inotify the gate cannot rule out that they "
        "loaded the checkout's code there.",
        "Run the check on Linux, or have a person confirm that they failed before the change.",
    ),
    UnverifiedKind.MISSING_FROM_REPORTS: (
        "These tests use the changed code, and no report has a result for them.",
        "Make every job that runs tests provide its report.",
    ),
    UnverifiedKind.EDITED_WITHOUT_RUN: (
        "These tests change with the code under test, and their base versions did not run.",
        "Have a person review the edits, or give the gate a test command to `run`.",
    ),
}
_UNCHECKED_MESSAGE_AND_REMEDY = {
    UncheckedReason.HIDDEN_EDIT: (
        "This file has edits that `assume-unchanged` or `skip-worktree` hides from git. "
        "They were not checked.",
        "Clear the flag with `git update-index --no-assume-unchanged` or `--no-skip-worktree`, "
        "or check only the commit with `--head HEAD`.",
    ),
    UncheckedReason.MODIFIED_SUBMODULE: (
        "This submodule has uncommitted edits or is at another commit than the one recorded. "
        "Only the recorded commit was checked.",
        "Commit the edits and stage the submodule with `git add`, or run `git submodule update`.",
    ),
    UncheckedReason.MISSING_SUBMODULE_COMMIT: (
        "The commands ran without this submodule, because a commit of it is not available.",
        "Fetch it with `git submodule update --init` and `git submodule foreach git fetch`. In a "
        "workflow, give `actions/checkout` the inputs `submodules: true` and `fetch-depth: 0`.",
    ),
    UncheckedReason.MISSING_LFS_OBJECT: (
        "The commands saw a Git LFS pointer in place of a version of this file.",
        "Run `git lfs pull`, and `git lfs fetch origin` with the base branch. In a workflow, give "
        "`actions/checkout` the input `lfs: true`.",
    ),
    UncheckedReason.OVERWRITTEN_BUILD_OUTPUT: (
        "Build output here changed during a discarded run. The commands ran again without it, "
        "which may be why they fail.",
        "Run the check again while nothing edits the checkout, or set `toolchain.build`.",
    ),
    UncheckedReason.INSUFFICIENT_SPACE: (
        "A sandbox did not get this ignored file, because its copy would fill the disk.",
        "Free disk space, set `TMPDIR` to a larger file system, or move the file out of the "
        "repository.",
    ),
}


def evaluate(facts: Facts) -> Iterator[Finding]:
    for outcome in (*facts.command_outcomes, *facts.unverified_tests):
        match outcome:
            case InconclusiveCommand():
                yield _report_command(outcome)
            case FailedTest(kind=TestFailureKind.INCOMPARABLE):
                yield _report_incomparable_test(outcome)
            case UnverifiedTests():
                yield _report_unverified_tests(outcome)
    yield from _report_unverified_formatting(facts)
    yield from _report_unread_reports(facts)
    yield from _report_missing_tools(facts)
    yield from _report_masked_failures(facts)
    yield from _report_unchecked_files(facts)


def _report_command(outcome: InconclusiveCommand) -> Finding:
    kind, command, output, cause = outcome
    return INCONCLUSIVE.create_finding(
        f"`{command.display_name}` {_COMMAND_MESSAGES[kind].format(cause=cause)}.",
        evidence=output,
        remedy=_COMMAND_REMEDIES.get(kind),
        fingerprint_key=_FROZEN_KEYS[kind].format(label=command.label, cause=cause),
    )


def _report_incomparable_test(failure: FailedTest) -> Finding:
    result = failure.result
    failure_verb = "fails" if result.name else "fails to load"
    return INCONCLUSIVE.create_finding(
        f"`{result.name or result.suite}` {failure_verb}, with no comparable base result.",
        path=result.path,
        line=result.line or None,
        evidence=result.message or result.id,
        remedy=(
            "Make the test pass. If it needs generated files, set the command that generates them "
            "as `toolchain.build`, so that it also runs on the base."
        ),
        fingerprint_key=failure.signature,
    )


def _report_unverified_tests(tests: UnverifiedTests) -> Finding:
    message, remedy = _UNVERIFIED_MESSAGE_AND_REMEDY[tests.kind]
    evidence = format_list(tests.names)
    is_keyed_by_evidence = tests.kind is UnverifiedKind.SHARED_DEPENDENCIES
    return INCONCLUSIVE.create_finding(
        message,
        evidence=evidence,
        remedy=remedy,
        level=Level.REVIEW,
        fingerprint_key=evidence if is_keyed_by_evidence else " ".join(tests.names),
        sort_key=str(tests.kind.value),
    )


def _report_unverified_formatting(facts: Facts) -> Iterator[Finding]:
    outcomes = {
        (outcome.diagnostic.path or "", outcome.diagnostic.formatter): outcome
        for outcome in facts.command_outcomes
        if isinstance(outcome, UnverifiedFormatting)
    }
    for (path, formatter), outcome in outcomes.items():
        file = facts.change.by_path[path]
        yield INCONCLUSIVE.create_finding(
            f"`{outcome.command.display_name}` reports that this file is not formatted, without "
            "listing every such line. The added lines may be unformatted.",
            path=path,
            line=outcome.diagnostic.line,
            evidence=file.summarize(),
            remedy=(
                f"Run `{formatter} {shlex.quote(path)}`, with the options that the project uses. "
                "Commit the result, or have a person confirm that it changes no added line."
            ),
            level=Level.REVIEW,
            points=_UNVERIFIED_FORMATTING_POINTS / len(outcomes),
            fingerprint_key=f"{formatter} {file.calculate_digest()}",
        )


def _report_unread_reports(facts: Facts) -> Iterator[Finding]:
    for command, reason in facts.runs.skipped:
        if reason is SkipReason.CHECKOUT_DIFFERS:
            yield INCONCLUSIVE.create_finding(
                f"`{command.label}` was not read: {reason}.",
                evidence=command.label,
                remedy="Check out that commit, and let no earlier step edit a tracked file.",
            )


def _report_missing_tools(facts: Facts) -> Iterator[Finding]:
    tools = facts.runs.missing_tools
    for command, name, install_command in tools:
        install = f"Install it with `{install_command}`" if install_command else "Install it"
        yield INCONCLUSIVE.create_finding(
            f"`{command.display_name}` did not run, because `{name}` is not installed.",
            evidence=command.label,
            remedy=f"{install}, or list the commands to run under `toolchain` in the policy.",
            level=Level.REVIEW,
            points=_MISSING_TOOL_POINTS / len(tools),
        )


def _report_masked_failures(facts: Facts) -> Iterator[Finding]:
    for regression in facts.masked_regressions:
        if regression.kind is RegressionKind.NO_RESULT:
            yield INCONCLUSIVE.create_finding(
                f"`{regression.name}` passes on the base and still exists, but has no result on "
                "the head.",
                path=regression.path,
                line=regression.line,
                evidence=regression.test_id,
                remedy="Find what prevents the test from running, and revert it.",
                fingerprint_key=regression.signature,
            )
    for failure in facts.masked_command_failures:
        if not failure.is_comparable:
            yield INCONCLUSIVE.create_finding(
                "The pull request edits tests, and their base versions could not be run.",
                evidence=failure.output,
                remedy="Have a person review the edits, or add what the tests need to `toolchain`.",
                level=Level.REVIEW,
                fingerprint_key=" ".join(file.calculate_digest() for file in failure.edited_files),
            )


def _report_unchecked_files(facts: Facts) -> Iterator[Finding]:
    for path, reason in facts.runs.unchecked.items():
        message, remedy = _UNCHECKED_MESSAGE_AND_REMEDY[reason]
        file = facts.change.by_path.get(path)
        yield INCONCLUSIVE.create_finding(
            message,
            path=path,
            evidence=file.summarize() if file else path,
            remedy=remedy,
            level=Level.REVIEW,
            fingerprint_key=f"{reason} {file.calculate_digest() if file else path}",
        )
    for path, cause in facts.unanalyzed_files.items():
        finding = report_unanalyzed_file(INCONCLUSIVE, facts.change.by_path[path], cause)
        points = _UNANALYZED_POINTS / len(facts.unanalyzed_files)
        yield replace(finding, level=Level.REVIEW, points=points)
