"""A mutant cannot damage the user's files or remote services."""

import select
import socket
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from gate.execution.evidence import confinement
from gate.support import landlock
from gate.support.process import ShellRunner
from tests.support.evidence import get_counts, get_gaps, list_findings
from tests.support.running import needs

LOOPBACK = ("127.0.0.1", 0)
PYTHON_FILES = {
    "notes.py": """\
import shutil
from pathlib import Path
def clear(directory):
    if not directory:
        directory = Path.home() / "notes"
    shutil.rmtree(directory)
""",
    "test_notes.py": """\
from notes import clear
def test_clear(tmp_path):
    clear(tmp_path)
    assert not tmp_path.exists()
""",
}
JAVASCRIPT_FILES = {
    "notes.js": """\
function clear(directory) {
  if (!directory) directory = require("os").homedir() + "/notes";
  require("fs").writeFileSync(directory + "/draft.txt", "");
}
module.exports = { clear };
""",
    "notes.test.js": """\
require("node:test")("clear", () => {
  const directory = require("fs").mkdtempSync(require("os").tmpdir() + "/notes");
  require("./notes.js").clear(directory);
  require("assert").equal(require("fs").readFileSync(directory + "/draft.txt", "utf8"), "");
});
""",
}


@pytest.fixture
def home(monkeypatch):
    """A home directory with a user's file. It is not in `/dev/shm`, which is writable."""
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        Path(directory, "notes").mkdir()
        Path(directory, "notes/draft.txt").write_text("draft")
        monkeypatch.setenv("HOME", directory)
        yield Path(directory)


@pytest.mark.parametrize("has_landlock", [True, False])
@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("python -m pytest -q", PYTHON_FILES),
        pytest.param("node --test", JAVASCRIPT_FILES, marks=needs("node")),
    ],
    ids=["fork", "process"],
)
def test_mutant_that_uses_the_default_directory_does_not_damage_it(
    project, home, monkeypatch, command, files, has_landlock
):
    if not has_landlock:
        monkeypatch.setattr(landlock, "is_supported", lambda: False)
    result = project.start({}).commit(files).check(policy={"toolchain": {"test": command}})

    assert (home / "notes/draft.txt").read_text() == "draft"
    assert get_counts(result) == {"clear": "2/3 run, 2/2 detected"}


def test_tests_that_write_to_the_home_directory_get_a_private_one(project, home):
    source = "def double(n):\n    return 2 * n\n"
    test = """\
from pathlib import Path
from scale import double
def test_double():
    with open(Path.home() / "log", "a") as log:
        log.write("run;")
    assert double(2) == 4
"""
    project.start({}).commit({"scale.py": source, "test_scale.py": test})
    result = project.check(policy={"toolchain": {"test": "python -m pytest -q"}})

    assert get_counts(result) == {"double": "1/1 run, 1/1 detected"}
    assert (home / "log").read_text() == "run;"


@pytest.mark.skipif(not landlock.is_supported(), reason="needs Landlock")
@pytest.mark.parametrize("handler", ["raise", "pytest.skip()"])
def test_test_that_writes_elsewhere_is_not_measured(project, home, handler):
    test = f"""\
import pytest
from scale import double
def test_positive():
    assert double(2) > 0
def test_double():
    try:
        open({str(home / "log")!r}, "w").close()
    except OSError:
        {handler}
    assert double(2) == 4
"""
    source = "def double(n):\n    return 2 * n\n"
    project.start({}).commit({"scale.py": source, "test_scale.py": test})
    result = project.check(policy={"toolchain": {"test": "python -m pytest -q"}})

    [reason] = get_gaps(result)
    assert "`test_scale.py::test_double` does not pass in the mutants' sandbox" in reason
    assert not list_findings(result, "surviving-mutant")
    assert result["verdict"] == "pass"


@pytest.mark.skipif(not landlock.can_limit_connections(), reason="needs Landlock for TCP")
def test_mutant_connects_only_to_allowed_ports(project, monkeypatch):
    with socket.create_server(LOOPBACK) as staging, socket.create_server(LOOPBACK) as production:
        ports = [server.getsockname()[1] for server in (staging, production)]
        # Only root could listen on a port that is denied by default.
        monkeypatch.setattr(confinement, "ALLOWED_PORTS", [range(ports[0], ports[0] + 1)])
        source = f"""\
import socket
def deploy(is_staging):
    port = {ports[0]}
    if not is_staging:
        port = {ports[1]}
    socket.create_connection(("127.0.0.1", port)).close()
"""
        test = "from deploy import deploy\ndef test_deploy():\n    assert deploy(True) is None\n"
        project.start({}).commit({"deploy.py": source, "test_deploy.py": test})
        result = project.check(policy={"toolchain": {"test": "python -m pytest -q"}})

        assert select.select([staging, production], [], [], 0)[0] == [staging]
    assert not get_gaps(result)


def test_server_of_the_test_command_executes_no_mutant(project, home):
    server = """\
import socket, subprocess, sys, tempfile
with socket.create_server("\\0" + sys.argv[1], family=socket.AF_UNIX) as server:
    while connection := server.accept()[0]:
        code = f"import notes; notes.clear({tempfile.mkdtemp()!r})"
        with connection:
            connection.send(b"%d" % subprocess.call([sys.executable, "-c", code]))
"""
    test = f"""\
import socket, time
from notes import clear
def test_clear(tmp_path):
    with socket.socket(socket.AF_UNIX) as client:
        while client.connect_ex("\\0{home}"):
            time.sleep(0.01)
        client.recv(1)
    clear(tmp_path)
    assert not tmp_path.exists()
"""
    project.start({"server.py": server}).commit(PYTHON_FILES | {"test_notes.py": test})
    command = f"python server.py {home} & python -m pytest -q"
    result = project.check(policy={"toolchain": {"test": command}})

    assert (home / "notes/draft.txt").read_text() == "draft"
    assert get_counts(result) == {"clear": "2/3 run, 2/2 detected"}


@pytest.mark.parametrize("is_nested", [False, True])
def test_trials_use_sandbox_exec_unless_it_is_refused(project, tmp_path, monkeypatch, is_nested):
    log, program = tmp_path / "arguments.log", tmp_path / "bin/sandbox-exec"
    program.parent.mkdir(exist_ok=True)
    action = "exit 71" if is_nested else 'while [ "$1" != -p ]; do shift; done; shift 2; exec "$@"'
    program.write_text(f'#!/bin/sh\necho "$*" >> {log}\n{action}\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=":")
    monkeypatch.setattr(landlock, "is_supported", lambda: False)

    project.start({}).commit(PYTHON_FILES)
    result = project.check(policy={"toolchain": {"test": "python -m pytest -q"}})

    assert get_counts(result) == {"clear": "2/3 run, 2/2 detected"}
    _probe, *trials = log.read_text().splitlines()
    assert bool(trials) != is_nested
    assert all("(deny file-write*)" in line and line.endswith("-m pytest -q") for line in trials)


@pytest.mark.skipif(not landlock.is_supported(), reason="needs Landlock")
def test_unset_cache_directory_does_not_make_the_current_one_writable(home, tmp_path, monkeypatch):
    monkeypatch.chdir(home)
    with closing(confinement.Confinement(tmp_path, ShellRunner({}))) as limits:
        limits.create_script(["go", "test"], cache_directories=[""])
        with limits.create_executor() as executor, pytest.raises(PermissionError):
            executor.submit((home / "notes/draft.txt").unlink).result()


@pytest.mark.skipif(not landlock.is_supported(), reason="needs Landlock")
def test_mutant_whose_old_test_is_skipped_is_not_counted(project, home):
    test = f"""\
import pytest
from scale import double
def test_double():
    try:
        open({str(home / "log")!r}, "w").close()
    except OSError:
        pytest.skip()
    assert double(2) == 4
"""
    project.start({"scale.py": "def double(n):\n    return n + n\n", "test_scale.py": test})
    project.commit({"scale.py": "def double(n):\n    return 2 * n\n"})
    new_test = "from scale import double\ndef test_positive():\n    assert double(2) > 0\n"
    project.commit({"test_sign.py": new_test})
    result = project.check(policy={"toolchain": {"test": "python -m pytest -q"}})

    assert get_counts(result) == {"double": "1/1 run, 0/0 detected"}
    assert not list_findings(result, "surviving-mutant")


def test_confined_thread_can_move_a_file_to_another_directory(tmp_path):
    with closing(confinement.Confinement(tmp_path, ShellRunner({}))) as limits:
        source, target = tmp_path / "a.txt", limits.private_home / "a.txt"
        source.touch()
        with limits.create_executor() as executor:
            executor.submit(source.rename, target).result()

    assert target.exists()
