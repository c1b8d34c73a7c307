import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.git.changes import find_revisions, gather_change
from gate.git.repository import open_repository
from gate.pipeline import REGISTRY
from tests.support.project import Project

TEN_LINES = "".join(f"line {n}\n" for n in range(10))


@contextmanager
def open_change(project, directory="."):
    with open_repository(project.root / directory) as repository:
        yield gather_change(repository, find_revisions(repository, "main", None), REGISTRY.roles)


def summarize_files(project):
    with open_change(project) as change:
        return sorted(file.summarize() for file in change.files)


def test_reports_one_entry_per_changed_file(project):
    project.start(
        {"old": TEN_LINES, "removed": "x\n", "script": "y\n", "file": "z\n", "a.png": b"\0a"}
    )
    project.commit(
        {"removed": None, "a.png": b"\0b"},
        shell="git mv old new; chmod +x script; rm file; ln -s /etc/passwd file",
    )
    project.run_shell(f"git update-index --add --cacheinfo 160000,{'1' * 40},sub; mkdir sub")
    project.run_shell("git commit -qm submodule")
    assert summarize_files(project) == [
        "a.png (modified)",
        "file (modified, +1 -1)",
        "old -> new (renamed)",
        "removed (deleted, +0 -1)",
        "script (modified)",
        "sub (added, +1 -0)",
    ]
    with open_change(project) as change:
        assert change.head.read("file") == b"/etc/passwd"
        assert change.by_path["a.png"].is_binary


@pytest.mark.parametrize(
    "name", ['é "q" x', "line\nbreak", "-dash", ":(top)x", "tab\there", os.fsdecode(b"\xff")]
)
@pytest.mark.parametrize("committed", [True, False])
def test_supports_any_file_name(project, name, committed):
    project.start({"README": ""}).write({name: "one\n"})
    if committed:
        project.commit()
    with open_change(project) as change:
        assert [(file.path, file.get_added_lines()) for file in change.files] == [
            (name, {1: "one"})
        ]
        assert change.head.read(name) == b"one\n"
        assert change.head.find_files_containing(["one"]) == [name]


def test_only_lf_ends_a_line(project):
    project.start({"f": "a\r\n"}).commit({"f": "a\r\nb\rc\x0c\x1e@@ -1 +1 @@\r\nindex 1..2\n"})
    with open_change(project) as change:
        assert change.files[0].get_added_lines() == {2: "b\rc\x0c\x1e@@ -1 +1 @@", 3: "index 1..2"}


def test_ignores_git_settings_and_attributes(project, monkeypatch):
    project.start({"a/f": TEN_LINES})
    project.commit(
        {"a/f": TEN_LINES.replace("3", "x").replace("5", "y"), ".gitattributes": "* -diff"}
    )
    for setting in (
        "diff.noprefix true", "color.ui always", "diff.external false", "diff.context 9",
        "diff.interHunkContext 9", "diff.relative true", "status.showUntrackedFiles no",
        "core.bigFileThreshold 1", "core.abbrev 4",
    ):  # fmt: skip
        project.run_shell(f"git config {setting}")
    project.write({"untracked": "u\n"})
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u9")
    monkeypatch.setenv("GIT_INDEX_FILE", "/nowhere")
    with open_change(project, "a") as change:
        assert change.by_path["a/f"].added_line_numbers == {4, 6}
        assert change.by_path["untracked"].added_line_numbers == {1}


def test_snapshot_does_not_modify_repository(project):
    project.start({"kept": "1\n", "removed": "2\n", ".gitignore": "ignored\n"})
    project.write({"kept": "staged\n", "removed": None, "new": "3\n", "ignored": "4\n"})
    project.run_shell("git add kept; echo unstaged > kept; git init -q nested")
    checksum_command = "find .git -type f | sort | xargs cksum"
    before = project.run_shell(checksum_command)
    assert summarize_files(project) == [
        "kept (modified, +1 -1)",
        "new (added, +1 -0)",
        "removed (deleted, +0 -1)",
    ]
    assert project.run_shell(checksum_command) == before


trees = st.dictionaries(
    st.sampled_from(["a", "b c", "d/e", "d/é"]),
    st.lists(st.sampled_from(["x", "y", "", "@@ -1 +1 @@", "z\r", "+"]), max_size=9).map("\n".join),
)


@settings(max_examples=20)
@given(trees, trees)
def test_matches_git_numstat_on_random_trees(before, after):
    with tempfile.TemporaryDirectory() as directory:
        project = Project(Path(directory)).start(before).commit(dict.fromkeys(before) | after)
        lines = project.run_shell("git -c core.quotePath=off diff --numstat -M main").splitlines()
        with open_change(project) as change:
            actual = [
                [str(len(file.added_line_numbers)), str(len(file.removed_line_numbers))]
                for file in change.files
            ]
            assert actual == [line.split("\t")[:2] for line in lines]
            for file in (file for file in change.files if file.old and file.new):
                old, new = (version.read_bytes().splitlines() for version in (file.old, file.new))
                for number, text in enumerate(old, 1):
                    new_number = file.map_old_line(number)
                    if new_number is None:
                        assert number in file.removed_line_numbers
                    else:
                        assert new[new_number - 1] == text


def test_counts_rename_once(project):
    project.start({"a.py": TEN_LINES})
    result = project.commit(shell="git mv a.py b.py").check("--no-run")
    assert result["findings"][0]["evidence"] == "1 file changed: b.py"
    assert "1 changed file" in result["dimensions"]["scope"]["evidence"]


@pytest.mark.parametrize("extra_term_count", [0, 5000])
def test_search_result_is_independent_of_term_count(project, extra_term_count):
    files = {"a.py": "x = a.b(é)\n", "b.py": "x = axb(é)\n", "c.bin": b"\0\xff a.b(\xc3\xa9)"}
    project.start({**files, "d.md": "a.b(é)"}).commit()
    texts = ["a.b(é)", " ", *(f"absent {n}" for n in range(extra_term_count))]

    with open_change(project) as change:
        paths = change.base.find_files_containing(texts, lambda path: not path.endswith(".md"))

    assert paths == ["a.py", "c.bin"]


def test_searches_for_text_that_ends_a_quoted_regex(project):
    text = "throw new \\Exception(implode("
    project.start({"a.php": f"{text}\n", "b.php": "throw\n"}).commit()

    with open_change(project) as change:
        assert change.base.find_files_containing([text]) == ["a.php"]
        assert "a.php" in change.base.find_word_candidates([text])
