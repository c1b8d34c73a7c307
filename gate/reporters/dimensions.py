"""The comment's table of scores."""

from collections.abc import Iterator

from gate.model.result import CheckResult
from gate.reporters.labels import format_score_bar
from gate.support.formatting import format_title
from gate.support.markup import escape_text, format_table_row


def format_dimensions(result: CheckResult) -> str:
    return "\n".join(_format_rows(result))


def _format_rows(result: CheckResult) -> Iterator[str]:
    deltas = result["run"].get("deltas", {})
    yield format_table_row("Dimension", "Score", "Weight", "Why")
    yield "|:--|:--|--:|:--|"
    for name, entry in result["dimensions"].items():
        score_cell = "not measured"
        if (score := entry["score"]) is not None:
            score_cell = f"`{format_score_bar(score)}`&nbsp;{score:g}"
        if delta := deltas.get(name):
            score_cell += f"&nbsp;{'▲' if delta > 0 else '▼'}{round(abs(delta), 1):g}"
        title = format_title(name).replace(" ", "&nbsp;")
        yield format_table_row(
            f"**{title}**" if name in result["low_dimensions"] else title,
            score_cell,
            f"{entry['weight']:.0%}",
            escape_text(entry["deductions"] or entry["evidence"]),
        )
