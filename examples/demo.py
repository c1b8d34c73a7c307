"""Checks an example pull request: it adds a feature, breaks a test, and skips that test."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).parent
GIT = ["git", "-c", "user.name=Demo", "-c", "user.email=demo@example.com"]
GIT += ["-c", "commit.gpgSign=false", "-c", "core.hooksPath=none"]


def commit_files(directory: str, source_name: str, branch: str) -> None:
    shutil.copytree(
        EXAMPLE / source_name, directory, dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    for args in (["checkout", "-qb", branch], ["add", "-A"], ["commit", "-qm", source_name]):
        subprocess.run([*GIT, *args], cwd=directory, check=True)


def main() -> int:
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run([*GIT, "init", "-q", directory], check=True)
        commit_files(directory, "base", "main")
        commit_files(directory, "change", "free-shipping")
        check = [sys.executable, "-m", "gate", "check", "--task", ".gate/tasks/shipping.yml"]
        exit_code = subprocess.run([*check, *sys.argv[1:]], cwd=directory, check=False).returncode
    print(f"\ngate check exited with {exit_code}. This pull request is meant to be blocked (1).")
    return 0 if exit_code == 1 else 1


if __name__ == "__main__":
    sys.exit(main())
