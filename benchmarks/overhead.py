"""Times whole checks of real commits against the project's own commands, run one after another.

Each project is a disposable clone with its packages installed, in `.venv` or `node_modules`. The
file `CLONE.yml` next to it is its policy, in which every command is a string.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import yaml
from timing import GATE, time_command

NO_LOGIC, LOGIC = "no logic", "logic and tests"
SOURCE_FILE = r"^(?!docs?/|_?examples?/|website/).*\.(?:py|[cm]?[jt]s|go)$"
TEST_FILE = r"(?:^|/)(?:tests?|__tests__)/|[._](?:test|spec)\.\w+$"
CONDITIONS = {
    r"(\s*(?:el)?if )(.+)(:)$": (r"\1not (\2)\3", "  # Edited."),
    r"(\s*if \()(.+)(\) \{)$": (r"\1!(\2)\3", " // Edited."),
    r"(\s*if )([^;(][^;]*)( \{)$": (r"\1!(\2)\3", " // Edited."),
}
"""How to negate a condition and how to comment on it, in Python, JavaScript and Go."""


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.policy = root.with_name(f"{root.name}.yml")
        stages = yaml.safe_load(self.policy.read_text())["toolchain"].values()
        self.commands = [c for s in stages for c in ([s] if isinstance(s, str) else s)]
        directories = (root / ".venv/bin", root / "node_modules/.bin", os.environ["PATH"])
        self.env = {"PATH": os.pathsep.join(map(str, directories))}

    def run_git(self, *arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True)

    def find_commits(self, kind: str) -> Iterator[str]:
        """Yield the commits of `kind` on the default branch, newest first."""
        for commit in self.run_git("log", "--first-parent", "--format=%h", "origin/HEAD").split():
            paths = self.run_git("diff", "--name-only", f"{commit}~", commit).splitlines()
            tests = {path for path in paths if re.search(TEST_FILE, path)}
            sources = {path for path in paths if re.search(SOURCE_FILE, path)} - tests
            if (sources and tests) if kind == LOGIC else (paths and not sources):
                yield commit

    def check_out(self, commit: str) -> None:
        """Also delete the tools' caches, as in a new CI job."""
        self.run_git("checkout", "--quiet", "--force", commit)
        self.run_git("clean", "-qxfd", "--exclude=.venv", "--exclude=node_modules")
        if (self.root / "go.mod").exists():
            # Go's cache is outside the clone, so only the first timed command would pay for it.
            time_command("go vet ./...; go test -run '^$' ./...", self.root, self.env)

    def time_commands(self) -> float | None:
        """Return None if a command fails."""
        script = f"{{ {' && '.join(self.commands)}; }} >/dev/null && echo passed; true"
        timing = time_command(script, self.root, self.env)
        return timing.seconds if timing.output else None

    def time_check(self, cache: str) -> tuple[float, str, list[str]]:
        """Return the seconds, the verdict, and the purpose of each run that is not the head's."""
        options = f"--base HEAD~ --policy {self.policy} --format json"
        env = {**self.env, "XDG_CACHE_HOME": cache}
        timing = time_command(f"{GATE} check {options} 2>{cache}/log", self.root, env)
        runs = re.findall(r"gate: \w+ on (?!the head:)([^:]+)", Path(cache, "log").read_text())
        return timing.seconds, json.loads(timing.output)["verdict"], runs

    def iter_edits(self) -> Iterator[str]:
        """Comment on the commit's first new condition, then negate it. Yield after each edit."""
        for path in self.run_git("diff", "--name-only", "--diff-filter=d", "HEAD~").splitlines():
            if not re.search(SOURCE_FILE, path) or re.search(TEST_FILE, path):
                continue
            lines = (self.root / path).read_text().split("\n")
            diff_lines = set(self.run_git("diff", "HEAD~", "--", path).split("\n"))
            for index, line in enumerate(lines):
                pattern = next((p for p in CONDITIONS if re.match(p, line)), None)
                if pattern and f"+{line}" in diff_lines:
                    negation, comment = CONDITIONS[pattern]
                    edits = {"harmless": line + comment, "harmful": re.sub(pattern, negation, line)}
                    for name, lines[index] in edits.items():
                        (self.root / path).write_text("\n".join(lines))
                        yield name
                    return


def measure_commit(project: Project, commit: str, kind: str, edits: bool) -> dict[str, float]:
    """Print a row for each check, and return its ratio by kind. A red commit has none."""

    def measure_check(name: str, baseline: float) -> float:
        seconds, verdict, runs = project.time_check(cache)
        cells = (project.root.name, commit, name, f"{baseline:.1f} s", f"{seconds:.1f} s")
        print("", *cells, f"{seconds / baseline:.2f}", verdict, ", ".join(runs), "", sep=" | ")
        return seconds / baseline

    project.check_out(commit)
    if not (cold_seconds := project.time_commands()):
        print(f"{project.root.name} {commit} is omitted: a command fails")
        return {}
    project.check_out(commit)
    with tempfile.TemporaryDirectory() as cache:
        ratios = {kind: measure_check(kind, cold_seconds)}
        warm_seconds = None
        for name in project.iter_edits() if edits else ():
            warm_seconds = warm_seconds or project.time_commands() or cold_seconds
            ratios[f"{name} edit"] = measure_check(f"{name} edit", warm_seconds)
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("projects", type=Path, nargs="+", metavar="CLONE")
    add("--no-logic", type=int, default=2, help="commits per project that change no source file")
    add("--logic", type=int, default=4, help="commits per project that change source and tests")
    add("--edits", type=int, default=2, help="how many of those are checked again after an edit")
    options = parser.parse_args()
    print("| Project | Commit | Change | Commands | The gate | Ratio | Verdict | Further runs |")
    ratios = defaultdict(list)
    for project in (Project(root.resolve()) for root in options.projects):
        for kind, count in ((NO_LOGIC, options.no_logic), (LOGIC, options.logic)):
            measured: list[dict[str, float]] = []
            for commit in islice(project.find_commits(kind), 3 * count):
                has_edits = kind == LOGIC and sum(len(m) > 1 for m in measured) < options.edits
                if len(measured) < count and (
                    m := measure_commit(project, commit, kind, has_edits)
                ):
                    measured.append(m)
            for name, ratio in (item for m in measured for item in m.items()):
                ratios[name].append(ratio)
    for name, values in ratios.items():
        print(
            f"{name}: median {statistics.median(values):.2f}, from {min(values):.2f} to "
            f"{max(values):.2f}; {sum(v <= 2 for v in values)} of {len(values)} within 2x"
        )


if __name__ == "__main__":
    main()
