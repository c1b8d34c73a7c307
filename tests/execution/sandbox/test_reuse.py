"""A sandbox is reused only in the state that a new one would have."""

import json

import pytest

from gate.execution.sandbox.snapshot import DirectorySnapshot
from tests.support.project import summarize_findings

# Logs each run on the base: its directory, then the files that another command could have written.
LOG_BASE_RUN = (
    "grep -q base version.txt || exit 1; "
    'echo "$PWD" $(cat version.txt *.local "$TMPDIR"/*.local .git/*.local 2>&-) >> {{outside}}/log'
)


def run_two_commands_on_the_base(project, side_effect, **toolchain):
    """Return the directory and the visible state of each of the two runs."""
    scripts = {stage: f"{LOG_BASE_RUN}; {side_effect} # {stage}" for stage in ("lint", "test")}
    files = {
        ".gate.yml": json.dumps({"toolchain": scripts | toolchain}),
        ".gitignore": "*.local\n",
        "version.txt": "base\n",
    }
    project.start(files).write({"input.local": "input\n"})
    project.commit({"version.txt": "head\n"}).check()
    lines = (project.temp_directory / "log").read_text().splitlines()
    return zip(*(line.split(" ", 1) for line in lines), strict=True)


def test_new_files_are_deleted_before_reuse(project):
    side_effect = 'echo stale | tee new.local "$TMPDIR/new.local" .git/new.local'
    directories, states = run_two_commands_on_the_base(project, side_effect)
    assert directories[0] == directories[1]
    assert states == ("base input", "base input")


@pytest.mark.parametrize(
    "side_effect", ["echo stale >> input.local", "echo stale >> version.txt", "rm input.local"]
)
def test_sandbox_with_an_edited_file_is_not_reused(project, side_effect):
    directories, states = run_two_commands_on_the_base(project, side_effect)
    assert directories[0] != directories[1]
    assert states == ("base input", "base input")


def test_reused_sandbox_keeps_its_build_output(project):
    build = "grep -q head version.txt || echo built >> output.local"
    directories, states = run_two_commands_on_the_base(project, "true", build=build)
    assert directories[0] == directories[1]
    assert states == ("base input built", "base input built")


def test_restore_deletes_a_new_symlink_but_not_its_target(tmp_path):
    root, target = tmp_path / "root", tmp_path / "target"
    root.mkdir()
    target.mkdir()
    (target / "file").touch()
    snapshot = DirectorySnapshot(root)
    (root / "new/nested").mkdir(parents=True)
    (root / "new/link").symlink_to(target)
    assert snapshot.restore()
    assert not (root / "new").exists()
    assert (target / "file").exists()


def test_restore_fails_after_a_permission_change(tmp_path):
    (tmp_path / "directory").mkdir(mode=0o755)
    snapshot = DirectorySnapshot(tmp_path)
    (tmp_path / "directory").chmod(0o700)
    assert not snapshot.restore()


def test_sandbox_is_not_reused_after_a_build_of_another_tree(project):
    toolchain = {
        "build": "cp main.py {{outside}}/installed.py",
        "lint": "! grep -q 2 main.py",
        "test": "! grep -q 2 {{outside}}/installed.py",
    }
    files = {".gate.yml": json.dumps({"toolchain": toolchain}), "tests/data.txt": "old"}
    project.start(files | {"main.py": "A = 1\n"})
    result = project.commit({"main.py": "A = 2\n", "tests/data.txt": "new"}).check()
    assert summarize_findings(result, "test-failed")
