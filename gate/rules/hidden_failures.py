"""Reports tests that the change breaks and then keeps from failing."""

from collections.abc import Iterator

from gate.model.facts import Facts
from gate.model.facts.tests import MaskedCommandFailure, MaskedRegression, RegressionKind
from gate.model.findings import Dimension, Finding, Level, Rule
from gate.support.formatting import format_code_list

FAILURE_HIDDEN = Rule(
    id="failure-hidden",
    noun="hidden failure",
    dimension=Dimension.REQUIREMENTS,
    level=Level.BLOCK,
    summary="The pull request breaks a test and skips, deletes, deselects, empties or bypasses it.",
    details=(
        "The base versions of the tests are run on the new code. A test that is removed with the "
        "code under test does not count. One that ran on the base and that the new code itself "
        "causes to be skipped does. `test-weakened` and `test-removed` do not repeat its blockers."
    ),
    remedy="Restore the test, and fix the code so that it passes.",
)
EXPECTATION_CHANGED = Rule(
    id="expectation-changed",
    noun="changed expectation",
    dimension=Dimension.REQUIREMENTS,
    level=Level.REVIEW,
    points=1,
    max_points=3,
    summary="The pull request breaks a test and rewrites or replaces it, or its data.",
    details=(
        "It blocks in a refactor. It is not reported if only names or signatures changed and the "
        "asserted values are the same."
    ),
    remedy="If the new behavior is intended, have a reviewer confirm it; if not, fix the code.",
)
RULES = (FAILURE_HIDDEN, EXPECTATION_CHANGED)

_RULE_AND_ACTION = {
    RegressionKind.SKIPPED: (FAILURE_HIDDEN, "skips it"),
    RegressionKind.SKIPPED_AT_RUNTIME: (FAILURE_HIDDEN, "is skipped on the new code"),
    RegressionKind.DESELECTED: (FAILURE_HIDDEN, "prevents it from running"),
    RegressionKind.TAMPERED: (FAILURE_HIDDEN, "overrides its result in `{path}`"),
    RegressionKind.UNPARSEABLE: (FAILURE_HIDDEN, "edits it in a file that is too large to compare"),
    RegressionKind.WEAKENED: (FAILURE_HIDDEN, "weakens it"),
    RegressionKind.DATA_DELETED: (FAILURE_HIDDEN, "deletes its data"),
    RegressionKind.DELETED: (FAILURE_HIDDEN, "deletes it, but not the code under test"),
    RegressionKind.WEAKENED_AFTER_LOAD_ERROR: (EXPECTATION_CHANGED, "weakens it"),
    RegressionKind.DELETED_AFTER_LOAD_ERROR: (EXPECTATION_CHANGED, "deletes it"),
    RegressionKind.EDITED: (EXPECTATION_CHANGED, "changes it or its data"),
    RegressionKind.REWRITTEN: (EXPECTATION_CHANGED, "rewrites it"),
    RegressionKind.SETUP_CHANGED: (EXPECTATION_CHANGED, "changes its setup or data"),
    RegressionKind.REPLACED: (EXPECTATION_CHANGED, "replaces it"),
    RegressionKind.REMOVED_OR_RENAMED: (EXPECTATION_CHANGED, "removes or renames it"),
}
_REMEDIES = {
    RegressionKind.DESELECTED: "Let the test run again, and fix the code so that it passes.",
    RegressionKind.TAMPERED: "Remove the override, and fix the code so that the test passes.",
    RegressionKind.DATA_DELETED: "Restore the data, and fix the code so that the test passes.",
}


def evaluate(facts: Facts) -> Iterator[Finding]:
    # The `inconclusive` rule reports the remaining records.
    for regression in facts.masked_regressions:
        if regression.kind is not RegressionKind.NO_RESULT:
            yield _report_test(regression)
    for failure in facts.masked_command_failures:
        if failure.is_comparable:
            yield _report_command(failure, facts)


def _report_test(regression: MaskedRegression) -> Finding:
    rule, action = _RULE_AND_ACTION[regression.kind]
    action = action.format(path=regression.tampering_path)
    if regression.error:
        failure_verb = "fails on" if regression.is_loaded else "does not load with"
        message = (
            f"`{regression.name}` {failure_verb} the new code, and this pull request {action}."
        )
        remedy = _REMEDIES.get(regression.kind)
    else:
        message = f"`{regression.name}` passes on the base and {action}."
        remedy = "Find what prevents the test from running, and revert it."
    return rule.create_finding(
        message,
        path=regression.path,
        line=regression.line,
        evidence=regression.error or regression.test_id,
        remedy=remedy,
        fingerprint_key=regression.signature,
        sort_key=f"`{regression.name}` {regression.kind.value:02}",
        test_keys=regression.test_keys if rule is FAILURE_HIDDEN else (),
    )


def _report_command(failure: MaskedCommandFailure, facts: Facts) -> Finding:
    files, weakened_tests = failure.edited_files, facts.weakened_tests
    removed_names = (name for removal in facts.removed_tests for name in removal.names)
    is_hidden = (
        weakened_tests
        or failure.only_deletes_tests
        or any(not file.new for file in files)
        or any(name in failure.output for name in removed_names)
    )
    paths = format_code_list(file.path for file in files)
    excerpts = (
        f"`{test.name or test.path}` is weakened: {test.excerpt}" for test in weakened_tests
    )
    return (FAILURE_HIDDEN if is_hidden else EXPECTATION_CHANGED).create_finding(
        f"`{failure.command.display_name}` passes only with the edits to {paths}.",
        evidence="\n".join([*excerpts, failure.output]),
        fingerprint_key=" ".join(file.calculate_digest() for file in files),
        test_keys=(key for test in weakened_tests for key in test.test_keys),
    )
