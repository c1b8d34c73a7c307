"""Runs `gate` with this script's arguments, and prints how long each run of the base takes."""

import time

from gate.cli import launch
from gate.execution.runner import CommandRunner
from gate.model.runs import Run, RunPurpose, RunRequest, Workspace

run_command = CommandRunner.run


def run_timed_command(runner: CommandRunner, request: RunRequest, workspace: Workspace) -> Run:
    start_time = time.perf_counter()
    run = run_command(runner, request, workspace)
    if request.purpose in (RunPurpose.BASE, RunPurpose.BASE_TESTS):
        print(f"base run: {time.perf_counter() - start_time}")
    return run


if __name__ == "__main__":
    CommandRunner.run = run_timed_command
    launch()
