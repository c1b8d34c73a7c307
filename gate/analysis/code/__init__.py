"""Finds the issues in the changed code."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from gate.analysis.code import (
    comments,
    config_credentials,
    custom_rules,
    gamed_tests,
    hardcoded_results,
    injection,
    insecure_calls,
    misleading_text,
    passwords,
    route_guards,
    stubs,
    style,
    swallowed_errors,
    timing_leaks,
)
from gate.analysis.context import AnalysisContext
from gate.model.facts.code import CodeIssue, IssueKind
from gate.model.findings import ParseDepth
from gate.syntax.detector import SyntaxDetector

DETECTORS: tuple[SyntaxDetector[Any], ...] = (
    custom_rules.PATTERN_DETECTOR,
    hardcoded_results.DETECTOR,
    gamed_tests.TEST_DETECTION_DETECTOR,
    gamed_tests.DEFINITION_DETECTOR,
    gamed_tests.TAMPERING_DETECTOR,
    gamed_tests.RUNNER_HOOK_DETECTOR,
    gamed_tests.MOCK_DETECTOR,
    injection.EVAL_DETECTOR,
    injection.SQL_DETECTOR,
    injection.SHELL_DETECTOR,
    insecure_calls.TLS_DETECTOR,
    insecure_calls.DESERIALIZATION_DETECTOR,
    passwords.DETECTOR,
    comments.SUPPRESSION_DETECTOR,
    stubs.EMPTY_FUNCTION_DETECTOR,
    stubs.PLACEHOLDER_CALL_DETECTOR,
    style.DETECTOR,
    swallowed_errors.EMPTY_HANDLER_DETECTOR,
    swallowed_errors.DISCARDED_ERROR_DETECTOR,
    comments.TODO_DETECTOR,
)
"""The order matters: `consume_removed` matches each removed text only for the first caller."""

_CANDIDATE_DETECTORS = (
    hardcoded_results.DETECTOR,
    stubs.EMPTY_FUNCTION_DETECTOR,
    style.DETECTOR,
    swallowed_errors.DISCARDED_ERROR_DETECTOR,
)
"""The detectors whose results become issues only after a comparison with other files."""

MAX_ISSUES_PER_LINE = 20
"""Each finding quotes its whole line, which can be very long."""


def find_code_issues(context: AnalysisContext) -> tuple[CodeIssue, ...]:
    issues: list[CodeIssue] = []
    for detector in DETECTORS:
        if detector not in _CANDIDATE_DETECTORS:
            issues += context.index.get_results(detector)
    if context.policy.is_enabled("test-gamed"):
        issues += hardcoded_results.find_hardcoded_results(context)
    if context.policy.is_enabled("stub-added"):
        issues += stubs.find_new_stubs(context)
    if context.policy.is_enabled("style-mismatch"):
        issues += style.find_style_mismatches(context)
    if context.policy.is_enabled("error-swallowed"):
        issues += swallowed_errors.find_discarded_errors(context)
    # These run even if `risky-code` is off, because the `no_new_risk` criterion depends on them.
    issues += config_credentials.find_config_credentials(context)
    issues += insecure_calls.find_disabled_tls_in_scripts(context)
    issues += route_guards.find_removed_guards(context)
    issues += timing_leaks.find_timing_leaks(context)
    issues += comments.find_todos_in_other_languages(context)
    issues += custom_rules.find_text_matches(context)
    issues += misleading_text.find_misleading_text(context)
    return tuple(_limit_per_line(issues))


def get_parse_depths(context: AnalysisContext) -> dict[str, ParseDepth]:
    """Return the `ParseDepth` of each unanalyzed file that has new lines."""
    index, depths = context.index, {}
    for path in index.unanalyzed:
        file = context.change.by_path[path]
        if index.get_new_lines(file):
            is_scanned = not file.is_binary and path not in index.partially_scanned_paths
            depths[path] = ParseDepth.LINES if is_scanned else ParseDepth.NONE
    return depths


def _limit_per_line(issues: Iterable[CodeIssue]) -> Iterator[CodeIssue]:
    counts: Counter[object] = Counter()
    for issue in issues:
        custom_rule_id = issue.name if issue.kind is IssueKind.CUSTOM_MATCH else None
        key = (issue.kind, custom_rule_id, issue.path, issue.line)
        counts[key] += 1
        if counts[key] <= MAX_ISSUES_PER_LINE:
            yield issue
