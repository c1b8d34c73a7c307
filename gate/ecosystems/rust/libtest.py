"""Parse the output of one Rust test binary."""

import re
from collections import defaultdict
from pathlib import PurePosixPath

from msgspec import Struct

from gate.model.runs import Outcome, TestResult
from gate.plugins.parsed_report import ParsedReport, parse_line_number
from gate.plugins.path_resolver import PathResolver

_COUNT_HEADER = r"running (\d{1,9}) tests?"
_RESULT_LINE = (
    r"test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. ?"
    r"(?:(ignored)(?:, (.*))?$|(FAILED$))?"
)
_DOCTEST_NAME = r"(.+?) - (?:(.*) )?\(line (\d+)\)"
_PANIC = r"thread '.*' (?:\(\d+\) )?panicked at (.+):(\d+):\d+:\n"


class _ParsedOutcomes(Struct, frozen=True):
    outcomes: dict[str, tuple[Outcome, str]]
    """The outcome and message of each test, by name."""
    expected_count: int
    is_complete: bool


def parse_output(suite: str, lines: list[str], paths: PathResolver) -> ParsedReport:
    start = next(
        (index for index, line in enumerate(lines) if re.fullmatch(_COUNT_HEADER, line)), None
    )
    if start is None:
        # With `harness = false`, only Cargo's error message shows the outcome.
        if any(line.startswith("error: test failed") for line in lines):
            return ParsedReport([TestResult(suite, "", "failed", "\n".join(lines), suite)])
        return ParsedReport([])

    parsed = _parse_outcomes(lines[start:])
    tests = [
        _create_result(suite, name, outcome, message, paths)
        for name, (outcome, message) in parsed.outcomes.items()
    ]
    if not parsed.is_complete:
        # The name of the last test may have been printed before it ran.
        error = f"the tests of `{suite}` ended before they were done"
        return ParsedReport(tests[:-1], errors=[error], is_partial=True)
    if len(tests) < parsed.expected_count:
        return ParsedReport(tests, errors=[f"the results of `{suite}` are mixed with other output"])
    return ParsedReport(tests)


def _parse_outcomes(lines: list[str]) -> _ParsedOutcomes:
    outcomes: dict[str, tuple[Outcome, str]] = {}
    captured_output: dict[str, list[str]] = defaultdict(list)
    in_results, section, expected_count, is_complete = True, "", 0, False
    for line in lines:
        if in_results and (header := re.fullmatch(_COUNT_HEADER, line)):
            expected_count += int(header[1])  # Doctests run in several batches.
            is_complete = False
        elif line.startswith("test result: "):
            in_results = is_complete = True
        elif line in ("failures:", "successes:"):
            in_results, section = False, line
        elif in_results and (result := re.match(_RESULT_LINE, line)):
            outcome: Outcome = "skipped" if result[2] else "failed" if result[4] else "passed"
            outcomes[result[1]] = (outcome, result[3] or "")
        elif not in_results and (heading := re.fullmatch(r"---- (.+) stdout ----", line)):
            section = heading[1]
        elif section == "failures:" and line.strip() in outcomes:
            # With `--nocapture`, this list is the only reliable sign of a failure.
            outcomes[line.strip()] = ("failed", "")
        elif not in_results:
            captured_output[section].append(line)

    for name, (outcome, reason) in outcomes.items():
        outcomes[name] = (outcome, reason or "\n".join(captured_output[name]).strip())
    return _ParsedOutcomes(outcomes, expected_count, is_complete)


def _create_result(
    suite: str, name: str, outcome: Outcome, message: str, paths: PathResolver
) -> TestResult:
    ancestors = list(map(str, PurePosixPath(suite).parents))
    path, line = None, None
    if panic := re.search(_PANIC, message):
        path, line = paths.resolve(panic[1], *ancestors), parse_line_number(panic[2])
        message = re.sub(r"\nnote: run with `RUST_BACKTRACE.*", "", message[panic.end() :])
    if doctest := re.fullmatch(_DOCTEST_NAME, name):
        path, line = paths.resolve(doctest[1], *ancestors), parse_line_number(doctest[3])
        name = "::".join(filter(None, ("doctest", doctest[2])))
    message = "" if outcome == "passed" else message
    return TestResult(suite, name, outcome, message, path, line if path else None)
