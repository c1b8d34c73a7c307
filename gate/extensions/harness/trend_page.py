"""Renders stored runs as one HTML page that needs no script, font or network."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from gate.extensions.harness import trend_tables
from gate.extensions.harness.chart import Chart, Series
from gate.extensions.harness.history import RunRecord
from gate.extensions.harness.trend_summary import calculate_mean, count_runs_by_rule, list_scores
from gate.model.findings import Dimension
from gate.scoring.deltas import HARNESS_PARTS
from gate.support.formatting import format_count, format_title

_MAX_ROWS = 25
_MAX_RULES = 10

_COLORS = ("#2f7ed8", "#e07b00", "#1a9e77", "#c257a8", "#8a6fdf", "#8c8c8c")
_HEAD = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Scoregate trend</title>
<style>
:root { color-scheme: light dark; --border: #8884; --muted: color-mix(in srgb, CanvasText 65%, Canvas) }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1040px; margin: 2rem auto; padding: 0 1rem }
h1 { margin: 0 } h2 { font-size: 1.15rem; margin: 2.2rem 0 .6rem }
p, th, figcaption span { color: var(--muted) } p { margin: .3rem 0 }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(290px, 1fr)); gap: 1rem }
.cards.narrow { grid-template-columns: repeat(auto-fill, minmax(220px, 1fr)); margin-top: 1rem }
figure { margin: 0; padding: .7rem; border: 1px solid var(--border); border-radius: 8px }
figcaption { display: flex; justify-content: space-between; flex-wrap: wrap; gap: 0 1rem }
svg { display: block; width: 100% } text { font-size: 12px; fill: var(--muted) }
.grid { stroke: var(--border) } circle { fill: currentColor }
polyline { fill: none; stroke: currentColor; stroke-width: 1.5; pointer-events: none }
.scroll { overflow-x: auto } table { border-collapse: collapse; width: 100%; font-size: 14px }
th, td { padding: .3rem .5rem; border-bottom: 1px solid var(--border); white-space: nowrap }
th { text-align: left } .number { text-align: right; font-variant-numeric: tabular-nums }
.bar { width: 60% } .bar div { height: .8rem; min-width: 2px; background: currentColor }
"""  # noqa: E501


def render_html(runs: Sequence[RunRecord]) -> str:
    gate_runs = [run for run in runs if run.verdict]
    sections = (
        _HEAD,
        *(f".series-{number} {{ color: {color} }}" for number, color in enumerate(_COLORS)),
        "</style>\n<h1>Scoregate trend</h1>",
        f"<p>{escape(_summarize_runs(runs))}</p>",
        "<h2>Harness Score</h2>",
        _render_overview(runs, "harness", 100),
        _render_cards(gate_runs or runs, HARNESS_PARTS, 100, is_narrow=True),
        *(_render_gate_sections(gate_runs) if gate_runs else ()),
        _render_table(trend_tables.build_group_table(runs, _MAX_ROWS)),
        _render_table(trend_tables.build_run_table(runs, _MAX_ROWS)),
        "</html>\n",
    )
    return "\n".join(sections)


def _summarize_runs(runs: Sequence[RunRecord]) -> str:
    start, end = (trend_tables.format_timestamp(run.started_at) for run in (runs[0], runs[-1]))
    summary = f"{format_count(len(runs), 'run')} from {start} to {end} UTC"
    if outcomes := Counter(run.get_outcome() for run in runs if run.verdict).most_common():
        summary += ": " + ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes)
    return f"{summary}. {trend_tables.describe_failed_reviews(runs)}".rstrip()


def _render_gate_sections(runs: Sequence[RunRecord]) -> Iterator[str]:
    yield "<h2>Total score</h2>"
    yield _render_overview(runs, "total", 10)
    yield "<h2>Dimensions</h2>"
    yield _render_cards(runs, Dimension, 10)
    yield "<h2>Most frequent findings</h2>"
    rows = [
        f'<tr><td>{escape(rule)}<td class="number">{format_count(run_count, "run")}'
        f'<td class="number">{run_count / len(runs):.0%}'
        f'<td class="bar series-0"><div style="width: {run_count / len(runs):.1%}"></div>'
        for rule, run_count in count_runs_by_rule(runs)[:_MAX_RULES]
    ]
    yield f'<div class="scroll"><table>{"".join(rows)}</table></div>' if rows else "<p>None.</p>"


def _render_overview(runs: Sequence[RunRecord], score_name: str, max_score: int) -> str:
    if not list_scores(runs, score_name):
        return "<p>Not measured in these runs.</p>"
    series = _split_by_profile(runs)
    legend = "".join(
        f'<b class="series-{number}">● {escape(name)}</b> ' for number, name in enumerate(series)
    )
    chart = Chart(1000, 240, max_score, runs).render(score_name, series)
    caption = (f"<div>{legend}</div>" if len(series) > 1 else "") + _render_mean(runs, score_name)
    return f"<figure><figcaption>{caption}</figcaption>{chart}</figure>"


def _split_by_profile(runs: Sequence[RunRecord]) -> Series:
    """If there are more profiles than colors, the least frequent ones share the last series."""
    names = ["no profile" if n == "-" else n for n in map(trend_tables.format_profile, runs)]
    top_names = [name for name, _ in Counter(names).most_common()]
    if len(top_names) > len(_COLORS):
        top_names = top_names[: len(_COLORS) - 1]
    series: dict[str, list[int]] = defaultdict(list, {name: [] for name in top_names})
    for index, name in enumerate(names):
        series[name if name in top_names else "other profiles"].append(index)
    return series


def _render_cards(
    runs: Sequence[RunRecord], score_names: Iterable[str], max_score: int, is_narrow: bool = False
) -> str:
    chart = Chart(225 if is_narrow else 310, 130, max_score, runs)
    cards = (
        f"<figure><figcaption><b>{format_title(name)}</b>{_render_mean(runs, name)}</figcaption>"
        f"{chart.render(name, {'': range(len(runs))})}</figure>"
        for name in score_names
    )
    return f'<div class="cards{" narrow" if is_narrow else ""}">{"".join(cards)}</div>'


def _render_mean(runs: Sequence[RunRecord], score_name: str) -> str:
    gate_runs = [run for run in runs if run.verdict]
    mean = calculate_mean(list_scores(gate_runs or runs, score_name))
    return "<span>not measured</span>" if mean is None else f"<span>mean {mean:.1f}</span>"


def _render_table(table: trend_tables.Table) -> str:
    attributes = [""] * len(table.text_columns) + [' class="number"'] * len(table.number_columns)

    def render_row(tag: str, cells: Iterable[str]) -> str:
        pairs = zip(attributes, map(escape, cells), strict=True)
        return "<tr>" + "".join(f"<{tag}{attribute}>{cell}" for attribute, cell in pairs)

    header = render_row("th", [*table.text_columns, *table.number_columns])
    body = "".join(render_row("td", row) for row in table.rows)
    return f'<h2>{table.title}</h2><div class="scroll"><table>{header}{body}</table></div>'
