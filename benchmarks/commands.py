"""Times every command on a small and a large pull request, and the action against a mock GitHub.

The base's policy has the test command `true`, so each time is the gate's own. The cache is empty.
"""

import argparse
import shlex
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

from timing import GATE, Timing, generate_pull_request, measure_medians, time_command

sys.path.append(str(Path(__file__).parents[1]))

from tests.support.bundles import BundleBuilder
from tests.support.github import GitHub
from tests.support.job import Runner
from tests.support.plangate import create_finished_task
from tests.support.project import GATE_TOKEN, Project

DESCRIPTION = "Adds totals.\n\n## Scope\n- `src/`\n\n## Acceptance criteria\n- Totals add up\n"
CHECK = "check --base main --description ../description.md --out ../out"
"""The same check as the action's, with the same output files."""
SCRIPTS = (
    "check --base main --no-run",
    CHECK,
    "hook --base main < ../stop.json",
    "replay --last 1",
    "init --no-run",
    "task new --goal Totals",
    "task show --base main --description ../description.md",
    "trend ../out",
    "explain secret-added",
    "evidence verify ../bundle",
)
ACTION = "`gate action`"
FETCHING_ACTION = "`gate action` that fetches the base"


def create_project(directory: Path, file_count: int) -> Project:
    project = Project(directory)
    project.root.rmdir()  # the generator creates it
    generate_pull_request(directory, file_count, seed=7)
    plangate_files = {f"../plangate/{path}": text for path, text in create_finished_task().items()}
    project.write(
        {
            "../description.md": DESCRIPTION,
            "../stop.json": '{"stop_hook_active": false}',
            ".gate.yml": "toolchain: {test: 'true'}\n",
            **plangate_files,
        }
    )
    BundleBuilder().write(directory / "bundle")
    project.run_shell(
        "git config user.name Dev; git config user.email dev@example.com;"
        "git switch -q main; git add .gate.yml; git commit -qm policy; git switch -q pr"
    )
    return project


def time_gate(script: str, checkout: Path) -> Timing:
    with tempfile.TemporaryDirectory() as cache_directory:
        timing = time_command(script, checkout, {"XDG_CACHE_HOME": cache_directory})
    time_command("git clean -qfdx", checkout)
    return timing


def time_commands(file_count: int, rounds: int) -> dict[str, Timing]:
    with tempfile.TemporaryDirectory() as directory, closing(GitHub(GATE_TOKEN)) as github:
        project = create_project(Path(directory), file_count)
        job = Runner(project, github)
        job.open_pull(body=DESCRIPTION)
        # Through `env`, as a shell may drop variables whose names contain a hyphen.
        variables = map("=".join, job.create_environment().items())
        time_action = partial(
            time_gate, shlex.join(["env", *variables, GATE, "action"]), job.workspace
        )
        first_action = time_action()  # only the first run fetches the base
        if not github.comments:
            sys.exit(f"The action posted no comment:\n{first_action.output[-2000:]}")
        runs = {f"`gate {s}`": partial(time_gate, f"{GATE} {s}", project.root) for s in SCRIPTS}
        evaluation = f"cd ../plangate && {GATE} eval TASK-0001 --no-write"
        runs["`gate eval`"] = partial(time_gate, evaluation, project.root)
        timings = measure_medians(runs | {ACTION: time_action}, rounds)
        return timings | {FETCHING_ACTION: first_action}


def format_ratio(timing: Timing, baseline: Timing) -> str:
    cpu_ratio = timing.cpu_seconds / baseline.cpu_seconds
    return f"{timing.seconds / baseline.seconds:.2f}x, {cpu_ratio:.2f}x CPU"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[10, 3000])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    columns = [time_commands(file_count, options.rounds) for file_count in options.files]
    titles = ["Command", *(f"{file_count:,} files" for file_count in options.files)]
    print(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|")
    for name in columns[0]:
        cells = (f"{t[name].seconds:.2f} s, {t[name].megabytes:.0f} MB" for t in columns)
        print(f"| {name} | {' | '.join(cells)} |")
    for name in (ACTION, FETCHING_ACTION):
        ratios = (format_ratio(t[name], t[f"`gate {CHECK}`"]) for t in columns)
        print(f"| {name}, against the same `gate check` | {' | '.join(ratios)} |")


if __name__ == "__main__":
    main()
