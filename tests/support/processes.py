"""Starts and polls real processes, for the tests that interrupt them."""

import os
import subprocess
import sys
import time

CHECK = [sys.executable, "-m", "gate", "check", "--base", "main", "--format", "json"]


def start_check(project, **options):
    temp_directory = project.temp_directory / "tmp"
    temp_directory.mkdir(exist_ok=True)
    environment = {**os.environ, "TMPDIR": str(temp_directory), "GATE_DEBUG": ""}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(CHECK, cwd=project.root, env=environment, **pipes, **options)


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def read_when_written(file):
    assert wait_until(lambda: file.exists() and file.read_text())
    return file.read_text()


def is_alive(pid):
    """Return whether `pid` still runs after a grace period. A zombie counts as exited."""

    def has_exited():
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
        return state.strip()[:1] in (b"", b"Z")

    return not wait_until(has_exited, seconds=3)
