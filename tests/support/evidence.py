"""Summaries of a result's `test_evidence`."""


def get_counts(result):
    return {
        function["name"]: (
            "{statements_run}/{statements_changed} run, {mutants_detected}/{mutants_tried} detected"
        ).format(**function)
        for file in result["test_evidence"]["files"]
        for function in file["functions"]
    }


def get_gaps(result):
    evidence = result["test_evidence"]
    reasons = [file["not_measured"] for file in evidence["files"]]
    return list(filter(None, [*reasons, evidence["mutation_not_measured"]]))


def list_findings(result, rule):
    return [finding for finding in result["findings"] if finding["rule"] == rule]
