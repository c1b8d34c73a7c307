"""Formats stored runs as tables, for the terminal and for the HTML page."""

from collections.abc import Sequence
from typing import NamedTuple

from gate.extensions.harness.history import RunRecord
from gate.extensions.harness.trend_summary import RunGroup, count_runs_by_rule, group_runs
from gate.scoring.deltas import HARNESS_PARTS
from gate.support.formatting import format_count, truncate_text
from gate.support.terminal import escape_control_characters

_MAX_RULES = 5
_MAX_LABEL_LENGTH = 40


class Table(NamedTuple):
    title: str
    text_columns: Sequence[str]
    number_columns: Sequence[str]
    """Displayed after `text_columns`, and right-aligned."""
    rows: list[list[str]]


def render_text(runs: Sequence[RunRecord], max_rows: int) -> str:
    tables = (build_run_table(runs, max_rows), build_group_table(runs, max_rows))
    sections = [_render_table(table) for table in tables]
    if note := describe_failed_reviews(runs):
        sections.append(note)
    rules = [
        f"{_format_label(rule)} ({format_count(run_count, 'run')})"
        for rule, run_count in count_runs_by_rule(runs)[:_MAX_RULES]
    ]
    if rules:
        sections.append(f"Most frequent findings: {', '.join(rules)}")
    return "\n\n".join(sections) + "\n"


def describe_failed_reviews(runs: Sequence[RunRecord]) -> str:
    failure_count = sum(run.review_failed for run in runs)
    if not failure_count:
        return ""
    return (
        f"The review failed in {format_count(failure_count, 'run')}, which the Harness Score omits."
    )


def build_run_table(runs: Sequence[RunRecord], max_rows: int) -> Table:
    rows = [
        [
            format_timestamp(run.started_at),
            _format_label(run.run_id),
            _format_label(run.prompt_hash),
            format_profile(run),
            _format_label(run.get_outcome()),
            *(format_score(run.scores.get(name)) for name in ("total", "harness", *HARNESS_PARTS)),
        ]
        for run in reversed(runs[-max_rows:])
    ]
    return Table(
        _format_title("Runs", len(runs), max_rows),
        ("Started (UTC)", "Run", "Prompt", "Profile", "Verdict"),
        ("Total", "Harness", *map(str.capitalize, HARNESS_PARTS)),
        rows,
    )


def build_group_table(runs: Sequence[RunRecord], max_rows: int) -> Table:
    groups = group_runs(runs)
    rows = [
        [
            format_timestamp(group.last_seen),
            _format_label(group.prompt_hash),
            format_profile(group),
            *(f"{count:,}" for count in (group.runs, group.scored, group.partial)),
            *map(format_score, (group.mean, group.best, group.worst, group.spread)),
            format_score(group.mean_total),
        ]
        for group in groups[:max_rows]
    ]
    return Table(
        _format_title("Harness Score by prompt and profile", len(groups), max_rows),
        ("Last run (UTC)", "Prompt", "Profile"),
        ("Runs", "Scored", "Partial", "Mean", "Best", "Worst", "Spread", "Mean total"),
        rows,
    )


def format_profile(record: RunRecord | RunGroup) -> str:
    suffix = "" if record.tool == "scoregate" else f" ({record.tool})"
    return _format_label(record.profile) + suffix


def format_timestamp(timestamp: str) -> str:
    return timestamp[:16].replace("T", " ")


def format_score(score: float | None) -> str:
    return "-" if score is None else f"{score:.1f}"


def _format_label(text: str | None) -> str:
    if not text:
        return "-"
    return truncate_text(escape_control_characters(" ".join(text.split())), _MAX_LABEL_LENGTH)


def _format_title(title: str, row_count: int, max_rows: int) -> str:
    return f"{title} (the latest {max_rows:,} of {row_count:,})" if row_count > max_rows else title


def _render_table(table: Table) -> str:
    rows = [[*table.text_columns, *table.number_columns], *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    alignments = "<" * len(table.text_columns) + ">" * len(table.number_columns)
    lines = ("  ".join(map("{:{}{}}".format, row, alignments, widths, strict=True)) for row in rows)
    return "\n".join([table.title, *lines])
