"""The run cache replays only results that a new run would reproduce."""

import json
import os
import re
from pathlib import Path

import pytest

from gate.model.request import CheckRequest
from gate.pipeline import run_check
from tests.support.project import summarize_findings

# Writes a JUnit report in which `test_NAME` fails if `NAME.txt` or `NAME.local` contains "bad".
TEST_SCRIPT = """\
mkdir -p reports
for name in a b; do
  failure=$(! grep -qs bad $name.txt $name.local || echo '<failure message="bad"/>')
  echo "<testcase classname='suite' name='test_$name'>$failure</testcase>"
done | sed '1i<testsuite>' | sed '$a</testsuite>' > reports/junit.xml
! grep -q failure reports/junit.xml
"""
# With `sh run.sh`, the gate would read the script and assume that a failure skipped steps.
TEST_COMMAND = {"run": "sh < run.sh", "report": "reports/junit.xml"}
FIX_TASK = {"task_goal": "Fix it", "task_type": "bug-fix"}


def start_project(project, files=None, before_tests="", **toolchain):
    policy = json.dumps({"toolchain": {"test": TEST_COMMAND, **toolchain}})
    defaults = {
        ".gate.yml": policy,
        ".gitignore": "reports/\n*.local\nnode_modules/\n",
        "run.sh": f"{before_tests}\n{TEST_SCRIPT}",
        "a.txt": "good",
        "b.txt": "good",
        "main.py": "A = 1\n",
    }
    return project.start(defaults | (files or {}))


def list_runs(project, *arguments, **inputs):
    """Run a check, and return the stage and purpose of each command that it started."""
    process = project.run_check(*arguments, **inputs)
    assert process.exit_code in (0, 1), process.stderr
    return re.findall(r"^gate: (\w+ on [^:]+):", process.stderr, re.MULTILINE)


def list_cache_entries():
    return list(Path(os.environ["XDG_CACHE_HOME"]).glob("scoregate/*/runs/*"))


def test_fully_cached_check_starts_no_command(project):
    start_project(project, setup="exit 0", build="exit 0").commit({"a.txt": "bad"})
    first = project.check()
    assert summarize_findings(first, "test-failed")
    assert list_runs(project) == []
    assert {**project.check(description="New description."), "run": None} == {**first, "run": None}


def test_next_workflow_job_hits_the_cache(project, monkeypatch, capsys):
    start_project(project, setup="echo good > a.local").commit({"b.txt": "bad"})
    request = CheckRequest(directory=project.root, base="main", head="pr", in_workflow=True)
    run_check(request)
    assert "test on the head" in capsys.readouterr().err
    project.run_shell("git clean -qfdx")
    monkeypatch.setenv("GITHUB_RUN_ID", "2")
    assert summarize_findings(run_check(request), "test-failed")
    assert capsys.readouterr().err == ""


def test_new_purpose_runs_alone_but_after_the_setup_and_the_build(project):
    start_project(project, setup="exit 0", build="true").commit({"main.py": "A = 2\n"}).check()
    assert list_runs(project, task=FIX_TASK) == [
        "setup on the head",
        "build on the head",
        "build on the base's code",
        "test on the base's code",
    ]
    assert list_runs(project, task=FIX_TASK) == []


def test_base_pass_before_an_outage_is_not_compared_with_the_next_head(project):
    script = TEST_SCRIPT.replace("$name.local", "{{outside}}/$name.outage $name.py")
    start_project(project, {"run.sh": script, "a.py": ""}).commit({"a.py": "bad = 1\n"})
    assert summarize_findings(project.check(), "test-failed")
    project.commit({"a.py": "good = 1\n"}).write({"../a.outage": "bad"})
    assert not summarize_findings(project.check(), "test-failed")


@pytest.mark.parametrize("edit", [{}, {"main.py": "A = 2\n"}], ids=["same-head", "next-head"])
def test_base_failure_during_an_outage_does_not_hide_a_later_regression(project, edit):
    script = TEST_SCRIPT.replace("$name.local", "{{outside}}/$name.outage")
    start_project(project, {"run.sh": script}).commit({"a.txt": "bad"})
    project.write({"../a.outage": "bad"})
    assert not summarize_findings(project.check(), "test-failed")
    project.write({"../a.outage": None, **edit})
    assert summarize_findings(project.check(), "test-failed")


def test_new_test_that_failed_during_an_outage_runs_again(project):
    source = "import os\ndef test_service():\n    assert os.path.exists('{{outside}}/service')\n"
    project.start(starter="shop").commit({"tests/test_service.py": source})
    assert summarize_findings(project.check(), "test-failed")
    project.write({"../service": ""})
    assert not summarize_findings(project.check(), "test-failed")


def test_commit_of_the_same_tree_misses_the_cache(project):
    start_project(project, lint="! git grep -q forbidden HEAD -- a.txt")
    project.write({"a.txt": "forbidden"})
    assert project.check()["verdict"] == "pass"
    assert project.commit().check()["verdict"] != "pass"


def test_run_in_a_sandbox_is_not_replayed_for_the_checkout(project):
    script = TEST_SCRIPT.replace("$name.local", "dist/$name.local")
    start_project(project, {"run.sh": script}).commit({"main.py": "A = 2\n"})
    project.write({"dist/a.local": "bad"})
    project.run_shell("git checkout -q main")
    project.check("--head", "pr")
    project.run_shell("git checkout -q pr")
    assert "test on the head" in list_runs(project, "--head", "pr")


@pytest.mark.parametrize(
    ("edit", "undo"),
    [
        ("echo new > a.local", "echo old > a.local"),
        ("rm a.local", "echo old > a.local"),
        ("touch b.local", "rm b.local"),
    ],
    ids=["edited", "deleted", "created"],
)
def test_ignored_file_that_changes_during_a_check_prevents_caching(project, edit, undo):
    script = f"if mkdir {{{{outside}}}}/edited; then {edit}; fi"
    start_project(project, before_tests=script).commit({"main.py": "A = 2\n"})
    project.write({"a.local": "old\n"})
    project.check()
    project.run_shell(f"{undo}; rm -rf reports")
    assert "test on the head" in list_runs(project)


def test_ignored_file_that_appears_after_the_tests_misses_the_cache(project):
    start_project(project, {"run.sh": f"{TEST_SCRIPT}echo bad > a.local"})
    project.commit({"main.py": "A = 2\n"}).check()
    assert "test on the head" in list_runs(project)


@pytest.mark.parametrize(
    "path",
    [
        "node_modules/@shop/rates/package.json",
        "node_modules/.package-lock.json",
        "node_modules/.pnpm/lock.yaml",
        "env.local/lib/python3.14/site-packages/rates-1.dist-info/RECORD",
    ],
)
def test_reinstalled_package_misses_the_cache(project, path):
    start_project(project).write({path: "old", "env.local/pyvenv.cfg": ""})
    project.commit({"main.py": "A = 2\n"}).check()
    assert list_runs(project) == []
    project.write({path: "new"})
    assert list_runs(project) == ["test on the head"]


def test_symlink_to_another_directory_misses_the_cache(project):
    start_project(project).run_shell("mkdir ../old ../new; ln -s ../old data.local")
    project.commit({"main.py": "A = 2\n"}).check()
    project.run_shell("ln -sfn ../new data.local")
    assert list_runs(project) == ["test on the head"]


@pytest.mark.parametrize("name", ["SHOP_MODE", "TERMS_URL", "GITHUB_CLIENT_ID", "SSH_HOST"])
def test_other_variable_misses_the_cache(project, monkeypatch, name):
    start_project(project).commit({"main.py": "A = 2\n"}).check()
    monkeypatch.setenv(name, "other")
    assert list_runs(project) == ["test on the head"]


@pytest.mark.parametrize(
    ("failure_script", "timeout"),
    [
        ("sleep 30", 2),
        ("exec no-such-tool", 60),
        ("mkdir -p reports; echo '<testsuite' > reports/junit.xml; exit 1", 60),
        ("test $PWD != {{outside}}/repo || echo bad > a.local", 60),
        ("echo bad | tee a.local b.local", 60),
    ],
    ids=["timeout", "missing-tool", "broken-report", "flaky-test", "no-test-passes"],
)
def test_possible_infrastructure_failure_is_not_replayed(project, failure_script, timeout):
    script = f"rm -f *.local; if test -e {{{{outside}}}}/fault; then {failure_script}; fi"
    start_project(project, before_tests=script, test={**TEST_COMMAND, "timeout": timeout})
    project.commit({"main.py": "A = 2\n"}).write({"../fault": ""})
    assert "test on the head" in project.run_check().stderr
    project.run_shell("rm ../fault; git clean -qfdx")
    assert list_runs(project) == ["test on the head"]


def test_failed_setup_is_not_replayed(project):
    start_project(project, setup="grep -q 1 main.py || test ! -e {{outside}}/fault")
    project.commit({"main.py": "A = 2\n"}).check()
    project.write({"../fault": ""})
    assert summarize_findings(project.check("--no-cache"), "build-failed")
    project.write({"../fault": None})
    assert project.check()["verdict"] == "pass"


def test_check_that_is_not_stored_invalidates_the_cached_one(project):
    script = TEST_SCRIPT.replace("$name.local", "{{outside}}/$name.outage")
    start_project(project, {"run.sh": script}).commit({"main.py": "A = 2\n"}).check()
    project.write({"../a.outage": "bad", "../b.outage": "bad"})
    verdict = project.check("--no-cache")["verdict"]
    project.run_shell("rm -r reports")
    assert project.check()["verdict"] == verdict != "pass"


def test_rerun_does_not_reuse_the_run_that_it_confirms(project):
    # Only the first run of the base's tests on the head's code fails.
    fail_once = (
        "if grep -q 2 main.py && grep -q old tests/data.txt && mkdir {{outside}}/failed; "
        "then echo bad > a.local; fi 2>&1"
    )
    start_project(project, {"tests/data.txt": "old"}, before_tests=fail_once)
    project.commit({"main.py": "A = 2\n", "tests/data.txt": "new"})
    assert list_runs(project).count("test on the base's tests") == 3
    assert list_runs(project) == []
    assert project.check()["verdict"] == "pass"


def test_entry_that_a_command_rewrites_is_deleted(project):
    rewrite = 'test ! -e {{outside}}/rewrite || touch "$XDG_CACHE_HOME"/scoregate/*/runs/*'
    start_project(project, before_tests=rewrite).commit({"main.py": "A = 2\n"}).check()
    old_entries = set(list_cache_entries())
    project.write({"main.py": "A = 3\n", "../rewrite": ""})
    project.check()
    assert old_entries
    assert old_entries.isdisjoint(list_cache_entries())


def test_entry_that_a_command_creates_is_deleted(project):
    create_entry_script = (
        'for path in "$XDG_CACHE_HOME"/scoregate/*/runs; do touch "$path/planted"; done'
    )
    start_project(project, before_tests=create_entry_script)
    for value in (2, 3):
        project.commit({"main.py": f"A = {value}\n"}).check()
    assert list_cache_entries()
    assert "planted" not in [entry.name for entry in list_cache_entries()]


def test_corrupt_entry_is_ignored(project):
    start_project(project).commit({"a.txt": "bad"}).check()
    assert list_cache_entries()
    for entry in list_cache_entries():
        entry.write_bytes(entry.read_bytes().replace(b'"failed"', b'"passed"'))
    assert summarize_findings(project.check(), "test-failed")


def test_other_tree_or_ignored_file_misses_the_cache(project):
    start_project(project).commit({"main.py": "A = 2\n"}).check()
    project.write({"settings.local": "changed"})
    assert list_runs(project) == ["test on the head"]
    assert list_runs(project, "--no-cache") == ["test on the head"]
    project.write({"a.txt": "bad"})
    assert summarize_findings(project.check(), "test-failed")


def test_nothing_is_stored_if_a_sandbox_lacks_a_submodule_commit(project):
    start_project(project, {"a.txt": "bad", ".gitmodules": ""}).run_shell("""
        git init -q -b main library; git -C library commit -q --allow-empty -m one
        git update-index --add --cacheinfo 160000,1111111111111111111111111111111111111111,library
        git commit -qm library; git branch -f main
    """)
    assert "inconclusive library" in summarize_findings(project.commit().check())
    assert list_cache_entries() == []


@pytest.mark.parametrize(
    ("path", "script"),
    [
        ("node_modules/a/lib/value", "true"),
        ("../library/value", "mkdir node_modules; ln -s ../../library node_modules/a"),
        ("../data/deep/value", "ln -s ../data data.local"),
        ("../source/a.py", "echo {{outside}}/source > env.local/lib/python3/site-packages/a.pth"),
    ],
    ids=["installed", "linked-package", "linked-directory", "editable-install"],
)
def test_edit_inside_a_directory_of_inputs_misses_the_cache(project, path, script):
    start_project(project).commit({"main.py": "A = 2\n"})
    environment = ("env.local/pyvenv.cfg", "env.local/lib/python3/site-packages/b.py")
    project.apply(write=dict.fromkeys([path, *environment], "old"), shell=script)
    project.check()
    # An empty directory could have an earlier mtime than its parent, if the clock ticks in between.
    project.write({Path(path).with_name("__pycache__") / "a.pyc": ""})
    assert list_runs(project) == []
    project.write({path: "new"})
    assert list_runs(project) == ["test on the head"]
