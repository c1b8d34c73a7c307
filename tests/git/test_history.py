import json

import pytest

from tests.support.project import run_gate


@pytest.fixture
def clone(project):
    """A depth-1 clone of `pr`, 60 commits from its merge base, while `main` has a newer commit."""
    project.start({"a": "1\n"})
    project.run_shell("for n in $(seq 60); do git commit -q --allow-empty -m $n; done")
    project.commit({"on_pr": "2\n"}).run_shell("git checkout -q main")
    project.commit({"on_main": "3\n"}).run_shell(
        f"git clone -q --depth 1 -b pr file://{project.root} ../clone"
    )
    return project.temp_directory / "clone"


def test_deepens_shallow_clone_without_updating_refs(project, clone):
    project.run_shell("git -C ../clone commit -q --allow-empty -m unpushed")
    refs = project.run_shell("git -C ../clone for-each-ref")
    process = run_gate("check", "--format", "json", cwd=clone)
    result = json.loads(process.stdout)
    assert result["run"]["base"] == project.run_shell("git merge-base main pr").strip()
    assert result["findings"][0]["evidence"] == "1 file changed: on_pr"
    assert project.run_shell("git -C ../clone for-each-ref") == refs


def test_fetch_failure_suggests_fix(project, clone):
    project.run_shell(
        "cd ../clone; git fetch -q --depth 1 origin main:main; git remote set-url origin /gone"
    )
    process = run_gate("check", "--base", "main", cwd=clone)
    assert process.exit_code == 2
    assert "fetch-depth: 0" in process.stderr


@pytest.mark.parametrize(
    ("script", "base", "message"),
    [
        ("true", "mian", "no commit or branch `mian`"),
        ("true", "--output=x", "no commit or branch"),
        ("git checkout -q --orphan other; git commit -qm other", "main", "share no history"),
        ("rm -rf .git", "main", "not a git repository"),
        ("rm -rf .git; git init -q", "main", "no commit yet"),
    ],
)
def test_rejects_unresolvable_revisions(project, script, base, message):
    project.start({"a": "1\n"}).run_shell(script)
    process = project.run_gate("check", f"--base={base}")
    assert (process.exit_code, process.stdout) == (2, "")
    assert message in process.stderr


def test_supports_sha256_repository(project):
    project.run_shell("git init -q -b main --template= --object-format=sha256")
    project.start({".gate.yml": "toolchain: {test: grep -q 1 a.py}\n", "a.py": "A = 1\n"})
    result = project.commit({"a.py": "A = 2\n"}).check()

    assert len(result["run"]["head"]) == 64
    assert [finding["message"] for finding in result["findings"]] == [
        "`grep -q 1 a.py` fails, and passes on the base."
    ]


def test_supports_ideographic_space_in_branch_name(project):
    project.start().commit({"a.md": "a\n"}).run_shell("git branch '機能\u3000追加'")

    assert project.check("--head", "機能\u3000追加")["verdict"] == "pass"
