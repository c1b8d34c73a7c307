"""Runs the analyzers, each of which fills some fields of `Facts`."""

from collections.abc import Iterable, Sequence
from copy import replace

from gate.analysis.claims.statements import find_refuted_claims
from gate.analysis.code import find_code_issues, get_parse_depths
from gate.analysis.commands import classify_commands
from gate.analysis.context import AnalysisContext
from gate.analysis.criteria.builtin_criteria import BuiltinCriteria
from gate.analysis.declarations.spec_gaps import find_spec_gaps
from gate.analysis.evidence import analyze_test_evidence
from gate.analysis.imports.dependencies import find_dependency_changes
from gate.analysis.imports.unresolved_imports import find_unresolved_imports
from gate.analysis.references.analyzers import ReferenceAnalysis
from gate.analysis.references.api_breaks import find_api_breaks
from gate.analysis.scope import find_code_under_test, find_config_edits
from gate.analysis.secrets import find_added_secrets
from gate.analysis.settings.loosened_checks import find_loosened_checks
from gate.analysis.tests.hidden_failures import (
    find_masked_command_failures,
    find_masked_regressions,
)
from gate.analysis.tests.proof import is_feature_without_tests, is_unproven_fix
from gate.analysis.tests.removed_tests import find_removed_tests
from gate.analysis.tests.removed_words import find_removed_words
from gate.analysis.tests.unverified_tests import find_unverified_tests
from gate.analysis.tests.weakened_tests import find_weakened_tests
from gate.model.facts import Facts
from gate.model.facts.task import CriterionAssessment
from gate.model.findings import Finding
lazy from gate.analysis.criteria.assessment import CriteriaAssessor


def analyze_change(context: AnalysisContext) -> Facts:
    # Analyzers that need the fewest outlines come first, to run while the workers are parsing.
    added_secrets = tuple(find_added_secrets(context.change))
    loosened_checks = find_loosened_checks(context)
    # Created before the search for importers, which then includes its terms.
    reference_analysis = ReferenceAnalysis(context)
    api_breaks = find_api_breaks(context)
    unresolved_imports = find_unresolved_imports(context)
    removed_words = find_removed_words(context)
    weakened_tests = tuple(find_weakened_tests(context, removed_words))
    return Facts(
        change=context.change,
        policy=context.policy,
        task=context.task,
        boundary=context.boundary,
        runs=context.runs,
        changed_code=tuple(context.list_changed_code()),
        parsed_paths=context.index.parsed_paths,
        unparsed_files=context.index.unparsed,
        unanalyzed_files=context.index.unanalyzed,
        parse_depths=get_parse_depths(context),
        partially_scanned_paths=context.index.partially_scanned_paths,
        code_issues=find_code_issues(context),
        added_secrets=added_secrets,
        command_outcomes=tuple(classify_commands(context)),
        masked_regressions=tuple(find_masked_regressions(context, weakened_tests)),
        masked_command_failures=tuple(find_masked_command_failures(context)),
        unverified_tests=tuple(find_unverified_tests(context)),
        weakened_tests=weakened_tests,
        removed_tests=tuple(find_removed_tests(context, removed_words)),
        test_evidence=analyze_test_evidence(context),
        is_unproven_fix=is_unproven_fix(context),
        is_feature_without_tests=is_feature_without_tests(context),
        unresolved_imports=unresolved_imports,
        api_breaks=api_breaks,
        references=reference_analysis.collect_facts(unresolved_imports),
        dependency_changes=find_dependency_changes(context),
        loosened_checks=loosened_checks,
        changed_task_files=frozenset(filter(context.is_task_file, context.change.by_path)),
        code_under_test=find_code_under_test(context),
        spec_gaps=find_spec_gaps(context),
        config_edits=tuple(find_config_edits(context)),
    )


def analyze_criteria_and_claims(
    context: AnalysisContext,
    facts: Facts,
    findings: Sequence[Finding],
    handoffs: Iterable[tuple[str, str]],
) -> Facts:
    """Return `facts` with the criteria assessed and the claims checked.

    This runs after the rules, because a criterion such as "no regression" depends on `findings`.
    """
    builtin_criteria = BuiltinCriteria(context, facts, findings)
    return replace(
        facts,
        criteria=_assess_criteria(context, builtin_criteria, facts),
        refuted_claims=tuple(
            find_refuted_claims(context, builtin_criteria, facts.api_breaks, handoffs)
        ),
    )


def _assess_criteria(
    context: AnalysisContext, builtin_criteria: BuiltinCriteria, facts: Facts
) -> tuple[CriterionAssessment, ...]:
    if not (context.task and context.task.criteria):
        return ()
    return CriteriaAssessor(context, builtin_criteria, facts.test_evidence).assess_criteria()
