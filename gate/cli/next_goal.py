"""Passes the surviving mutants of the last check of a working tree to `gate task show`."""

from pathlib import Path

from gate.git.repository import open_repository
from gate.model.result import CheckResult
from gate.reporters.text import render_next_goal
from gate.support.cache import Cache, calculate_digest

_NAMESPACE = "next-goal"


def save_next_goal(result: CheckResult) -> str:
    """Store and return the goal. It expires when the change gets another merge base."""
    goal, cache = render_next_goal(result), Cache(_NAMESPACE, str)
    if goal or cache.read_timestamps():  # otherwise there is nothing to store or to delete
        with open_repository(Path.cwd()) as repository:
            key = calculate_digest(repository.root, result["run"]["base"])
        if goal:
            cache.put(key, goal)
        else:
            cache.delete(key)
    return goal


def load_next_goal(root: Path, merge_base: str) -> str:
    return Cache(_NAMESPACE, str).get(calculate_digest(root, merge_base)) or ""
