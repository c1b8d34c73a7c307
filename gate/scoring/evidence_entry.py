"""Builds the result's `test_evidence`."""

from collections.abc import Sequence

from gate.model.facts.test_evidence import FileEvidence, FunctionEvidence, TestEvidence
from gate.model.result import EvidenceCounts, FileEvidenceEntry, FunctionEntry, TestEvidenceEntry


def create_evidence_entry(evidence: TestEvidence) -> TestEvidenceEntry:
    return TestEvidenceEntry(
        files=[_create_file_entry(file) for file in evidence.files],
        mutation_not_measured=evidence.mutation_error,
        sampled=evidence.is_sampled,
    )


def _create_file_entry(file: FileEvidence) -> FileEvidenceEntry:
    return FileEvidenceEntry(
        path=file.path,
        not_measured=file.unmeasured_reason,
        functions=list(map(_create_function_entry, file.functions)),
        **_sum_counts(file.functions),
    )


def _create_function_entry(function: FunctionEvidence) -> FunctionEntry:
    return FunctionEntry(
        name=function.name,
        line=function.line,
        mutation_not_measured=function.untried_reason,
        **_sum_counts([function]),
    )


def _sum_counts(functions: Sequence[FunctionEvidence]) -> EvidenceCounts:
    return EvidenceCounts(
        statements_changed=sum(function.statement_count for function in functions),
        statements_run=sum(function.executed_count for function in functions),
        mutants_tried=sum(function.mutant_count for function in functions),
        mutants_detected=sum(function.detected_count for function in functions),
        mutants_surviving=sum(function.survivor_count for function in functions),
    )
