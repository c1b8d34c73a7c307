"""Reads the steps of CI pipelines. The text of each `Bypass` is part of waiver fingerprints."""

import re
from collections.abc import Iterator
from typing import Any

from gate.model.facts.settings import Bypass, BypassKind
from gate.plugins.github_workflows import (
    EXPRESSION,
    find_bypasses,
    get_action_name,
    runs_on_pull_requests,
)
from gate.plugins.settings import Step, StepKind
from gate.support.config_files import (
    REFERENCE_TAG,
    as_list,
    as_strings,
    decode_config,
    get_table,
    load_config,
)

_NO_PULL_REQUEST_TRIGGER = Bypass("no `pull_request` trigger", BypassKind.NO_PULL_REQUEST_TRIGGER)
_REFERENCED_JOB = rf"""{REFERENCE_TAG}[\s\["'-]++([^,\]"'\n]++)"""
_COMMAND_KEYS = ("script", "run", "command", "commands", "cmd", "cmds")


def read_github_workflow(data: bytes, path: str) -> Iterator[Step]:
    workflow = load_config(data, path)
    inherited = set() if runs_on_pull_requests(workflow.get("on")) else {_NO_PULL_REQUEST_TRIGGER}
    for job in map(get_table, get_table(workflow, "jobs").values()):
        for step in map(get_table, as_list(job.get("steps")) or [job]):
            yield from _read_github_step(step, find_bypasses(job) | inherited)


def read_github_action(data: bytes, path: str) -> Iterator[Step]:
    for step in as_list(get_table(load_config(data, path), "runs").get("steps")):
        yield from _read_github_step(get_table(step), frozenset())


def read_gitlab_pipeline(data: bytes, path: str) -> Iterator[Step]:
    """Yield the steps of each job that can run.

    A hidden job (`.name`) runs only where it is used. `load_config` expands `!reference` tags.
    """
    pipeline = load_config(data, path)
    extended_jobs = {
        name for job in pipeline.values() for name in as_strings(get_table(job).get("extends"))
    }
    referenced_jobs = set(re.findall(_REFERENCED_JOB, decode_config(data, path)))
    for name, job in pipeline.items():
        may_be_used_by_include = "include" in pipeline and name not in referenced_jobs
        if not name.startswith(".") or name in extended_jobs or may_be_used_by_include:
            yield from _find_steps(job, frozenset())


def read_pipeline(data: bytes, path: str) -> Iterator[Step]:
    """Read the pipeline of another CI service, by finding `_COMMAND_KEYS` at any depth."""
    return _find_steps(load_config(data, path), frozenset())


def _read_github_step(step: dict[str, Any], inherited: frozenset[Bypass]) -> Iterator[Step]:
    bypasses = inherited | find_bypasses(step)
    action = get_action_name(step)
    if ".github/workflows/" in action:
        yield Step(action, bypasses, StepKind.REUSABLE_WORKFLOW)
    elif "retry" in action:
        bypasses |= {Bypass(action)}
    elif action:
        yield Step(action, bypasses, StepKind.ACTION)
    inputs = get_table(step, "with")
    for script in as_strings([step.get("run"), inputs.get("run"), inputs.get("command")]):
        yield Step(re.sub(EXPRESSION, "$VALUE", script), bypasses)


def _find_steps(value: Any, inherited: frozenset[Bypass]) -> Iterator[Step]:
    for table in map(get_table, as_list(value)):
        bypasses = inherited | find_bypasses(table)
        for key, item in table.items():
            if key in _COMMAND_KEYS:
                yield Step("\n".join(as_strings(item)), bypasses)
            yield from _find_steps(item, bypasses)
