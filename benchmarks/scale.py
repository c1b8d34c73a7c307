"""Times the commands on inputs that are each large in one dimension."""

import argparse
import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from timing import GATE, STATIC_CHECK, generate_pull_request, measure_medians, time_command

GIT = "git -c user.name=Dev -c user.email=dev@example.com -c gc.auto=0"
CHECK = f"{GATE} check --base main --no-cache --format json"
CHANGED_FILE_COUNTS = (1_000, 10_000)
MODULE = "import json\n\n\ndef load_{0}(text):\n    return json.loads(text)[{0}]\n"


def create_pull_request(repo: Path, file_count: int, policy: str) -> None:
    """Create a project with `file_count` files, and a change to three of them."""
    for number in range(file_count):
        path = repo / f"app/part_{number // 200}/module_{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(MODULE.format(number))
    (repo / "pyproject.toml").write_text('[project]\nname = "app"\nversion = "1"\n')
    (repo / ".gate.yml").write_text(f"toolchain: {policy}\n")
    (repo / ".gitignore").write_text("report.*\n")
    time_command(
        f"git init -qb main && git add -A && {GIT} commit -qm base && git checkout -qb pr", repo
    )
    for number in range(3):
        with (repo / f"app/part_0/module_{number}.py").open("a") as file:
            file.write("\n\ndef again():\n    from app.part_0.module_9 import load_9\n\n")
            file.write('    return load_9("[]")\n')
    time_command(f"{GIT} commit -qam change && git repack -qad", repo)


def create_many_files(repo: Path, size: int) -> None:
    create_pull_request(repo, size, "{test: 'true'}")


def create_many_tests(repo: Path, size: int) -> None:
    create_pull_request(repo, 100, "{test: {report: report.xml}}")
    cases = (f'<testcase classname="suite_{n // 50}" name="test_{n}"/>\n' for n in range(size))
    (repo / "report.xml").write_text(f"<testsuite>{''.join(cases)}</testsuite>")


def create_many_findings(repo: Path, size: int) -> None:
    """The findings exist on both base and head, so each one has to be matched."""
    lint = f"awk 'BEGIN {{ for (n = 0; n < {size}; n++) "
    lint += (
        'print "app/part_0/module_" n % 100 ".py:" n % 5 + 1 ": error " n; exit 1 }\' > report.txt'
    )
    create_pull_request(repo, 100, json.dumps({"lint": {"run": lint, "report": "report.txt"}}))


SCENARIOS: dict[str, tuple[Callable[[Path, int], None], tuple[int, ...]]] = {
    "A 3-file change among {:,} files": (create_many_files, (100, 10_000, 100_000)),
    "A report of {:,} tests": (create_many_tests, (10_000, 100_000)),
    "{:,} old lint findings on each side": (create_many_findings, (5_000, 50_000)),
}


def time_large_inputs(rounds: int) -> None:
    print("| Input | Time | Memory |\n|---|---|---|")
    for title, (build, sizes) in SCENARIOS.items():
        for size in sizes:
            with tempfile.TemporaryDirectory() as directory:
                build(Path(directory), size)
                run = partial(time_command, CHECK, Path(directory))
                timing = measure_medians({"gate": run}, rounds)["gate"]
            rules = {finding["rule"] for finding in json.loads(timing.output)["findings"]}
            if rules - {"nothing-ran"}:
                raise SystemExit(f"Expected no findings, but the gate reported {rules}.")
            row = f"| {title.format(size)} | {timing.seconds:.2f} s | {timing.megabytes:.0f} MB |"
            print(row, flush=True)


def time_large_changes(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        runs = {}
        for file_count in CHANGED_FILE_COUNTS:
            (directory := Path(name, str(file_count))).mkdir()
            generate_pull_request(directory, file_count, seed=0)
            runs[f"{file_count:,}"] = partial(time_command, STATIC_CHECK, directory / "repo")
        timings = measure_medians(runs, rounds)
    smallest = next(iter(timings.values()))
    print("| Changed files | Time | CPU time | CPU ratio | Memory |\n|---|---|---|---|---|")
    for title, timing in timings.items():
        print(
            f"| {title} | {timing.seconds:.2f} s | {timing.cpu_seconds:.2f} s "
            f"| {timing.cpu_seconds / smallest.cpu_seconds:.1f}x | {timing.megabytes:.0f} MB |"
        )


def main() -> None:
    tables = {"inputs": time_large_inputs, "changes": time_large_changes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables, help="default: both tables")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for name in [options.only] if options.only else tables:
        tables[name](options.rounds)
        print()


if __name__ == "__main__":
    main()
