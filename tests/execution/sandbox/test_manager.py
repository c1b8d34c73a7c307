"""A sandbox gets none of the head's output from the checkout, and cannot modify the checkout."""

import os
import tempfile

import pytest

from gate.execution.sandbox.untracked_files import SMALL_FILE_BYTES
from tests.support.project import summarize_findings

BREAKING_EDIT = [["src/shop/cart.py", "sum(prices)", "sum(prices[1:])"]]
RATE_TEST = """\
from pathlib import Path

from shop.tax import RATE


def test_rate():
    saved = Path("rate.txt")
    if not saved.exists():
        saved.write_text(str(RATE))
    assert saved.read_text() == "20"
"""


def test_global_install_runs_for_each_side_and_is_restored_for_the_head(project):
    setup = "  setup: cp requirements.txt {{outside}}/installed\n"
    test = "def test_rates():\n    assert open('{{outside}}/installed').read() == 'rates==1'\n"
    files = {"requirements.txt": "rates==1", "tests/test_rates.py": test}
    project.start(files, starter="shop", append={".gate.yml": setup})
    result = project.commit({"requirements.txt": "rates==2"}).check()
    assert summarize_findings(result, "test-failed") == ["test-failed tests/test_rates.py:1"]
    assert (project.temp_directory / "installed").read_text() == "rates==2"


def test_output_of_current_or_earlier_head_run_does_not_fail_the_base(project):
    files = {"tests/test_tax.py": RATE_TEST}
    project.start(files, starter="shop", append={".gitignore": "rate.txt\n"})
    project.commit(edit=[["src/shop/tax.py", "20", "21"]])
    for _ in range(2):
        assert summarize_findings(project.check("--no-cache")) == [
            "test-failed tests/test_tax.py:6"
        ]
        assert (project.root / "rate.txt").read_text() == "21"


def test_large_ignored_file_is_copied_into_the_sandbox(project):
    test = 'test -s dev.db; test "$PWD" = {{outside}}/repo || echo > dev.db; python -m pytest -q'
    files = {".gate.yml": f"toolchain:\n  test: {test}\n"}
    project.start(files, starter="shop", append={".gitignore": "dev.db\n"})
    project.write({"dev.db": bytes(3 * SMALL_FILE_BYTES)})
    assert summarize_findings(project.commit(edit=BREAKING_EDIT).check()) == [
        "test-failed tests/test_cart.py:4"
    ]
    assert (project.root / "dev.db").stat().st_size == 3 * SMALL_FILE_BYTES


def test_base_build_does_not_write_into_the_packages_of_the_checkout(project):
    generated = "node_modules/client/schema.txt"
    policy = f"toolchain:\n  build: cp schema.txt {generated}\n  test: grep -q base {generated}\n"
    project.start({".gate.yml": policy, ".gitignore": "node_modules/\n", "schema.txt": "base"})
    project.commit({"schema.txt": "head", generated: "stale"})
    project.write({"schema.txt": "uncommitted"})  # so that the head runs in a sandbox too
    result = project.check("--head", "pr")
    assert summarize_findings(result) == ["test-failed"]
    assert (project.root / generated).read_text() == "stale"


def test_absolute_symlink_into_the_checkout_points_into_the_sandbox(project):
    test = 'test "$PWD" = {{outside}}/repo || echo edited > link; grep -q old value.txt'
    files = {".gate.yml": f"toolchain:\n  test: {test}\n", ".gitignore": "link\ndata\n"}
    project.start(files | {"value.txt": "old", "data": "original"}).commit({"value.txt": "new"})
    (project.root / "link").symlink_to(project.root / "data")
    assert summarize_findings(project.check()) == ["test-failed"]
    assert (project.root / "data").read_text() == "original"


def test_ignored_file_that_would_fill_the_disk_is_omitted_and_reported(project, monkeypatch):
    monkeypatch.setattr("gate.execution.sandbox.untracked_files._RESERVED_BYTES", 2**60)
    project.start(starter="shop", append={".gitignore": "dev.db\n"})
    project.write({"dev.db": bytes(SMALL_FILE_BYTES)})
    assert "inconclusive dev.db" in summarize_findings(project.commit(edit=BREAKING_EDIT).check())


@pytest.mark.parametrize(("target", "file"), [("data/a.txt", "link"), ("data", "link/a.txt")])
def test_sandbox_cannot_modify_files_outside_the_checkout_through_a_link(project, target, file):
    test = f'test "$PWD" = {{{{outside}}}}/repo || echo edited > {file}; grep -q old value.txt'
    files = {".gate.yml": f"toolchain:\n  test: {test}\n", ".gitignore": "link\n"}
    project.start(files | {"value.txt": "old"}).commit({"value.txt": "new"})
    project.write({"../data/a.txt": "original"})
    (project.root / "link").symlink_to(project.temp_directory / target)
    assert summarize_findings(project.check()) == ["test-failed"]
    assert (project.temp_directory / "data/a.txt").read_text() == "original"


def test_base_does_not_share_the_cache_of_golangci_lint(project, monkeypatch):
    monkeypatch.setenv("GOLANGCI_LINT_CACHE", str(project.temp_directory / "lint-cache"))
    lint = 'echo "$GOLANGCI_LINT_CACHE" >> {{outside}}/caches; false'
    project.start({".gate.yml": f"toolchain:\n  lint: '{lint}'\n"}).commit({"a.go": "package a\n"})

    project.check()

    head_cache, base_cache = (project.temp_directory / "caches").read_text().split()
    assert head_cache != base_cache


def test_sandbox_leaves_room_for_the_path_of_a_unix_socket(project):
    command = "echo $TMPDIR > {{outside}}/directory; test ! -f a.py"
    project.start({".gate.yml": f"toolchain:\n  lint: {command}\n"}).commit({"a.py": "A = 1\n"})

    project.check()

    directory = (project.temp_directory / "directory").read_text().strip()
    assert 0 < len(directory) - len(os.path.realpath(tempfile.gettempdir())) <= 25
