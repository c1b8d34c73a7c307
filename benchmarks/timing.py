"""Measures commands, and provides the inputs and the tools that the benchmarks share."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

GATE = str(Path(sys.executable).with_name("gate"))
TOOLS = Path(os.environ.get("GATE_BENCH_TOOLS") or Path(__file__).parents[1] / "build/bench")
MEMORY_SAMPLE_SECONDS = 0.02
POLICY = "toolchain:\n  lint: {{report: {0}/lint.sarif}}\n  test: {{coverage: {0}/coverage.xml}}\n"
STATIC_CHECK = f"{GATE} check --base main --policy ../policy.yml --format json"
"""Checks the result of `generate_pull_request` with every rule on, and runs no tests."""


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    """The peak resident memory of the largest single process."""
    output: str
    cpu_seconds: float
    """The user and system time of all processes together."""


def time_command(script: str, cwd: Path, env: Mapping[str, str] | None = None) -> Timing:
    """Time `script`. Exit code 1 means that the tool reported findings; a higher one aborts."""
    os.sync()  # keeps the previous command's disk writes out of this measurement
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start_time = time.perf_counter()
        process = subprocess.Popen(
            script,
            shell=True,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdout=stdout,
            stderr=stderr,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start_time
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode not in (0, 1):
            sys.exit(
                f"`{script}` exited with {process.returncode}:\n{stderr.read().decode()[-2000:]}"
            )
        output = stdout.read().decode(errors="replace")
        return Timing(seconds, usage.ru_maxrss / 1024, output, usage.ru_utime + usage.ru_stime)


def measure_total_megabytes(script: str, cwd: Path, env: Mapping[str, str]) -> float:
    """Return the peak memory of all processes of `script`, counting each shared page once.

    Sampling slows the processes, so this is a separate run. It needs Linux.
    """
    samples = [0]
    with subprocess.Popen(
        script, shell=True, cwd=cwd, env={**os.environ, **env}, stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            samples.append(sum_pss_kilobytes(process.pid))
            time.sleep(MEMORY_SAMPLE_SECONDS)
    # Between `vfork` and `exec`, a child reports its parent's memory, so one sample can be doubled.
    return max(map(min, pairwise(samples))) / 1024


def sum_pss_kilobytes(pid: int) -> int:
    """Sum the proportional set sizes of the process `pid` and its descendants."""
    total = 0
    with suppress(FileNotFoundError, ProcessLookupError):  # the process has exited
        rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
        total += sum(map(int, re.findall(r"(?m)^Pss: +(\d+)", rollup)))
        for file in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(sum_pss_kilobytes(int(child)) for child in file.read_text().split())
    return total


def measure_medians(runs: Mapping[str, Callable[[], Timing]], rounds: int) -> dict[str, Timing]:
    """Interleave the runs, so that a load spike does not bias one command."""
    samples = [{name: run() for name, run in runs.items()} for _ in range(rounds)]
    return {
        name: Timing(
            statistics.median(sample[name].seconds for sample in samples),
            max(sample[name].megabytes for sample in samples),
            samples[-1][name].output,
            statistics.median(sample[name].cpu_seconds for sample in samples),
        )
        for name in runs
    }


def generate_pull_request(directory: Path, file_count: int, seed: int) -> None:
    """Write the files of `make_pr.py` to `directory`, and a `policy.yml` that reads its reports."""
    script = Path(__file__).with_name("make_pr.py")
    # In a subprocess, or each command would inherit this process's peak memory.
    time_command(f"{sys.executable} {script} . --files {file_count} --seed {seed}", directory)
    (directory / "policy.yml").write_text(POLICY.format(directory))


def install_python_tool(requirement: str) -> Path:
    """Install `requirement` in a separate virtual environment. Return its `bin` directory."""
    prefix = TOOLS / requirement.replace("==", "-")
    if not (prefix / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", prefix], check=True)
        subprocess.run([prefix / "bin/pip", "install", "--quiet", requirement], check=True)
        (prefix / "installed").touch()
    return prefix / "bin"


def install_node_tool(package: str) -> Path:
    prefix = TOOLS / package.replace("@", "-")
    if not (prefix / "node_modules/.bin").exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", prefix, package], check=True)
    return prefix / "node_modules/.bin"
