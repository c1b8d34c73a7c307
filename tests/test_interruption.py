"""However a check with coverage and mutation ends, no process, mutant or temporary file remains."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.processes import is_alive, start_check, wait_until
from tests.support.running import needs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Reads /proc.")

DAEMON = """setsid env -i sh -c "touch $TMPDIR/looping; exec sleep 300" > /dev/null 2>&1 &"""
# For each language: the test command, the source file, its template and the other files.
# If `double(2)` is neither 4 nor negative, the test starts a daemon and loops forever.
PROJECTS = {
    "python": (
        "python -m pytest -q",
        "double.py",
        "def double(n):\n    return %s\n",
        {
            "test_double.py": """\
import os, time
from double import double
def test_double():
    assert double(2) >= 0
    if double(2) != 4:
        os.system("sh daemon.sh")
        while True: time.sleep(1)
"""
        },
    ),
    "javascript": (
        "node --test",
        "double.js",
        "exports.double = function (n) {\n  return %s;\n};\n",
        {
            "double.test.js": """\
const { double } = require("./double.js");
require("node:test")("doubles", () => {
  require("assert").ok(double(2) >= 0);
  if (double(2) === 4) return;
  require("child_process").execSync("sh daemon.sh");
  for (;;);
});
"""
        },
    ),
    "go": (
        "go test ./...",
        "double.go",
        "package double\n\nfunc Double(n int) int {\n\treturn %s\n}\n",
        {
            "go.mod": "module example.com/double\n\ngo 1.22\n",
            "double_test.go": """\
package double

import ("os/exec"; "testing")

func TestDouble(t *testing.T) {
	if Double(2) < 0 { t.Fatal("negative") }
	if Double(2) == 4 { return }
	exec.Command("sh", "daemon.sh").Run()
	for {}
}
""",
        },
    ),
}
# For the run that loops: what `double` returns on the base and on the head.
EXPRESSIONS = {"head": ("n + n", "n * 3"), "base": ("n * 3", "-n"), "mutant": ("n + n", "n * 2")}


def list_processes_in(directory):
    pids = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            if link.readlink().is_relative_to(directory):
                pids.append(link.parent.name)
    return pids


@pytest.mark.parametrize(
    ("language", "looping_run", "fault"),
    [
        ("python", "head", "SIGKILL"),
        ("python", "base", "SIGKILL"),
        ("python", "mutant", "SIGKILL"),
        ("python", "mutant", "SIGTERM"),
        ("python", "head", "timeout"),
        pytest.param("javascript", "mutant", "SIGKILL", marks=needs("node")),
        pytest.param("go", "mutant", "SIGKILL", marks=needs("go")),
    ],
)
def test_nothing_remains_after_a_fault(project, language, looping_run, fault):
    command, path, template, files = PROJECTS[language]
    base, head = (template % expression for expression in EXPRESSIONS[looping_run])
    timeout = 3 if fault == "timeout" else 60
    policy = f"toolchain: {{test: {{run: {command}, timeout: {timeout}}}}}\n"
    project.start(
        {".gate.yml": policy, ".gitignore": "__pycache__\n", "daemon.sh": DAEMON, path: base}
        | files
    )
    project.write({path: head})
    state = project.get_state()

    gate = start_check(project, start_new_session=True)
    assert wait_until(lambda: any(project.temp_directory.glob("tmp/**/looping"))), (
        gate.communicate()
    )
    children = Path(f"/proc/{gate.pid}/task/{gate.pid}/children").read_text().split()
    if fault != "timeout":
        os.killpg(gate.pid, signal.Signals[fault])
    gate.communicate(timeout=60)

    assert wait_until(lambda: not list_processes_in(project.temp_directory), seconds=5)
    assert not any(map(is_alive, children))
    assert not list((project.temp_directory / "tmp").glob("scoregate-*"))
    assert project.get_state() == state
