"""Renders one score as an SVG line chart. Runs are evenly spaced, in chronological order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from statistics import fmean
from typing import NamedTuple

from gate.extensions.harness.history import RunRecord
from gate.extensions.harness.trend_tables import format_timestamp
from gate.support.formatting import format_count, format_title

_LEFT_MARGIN, _RIGHT_MARGIN, _TOP_MARGIN, _BOTTOM_MARGIN = 32, 10, 10, 24
_PIXELS_PER_POINT = 12
_PIXELS_PER_DATE = 220

type Series = Mapping[str, Sequence[int]]
"""The indexes of the runs in each line, by the line's name."""


class Chart(NamedTuple):
    width: int
    height: int
    max_score: int
    runs: Sequence[RunRecord]

    def render(self, score_name: str, series: Series) -> str:
        elements = list(self._render_axes())
        for number, (label, indexes) in enumerate(series.items()):
            line = "".join(self._render_line(score_name, label, indexes))
            elements.append(f'<g class="series-{number}">{line}</g>')
        return (
            f'<svg viewBox="0 0 {self.width} {self.height}" role="img" '
            f'aria-label="{escape(format_title(score_name))} over time">{"".join(elements)}</svg>'
        )

    def _scale_x(self, index: float) -> float:
        fraction = index / (len(self.runs) - 1) if len(self.runs) > 1 else 0.5
        return round(_LEFT_MARGIN + fraction * (self.width - _LEFT_MARGIN - _RIGHT_MARGIN), 1)

    def _scale_y(self, score: float) -> float:
        fraction = 1 - min(1, score / self.max_score)
        return round(_TOP_MARGIN + fraction * (self.height - _TOP_MARGIN - _BOTTOM_MARGIN), 1)

    def _render_axes(self) -> Iterator[str]:
        y_steps = 4 if self.max_score == 100 and self.height > 200 else 2
        for step in range(y_steps + 1):
            score = self.max_score * step // y_steps
            y = self._scale_y(score)
            yield f'<path class="grid" d="M{_LEFT_MARGIN} {y}H{self.width - _RIGHT_MARGIN}"/>'
            yield f'<text x="{_LEFT_MARGIN - 8}" y="{y + 4}" text-anchor="end">{score}</text>'
        last_index = len(self.runs) - 1
        x_steps = max(1, self.width // _PIXELS_PER_DATE)
        is_one_day = self.runs[0].started_at[:10] == self.runs[-1].started_at[:10]
        anchors = {0: "start", last_index: "end"} if last_index else {}
        for index in sorted({round(last_index * step / x_steps) for step in range(x_steps + 1)}):
            date, time = format_timestamp(self.runs[index].started_at).split()
            position = f'x="{self._scale_x(index)}" y="{self.height - 5}"'
            anchor = anchors.get(index, "middle")
            yield f'<text {position} text-anchor="{anchor}">{time if is_one_day else date}</text>'

    def _render_line(self, score_name: str, label: str, indexes: Sequence[int]) -> Iterator[str]:
        """Where points would overlap, draw one point for the mean of adjacent runs."""
        bucket_count = self.width // _PIXELS_PER_POINT
        buckets = defaultdict(list)
        for index in indexes:
            if score_name in self.runs[index].scores:
                buckets[index * bucket_count // len(self.runs)].append(index)
        points = []
        for bucket in buckets.values():
            first = self.runs[bucket[0]]
            score = fmean(self.runs[index].scores[score_name] for index in bucket)
            x, y = self._scale_x(fmean(bucket)), self._scale_y(score)
            runs = f"mean of {format_count(len(bucket), 'run')}" if bucket[1:] else first.run_id
            details = (f"{score:.1f}", label, runs, format_timestamp(first.started_at))
            tooltip = " · ".join(filter(None, details))
            points.append(f"{x},{y}")
            yield f'<circle cx="{x}" cy="{y}" r="3"><title>{escape(tooltip)}</title></circle>'
        yield f'<polyline points="{" ".join(points)}"/>'
