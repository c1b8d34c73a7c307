"""Real git repositories for tests, built from the starters in `cases/projects.yml`."""

import contextlib
import io
import json
import os
import random
import string
import subprocess
import zlib
from pathlib import Path
from typing import NamedTuple

import yaml

from gate.cli import main

ROOT = Path(__file__).parents[2]
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
STARTERS = yaml.safe_load((ROOT / "tests/cases/projects.yml").read_text("utf-8"))
FAST_PYTEST_VARIABLE = "GATE_TEST_PYTEST_OPTIONS"
"""Read by `fast_pytest.pth`."""
_UNUSED_PYTEST_PLUGINS = (
    "debugging doctest faulthandler legacypath logging pastebin recwarn setuponly setupplan "
    "stepwise threadexception unittest unraisableexception"
)
FAST_PYTEST_OPTIONS = " ".join(f"-pno:{name}" for name in _UNUSED_PYTEST_PLUGINS.split())
_COMMIT_ALL = "git add -A && git -c maintenance.auto=false commit -q --allow-empty"


def generate_github_token(seed):
    """Return a well-formed GitHub token: 30 random base-62 digits and their checksum."""
    digits = string.digits + string.ascii_uppercase + string.ascii_lowercase
    body = "".join(random.Random(seed).choices(digits, k=30))
    checksum = zlib.crc32(body.encode())
    return "ghp_" + body + "".join(digits[checksum // 62**n % 62] for n in range(5, -1, -1))


GATE_TOKEN, LEAKED_TOKEN = generate_github_token(1), generate_github_token(2)


class CliResult(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str


def run_gate(*arguments, cwd):
    """Run the CLI in this process, which avoids the interpreter's start-up time."""
    stdout, stderr = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with (
        contextlib.chdir(cwd),
        contextlib.redirect_stdout(stdout),
        contextlib.redirect_stderr(stderr),
    ):
        exit_code = main([str(argument) for argument in arguments])
    stdout.seek(0)
    return CliResult(exit_code, stdout.read(), stderr.getvalue())


def summarize_findings(result, rule=None):
    """Return each finding except notes as `RULE PATH:LINE`, optionally only those of `rule`."""
    summaries = []
    for finding in result["findings"]:
        if finding["level"] != "note" and rule in (None, finding["rule"]):
            location = ":".join(str(finding[key]) for key in ("path", "line") if finding[key])
            summaries.append(f"{finding['rule']} {location}" if location else finding["rule"])
    return summaries


def _enable_required_plugins(*contents):
    """Undo `FAST_PYTEST_OPTIONS` if `contents` may need one of the plugins that it disables."""
    text = str(contents)
    if any(word in text for word in ("TestCase", "unittest", "doctest")):
        os.environ.pop(FAST_PYTEST_VARIABLE, None)


class Project:
    """A repository in `temp_directory/repo`. `start` commits `main` and checks out `pr`."""

    def __init__(self, temp_directory):
        self.temp_directory = temp_directory
        self.root = temp_directory / "repo"
        self.root.mkdir(parents=True)

    def start(self, files=None, starter=None, **step):
        self.run_shell("git init -q -b main --template=")
        self.write({**(STARTERS[starter] if starter else {}), **(files or {})})
        self.apply(**step)
        self.run_shell(f"{_COMMIT_ALL} -m base && git checkout -q -b pr")
        return self

    def commit(self, files=None, **step):
        self.write(files or {})
        self.apply(**step)
        self.run_shell(f"{_COMMIT_ALL} -m change")
        return self

    def apply(self, write=None, append=None, edit=(), shell=None):
        self.write(write or {})
        _enable_required_plugins(append, edit, shell)
        for name, text in (append or {}).items():
            with (self.root / name).open("a", encoding="utf-8", newline="") as file:
                file.write(self.expand_placeholders(text))
        for name, old, new in edit:
            text = (self.root / name).read_text("utf-8")
            assert old in text, f"{name} does not contain {old!r}"
            self.write({name: text.replace(old, new, 1)})
        if shell:
            self.run_shell(self.expand_placeholders(shell))

    def write(self, files):
        """Each value is text, bytes, or None to delete the file."""
        _enable_required_plugins(files)
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(
                content
                if isinstance(content, bytes)
                else self.expand_placeholders(content).encode()
            )

    def expand_placeholders(self, text):
        return text.replace("{{token}}", LEAKED_TOKEN).replace(
            "{{outside}}", str(self.temp_directory)
        )

    def run_shell(self, script):
        process = subprocess.run(["bash", "-ec", script], cwd=self.root, capture_output=True)
        assert process.returncode == 0, f"{script}: {os.fsdecode(process.stderr)}"
        return os.fsdecode(process.stdout)

    def get_state(self):
        """Return the repository state that a check must not modify."""
        return self.run_shell(
            "git status --porcelain -b -uall; git diff HEAD; git worktree list; git for-each-ref"
        )

    def run_gate(self, *arguments):
        return run_gate(*arguments, cwd=self.root)

    def run_check(self, *arguments, task=None, description=None, policy=None):
        """`task` and `policy` are mappings, written to files outside the repository."""
        command = ["check", "--base", "main", "--format", "json", *arguments]
        for option, name, content in (
            ("--task", "task.yml", task and yaml.safe_dump(task, allow_unicode=True)),
            ("--policy", "policy.yml", policy and yaml.safe_dump(policy)),
            ("--description", "description.md", description),
        ):
            if content is not None:
                (self.temp_directory / name).write_bytes(self.expand_placeholders(content).encode())
                command += [option, self.temp_directory / name]
        return self.run_gate(*command)

    def check(self, *arguments, **inputs):
        """Return the JSON result of `gate check`. Fail if it exits with an error."""
        process = self.run_check(*arguments, **inputs)
        assert process.exit_code in (0, 1), process.stderr
        return json.loads(process.stdout)
