"""Times coverage and mutation against three mutation testers, on a pytest project.

The project needs a `.venv` with pip in which its tests run; the other tools are installed into it.
Each commit is checked against its first parent, with one worker and no cache. Every figure is the
time that is added to the bare tests. The gate's is the difference between checks with and without
`test_evidence`. Both leave out its runs of the base, which have no counterpart in those tools and
would only add noise.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import Timing, measure_medians, time_command

REQUIREMENTS = "catchscore==0.1.0 moonbuggy==0.2.0 fermut==0.12.0 pytest-cov"
PEERS = {
    "catchscore": "catchscore --base base --jobs 1 --max-mutants 200",
    # Without `ctrace`, it reports false survivors.
    "moonbuggy": "COVERAGE_CORE=ctrace moonbuggy --since base --jobs 1 --no-cache --flaky-probe 0",
    "fermut": "fermut coverage --source {source} --tests tests --full"
    " && fermut run {source} --tests tests --diff-only base --jobs 1 --no-cache -q",
}
RESET_SCRIPT = "git checkout -qf && git clean -qfd -e .venv || exit 2"
TEST_COMMAND = "python -m pytest -q"
SETTINGS = {"off": {"coverage": False}, "coverage": {"mutation": False}, "mutation": {}}


def time_gate(policy: Path, project: Path, env: dict[str, str]) -> Timing:
    script = Path(__file__).with_name("time_base_runs.py")
    arguments = f"check --base base --policy {policy} --no-cache"
    timing = time_command(f"{sys.executable} {script} {arguments}", project, env)
    base_seconds = sum(map(float, re.findall(r"(?m)^base run: (.+)", timing.output)))
    return timing._replace(seconds=timing.seconds - base_seconds)


def time_peer(script: str, project: Path, env: dict[str, str], timeout: int) -> Timing:
    """A tool that is stopped at `timeout` is credited with that time."""
    timing = time_command(f"timeout {timeout} sh -c '{script}'; echo \"exit $?\"", project, env)
    time_command(RESET_SCRIPT, project)  # A stopped tool can leave a mutant or a cache.
    return timing


def print_added_times(commit: str, timings: dict[str, Timing]) -> None:
    seconds = {name: timing.seconds for name, timing in timings.items()}
    print(f"{commit}: the tests take {seconds['tests']:.2f} s")
    print(f"  gate, coverage only  {seconds['coverage'] - seconds['off']:+.2f} s")
    print(f"  gate                 {seconds['mutation'] - seconds['off']:+.2f} s")
    for name in PEERS:
        status = timings[name].output.rstrip().rpartition("\n")[2]
        print(f"  {name:<20} {seconds[name] - seconds['tests']:+.2f} s ({status})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="a disposable clone")
    parser.add_argument("source", help="its source directory")
    parser.add_argument("commits", nargs="+")
    parser.add_argument("--pytest-options", default="")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer-timeout", type=int, default=120)
    options = parser.parse_args()
    project = options.project.resolve()
    env = {
        "PATH": f"{project / '.venv/bin'}{os.pathsep}{os.environ['PATH']}",
        "PYTEST_ADDOPTS": options.pytest_options,
    }
    time_command(f"python -m pip install --quiet {REQUIREMENTS} || exit 2", project, env)
    with tempfile.TemporaryDirectory() as directory:
        runs = {"tests": partial(time_command, TEST_COMMAND, project, env)}
        for name, settings in SETTINGS.items():
            policy = Path(directory, f"{name}.yml")
            document = {"toolchain": {"test": TEST_COMMAND}, "test_evidence": settings}
            policy.write_text(json.dumps(document))
            runs[name] = partial(time_gate, policy, project, env)
        for name, template in PEERS.items():
            script = template.format(source=options.source)
            runs[name] = partial(time_peer, script, project, env, options.peer_timeout)
        for commit in options.commits:
            checkout = f"git checkout -qf -B pr {commit} && git branch -qf base HEAD~"
            time_command(f"{checkout} && {RESET_SCRIPT}", project)
            print_added_times(commit, measure_medians(runs, options.rounds))


if __name__ == "__main__":
    main()
