"""Parse the compiler errors that keep a test command from running its tests."""

import re

from gate.model.runs import TestResult
from gate.plugins.path_resolver import PathResolver


def parse_compile_errors(pattern: str, output: str, paths: PathResolver) -> list[TestResult]:
    """Return one failure for each file. The groups of `pattern` are file, line and message."""
    failures: dict[str, TestResult] = {}
    for file, line, message in re.findall(pattern, output):
        if path := paths.resolve(file):
            failures.setdefault(path, TestResult(path, "", "failed", message, path, int(line)))
    return list(failures.values())
