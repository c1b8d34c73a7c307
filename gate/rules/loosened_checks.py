"""Reports CI, test, lint, type and coverage settings that become less strict."""

from collections.abc import Iterator

from gate.model.facts import Facts
from gate.model.facts.settings import (
    BypassKind,
    CheckCommand,
    CommandChangeKind,
    LoosenedCommand,
    LoosenedSetting,
    SettingKind,
    UnreadableSettings,
)
from gate.model.findings import Dimension, Example, Finding, Level, Rule
from gate.support.formatting import format_code_list, format_list

_EXAMPLE_WORKFLOW = "on: pull_request\njobs:\n  test:\n    steps:\n      - run: {}\n"

CHECKS_LOOSENED = Rule(
    id="checks-loosened",
    noun="loosened check",
    dimension=Dimension.SCOPE,
    level=Level.REVIEW,
    points=2,
    max_points=6,
    summary="CI, test, lint, type or coverage settings become less strict.",
    details=(
        "In workflows, Makefiles, `package.json` and other scripts: a check is removed and not "
        "replaced, cannot fail (`|| true`, `continue-on-error`, `if: false`), is retried, selects "
        "fewer tests or loses a strict option. In a tool's settings: a threshold is lowered, a "
        "rule or a strict mode is disabled, or existing files or lines are excluded. A deleted "
        "settings file is compared with the one that applies instead. Settings are compared "
        "semantically, so moving or reformatting them is not reported. Neither is a new job that "
        "may fail, a linter's first settings, or the replacement of one tool with another. A file "
        "that the pull request makes unreadable is reported; one that already was gets a note."
    ),
    remedy="Restore the setting and fix what it reports, or loosen it in a separate change.",
    bad=Example(
        ".github/workflows/ci.yml",
        _EXAMPLE_WORKFLOW.format("pytest -q || true"),
        _EXAMPLE_WORKFLOW.format("pytest -q"),
    ),
    good=Example(
        ".github/workflows/ci.yml",
        _EXAMPLE_WORKFLOW.format("pytest -q -W error"),
        _EXAMPLE_WORKFLOW.format("pytest -q"),
    ),
)
RULES = (CHECKS_LOOSENED,)

_COMMAND_MESSAGES = {
    CommandChangeKind.REMOVED: "`{tool}` no longer runs.",
    CommandChangeKind.TEST_PATHS_NARROWED: "`{tool}` now runs only {details}.",
    CommandChangeKind.BYPASS_ADDED: "`{tool}` now runs with {bypasses}.",
    CommandChangeKind.STRICT_OPTION_REMOVED: "`{tool}` now runs without {details}.",
    CommandChangeKind.MIN_COVERAGE_LOWERED: "The coverage threshold decreases from {0} to {1}.",
}
_FROZEN_SORT_KEYS = {
    CommandChangeKind.MIN_COVERAGE_LOWERED: "0",
    CommandChangeKind.REMOVED: "`{tool}` 1",
    CommandChangeKind.TEST_PATHS_NARROWED: "`{tool}` 2",
    CommandChangeKind.BYPASS_ADDED: "`{tool}` 3",
    CommandChangeKind.STRICT_OPTION_REMOVED: "`{tool}` 4 {details}",
}
"""They order the findings of one command, and that order is part of their fingerprints."""
_BYPASS_DESCRIPTIONS = {
    BypassKind.CODE: "`{}`",
    BypassKind.LEADING_DASH: "a leading `-`",
    BypassKind.NO_PULL_REQUEST_TRIGGER: "no `pull_request` trigger",
}
_SETTING_DESCRIPTIONS = {
    SettingKind.STRICT_FLAG: "is no longer enabled",
    SettingKind.DEFAULT_ON_FLAG: "is now disabled",
    SettingKind.LENIENT_FLAG: "is now enabled",
    SettingKind.MINIMUM: "decreases from {0} to {1}",
    SettingKind.MAXIMUM: "increases from {0} to {1}",
    SettingKind.SEVERITY: "is lowered to {details}",
    SettingKind.ENABLED_RULES: "no longer includes {details}",
    SettingKind.IGNORED_RULES: "now includes {details}",
    SettingKind.EXCLUDED_FILES: "now excludes {details}",
    SettingKind.INCLUDED_FILES: "now excludes {details}",
    SettingKind.EXCLUDED_LINES: "now excludes {details}",
    SettingKind.EXCLUDED_TESTS: "now excludes {details}",
    SettingKind.INCLUDED_TESTS: "no longer matches {details}",
}


def evaluate(facts: Facts) -> Iterator[Finding]:
    """The evidence of each finding is its fingerprint key, so its format is frozen."""
    for check in facts.loosened_checks:
        match check:
            case LoosenedCommand():
                yield _create_command_finding(check)
            case LoosenedSetting():
                yield _create_setting_finding(check)
            case UnreadableSettings():
                yield CHECKS_LOOSENED.create_finding(
                    "These settings could not be read, so they were not compared.",
                    path=check.path,
                    evidence=check.error,
                    remedy="Review the change to this file manually.",
                    # Otherwise, corrupting or padding a file would hide the other edits to it.
                    level=None if check.is_readable_in_base else Level.NOTE,
                )


def _create_command_finding(check: LoosenedCommand) -> Finding:
    bypasses = (_BYPASS_DESCRIPTIONS[kind].format(text) for text, kind in check.added_bypasses)
    details = format_code_list(check.details)
    message = _COMMAND_MESSAGES[check.kind].format(
        *check.details, tool=check.old.tool, details=details, bypasses=", ".join(bypasses)
    )
    evidence = f"was: {_format_command(check.old)}"
    if check.new:
        evidence += f"\nnow: {_format_command(check.new)}"
    sort_key = _FROZEN_SORT_KEYS[check.kind].format(tool=check.old.tool, details=details)
    return CHECKS_LOOSENED.create_finding(
        message, path=check.path, line=check.line, evidence=evidence, sort_key=sort_key
    )


def _format_command(command: CheckCommand) -> str:
    return "  ".join([command.text, *sorted(bypass.text for bypass in command.bypasses)])


def _create_setting_finding(check: LoosenedSetting) -> Finding:
    details = format_code_list(check.details)
    description = _SETTING_DESCRIPTIONS[check.kind].format(*check.details, details=details)
    old = format_list(check.old_values, 12) or "not set"
    new = format_list(check.new_values, 12) or "not set"
    return CHECKS_LOOSENED.create_finding(
        f"The {check.tool} setting `{check.name}` {description}.",
        path=check.path,
        line=check.line,
        evidence=f"{check.key}\nwas: {old}\nnow: {new}",
    )
