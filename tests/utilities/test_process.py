import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gate.support import process
from gate.support.process import ShellRunner
from tests.support.processes import is_alive, wait_until


def run_script(script, timeout=20, **environment):
    return ShellRunner({**os.environ, **environment}).run(script, Path.cwd(), timeout)


def test_fails_on_error_in_pipeline_or_earlier_line():
    assert run_script("false | cat").exit_code == 1
    assert run_script("false\ntrue").exit_code == 1


def test_timeout_kills_process_group():
    result = run_script("(trap '' TERM; sleep 300) & echo $!; wait", timeout=0.5)
    assert result.timed_out
    assert not is_alive(int(result.output))


def test_kills_background_child_without_waiting():
    result = run_script("sleep 300 & echo $!")
    assert (result.exit_code, result.timed_out) == (0, False)
    assert not is_alive(int(result.output))


def test_truncates_middle_of_long_output(monkeypatch):
    monkeypatch.setattr(process, "MAX_OUTPUT_BYTES", 200_000)
    result = run_script("echo first; seq 500000; echo last")
    assert result.is_truncated
    assert len(result.output) <= 200_000
    assert result.output.startswith("first\n")
    assert result.output.endswith("500000\nlast\n")


def test_removes_secrets_and_runner_variables_from_environment():
    removed_variables = {
        "INPUT_GITHUB-TOKEN": "gate-token-value",
        "COPIED": "https://x:gate-token-value@example.com",
        "GATE_MODEL_KEY": "model-key-value",
        "OPENAI_API_KEY": "model-key-value",
        "GITHUB_ENV": "/file",
        "ACTIONS_ID_TOKEN_REQUEST_URL": "https://example.com",
    }
    names = {
        line.split("=")[0]
        for line in run_script("env", KEPT="1", **removed_variables).output.split("\n")
    }
    assert "KEPT" in names
    assert not names & {*removed_variables, "GITHUB_TOKEN"}


START_DAEMON = """
setsid env -i sh -c 'trap "" TERM; echo $$ > pid; exec sleep 300' > /dev/null 2>&1 &
until test -s pid; do sleep 0.01; done; cat pid
"""


def test_kills_a_daemon_in_another_session_but_not_that_of_another_command(tmp_path):
    shell = ShellRunner(os.environ)
    kept_pid = int(shell.run(START_DAEMON, tmp_path, 20, daemon_label="setup").output)
    try:
        assert not is_alive(int(shell.run(f"rm pid; {START_DAEMON}", tmp_path, 20).output))
        assert Path(f"/proc/{kept_pid}/cmdline").read_bytes()
    finally:
        shell.terminate_daemons()
    assert not is_alive(kept_pid)


def test_daemon_runs_until_the_concurrent_commands_exit(tmp_path):
    shell = ShellRunner(os.environ)
    script = "touch started; until test -e done; do sleep 0.01; done; cat /proc/$(cat pid)/cmdline"
    with ThreadPoolExecutor(1) as executor:
        concurrent = executor.submit(shell.run, script, tmp_path, 20)
        assert wait_until((tmp_path / "started").exists)
        pid = int(shell.run(START_DAEMON, tmp_path, 20).output)
        (tmp_path / "done").touch()
        assert "sleep" in concurrent.result().output
    assert not is_alive(pid)
