"""A terminal shows what a slow command is doing, and keeps only the result."""

import os
import pty
import subprocess
from contextlib import suppress


def test_terminal_shows_the_running_command_and_then_erases_it(project):
    project.start({".gate.yml": "toolchain: {test: sleep 1.5}\n"}).commit({"a.txt": "a\n"})
    controller, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    command = ["gate", "check", "--base", "main"]
    with subprocess.Popen(
        command, cwd=project.root, env=environment, stdout=terminal, stderr=terminal
    ):
        os.close(terminal)
        output = b""
        with suppress(OSError):  # Linux reports the end of the output as an error.
            while chunk := os.read(controller, 4096):
                output += chunk
    os.close(controller)
    progress, _, result = output.decode().rpartition("\r\x1b[K")
    assert "test on the head: sleep 1.5" in progress
    assert "Passed" in result.partition("\n")[0]
    assert "test on the head" not in result
