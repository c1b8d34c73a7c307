"""Turns traces, coverage reports and mutant results into evidence about the change."""

from gate.analysis.context import AnalysisContext
from gate.analysis.evidence.coverage import measure_files
from gate.analysis.evidence.mutants import MutantAnalysis
from gate.model.facts.test_evidence import TestEvidence


def analyze_test_evidence(context: AnalysisContext) -> TestEvidence:
    mutants = MutantAnalysis(context)
    files = tuple(measure_files(context, mutants.outcomes))
    measured_paths = {file.path for file in files if not file.unmeasured_reason}
    return TestEvidence(
        files=files,
        survivors=tuple(s for s in mutants.list_survivors() if s.path in measured_paths),
        ineffective_tests=mutants.find_ineffective_tests(files),
        detects_fault=mutants.assess_changed_tests(files),
        mutation_error=mutants.error,
        is_sampled=mutants.is_sampled,
    )
