"""go vet, golangci-lint and gofmt."""

import json
import posixpath
from collections import defaultdict
from itertools import batched

from gate.model.runs import RunRequest
from gate.plugins.formatting import create_format_diagnostics, parse_unified_hunks
from gate.plugins.parsed_report import ParsedReport
from gate.plugins.run_context import RunContext
from gate.plugins.tools import Autofix, FormatMessage, Linter, LinterOutput
from gate.support.code_text import compile_regex

_FILE_HEADER = r"(?m)^diff .*\n--- .*\n\+\+\+ ([^\t\n]++).*\n"
_UNLIMITED_ISSUES = ("--max-issues-per-linter=0", "--max-same-issues=0")
"""By default, golangci-lint prints 50 and 3, so old issues would hide a new one."""


def _wrap_gofmt(context: RunContext, _request: RunRequest) -> None:
    context.wrap_program("gofmt", hook="gofmt")
    context.wrap_program("go", hook="gofmt")


def _parse_gofmt_logs(context: RunContext, _output: LinterOutput) -> ParsedReport:
    lines_by_path: dict[str, list[int]] = defaultdict(list)
    events = (line for log in context.list_logs("gofmt") for line in log.read_bytes().splitlines())
    for directory, diff in map(json.loads, events):
        _, *sections = compile_regex(_FILE_HEADER).split(diff)
        for path, hunks in batched(sections, 2, strict=True):
            lines_by_path[posixpath.join(directory, path)] += parse_unified_hunks(hunks)
    diagnostics = create_format_diagnostics("gofmt -w", lines_by_path, context.paths)
    return ParsedReport(diagnostics=diagnostics or None)


LINTERS = (
    Linter(names=("vet",), crash_patterns=(r"panic: ",), abort_patterns=(r"(?m)^vet: ",)),
    Linter(
        autofixes=(Autofix("golangci-lint run", add=_UNLIMITED_ISSUES, remove=("--fix",)),),
        format_message=FormatMessage(
            r"File is not (?:properly formatted|`\w+`-ed)", "golangci-lint fmt", has_first_line=True
        ),
    ),
    Linter(names=("gofmt", "go fmt"), prepare_run=_wrap_gofmt, parse_output=_parse_gofmt_logs),
)
