"""Checks that a fix or a feature comes with the tests that its task type requires."""

from gate.analysis.context import AnalysisContext


def is_unproven_fix(context: AnalysisContext) -> bool:
    if any(comparison.has_only_priority_tests for comparison in context.runs.comparisons):
        return False
    return bool(context.task and context.task.is_fix) and not context.evidence.is_fix_proven()


def is_feature_without_tests(context: AnalysisContext) -> bool:
    if not (context.task and context.task.type == "new-feature"):
        return False
    partitions = context.evidence.partitions.values()
    return bool(partitions) and not any(p.test_files or p.inline_test_files for p in partitions)
