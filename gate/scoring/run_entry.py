"""Builds the result's `run`: the commits, timings and the command that reproduces the check."""

import shlex
from collections import defaultdict
from datetime import datetime

from gate.model.facts import Facts
from gate.model.request import CheckRequest
from gate.model.result import RunEntry


def build_run_entry(
    facts: Facts, request: CheckRequest, started_at: datetime, prompt_hash: str | None
) -> RunEntry:
    change = facts.change
    options = {
        "--base": change.base_name,
        "--head": None if request.in_workflow else request.head,
        "--task": request.task,
        "--description": request.description_file,
        "--policy": request.policy_file or request.policy_name,
    }
    arguments = [str(word) for name, value in options.items() if value for word in (name, value)]
    seconds_by_stage: dict[str, float] = defaultdict(float)
    for comparison in facts.runs.comparisons:
        for run in filter(None, comparison.runs):
            seconds_by_stage[comparison.command.stage] += run.seconds
    return RunEntry(
        run_id=f"{started_at:%Y%m%d-%H%M%S}-{started_at.microsecond % 0x10000:04x}",
        started_at=f"{started_at:%Y-%m-%dT%H:%M:%SZ}",
        prompt_hash=prompt_hash,
        base=change.base_commit,
        base_name=change.base_name,
        head=change.head_commit,
        uncommitted=change.has_uncommitted_changes,
        policy_hash=facts.policy.digest,
        profile=request.profile,
        reproduce=shlex.join(["gate", "check", *arguments]),
        durations={stage: round(seconds, 3) for stage, seconds in seconds_by_stage.items()},
    )
