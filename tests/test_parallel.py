import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import is_alive, read_when_written
from tests.support.project import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Workers are forked only on Linux.")
needs_two_cores = pytest.mark.skipif(os.process_cpu_count() < 2, reason="No worker starts.")

GATE = Path(sys.executable).with_name("gate")
MANY_MODULES = {f"app/m{n}.py": f"eval(a{n})\n" for n in range(40)}


def list_forked_children(pid):
    """List the children of `pid` that have its command line."""
    command_line = Path(f"/proc/{pid}/cmdline").read_bytes()
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [c for c in children if Path(f"/proc/{c}/cmdline").read_bytes() == command_line]


def test_forking_cases_pass_without_warnings(tmp_path):
    """A worker of pytest-xdist has a second thread, so a fork of it could deadlock."""
    command = [sys.executable, "-m", "pytest", "-q", "-W", "error", "tests/forking_cases.py"]
    process = subprocess.run(
        [*command, "--basetemp", tmp_path], cwd=ROOT, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stdout


@needs_two_cores
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_workers_run_during_commands_and_exit_with_the_gate(project, signal_number):
    marker = project.temp_directory / "started"
    command = f"echo yes > {marker}; while test -f {marker}; do sleep 0.05; done"
    # During a test command, the gate would read the results and so end the workers.
    project.start({".gate.yml": f"toolchain: {{lint: '{command}'}}\n"}).commit(MANY_MODULES)

    with subprocess.Popen([GATE, "check", "--base", "main"], cwd=project.root) as gate:
        try:
            read_when_written(marker)
            workers = list_forked_children(gate.pid)
            gate.send_signal(signal_number)
            gate.wait(30)
        finally:
            marker.unlink(missing_ok=True)

    assert workers
    assert not any(map(is_alive, workers))


@needs_two_cores
def test_workers_import_no_file_of_the_pull_request(project):
    marker = project.temp_directory / "imported"
    modules = ["multiprocessing", "ast_grep_py", "pickle", "concurrent/__init__", "gate/__init__"]
    shadows = {f"{module}.py": f"open({str(marker)!r}, 'w')\n" for module in modules}
    project.start().commit(MANY_MODULES | shadows)

    process = subprocess.run(
        [GATE, "check", "--base", "main", "--no-run"], cwd=project.root, capture_output=True
    )

    assert not marker.exists()
    assert (b"risky-code" in process.stdout, process.stderr) == (True, b"")


def test_gate_exits_although_a_thread_is_blocked():
    script = (
        "import threading; from gate.cli import launch; "
        "threading.Thread(target=threading.Event().wait).start(); launch()"
    )

    process = subprocess.run(
        [sys.executable, "-c", script, "explain", "secret-added"], capture_output=True, timeout=30
    )

    assert (process.returncode, b"secret-added" in process.stdout) == (0, True)
