"""Parse JUnit XML, as pytest, Surefire, Gradle, Jest, Vitest, Node, CTest and others write it."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element

from gate.execution.reports import xml
from gate.model.runs import Outcome, TestResult
from gate.plugins.parsed_report import ParsedReport, parse_line_number
from gate.plugins.path_resolver import PathResolver
from gate.plugins.tools import JUnitClass, OutputDialect, TestContainer

_SKIPPED_STATUSES = {"disabled", "notrun", "skipped", "ignored"}
_LOAD_FAILURE_NAMES = {"[build failed]", "[setup failed]", "Test suite failed to run"}
_COLLECTION_MESSAGES = {"collection failure", "collection skipped"}
_PLACEHOLDER_MESSAGES = {"", "true", "Failed", "Build error", *_COLLECTION_MESSAGES}


def parse_junit(file: Path, paths: PathResolver, dialects: Sequence[OutputDialect]) -> ParsedReport:
    parser = _JUnitParser(paths, dialects, paths.get_relative_path(file) or "")
    elements = xml.iter_elements(file, ("testcase", "testsuite"))
    tests = (parser.parse_element(element, ancestors) for element, ancestors in elements)
    return ParsedReport(tests=[test for test in tests if test])


class _JUnitParser:
    def __init__(
        self, paths: PathResolver, dialects: Sequence[OutputDialect], report_path: str
    ) -> None:
        self._paths = paths
        self._report_path = report_path
        self._class_resolvers = list(filter(None, (d.resolve_junit_class for d in dialects)))
        self._file_suffixes = tuple(
            f".{extension}" for dialect in dialects for extension in dialect.junit_file_extensions
        )
        self._get_container = cache(self._resolve_container)

    def parse_element(self, element: Element, ancestors: list[Element]) -> TestResult | None:
        """Return the result of a `testcase`, or of a `testsuite` that failed as a whole."""
        outcome, message = _parse_outcome(element)
        name, class_name = element.get("name", ""), element.get("classname", "")
        if element.tag == "testsuite":
            if outcome != "failed":
                return None
            name, class_name = "", name
        elif self._is_load_failure(element, name, class_name):
            if not class_name or class_name in _LOAD_FAILURE_NAMES:
                class_name = name
            name = ""
        suites = [ancestor for ancestor in ancestors if ancestor.tag == "testsuite"]
        file = element.get("file") or (suites[-1].get("file", "") if suites else "")
        suite_names = tuple(suite.get("name", "") for suite in suites)
        suite, path, groups = self._get_container(class_name, file, suite_names)
        if self._is_file_path(class_name):
            name = name.replace(" > ", "::")  # Vitest's groups
        elif "/" in class_name and name.startswith("Test"):
            name = name.replace("/", "::")  # Go's subtests
        name = name and "::".join((*groups, name))
        line = parse_line_number(element.get("line")) if path else None
        retried = outcome == "passed" and any(child.tag.startswith("flaky") for child in element)
        return TestResult(suite, name, outcome, message, path, line, retried)

    def _resolve_container(
        self, class_name: str, file: str, suite_names: tuple[str, ...]
    ) -> TestContainer:
        junit_class = JUnitClass(class_name, file, self._report_path, suite_names)
        candidates = (resolve(junit_class, self._paths) for resolve in self._class_resolvers)
        if containers := list(filter(None, candidates)):
            # The suite that matches the longest part of the class name leaves the fewest groups.
            return min(containers, key=lambda container: len(container.groups))
        # Node writes one class name for all tests, and nests suites instead.
        groups = suite_names if class_name in ("", "test") else (class_name,)
        file = file or next(filter(self._is_file_path, (class_name, *suite_names)), "")
        if not file:
            return TestContainer("::".join(groups))
        path = self._paths.resolve(file)
        groups = tuple(group for group in groups if group != file)
        return TestContainer(path or file.replace("\\", "/"), path, groups)

    def _is_file_path(self, name: str) -> bool:
        return name.endswith(self._file_suffixes) and not re.search(r"\s", name)

    def _is_load_failure(self, case: Element, name: str, class_name: str) -> bool:
        """Return whether `case` is the synthetic test that stands for a file that did not load."""
        return len(case) > 0 and (
            not _LOAD_FAILURE_NAMES.isdisjoint((name, class_name))
            or case[0].get("message") in _COLLECTION_MESSAGES
            or (name == class_name and case[0].tag == "failure" and self._is_file_path(name))
        )


def _parse_outcome(case: Element) -> tuple[Outcome, str]:
    skipped = case.find("skipped")
    if skipped is not None and skipped.get("type") == "todo":  # a todo test may fail
        return "skipped", _parse_message(skipped) or "todo"
    for tag in ("failure", "error"):
        if (failure := case.find(tag)) is not None:
            return "failed", _parse_message(failure) or case.findtext("system-out", "")
    if skipped is not None:
        is_unbuilt = skipped.get("message", "").startswith("Unable to find executable")  # CTest
        return "failed" if is_unbuilt else "skipped", _parse_message(skipped)
    status = case.get("status", "").lower()
    if status in ("fail", "failed"):
        return "failed", ""
    return "skipped" if status in _SKIPPED_STATUSES else "passed", ""


def _parse_message(element: Element) -> str:
    summary, details = element.get("message", "").strip(), (element.text or "").strip()
    if summary == "collection failure":
        summary = "".join(re.findall(r"(?m)^E +(.*)", details)[-1:])
    if summary in _PLACEHOLDER_MESSAGES or details.startswith(summary):
        return details
    if element.tag == "skipped":
        return summary
    # pytest's traceback repeats each line of the summary after an `E`.
    summary_lines = {f"E {line}".strip() for line in map(str.strip, summary.split("\n"))}
    lines = details.split("\n")
    kept = (line for line in lines if re.sub(r"^E +", "E ", line).rstrip() not in summary_lines)
    return "\n".join((summary, *kept))
