"""Parse TRX, the test report of `dotnet test`."""

from pathlib import Path

from gate.execution.reports import xml
from gate.model.runs import Outcome, TestResult
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.path_resolver import PathResolver

_TAGS = ("UnitTestResult", "TestMethod", "ResultSummary")
_OUTCOMES: dict[str, Outcome] = {
    "Passed": "passed",
    "Warning": "passed",
    "NotExecuted": "skipped",
    "Inconclusive": "skipped",
    "Pending": "skipped",
}


def parse_trx(file: Path, paths: PathResolver) -> ParsedReport:
    results: list[tuple[str, str, Outcome, str]] = []
    class_names: dict[str, str] = {}
    errors = []
    for element, ancestors in xml.iter_elements(file, _TAGS):
        if element.tag == "TestMethod":
            test_id = ancestors[-1].get("id", "")
            class_names[test_id] = element.get("className", "").partition(",")[0]
        elif element.tag == "ResultSummary":
            has_failures = any(outcome == "failed" for _, _, outcome, _ in results)
            has_run_failed = element.get("outcome") in ("Failed", "Aborted", "Error", "Timeout")
            if has_run_failed and not has_failures:
                errors.append("says that the run failed, though no test did")
        elif element.find("InnerResults") is None:
            message = "\n".join(part.text or "" for part in element.iterfind("Output/ErrorInfo/*"))
            outcome = _OUTCOMES.get(element.get("outcome", ""), "failed")
            results.append(
                (element.get("testId", ""), element.get("testName", ""), outcome, message)
            )
    tests = []
    for test_id, name, outcome, message in results:
        suite = class_names.get(test_id, "")
        tests.append(TestResult(suite, name.removeprefix(f"{suite}."), outcome, message))
    return ParsedReport(tests=tests, errors=errors)
