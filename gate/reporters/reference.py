"""Rules -> their reference. One rule's entry is Markdown that also reads well in a terminal."""

import difflib
from collections.abc import Iterable
from textwrap import fill

from gate.model.findings import Dimension, Example, Level, Rule

_INTRODUCTION = """\
# Rules

<!-- Written by `make docs` from the text beside each rule. Edit it there. -->

`gate explain RULE` prints one entry. A [policy](policy.md#rules) can change a rule's level or turn
it off, and [the score](score.md) says what levels and points do.
"""


def index(rules: Iterable[Rule]) -> str:
    rows = (f"{rule.id:<21} {rule.level:<7} {rule.summary}\n" for rule in _in_order(rules))
    return "".join(rows)


def manual(rules: Iterable[Rule]) -> str:
    ordered = _in_order(rules)
    rows = (f"| [`{r.id}`](#{r.id}) | `{r.dimension}` | {_cost(r)} |\n" for r in ordered)
    table = "| Rule | Dimension | Default |\n|---|---|---|\n" + "".join(rows)
    return "\n".join([_INTRODUCTION, table, *map(entry, ordered)])


def entry(rule: Rule) -> str:
    prose = (rule.summary, f"Dimension `{rule.dimension}`; {_cost(rule)}.")
    parts = [f"## {rule.id}", *map(_wrapped, (*prose, rule.details, f"**Fix:** {rule.remedy}"))]
    for title, example in (("Fires on", rule.bad), ("Quiet on", rule.good)):
        if example:
            parts.append(f"{title} `{example.path}`:\n\n```diff\n{_as_diff(example)}\n```")
    return "\n\n".join(filter(None, parts)) + "\n"


def _in_order(rules: Iterable[Rule]) -> list[Rule]:
    dimensions, levels = list(Dimension), list(Level)
    return sorted(rules, key=lambda r: (dimensions.index(r.dimension), levels.index(r.level), r.id))


def _cost(rule: Rule) -> str:
    if rule.level in (Level.BLOCK, Level.NOTE):
        return rule.level
    cap = f" (at most {rule.max_points:g} in all)" if rule.points < rule.max_points < 10 else ""
    return f"{rule.level}, costs {rule.points:g}{cap}"


def _wrapped(text: str) -> str:
    lines = text.split("\n")
    return "\n".join(
        fill(line, 100, break_long_words=False, break_on_hyphens=False) for line in lines
    )


def _as_diff(example: Example) -> str:
    lines = difflib.ndiff((example.before or "").splitlines(), example.after.splitlines())
    return "\n".join(line.rstrip() for line in lines if not line.startswith("?"))
