"""Reports the failures of the project's commands. Only a failure that is new counts."""

from collections.abc import Iterator
from copy import replace

from gate.model.facts import Facts
from gate.model.facts.commands import (
    FailedCommand,
    FailedTest,
    FailureKind,
    NewDiagnostic,
    TestFailureKind,
    UntestedFiles,
    UntestedReason,
)
from gate.model.findings import Dimension, Finding, Level, Rule
from gate.model.runs import SkipReason
from gate.support.formatting import format_count, format_list

BUILD_FAILED = Rule(
    id="build-failed",
    noun="failed build",
    dimension=Dimension.PROJECT_FIT,
    level=Level.BLOCK,
    summary="The build or setup command fails.",
    details=(
        "The finding states whether it also fails on the base. No later command runs. An "
        "infrastructure error, such as a network failure or a full disk, does not count."
    ),
    remedy="Run the command, and fix the first error that it prints.",
)
TYPE_ERROR = Rule(
    id="type-error",
    noun="new type error",
    dimension=Dimension.PROJECT_FIT,
    level=Level.BLOCK,
    summary="The type checker reports a new error.",
    details="Errors that the change causes in unchanged files count too.",
    remedy="Correct the types here, or the changed signature that they depend on.",
)
LINT_ERROR = Rule(
    id="lint-error",
    noun="new lint finding",
    dimension=Dimension.STYLE,
    level=Level.REVIEW,
    points=1,
    max_points=6,
    summary="The linter reports a new finding.",
    details="Without a base result, as for a report from another job, only changed lines count.",
    remedy="Fix what the linter reports.",
)
TEST_FAILED = Rule(
    id="test-failed",
    noun="new test failure",
    dimension=Dimension.REQUIREMENTS,
    level=Level.BLOCK,
    summary="A test failure is new.",
    details="The test does not fail on the base, and it failed again in a clean rerun.",
    remedy="Fix the code so that the test passes. Do not skip or weaken the test.",
)
COMMAND_TIMEOUT = Rule(
    id="command-timeout",
    noun="timeout",
    dimension=Dimension.REQUIREMENTS,
    level=Level.BLOCK,
    summary="A command timed out.",
    remedy="Find what hangs. If the command needs the time, raise its `timeout` in the policy.",
)
NOTHING_RAN = Rule(
    id="nothing-ran",
    plural="no test ran",
    dimension=Dimension.REQUIREMENTS,
    level=Level.REVIEW,
    points=2,
    summary="Code changed, and there is no test command or `--no-run` was given.",
    details=(
        "If the result has no blocker, it is also reported when every test is skipped or a failed "
        "build prevents the test run."
    ),
    remedy="Let the tests run: set their command as `toolchain.test` if it is not detected.",
)
FLAKY_TEST = Rule(
    id="flaky-test",
    noun="flaky test",
    dimension=Dimension.REQUIREMENTS,
    level=Level.WARN,
    points=0.5,
    max_points=1,
    summary="A test failed, then passed when the same command ran again from a clean state.",
    remedy="Find what the test depends on: time, test order, the network or leftover files.",
)
ALREADY_FAILING = Rule(
    id="already-failing",
    noun="old failure",
    dimension=Dimension.REQUIREMENTS,
    level=Level.NOTE,
    summary="A test also fails on the base.",
    remedy="No action in this pull request. Fix the base branch separately.",
)
RULES = (
    BUILD_FAILED, TYPE_ERROR, LINT_ERROR, TEST_FAILED, COMMAND_TIMEOUT, NOTHING_RAN, FLAKY_TEST,
    ALREADY_FAILING,
)  # fmt: skip

_RULE_BY_STAGE = {"lint": LINT_ERROR, "typecheck": TYPE_ERROR, "test": TEST_FAILED}
_COMMAND_FAILURES = {
    FailureKind.TIMEOUT: (COMMAND_TIMEOUT, "timed out after {timeout:g} seconds"),
    FailureKind.BUILD: (BUILD_FAILED, "fails"),
    FailureKind.BUILD_ON_BOTH_SIDES: (BUILD_FAILED, "fails, as it does on the base"),
    FailureKind.NEW: (None, "fails, and passes on the base"),
    FailureKind.FLAKY: (FLAKY_TEST, "failed, then passed in a clean rerun"),
}
"""The rule and message of each kind. If the rule is None, the command's stage selects it."""
_COMMAND_REMEDIES = {
    FailureKind.BUILD_ON_BOTH_SIDES: "Look for the cause on this machine or in the base first.",
    FailureKind.NEW: BUILD_FAILED.remedy,
}
_FROZEN_KEYS = {
    FailureKind.TIMEOUT: "ran out of its {timeout:g} seconds",
    FailureKind.BUILD: "fails",
    FailureKind.BUILD_ON_BOTH_SIDES: "fails, as it does on the base",
    FailureKind.NEW: "fails, and passes on the base",
    FailureKind.FLAKY: "failed, then passed from a clean state",
}
"""Part of waiver fingerprints, and never shown. Do not reword them."""
_TEST_FAILURES = {
    TestFailureKind.NEW: (TEST_FAILED, "{fails}"),
    TestFailureKind.OLD: (ALREADY_FAILING, "also {fails} on the base"),
    TestFailureKind.FLAKY: (FLAKY_TEST, "failed, then passed in a clean rerun"),
    TestFailureKind.RETRIED: (FLAKY_TEST, "passed only when its runner retried it"),
}
_SKIP_REMEDIES: dict[str, str] = {
    SkipReason.NO_MATCHING_PATH: "Add these files to a test command's `paths` in the policy.",
    SkipReason.CHECKOUT_DIFFERS: "Check out the commit that the reports belong to.",
}


def evaluate(facts: Facts) -> Iterator[Finding]:
    for outcome in facts.command_outcomes:
        match outcome:
            case FailedCommand():
                yield _report_command(outcome)
            case NewDiagnostic():
                yield _report_diagnostic(outcome)
            case FailedTest() if outcome.kind is not TestFailureKind.INCOMPARABLE:
                yield _report_test(outcome)
            case UntestedFiles():
                yield _report_untested_files(outcome, facts)


def _report_command(failure: FailedCommand) -> Finding:
    kind, command, output = failure
    rule, message = _COMMAND_FAILURES[kind]
    return (rule or _RULE_BY_STAGE[command.stage]).create_finding(
        f"`{command.display_name}` {message.format(timeout=command.timeout)}.",
        evidence=output,
        remedy=_COMMAND_REMEDIES.get(kind),
        fingerprint_key=f"`{command.label}` {_FROZEN_KEYS[kind].format(timeout=command.timeout)}.",
    )


def _report_diagnostic(outcome: NewDiagnostic) -> Finding:
    command, diagnostic, added_line = outcome
    message = f"{diagnostic.message} ({diagnostic.code})" if diagnostic.code else diagnostic.message
    return _RULE_BY_STAGE[command.stage].create_finding(
        message,
        path=diagnostic.path,
        line=diagnostic.line or None,
        evidence=added_line or f"`{command.display_name}`: {message}",
        fingerprint_key=f"{message} {added_line}",
    )


def _report_test(failure: FailedTest) -> Finding:
    kind, result, signature = failure
    rule, message = _TEST_FAILURES[kind]
    failure_verb = "fails" if result.name else "fails to load"
    return rule.create_finding(
        f"`{result.name or result.suite}` {message.format(fails=failure_verb)}.",
        path=result.path,
        line=result.line or None,
        evidence=result.message or result.id,
        fingerprint_key=signature,
        sort_key=f"`{result.name or result.suite}` {kind.value}",
    )


def _report_untested_files(untested: UntestedFiles, facts: Facts) -> Finding:
    skip_reasons = [reason for command, reason in facts.runs.skipped if command.stage == "test"]
    follows_failure = SkipReason.EARLIER_FAILURE in skip_reasons
    skips_all_tests = untested.reason is UntestedReason.ALL_TESTS_SKIPPED
    remedy = None
    if skips_all_tests:
        cause, remedy = "every test is skipped", "Find what skips the tests, and let them run."
    elif untested.reason is UntestedReason.OUTSIDE_COMMAND_PATHS:
        cause = "no test command lists these files under `paths`"
        remedy = _SKIP_REMEDIES[SkipReason.NO_MATCHING_PATH]
    elif follows_failure:
        cause, remedy = SkipReason.EARLIER_FAILURE, "Fix the command that failed."
    elif skip_reasons:
        cause = skip_reasons[0]
        remedy = _SKIP_REMEDIES.get(cause, "Run a check in which the commands are not skipped.")
    else:
        cause = "no test command is set, or it finds no tests"
    # A renamed file is listed once, under its new path.
    paths = list(dict.fromkeys(facts.change.by_path[path].path for path in untested.paths))
    finding = NOTHING_RAN.create_finding(
        f"Code changed and no test ran on it: {cause}.",
        evidence=f"{format_count(len(paths), 'file')} changed: {format_list(paths)}",
        remedy=remedy,
        fingerprint_key="\n".join(untested.paths),
    )
    return replace(finding, is_redundant_with_blocker=skips_all_tests or follows_failure)
