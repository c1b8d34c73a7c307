"""After any fault, the working tree is intact, no process remains, and the check does not pass."""

import json
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.processes import CHECK, is_alive, start_check, wait_until

HANG = "echo edit >> a.txt; touch stray; sleep 300 & echo $! > {{outside}}/pid; wait"


@pytest.mark.parametrize(
    ("signal_number", "stage", "script"),
    [
        (signal.SIGINT, "setup", HANG),
        (signal.SIGTERM, "test", HANG),
        (signal.SIGTERM, "lint", f"grep -q base a.txt; {HANG}"),
    ],
    ids=["in-setup", "on-the-head", "on-the-base"],
)
def test_signal_terminates_the_commands_and_reverts_nothing(project, signal_number, stage, script):
    project.start({".gate.yml": f"toolchain:\n  {stage}: {script}\n", "a.txt": "base\n"})
    project.write({"a.txt": "uncommitted\n"})
    pid = project.temp_directory / "pid"
    gate = start_check(project)
    assert wait_until(lambda: pid.exists() and pid.read_text())
    project.run_shell("echo saved > b.txt; git add b.txt")
    before = project.get_state()
    gate.send_signal(signal_number)
    out, err = gate.communicate(timeout=30)
    assert (gate.returncode, out) == (2, "")
    assert "Traceback" not in err
    assert project.get_state() == before
    assert not is_alive(int(pid.read_text()))
    assert not list((project.temp_directory / "tmp").iterdir())


def test_repeated_ctrl_c_still_saves_overwritten_content(project):
    script = f"echo edit >> a.txt; touch stray; grep -q base a.txt; {HANG}"
    project.start({".gate.yml": f"toolchain:\n  lint: {script}\n", "a.txt": "base\n"})
    project.write({"a.txt": "uncommitted\n"})
    gate = start_check(project, start_new_session=True)
    assert wait_until((project.temp_directory / "pid").exists)
    while gate.poll() is None:
        os.killpg(gate.pid, signal.SIGINT)
        time.sleep(0.005)
    stderr = gate.communicate()[1]
    backup = re.search(r"gate: Interrupted\.\n.* saved in (\S+)\.\n$", stderr)[1]
    assert Path(backup, "a.txt").read_text() == "uncommitted\n"
    assert (project.root / "a.txt").read_text() == "uncommitted\nedit\n"


def test_interrupt_terminates_the_workers_of_a_large_change(project):
    project.start({".gate.yml": f"toolchain:\n  test: {HANG}\n", "a.txt": "base\n"})
    project.commit({f"m{n}.py": f"A = {n}\n" for n in range(100)})
    gate = start_check(project, start_new_session=True)
    assert wait_until((project.temp_directory / "pid").exists)
    children = subprocess.run(["pgrep", "-P", str(gate.pid)], capture_output=True).stdout.split()
    os.killpg(gate.pid, signal.SIGINT)  # as Ctrl-C does
    assert gate.communicate(timeout=30)[1].endswith("gate: Interrupted.\n")
    assert children
    assert not any(is_alive(int(child)) for child in children)


def test_checks_in_one_checkout_run_serially(project):
    script = "test ! -e busy; touch busy; sleep 0.5; rm busy"
    project.start({".gate.yml": f"toolchain:\n  test: {script}\n", "a.txt": "base\n"})
    before = project.commit({"a.txt": "head\n"}).get_state()
    gates = [start_check(project), start_check(project)]
    verdicts = [json.loads(gate.communicate(timeout=60)[0])["verdict"] for gate in gates]
    assert verdicts == ["pass", "pass"]
    assert project.get_state() == before


def test_full_disk_is_an_error(shop):
    shop.write({"notes.txt": os.urandom(50_000).hex()})
    before = shop.get_state()
    gate = start_check(
        shop, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
    )
    out, err = gate.communicate(timeout=60)
    assert (gate.returncode, out) == (2, "")
    assert "Traceback" not in err
    assert shop.get_state() == before


def test_unwritable_cache_does_not_affect_the_verdict(project, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    project.start({".gate.yml": "toolchain:\n  test: echo edit >> a.txt\n"}).write({"a.txt": ""})
    assert project.check()["verdict"] == "pass"


def test_crash_is_an_error(shop, monkeypatch):
    monkeypatch.delenv("GATE_DEBUG")
    monkeypatch.setattr("gate.rules.boundaries.evaluate", lambda facts: 1 / 0)
    process = shop.run_check()
    assert (process.exit_code, process.stdout) == (2, "")
    assert "ZeroDivisionError" in process.stderr


def test_ignored_sigchld_does_not_hide_a_failure(project):
    project.start({".gate.yml": "toolchain: {test: grep -q base a.txt}\n", "a.txt": "base\n"})
    project.commit({"a.txt": "head\n"})
    gate = start_check(project, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert json.loads(gate.communicate(timeout=60)[0])["verdict"] == "fail"


@pytest.mark.parametrize("reader", ["cat-file --batch --buffer", "cat-file --batch"])
def test_truncated_git_output_is_an_error(project, monkeypatch, reader):
    name = "a.py" if "--buffer" in reader else "a.txt"  # only source files are read in bulk
    project.start({".gate.yml": "toolchain: {}\n"}).commit({name: "#\n" * 9000 + "{{token}}\n"})
    real_git, shim = shutil.which("git"), project.temp_directory / "bin/git"
    shim.parent.mkdir()
    truncating_command = f'{real_git} "$@" > >(exec dd bs=1 count=9000 status=none; :)'
    dispatch = f'[[ $* == *"{reader}" ]] && exec {truncating_command}'
    shim.write_text(f'#!/bin/bash\n{dispatch}\nexec {real_git} "$@"\n')
    shim.chmod(0o755)
    monkeypatch.setenv("PATH", str(shim.parent), prepend=os.pathsep)
    gate = start_check(project)
    out, err = gate.communicate(timeout=30)
    assert (gate.returncode, out) == (2, "")
    assert err.startswith("gate: git: ")


@pytest.mark.parametrize("redirection", [">&-", ">/dev/full 2>/dev/full"])
def test_unwritable_output_is_an_error(project, monkeypatch, redirection):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    project.start({"a.md": "a\n"}).commit({"a.md": "b\n"})
    script = f"{shlex.join(CHECK)} {redirection}"
    process = subprocess.run(
        ["bash", "-c", script], cwd=project.root, capture_output=True, text=True
    )
    assert process.returncode == 2
    assert "Traceback" not in process.stderr


@pytest.mark.parametrize("corruption", ["rm -f {}", "rm -f {0}; touch {0}"])
def test_corrupt_policy_object_is_an_error(project, corruption):
    project.start({".gate.yml": "boundary: {out_of_scope: [a.md]}\n"}).commit({"a.md": "a\n"})
    oid = project.run_shell("git rev-parse main:.gate.yml").strip()
    project.run_shell(corruption.format(f".git/objects/{oid[:2]}/{oid[2:]}"))
    process = project.run_check("--head", "pr", "--no-run")
    assert (process.exit_code, process.stdout) == (2, "")
    assert "git cannot read the object" in process.stderr


def test_signal_during_a_finalizer_is_not_lost(project):
    project.start({".gate.yml": "toolchain: {test: sleep 20}\n"}).commit({"a.py": "A = 1\n"})
    script = (
        "import signal, gate.cli, gate.cli.check as check\n"
        "class RaisesSignal:\n"
        "    def __del__(self): signal.raise_signal(signal.SIGTERM)\n"
        "run = check.run_subcommand\n"
        "check.run_subcommand = lambda options: not RaisesSignal() or run(options)\n"
        "gate.cli.launch()"
    )
    arguments = [sys.executable, "-c", script, *CHECK[3:]]
    process = subprocess.run(arguments, cwd=project.root, capture_output=True, text=True)
    assert (process.returncode, process.stdout) == (2, "")
    assert process.stderr.endswith("gate: Interrupted.\n")
