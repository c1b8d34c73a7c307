"""Times `gate trend` over many results: `python benchmarks/trend.py [COUNT [DIRECTORY]]`.

The results are seeded, each in its own directory, like CI artifacts. Pass DIRECTORY to keep them.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

from gate.model.findings import Dimension
from gate.scoring.deltas import HARNESS_PARTS

RULES = ("todo-added", "outside-task", "spec-gap", "lint-error", "stub-added", "test-failed")
PROFILES = {"small": 0.6, "medium": 0.75, "large": 0.85}


def generate_result(index: int, count: int) -> dict[str, object]:
    """Return a result of about 6 kB, the size of a real one with a few findings."""
    rng = random.Random(index)
    profile, mean_ratio = rng.choice(list(PROFILES.items()))

    def generate_score(max_score: int) -> float:
        ratio = rng.gauss(mean_ratio + 0.1 * index / count, 0.06)
        return round(min(1, ratio) * max_score, 1)

    rules = rng.choices(RULES, range(len(RULES), 0, -1), k=rng.randrange(9))
    total = generate_score(10)
    return {
        "verdict": "pass" if total >= 8 else "borderline" if total >= 6 else "fail",
        "total_score": total,
        "dimensions": {
            name: {"score": generate_score(10), "evidence": "x" * 200} for name in Dimension
        },
        "findings": [{"rule": rule, "level": "warn", "evidence": "x" * 900} for rule in rules],
        "harness": {name: generate_score(100) for name in ("score", *HARNESS_PARTS)},
        "run": {
            "run_id": f"run-{index:05}",
            "started_at": f"{datetime(2026, 1, 1) + timedelta(hours=index):%Y-%m-%dT%H:%M:%SZ}",
            "prompt_hash": f"{random.Random(index // 30).getrandbits(32):08x}",
            "profile": profile,
        },
    }


def time_trend(count: int, directory: Path) -> None:
    for index in range(count):
        (directory / str(index)).mkdir(parents=True, exist_ok=True)
        text = json.dumps(generate_result(index, count), indent=2)
        (directory / str(index) / "result.json").write_text(text)
    for options in ([], ["--json"], ["--html", str(directory / "trend.html")]):
        started = time.perf_counter()
        command = [sys.executable, "-m", "gate", "trend", str(directory), *options]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        print(
            f"{count:,} results, {options[0] if options else 'text':<6}"
            f" {time.perf_counter() - started:5.2f} s, {usage.ru_utime + usage.ru_stime:5.2f} s of"
            f" CPU, {usage.ru_maxrss // 1024} MB"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temp_directory:
        count = int(sys.argv[1]) if sys.argv[1:] else 10_000
        time_trend(count, Path(sys.argv[2] if sys.argv[2:] else temp_directory))
