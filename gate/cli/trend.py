"""`gate trend`: scores over time."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gate.cli import parse_positive_int, print_error, write_stdout
from gate.extensions.harness.history import read_history
from gate.extensions.harness.trend_page import render_html
from gate.extensions.harness.trend_summary import count_runs_by_rule, group_runs
from gate.extensions.harness.trend_tables import render_text
from gate.support.errors import GateError
from gate.support.formatting import format_count, format_list

_DEFAULT_ROW_COUNT = 20
_MAX_PRINTED_ERRORS = 5


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="result files or directories of them"
    )
    add_argument(
        "--last", type=parse_positive_int, metavar="N", help="only the latest N runs (default: all)"
    )
    add_argument(
        "--prompt", default="", metavar="HASH", help="only runs whose prompt hash has this prefix"
    )
    add_argument("--json", action="store_true", help="print JSON instead of tables")
    add_argument("--html", type=Path, metavar="FILE", help="also write a page with charts")


def run_subcommand(options: Namespace) -> int:
    history, errors = read_history(options.paths)
    for error in errors[:_MAX_PRINTED_ERRORS]:
        print_error(f"Skipped: {error}")
    if remaining_errors := errors[_MAX_PRINTED_ERRORS:]:
        print_error(
            f"Skipped {format_count(len(remaining_errors), 'more file')}; `--json` lists all."
        )
    if not history:
        paths = format_list([str(path) for path in options.paths])
        raise GateError(f"There are no results in {paths}. `gate check --out DIR` writes one.")
    prefix = options.prompt.lower()
    runs = [record for record in history if (record.prompt_hash or "").startswith(prefix)]
    if not runs:
        raise GateError(f"No run has a prompt hash that starts with `{options.prompt}`.")
    runs = runs[-(options.last or len(runs)) :]
    if options.html:
        options.html.parent.mkdir(parents=True, exist_ok=True)
        options.html.write_text(render_html(runs), "utf-8", "backslashreplace")
    if options.json:
        report = {
            "runs": [record._asdict() for record in reversed(runs)],
            "groups": [group._asdict() for group in group_runs(runs)],
            "findings": dict(count_runs_by_rule(runs)),
            "skipped": errors,
        }
        write_stdout(json.dumps(report, ensure_ascii=False) + "\n")
    else:
        write_stdout(render_text(runs, options.last or _DEFAULT_ROW_COUNT))
    return 0
