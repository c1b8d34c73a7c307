"""Parse the event logs that hooks write from inside a test runner.

A log has one JSON array per line. It is unbuffered, so it survives a crash. The events are
`["begin", FILE, NAME]`, `["test", FILE, NAME, OUTCOME, MESSAGE, LINE, RETRIED]`,
`["error", TEXT]`, and finally `["end", IS_PARTIAL]`.
"""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from gate.model.runs import TestResult
from gate.plugins.parsed_report import ParsedReport, parse_line_number
from gate.plugins.path_resolver import PathResolver
from gate.plugins.run_context import RunContext


def parse_event_logs(context: RunContext, *runner_names: str) -> ParsedReport:
    results = ParsedReport()
    for runner_name in runner_names:
        for log in context.list_logs(runner_name):
            results.merge(_parse_log(log, runner_name, context.paths))
    return results


def _parse_log(log: Path, runner_name: str, paths: PathResolver) -> ParsedReport:
    get_relative_path = cache(paths.get_relative_path)
    tests: list[TestResult] = []
    results = ParsedReport(tests, invocation_count=1)
    current_test, current_suite, current_name = "", None, ""
    for event in read_events(log):
        match event:
            case ["begin", str(file), str(name)]:
                current_test = "::".join(filter(None, (file, name)))
                current_suite, current_name = get_relative_path(file) or file, name
            case ["test", str(file), str(name), outcome, str(message), line, retried] if (
                outcome in ("passed", "failed", "skipped")
            ):
                path, line = get_relative_path(file), parse_line_number(line)
                tests.append(TestResult(path or file, name, outcome, message, path, line, retried))
            case ["error", str(text)]:
                results.errors.append(f"{runner_name} {text}")
            case ["end", is_partial]:
                results.is_partial = bool(is_partial)
                return results
    location = f", in `{current_test}`" if current_test else ""
    results.errors.append(f"{runner_name} ended before its tests did{location}")
    results.is_partial = True
    results.aborted_suite, results.aborted_test = current_suite, current_name
    return results


def read_events(log: Path) -> Iterator[Any]:
    """Yield the events before the first invalid line."""
    with log.open("rb") as lines:
        for line in lines:
            try:
                event = json.loads(line.decode())
            except ValueError:
                return
            if b"\\ud" in line:  # A lone surrogate could not be printed later.
                event = json.loads(json.dumps(event, ensure_ascii=False).encode(errors="replace"))
            yield event
