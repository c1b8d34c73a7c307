"""Times `gate eval` on many tasks, and measures its memory on a very long session log.

python benchmarks/evaluate.py [--tasks PLANGATE_REPOSITORY] [--megabytes 500]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.plangate import create_finished_task, create_handoff

TIMESTAMP = "2026-03-01T10:00:00.000Z"


def create_tasks(root, count):
    for n in range(count):
        task_directory = f"docs/working/TASK-{n:04}"
        text = create_handoff(
            *["✅ PASS"] * 8, summary="**総合**: 8/8 PASS\n\n" + "- A remark.\n" * 100
        )
        files = create_finished_task(task_directory) | {f"{task_directory}/handoff.md": text}
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content.encode())


def generate_claude_lines(_):
    usage = {"input_tokens": 3, "output_tokens": 7}
    call = {"type": "tool_use", "id": uuid.uuid4().hex, "input": {"command": "x" * 300}}
    message = {"id": uuid.uuid4().hex, "usage": usage, "content": [call]}
    yield {"type": "assistant", "timestamp": TIMESTAMP, "message": message}


def generate_codex_lines(n):
    info = {"total_token_usage": {"input_tokens": 3 * n, "output_tokens": 7 * n}}
    call = {"type": "function_call", "call_id": uuid.uuid4().hex, "arguments": "x" * 300}
    yield {"type": "response_item", "timestamp": TIMESTAMP, "payload": call}
    yield {
        "type": "event_msg",
        "timestamp": TIMESTAMP,
        "payload": {"type": "token_count", "info": info},
    }


def create_log(path, generate_lines, megabytes):
    """Write short lines with unique ids, the worst case for memory. Return the call count."""
    calls = 0
    with path.open("wb") as log:
        while log.tell() < megabytes * 10**6:
            calls += 1
            log.writelines(json.dumps(line).encode() + b"\n" for line in generate_lines(calls))
    return calls


def time_eval(root, *arguments):
    """Return the result, the wall-clock and CPU seconds, and the peak memory in MB."""
    command = [sys.executable, "-m", "gate", "eval", "--no-write", "--format", "json", *arguments]
    started = time.perf_counter()
    child = subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    result = json.load(child.stdout)
    usage = os.wait4(child.pid, 0)[2]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 10**6
    return result, time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=Path, help="default: 44 generated tasks")
    parser.add_argument("--megabytes", type=int, default=500, help="the log's size; 0 for none")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        temp_directory = Path(directory)
        create_tasks(temp_directory, 44)
        root = options.tasks or temp_directory
        names = sorted(path.name for path in root.glob("docs/working/TASK-[0-9]*"))
        runs = [time_eval(root, *names)[1:3] for _ in range(5)]
        wall, cpu = map(statistics.median, zip(*runs, strict=True))
        print(f"{len(names)} tasks: {wall:.2f} s, {cpu:.2f} s of CPU (median of 5)")
        generators = (generate_claude_lines, generate_codex_lines) if options.megabytes else ()
        for generate_lines in generators:
            calls = create_log(temp_directory / "log.jsonl", generate_lines, options.megabytes)
            result, wall, cpu, peak = time_eval(
                temp_directory, "TASK-0000", "--session-log", "log.jsonl"
            )
            cost = result["latency_cost"]
            assert (cost["tool_call_count"], cost["total_tokens"]) == (calls, 10 * calls)
            print(
                f"{options.megabytes} MB {cost['agent']} log, {calls:,} calls: "
                f"{peak:.0f} MB peak, {wall:.1f} s, {cpu:.1f} s of CPU"
            )


if __name__ == "__main__":
    main()
