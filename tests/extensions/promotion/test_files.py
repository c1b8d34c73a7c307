"""No file makes verification crash, hang or read outside the bundle."""

import hashlib
import os
import subprocess
import sys

import pytest

from gate.extensions.promotion.files import DirectoryStorage
from gate.extensions.promotion.verify import verify_bundle


@pytest.fixture
def directory(bundle, tmp_path):
    return bundle.write(tmp_path / "bundle")


def get_single_error(directory):
    [error] = verify_bundle(DirectoryStorage(directory)).errors
    return error


def replace_with_symlink(path, target):
    path.symlink_to(path.rename(target))


@pytest.mark.parametrize("name", ["..rubric.md", "a\\b.md", "règle 1.md"])
def test_accepts_unusual_file_names(bundle, tmp_path, name):
    bundle.edit({"inputs.5": {"role": "x", **bundle.add_file(name)}})
    assert verify_bundle(DirectoryStorage(bundle.write(tmp_path))).result == "pass"


@pytest.mark.parametrize(
    ("path", "error"),
    [
        ("runs", '"runs" is not a regular file'),
        ("missing.md", '"missing.md" does not exist'),
        ("\ud800", "does not exist"),
        ("a" * 300, "cannot be read"),
    ],
    ids=["directory", "missing", "unencodable", "long"],
)
def test_rejects_path_that_is_not_a_file(bundle, tmp_path, path, error):
    assert error in get_single_error(bundle.edit({"inputs.4.path": path}).write(tmp_path))


@pytest.mark.parametrize("name", ["manifest.json", "checks/route-1.json"])
def test_does_not_open_fifo(directory, name):
    (directory / name).unlink()
    os.mkfifo(directory / name)
    assert "is not a regular file" in get_single_error(directory)


@pytest.mark.parametrize("name", ["manifest.json", "set.json"])
def test_does_not_read_symlinked_file(directory, tmp_path, name):
    replace_with_symlink(directory / name, tmp_path / "outside.json")
    (tmp_path / "outside.json").write_text('{"cases": [{"id": "private"}]}')
    assert "is a symbolic link" in get_single_error(directory)


@pytest.mark.parametrize(
    ("name", "target", "result"),
    [
        ("notes", "bundle/real", "invalid"),
        ("a\\b", "outside", "invalid"),
        ("a\\b", "bundle/real", "pass"),
    ],
)
def test_reports_symlinked_directory(bundle, tmp_path, name, target, result):
    bundle.edit({"inputs.5": {"role": "notes", **bundle.add_file(f"{name}/note.md")}})
    directory = bundle.write(tmp_path / "bundle")
    replace_with_symlink(directory / name, tmp_path / target)
    verification = verify_bundle(DirectoryStorage(directory))
    assert verification.result == result
    [problem] = [*verification.errors, *verification.warnings]
    assert "symbolic link" in problem


def test_reports_permission_error(directory):
    (directory / "rubric.md").chmod(0)
    command = [sys.executable, "-m", "gate", "evidence", "verify", directory]
    if os.geteuid() == 0:  # these capabilities let root read every file
        command = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *command]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert '"rubric.md" cannot be read: Permission denied' in process.stdout
    assert process.returncode == 1


def test_reports_converted_line_endings(directory):
    (directory / "rubric.md").write_bytes(b"rubric.md\r\n")
    assert '"rubric.md" had its line ends converted' in get_single_error(directory)


def test_reports_git_lfs_pointer(directory):
    digest = hashlib.sha256((directory / "rubric.md").read_bytes()).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 10\n"
    (directory / "rubric.md").write_text(pointer)
    assert '"rubric.md" is a Git LFS pointer' in get_single_error(directory)
