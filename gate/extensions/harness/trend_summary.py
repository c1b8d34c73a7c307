"""Aggregates stored runs by prompt and profile, and by rule."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import dist, sqrt
from statistics import fmean
from typing import NamedTuple

from gate.extensions.harness.history import RunRecord
from gate.scoring.deltas import HARNESS_PARTS


class RunGroup(NamedTuple):
    """Harness Score statistics of one prompt and profile.

    The field names are the keys of `groups` in `gate trend --json`.
    """

    prompt_hash: str | None
    profile: str | None
    tool: str
    """Each tool has its own formula, so scores of different tools are never averaged."""
    runs: int
    scored: int
    partial: int
    """The number of scores that lack a part that another run of the same prompt has."""
    mean: float | None
    best: float | None
    worst: float | None
    spread: float | None
    """The standard deviation."""
    mean_total: float | None
    first_seen: str
    last_seen: str


def group_runs(runs: Sequence[RunRecord]) -> list[RunGroup]:
    """Return the groups, starting with the one that has the latest run."""
    groups = defaultdict(list)
    parts_by_prompt: dict[tuple[str | None, str], set[str]] = defaultdict(set)
    for run in reversed(runs):
        groups[run.prompt_hash, run.profile, run.tool].append(run)
        parts_by_prompt[run.prompt_hash, run.tool] |= run.scores.keys() & HARNESS_PARTS
    return [
        _summarize_group(members, parts_by_prompt[prompt_hash, tool])
        for (prompt_hash, _, tool), members in groups.items()
    ]


def count_runs_by_rule(runs: Sequence[RunRecord]) -> list[tuple[str, int]]:
    """Return each rule id with the number of runs that report it, most frequent first."""
    counts = Counter(rule for run in runs for rule in run.rules)
    return sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))


def list_scores(runs: Sequence[RunRecord], name: str) -> list[float]:
    return [run.scores[name] for run in runs if name in run.scores]


def calculate_mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 1) if values else None


def _summarize_group(newest_first: Sequence[RunRecord], parts: set[str]) -> RunGroup:
    latest = newest_first[0]
    scores = list_scores(newest_first, "harness")
    return RunGroup(
        latest.prompt_hash,
        latest.profile,
        latest.tool,
        runs=len(newest_first),
        scored=len(scores),
        partial=sum("harness" in r.scores and not parts <= r.scores.keys() for r in newest_first),
        mean=calculate_mean(scores),
        best=max(scores, default=None),
        worst=min(scores, default=None),
        spread=_calculate_standard_deviation(scores) if scores else None,
        mean_total=calculate_mean(list_scores(newest_first, "total")),
        first_seen=newest_first[-1].started_at,
        last_seen=latest.started_at,
    )


def _calculate_standard_deviation(values: Sequence[float]) -> float:
    """Avoid `statistics.pstdev`, whose exact fractions are slow for thousands of groups."""
    return round(dist(values, [fmean(values)] * len(values)) / sqrt(len(values)), 1)
