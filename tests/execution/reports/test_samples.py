"""Reports that real tools wrote in other projects."""

import json
from collections import Counter
from types import SimpleNamespace

from gate.execution.reports.formats import parse_report
from gate.model.runs import Workspace
from gate.pipeline import REGISTRY
from gate.plugins.path_resolver import PathResolver

# The reports whose element counts differ from the tool's own summary.
CORRECTED_COUNTS = {
    "junit/gen-ctest.xml": {"passed": 1, "failed": 3, "skipped": 2},
    "junit/gen-node-test.xml": {"passed": 2, "failed": 1, "skipped": 2},
    "sarif/gen-eslint.sarif": {"findings": 3},
}


class IdentityResolver(PathResolver):
    """The samples have no repositories, so every path resolves to itself."""

    def resolve_required(self, path, *directories):
        return path


def count_results(report):
    if report.errors:
        return {"unreadable": 1}
    lines = [is_covered for file in report.coverage.values() for is_covered in file.values()]
    totals = Counter(findings=len(report.diagnostics or ()), lines=len(lines), covered=sum(lines))
    return Counter(test.outcome for test in report.tests or ()) + totals


def get_expected_counts(counts):
    return +Counter(
        unreadable=counts.get("parse_error", 0),
        passed=counts.get("passed", 0),
        failed=counts.get("failed", 0) + counts.get("errored", 0),
        skipped=counts.get("skipped", 0),
        findings=counts.get("unsuppressed", counts.get("findings", 0)),
        lines=counts.get("lines_total", 0),
        covered=counts.get("lines_covered", 0),
    )


def test_every_sample_gives_the_expected_counts(samples, tmp_path):
    directory = samples / "reports"
    files = json.loads((directory / "expected.json").read_text())["files"]
    paths = IdentityResolver(Workspace(tmp_path), SimpleNamespace(paths=()))
    reports = {
        name: parse_report(directory / name, paths, REGISTRY.output_dialects) for name in files
    }
    assert {name: count_results(report) for name, report in reports.items()} == {
        name: CORRECTED_COUNTS.get(name) or get_expected_counts(counts)
        for name, counts in files.items()
    }
