"""The gate never alters the checkout, and its verdict applies to the initial snapshot."""

import json
import re
import shlex
import shutil
import sys
from functools import partial
from pathlib import Path

import pytest

from gate.model.request import CheckRequest
from tests.support.project import summarize_findings
from tests.support.running import needs

CHECK = shlex.join([sys.executable, "-m", "gate", "check", "--base", "main", "--format", "json"])
IN_CHECKOUT = 'test "$PWD" = {{outside}}/repo'


def start_project(project, script, files=None):
    policy = json.dumps({"toolchain": {"test": script}})
    return project.start({".gate.yml": policy, "value.txt": "good\n", **(files or {})})


@pytest.mark.parametrize("redirection", ["> gate.log 2>&1", "2>&1 | tee gate.log"])
def test_redirected_log_keeps_the_output_and_is_not_part_of_the_change(project, redirection):
    start_project(project, "echo run >> {{outside}}/runs").commit({"notes.txt": "new\n"})
    project.run_shell(f"{CHECK} {redirection}")
    progress, _, output = (project.root / "gate.log").read_text().partition("\n")
    assert progress.startswith("gate: test on the head")
    assert not json.loads(output)["run"]["uncommitted"]
    assert (project.temp_directory / "runs").read_text() == "run\n"


@pytest.mark.parametrize(
    "edit",
    [
        "echo good > value.txt",
        "git checkout -q main; trap 'git checkout -q pr' EXIT",
        "git update-index --assume-unchanged value.txt; echo good > value.txt",
        "mv value.txt ..; echo good > value.txt; trap 'mv ../value.txt .' EXIT",
        "echo good > value.txt; trap 'echo bad > value.txt; touch value.txt' EXIT",
    ],
    ids=["saved", "undone", "hidden", "moved-back", "undone-and-touched"],
)
def test_fix_made_during_a_run_gives_no_pass_and_no_cached_pass(project, edit):
    script = f"if {IN_CHECKOUT} && test -e ../edit; then {edit}; fi; grep -q good value.txt"
    start_project(project, script).commit({"value.txt": "bad\n"})
    (project.temp_directory / "edit").touch()
    result = project.check()
    assert result["verdict"] == "fail"
    assert "`value.txt` changed while the commands ran" in result["notices"][0]

    (project.temp_directory / "edit").unlink()
    project.run_shell("git update-index --no-assume-unchanged value.txt; git checkout -q value.txt")
    assert project.check()["verdict"] == "fail"


@pytest.mark.parametrize("stage", ["setup", "test"])
def test_file_created_during_a_run_does_not_repair_the_snapshot(project, stage):
    toolchain = {"setup": [], "test": ["test -e $(cat name.txt).csv"]}
    toolchain[stage].insert(0, f"if {IN_CHECKOUT}; then touch new.csv; fi")
    files = {".gate.yml": json.dumps({"toolchain": toolchain}), "name.txt": "old", "old.csv": ""}
    result = project.start(files).commit({"name.txt": "new"}).check()
    assert result["verdict"] == "fail"
    [notice] = result["notices"]
    assert notice.startswith("`new.csv` appeared while the commands ran")
    assert "add it to `.gitignore` to avoid the second run" in notice
    assert (project.root / "new.csv").exists()


def test_stashed_deletion_does_not_pass(project):
    stash = "git stash -q; trap 'git stash pop -q' EXIT"
    start_project(project, f"if {IN_CHECKOUT}; then {stash}; fi; test -e value.txt")
    project.write({"value.txt": None})
    assert project.check()["verdict"] == "fail"


def test_repeated_run_gets_the_ignored_files_that_the_first_run_modified(project):
    script = "grep -q seed dev.db; echo row >> dev.db; echo edit >> value.txt"
    start_project(project, script, {".gitignore": "dev.db\n"}).commit({"a.txt": ""})
    project.write({"dev.db": "seed\n"})
    assert project.check()["verdict"] == "pass"


def test_ignored_input_edited_during_a_run_gets_no_cached_pass(project):
    script = "grep -q good mode.cfg; echo bad > mode.cfg"
    start_project(project, script, {".gitignore": "mode.cfg\n"}).commit({"a.txt": ""})
    project.write({"mode.cfg": "good\n"})
    assert [project.check()["verdict"] for _ in range(2)] == ["pass", "fail"]


def test_linked_worktree_does_not_import_the_main_worktree(project, monkeypatch):
    files = {"src/shop.py": "PRICE = 1\n"}
    start_project(project, "python -c 'import shop; assert shop.PRICE == 1'", files)
    project.run_shell(
        "git worktree add -q --detach ../linked; echo 'PRICE = 2' > ../linked/src/shop.py"
    )
    monkeypatch.setenv("PYTHONPATH", str(project.root / "src"))
    project.root = project.temp_directory / "linked"
    assert summarize_findings(project.check()) == ["test-failed"]


@pytest.mark.parametrize("name", ["out.log", "junit.xml"])
def test_command_output_is_reported_and_does_not_repeat_the_run(project, name):
    start_project(project, f"touch {name}; echo run >> {{{{outside}}}}/runs").commit({"a.txt": ""})
    [notice] = project.check()["notices"]
    assert notice.startswith(f"`{name}` appeared while the commands ran")
    assert (project.temp_directory / "runs").read_text() == "run\n"


def test_setup_that_rewrites_a_lock_file_unchanged_does_not_repeat_the_run(project):
    policy = "toolchain: {setup: touch uv.lock, test: 'echo run >> {{outside}}/runs'}\n"
    project.start({".gate.yml": policy}).commit({"uv.lock": "1\n"})
    assert project.check()["notices"] == []
    assert (project.temp_directory / "runs").read_text() == "run\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
def test_test_that_sets_the_times_of_a_fixture_does_not_repeat_the_run(project):
    script = "touch -t 202001010000 data/page.html; echo run >> {{outside}}/runs"
    start_project(project, script, {"data/page.html": "", "old/a.txt": ""})
    assert project.commit({"old/a.txt": None}).check()["notices"] == []
    assert (project.temp_directory / "runs").read_text() == "run\n"


def test_identical_rewrite_does_not_repeat_the_run_in_a_workflow(project, monkeypatch):
    monkeypatch.setattr("gate.cli.check.CheckRequest", partial(CheckRequest, in_workflow=True))
    start_project(project, "echo good > value.txt; echo run >> {{outside}}/runs")
    assert project.commit({"a.txt": ""}).check()["notices"] == []
    assert (project.temp_directory / "runs").read_text() == "run\n"


def test_staging_and_commits_made_during_a_run_are_preserved(project):
    script = f"if {IN_CHECKOUT}; then git add a.txt; git commit -qm during; git add b.txt; fi"
    start_project(project, script).write({"a.txt": "a\n", "b.txt": "b\n"})
    assert project.check()["verdict"] == "pass"
    assert (
        project.run_shell("git log -1 --format=%s; git status --porcelain") == "during\nA  b.txt\n"
    )


def test_overwritten_uncommitted_content_is_saved(project):
    start_project(project, "echo generated | tee value.txt committed.txt; rm -r drafts")
    project.commit({"committed.txt": "1\n"}).write({"value.txt": "draft\n", "drafts/a.txt": "a\n"})
    notices = "\n".join(project.check()["notices"])
    backup = Path(re.search(r"saved in (\S+)\.", notices)[1])
    saved = {str(p.relative_to(backup)): p.read_text() for p in backup.rglob("*") if p.is_file()}
    assert saved == {"value.txt": "draft\n", "drafts/a.txt": "a\n"}
    assert (project.root / "value.txt").read_text() == "generated\n"


def test_sandbox_has_tags_where_git_defaults_to_reftable(project, monkeypatch):
    start_project(project, "git describe --tags | grep -q ^v1").run_shell("git tag v1")
    project.commit({"a.txt": "a\n"}).run_shell("git checkout -q main")
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    assert project.check("--head", "pr")["verdict"] == "pass"


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_hidden_fix_does_not_make_a_commit_pass(project, flag):
    start_project(project, "grep -q good value.txt").commit({"value.txt": "bad\n"})
    project.run_shell(f"git update-index {flag} value.txt; echo good > value.txt")
    assert project.check()["verdict"] == "fail"
    assert project.check("--head", "pr", "--no-cache")["verdict"] == "fail"


def test_hidden_source_edit_is_reported_as_unchecked(project):
    start_project(project, "exit 0", {"a.py": "A = 1\n", "b.py": "B = 1\n"}).commit({"a.md": ""})
    project.run_shell("git update-index --assume-unchanged a.py b.py; echo 'A = 2' > a.py")
    assert summarize_findings(project.check()) == ["inconclusive a.py"]
    assert summarize_findings(project.check("--head", "pr")) == []


@pytest.mark.parametrize("option", ["--no-sparse-index", "--sparse-index"])
def test_sparse_checkout_runs_on_the_whole_tree(project, option):
    start_project(project, "cmp value.txt other/expected.txt", {"other/expected.txt": "good\n"})
    project.run_shell(f"git sparse-checkout set --cone {option} docs; echo new > notes.txt")
    assert project.check()["verdict"] == "pass"
    project.write({"value.txt": "bad\n"})
    assert summarize_findings(project.check()) == ["test-failed"]


def test_merge_in_progress_in_a_sparse_checkout_deletes_nothing(project):
    start_project(project, "grep -q 2 other/a.txt", {"other/a.txt": "1\n"})
    project.commit({"notes.txt": "new\n"}).run_shell("git checkout -q main")
    project.commit({"other/a.txt": "2\n"}).run_shell(
        "git checkout -q pr; git sparse-checkout set docs"
    )
    project.run_shell("git merge -q --no-commit --no-ff main")
    assert project.check()["verdict"] == "pass"


@pytest.fixture
def superproject(project):
    """A project whose test reads `library/value.txt`, in a submodule."""
    start_project(project, "grep -q good library/value.txt").run_shell("""
        git init -q -b main ../library; cd ../library
        echo good > value.txt; git add .; git commit -qm one; cd ../repo
        git -c protocol.file.allow=always submodule add -q ../library library
        git commit -qm library; git branch -f main
    """)
    return project


def update_submodule(project, text):
    project.run_shell(f"cd library; echo {text} > value.txt; git commit -qam two")
    return project.commit()


@pytest.mark.parametrize(("text", "expected"), [("good too", []), ("bad", ["test-failed"])])
def test_each_side_runs_with_its_submodule_commit(superproject, text, expected):
    assert summarize_findings(update_submodule(superproject, text).check()) == expected


def test_submodule_commit_of_the_base_is_fetched(superproject):
    superproject.run_shell("""
        cd ../library; echo bad > value.txt; git commit -qam two; cd ../repo
        rm -rf library .git/modules; git clone -q --depth=1 file://$PWD/../library library
    """)
    assert summarize_findings(superproject.commit().check()) == ["test-failed"]


def test_stale_submodule_does_not_undo_a_committed_update(superproject):
    update_submodule(superproject, "bad").run_shell("git -C library checkout -q HEAD~")
    assert summarize_findings(superproject.check()) == ["test-failed", "inconclusive library"]
    assert summarize_findings(superproject.check("--head", "pr")) == ["test-failed"]


def test_uncommitted_submodule_edit_is_reported_and_not_used(superproject):
    update_submodule(superproject, "bad").write({"library/value.txt": "good\n"})
    assert summarize_findings(superproject.check()) == ["test-failed", "inconclusive library"]


def test_untracked_source_in_a_submodule_is_reported_and_not_used(superproject):
    superproject.commit({"check.sh": "test -e library/new.py"}).write({"library/new.py": ""})
    result = superproject.check(policy={"toolchain": {"test": "test ! -e check.sh || sh check.sh"}})
    assert summarize_findings(result) == ["test-failed", "inconclusive library"]


def test_update_of_an_uninitialized_submodule_is_unchecked(superproject):
    update_submodule(superproject, "bad").run_shell("git submodule deinit -q library")
    assert "inconclusive library" in summarize_findings(
        superproject.check(policy={"toolchain": {"test": ":"}})
    )


@pytest.fixture
def lfs_project(project):
    """A project whose test reads `data.bin`, stored in Git LFS. Its remote does not exist."""
    start_project(project, "grep -q good data.bin").run_shell("""
        git lfs install --local; git lfs track data.bin; git remote add origin ../missing
        echo good > data.bin; git add -A; git commit -qm data; git branch -f main
    """)
    return project


def replace_with_pointer(project):
    project.run_shell("git cat-file blob HEAD:data.bin > data.bin; git add data.bin")


def delete_lfs_object(project, revision):
    oid = re.search(r"sha256:(\w+)", project.run_shell(f"git cat-file blob {revision}:data.bin"))[1]
    project.run_shell(f"rm .git/lfs/objects/*/*/{oid}")


@needs("git-lfs")
@pytest.mark.parametrize(("text", "expected"), [("good too", []), ("bad", ["test-failed"])])
def test_each_side_runs_with_its_lfs_content(lfs_project, text, expected):
    assert summarize_findings(lfs_project.commit({"data.bin": text}).check()) == expected
    replace_with_pointer(lfs_project)
    assert summarize_findings(lfs_project.check("--no-cache")) == expected


@needs("git-lfs")
def test_changed_lfs_file_without_its_object_is_unchecked(lfs_project):
    replace_with_pointer(lfs_project.commit({"data.bin": "bad"}))
    delete_lfs_object(lfs_project, "pr")
    assert summarize_findings(lfs_project.check(policy={"toolchain": {"test": ":"}})) == [
        "inconclusive data.bin"
    ]


@needs("git-lfs")
def test_base_without_its_lfs_object_does_not_hide_a_failure(lfs_project):
    delete_lfs_object(lfs_project.commit({"data.bin": "bad"}), "main")
    assert "inconclusive data.bin" in summarize_findings(lfs_project.check())


@needs("git-lfs")
def test_lfs_repository_is_checked_without_git_lfs(lfs_project, monkeypatch):
    lfs_project.commit({"data.bin": "bad"})
    programs = lfs_project.temp_directory / "bin"
    programs.mkdir()
    for name in ("git", "bash", "grep"):
        (programs / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(programs))
    assert summarize_findings(lfs_project.check("--head", "pr")) == ["test-failed"]


def test_build_output_that_a_discarded_run_overwrites_is_restored(project):
    edit = f"if {IN_CHECKOUT}; then echo bad | tee value.txt > dist/value.txt; fi"
    start_project(project, f"{edit}; grep -q good dist/value.txt", {".gitignore": "dist/\n"})
    project.commit({"value.txt": "good too\n", "dist/value.txt": "good too\n"})
    assert project.check()["verdict"] == "pass"


def test_failure_without_overwritten_build_output_names_that_output(project, monkeypatch):
    monkeypatch.setattr("gate.execution.sandbox.inventory._MAX_BACKUP_FILES", 0)
    edit = f"if {IN_CHECKOUT}; then echo bad | tee value.txt > dist/value.txt; fi"
    start_project(project, f"{edit}; grep -q good dist/value.txt", {".gitignore": "dist/\n"})
    project.commit({"value.txt": "good too\n", "dist/value.txt": "good too\n"})
    assert "inconclusive dist" in summarize_findings(project.check())


def test_base_keeps_the_ignored_files_of_an_updated_submodule(superproject):
    superproject.run_shell("echo local.txt > .git/modules/library/exclude")
    superproject.run_shell(
        "git -C library config core.excludesFile $PWD/.git/modules/library/exclude"
    )
    superproject.write({"library/local.txt": ""})
    command = "test -e library/local.txt && grep -q good library/value.txt"
    result = update_submodule(superproject, "bad").check(policy={"toolchain": {"test": command}})
    assert summarize_findings(result) == ["test-failed"]
