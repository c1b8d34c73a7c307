"""Times the gate's static analysis against four tools that together do the same job."""

import argparse
import json
import shutil
import sys
import tempfile
from collections import Counter
from functools import partial
from itertools import product
from pathlib import Path

from timing import (
    STATIC_CHECK,
    Timing,
    generate_pull_request,
    install_node_tool,
    install_python_tool,
    measure_medians,
    measure_total_megabytes,
    time_command,
)

BENCHMARKS = Path(__file__).parent
OTHER_TOOLS = ("Danger", "diff-cover", "detect-secrets", "Semgrep")
OFFLINE = {"OWN_DIFF": "1", "SEMGREP_SEND_METRICS": "off", "SEMGREP_ENABLE_VERSION_CHECK": "0"}


def build_scripts() -> dict[str, str]:
    changed = "git diff -z --name-only --diff-filter=d main...pr"
    detect_secrets = install_python_tool("detect-secrets") / "detect-secrets"
    danger = install_node_tool("danger@13") / "danger"
    diff_cover = install_python_tool("diff-cover") / "diff-cover"
    semgrep = install_python_tool("semgrep") / "semgrep"
    return {
        "gate": STATIC_CHECK,
        "gate cached": STATIC_CHECK,
        "git diff": "git diff -M main...pr",
        "Danger": f"{danger} local --base main -d ../dangerfile.js",
        "diff-cover": f"{diff_cover} ../coverage.xml --compare-branch main",
        "detect-secrets": f"{changed} | xargs -0 {detect_secrets} scan --no-verify",
        # In a separate clone, because it resets the checkout.
        "Semgrep": f"cd ../clone && {semgrep} scan --metrics off --disable-version-check "
        f"--json --config {BENCHMARKS}/semgrep.yml --baseline-commit origin/main",
    }


def create_environment(directory: Path, *, clear_cache: bool) -> dict[str, str]:
    if clear_cache:
        shutil.rmtree(directory / "cache/scoregate", ignore_errors=True)
    return OFFLINE | {"XDG_CACHE_HOME": str(directory / "cache")}


def time_tool(name: str, script: str, directory: Path) -> Timing:
    environment = create_environment(directory, clear_cache=name == "gate")
    return time_command(script, directory / "repo", environment)


def measure_tools(files: int, seed: int, rounds: int) -> tuple[dict[str, Timing], float]:
    """Return each tool's timing, and the megabytes of all of the gate's processes."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        generate_pull_request(directory, files, seed)
        shutil.copy(BENCHMARKS / "dangerfile.js", directory)
        time_command("git clone -q repo clone", directory)
        scripts = build_scripts().items()
        runs = {tool: partial(time_tool, tool, script, directory) for tool, script in scripts}
        timings = measure_medians(runs, rounds)
        validate_outputs(timings, json.loads((directory / "expected.json").read_text()))
        environment = create_environment(directory, clear_cache=True)
        return timings, measure_total_megabytes(STATIC_CHECK, directory / "repo", environment)


def validate_outputs(timings: dict[str, Timing], expected: dict[str, int]) -> None:
    """Exit if a tool did not do its work, which would make its timing meaningless."""
    actual = Counter(f["rule"] for f in json.loads(timings["gate"].output)["findings"])
    for rule, kind in (("secret-added", "new_secret"), ("todo-added", "new_todo")):
        if actual[rule] < expected.get(kind, 0):
            sys.exit(f"The gate found {actual[rule]} of {expected[kind]} for {rule}.")
    markers = ("hits", "Coverage:", '"results"', '"results"')
    for name, marker in zip(OTHER_TOOLS, markers, strict=True):
        if marker not in timings[name].output:
            sys.exit(f"{name} did not finish its work:\n{timings[name].output[-2000:]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[10, 300, 3000])
    parser.add_argument("--seed", type=int, nargs="+", default=[0])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    columns = ["Files", "Seed", "`git diff`", *OTHER_TOOLS, "Sum", "The gate", "Cached", "Memory"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for files, seed in product(options.files, options.seed):
        timings, megabytes = measure_tools(files, seed, options.rounds)
        total_seconds = sum(timings[name].seconds for name in OTHER_TOOLS)
        seconds = [*(timings[name].seconds for name in ("git diff", *OTHER_TOOLS)), total_seconds]
        gate_seconds = (timings[name].seconds for name in ("gate", "gate cached"))
        cells = [f"{files:,}", str(seed), *(f"{value:.2f} s" for value in seconds)]
        cells += [f"{value:.2f} s, {total_seconds / value:.1f}x" for value in gate_seconds]
        print(f"| {' | '.join(cells)} | {megabytes:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
